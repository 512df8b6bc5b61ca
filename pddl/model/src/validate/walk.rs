//! Stepping through a world by hand.

use super::Situation;
use super::obstacle::Obstacle;
use crate::input::diagnostic::{Diagnostic, Error};
use crate::lifted::{Action, ActionId, GroundAction, Model, ObjectId};
use crate::plan::{PlanText, Step};

impl Model {
    /// The action that a step names, and its objects. The step may leave off its last arguments.
    pub fn resolve_partly(&self, step: &Step) -> Result<(&Action, Vec<ObjectId>), Error> {
        let refusal = |obstacle: Obstacle| obstacle.report(self, &step.to_string());
        let action = self
            .actions
            .iter()
            .find(|action| *action.name == *step.action);
        let action = action.ok_or_else(|| {
            refusal(Obstacle::unknown(
                "action",
                &step.action,
                self.action_names(),
            ))
        })?;
        let is_partial = step.arguments.len() < action.shown;
        let given = if is_partial {
            self.first_arguments(&action.parameters, step)
        } else {
            self.arguments_for(action, step)
        };
        Ok((action, given.map_err(refusal)?))
    }

    /// The first action that a whole step fits, with its objects.
    pub fn resolve(&self, step: &Step) -> Result<GroundAction, Diagnostic> {
        let mut first_obstacle = None;
        let named = self
            .actions
            .iter()
            .enumerate()
            .filter(|(_, it)| *it.name == *step.action);
        for (position, action) in named {
            match self.arguments_for(action, step) {
                Ok(arguments) => {
                    return Ok(GroundAction {
                        action: ActionId::new(position),
                        arguments,
                    });
                }
                Err(obstacle) => _ = first_obstacle.get_or_insert(obstacle),
            }
        }
        let obstacle = first_obstacle
            .unwrap_or_else(|| Obstacle::unknown("action", &step.action, self.action_names()));
        Err(obstacle.report(self, &step.to_string()))
    }

    /// The same task, started where these steps lead.
    pub fn after(&self, steps: &PlanText) -> Result<Self, Error> {
        let mut situation = Situation::initial(self);
        for step in &steps.steps {
            let call = step.to_string();
            situation
                .take(step)
                .map_err(|obstacle| obstacle.report(self, &call))?;
        }
        Ok(situation.as_model())
    }

    /// The derived facts that hold at the start.
    pub fn derived_lines(&self) -> Vec<String> {
        if self.axioms.is_empty() {
            return Vec::new();
        }
        let mut facts = Situation::initial(self).derived;
        facts.sort();
        facts.iter().map(|fact| self.fact_text(fact)).collect()
    }
}
