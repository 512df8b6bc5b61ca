//! From a lifted model to a ground task, by reachability.
//!
//! 1. `program` writes the model, without deletes and negation, as a Datalog program.
//! 2. `datalog` finds its least model by indexed joins: a superset of what can happen.
//! 3. `instantiate` builds the operators, rules and queries for the tuples found.
//! 4. `simplify` removes what cannot happen or never changes, and for planning what `relevance`
//!    finds cannot matter.

mod budget;
mod datalog;
mod instantiate;
mod join;
mod nnf;
mod program;
mod relation;
mod relevance;
mod simplify;

use crate::diagnostic::{Diagnostic, Error};
use crate::model::{GroundAtom, Model, Query};
use crate::task::{
    Axioms, Condition, FactId, FluentId, Names, Operator, QueryInstance, Rule, Task,
};
use budget::Budget;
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
    /// A query without variables, to stand in for the problem's goal.
    pub goal: Option<Query>,
    /// Functions that something outside the actions may change, so that states must hold them.
    pub open_functions: Vec<String>,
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
        if options.goal.as_ref().is_some_and(|goal| !goal.variables.is_empty()) {
            return Err(Diagnostic::error("a goal cannot have free variables").into());
        }
        let mut budget = Budget::new(model, options);
        let program = program::Program::new(model, queries);
        let reached = datalog::solve(model, &program, &mut budget)?;
        let mut draft = instantiate::draft(model, &program, reached, options, &mut budget)?;
        draft.remove_constants();
        if options.policy == Policy::Planning {
            draft.refuse_negative_costs(model)?;
            if options.open_functions.is_empty() {
                draft.remove_out_of_bounds();
            }
            draft.remove_irrelevant();
        }
        Ok(draft.finish(model))
    }

    /// From a task that was grounded for playtesting, the one to plan on. It has no queries.
    pub fn for_planning(self, model: &Model) -> Result<Self, Error> {
        let start = self.initial_state();
        let fact = |(index, atom): (usize, &GroundAtom)| {
            let is_derived = self.is_derived(FactId::new(index));
            let is_initial = !is_derived && start.view().holds(FactId::new(index));
            DraftFact { atom: atom.clone(), is_initial, is_derived }
        };
        let value = |index| start.view().value(FluentId::new(index)).unwrap_or(f64::NAN);
        let mut draft = Draft {
            facts: self.facts.iter().enumerate().map(fact).collect(),
            rules: self.rules().to_vec(),
            fluents: self.fluents.into_iter().zip((0..).map(value)).collect(),
            operators: self.operators,
            goal: self.goal,
            queries: Vec::new(),
        };
        draft.refuse_negative_costs(model)?;
        draft.remove_out_of_bounds();
        draft.remove_irrelevant();
        Ok(draft.finish(model))
    }
}

impl Draft {
    fn refuse_negative_costs(&self, model: &Model) -> Result<(), Diagnostic> {
        let Some(operator) = self.operators.iter().find(|operator| operator.cost < 0.0) else {
            return Ok(());
        };
        let action = &model.actions[operator.action as usize];
        let call = model.call_text(&action.name, &operator.arguments);
        let message = format!("negative costs are not supported: {call} costs {}", operator.cost);
        let diagnostic = Diagnostic::unsupported(message).at(model.locate(action.span));
        Err(match &model.metric {
            Some(metric) => diagnostic.with_related(model.locate(metric.span), "under this metric"),
            None => diagnostic,
        })
    }

    fn finish(self, model: &Model) -> Task {
        let basic = self.facts.iter().filter(|fact| !fact.is_derived);
        let initial: Vec<bool> = basic.map(|fact| fact.is_initial).collect();
        let (fluents, values): (Vec<_>, Vec<_>) = self.fluents.into_iter().unzip();
        Task {
            names: std::sync::Arc::new(Names {
                objects: model.objects.keys().cloned().collect(),
                predicates: model.predicates.keys().cloned().collect(),
                functions: model.functions.keys().cloned().collect(),
                actions: model.actions.iter().map(|action| action.name.clone()).collect(),
            }),
            basic_facts: initial.len(),
            fluents,
            initial_key: Task::key_from(&values, &initial),
            operators: self.operators,
            axioms: Axioms::new(self.rules, self.facts.len()),
            facts: self.facts.into_iter().map(|fact| fact.atom).collect(),
            goal: self.goal,
            queries: self.queries,
            successors: Default::default(),
        }
    }
}
