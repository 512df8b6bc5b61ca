//! What can be done now.

use crate::{Manager, Status};
use questlab_task::OpId;
use serde::Serialize;

/// What an action has to do with the story.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ActionKind {
    /// It is the next step of the plan, or another outcome of that step.
    Objective,
    /// The library declares it as a mishap.
    Mishap,
    /// An active quest has its operator.
    Quest,
    /// It applies, and no active quest has a use for it.
    Other,
}

/// An action that the manager would accept now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct LegalAction {
    /// The step, as the game should report it.
    pub action: String,
    /// The author's words for it.
    pub text: String,
    /// What it has to do with the story.
    pub kind: ActionKind,
}

impl Manager {
    /// Every action that would be accepted now, in the order of their kinds.
    pub fn legal_actions(&self) -> Vec<LegalAction> {
        let describe = |step| LegalAction {
            action: self.world.grounding.task.operator_name(step),
            text: self.text_of(step),
            kind: self.kind_of(step),
        };
        let mut actions: Vec<_> = self.open_steps().into_iter().map(describe).collect();
        actions.sort_by_key(|action| action.kind);
        actions
    }

    /// The primitive steps that apply, lowest id first.
    fn open_steps(&self) -> Vec<OpId> {
        let mut steps = Vec::new();
        if self.status != Status::Ended {
            self.world
                .grounding
                .task
                .applicable(self.world.state.view(), &mut steps);
        }
        steps.retain(|&step| {
            self.compound_of(step).is_none()
                && self
                    .world
                    .grounding
                    .objection(&self.world.state, step)
                    .is_none()
        });
        steps
    }

    /// A player is not held to a quest's objects.
    fn kind_of(&self, step: OpId) -> ActionKind {
        let operator = self.world.grounding.operator_of[step.index()];
        let mut quests = self
            .frames
            .iter()
            .map(|frame| &self.library.quests[frame.quest]);
        if self.is_next_step(step) {
            ActionKind::Objective
        } else if self.library.operators[operator].is_mishap {
            ActionKind::Mishap
        } else if quests.any(|quest| quest.operators.contains(&operator)) {
            ActionKind::Quest
        } else {
            ActionKind::Other
        }
    }

    /// The steps of the active quests that leave the plan, and are not declared as mishaps.
    pub(crate) fn deviations(&self) -> Vec<OpId> {
        let mut steps = self.open_steps();
        steps.retain(|&step| self.kind_of(step) == ActionKind::Quest);
        steps
    }
}
