//! A heuristic for lifted states, by way of a ground task of the relaxed model.

use super::relaxed_model::{Coarseness, RelaxedModel};
use crate::planner::best_first::features::Features;
use crate::planner::heuristics::{Heuristic, Node};
use crate::planner::outcome::Limits;
use questlab_pddl::bits;
use questlab_pddl::hash::BuildWordHasher;
use questlab_pddl::lifted::{GroundAction, GroundAtom, Model};
use questlab_pddl::successors::{LiftedState, Successors, UNBOUND};
use questlab_task::{FactId, FluentId, GroundOptions, Literal, OpId, State, Task};
use std::collections::HashMap;

/// How many facts a predicate may have before it is split, from the finest relaxation to the coarsest.
const MOST_FACTS: [f64; 3] = [f64::INFINITY, 10_000.0, 0.0];
/// An estimate takes about a millisecond at this size. The coarsest relaxation has no fallback, so it may be larger.
const MAX_SIZE: usize = 400_000;
const MAX_COARSEST_SIZE: usize = 4_000_000;

/// The finest relaxed model that grounds, with its task.
pub(super) struct RelaxedTask {
    relaxed: RelaxedModel,
    pub(super) task: Task,
}

impl RelaxedTask {
    /// With `least_costs`, hmax on it is admissible. Without, each step costs 1.
    pub(super) fn new(
        model: &Model,
        successors: &Successors<'_>,
        least_costs: Option<&[f64]>,
        most_facts: f64,
        limits: &Limits,
    ) -> Option<Self> {
        let start = successors.initial_state();
        let start: Vec<_> = start
            .bits()
            .map(|bit| successors.facts().of_bit(bit))
            .collect();
        let mut levels = MOST_FACTS
            .map(|level| Coarseness {
                most_facts: most_facts.min(level),
                sees_numbers: least_costs.is_none(),
            })
            .to_vec();
        levels.dedup_by_key(|level| level.split(model));
        let mut options = GroundOptions::default();
        options.deadline = limits.deadline;
        options.cancellation = limits.cancellation.clone();
        // The ranges of the fluents here need not be those of the original.
        options.open_functions = model.functions.keys().map(ToString::to_string).collect();
        levels.iter().enumerate().find_map(|(position, &level)| {
            options.max_size = if position + 1 < levels.len() {
                MAX_SIZE
            } else {
                MAX_COARSEST_SIZE
            };
            let relaxed = RelaxedModel::new(model, &start, level);
            let task = Task::ground(&relaxed.model, &[], &options).ok()?;
            let task =
                task.with_costs(
                    |op| match &relaxed.origins[task.operator(op).action().index()] {
                        Some(origin) => {
                            least_costs.map_or(1.0, |costs| costs[origin.action.index()])
                        }
                        None => 0.0,
                    },
                );
            Some(Self { relaxed, task })
        })
    }
}

pub(super) struct Estimator<'t> {
    source: &'t RelaxedTask,
    pub(super) heuristic: Box<dyn Heuristic + 't>,
    /// The facts that are no results of joins, each with its number among those.
    ids: HashMap<&'t GroundAtom, (FactId, usize), BuildWordHasher>,
    /// Those for each bit of a lifted state, as far as it has met them.
    images: Vec<Vec<(FactId, usize)>>,
    blank: State,
    state: State,
    literals: Vec<Literal>,
    /// Those of the state last estimated.
    pub(super) features: Features,
}

impl<'t> Estimator<'t> {
    pub(super) fn new(source: &'t RelaxedTask, heuristic: Box<dyn Heuristic + 't>) -> Self {
        let task = &source.task;
        let facts = task.facts().iter().zip((0..).map(FactId::new));
        let shown = facts.filter(|(fact, _)| fact.symbol.index() < source.relaxed.first_join);
        let ids: HashMap<_, _, _> = shown
            .enumerate()
            .map(|(number, (fact, id))| (fact, (id, number)))
            .collect();
        let mut blank = task.initial_state();
        let cleared: Vec<_> = blank
            .view()
            .facts()
            .map(|fact| Literal::new(fact, false))
            .collect();
        task.overwrite(&mut blank, &cleared, &[]);
        Self {
            source,
            heuristic,
            features: Features::of_facts(ids.len()),
            ids,
            images: Vec::new(),
            state: blank.clone(),
            blank,
            literals: Vec::new(),
        }
    }

    /// `None` at a dead end.
    pub(super) fn estimate(
        &mut self,
        successors: &Successors<'_>,
        state: &LiftedState,
    ) -> Option<f64> {
        let RelaxedTask { relaxed, task } = self.source;
        self.literals.clear();
        self.features.bits.fill(0);
        for bit in state.bits() {
            while self.images.len() <= bit {
                let images = relaxed.images(successors.facts().of_bit(self.images.len()));
                self.images.push(
                    images
                        .iter()
                        .filter_map(|it| self.ids.get(it))
                        .copied()
                        .collect(),
                );
            }
            for &(fact, number) in &self.images[bit] {
                self.literals.push(Literal::new(fact, true));
                bits::insert(&mut self.features.bits, number);
            }
        }
        let value = |(id, fluent)| Some((id, successors.value(fluent, state)?));
        let values: Vec<_> = (0..)
            .map(FluentId::new)
            .zip(task.fluents())
            .filter_map(value)
            .collect();
        self.state.clone_from(&self.blank);
        task.overwrite(&mut self.state, &self.literals, &values);
        self.heuristic.estimate(&Node::start(self.state.view()))
    }

    /// The steps of the last relaxed plan. Arguments that it leaves open are [`UNBOUND`].
    pub(super) fn relaxed_plan(&self, model: &Model) -> Vec<GroundAction> {
        let mut operators = Vec::new();
        self.heuristic.preferred(&mut operators);
        let step = |op: OpId| {
            let relaxed = self.source.task.ground_action(op);
            let origin = self.source.relaxed.origins[relaxed.action.index()].as_ref()?;
            let mut arguments =
                vec![UNBOUND; model.actions[origin.action.index()].parameters.len()];
            for (&slot, object) in origin.slots.iter().zip(relaxed.arguments) {
                // The later variables are those of quantifiers.
                if let Some(argument) = arguments.get_mut(slot) {
                    *argument = object;
                }
            }
            Some(GroundAction {
                action: origin.action,
                arguments,
            })
        };
        operators.into_iter().filter_map(step).collect()
    }
}
