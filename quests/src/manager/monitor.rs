//! The planner and the monitor of each active quest.
//!
//! A plan is kept for as long as it still leads to its goal. A parent's plan is judged from the
//! state that its sub-quest is heading for.

use super::frame::{ExpectedEffect, Frame};
use super::keeping::Keeper;
use crate::{Abandonment, Event, Manager, Status};
use questlab_pddl::Error;
use questlab_task::{FactId, FluentId, Literal, State};

/// Sub-quests that deliver, but undo each other's work, are barred after so many replans.
pub(crate) const MAX_SETBACKS: u32 = 8;

/// A quest that opens itself in ever new states is stopped at this depth.
const MAX_DEPTH: usize = 500;

impl Manager {
    /// Takes the next step of the innermost plan.
    pub(crate) fn follow_plan(&mut self) -> Result<(), Error> {
        for frame in &mut self.frames {
            frame.is_under_way = true;
            frame.may_retry = !frame.failed.is_empty();
        }
        let step = self.top().plan.remove(0);
        self.world.grounding.task.apply(&mut self.world.state, step);
        self.settle()
    }

    /// Plans, opens and finishes quests until there is an objective or the story is over.
    pub(crate) fn settle(&mut self) -> Result<(), Error> {
        if self.status == Status::Ended {
            return Ok(());
        }
        loop {
            let depth = self.frames.len() - 1;
            if let Some(goal) = self.goal_reached().filter(|_| !self.is_giving_back()) {
                self.top().goal = Some(goal);
                self.finish()?;
            } else if let Some(cause) = self.fault(depth, 0, &mut self.world.state.clone()) {
                let start = self.world.state.clone();
                let said = self.events.len();
                let cause = Some(cause).filter(|cause| !cause.is_empty());
                match self.replan(depth, &start, cause)? {
                    true => self.status = Status::Playing,
                    false if self.lift_bans() => self.events.truncate(said),
                    false if self.status.is_stuck() => {
                        self.status = self.frames[0].stuck_status();
                        self.events.truncate(said);
                        return Ok(());
                    }
                    false => {
                        (self.top().goal, self.top().plan) = Default::default();
                        self.finish()?;
                    }
                }
            } else if !self.open_sub_quest() {
                return Ok(());
            }
            if self.status != Status::Playing {
                return Ok(());
            }
        }
    }

    /// Before a quest is given up, its sub-quests that failed in an earlier world get another try.
    fn lift_bans(&mut self) -> bool {
        let frame = self.top();
        let lifts = std::mem::take(&mut frame.may_retry) && frame.setbacks <= MAX_SETBACKS;
        if lifts {
            frame.failed.clear();
        }
        lifts
    }

    /// The innermost quest's goal, or one that it would prefer, if that holds now.
    fn goal_reached(&self) -> Option<usize> {
        let frame = self
            .frames
            .last()
            .filter(|frame| frame.order == self.order_for(frame.quest))?;
        let quest = &self.library.quests[frame.quest];
        let pursued = frame.goal.filter(|goal| !frame.refused.contains(goal))?;
        let goals = &quest.orders[frame.order].goals;
        let holds = |&goal: &usize| {
            self.condition_of(frame, goal)
                .is_some_and(|goal| goal.holds(self.world.state.view()))
        };
        goals[..=goals.iter().position(|&goal| goal == pursued)?]
            .iter()
            .copied()
            .find(holds)
    }

    /// The innermost frame whose plan is expected to fail, with the state in which it would go on,
    /// and the cause. The forecast stops at a sub-quest that is not going to deliver.
    fn forecast(&self) -> Option<(usize, State, Option<String>)> {
        let mut ahead = self.world.clone();
        for depth in (0..self.frames.len()).rev() {
            let start = ahead.state.clone();
            let child = self.frames.get(depth + 1);
            if child.is_some_and(|child| {
                child
                    .expected_effects
                    .iter()
                    .any(|effect| effect.missing_in(&ahead).is_some())
            }) {
                return Some((depth, start, None));
            } else if let Some(cause) =
                self.fault(depth, usize::from(child.is_some()), &mut ahead.state)
            {
                return Some((depth, start, Some(cause)));
            }
        }
        None
    }

    /// Makes a change that was not planned, and mends the waiting quest whose plan it breaks.
    /// What cannot be judged or mended yet is left until that quest's turn comes.
    pub(crate) fn absorb(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let was_failing = self.forecast().map(|(depth, ..)| depth);
        let status = self.status;
        let said = self.events.len();
        change(self)?;
        for frame in &mut self.frames {
            frame.failed.clear();
            frame.may_retry = false;
            frame.is_in_doubt = false;
        }
        let innermost = self.frames.len() - 1;
        // Until its first step is taken, a sub-quest can be called off without a trace.
        let untouched = self
            .frames
            .iter()
            .position(|frame| !frame.is_under_way)
            .map_or(innermost, |depth| depth.saturating_sub(1));
        if let Some(depth) = (untouched..innermost).find(|&depth| {
            self.fault(depth, 0, &mut self.world.state.clone())
                .is_some()
        }) {
            self.frames.truncate(depth + 1);
        } else if let Some((depth, start, cause @ Some(_))) = self.forecast()
            && depth < untouched
            && Some(depth) > was_failing
            && let Some(&opener) = self.frames[depth].plan.first()
        {
            let said = self.events.len();
            if self.replan(depth, &start, cause.clone())? {
                self.frames[depth].plan.insert(0, opener);
            } else {
                // The sub-quest has lost its purpose.
                self.events.truncate(said);
                self.frames.truncate(depth + 1);
                self.top().broken = cause;
            }
        }
        self.settle()?;
        // Failing in the same way again is no news.
        let has_reached_goal =
            |event: &Event| matches!(event, Event::Finished { goal: Some(_), .. });
        if status.is_stuck()
            && self.status == status
            && !self.events[said..].iter().any(has_reached_goal)
        {
            self.events.truncate(said);
        }
        Ok(())
    }

    /// Tries a frame's goals in order. False if none can be reached from `start`.
    fn replan(
        &mut self,
        depth: usize,
        start: &State,
        cause: Option<String>,
    ) -> Result<bool, Error> {
        let frame = &self.frames[depth];
        let order = self.order_for(frame.quest);
        let (name, quest) = self
            .library
            .quests
            .get_index(frame.quest)
            .expect("a quest of this library");
        let planner = self.planner(depth);
        let mut events = Vec::new();
        let mut found = None;
        for &goal in quest.orders[order]
            .goals
            .iter()
            .filter(|goal| !frame.refused.contains(goal))
        {
            let attempt = match self.condition_of(frame, goal) {
                Some(condition) => planner
                    .plan(start, condition)?
                    .map(|plan| (condition, plan)),
                None => Err(Abandonment::Unsolvable),
            };
            match attempt {
                Ok((condition, plain)) => {
                    let keeper = Keeper {
                        manager: self,
                        depth,
                        planner: &planner,
                        start,
                        goal: condition,
                    };
                    found = Some((goal, keeper.improve(&plain)?, plain));
                    break;
                }
                Err(reason) => events.push(Event::Abandoned {
                    quest: name.clone(),
                    goal: quest.goals[goal].name.clone(),
                    reason,
                }),
            }
        }
        let is_over_budget = events.iter().any(Event::is_over_budget);
        self.events.append(&mut events);
        let Some((goal, keeping, plain)) = found else {
            self.frames[depth].is_in_doubt |= is_over_budget;
            return Ok(false);
        };
        let frame = &mut self.frames[depth];
        frame.order = order;
        frame.goal = Some(goal);
        frame.is_keeping = keeping.is_some();
        frame.plan = keeping.unwrap_or(plain);
        frame.broken = None;
        if depth + 1 == self.frames.len() {
            self.open_earlier()?;
        }
        self.announce(depth, cause);
        Ok(true)
    }

    fn announce(&mut self, depth: usize, cause: Option<String>) {
        let frame = &self.frames[depth];
        let Some(goal) = frame.goal else { return };
        self.events.push(Event::Planned {
            quest: self.library.quests.keys()[frame.quest].clone(),
            goal: self.library.quests[frame.quest].goals[goal].name.clone(),
            events: self.world.grounding.task.operator_names(&frame.plan),
            cause,
        });
    }

    /// False if the next step is a primitive one.
    fn open_sub_quest(&mut self) -> bool {
        let Some(step) = self.next_step() else {
            return false;
        };
        let grounding = &self.world.grounding;
        let before = self.world.state.view();
        let Some(compound) = self.compound_of(step) else {
            return false;
        };
        let task = &grounding.task;
        let mut after = self.world.state.clone();
        task.apply(&mut after, step);
        let operator = task.operator(step);
        let firing = || {
            operator
                .effects()
                .iter()
                .filter(|effect| effect.condition().holds(before))
        };
        let literals = operator
            .literals()
            .iter()
            .chain(firing().flat_map(|effect| effect.literals()));
        let fact =
            |fact: FactId| ExpectedEffect::Fact(task.fact_name(fact), after.view().holds(fact));
        let value = |fluent: FluentId| match after.view().value(fluent)? {
            value if before.value(fluent) > Some(value) => {
                Some(ExpectedEffect::AtMost(task.fluent_name(fluent), value))
            }
            value => Some(ExpectedEffect::AtLeast(task.fluent_name(fluent), value)),
        };
        let expected_effects = literals.copied().map(Literal::fact).map(fact).chain(
            firing()
                .flat_map(|effect| effect.fluents())
                .filter_map(value),
        );
        let objects: Vec<_> = task.operator_arguments(step).collect();
        let mut frame = Frame::new(
            compound.quest,
            compound
                .arguments
                .iter()
                .map(|&position| objects[position].to_owned())
                .collect(),
            expected_effects.collect(),
        );
        frame.opened_in = self
            .library
            .is_recursive(frame.quest)
            .then(|| grounding.digest(before));
        let is_same = |open: &Frame| {
            (open.quest, &open.arguments, open.opened_in)
                == (frame.quest, &frame.arguments, frame.opened_in)
        };
        let is_circle = frame.opened_in.is_some() && self.frames.iter().any(is_same);
        if is_circle || self.frames.len() >= MAX_DEPTH && frame.opened_in.is_some() {
            let opener = task.operator_name(step);
            let parent = self.top();
            parent.broken = Some(format!("{opener} would open its quest again and again"));
            parent.failed.push(opener);
            parent.setbacks += 1;
            parent.is_in_doubt |= !is_circle;
        } else {
            self.frames.push(frame);
        }
        true
    }

    /// Ends the innermost quest, with its goal or with none.
    fn finish(&mut self) -> Result<(), Error> {
        let frame = self.frames.last().expect("the outermost frame stays");
        let (name, quest) = self
            .library
            .quests
            .get_index(frame.quest)
            .expect("a quest of this library");
        let goal = frame.goal.map(|goal| &quest.goals[goal]);
        let missing: Vec<_> = frame
            .expected_effects
            .iter()
            .filter_map(|effect| effect.missing_in(&self.world))
            .collect();
        let cause = missing
            .first()
            .map(|missing| format!("`{name}` ended without {missing}"));
        let name = name.clone();
        let text = goal.map(|goal| goal.ending.clone()).unwrap_or_default();
        let is_won = goal.is_some();
        self.events.push(Event::Finished {
            quest: name,
            goal: goal.map(|goal| goal.name.clone()),
            text,
            missing,
        });
        if self.frames.len() == 1 {
            self.status = if is_won {
                Status::Ended
            } else {
                self.frames[0].stuck_status()
            };
            return Ok(());
        }
        let Some(child) = self.frames.pop() else {
            return Ok(());
        };
        let parent = self.top();
        let Some(opener) = (!parent.plan.is_empty()).then(|| parent.plan.remove(0)) else {
            return Ok(());
        };
        let is_setback = self
            .fault(self.frames.len() - 1, 0, &mut self.world.state.clone())
            .is_some();
        let opener = self.world.grounding.task.operator_name(opener);
        let state = is_setback.then(|| self.world.state.clone());
        let parent = self.top();
        parent.setbacks += u32::from(is_setback);
        let is_circle = state
            .as_ref()
            .is_some_and(|state| parent.setback_states.contains(state));
        parent.setback_states.extend(state);
        if parent.setback_states.len() > MAX_SETBACKS as usize {
            parent.setback_states.remove(0);
        }
        if cause.is_some() && !is_won && child.refused.is_empty() && child.barred.is_empty() {
            parent.failed.push(opener);
            parent.is_in_doubt |= child.is_in_doubt;
        } else if cause.is_some() || is_circle && parent.setbacks > MAX_SETBACKS {
            parent.barred.push(opener);
        } else if is_setback && parent.setbacks > MAX_SETBACKS {
            // The world is new each time, so only patience has run out.
            parent.failed.push(opener);
            parent.is_in_doubt = true;
        }
        if is_setback && cause.is_some() {
            parent.broken = cause;
        }
        if !is_setback && let Some(cause) = self.open_earlier()? {
            self.announce(self.frames.len() - 1, Some(cause));
        }
        Ok(())
    }
}
