//! An explanation, as data and as text.

use crate::edits::DomainEdit;
use questlab_pddl::{Location, counted};
use serde::Serialize;
use std::fmt;

/// Why a task has no plan.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Explanation {
    /// In a hierarchy, the deepest task that cannot be done.
    pub failed_task: Option<String>,
    /// The goals that cannot be reached even alone.
    pub unreachable_goals: Vec<String>,
    /// Otherwise, goals that cannot be reached together. Without any one of them the rest can.
    pub conflicting_goals: Vec<String>,
    /// What blocks the unreachable goals, as a tree in preorder.
    pub causes: Vec<Cause>,
    /// Up to three changes to the initial state or to an action, likeliest first.
    pub repairs: Vec<Repair>,
    /// False if a budget ran out: there may be more repairs, and the conflict may not be minimal.
    pub complete: bool,
}

/// A condition that cannot hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Cause {
    /// 0 for a goal, and one more than that of the condition which it blocks.
    pub depth: usize,
    /// The condition.
    pub condition: String,
    /// Why it cannot hold.
    pub reason: String,
    /// The step that would bring it about.
    pub action: Option<String>,
    /// The file that asks for it.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<usize>,
}

/// A change that gives the task a plan.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Repair {
    /// What to add to `:init`.
    pub add: Vec<String>,
    /// What to remove from it.
    pub remove: Vec<String>,
    /// What to change in the domain.
    pub edits: Vec<DomainEdit>,
    /// The plan that was found with this change.
    pub plan: Vec<String>,
}

impl Cause {
    /// One that no step would bring about.
    pub fn new(depth: usize, condition: String, reason: String, place: Option<Location>) -> Self {
        Self {
            depth,
            condition,
            reason,
            action: None,
            line: place.as_ref().map(|place| place.line),
            file: place.map(|place| place.file),
        }
    }
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(first) = self.edits.first() {
            return write!(
                f,
                "{}  [{}:{}]",
                DomainEdit::list(&self.edits),
                first.file,
                first.line
            );
        }
        let parts = [("add", &self.add), ("remove", &self.remove)].into_iter();
        let parts = parts.filter(|(_, facts)| !facts.is_empty());
        let parts: Vec<_> = parts
            .map(|(verb, facts)| format!("{verb} {}", facts.join(" ")))
            .collect();
        write!(f, "in `:init`, {}", parts.join(", "))
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(task) = &self.failed_task {
            writeln!(f, "The deepest task that cannot be done is {task}.")?;
        } else if !self.unreachable_goals.is_empty() {
            writeln!(
                f,
                "No plan reaches {}.",
                self.unreachable_goals.join(" or ")
            )?;
        } else if !self.conflicting_goals.is_empty() {
            writeln!(
                f,
                "These goals cannot be reached together: {}.",
                self.conflicting_goals.join(" ")
            )?;
        }
        for Cause {
            depth,
            condition,
            reason,
            file,
            line,
            ..
        } in &self.causes
        {
            let place = file
                .as_ref()
                .zip(*line)
                .map(|(file, line)| format!("  [{file}:{line}]"));
            writeln!(
                f,
                "{:indent$}{condition} {reason}{}",
                "",
                place.unwrap_or_default(),
                indent = 2 + 2 * depth.min(&12)
            )?;
        }
        if !self.repairs.is_empty() {
            writeln!(f, "Each of these changes gives a plan:")?;
        }
        for repair in &self.repairs {
            writeln!(f, "  {repair}  [{}]", counted(repair.plan.len(), "step"))?;
        }
        let is_about_goals =
            !(self.unreachable_goals.is_empty() && self.conflicting_goals.is_empty());
        match (self.complete, self.repairs.is_empty() && is_about_goals) {
            (false, _) => {
                writeln!(f, "The explanation's budget ran out.")
            }
            (true, true) => writeln!(f, "No small change was found to give a plan."),
            (true, false) => Ok(()),
        }
    }
}
