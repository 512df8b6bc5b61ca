//! What can be said of a comparison that does not hold.

use super::{Cause, Need, Reach};
use questlab_pddl::lifted::{Comparator, Expression, Formula, GroundAtom};

impl<'m> Need<'m> {
    /// What it asks of its two sides, if it is a comparison.
    pub(super) fn comparison(&self) -> Option<(Comparator, &'m [Expression; 2])> {
        let Formula::Compare(comparator, sides, _) = self.formula else {
            return None;
        };
        Some((
            if self.wanted {
                *comparator
            } else {
                comparator.opposite()
            },
            sides,
        ))
    }

    /// The fluents that it compares, each once.
    pub(super) fn fluents(&self) -> Vec<GroundAtom> {
        let mut fluents = indexmap::IndexSet::new();
        for side in self.comparison().into_iter().flat_map(|(_, sides)| sides) {
            side.for_each_fluent(&mut |atom| _ = fluents.insert(atom.bind(&self.binding)));
        }
        fluents.into_iter().collect()
    }
}

impl<'m> Reach<'m> {
    /// The left side less the right at the start, with one fluent changed by so much.
    fn difference_after(&self, need: &Need<'m>, moved: Option<(&GroundAtom, f64)>) -> f64 {
        fn value(
            expression: &Expression,
            of_atom: &impl Fn(&questlab_pddl::lifted::Atom) -> f64,
        ) -> f64 {
            match expression {
                Expression::Number(value) => *value,
                Expression::Fluent(atom) => of_atom(atom),
                Expression::Binary(arithmetic, sides) => {
                    arithmetic.apply(value(&sides[0], of_atom), value(&sides[1], of_atom))
                }
            }
        }
        let of_atom = |atom: &questlab_pddl::lifted::Atom| {
            let fluent = atom.bind(&need.binding);
            self.model.start_value(&fluent)
                + moved
                    .filter(|(which, _)| **which == fluent)
                    .map_or(0.0, |(_, by)| by)
        };
        need.comparison().map_or(f64::NAN, |(_, sides)| {
            value(&sides[0], &of_atom) - value(&sides[1], &of_atom)
        })
    }

    /// Whether it would help a comparison for one of its fluents to rise (1) or fall (-1).
    /// `None` if that cannot be told.
    pub(super) fn helpful_direction(&self, need: &Need<'m>, fluent: &GroundAtom) -> Option<f64> {
        let start = self.difference_after(need, None);
        let slope = self.difference_after(need, Some((fluent, 1.0))) - start;
        let wanted = match need.comparison()?.0 {
            Comparator::Less | Comparator::AtMost => -1.0,
            Comparator::Greater | Comparator::AtLeast => 1.0,
            Comparator::Equal => -start,
            Comparator::Unequal => 0.0,
        };
        Some(wanted * slope)
            .filter(|product| product.abs() > 0.0)
            .map(f64::signum)
    }

    /// The values that each fluent of a comparison can take, in words.
    pub(super) fn describe_ranges(&self, need: &Need<'m>) -> String {
        // Where it is within the ranges, their ends explain nothing.
        let is_within = self.can(need);
        let is_passed_over = is_within
            && self.states.is_some()
            && need
                .comparison()
                .is_some_and(|(asked, _)| asked == Comparator::Equal);
        let describe = |fluent: &GroundAtom| {
            let name = self.model.fluent_text(fluent);
            let range = self.fluent_range(fluent);
            match self.helpful_direction(need, fluent) {
                _ if range.is_empty() => format!("{name} has no value"),
                _ if range.low == range.high => format!("{name} is always {}", range.low),
                _ if is_passed_over => format!("{name} passes over the value needed"),
                _ if is_within => format!("no sequence of steps takes {name} there"),
                Some(1.0) if range.high.is_finite() => {
                    format!("{name} never rises above {}", range.high)
                }
                Some(-1.0) if range.low.is_finite() => {
                    format!("{name} never falls below {}", range.low)
                }
                _ => format!("{name} stays between {} and {}", range.low, range.high),
            }
        };
        need.fluents()
            .iter()
            .map(describe)
            .collect::<Vec<_>>()
            .join(", and ")
    }

    /// The cause that a fluent is, if it is used and has no initial value.
    pub(super) fn lack_of(&self, fluent: &GroundAtom, depth: usize) -> Option<Cause> {
        let (_, used) = self
            .unvalued
            .iter()
            .find(|(lacking, _)| lacking == fluent)?;
        let place = self.model.locate(*used);
        Some(Cause {
            depth,
            condition: self.model.fluent_text(fluent),
            reason: "has no initial value, and no step that needs one applies without it".into(),
            action: None,
            line: Some(place.line),
            file: Some(place.file),
        })
    }

    /// For a comparison that never holds: a fluent of it that changes, but only the wrong way.
    pub(crate) fn drift(&self, need: &Need<'m>) -> Option<String> {
        need.fluents().iter().find_map(|fluent| {
            let start = self.model.start_value(fluent);
            let range = self.fluent_range(fluent);
            let (way, is_at_best) = if self.helpful_direction(need, fluent)? > 0.0 {
                ("fall", start == range.high)
            } else {
                ("rise", start == range.low)
            };
            let name = self.model.fluent_text(fluent);
            (is_at_best && range.low < range.high).then(|| {
                format!(
                    "{name} starts at {start} and can only {way}, away from {}",
                    need.text(self.model)
                )
            })
        })
    }
}
