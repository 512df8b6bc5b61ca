//! A ground task: numbered facts and operators over bitset states.
//!
//! A state is one word for each fluent, then one bit for each basic fact, then one for each
//! derived fact. Its *key* stops before the derived facts, which follow from the rest.

mod axioms;
mod bounds;
mod cases;
mod chance;
mod condition;
mod forgetting;
mod ids;
mod interval;
mod linear;
mod listed;
mod monotone;
mod operator;
mod pattern;
mod projection;
mod sieve;
mod state;
mod successors;
mod sum;
mod transition;

pub(crate) use axioms::Axioms;
pub use axioms::Rule;
pub use bounds::{Bounds, Resource};
pub use condition::{Comparison, Condition, Expression, Test};
pub use forgetting::Variable;
pub use ids::{FactId, FluentId, Literal, OpId};
pub use interval::Interval;
pub use monotone::Monotony;
pub use operator::{Effect, Operator, Update};
pub(crate) use operator::{Outcome, order_literals};
pub use pattern::PatternTask;
pub use projection::Projection;
pub use sieve::byte_table;
pub use state::{State, StateRef};
pub(crate) use successors::Successors;
pub use sum::Sum;

use questlab_pddl::lifted::{GroundAction, GroundAtom, Model, Name, ObjectId, Span};
use questlab_pddl::{PlanText, Step, list};
use std::sync::Arc;

/// A part with so few operators is mostly solved before tables for them could be built.
const MOST_SCANNED: usize = 128;

/// A planning task or game world, ready to search. It is immutable and shared between threads.
#[derive(Clone, Debug)]
pub struct Task {
    pub(crate) names: Arc<Names>,
    /// Basic facts, then derived ones.
    pub(crate) facts: Arc<[GroundAtom]>,
    pub(crate) basic_facts: usize,
    pub(crate) fluents: Vec<GroundAtom>,
    pub(crate) initial_key: Vec<u64>,
    pub(crate) operators: Vec<Operator>,
    pub(crate) axioms: Axioms,
    pub(crate) goal: Condition,
    pub(crate) queries: Vec<Vec<QueryInstance>>,
    /// The fluents without an initial value that grounding met, each with a place that uses it.
    pub(crate) unvalued: Arc<[(GroundAtom, Span)]>,
    pub(crate) successors: std::sync::OnceLock<Successors>,
}

#[derive(Clone, Debug)]
pub(crate) struct Names {
    pub(crate) objects: Vec<Name>,
    pub(crate) predicates: Vec<Name>,
    pub(crate) functions: Vec<Name>,
    pub(crate) actions: Vec<Name>,
}

impl Names {
    fn call(&self, name: &str, objects: &[ObjectId]) -> String {
        list(
            name,
            objects.iter().map(|object| &self.objects[object.index()]),
        )
    }
}

/// A query with its variables bound. Instances that can never hold are left out.
#[derive(Clone, Debug)]
pub struct QueryInstance {
    pub(crate) arguments: Vec<ObjectId>,
    pub(crate) condition: Condition,
    pub(crate) value: Expression,
}

impl QueryInstance {
    /// When the instance counts.
    pub fn condition(&self) -> &Condition {
        &self.condition
    }

    /// What it is worth in a state, or `None` if that is undefined.
    pub fn value(&self, state: StateRef<'_>) -> Option<f64> {
        Some(self.value.evaluate(state)).filter(|value| !value.is_nan())
    }

    /// Its worth, if that is the same in every state.
    pub fn constant_value(&self) -> Option<f64> {
        self.value.constant().filter(|value| !value.is_nan())
    }
}

impl Task {
    /// The number of facts, basic and derived. Facts that never change are compiled away.
    pub fn fact_count(&self) -> usize {
        self.facts.len()
    }

    /// Whether rules, and not operators, set this fact.
    pub fn is_derived(&self, fact: FactId) -> bool {
        fact.index() >= self.basic_facts
    }

    /// The number of numeric fluents in a state.
    pub fn fluent_count(&self) -> usize {
        self.fluents.len()
    }

    /// The operators, indexed by [`OpId`]: by action as declared, then by arguments.
    pub fn operators(&self) -> &[Operator] {
        &self.operators
    }

    /// One operator.
    #[inline]
    pub fn operator(&self, op: OpId) -> &Operator {
        &self.operators[op.index()]
    }

    /// The rules of the derived facts.
    pub fn rules(&self) -> &[Rule] {
        self.axioms.rules()
    }

    /// The goal.
    pub fn goal(&self) -> &Condition {
        &self.goal
    }

    /// The instances of each query, in the order that the queries were given.
    pub fn queries(&self) -> &[Vec<QueryInstance>] {
        &self.queries
    }

    /// The objects bound to an instance's variables.
    pub fn arguments_of<'t>(&'t self, instance: &'t QueryInstance) -> Vec<&'t str> {
        instance
            .arguments
            .iter()
            .map(|object| &*self.names.objects[object.index()])
            .collect()
    }

    /// Whether every step costs 1.
    pub fn has_unit_costs(&self) -> bool {
        self.operators
            .iter()
            .all(|op| op.least_cost() == 1.0 && op.has_constant_cost())
    }

    /// `(predicate arguments)`. Names identify facts across tasks, which ids do not.
    pub fn fact_name(&self, fact: FactId) -> String {
        let atom = &self.facts[fact.index()];
        self.names
            .call(&self.names.predicates[atom.symbol.index()], &atom.objects)
    }

    /// A number that the facts of one predicate share.
    pub fn predicate_index(&self, fact: FactId) -> usize {
        self.facts[fact.index()].symbol.index()
    }

    /// `(function arguments)`.
    pub fn fluent_name(&self, fluent: FluentId) -> String {
        let atom = &self.fluents[fluent.index()];
        self.names
            .call(&self.names.functions[atom.symbol.index()], &atom.objects)
    }

    /// The name of the action that an operator instantiates.
    pub fn action_name(&self, op: OpId) -> &str {
        &self.names.actions[self.operator(op).action.index()]
    }

    /// The objects that an operator binds to its action's parameters.
    pub fn operator_arguments(&self, op: OpId) -> impl Iterator<Item = &str> {
        self.operator(op)
            .arguments
            .iter()
            .map(|object| &*self.names.objects[object.index()])
    }

    /// The same task, with another constant cost for each operator.
    pub fn with_costs(&self, cost: impl Fn(OpId) -> f64) -> Self {
        let mut task = self.clone();
        for (index, operator) in task.operators.iter_mut().enumerate() {
            operator.cost = cost(OpId::new(index));
            for effect in &mut operator.effects {
                effect.costs.clear();
            }
        }
        task
    }

    /// A task over the same facts, with these operators in this order, this start and this goal.
    pub fn part(&self, operators: &[OpId], start: StateRef<'_>, goal: &Condition) -> Self {
        let mut initial_key = self.initial_key.clone();
        self.write_key(start, &mut initial_key);
        Self {
            names: Arc::clone(&self.names),
            facts: Arc::clone(&self.facts),
            basic_facts: self.basic_facts,
            fluents: self.fluents.clone(),
            initial_key,
            operators: operators
                .iter()
                .map(|&op| self.operator(op).clone())
                .collect(),
            axioms: self.axioms.clone(),
            goal: goal.clone(),
            queries: Vec::new(),
            unvalued: Arc::default(),
            successors: if operators.len() <= MOST_SCANNED {
                Successors::Scan.into()
            } else {
                Default::default()
            },
        }
    }

    /// `(action arguments)`, as in a plan file. One of several outcomes has its number last, as in `#2`.
    pub fn operator_name(&self, op: OpId) -> String {
        if self.is_certain(op) {
            self.names
                .call(self.action_name(op), &self.operator(op).arguments)
        } else {
            self.step(op).to_string()
        }
    }

    /// An operator by the ids of the model that the task was grounded from.
    pub fn ground_action(&self, op: OpId) -> GroundAction {
        let Operator {
            action, arguments, ..
        } = self.operator(op);
        GroundAction {
            action: *action,
            arguments: arguments.to_vec(),
        }
    }

    /// An operator by its names, which hold in other tasks too.
    pub fn step(&self, op: OpId) -> Step {
        let mut step = self.choice(op);
        step.arguments.extend(self.outcome_mark(op));
        step
    }

    /// The first operator that is this step and applies in a state.
    pub fn find_applicable(&self, state: StateRef<'_>, step: &Step) -> Option<OpId> {
        let mut applicable = Vec::new();
        self.applicable(state, &mut applicable);
        applicable.into_iter().find(|&op| {
            let mark = self.outcome_mark(op);
            self.action_name(op) == step.action
                && self
                    .operator_arguments(op)
                    .chain(mark.as_deref())
                    .eq(&step.arguments)
        })
    }

    /// A plan, to validate or to play in a game.
    pub fn plan_text(&self, plan: &[OpId]) -> PlanText {
        PlanText::new(plan.iter().map(|&op| self.step(op)))
    }

    /// The model that it was grounded from for playtesting, started in one of its states.
    pub fn model_at(&self, model: &Model, state: StateRef<'_>) -> Model {
        let mut model = model.clone();
        for (index, fact) in self.facts[..self.basic_facts].iter().enumerate() {
            // The facts that watch constraints are no part of the model.
            if fact.symbol.index() < model.predicates.len() {
                model.set_initial(fact.clone(), state.holds(FactId::new(index)));
            }
        }
        for (index, fluent) in self.fluents.iter().enumerate() {
            if let Some(value) = state.value(FluentId::new(index)) {
                model.set_initial_value(fluent.clone(), value);
            }
        }
        model
    }

    /// Each fluent by the model's ids, indexed by [`FluentId`].
    pub fn fluents(&self) -> &[GroundAtom] {
        &self.fluents
    }

    /// The fluents without an initial value that grounding met, each with a place that uses it.
    pub fn unvalued(&self) -> &[(GroundAtom, Span)] {
        &self.unvalued
    }

    /// Each fact by the model's ids, indexed by [`FactId`].
    pub fn facts(&self) -> &[GroundAtom] {
        &self.facts
    }

    /// The steps of a plan, as in a plan file.
    pub fn operator_names(&self, plan: &[OpId]) -> Vec<String> {
        plan.iter().map(|&op| self.operator_name(op)).collect()
    }
}
