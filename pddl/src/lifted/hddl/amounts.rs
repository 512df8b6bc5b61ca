//! The values that a world's numbers can have together, if those are few.

use crate::lifted::{Action, Atom, Effect, Expression, Formula, ModelBuilder, Typed};
use crate::number::{Change, Comparator};
use indexmap::IndexSet;
use std::collections::{BTreeMap, HashSet};

const MAX_AMOUNTS: usize = 200;
/// The most bindings of the variables of one comparison, or of one action's changes.
const MAX_BINDINGS: usize = 1_000;

/// The bits of each defined value, by its fluent's name and arguments.
pub(super) type Amounts = BTreeMap<Vec<String>, u64>;

/// Objects for some variables.
#[derive(Clone, Default)]
pub(super) struct Binding<'w>(pub(super) Vec<(String, &'w str)>);

pub(super) struct Numbers<'w> {
    world: &'w ModelBuilder,
    changing: HashSet<&'w str>,
    fixed: Amounts,
    /// The start first. Facts are ignored, so there may be some that no plan reaches.
    pub(super) reachable: IndexSet<Amounts>,
}

type Update<'a> = (Change, &'a Atom, &'a Expression);

pub(super) fn updates(effects: &[Effect]) -> Vec<Update<'_>> {
    let mut found = Vec::new();
    for effect in effects {
        match effect {
            Effect::Update(change, fluent, value) => found.push((*change, fluent, value)),
            Effect::When(_, inner) | Effect::Forall(_, inner) => found.extend(updates(inner)),
            Effect::Add(_) | Effect::Delete(_) => {}
        }
    }
    found
}

pub(super) fn fluents(expression: &Expression) -> Vec<&Atom> {
    match expression {
        Expression::Number(_) => Vec::new(),
        Expression::Fluent(fluent) => vec![fluent],
        Expression::Binary(_, sides) => sides.iter().flat_map(fluents).collect(),
    }
}

/// Those of `scope` that the fluents have as arguments.
pub(super) fn variables_of(fluents: &[&Atom], scope: &[Typed]) -> Vec<Typed> {
    let is_used =
        |variable: &&Typed| fluents.iter().any(|fluent| fluent.arguments.contains(&variable.name));
    scope.iter().filter(is_used).cloned().collect()
}

fn guards(action: &Action) -> impl Iterator<Item = (Comparator, &[Expression; 2])> {
    action.precondition.iter().filter_map(|condition| match condition {
        Formula::Compare(comparator, sides) => Some((*comparator, &**sides)),
        _ => None,
    })
}

/// The parameters that an action's changes to numbers depend on.
pub(super) fn numeric_parameters(action: &Action) -> Vec<Typed> {
    let mut read: Vec<_> = guards(action).flat_map(|(_, sides)| sides).flat_map(fluents).collect();
    for (_, fluent, value) in updates(&action.effects) {
        read.extend(fluents(value).into_iter().chain([fluent]));
    }
    variables_of(&read, &[&action.head.parameters[..], &action.variables].concat())
}

impl Binding<'_> {
    fn key(&self, fluent: &Atom) -> Vec<String> {
        let object = |term: &String| match self.0.iter().find(|(variable, _)| variable == term) {
            Some(&(_, object)) => object.to_owned(),
            None => term.clone(),
        };
        [fluent.name.clone()].into_iter().chain(fluent.arguments.iter().map(object)).collect()
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|&(_, object)| object)
    }
}

impl<'w> Numbers<'w> {
    /// With only the start as reachable, so far.
    pub(super) fn new(world: &'w ModelBuilder) -> Self {
        let all_updates = world.actions.iter().flat_map(|action| updates(&action.effects));
        let changing: HashSet<_> = all_updates.map(|(_, fluent, _)| &*fluent.name).collect();
        let values = world
            .values
            .iter()
            .map(|(fluent, value)| (Binding::default().key(fluent), value.to_bits()));
        let (start, fixed) = values.partition(|(key, _)| changing.contains(&*key[0]));
        Self { world, changing, fixed, reachable: [start].into() }
    }

    pub(super) fn can_change(&self, fluent: &Atom) -> bool {
        self.changing.contains(&*fluent.name)
    }

    /// `None` if there are too many.
    pub(super) fn explore(&mut self) -> Option<()> {
        let mut steps = Vec::new();
        for action in
            self.world.actions.iter().filter(|action| !updates(&action.effects).is_empty())
        {
            steps.extend(
                self.bindings(&numeric_parameters(action))?
                    .into_iter()
                    .map(|binding| (action, binding)),
            );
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

    fn is_subtype(&self, ty: &str, of: &str) -> bool {
        let mut parents = self.world.types.iter().filter(|declared| declared.name == ty);
        ty == of || parents.any(|parent| self.is_subtype(&parent.ty, of))
    }

    /// `None` if there are too many.
    pub(super) fn bindings(&self, variables: &[Typed]) -> Option<Vec<Binding<'w>>> {
        let mut bindings = vec![Binding::default()];
        for variable in variables {
            let objects = self.world.constants.iter();
            let objects: Vec<_> =
                objects.filter(|object| self.is_subtype(&object.ty, &variable.ty)).collect();
            if bindings.len() * objects.len() > MAX_BINDINGS {
                return None;
            }
            for binding in std::mem::take(&mut bindings) {
                for &object in &objects {
                    let mut longer = binding.clone();
                    longer.0.push((variable.name.clone(), &object.name));
                    bindings.push(longer);
                }
            }
        }
        Some(bindings)
    }

    fn value(&self, expression: &Expression, binding: &Binding<'_>, amounts: &Amounts) -> f64 {
        match expression {
            Expression::Number(value) => *value,
            Expression::Fluent(fluent) => {
                let key = binding.key(fluent);
                amounts
                    .get(&key)
                    .or(self.fixed.get(&key))
                    .map_or(f64::NAN, |&bits| f64::from_bits(bits))
            }
            Expression::Binary(arithmetic, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.value(side, binding, amounts));
                arithmetic.apply(left, right)
            }
        }
    }

    pub(super) fn holds(
        &self,
        comparator: Comparator,
        sides: &[Expression; 2],
        binding: &Binding<'_>,
        amounts: &Amounts,
    ) -> bool {
        let [left, right] = sides.each_ref().map(|side| self.value(side, binding, amounts));
        comparator.holds(left, right)
    }

    /// `None` if the numbers do not allow the step.
    pub(super) fn after(
        &self,
        action: &Action,
        binding: &Binding<'_>,
        before: &Amounts,
    ) -> Option<Amounts> {
        if !guards(action).all(|(comparator, sides)| self.holds(comparator, sides, binding, before))
        {
            return None;
        }
        let mut after = before.clone();
        for (change, fluent, operand) in updates(&action.effects) {
            let key = binding.key(fluent);
            let old = after.get(&key).map_or(f64::NAN, |&bits| f64::from_bits(bits));
            let new = change.apply(old, self.value(operand, binding, before));
            after.insert(key, Some(new).filter(|new| !new.is_nan())?.to_bits());
        }
        Some(after)
    }
}
