//! Plays that someone recorded, as steps of a world.

use crate::world::World;
use questlab_pddl::{Diagnostic, Error, PlanText};
use questlab_task::OpId;

impl World<'_> {
    /// The operators of a recorded play. It may stop early, but not go on after the episode's end.
    pub fn follow(&self, play: &PlanText) -> Result<Vec<OpId>, Error> {
        let task = self.task();
        let max_steps = self.personas().max_steps;
        let mut state = task.initial_state();
        let mut steps = Vec::new();
        for (index, call) in play.steps().iter().enumerate() {
            let refusal = |cause: String| {
                let refusal = Diagnostic::error(format!("step {}, {call}, {cause}", index + 1));
                play.locations()
                    .nth(index)
                    .into_iter()
                    .fold(refusal, Diagnostic::at)
            };
            if task.goal().holds(state.view()) {
                return Err(
                    refusal("comes after the personas' end condition holds".into())
                        .with_help("cut the play there, or change `end` in the persona file")
                        .into(),
                );
            } else if index == max_steps as usize {
                return Err(
                    refusal(format!("is past the personas' limit of {max_steps} steps"))
                        .with_help("raise `max_steps` in the persona file")
                        .into(),
                );
            }
            let op = task.find_applicable(state.view(), call);
            let op = op.ok_or_else(|| match task.find_choice(state.view(), call) {
                Some(op) => refusal(format!(
                    "has {} outcomes, and does not say which came up",
                    task.outcomes(op).len()
                ))
                .with_help(format!(
                    "add its number, as in {}. `questlab play` saves plays so",
                    task.operator_name(op)
                )),
                None => refusal("cannot be taken".into()),
            })?;
            task.apply(&mut state, op);
            steps.push(op);
        }
        Ok(steps)
    }

    /// Whether the personas' end condition holds after these steps, which come from [`Self::follow`].
    pub fn is_finished_by(&self, steps: &[OpId]) -> bool {
        let mut state = self.task().initial_state();
        for &op in steps {
            self.task().apply(&mut state, op);
        }
        self.task().goal().holds(state.view())
    }
}
