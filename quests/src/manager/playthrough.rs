//! What a manager holds, and what can be read off that without planning.

use super::frame::Frame;
use super::planning::{Aids, QuestPlanner};
use crate::library::definitions::{Compound, Definitions};
use crate::library::world::World;
use crate::{Event, Status};
use questlab_pddl::tidy;
use questlab_task::{Condition, OpId, State};
use std::sync::Arc;

/// A sub-quest that was moved up.
#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub(crate) quest: usize,
    pub(crate) opener: OpId,
    /// A fact or a fluent that it would have undone.
    pub(crate) exposed: String,
}

/// What the manager has weighed since its last answer, and no event tells.
#[derive(Clone, Debug, Default)]
pub(crate) struct Asides {
    /// The quests that were planned in rehearsals.
    pub(crate) rehearsed: Vec<usize>,
    pub(crate) moves: Vec<Move>,
}

/// One playthrough of a [`Library`](crate::Library): the world, the player's scores, and a plan for each active quest.
#[derive(Clone, Debug)]
pub struct Manager {
    pub(crate) library: Arc<Definitions>,
    pub(crate) world: World,
    /// Outermost first. Each frame's plan starts with the operator that opened the next.
    pub(crate) frames: Vec<Frame>,
    pub(crate) status: Status,
    /// What has happened since the last answer.
    pub(crate) events: Vec<Event>,
    pub(crate) asides: Asides,
    pub(crate) is_rehearsal: bool,
    pub(crate) aids: Aids,
}

impl Manager {
    /// One without a quest, so far.
    pub(crate) fn in_world(library: &Arc<Definitions>, world: World) -> Self {
        Self {
            library: Arc::clone(library),
            world,
            frames: Vec::new(),
            status: Status::Playing,
            events: Vec::new(),
            asides: Asides::default(),
            is_rehearsal: false,
            aids: Aids::default(),
        }
    }

    pub(crate) fn top(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the outermost frame stays")
    }

    pub(crate) fn next_step(&self) -> Option<OpId> {
        self.frames
            .last()?
            .plan
            .first()
            .copied()
            .filter(|_| self.status == Status::Playing)
    }

    /// Whether it is the next step, with whichever outcome.
    pub(crate) fn is_next_step(&self, step: OpId) -> bool {
        let task = &self.world.grounding.task;
        self.next_step()
            .is_some_and(|next| task.first_outcome(next) == task.first_outcome(step))
    }

    pub(crate) fn planner(&self, depth: usize) -> QuestPlanner<'_> {
        QuestPlanner::new(
            &self.library,
            &self.world.grounding,
            &self.aids,
            &self.frames[..=depth],
        )
    }

    /// One of a frame's goals. `None` if it can never hold.
    pub(crate) fn condition_of(&self, frame: &Frame, goal: usize) -> Option<&Condition> {
        let query = self.library.quests[frame.quest].goals[goal].query;
        self.world.grounding.condition(query, &frame.arguments)
    }

    pub(crate) fn compound_of(&self, step: OpId) -> Option<&Compound> {
        self.library.operators[self.world.grounding.operator_of[step.index()]]
            .compound
            .as_ref()
    }

    pub(crate) fn cost_of(&self, steps: &[OpId]) -> f64 {
        let task = &self.world.grounding.task;
        tidy(
            steps
                .iter()
                .map(|&step| task.operator(step).least_cost())
                .sum(),
        )
    }

    pub(crate) fn order_for(&self, quest: usize) -> usize {
        let orders = &self.library.quests[quest].orders;
        self.world
            .grounding
            .order_in(orders, self.world.state.view())
            .unwrap_or(orders.len() - 1)
    }

    /// Runs a frame's plan from step `first`, and says what keeps it from its goal. A frame that
    /// has never had a plan gives an empty cause.
    pub(crate) fn fault(&self, depth: usize, first: usize, state: &mut State) -> Option<String> {
        let frame = &self.frames[depth];
        let grounding = &self.world.grounding;
        let Some(goal) = frame.goal else {
            return Some(if self.status.is_stuck() {
                "the world has changed".into()
            } else {
                String::new()
            });
        };
        if frame.broken.is_some() {
            return frame.broken.clone();
        } else if frame.order != self.order_for(frame.quest) {
            return Some("the player's scores call for another goal order".into());
        }
        for &step in frame.plan.iter().skip(first) {
            let operator = grounding.task.operator(step);
            if !operator.is_applicable(state.view()) {
                return Some(format!(
                    "{} needs {}",
                    grounding.task.operator_name(step),
                    grounding.lack(operator.precondition(), state.view())
                ));
            } else if let Some(objection) = grounding.objection(state, step) {
                return Some(objection);
            }
            grounding.task.apply(state, step);
        }
        match self.condition_of(frame, goal) {
            Some(goal) if goal.holds(state.view()) => None,
            Some(goal) => Some(format!(
                "the goal needs {}",
                grounding.lack(goal, state.view())
            )),
            None => Some("the goal has become impossible".into()),
        }
    }
}
