//! The quest manager as a game sees it.

use super::frame::Frame;
use super::planning::Aids;
use crate::library::world::World;
use crate::{Abandonment, Event, Input, Library, Manager, Objective, Scores, Status, Stopwatch};
use questlab_analysis::why_not;
use questlab_pddl::{Diagnostic, Error, Model, PlanText, Source};
use questlab_task::OpId;
use std::sync::Arc;

impl Manager {
    /// Opens the outermost quest for a player, and plans down to the first objective.
    pub fn start(library: &Library, scores: Scores) -> Result<(Self, Vec<Event>), Error> {
        let mut manager = Self::before_start(library, scores);
        manager.settle()?;
        let events = manager.take_events();
        Ok((manager, events))
    }

    /// The same, with every search under a stopwatch.
    #[doc(hidden)]
    pub fn start_timed(
        library: &Library,
        scores: Scores,
        stopwatch: Arc<Stopwatch>,
    ) -> Result<Self, Error> {
        let mut manager = Self::before_start(library, scores);
        manager.aids.stopwatch = Some(stopwatch);
        manager.settle()?;
        manager.take_events();
        Ok(manager)
    }

    pub(crate) fn before_start(library: &Library, scores: Scores) -> Self {
        let world = World::new(Arc::clone(&library.grounding), scores);
        let mut root = Frame::new(library.root, Arc::default(), Arc::default());
        root.opened_in = library
            .definitions
            .is_recursive(library.root)
            .then(|| world.grounding.digest(world.state.view()));
        Self {
            frames: vec![root],
            aids: Aids {
                seed: library.seed,
                ..Aids::default()
            },
            ..Self::in_world(&library.definitions, world)
        }
    }

    pub(crate) fn take_events(&mut self) -> Vec<Event> {
        self.asides = Default::default();
        std::mem::take(&mut self.events)
    }

    /// Takes in what happened, and replans as far as that demands. An error changes nothing.
    pub fn handle(&mut self, input: &Input) -> Result<Vec<Event>, Error> {
        let mut next = self.clone();
        match input {
            Input::Scores { scores } => next.set_scores(self.world.scores.with(scores)?)?,
            _ if self.status == Status::Ended => {
                return Err(Diagnostic::error("the story has ended").into());
            }
            Input::Event { action } => next.take(self.step_named(action)?)?,
            Input::Facts(change) => next.absorb(|next| {
                if next.world.change(change, &self.library)? {
                    for frame in &mut next.frames {
                        frame.renumber(&self.world.grounding, &next.world.grounding)
                    }
                }
                Ok(())
            })?,
            Input::Refuse { quest: None } => next.refuse(self.frames.len() - 1)?,
            Input::Refuse { quest: Some(name) } => {
                let depth = self
                    .frames
                    .iter()
                    .position(|frame| self.library.quests.keys()[frame.quest] == *name);
                next.refuse(depth.ok_or_else(|| {
                    Diagnostic::error(format!("`{name}` is not an active quest"))
                })?)?;
            }
        }
        *self = next;
        Ok(self.take_events())
    }

    fn step_named(&self, text: &str) -> Result<OpId, Error> {
        let grounding = &self.world.grounding;
        let usable = |name: &str| {
            grounding.steps.get(name).copied().filter(|&op| {
                grounding
                    .task
                    .operator(op)
                    .is_applicable(self.world.state.view())
            })
        };
        let spelt_otherwise = || -> Result<OpId, Error> {
            let steps = PlanText::read(&Source::new("event", text))?;
            let [name] = &steps.calls()[..] else {
                return Err(Diagnostic::error(
                    "an event is one action, such as `(go john home village)`",
                )
                .into());
            };
            if let Some(step) = usable(name) {
                return Ok(step);
            }
            let task = &grounding.task;
            if let Some(step) = task.find_choice(self.world.state.view(), &steps.steps()[0]) {
                let several = Diagnostic::error(format!(
                    "{name} has {} outcomes, and the event must say which came up",
                    task.outcomes(step).len()
                ));
                return Err(several
                    .with_help(format!(
                        "add its number, as in {}",
                        task.operator_name(step)
                    ))
                    .into());
            }
            let reasons = why_not(&self.world.model(), &steps)?;
            Err(Diagnostic::error(reasons.replacen("\n ", "", 1).replace("\n ", ";")).into())
        };
        let step = usable(text).map_or_else(spelt_otherwise, Ok)?;
        if let Some(objection) = grounding.objection(&self.world.state, step) {
            return Err(Diagnostic::error(objection).into());
        }
        match self.compound_of(step) {
            Some(_) => Err(Diagnostic::error(format!(
                "{text} is compound: only its sub-quest can bring it about"
            ))
            .into()),
            None => Ok(step),
        }
    }

    pub(crate) fn set_scores(&mut self, scores: Scores) -> Result<(), Error> {
        if scores == self.world.scores {
            return self.settle();
        }
        self.absorb(|Self { world, .. }| {
            world.scores = scores;
            world.grounding.write_scores(&scores, &mut world.state);
            Ok(())
        })
    }

    pub(crate) fn take(&mut self, step: OpId) -> Result<(), Error> {
        self.take_alone(step)?;
        self.let_characters_act()
    }

    fn take_alone(&mut self, step: OpId) -> Result<(), Error> {
        if self.next_step() == Some(step) {
            return self.follow_plan();
        }
        let is_planned = self.is_next_step(step);
        self.absorb(|this| {
            let task = &this.world.grounding.task;
            task.apply(&mut this.world.state, step);
            if is_planned {
                let cause = format!("the step turned out as {}", task.operator_name(step));
                this.frames
                    .iter_mut()
                    .for_each(|frame| frame.is_under_way = true);
                this.top().broken = Some(cause);
            }
            Ok(())
        })
    }

    pub(crate) fn refuse(&mut self, depth: usize) -> Result<(), Error> {
        self.frames.truncate(depth + 1);
        let frame = self.top();
        let quest = frame.quest;
        let goal = frame
            .goal
            .ok_or_else(|| Diagnostic::error("there is no goal to refuse"))?;
        frame.refused.push(goal);
        frame.broken = Some("the player refused its goal".into());
        let goal = self.library.quests[quest].goals[goal].name.clone();
        self.events.push(Event::Abandoned {
            quest: self.library.quests.keys()[quest].clone(),
            goal,
            reason: Abandonment::Refused,
        });
        self.settle()
    }

    pub(crate) fn open_mishaps(&self) -> impl Iterator<Item = OpId> {
        let World {
            grounding, state, ..
        } = &self.world;
        grounding.mishaps.iter().copied().filter(|&op| {
            self.status != Status::Ended
                && grounding.task.operator(op).is_applicable(state.view())
                && grounding.objection(state, op).is_none()
        })
    }

    /// How the story stands.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The player's scores.
    pub fn scores(&self) -> Scores {
        self.world.scores
    }

    /// The next step, in the author's words. `None` unless the story is being played.
    pub fn objective(&self) -> Option<Objective> {
        let step = self.next_step()?;
        let quests = self
            .frames
            .iter()
            .map(|frame| self.library.quests.keys()[frame.quest].clone())
            .collect();
        Some(Objective {
            action: self.world.grounding.task.operator_name(step),
            text: self.text_of(step),
            quests,
        })
    }

    pub(crate) fn text_of(&self, step: OpId) -> String {
        let grounding = &self.world.grounding;
        let operator = &self.library.operators[grounding.operator_of[step.index()]];
        let Some(text) = &operator.text else {
            return grounding.task.operator_name(step);
        };
        let objects: Vec<_> = grounding.task.operator_arguments(step).collect();
        let words_for = |placeholder: &str| {
            let position = operator
                .parameters
                .iter()
                .position(|name| name[1..] == *placeholder)?;
            let object = *objects.get(position)?;
            let name = self
                .world
                .added
                .names
                .get(object)
                .or_else(|| self.library.names.get(object));
            Some(name.map_or(object, String::as_str))
        };
        // In one pass, so that braces in a name stay text.
        let mut parts = text.split('{');
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            match part
                .split_once('}')
                .and_then(|(name, rest)| Some([words_for(name)?, rest]))
            {
                Some(pieces) => filled.extend(pieces),
                None => filled.extend(["{", part]),
            }
        }
        filled
    }

    /// The declared mishaps that could happen now, each with the author's words for it.
    pub fn mishaps(&self) -> Vec<(String, String)> {
        self.open_mishaps()
            .map(|op| {
                (
                    self.world.grounding.task.operator_name(op),
                    self.text_of(op),
                )
            })
            .collect()
    }

    /// The goal that ended the story, and the author's words for it.
    pub fn ending(&self) -> Option<(&str, &str)> {
        let root = self
            .frames
            .first()
            .filter(|_| self.status == Status::Ended)?;
        let goal = &self.library.quests[root.quest].goals[root.goal?];
        Some((&goal.name, &goal.ending))
    }

    /// The world as it stands, as a model that starts here.
    pub fn world(&self) -> Model {
        self.world.model()
    }
}
