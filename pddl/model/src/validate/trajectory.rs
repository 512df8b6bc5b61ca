//! Constraints and preferences, judged by their definitions on the states of a plan (Gerevini and
//! Long 2005).

use super::Situation;
use super::obstacle::Obstacle;
use crate::lifted::{Constraint, Modality, Model, ObjectId, Variable};
use crate::print::Printer;

/// A constraint under one binding, with the truth of its formulas in each state so far.
#[derive(Clone)]
struct Watched<'m> {
    constraint: &'m Constraint,
    binding: Vec<ObjectId>,
    first: Vec<bool>,
    second: Vec<bool>,
}

#[derive(Clone, Default)]
pub(super) struct Trajectory<'m> {
    required: Vec<Watched<'m>>,
    /// Each preference under each binding, by name.
    preferred: Vec<(&'m str, Vec<Watched<'m>>)>,
}

impl Watched<'_> {
    /// The state at which it is seen to be broken, if it is.
    fn broken_at(&self) -> Option<usize> {
        let Self { first, second, .. } = self;
        let last = first.len() - 1;
        let mut states = 0..=last;
        match self.constraint.modality {
            Modality::AtEnd => (!first[last]).then_some(last),
            Modality::Always => states.find(|&at| !first[at]),
            Modality::Sometime => (!first.contains(&true)).then_some(last),
            Modality::AtMostOnce => states
                .filter(|&at| first[at] && (at == 0 || !first[at - 1]))
                .nth(1),
            Modality::SometimeAfter => states
                .any(|at| first[at] && !second[at..].contains(&true))
                .then_some(last),
            Modality::SometimeBefore => {
                states.find(|&at| first[at] && !second[..at].contains(&true))
            }
        }
    }
}

impl<'m> Trajectory<'m> {
    pub(super) fn new(model: &'m Model, start: &Situation<'m>) -> Self {
        let bindings =
            |variables: &[Variable]| start.tuples(variables.iter().map(|one| one.ty).collect());
        let watch = |constraints: &'m [Constraint], outer: &[ObjectId]| {
            let mut watched = Vec::new();
            for constraint in constraints {
                for own in bindings(&constraint.variables) {
                    watched.push(Watched {
                        constraint,
                        binding: [outer, &own].concat(),
                        first: Vec::new(),
                        second: Vec::new(),
                    });
                }
            }
            watched
        };
        let mut trajectory = Self {
            required: watch(&model.constraints, &[]),
            preferred: Vec::new(),
        };
        for preference in &model.preferences {
            for binding in bindings(&preference.variables) {
                trajectory
                    .preferred
                    .push((&preference.name, watch(&preference.constraints, &binding)));
            }
        }
        trajectory.record(start);
        trajectory
    }

    pub(super) fn record(&mut self, situation: &Situation<'m>) {
        let preferred = self.preferred.iter_mut().flat_map(|(_, watched)| watched);
        for Watched {
            constraint,
            binding,
            first,
            second,
        } in self.required.iter_mut().chain(preferred)
        {
            for (formula, truths) in constraint.formulas.iter().zip([first, second]) {
                truths.push(situation.is(true, formula, binding));
            }
        }
    }

    /// The required constraint that is broken first, and after how many steps.
    pub(super) fn first_broken(&self, model: &Model) -> Option<(usize, Obstacle)> {
        let broken = self
            .required
            .iter()
            .filter_map(|one| Some((one.broken_at()?, one)));
        let (
            steps,
            Watched {
                constraint,
                binding,
                ..
            },
        ) = broken.min_by_key(|&(steps, _)| steps)?;
        let cause = format!(
            "the constraint {} is broken",
            Printer::bound(model, binding).modal(constraint)
        );
        Some((
            steps,
            Obstacle {
                cause,
                span: Some(constraint.span),
                suggestion: None,
            },
        ))
    }

    pub(super) fn violations(&self, name: &str) -> usize {
        let named = self.preferred.iter().filter(|(own, _)| *own == name);
        named
            .filter(|(_, parts)| parts.iter().any(|part| part.broken_at().is_some()))
            .count()
    }
}
