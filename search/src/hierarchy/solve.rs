//! Which searches run, and what the end of each proves.

use super::chart::{Agenda, Step};
use super::cheapest::Cheapest;
use super::costs::LeastCosts;
use super::goals::Landmarks;
use super::guide::{Guide, flattened};
use super::interleaving::{Aim, Composition, Interleaving};
use super::linearise::{linearised, restore};
use super::order::{Order, Style};
use super::portfolio::{Portfolio, Search};
use super::progression::{Lookahead, Progression};
use crate::planner::{Limit, Limits};
use questlab_pddl::hierarchy::{Decomposition, Hierarchy};
use questlab_pddl::{Error, PlanText, Verdict};
use std::cell::OnceCell;

/// Most tasks are solved within so many turns, sooner than they could be grounded.
const UNGUIDED_TURNS: usize = 30;

/// Every way that the search can end.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum HierarchyOutcome {
    /// A plan was found.
    Solved(Decomposition),
    /// It is proved that there is none.
    Unsolvable,
    /// A limit was reached.
    OutOfBudget(Limit),
}

fn greedy<'t>(style: Style, guide: Option<Guide<'t>>) -> Search<'t> {
    Search::chart(Agenda::Greedy(Order::new(style, guide)))
}

/// Searches for any plan. `limits` also counts the work. An error names what it does not take, such
/// as constraints on states. With a partial order and recursion there may be no proof that there is
/// no plan, and then only a limit ends it.
pub fn solve(hierarchy: &Hierarchy, limits: &Limits) -> Result<HierarchyOutcome, Error> {
    let ordered = (!hierarchy.is_totally_ordered()).then(|| linearised(hierarchy));
    let flat = OnceCell::new();
    let moves = Progression::new(ordered.as_ref().unwrap_or(hierarchy), Lookahead::On)?;
    let mut portfolio = Portfolio::new(moves, limits);
    portfolio.searches = vec![
        greedy(Style::DepthFirst, None),
        greedy(Style::BreadthFirst, None),
    ];
    let mut is_order_exhausted = false;
    let mut has_grounded = false;
    for round in 0.. {
        let mut position = round % portfolio.searches.len().max(1);
        if !has_grounded && (round == UNGUIDED_TURNS || is_order_exhausted) {
            has_grounded = true;
            let task = flat.get_or_init(|| flattened(hierarchy, limits)).as_ref();
            let known = portfolio.searches.len();
            let guide = match task {
                _ if is_order_exhausted => None,
                Some(task) => Guide::new(task, limits),
                None => Some(Landmarks::new(&hierarchy.model))
                    .filter(Landmarks::are_telling)
                    .map(Guide::Landmarks),
            };
            if let Some(guide) = guide {
                portfolio
                    .searches
                    .push(greedy(Style::BreadthFirst, Some(guide)));
            }
            if ordered.is_some() {
                let composition = task.map(|task| Composition::new(hierarchy, task));
                portfolio
                    .searches
                    .push(Search::Interleaving(Box::new(Interleaving::new(
                        hierarchy,
                        Aim::Any,
                        composition,
                    )?)));
            }
            // A new search goes next.
            if portfolio.searches.len() > known {
                position = known;
            }
        }
        let is_chart = !matches!(portfolio.searches[position], Search::Interleaving(_));
        match (
            portfolio.turn(position),
            ordered.as_ref().filter(|_| is_chart),
        ) {
            (Err(limit), _) => return Ok(HierarchyOutcome::OutOfBudget(limit)),
            (Ok(Step::Going), _) => {}
            (Ok(Step::Solved(mut plan)), ordered) => {
                if let Some(ordered) = ordered {
                    restore(&mut plan, ordered, hierarchy);
                }
                return Ok(HierarchyOutcome::Solved(plan));
            }
            (Ok(Step::Exhausted), None) => break,
            // That one order has no plan says nothing of the others.
            (Ok(Step::Exhausted), Some(_)) => {
                portfolio
                    .searches
                    .retain(|search| matches!(search, Search::Interleaving(_)));
                is_order_exhausted = true;
            }
        }
    }
    Ok(HierarchyOutcome::Unsolvable)
}

/// Searches for a cheapest plan, which is then proved so. `observe` first sees any plan, which is
/// the best that is known if a limit ends the search. An error says why the metric is not taken.
pub fn solve_optimally(
    hierarchy: &Hierarchy,
    limits: &Limits,
    observe: impl FnOnce(&Decomposition),
) -> Result<HierarchyOutcome, Error> {
    let least = LeastCosts::by_metric(hierarchy)?;
    let first = match solve(hierarchy, limits)? {
        HierarchyOutcome::Solved(plan) => plan,
        other => return Ok(other),
    };
    observe(&first);
    let model = &hierarchy.model;
    let bound = match model.validate(&PlanText::new(
        first.actions().map(|action| model.step(&action)),
    )) {
        Verdict::Valid(cost) => cost,
        _ => f64::INFINITY,
    };
    let flat = OnceCell::new();
    let mut portfolio = Portfolio::new(Progression::new(hierarchy, Lookahead::On)?, limits);
    portfolio.searches.push(if hierarchy.is_totally_ordered() {
        Search::chart(Agenda::Cheapest(Cheapest::new(hierarchy, least)))
    } else {
        let task = flat.get_or_init(|| flattened(hierarchy, limits)).as_ref();
        let composition = task.map(|task| Composition::new(hierarchy, task));
        Search::Interleaving(Box::new(Interleaving::new(
            hierarchy,
            Aim::Cheaper(least, bound),
            composition,
        )?))
    });
    loop {
        match portfolio.turn(0) {
            Err(limit) => return Ok(HierarchyOutcome::OutOfBudget(limit)),
            Ok(Step::Going) => {}
            Ok(Step::Solved(plan)) => return Ok(HierarchyOutcome::Solved(plan)),
            Ok(Step::Exhausted) => return Ok(HierarchyOutcome::Solved(first)),
        }
    }
}
