//! What to do in each state, where actions have several outcomes.

use super::Step;
use crate::input::diagnostic::Location;
use crate::input::source::Source;
use crate::lifted::{Formula, GroundAtom, Model};
use crate::print::{Printer, list};

/// A step, and the states in which to take it.
#[derive(Clone, Debug, PartialEq)]
pub struct PolicyRule {
    /// Formulas without free variables, which must all hold.
    pub conditions: Vec<Formula>,
    /// The fluents that must have no value.
    pub undefined: Vec<GroundAtom>,
    /// What to do then.
    pub step: Step,
}

/// A list of rules, of which the first that holds counts. A play ends once the goal holds.
#[derive(Clone, Debug, Default)]
pub struct PolicyRules {
    /// In their order.
    pub rules: Vec<PolicyRule>,
    pub(crate) source: Option<Source>,
}

impl PolicyRule {
    /// The text of each condition.
    pub fn condition_texts(&self, model: &Model) -> Vec<String> {
        let undefined = self
            .undefined
            .iter()
            .map(|fluent| list("undefined", [model.fluent_text(fluent)]));
        Printer::new(model)
            .formulas(&self.conditions)
            .into_iter()
            .chain(undefined)
            .collect()
    }
}

impl PolicyRules {
    /// The first line of a policy's file.
    pub const HEADING: &str = "policy: in each state, take the step of the first rule that holds";

    /// A policy that a program has made.
    pub fn new(rules: Vec<PolicyRule>) -> Self {
        Self {
            rules,
            source: None,
        }
    }

    /// Whether a file is meant as a policy, and not as a plan.
    pub fn is_meant(source: &Source) -> bool {
        let is_sign = |line: &str| {
            line.trim_start().to_lowercase().starts_with("(if (") || line.contains(Self::HEADING)
        };
        source.text().lines().any(is_sign)
    }

    /// Each rule as `(if (and CONDITIONS) (STEP))`.
    pub fn lines(&self, model: &Model) -> Vec<String> {
        let line = |rule: &PolicyRule| {
            list(
                "if",
                [
                    list("and", rule.condition_texts(model)),
                    rule.step.to_string(),
                ],
            )
        };
        self.rules.iter().map(line).collect()
    }

    pub(crate) fn locate(&self, rule: usize) -> Option<Location> {
        Some(
            self.source
                .as_ref()?
                .locate(self.rules[rule].step.span.range()),
        )
    }
}
