//! A library as plain planning tasks, for other planners.

use super::excerpt::excerpt;
use crate::manager::frame::Frame;
use crate::{Event, Library, Manager, Scores, Status};
use questlab_pddl::{Diagnostic, Error};
use std::collections::HashSet;

/// A story that takes more steps than this is exported as far as it got.
const MAX_STEPS: usize = 1_000_000;

impl Manager {
    /// The domain and problem text of the innermost quest's goal, from the world as it stands.
    pub fn export(&self) -> Option<[String; 2]> {
        self.export_at(self.frames.len() - 1)
    }

    /// Does as the manager says, with a look before each step. Gives all that happened.
    pub(crate) fn follow_story(
        &mut self,
        mut look: impl FnMut(&Self),
    ) -> Result<Vec<Event>, Error> {
        for _ in 0..MAX_STEPS {
            if self.next_step().is_none() {
                break;
            }
            look(self);
            self.follow_plan()?;
            self.let_characters_act()?;
        }
        Ok(self.take_events())
    }

    fn export_at(&self, depth: usize) -> Option<[String; 2]> {
        let frame = &self.frames[depth];
        Some(self.excerpt(frame, frame.goal?, false))
    }

    /// The goal that the story starts towards. If a search ran out of budget, it may be one without a plan.
    pub(crate) fn first_goal(&self, events: &[Event]) -> Option<usize> {
        let is_unproved = events.iter().any(Event::is_over_budget);
        self.frames[0]
            .goal
            .or_else(|| is_unproved.then(|| self.preferred_goal()))
    }

    fn preferred_goal(&self) -> usize {
        let root = self.frames[0].quest;
        self.library.quests[root].orders[self.order_for(root)].goals[0]
    }

    fn excerpt(&self, frame: &Frame, goal: usize, is_flat: bool) -> [String; 2] {
        let library = &self.library;
        let quest = &library.quests[frame.quest];
        let planned: HashSet<_> = library
            .quests
            .values()
            .filter(|_| is_flat)
            .flat_map(|quest| &quest.operators)
            .collect();
        let has_action = |name: &str| match library.operators.get_full(name) {
            Some((index, _, operator)) if is_flat => {
                operator.compound.is_none() && planned.contains(&index)
            }
            found => found.is_some_and(|(index, ..)| quest.operators.contains(&index)),
        };
        let has_object = |name: &str| {
            is_flat
                || quest.objects.is_empty()
                || quest.objects.contains(name)
                || frame.arguments.iter().any(|argument| argument == name)
        };
        excerpt(
            &self.world.model(),
            has_action,
            has_object,
            &library.queries[quest.goals[goal].query],
            &frame.arguments,
        )
    }
}

impl Library {
    /// The outermost quest's goal for this player as one task, with only the primitive operators.
    pub fn flat(&self, scores: Scores) -> Result<Option<[String; 2]>, Error> {
        self.grounding.model.refuse_story("an export of quests")?;
        let (manager, events) = Manager::start(self, scores)?;
        Ok(manager
            .first_goal(&events)
            .map(|goal| manager.excerpt(&manager.frames[0], goal, true)))
    }

    /// The same for the goal that this player prefers, whether or not it has a plan.
    pub fn preferred_flat(&self, scores: Scores) -> [String; 2] {
        let manager = Manager::before_start(self, scores);
        manager.excerpt(&manager.frames[0], manager.preferred_goal(), true)
    }

    /// Whether this player reaches an ending by doing as the manager says.
    pub fn story_ends(&self, scores: Scores) -> Result<bool, Error> {
        let mut manager = Manager::start(self, scores)?.0;
        manager.follow_story(|_| {})?;
        Ok(manager.status == Status::Ended)
    }

    /// The budgets that run out in this player's story. Unless there is none, an export may lack quests.
    pub fn shortfalls(&self, scores: Scores) -> Result<Vec<Diagnostic>, Error> {
        let (mut manager, mut events) = Manager::start(self, scores)?;
        events.extend(manager.follow_story(|_| {})?);
        let mut shortfalls = Vec::new();
        for quest in events
            .iter()
            .filter(|event| event.is_over_budget())
            .filter_map(Event::quest)
        {
            let message = format!(
                "no plan for `{}` was found within the budget, so the rest of the story is not known",
                quest
            );
            let place = self
                .definitions
                .source
                .locate(self.definitions.quests[quest].span.clone());
            let shortfall = Diagnostic::gave_up(message)
                .at(place)
                .with_help("raise `max_expansions`, or choose another `search`");
            if !shortfalls.contains(&shortfall) {
                shortfalls.push(shortfall);
            }
        }
        if manager.status == Status::Unknown && shortfalls.is_empty() {
            shortfalls.push(Diagnostic::gave_up(
                "sub-quests kept undoing each other, so the rest of the story is not known",
            ));
        } else if manager.status == Status::Playing {
            shortfalls.push(Diagnostic::gave_up(format!(
                "the story was followed for only {MAX_STEPS} steps"
            )));
        }
        Ok(shortfalls)
    }

    /// Each quest that opens when this player follows the story, as the task that it is then.
    pub fn opened_quests(&self, scores: Scores) -> Result<Vec<(String, [String; 2])>, Error> {
        self.grounding.model.refuse_story("an export of quests")?;
        let mut tasks = Vec::new();
        Manager::start(self, scores)?.0.follow_story(|manager| {
            for (depth, frame) in manager.frames.iter().enumerate() {
                if !frame.is_under_way {
                    let name = self.definitions.quests.keys()[frame.quest].clone();
                    tasks.extend(manager.export_at(depth).map(|texts| (name, texts)));
                }
            }
        })?;
        Ok(tasks)
    }
}
