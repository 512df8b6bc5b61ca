//! One active quest: its goal, its plan, and the effects that its parent expects.

use crate::Status;
use crate::library::world::{Grounding, World};
use questlab_task::{OpId, State};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// An effect of a compound operator. It is kept by name, which outlives a new grounding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ExpectedEffect {
    Fact(String, bool),
    AtLeast(String, f64),
    AtMost(String, f64),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    pub(crate) quest: usize,
    pub(crate) arguments: Arc<[String]>,
    pub(crate) expected_effects: Arc<[ExpectedEffect]>,
    /// A digest of the world in which it opened, if it is a quest that can open itself.
    pub(crate) opened_in: Option<u64>,
    /// The order under which the goal was chosen.
    pub(crate) order: usize,
    pub(crate) goal: Option<usize>,
    /// The steps that are left.
    pub(crate) plan: Vec<OpId>,
    /// Whether the plan also keeps something for a parent, and so may go on past its goal.
    pub(crate) is_keeping: bool,
    pub(crate) refused: Vec<usize>,
    /// The compound steps whose sub-quests did not deliver, and that are not tried again.
    pub(crate) barred: Vec<String>,
    /// Those whose sub-quests found no plan. They are tried again once the world changes.
    pub(crate) failed: Vec<String>,
    /// Whether planned steps have changed the world since.
    pub(crate) may_retry: bool,
    /// Whether the planner's budget, and no proof, is why one of those or a goal has no plan.
    pub(crate) is_in_doubt: bool,
    pub(crate) setbacks: u32,
    /// The world after each of the last of those.
    pub(crate) setback_states: Vec<State>,
    pub(crate) is_under_way: bool,
    /// A cause for replanning that the state does not show.
    pub(crate) broken: Option<String>,
}

impl Frame {
    pub(crate) fn new(
        quest: usize,
        arguments: Arc<[String]>,
        expected_effects: Arc<[ExpectedEffect]>,
    ) -> Self {
        Self {
            quest,
            arguments,
            expected_effects,
            ..Self::default()
        }
    }

    /// How the story stands if this is the outermost quest, and has no plan.
    pub(crate) fn stuck_status(&self) -> Status {
        if self.is_in_doubt {
            Status::Unknown
        } else {
            Status::DeadEnd
        }
    }

    pub(crate) fn renumber(&mut self, old: &Grounding, new: &Grounding) {
        self.set_plan(&old.task.operator_names(&self.plan), new);
    }

    pub(crate) fn set_plan(&mut self, steps: &[String], grounding: &Grounding) {
        self.plan = steps
            .iter()
            .map_while(|name| grounding.steps.get(name).copied())
            .collect();
        if let Some(lost) = steps.get(self.plan.len()) {
            self.broken = Some(format!("{lost} has become impossible"));
        }
    }
}

impl ExpectedEffect {
    /// The fact or fluent.
    pub(crate) fn subject(&self) -> &str {
        match self {
            Self::Fact(name, _) | Self::AtLeast(name, _) | Self::AtMost(name, _) => name,
        }
    }

    pub(crate) fn missing_in(&self, world: &World) -> Option<String> {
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
