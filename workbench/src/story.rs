//! A person playing a quest library's story, and the story as tasks for other planners.

use indexmap::IndexMap;
use questlab_pddl::{Diagnostic, Error};
use questlab_quests::{Event, Input, Library, Manager, Scores, Status};
use schemars::JsonSchema;
use serde::Serialize;

/// A manager, and what it has been told. It owns all its data.
#[derive(Clone, Debug)]
pub struct StorySession {
    manager: Manager,
    played: Vec<String>,
}

/// Something that can happen next.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Choice {
    /// The step.
    pub action: String,
    /// The same in words.
    pub text: String,
    /// Whether it befalls the player, and is not the objective.
    pub is_mishap: bool,
}

/// How a story stands.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct StoryReport {
    /// Whether it goes on.
    pub status: Status,
    /// The goal that ended it.
    pub ending: Option<String>,
    /// The inputs so far.
    pub played: Vec<String>,
    /// The player's scores.
    pub scores: IndexMap<String, f64>,
}

impl StorySession {
    /// Goes on from where the manager stands.
    pub fn new(manager: Manager) -> Self {
        Self {
            manager,
            played: Vec::new(),
        }
    }

    /// The manager.
    pub fn manager(&self) -> &Manager {
        &self.manager
    }

    /// The objective, and then the mishaps that could happen.
    pub fn choices(&self) -> Vec<Choice> {
        let objective = self.manager.objective().map(|next| Choice {
            action: next.action,
            text: next.text,
            is_mishap: false,
        });
        let mishaps = self
            .manager
            .mishaps()
            .into_iter()
            .map(|(action, text)| Choice {
                action,
                text,
                is_mishap: true,
            });
        objective.into_iter().chain(mishaps).collect()
    }

    /// Tells the manager what happened. An error changes nothing.
    pub fn send(&mut self, input: &Input) -> Result<Vec<Event>, Error> {
        let events = self.manager.handle(input)?;
        self.played.push(input.to_string());
        Ok(events)
    }

    /// How it stands.
    pub fn report(&self) -> StoryReport {
        StoryReport {
            status: self.manager.status(),
            ending: self.manager.ending().map(|(goal, _)| goal.to_owned()),
            played: self.played.clone(),
            scores: self.manager.scores().named(),
        }
    }
}

/// For one player, the story as a flat task and then each quest that it opens. Each comes with the
/// folder that it belongs in, as a domain and a problem.
pub fn story_tasks(library: &Library, scores: Scores) -> Result<Vec<(String, [String; 2])>, Error> {
    let dead_end = || Diagnostic::error("for this player the story starts in a dead end");
    let mut tasks = vec![(
        "flat".to_owned(),
        library.flat(scores)?.ok_or_else(dead_end)?,
    )];
    let quests = library.opened_quests(scores)?;
    let digits = quests.len().to_string().len();
    for (number, (name, texts)) in (1..).zip(quests) {
        let name = name.replace(|c: char| !c.is_alphanumeric(), "-");
        tasks.push((format!("quests/{number:0digits$}-{name}"), texts));
    }
    Ok(tasks)
}
