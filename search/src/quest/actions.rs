//! What can be done now.

use super::{Manager, Status};
use questlab_pddl::OpId;

impl Manager {
    /// The primitive steps that apply, lowest id first.
    fn open_steps(&self) -> Vec<OpId> {
        let mut steps = Vec::new();
        if self.status != Status::Ended {
            self.world.grounding.task.applicable(self.world.state.view(), &mut steps);
        }
        steps.retain(|&step| self.compound_of(step).is_none());
        steps
    }

    fn is_mishap(&self, step: OpId) -> bool {
        self.library.operators[self.world.grounding.operator_of[step.index()]].is_mishap
    }

    /// Whether an active quest has its operator. A player is not held to the quest's objects.
    fn is_of_active_quest(&self, step: OpId) -> bool {
        let operator = self.world.grounding.operator_of[step.index()];
        self.frames
            .iter()
            .any(|frame| self.library.quests[frame.quest].operators.contains(&operator))
    }

    /// The steps of the active quests that leave the plan, and are not declared as mishaps.
    pub(super) fn deviations(&self) -> Vec<OpId> {
        let mut steps = self.open_steps();
        steps.retain(|&step| {
            Some(step) != self.next_step() && !self.is_mishap(step) && self.is_of_active_quest(step)
        });
        steps
    }
}
