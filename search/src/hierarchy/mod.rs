//! Plans for totally ordered hierarchical tasks, recursive ones included.
//!
//! A `chart` searches without grounding, and is complete in any `order`. No one order suits all
//! domains, so charts take turns of equal work: two at first, and a third with a `guide` if they take
//! long. Work is counted and not timed, so the same one wins on every machine.

mod blame;
mod chart;
mod composition;
mod guide;
mod inference;
mod order;
mod progression;

pub use blame::explain;

use crate::planner::{Limit, Limits, Statistics};
use chart::{Chart, Step};
use guide::Guide;
use order::{Order, Style};
use progression::{Lookahead, Progression};
use questlab_pddl::Error;
use questlab_pddl::hierarchy::{Decomposition, Hierarchy};
use std::cell::OnceCell;

/// The steps of joins in one turn: a few milliseconds.
const TURN: u64 = 20_000;
/// Most tasks are solved within so many turns, sooner than they could be grounded.
const UNGUIDED_TURNS: usize = 30;
/// So many steps of a heuristic take as long as one of a join.
const EFFORT_PER_STEP: u64 = 8;
/// What a step of a join counts for in [`Limits::max_work`].
const WORK_PER_STEP: u64 = 32;
const STEPS_PER_CHECK: u64 = 1_024;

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

/// Searches for any plan. `limits` also counts the work. An error names what it does not take, such
/// as a partial order.
pub fn solve(hierarchy: &Hierarchy, limits: &Limits) -> Result<HierarchyOutcome, Error> {
    let mut moves = Progression::new(hierarchy, Lookahead::On)?;
    let flat = OnceCell::new();
    let mut charts: Vec<Chart<'_>> = Vec::new();
    let mut expanded = 0;
    let mut spent = 0;
    for round in 0.. {
        let newcomer = match round {
            0 => Some(Order::new(Style::DepthFirst, None)),
            1 => Some(Order::new(Style::BreadthFirst, None)),
            UNGUIDED_TURNS => (flat
                .get_or_init(|| guide::flattened(&moves, limits))
                .as_ref())
            .and_then(|task| Guide::new(task, limits))
            .map(|guide| Order::new(Style::BreadthFirst, Some(guide))),
            _ => None,
        };
        // A new chart goes next. Otherwise they go round.
        let turn = if newcomer.is_some() {
            charts.len()
        } else {
            round % charts.len()
        };
        let bytes = moves.bytes() + charts.iter().map(Chart::bytes).sum::<usize>();
        let work = std::cell::Cell::new(0_u64);
        let stop = std::cell::Cell::new(limits.check(bytes).err());
        let mut go_on = || {
            work.set(work.get() + 1);
            if work.get().is_multiple_of(STEPS_PER_CHECK) {
                stop.set(stop.get().or(limits.check(bytes).err()));
            }
            stop.get().is_none()
        };
        let generated = charts.get(turn).map_or(0, Chart::generated);
        if let Some(order) = newcomer {
            charts.push(Chart::new(&moves, order, &mut go_on));
        }
        let before = expanded;
        let mut step = Step::Going;
        while matches!(step, Step::Going) && work.get() < TURN && go_on() {
            if Some(expanded) == limits.max_expansions {
                stop.set(Some(Limit::Expansions));
            } else {
                step = charts[turn].step(&mut moves, &mut go_on);
                work.set(work.get() + charts[turn].take_effort() / EFFORT_PER_STEP);
                expanded += 1;
            }
        }
        spent += work.get() * WORK_PER_STEP;
        if matches!(step, Step::Going) && limits.max_work.is_some_and(|most| spent >= most) {
            stop.set(stop.get().or(Some(Limit::Work)));
        }
        let generated = (charts[turn].generated() - generated) as u64;
        limits.count(
            expanded - before,
            &Statistics {
                generated,
                ..Statistics::default()
            },
        );
        match (step, stop.get()) {
            (Step::Solved(plan), _) => return Ok(HierarchyOutcome::Solved(plan)),
            // A chart that was stopped may have missed items, so its end is no proof.
            (_, Some(limit)) => return Ok(HierarchyOutcome::OutOfBudget(limit)),
            (Step::Exhausted, None) => break,
            (Step::Going, None) => {}
        }
    }
    Ok(HierarchyOutcome::Unsolvable)
}
