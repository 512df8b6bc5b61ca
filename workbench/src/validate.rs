//! Whether a plan solves a task.

use crate::reasons::{StepReason, annotated};
use questlab_pddl::{
    Diagnostic, Error, Evaluation, Model, PlanText, PolicyRules, PolicyVerdict, Reason, Source,
    StoryText, Verdict,
};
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
    /// Whether every step can be taken, and the last reaches the goal. Null if that is not known.
    pub valid: Option<bool>,
    /// What a valid plan costs.
    #[serde(serialize_with = "as_cost")]
    pub cost: Option<f64>,
    /// Its metric in the final state, or without one its number of steps. Null if that is undefined.
    #[serde(serialize_with = "as_cost")]
    pub metric: Option<f64>,
    /// Whether it is a policy.
    #[serde(skip)]
    pub is_policy: bool,
    /// The number of steps, or of a policy's rules.
    pub steps: usize,
    /// The step that cannot be taken, from 1.
    pub step: Option<usize>,
    /// Why the plan fails, or why that is not known.
    pub reason: Option<String>,
    /// The same, with its place.
    pub diagnostic: Option<Diagnostic>,
    /// In a valid story, why each character takes each step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasons: Option<Vec<StepReason>>,
    /// The steps of that story, with those reasons.
    #[serde(skip)]
    story: Vec<String>,
    /// The lines that were skipped, and what other validators may not accept.
    pub warnings: Vec<Diagnostic>,
}

/// Checks a plan on the lifted model.
pub fn validate(model: &Model, plan: &PlanText) -> ValidateReport {
    if model.is_story() {
        return validate_story(model, &plan.clone().into());
    }
    ValidateReport::new(model.evaluate(plan), plan)
}

/// Checks on the lifted model that a plan is a story.
pub fn validate_story(model: &Model, story: &StoryText) -> ValidateReport {
    let (evaluation, reasons) = model.evaluate_story(story);
    let steps = story.plan.calls();
    let reason = |Reason { step, agent, goal }| StepReason {
        step,
        action: steps[step - 1].clone(),
        agent,
        goal,
        continuation: Vec::new(),
    };
    let reasons: Vec<_> = reasons.into_iter().map(reason).collect();
    let report = ValidateReport::new(evaluation, &story.plan);
    ValidateReport {
        story: annotated(&steps, &reasons),
        reasons: Some(reasons).filter(|_| report.valid == Some(true)),
        ..report
    }
}

/// Checks on the lifted model that a policy is strong cyclic.
pub fn validate_policy(model: &Model, policy: &PolicyRules) -> ValidateReport {
    let (valid, diagnostic) = match model.validate_policy(policy) {
        PolicyVerdict::Valid => (Some(true), None),
        PolicyVerdict::Invalid(fault) => (Some(false), Some(fault)),
        PolicyVerdict::Unknown(reason) => (None, Some(reason)),
    };
    let reason = diagnostic.as_ref().map(|it| it.message().to_owned());
    ValidateReport {
        valid,
        cost: None,
        metric: None,
        is_policy: true,
        reasons: None,
        story: Vec::new(),
        steps: policy.rules.len(),
        step: None,
        reason,
        diagnostic,
        warnings: Vec::new(),
    }
}

/// Checks a file, be it a plan, a story or a policy.
pub fn validate_file(model: &Model, file: &Source) -> Result<ValidateReport, Error> {
    if model.is_story() {
        return Ok(validate_story(model, &StoryText::read(file)?));
    } else if !PolicyRules::is_meant(file) {
        return Ok(validate(model, &PlanText::read(file)?));
    }
    let mut model = model.clone();
    let policy = PolicyRules::read(file, &mut model)?;
    Ok(validate_policy(&model, &policy))
}

impl ValidateReport {
    pub(crate) fn new(evaluation: Evaluation, plan: &PlanText) -> Self {
        let Evaluation {
            verdict,
            metric,
            warnings,
            ..
        } = evaluation;
        let (valid, cost, step, diagnostic) = match verdict {
            Verdict::Valid(cost) => (Some(true), Some(cost), None, None),
            Verdict::Invalid(failure) => {
                (Some(false), None, failure.step, Some(failure.diagnostic))
            }
            Verdict::Unknown(reason) => (None, None, None, Some(reason)),
        };
        Self {
            valid,
            cost,
            metric,
            is_policy: false,
            reasons: None,
            story: Vec::new(),
            warnings: [plan.warnings(), &warnings].concat(),
            steps: plan.steps().len(),
            step,
            reason: diagnostic
                .as_ref()
                .map(|diagnostic| diagnostic.message().to_owned()),
            diagnostic,
        }
    }
}

impl fmt::Display for ValidateReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.is_policy { "policy" } else { "plan" };
        match &self.diagnostic {
            Some(reason) if self.valid.is_none() => {
                writeln!(f, "Whether the {noun} is valid is not known.\n{reason}")
            }
            Some(diagnostic) => writeln!(f, "The {noun} is not valid.\n{diagnostic}"),
            None if self.is_policy => writeln!(
                f,
                "The policy is valid: it reaches the goal from every state that it can reach."
            ),
            None if self.reasons.is_some() => {
                self.story
                    .iter()
                    .try_for_each(|line| writeln!(f, "{line}"))?;
                writeln!(
                    f,
                    "The plan is a valid story, and costs {}.",
                    self.cost.unwrap_or_default()
                )
            }
            None => {
                write!(
                    f,
                    "The plan is valid, and costs {}.",
                    self.cost.unwrap_or_default()
                )?;
                match self.metric {
                    _ if self.metric == self.cost => writeln!(f),
                    Some(metric) => writeln!(f, " Its metric is {metric}."),
                    None => writeln!(f, " Its metric is undefined."),
                }
            }
        }
    }
}
