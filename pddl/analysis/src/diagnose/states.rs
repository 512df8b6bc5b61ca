//! Every reachable state of a small world.

use questlab_pddl::lifted::{Expression, GroundAtom, Model, ObjectId};
use questlab_task::{FactId, FluentId, GroundOptions, Interval, State, StateRef, Task};
use std::collections::{HashMap, HashSet};
use std::time::Instant;

pub(super) struct States {
    /// The initial state first, and then breadth first.
    all: indexmap::IndexSet<State>,
    facts: HashMap<GroundAtom, FactId>,
    fluents: HashMap<GroundAtom, FluentId>,
    /// The positions of the actions that apply in some state.
    pub(super) actions: HashSet<usize>,
}

impl States {
    pub(super) fn exhaust(
        task: &Task,
        most_effort: usize,
        options: &GroundOptions,
    ) -> Option<Self> {
        let mut all = indexmap::IndexSet::from([task.initial_state()]);
        let mut actions = HashSet::new();
        let mut applicable = Vec::new();
        let mut successor = task.initial_state();
        let mut effort = 0;
        // The rest of the time is for what is done with them.
        let mut share = options.clone();
        share.deadline = options
            .deadline
            .map(|end| Instant::now() + end.saturating_duration_since(Instant::now()) / 3);
        let mut next = 0;
        while let Some(state) = all.get_index(next).cloned() {
            task.applicable(state.view(), &mut applicable);
            effort += applicable.len() * (4 + task.key_words());
            if effort > most_effort || share.is_over() {
                return None;
            }
            for &op in &applicable {
                successor.clone_from(&state);
                task.apply(&mut successor, op);
                if !all.contains(&successor) {
                    all.insert(successor.clone());
                }
                actions.insert(task.operator(op).action().index());
            }
            next += 1;
        }
        let facts = task
            .facts()
            .iter()
            .cloned()
            .zip((0..).map(FactId::new))
            .collect();
        let fluents = task
            .fluents()
            .iter()
            .cloned()
            .zip((0..).map(FluentId::new))
            .collect();
        Some(Self {
            all,
            facts,
            fluents,
            actions,
        })
    }

    pub(super) fn views(&self) -> impl Iterator<Item = StateRef<'_>> {
        self.all.iter().map(State::view)
    }

    pub(super) fn varying_facts(&self) -> impl Iterator<Item = FactId> {
        let first = self.all[0].view().fact_words();
        let mut changed = vec![0; first.len()];
        for state in self.views() {
            for (changed, (now, first)) in
                changed.iter_mut().zip(state.fact_words().iter().zip(first))
            {
                *changed |= now ^ first;
            }
        }
        (0..self.facts.len())
            .filter(move |fact| changed[fact / 64] >> (fact % 64) & 1 == 1)
            .map(FactId::new)
    }

    pub(super) fn range(&self, fluent: FluentId) -> Interval {
        self.views()
            .filter_map(|state| state.value(fluent))
            .fold(Interval::EMPTY, Interval::including)
    }

    /// `None` for a fact that never changes.
    pub(super) fn fact(&self, fact: &GroundAtom) -> Option<FactId> {
        self.facts.get(fact).copied()
    }

    /// An expression in the form that these states can evaluate.
    pub(super) fn ground(
        &self,
        model: &Model,
        expression: &Expression,
        binding: &[ObjectId],
    ) -> questlab_task::Expression {
        use questlab_task::Expression as Ground;
        match expression {
            Expression::Number(value) => Ground::Number(*value),
            Expression::Fluent(atom) => {
                let fluent = atom.bind(binding);
                self.fluents.get(&fluent).map_or_else(
                    || Ground::Number(model.start_value(&fluent)),
                    |&id| Ground::Fluent(id),
                )
            }
            Expression::Binary(arithmetic, sides) => {
                let [left, right] = sides
                    .each_ref()
                    .map(|side| self.ground(model, side, binding));
                Ground::binary(*arithmetic, left, right)
            }
        }
    }
}
