//! One active quest: its goal, its plan, and what it has promised its parent.

use super::Status;
use super::world::{Grounding, World};
use questlab_pddl::{OpId, State};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// An effect of a compound operator. It is kept by name, which outlives a new grounding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Promise {
    Fact(String, bool),
    AtLeast(String, f64),
    AtMost(String, f64),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Frame {
    pub(super) quest: usize,
    pub(super) arguments: Arc<[String]>,
    pub(super) promises: Arc<[Promise]>,
    /// The order under which the goal was chosen.
    pub(super) order: usize,
    pub(super) goal: Option<usize>,
    /// The steps that are left.
    pub(super) plan: Vec<OpId>,
    /// Whether the plan also keeps something for a parent, and so may go on past its goal.
    pub(super) is_keeping: bool,
    pub(super) refused: Vec<usize>,
    /// The compound steps whose sub-quests did not deliver, and that are not tried again.
    pub(super) barred: Vec<String>,
    /// Those whose sub-quests found no plan. They are tried again once the world changes.
    pub(super) failed: Vec<String>,
    /// Whether the planner's budget, and no proof, is why one of those or a goal has no plan.
    pub(super) is_in_doubt: bool,
    pub(super) setbacks: u32,
    /// The world after each of the last of those.
    pub(super) setback_states: Vec<State>,
    pub(super) is_under_way: bool,
    /// A cause for replanning that the state does not show.
    pub(super) broken: Option<String>,
}

impl Frame {
    pub(super) fn new(quest: usize, arguments: Arc<[String]>, promises: Arc<[Promise]>) -> Self {
        Self { quest, arguments, promises, ..Self::default() }
    }

    /// How the story stands if this is the outermost quest, and has no plan.
    pub(super) fn stuck_status(&self) -> Status {
        if self.is_in_doubt { Status::Unknown } else { Status::DeadEnd }
    }

    pub(super) fn renumber(&mut self, old: &Grounding, new: &Grounding) {
        self.set_plan(&old.task.operator_names(&self.plan), new);
    }

    pub(super) fn set_plan(&mut self, steps: &[String], grounding: &Grounding) {
        self.plan = steps.iter().map_while(|name| grounding.steps.get(name).copied()).collect();
        if let Some(lost) = steps.get(self.plan.len()) {
            self.broken = Some(format!("{lost} has become impossible"));
        }
    }
}

impl Promise {
    /// The fact or fluent.
    pub(super) fn subject(&self) -> &str {
        match self {
            Self::Fact(name, _) | Self::AtLeast(name, _) | Self::AtMost(name, _) => name,
        }
    }

    pub(super) fn missing_in(&self, world: &World) -> Option<String> {
        let is_kept = |fluent, test: &dyn Fn(f64) -> bool| world.value(fluent).is_some_and(test);
        match self {
            Self::Fact(fact, true) => (!world.holds(fact)).then(|| fact.clone()),
            Self::Fact(fact, false) => world.holds(fact).then(|| format!("(not {fact})")),
            Self::AtLeast(fluent, least) => (!is_kept(fluent, &|value| value >= *least))
                .then(|| format!("(>= {fluent} {least})")),
            Self::AtMost(fluent, most) => {
                (!is_kept(fluent, &|value| value <= *most)).then(|| format!("(<= {fluent} {most})"))
            }
        }
    }
}
