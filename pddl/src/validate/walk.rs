//! Stepping through a world by hand: where steps lead, and why one cannot be taken.

use super::{Obstacle, Situation};
use crate::diagnose::{Reach, Regressor};
use crate::diagnostic::{Diagnostic, Error};
use crate::lifted::Model;
use crate::plan::{PlanText, Step};

impl Model {
    /// The same task, started where these steps lead.
    pub fn after(&self, steps: &PlanText) -> Result<Self, Error> {
        let mut situation = Situation::initial(self);
        for step in &steps.steps {
            let call = step.to_string();
            situation.take(step).map_err(|obstacle| obstacle.report(self, &call))?;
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

    /// Each part of the goal, and whether it holds at the start.
    pub fn goal_status(&self) -> Vec<(String, bool)> {
        let reach = Reach::standing(self);
        reach.goal_parts().iter().map(|goal| (goal.text(self), reach.can(goal))).collect()
    }

    /// Why the first of these steps cannot be taken at the start: every unmet precondition.
    /// Arguments that are left off are filled in so that the step comes nearest to applying.
    pub fn why_not(&self, steps: &PlanText) -> Result<String, Error> {
        let step = steps.steps.first().ok_or_else(|| Diagnostic::error("name an action"))?;
        let refusal = |obstacle: Obstacle| obstacle.report(self, &step.to_string());
        let action = self.actions.iter().find(|action| *action.name == *step.action);
        let action = action.ok_or_else(|| {
            refusal(Obstacle::unknown("action", &step.action, self.action_names()))
        })?;
        let is_partial = step.arguments.len() < action.shown;
        let given = if is_partial {
            self.first_arguments(&action.parameters, step)
        } else {
            self.arguments_for(action, step)
        };

        let mut reach = Reach::standing(self);
        let Some(way) = Regressor::new(&reach).nearest_instance(action, &given.map_err(refusal)?)
        else {
            return Ok(format!(
                "`{}` has no instance: a parameter's type has no objects.",
                action.name
            ));
        };
        let mut text = format!("{} cannot be taken:", way.step);
        for need in &way.unmet {
            let values = reach.initial.values_in(need.formula, &need.binding);
            text += &format!("\n  {} does not hold{values}", need.text(self));
        }
        let names = way.arguments.iter().map(|&object| self.object_name(object));
        Ok(match reach.initial.take(&Step::new(&action.name, names)) {
            Ok(_) => format!("{} can be taken.", way.step),
            Err(obstacle) if way.unmet.is_empty() => format!("{text}\n  {}", obstacle.cause),
            Err(_) => text,
        })
    }
}
