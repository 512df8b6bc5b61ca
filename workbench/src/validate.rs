//! Whether a plan solves a task.

use questlab_pddl::{Diagnostic, Evaluation, Model, PlanText, Verdict};
use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use std::fmt;

/// Writes a whole number without a decimal point.
pub(crate) fn as_cost<S: Serializer>(cost: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    match *cost {
        Some(cost) if cost.fract() == 0.0 && cost.abs() < 9e15 => {
            serializer.serialize_i64(cost as i64)
        }
        other => other.serialize(serializer),
    }
}

/// The verdict on a plan.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ValidateReport {
    /// Whether every step can be taken, and the last reaches the goal.
    pub valid: bool,
    /// What a valid plan costs.
    #[serde(serialize_with = "as_cost")]
    pub cost: Option<f64>,
    /// Its metric in the final state, or without one its number of steps. Null if that is undefined.
    #[serde(serialize_with = "as_cost")]
    pub metric: Option<f64>,
    /// The number of steps.
    pub steps: usize,
    /// The step that cannot be taken, from 1.
    pub step: Option<usize>,
    /// Why the plan fails.
    pub reason: Option<String>,
    /// The same, with its place.
    pub diagnostic: Option<Diagnostic>,
    /// The lines that were skipped, and what other validators may not accept.
    pub warnings: Vec<Diagnostic>,
}

/// Checks a plan on the lifted model.
pub fn validate(model: &Model, plan: &PlanText) -> ValidateReport {
    ValidateReport::new(model.evaluate(plan), plan)
}

impl ValidateReport {
    pub(crate) fn new(evaluation: Evaluation, plan: &PlanText) -> Self {
        let Evaluation { verdict, metric, warnings, .. } = evaluation;
        let (cost, failure) = match verdict {
            Verdict::Valid(cost) => (Some(cost), None),
            Verdict::Invalid(failure) => (None, Some(failure)),
        };
        Self {
            valid: failure.is_none(),
            cost,
            metric,
            warnings: [plan.warnings(), &warnings].concat(),
            steps: plan.step_count(),
            step: failure.as_ref().and_then(|failure| failure.step),
            reason: failure.as_ref().map(|failure| failure.diagnostic.message().to_owned()),
            diagnostic: failure.map(|failure| failure.diagnostic),
        }
    }
}

impl fmt::Display for ValidateReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.diagnostic {
            Some(diagnostic) => writeln!(f, "The plan is not valid.\n{diagnostic}"),
            None => {
                write!(f, "The plan is valid, and costs {}.", self.cost.unwrap_or_default())?;
                match self.metric {
                    _ if self.metric == self.cost => writeln!(f),
                    Some(metric) => writeln!(f, " Its metric is {metric}."),
                    None => writeln!(f, " Its metric is undefined."),
                }
            }
        }
    }
}
