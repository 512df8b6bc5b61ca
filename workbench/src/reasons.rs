//! Why characters act, and what they lack if they cannot.

use schemars::JsonSchema;
use serde::Serialize;

/// What a comment on a step's reason starts with.
pub(crate) const BECAUSE: &str = "because ";

/// Why a character takes a step of a story.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct StepReason {
    /// The step's number, from 1.
    pub step: usize,
    /// The step.
    pub action: String,
    /// The character.
    pub agent: String,
    /// What the character is after.
    pub goal: String,
    /// The steps that would reach the goal after this one, where the story's own do not. `validate` leaves them out.
    pub continuation: Vec<String>,
}

/// A goal that a character needs, for a task to have a story.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct MissingMotive {
    /// The character.
    pub agent: String,
    /// A step of a plan, for which it has no reason.
    pub action: String,
    /// The line for `:init`.
    pub add: String,
}

impl StepReason {
    /// As in `hero intends (has hero lamp)`.
    pub fn intention(&self) -> String {
        format!("{} intends {}", self.agent, self.goal)
    }

    fn in_words(&self) -> String {
        match &self.continuation[..] {
            [] => self.intention(),
            steps => format!("{}, by way of {}", self.intention(), steps.join(" ")),
        }
    }
}

/// Each step with its reasons as a comment.
pub(crate) fn annotated(steps: &[String], reasons: &[StepReason]) -> Vec<String> {
    let line = |(number, step): (usize, &String)| {
        let own: Vec<_> = reasons
            .iter()
            .filter(|it| it.step == number)
            .map(StepReason::in_words)
            .collect();
        if own.is_empty() {
            step.clone()
        } else {
            format!("{step} ; {BECAUSE}{}", own.join(", and "))
        }
    };
    (1..).zip(steps).map(line).collect()
}

/// The lines that say whose motive is missing. `length` is that of a story with these goals.
pub fn motive_lines(motives: &[MissingMotive], length: usize) -> Vec<String> {
    if motives.is_empty() {
        return Vec::new();
    }
    let mut lines = vec!["The task has a plan, but no story.".to_owned()];
    lines.extend(
        motives
            .iter()
            .map(|it| format!("  {} has no reason for {}", it.agent, it.action)),
    );
    lines.push(format!(
        "With this in `:init` it has a story of {}:",
        questlab_pddl::counted(length, "step")
    ));
    lines.extend(motives.iter().map(|it| format!("  {}", it.add)));
    lines
}
