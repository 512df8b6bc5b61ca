//! Checks a plan against the lifted model, by the definitions and without grounding.

mod situation;
mod step;
mod walk;

use crate::diagnostic::{Diagnostic, counted};
use crate::model::{Action, Model, ObjectId};
use crate::number::tidy;
use crate::plan::{PlanText, Step};
use crate::print::list;
pub(crate) use situation::Situation;

/// Whether a plan solves the problem.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// It does, at this cost: the metric's increase, or without a metric the number of steps.
    Valid(f64),
    /// It does not.
    Invalid(Failure),
}

/// Where and why a plan fails.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Failure {
    /// The step that cannot be taken, from 1. `None` when all can, but the goal is not reached.
    pub step: Option<usize>,
    /// The failing step and condition, with their places.
    pub diagnostic: Diagnostic,
}

impl Model {
    /// Executes the plan from the initial state and checks the goal.
    pub fn validate(&self, plan: &PlanText) -> Verdict {
        let mut situation = Situation::initial(self);
        let mut cost = 0.0;
        for (index, step) in plan.steps.iter().enumerate() {
            match situation.take(step) {
                Ok(step_cost) => cost = tidy(cost + step_cost),
                Err(obstacle) => {
                    let call = list(&step.action, &step.arguments);
                    let diagnostic = obstacle.report(self, &format!("step {}, {call}", index + 1));
                    let diagnostic = diagnostic.at(plan.locate(step));
                    return Verdict::Invalid(Failure { step: Some(index + 1), diagnostic });
                }
            }
        }
        match situation.first_unmet(&self.goal, &[], "the goal") {
            None => Verdict::Valid(cost),
            Some(obstacle) => {
                let when = format!("after {}", counted(plan.steps.len(), "step"));
                Verdict::Invalid(Failure { step: None, diagnostic: obstacle.report(self, &when) })
            }
        }
    }

    fn arguments_for(&self, action: &Action, step: &Step) -> Result<Vec<ObjectId>, Obstacle> {
        if action.parameters.len() != step.arguments.len() {
            let wanted = counted(action.parameters.len(), "argument");
            let cause = format!("`{}` takes {wanted}, found {}", action.name, step.arguments.len());
            return Err(Obstacle { cause, span: Some(action.span), suggestion: None });
        }
        self.first_arguments(action, step)
    }

    fn first_arguments(&self, action: &Action, step: &Step) -> Result<Vec<ObjectId>, Obstacle> {
        let resolve = |(name, parameter): (&String, &crate::model::Variable)| {
            let found = self.objects.get_full(name.as_str());
            let Some((index, _, object)) = found.filter(|(_, _, object)| !object.is_absent) else {
                return Err(Obstacle::unknown("object", name, self.objects.keys().map(|n| &**n)));
            };
            if self.is_subtype(object.ty, parameter.ty) {
                return Ok(ObjectId::new(index));
            }
            let cause = format!("`{name}` does not have type `{}`", self.type_name(parameter.ty));
            Err(Obstacle { cause, span: Some(parameter.span), suggestion: None })
        };
        step.arguments.iter().zip(&action.parameters).map(resolve).collect()
    }
}

/// Why a step cannot be taken, or the goal does not hold.
pub(crate) struct Obstacle {
    cause: String,
    span: Option<crate::sexpr::Span>,
    suggestion: Option<String>,
}

impl Obstacle {
    fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Self {
        let suggestion = crate::did_you_mean(name, known).map(String::from);
        Self { cause: format!("there is no {kind} `{name}`"), span: None, suggestion }
    }

    pub(crate) fn report(self, model: &Model, subject: &str) -> Diagnostic {
        let mut diagnostic =
            Diagnostic::error(format!("{subject}: {}", self.cause)).with_code("invalid-plan");
        if let Some(span) = self.span {
            diagnostic = diagnostic.with_related(model.locate(span), "required here");
        }
        match self.suggestion {
            Some(name) => diagnostic.with_help(format!("did you mean `{name}`?")),
            None => diagnostic,
        }
    }
}

impl Situation<'_> {
    /// Takes a step and returns its cost. Where actions share a name, the first that applies runs.
    pub(crate) fn take(&mut self, step: &Step) -> Result<f64, Obstacle> {
        let model = self.model;
        let mut first_obstacle = None;
        for action in model.actions.iter().filter(|action| *action.name == *step.action) {
            match model.arguments_for(action, step).and_then(|objects| self.apply(action, objects))
            {
                Ok(cost) => return Ok(cost),
                Err(obstacle) => _ = first_obstacle.get_or_insert(obstacle),
            }
        }
        Err(first_obstacle
            .unwrap_or_else(|| Obstacle::unknown("action", &step.action, model.action_names())))
    }
}
