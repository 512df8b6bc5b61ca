//! Checks a plan against the lifted model, by the definitions and without grounding.

mod choices;
mod decomposition;
mod dice;
mod hierarchical;
mod obstacle;
mod policy;
mod run;
mod situation;
mod step;
mod story;
mod timeline;
mod trajectory;
mod walk;

use crate::input::diagnostic::{Diagnostic, counted};
use crate::lifted::{Action, Model, ObjectId, Variable};
use crate::plan::{PlanText, Step};
pub use obstacle::Obstacle;
pub use policy::PolicyVerdict;
pub use situation::Situation;
pub use story::{MAX_EVENTS, Reason};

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
        Self {
            verdict,
            metric: None,
            warnings: Vec::new(),
        }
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
            let cause = format!(
                "`{}` takes {wanted}, found {}",
                action.name,
                step.arguments.len()
            );
            return Err(Obstacle {
                cause,
                span: Some(action.span),
                suggestion: None,
            });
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
                return Err(Obstacle::unknown(
                    "object",
                    name,
                    self.objects.keys().map(|n| &**n),
                ));
            };
            if self.is_subtype(object.ty, parameter.ty) {
                return Ok(ObjectId::new(index));
            }
            let cause = format!(
                "`{name}` does not have type `{}`",
                self.type_name(parameter.ty)
            );
            Err(Obstacle {
                cause,
                span: Some(parameter.span),
                suggestion: None,
            })
        };
        step.arguments.iter().zip(parameters).map(resolve).collect()
    }
}
