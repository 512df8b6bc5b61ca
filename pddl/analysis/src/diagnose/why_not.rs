//! For a person who steps through a world: what is still to do, and why a step cannot be taken.

use super::reach::Reach;
use super::regression::Regressor;
use questlab_pddl::lifted::Model;
use questlab_pddl::{Diagnostic, Error, PlanText, Step};

/// Each part of the goal, and whether it holds at the start.
pub fn goal_status(model: &Model) -> Vec<(String, bool)> {
    let reach = Reach::standing(model);
    reach
        .goal_parts()
        .iter()
        .map(|goal| (goal.text(model), reach.can(goal)))
        .collect()
}

/// Why the first of these steps cannot be taken at the start: every unmet precondition.
/// Arguments that are left off are filled in so that the step comes nearest to applying.
pub fn why_not(model: &Model, steps: &PlanText) -> Result<String, Error> {
    let step = steps
        .steps()
        .first()
        .ok_or_else(|| Diagnostic::error("name an action"))?;
    let (action, given) = model.resolve_partly(step)?;
    let mut reach = Reach::standing(model);
    let Some(way) = Regressor::new(&reach).nearest_instance(action, &given) else {
        return Ok(format!(
            "`{}` has no instance: a parameter's type has no objects.",
            action.name
        ));
    };
    let mut text = format!("{} cannot be taken:", way.step);
    for need in &way.unmet {
        let values = reach.initial.values_in(need.formula, &need.binding);
        text += &format!("\n  {} does not hold{values}", need.text(model));
    }
    let names = way
        .arguments
        .iter()
        .map(|&object| model.object_name(object));
    Ok(match reach.initial.take(&Step::new(&action.name, names)) {
        Ok(_) => format!("{} can be taken.", way.step),
        Err(obstacle) if way.unmet.is_empty() => format!("{text}\n  {}", obstacle.cause),
        Err(_) => text,
    })
}
