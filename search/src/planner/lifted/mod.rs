//! Search in a model that is too large to ground (Corrêa, Pommerening, Helmert and Francès 2020).
//!
//! The planner's own loop runs on the `space` of lifted states. Their `estimate` comes from a
//! `relaxed_model`, whose `rules` have so few variables that it can be grounded.

mod costs;
mod estimate;
mod relaxed_model;
mod rules;
mod space;

use super::best_first;
use super::config::Config;
use super::config::names::HeuristicKind;
use super::outcome::{Limits, Outcome, Report};
use estimate::{Estimator, RelaxedTask};
use questlab_pddl::lifted::GroundAction;
use questlab_pddl::successors::Successors;
use questlab_pddl::{Diagnostic, Error, Model};
use space::{LiftedSpace, Store};
use std::cell::RefCell;

/// About ten milliseconds.
const TURN: u64 = 2_000_000;

/// A search that needs no ground task.
pub struct LiftedSearch<'m> {
    model: &'m Model,
    /// For a cheapest plan, the least cost of each action.
    least_costs: Option<Vec<f64>>,
    most_facts: f64,
}

/// The result of a [`LiftedSearch`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LiftedReport {
    /// How it ended. The operators of a plan mean nothing outside the search.
    pub report: Report,
    /// The steps of that plan.
    pub steps: Vec<GroundAction>,
}

impl<'m> LiftedSearch<'m> {
    /// For any plan: lazy greedy search with FF, the count of open goals, preferred steps and novelty.
    /// It refuses chance, stories and `:constraints`.
    pub fn first(model: &'m Model) -> Result<Self, Error> {
        Successors::new(model)?;
        Ok(Self {
            model,
            least_costs: None,
            most_facts: f64::INFINITY,
        })
    }

    /// For a cheapest plan: A* with hmax.
    pub fn optimal(model: &'m Model) -> Result<Self, Error> {
        let refusal = || {
            Diagnostic::unsupported(
                "lifted search proves a plan best only where the metric is a sum of costs from 0 up",
            )
        };
        let first = Self::first(model)?;
        Ok(Self {
            least_costs: Some(costs::least_costs(model).ok_or_else(refusal)?),
            ..first
        })
    }

    /// The same, where the heuristic sees the arguments of a predicate one at a time if that could have more
    /// facts than this. Otherwise it does so only where it must.
    #[must_use]
    pub fn splitting_above(self, facts: usize) -> Self {
        Self {
            most_facts: facts as f64,
            ..self
        }
    }

    /// Searches within the limits. Now and then it asks `go_on`, with its work so far, and gives up if that says no.
    pub fn run(
        &self,
        limits: &Limits,
        mut go_on: impl FnMut(u64) -> bool,
    ) -> Result<LiftedReport, Error> {
        let is_optimal = self.least_costs.is_some();
        let (config, kind) = if is_optimal {
            ("astar,hmax,optimal", HeuristicKind::Hmax)
        } else {
            ("lazy,ff,distance,preferred,novelty", HeuristicKind::Ff)
        };
        let config: Config = config.parse()?;
        let successors = Successors::new(self.model)?.without_alike_steps();
        let relaxed = RelaxedTask::new(
            self.model,
            &successors,
            self.least_costs.as_deref(),
            self.most_facts,
            limits,
        );
        let estimator = match &relaxed {
            Some(relaxed) => Some(Estimator::new(relaxed, kind.build(&relaxed.task)?)),
            None => None,
        };
        let store = RefCell::new(Store::new(successors));
        let space = LiftedSpace::new(self.model, &store, estimator, is_optimal, limits);
        let mut searcher =
            best_first::start(space, &config, None).expect("a lifted space has a start");
        let mut outcome = loop {
            match searcher.run(limits, searcher.effort + TURN)? {
                Some(outcome) => break outcome,
                None if go_on(searcher.effort) => {}
                None => break Outcome::GaveUp,
            }
        };
        let mut steps = Vec::new();
        if let Outcome::Solved(plan) = &mut outcome {
            let mut store = store.borrow_mut();
            *plan = store.shortened(plan.clone());
            steps.extend(plan.steps.iter().map(|&op| store.step(op).clone()));
        }
        Ok(LiftedReport {
            report: searcher.report(outcome),
            steps,
        })
    }
}
