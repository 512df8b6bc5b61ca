//! From a lifted model to a ground task, by reachability.
//!
//! 0. `monitors` turns constraints on the states of a plan into plain conditions and effects.
//! 1. `program` writes the model, without deletes and negation, as a Datalog program.
//! 2. `datalog` finds its least model by indexed joins: a superset of what can happen.
//! 3. `instantiate` builds the operators, rules and queries for the tuples found.
//! 4. `simplify` removes what cannot happen or never changes, and for planning what `relevance`
//!    finds cannot matter.

mod budget;
mod datalog;
mod draft;
mod instantiate;
mod join;
mod monitors;
mod nnf;
mod objective;
mod options;
mod outcomes;
mod program;
mod relation;
mod relevance;
mod simplify;

pub use objective::Objective;
pub use options::{GroundOptions, Policy};

use crate::task::{FactId, FluentId, Names, Task};
use budget::Budget;
use draft::{Draft, DraftFact};
use questlab_pddl::lifted::{Costs, GroundAtom, Model, Query};
use questlab_pddl::{Diagnostic, Error};
use std::sync::Arc;

impl Task {
    /// Grounds a model, and with it the queries, which must have been read by it or its base.
    pub fn ground(
        model: &Model,
        queries: &[Query],
        options: &GroundOptions,
    ) -> Result<Self, Error> {
        model.check_structure()?;
        Self::ground_at(model, queries, &model.step_costs(), options)
    }

    fn ground_at(
        model: &Model,
        queries: &[Query],
        costs: &Costs,
        options: &GroundOptions,
    ) -> Result<Self, Error> {
        if !options.takes_chance {
            model.refuse_chance("this use of the task")?;
        }
        if !options.takes_stories {
            model.refuse_story("this use of the task")?;
        }
        let model = &*monitors::without_constraints(model);
        if options
            .goal
            .as_ref()
            .is_some_and(|goal| !goal.variables.is_empty())
        {
            return Err(Diagnostic::error("a goal cannot have free variables").into());
        }
        let mut budget = Budget::new(model, options);
        let program = program::Program::new(model, queries);
        let reached = datalog::solve(model, &program, &mut budget)?;
        let mut draft = instantiate::draft(model, &program, reached, costs, options, &mut budget)?;
        draft.remove_constants();
        if options.policy == Policy::Planning {
            if options.open_functions.is_empty() {
                draft.remove_out_of_bounds();
            }
            draft.remove_irrelevant();
        }
        Ok(draft.finish(Arc::new(Names {
            objects: model.objects.keys().cloned().collect(),
            predicates: model.predicates.keys().cloned().collect(),
            functions: model.functions.keys().cloned().collect(),
            actions: model
                .actions
                .iter()
                .map(|action| action.name.clone())
                .collect(),
        })))
    }

    /// From a task that was grounded for playtesting, the one to plan on. It has no queries.
    pub fn for_planning(self) -> Self {
        let names = Arc::clone(&self.names);
        let mut draft = self.into_draft();
        draft.remove_out_of_bounds();
        draft.remove_irrelevant();
        draft.finish(names)
    }

    /// The same without the queries, and without what the ranges of its fluents rule out.
    pub fn within_bounds(&self) -> Self {
        let mut draft = self.clone().into_draft();
        draft.remove_out_of_bounds();
        draft.finish(Arc::clone(&self.names))
    }

    fn into_draft(self) -> Draft {
        let start = self.initial_state();
        let fact = |(index, atom): (usize, &GroundAtom)| {
            let is_derived = self.is_derived(FactId::new(index));
            let is_initial = !is_derived && start.view().holds(FactId::new(index));
            DraftFact {
                atom: atom.clone(),
                is_initial,
                is_derived,
            }
        };
        let value = |index| start.view().value(FluentId::new(index)).unwrap_or(f64::NAN);
        Draft {
            facts: self.facts.iter().enumerate().map(fact).collect(),
            rules: self.rules().to_vec(),
            fluents: self.fluents.into_iter().zip((0..).map(value)).collect(),
            operators: self.operators,
            goal: self.goal,
            queries: Vec::new(),
            unvalued: Vec::new(),
        }
    }
}
