//! Checks a plan against the lifted model, by the definitions and without grounding.

mod choices;
mod decomposition;
mod hierarchical;
mod run;
mod situation;
mod step;
mod timeline;
mod trajectory;
mod walk;

use crate::input::diagnostic::{Diagnostic, counted};
use crate::lifted::{Action, Model, ObjectId, Variable};
use crate::plan::{PlanText, Step};
pub use situation::Situation;
use step::Outcome;

/// Whether a plan solves the problem.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// It does, at this cost: the sum of what its steps add to the metric, which is negated if it is
    /// maximised. Without a metric that steps add to, it is the number of steps.
    Valid(f64),
    /// It does not.
    Invalid(Failure),
    /// The plan leaves more choices open than could be tried. This says which.
    Unknown(Diagnostic),
}

/// Where and why a plan fails.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Failure {
    /// The step that cannot be taken, from 1. `None` when all can, but the goal is not reached
    /// or a constraint is broken, and when the fault is in a hierarchical plan's tasks.
    pub step: Option<usize>,
    /// The failing step and condition, with their places.
    pub diagnostic: Diagnostic,
}

/// All that executing a plan shows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// Whether it solves the problem.
    pub verdict: Verdict,
    /// For a valid plan, the metric in the final state, or without one the number of steps. `None`
    /// also if that is undefined.
    pub metric: Option<f64>,
    /// What other validators may not accept.
    pub warnings: Vec<Diagnostic>,
}

impl Evaluation {
    fn without_plan(verdict: Verdict) -> Self {
        Self { verdict, metric: None, warnings: Vec::new() }
    }
}

impl Model {
    /// Executes the plan from the initial state and checks the goal.
    pub fn validate(&self, plan: &PlanText) -> Verdict {
        self.evaluate(plan).verdict
    }

    /// A step may also give the values of the action's `:vars`.
    fn arguments_for(&self, action: &Action, step: &Step) -> Result<Vec<ObjectId>, Obstacle> {
        if ![action.shown, action.parameters.len()].contains(&step.arguments.len()) {
            let wanted = counted(action.shown, "argument");
            let cause = format!("`{}` takes {wanted}, found {}", action.name, step.arguments.len());
            return Err(Obstacle { cause, span: Some(action.span), suggestion: None });
        }
        self.first_arguments(&action.parameters, step)
    }

    fn first_arguments(
        &self,
        parameters: &[Variable],
        step: &Step,
    ) -> Result<Vec<ObjectId>, Obstacle> {
        let resolve = |(name, parameter): (&String, &Variable)| {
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
        step.arguments.iter().zip(parameters).map(resolve).collect()
    }
}

/// Why a step cannot be taken, or the goal does not hold.
#[derive(Clone)]
pub struct Obstacle {
    /// In words.
    pub cause: String,
    span: Option<crate::input::sexpr::Span>,
    suggestion: Option<String>,
}

impl Obstacle {
    fn because(cause: String) -> Self {
        Self { cause, span: None, suggestion: None }
    }

    /// No values for these variables make a precondition hold.
    fn no_value(variables: &[Variable], span: crate::input::sexpr::Span) -> Self {
        let names: Vec<_> = variables.iter().map(|variable| &*variable.name).collect();
        let cause = format!("the precondition holds for no value of {}", names.join(" and "));
        Self { span: Some(span), ..Self::because(cause) }
    }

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

impl<'m> Situation<'m> {
    /// What a step may do: one or more outcomes. Where actions share a name, the first that
    /// applies counts.
    fn outcomes(&self, step: &Step) -> Result<Vec<Outcome<'m>>, Obstacle> {
        let model = self.model;
        let mut first_obstacle = None;
        for action in model.actions.iter().filter(|action| *action.name == *step.action) {
            match model
                .arguments_for(action, step)
                .and_then(|objects| self.outcomes_of(action, objects))
            {
                Ok(outcomes) => return Ok(outcomes),
                Err(obstacle) => _ = first_obstacle.get_or_insert(obstacle),
            }
        }
        Err(first_obstacle
            .unwrap_or_else(|| Obstacle::unknown("action", &step.action, model.action_names())))
    }

    /// Takes a step to its first outcome. On failure nothing changes.
    pub fn take(&mut self, step: &Step) -> Result<(), Obstacle> {
        let outcome = self.outcomes(step)?.remove(0);
        self.enter(outcome);
        Ok(())
    }
}
