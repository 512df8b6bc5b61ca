//! How likely it is that an initial value is wrong, and what it should be.
//!
//! The signs are a value that is missing, or that differs from its mirror image or from all the
//! others of its function.

use super::edit::Edit;
use crate::ranking::Sign;
use questlab_pddl::lifted::{Effect, Expression, Formula, GroundAtom, Model};

pub(super) struct ValuePatterns<'m> {
    model: &'m Model,
    /// The fluents that are used and have no value.
    unvalued: Vec<GroundAtom>,
    /// The initial values of each function.
    by_function: Vec<Vec<f64>>,
    is_compared: Vec<bool>,
    /// The size of the largest number in the task.
    largest: f64,
}

impl<'m> ValuePatterns<'m> {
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
            if let Effect::Update(_, _, operand) = effect {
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

    fn stated(&self, fluent: &GroundAtom) -> Option<f64> {
        self.model.values.get(fluent).map(|stated| stated.value)
    }

    /// The values of its function's other fluents.
    fn others(&self, fluent: &GroundAtom) -> impl Iterator<Item = f64> + Clone {
        let all = &self.by_function[fluent.symbol.index()];
        let old = self.stated(fluent);
        let own = all.iter().position(|&value| Some(value) == old);
        let others = all
            .iter()
            .enumerate()
            .filter(move |&(at, _)| Some(at) != own);
        others.map(|(_, &value)| value)
    }

    /// The value of its mirror image, or the one that all its fellows have.
    fn usual(&self, fluent: &GroundAtom) -> Option<f64> {
        let mut others = self.others(fluent).peekable();
        let first = others.next().filter(|_| others.peek().is_some());
        self.mirror(fluent)
            .or(first.filter(|&first| others.all(|value| value == first)))
    }

    pub(super) fn sign(&self, fluent: &GroundAtom, new: f64) -> Sign {
        let usual = self.usual(fluent);
        match self.stated(fluent) {
            None if self.unvalued.contains(fluent) => Sign::Unvalued,
            None => Sign::UnusedValue,
            old if old == usual => Sign::LeavesUsualValue,
            _ if usual == Some(new) => Sign::UsualValue,
            Some(0.0) if self.others(fluent).all(|value| value != 0.0) => Sign::LoneZero,
            _ if self.others(fluent).next().is_none() => Sign::OnlyValue,
            _ => Sign::PlainValue,
        }
    }

    /// The edits of one fluent, likeliest first. `hints` are values that a condition suggests.
    pub(super) fn edits(&self, fluent: &GroundAtom, hints: &[f64]) -> Vec<Edit> {
        let old = self.stated(fluent);
        let mut values = Vec::from_iter(self.usual(fluent));
        if old.is_none() {
            values.extend(self.others(fluent).reduce(f64::max));
            values.extend([0.0, self.largest]);
        }
        values.extend([10.0, 0.0, 2.0, 100.0].map(|factor| factor * self.largest));
        values.extend(hints);
        let mut tried = Vec::from_iter(old);
        let mut edits = Vec::new();
        for value in values {
            if value.is_finite() && !tried.contains(&value) {
                tried.push(value);
                edits.push(Edit::Value(fluent.clone(), value));
            }
        }
        edits
    }

    /// The edits of every fluent that something could notice.
    pub(super) fn single_edits(&self) -> impl Iterator<Item = Edit> {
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
