//! Opens a sub-quest earlier when it would undo the steps before it.
//!
//! A compound operator need not say where it leaves the player, so a plan may walk to a bridge, open a
//! sub-quest that leads away, and have to walk there again. Only playing shows what a sub-quest does.
//! So each place in the plan is rehearsed on a copy of the manager, which itself rehearses nothing.

use super::frame::Frame;
use super::playthrough::Move;
use crate::{Event, Manager};
use questlab_pddl::{Error, tidy};
use questlab_task::OpId;

/// Later sub-quests get their turn when these are over.
const SUB_QUESTS_AHEAD: usize = 3;
/// The most places that are tried for one sub-quest.
const PLACES: usize = 8;

struct Rehearsal {
    is_goal_kept: bool,
    /// The goal that each opened sub-quest reached, sorted.
    outcomes: Vec<(String, Option<String>)>,
    /// Of the steps that were taken, and of the plan that is left.
    cost: f64,
}

impl Rehearsal {
    /// A shorter way must tell the same story.
    fn beats(&self, other: &Self) -> bool {
        let is_shorter = self.outcomes == other.outcomes && self.cost < other.cost;
        self.is_goal_kept && (!other.is_goal_kept || is_shorter)
    }
}

impl Manager {
    /// Moves a sub-quest up in the innermost plan if that saves steps, and says why.
    pub(crate) fn open_earlier(&mut self) -> Result<Option<String>, Error> {
        if self.is_rehearsal {
            return Ok(None);
        }
        let plan = self.top().plan.clone();
        let compounds: Vec<_> = (0..plan.len())
            .filter(|&position| self.compound_of(plan[position]).is_some())
            .take(SUB_QUESTS_AHEAD)
            .collect();
        for (rank, &position) in compounds.iter().enumerate() {
            let Some(exposed) = self.exposed_to(&plan[..position], plan[position]) else {
                continue;
            };
            let awaited: Vec<_> = compounds[..=rank].iter().map(|&at| plan[at]).collect();
            let Some(better) = self.best_place(&plan, position, &awaited)? else {
                continue;
            };
            let opener = self.world.grounding.task.operator_name(plan[position]);
            let cause = format!("{opener} comes earlier, since it would undo {exposed}");
            let frame = self.top();
            frame.plan = better;
            let moved = Move {
                quest: frame.quest,
                opener: plan[position],
                exposed,
            };
            self.asides.moves.push(moved);
            return Ok(Some(cause));
        }
        Ok(None)
    }

    fn exposed_to(&self, before: &[OpId], opener: OpId) -> Option<String> {
        let grounding = &self.world.grounding;
        let quest = self.compound_of(opener)?.quest;
        let mut primitive = before
            .iter()
            .rev()
            .filter(|&&step| self.compound_of(step).is_none());
        primitive.find_map(|&step| grounding.undoing.exposed(&grounding.task, step, quest))
    }

    /// The plan with the step at `position` where it does best, if that is earlier.
    fn best_place(
        &mut self,
        plan: &[OpId],
        position: usize,
        awaited: &[OpId],
    ) -> Result<Option<Vec<OpId>>, Error> {
        let moved_to = |place: usize| {
            let mut moved = plan.to_vec();
            moved[place..=position].rotate_right(1);
            moved
        };
        let is_valid = |&place: &usize| {
            self.understudy(moved_to(place))
                .fault(0, 0, &mut self.world.state.clone())
                .is_none()
        };
        let Some(earliest) = (0..position).find(is_valid) else {
            return Ok(None);
        };
        let stride = (position - earliest).div_ceil(PLACES);
        let places: Vec<_> = (earliest..position)
            .step_by(stride)
            .filter(is_valid)
            .collect();
        let mut best = self.rehearse(plan.to_vec(), awaited)?;
        let mut better = None;
        for place in places {
            let rehearsal = self.rehearse(moved_to(place), awaited)?;
            if rehearsal.beats(&best) {
                best = rehearsal;
                better = Some(moved_to(place));
            }
        }
        Ok(better)
    }

    /// A manager whose whole story is the innermost quest, with this plan.
    fn understudy(&self, plan: Vec<OpId>) -> Self {
        let frame = Frame {
            plan,
            is_keeping: false,
            ..self.frames[self.frames.len() - 1].clone()
        };
        Self {
            frames: vec![frame],
            is_rehearsal: true,
            aids: self.aids.clone(),
            ..Self::in_world(&self.library, self.world.clone())
        }
    }

    /// Follows a plan until the sub-quests of the `awaited` steps are over.
    fn rehearse(&mut self, plan: Vec<OpId>, awaited: &[OpId]) -> Result<Rehearsal, Error> {
        let mut trial = self.understudy(plan);
        let mut taken = Vec::new();
        trial.settle()?;
        while let Some(step) = trial.next_step()
            && trial.frames[0]
                .plan
                .iter()
                .any(|step| awaited.contains(step))
        {
            taken.push(step);
            trial.follow_plan()?;
        }
        let mut outcomes = Vec::new();
        for event in &trial.events {
            let quest = event
                .quest()
                .and_then(|name| self.library.quests.get_index_of(name));
            self.asides.rehearsed.extend(quest);
            if let Event::Finished {
                quest: name, goal, ..
            } = event
                && awaited
                    .iter()
                    .any(|&step| self.compound_of(step).map(|call| call.quest) == quest)
            {
                outcomes.push((name.clone(), goal.clone()));
            }
        }
        outcomes.sort();
        outcomes.dedup();
        Ok(Rehearsal {
            is_goal_kept: !trial.status.is_stuck() && trial.frames[0].goal == self.top().goal,
            outcomes,
            cost: tidy(self.cost_of(&taken) + self.cost_of(&trial.frames[0].plan)),
        })
    }
}
