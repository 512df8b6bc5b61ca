//! The values that a world's numbers can have together, if those are few.

use indexmap::IndexSet;
use questlab_pddl::lifted::{
    Action, Atom, Change, Comparator, Effect, Expression, Formula, GroundAtom, Model, ObjectId,
    SymbolId, Term, Variable,
};
use std::collections::{BTreeMap, HashSet};

const MAX_AMOUNTS: usize = 200;
/// The most bindings of the variables of one comparison, or of one action's changes.
const MAX_BINDINGS: usize = 1_000;

/// The bits of each defined value that can change.
pub(super) type Amounts = BTreeMap<GroundAtom, u64>;

pub(super) struct Numbers<'m> {
    model: &'m Model,
    members: Vec<Vec<ObjectId>>,
    changing: HashSet<SymbolId>,
    /// The start first. Facts are ignored, so there may be some that no plan reaches.
    pub(super) reachable: IndexSet<Amounts>,
}

pub(super) fn updates(effects: &[Effect]) -> Vec<(Change, &Atom, &Expression)> {
    let mut found = Vec::new();
    for effect in effects {
        effect.walk(&mut |effect| {
            if let Effect::Update(change, fluent, value) = effect {
                found.push((*change, fluent, value));
            }
        });
    }
    found
}

pub(super) fn fluents<'e>(expressions: impl IntoIterator<Item = &'e Expression>) -> Vec<&'e Atom> {
    let mut found = Vec::new();
    for expression in expressions {
        expression.for_each_fluent(&mut |fluent| found.push(fluent));
    }
    found
}

/// The positions in `scope` of the variables that the fluents have as arguments.
pub(super) fn slots_of(fluents: &[&Atom], scope: &[Variable]) -> Vec<usize> {
    let is_used = |&slot: &usize| {
        fluents
            .iter()
            .any(|it| it.terms.contains(&Term::Variable(slot)))
    };
    (0..scope.len()).filter(is_used).collect()
}

fn guards(action: &Action) -> impl Iterator<Item = (Comparator, &[Expression; 2])> {
    action
        .precondition
        .iter()
        .filter_map(|condition| match condition {
            Formula::Compare(comparator, sides, _) => Some((*comparator, &**sides)),
            _ => None,
        })
}

/// The parameters that an action's changes to numbers depend on.
pub(super) fn numeric_slots(action: &Action) -> Vec<usize> {
    let mut read = fluents(guards(action).flat_map(|(_, sides)| sides));
    for (_, fluent, value) in updates(&action.effects) {
        read.extend(fluents([value]));
        read.push(fluent);
    }
    slots_of(&read, &action.parameters)
}

impl<'m> Numbers<'m> {
    /// With only the start as reachable, so far.
    pub(super) fn new(model: &'m Model) -> Self {
        let all_updates = model
            .actions
            .iter()
            .flat_map(|action| updates(&action.effects));
        let changing: HashSet<_> = all_updates.map(|(_, fluent, _)| fluent.symbol).collect();
        let values = model
            .values
            .iter()
            .filter(|(fluent, _)| changing.contains(&fluent.symbol));
        let start = values.map(|(fluent, stated)| (fluent.clone(), stated.value.to_bits()));
        let reachable = [start.collect()].into();
        Self {
            model,
            members: model.objects_by_type(),
            changing,
            reachable,
        }
    }

    pub(super) fn can_change(&self, fluents: &[&Atom]) -> bool {
        fluents
            .iter()
            .any(|fluent| self.changing.contains(&fluent.symbol))
    }

    /// `None` if there are too many, or if a number changes under `when` or `forall`.
    pub(super) fn explore(&mut self) -> Option<()> {
        let mut steps = Vec::new();
        for action in &self.model.actions {
            let plain = action
                .effects
                .iter()
                .filter(|it| matches!(it, Effect::Update(..)))
                .count();
            if plain < updates(&action.effects).len() {
                return None;
            } else if plain > 0 {
                let bindings = self.bindings(&numeric_slots(action), &action.parameters)?;
                steps.extend(bindings.into_iter().map(|binding| (action, binding)));
            }
        }
        let mut next = 0;
        while let Some(before) = self.reachable.get_index(next).cloned() {
            for (action, binding) in &steps {
                let after = self.after(action, binding, &before);
                self.reachable.extend(after);
                if self.reachable.len() > MAX_AMOUNTS {
                    return None;
                }
            }
            next += 1;
        }
        Some(())
    }

    /// Bindings of all of `scope`, which differ only in `slots`. `None` if there are too many.
    pub(super) fn bindings(
        &self,
        slots: &[usize],
        scope: &[Variable],
    ) -> Option<Vec<Vec<ObjectId>>> {
        let mut bindings = vec![vec![ObjectId::new(0); scope.len()]];
        for &slot in slots {
            let objects = &self.members[scope[slot].ty.index()];
            if bindings.len() * objects.len() > MAX_BINDINGS {
                return None;
            }
            for mut binding in std::mem::take(&mut bindings) {
                for &object in objects {
                    binding[slot] = object;
                    bindings.push(binding.clone());
                }
            }
        }
        Some(bindings)
    }

    fn fluent_value(&self, fluent: &GroundAtom, amounts: &Amounts) -> f64 {
        amounts
            .get(fluent)
            .map_or(self.model.start_value(fluent), |&bits| f64::from_bits(bits))
    }

    fn value(&self, expression: &Expression, binding: &[ObjectId], amounts: &Amounts) -> f64 {
        expression.evaluate(&|fluent| self.fluent_value(&fluent.bind(binding), amounts))
    }

    pub(super) fn holds(
        &self,
        comparator: Comparator,
        sides: &[Expression; 2],
        binding: &[ObjectId],
        amounts: &Amounts,
    ) -> bool {
        let [left, right] = sides
            .each_ref()
            .map(|side| self.value(side, binding, amounts));
        comparator.holds(left, right)
    }

    /// `None` if the numbers do not allow the step.
    pub(super) fn after(
        &self,
        action: &Action,
        binding: &[ObjectId],
        before: &Amounts,
    ) -> Option<Amounts> {
        if !guards(action).all(|(comparator, sides)| self.holds(comparator, sides, binding, before))
        {
            return None;
        }
        let mut after = before.clone();
        for (change, fluent, operand) in updates(&action.effects) {
            let fluent = fluent.bind(binding);
            let operand = self.value(operand, binding, before);
            let new = change.apply(self.fluent_value(&fluent, &after), operand);
            after.insert(fluent, Some(new).filter(|new| !new.is_nan())?.to_bits());
        }
        Some(after)
    }
}
