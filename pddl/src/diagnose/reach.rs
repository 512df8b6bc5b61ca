//! What can ever happen: exactly in a small world, and with deletes ignored in a large one.

use super::Need;
use crate::diagnostic::Error;
use crate::ground::{GroundOptions, Policy};
use crate::model::{Formula, GroundAtom, Model, ObjectId};
use crate::task::{FactId, FluentId, Task};
use crate::validate::Situation;
use std::collections::HashSet;

/// Exploring stops after this many transitions, each weighed by the words of a state.
const MAX_EFFORT: usize = 1_000_000;
/// A quantifier is spelt out to this many instances. One with more is taken to be satisfiable.
const MAX_PARTS: usize = 100_000;

pub(crate) struct Reach<'m> {
    pub(crate) model: &'m Model,
    pub(crate) initial: Situation<'m>,
    /// The facts that can take the value opposite to their first.
    pub(crate) varying: HashSet<GroundAtom>,
    fluents: HashSet<GroundAtom>,
    /// The positions of the actions that can apply.
    pub(crate) actions: HashSet<usize>,
    /// For each query, whether it can hold.
    pub(crate) queries: Vec<bool>,
}

/// The facts and fluents that vary and the actions that apply in all reachable states, if those are few.
fn exhaust(task: &Task) -> Option<(Vec<FactId>, Vec<bool>, HashSet<usize>)> {
    let initial = task.initial_state();
    let mut changed = vec![0; initial.view().fact_words().len()];
    let (mut states, mut actions) = (indexmap::IndexSet::<_>::default(), HashSet::new());
    let (mut next, mut effort, mut applicable) = (0, 0, Vec::new());
    let mut varies = vec![false; task.fluent_count()];
    states.insert(initial.clone());
    while let Some(state) = states.get_index(next).cloned() {
        let words = state.view().fact_words().iter().zip(initial.view().fact_words());
        changed.iter_mut().zip(words).for_each(|(changed, (now, first))| *changed |= now ^ first);
        for (fluent, varies) in (0..).map(FluentId::new).zip(&mut varies) {
            *varies |= state.view().value(fluent) != initial.view().value(fluent);
        }
        task.applicable(state.view(), &mut applicable);
        effort += applicable.len() * (4 + task.key_words());
        if effort > MAX_EFFORT {
            return None;
        }
        for &op in &applicable {
            let mut successor = state.clone();
            task.apply(&mut successor, op);
            states.insert(successor);
            actions.insert(task.operator(op).action as usize);
        }
        next += 1;
    }
    let facts = (0..task.fact_count()).filter(|fact| changed[fact / 64] >> (fact % 64) & 1 == 1);
    Some((facts.map(FactId::new).collect(), varies, actions))
}

impl<'m> Reach<'m> {
    /// The initial state alone.
    pub(crate) fn standing(model: &'m Model) -> Self {
        let (varying, fluents, actions, queries) = Default::default();
        Self { model, initial: Situation::initial(model), varying, fluents, actions, queries }
    }

    pub(crate) fn explore(model: &'m Model, options: &GroundOptions) -> Result<Self, Error> {
        let whole = GroundOptions { policy: Policy::Playtesting, ..options.clone() };
        Ok(Self::of(model, &Task::ground(model, &[], &whole)?))
    }

    /// `task` was grounded for playtesting.
    pub(crate) fn of(model: &'m Model, task: &Task) -> Self {
        let mut reach = Self::standing(model);
        let (facts, fluents, actions) = exhaust(task).unwrap_or_else(|| {
            let actions = task.operators.iter().map(|op| op.action as usize).collect();
            (
                (0..task.fact_count()).map(FactId::new).collect(),
                vec![true; task.fluent_count()],
                actions,
            )
        });
        reach.varying = facts.iter().map(|fact| task.facts[fact.index()].clone()).collect();
        reach.actions = actions;
        reach.queries = task.queries.iter().map(|instances| !instances.is_empty()).collect();
        reach.fluents = task
            .fluents
            .iter()
            .cloned()
            .zip(fluents)
            .filter_map(|(fluent, varies)| varies.then_some(fluent))
            .collect();
        reach
    }

    /// The goal's conjuncts, with each `forall` spelt out.
    pub(crate) fn goal_parts(&self) -> Vec<Need<'m>> {
        let mut open: Vec<_> =
            self.model.goal.iter().rev().map(|formula| Need::new(formula, true, &[])).collect();
        let mut parts = Vec::new();
        while let Some(need) = open.pop() {
            match self
                .parts(&need)
                .filter(|(all, inner)| *all && inner.len() + parts.len() <= 1_000)
            {
                Some((_, inner)) => open.extend(inner.into_iter().rev()),
                None => parts.push(need),
            }
        }
        parts
    }

    /// The parts of a compound need, and whether it takes all of them and not just one.
    pub(super) fn parts(&self, need: &Need<'m>) -> Option<(bool, Vec<Need<'m>>)> {
        let part = |formula, wanted| Need::new(formula, wanted, &need.binding);
        let wanted = need.wanted;
        Some(match need.formula {
            Formula::And(parts) | Formula::Or(parts) => (
                matches!(need.formula, Formula::And(_)) == wanted,
                parts.iter().map(|inner| part(inner, wanted)).collect(),
            ),
            Formula::Imply(sides) => {
                (!wanted, vec![part(&sides[0], !wanted), part(&sides[1], wanted)])
            }
            Formula::Exists(variables, body) | Formula::Forall(variables, body) => {
                let types = variables.iter().map(|variable| variable.ty);
                let tuples = self.initial.tuples(types.collect()).take(MAX_PARTS);
                let bound = tuples
                    .map(|tuple| Need::new(body, wanted, &[&need.binding[..], &tuple].concat()));
                (matches!(need.formula, Formula::Forall(..)) == wanted, bound.collect())
            }
            _ => return None,
        })
    }

    pub(crate) fn can(&self, need: &Need<'m>) -> bool {
        self.can_be(need.wanted, need.formula, &need.binding)
    }

    /// False only if the formula has that truth value in no reachable state.
    pub(super) fn can_be(&self, wanted: bool, formula: &'m Formula, binding: &[ObjectId]) -> bool {
        if self.initial.is(wanted, formula, &mut binding.to_vec()) {
            return true;
        }
        match formula {
            Formula::Atom(atom) => self.varying.contains(&atom.bind(binding)),
            Formula::Not(inner) => self.can_be(!wanted, inner, binding),
            Formula::Compare(_, sides, _) => {
                let mut varies = false;
                sides.iter().for_each(|side| {
                    side.for_each_fluent(&mut |atom| {
                        varies |= self.fluents.contains(&atom.bind(binding))
                    })
                });
                varies
            }
            _ if self.varying.is_empty() && self.fluents.is_empty() => false,
            _ => match self.parts(&Need::new(formula, wanted, binding)) {
                Some((true, parts)) => parts.iter().all(|part| self.can(part)),
                Some((false, parts)) => {
                    parts.len() == MAX_PARTS || parts.iter().any(|part| self.can(part))
                }
                None => false,
            },
        }
    }
}
