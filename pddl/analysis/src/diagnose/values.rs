//! How likely it is that an initial value is wrong, and what it should be.
//!
//! The signs are a value that is missing, or that differs from its mirror image or from all the
//! others of its function. Costs are on the scale of `likelihood`.

use super::edit::Edit;
use questlab_pddl::lifted::{Expression, Formula, GroundAtom, Model};

/// Up to this cost, an edit's value comes from the task. Past it, the value is only far enough.
pub(super) const KNOWN_VALUE: u32 = 7;

pub(super) struct ValueLikelihood<'m> {
    model: &'m Model,
    /// The fluents that are used and have no value.
    unvalued: Vec<GroundAtom>,
    /// The initial values of each function.
    by_function: Vec<Vec<f64>>,
    is_compared: Vec<bool>,
    /// The size of the largest number in the task.
    largest: f64,
}

impl<'m> ValueLikelihood<'m> {
    pub(super) fn new(model: &'m Model, unvalued: &[GroundAtom]) -> Self {
        let mut by_function = vec![Vec::new(); model.functions.len()];
        let mut largest = 1.0_f64;
        for (fluent, stated) in &model.values {
            by_function[fluent.symbol.index()].push(stated.value);
            largest = largest.max(stated.value.abs());
        }
        let mut is_compared = vec![false; by_function.len()];
        let mut read = |expression: &Expression| {
            expression.for_each_fluent(&mut |atom| is_compared[atom.symbol.index()] = true)
        };
        model.for_each_formula(|formula, _| {
            let Formula::Compare(_, sides, _) = formula else {
                return;
            };
            for side in sides.iter() {
                read(side);
                if let Expression::Number(value) = side {
                    largest = largest.max(value.abs());
                }
            }
        });
        model.for_each_effect(|effect| {
            if let questlab_pddl::lifted::Effect::Update(_, _, operand) = effect {
                read(operand);
            }
        });
        Self {
            model,
            unvalued: unvalued.into(),
            by_function,
            is_compared,
            largest,
        }
    }

    fn mirror(&self, fluent: &GroundAtom) -> Option<f64> {
        let mut mirror = fluent.clone();
        mirror.objects.reverse();
        self.model
            .values
            .get(&mirror)
            .filter(|_| mirror != *fluent)
            .map(|stated| stated.value)
    }

    /// The edits of one fluent, likeliest first. `hints` are values that a condition suggests.
    pub(super) fn edits(&self, fluent: &GroundAtom, hints: &[f64]) -> Vec<(u32, Edit)> {
        let old = self.model.values.get(fluent).map(|stated| stated.value);
        let all = &self.by_function[fluent.symbol.index()];
        let own = all.iter().position(|&value| Some(value) == old);
        let others = || {
            all.iter()
                .enumerate()
                .filter(|&(at, _)| Some(at) != own)
                .map(|(_, &value)| value)
        };
        let shared = others()
            .next()
            .filter(|&first| others().count() > 1 && others().all(|value| value == first));
        let usual = self.mirror(fluent).or(shared);
        let far = [
            10.0 * self.largest,
            0.0,
            2.0 * self.largest,
            100.0 * self.largest,
        ];
        let (cost, values): (u32, Vec<f64>) = match old {
            None if self.unvalued.contains(fluent) => (
                3,
                usual
                    .into_iter()
                    .chain(others().reduce(f64::max))
                    .chain([0.0, self.largest])
                    .chain(far)
                    .collect(),
            ),
            None => (30, far.into()),
            Some(old) if usual == Some(old) => (40, far.into()),
            Some(_) if usual.is_some() => (4, usual.into_iter().collect()),
            Some(0.0) if others().all(|value| value != 0.0) => (8, far.into()),
            Some(_) if others().count() == 0 => (12, far.into()),
            Some(_) => (14, far.into()),
        };
        let mut tried = Vec::from_iter(old);
        let mut edits = Vec::new();
        let odd_ones = far.into_iter().map(|value| (value, cost.max(16)));
        for (value, cost) in values
            .into_iter()
            .map(|value| (value, cost))
            .chain(odd_ones)
            .chain(hints.iter().map(|&hint| (hint, cost.max(KNOWN_VALUE + 1))))
        {
            if value.is_finite() && !tried.contains(&value) {
                tried.push(value);
                edits.push((cost, Edit::Value(fluent.clone(), value)));
            }
        }
        edits
    }

    /// The edits of every fluent that something could notice.
    pub(super) fn single_edits(&self) -> impl Iterator<Item = (u32, Edit)> {
        let valued = self
            .model
            .values
            .keys()
            .filter(|fluent| self.is_compared[fluent.symbol.index()]);
        self.unvalued
            .iter()
            .chain(valued)
            .flat_map(|fluent| self.edits(fluent, &[]))
    }
}
