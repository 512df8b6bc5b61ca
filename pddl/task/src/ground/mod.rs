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
mod instantiate;
mod join;
mod monitors;
mod nnf;
mod objective;
mod program;
mod relation;
mod relevance;
mod simplify;

pub use objective::Objective;

use crate::task::{
    Axioms, Condition, FactId, FluentId, Names, Operator, QueryInstance, Rule, Task,
};
use budget::Budget;
use questlab_pddl::lifted::{Costs, GroundAtom, Model, Query, Span};
use questlab_pddl::{Cancellation, Diagnostic, Error};
use std::sync::Arc;
use std::time::Instant;

/// What grounding may leave out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Policy {
    /// Drop the facts and operators that matter to neither the goal nor a query.
    #[default]
    Planning,
    /// Keep all that can happen: a pointless action still changes how a world plays.
    Playtesting,
}

/// How to ground.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GroundOptions {
    /// What may be left out.
    pub policy: Policy,
    /// The most facts, operators and conditional effects that a task may have, together.
    pub max_size: usize,
    /// When to give up.
    pub deadline: Option<Instant>,
    /// Once cancelled, it counts as a deadline that has passed.
    pub cancellation: Cancellation,
    /// A query without variables, to stand in for the problem's goal.
    pub goal: Option<Query>,
    /// Functions that something outside the actions may change, so that states must hold them.
    pub open_functions: Vec<String>,
}

impl GroundOptions {
    /// The same limits, under [`Policy::Playtesting`].
    #[must_use]
    pub fn for_playtesting(&self) -> Self {
        Self { policy: Policy::Playtesting, ..self.clone() }
    }

    /// Whether the deadline has passed or the work is cancelled.
    pub fn is_over(&self) -> bool {
        self.cancellation.is_cancelled()
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

impl Default for GroundOptions {
    fn default() -> Self {
        Policy::default().into()
    }
}

impl From<Policy> for GroundOptions {
    fn from(policy: Policy) -> Self {
        Self {
            policy,
            max_size: 10_000_000,
            deadline: None,
            cancellation: Cancellation::default(),
            goal: None,
            open_functions: Vec::new(),
        }
    }
}

/// A task whose facts may still be renumbered. Basic facts come before derived ones.
#[derive(Default)]
struct Draft {
    facts: Vec<DraftFact>,
    fluents: Vec<(GroundAtom, f64)>,
    operators: Vec<Operator>,
    rules: Vec<Rule>,
    goal: Condition,
    queries: Vec<Vec<QueryInstance>>,
    unvalued: Vec<(GroundAtom, Span)>,
}

struct DraftFact {
    atom: GroundAtom,
    is_initial: bool,
    is_derived: bool,
}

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
        let model = &*monitors::without_constraints(model);
        if options.goal.as_ref().is_some_and(|goal| !goal.variables.is_empty()) {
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
            actions: model.actions.iter().map(|action| action.name.clone()).collect(),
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
            DraftFact { atom: atom.clone(), is_initial, is_derived }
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

impl Draft {
    fn finish(self, names: Arc<Names>) -> Task {
        let basic = self.facts.iter().filter(|fact| !fact.is_derived);
        let initial: Vec<bool> = basic.map(|fact| fact.is_initial).collect();
        let (fluents, values): (Vec<_>, Vec<_>) = self.fluents.into_iter().unzip();
        Task {
            names,
            basic_facts: initial.len(),
            fluents,
            initial_key: Task::key_from(&values, &initial),
            operators: self.operators,
            axioms: Axioms::new(self.rules, self.facts.len()),
            facts: self.facts.into_iter().map(|fact| fact.atom).collect(),
            goal: self.goal,
            queries: self.queries,
            unvalued: self.unvalued.into(),
            successors: Default::default(),
        }
    }
}
