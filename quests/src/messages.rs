//! What a game tells the manager, and what it hears back.

use crate::Scores;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::fmt;

/// Something that happened in the game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Input {
    /// An action was taken: the objective, a mishap or any other that applies.
    Event {
        /// Such as `(go john home village)`.
        action: String,
    },
    /// The world changed in some other way.
    Facts(Change),
    /// The player model changed.
    Scores {
        /// The new values, by name.
        scores: IndexMap<String, f64>,
    },
    /// The player turns down a quest's goal.
    Refuse {
        /// An active quest. The default is the innermost.
        quest: Option<String>,
    },
}

/// A change of objects, facts and fluents, by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Change {
    /// The facts that become true.
    pub add: Vec<String>,
    /// The facts that become false.
    pub remove: Vec<String>,
    /// The fluents that get a value.
    pub set: IndexMap<String, f64>,
    /// New objects, each with its type. The facts of the same change may use them.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub objects: IndexMap<String, String>,
    /// The words for objects, new or old.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub names: IndexMap<String, String>,
}

/// Why a goal was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Abandonment {
    /// It is proved that no plan reaches it.
    Unsolvable,
    /// The planner's budget ran out.
    OverBudget,
    /// The player turned it down.
    Refused,
}

/// Something that the manager did.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Event {
    /// A quest has a plan.
    #[non_exhaustive]
    Planned {
        /// The quest.
        quest: String,
        /// The goal that the plan reaches.
        goal: String,
        /// Its steps. Compound ones are not yet opened.
        events: Vec<String>,
        /// What broke the last plan. A quest's first plan has no cause.
        cause: Option<String>,
    },
    /// A goal was given up, and the next in the order is tried.
    #[non_exhaustive]
    Abandoned {
        /// The quest.
        quest: String,
        /// The goal.
        goal: String,
        /// Why.
        reason: Abandonment,
    },
    /// A quest is over.
    #[non_exhaustive]
    Finished {
        /// The quest.
        quest: String,
        /// The goal that it reached. `None` if it could reach none.
        goal: Option<String>,
        /// The author's words for that outcome.
        text: String,
        /// The effects of its compound operator that it did not bring about.
        missing: Vec<String>,
    },
    /// A character has taken a step, which is part of the world already.
    #[non_exhaustive]
    Acted {
        /// Who.
        character: String,
        /// The step.
        action: String,
        /// What the character is after.
        goal: String,
        /// The author's words for the step.
        text: String,
    },
}

/// How the story stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// There is an objective.
    Playing,
    /// The outermost quest has reached a goal.
    Ended,
    /// It can reach none. A later change may open a way again.
    DeadEnd,
    /// It has no plan, but only because the planner's budget ran out. A later change may bring one.
    Unknown,
}

/// What the player should do next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Objective {
    /// The step, as the game should report it.
    pub action: String,
    /// The author's words for it.
    pub text: String,
    /// The active quests, outermost first.
    pub quests: Vec<String>,
}

impl Status {
    /// Whether the story can neither go on nor has ended.
    pub(crate) fn is_stuck(self) -> bool {
        matches!(self, Self::DeadEnd | Self::Unknown)
    }
}

impl Event {
    pub(crate) fn is_over_budget(&self) -> bool {
        matches!(
            self,
            Self::Abandoned {
                reason: Abandonment::OverBudget,
                ..
            }
        )
    }

    pub(crate) fn quest(&self) -> Option<&str> {
        match self {
            Self::Planned { quest, .. }
            | Self::Abandoned { quest, .. }
            | Self::Finished { quest, .. } => Some(quest),
            Self::Acted { .. } => None,
        }
    }
}

impl Input {
    /// New values for the five traits, in the order of [`Scores::NAMES`].
    pub fn traits(values: [f64; 5]) -> Self {
        Self::Scores {
            scores: Scores::NAMES
                .map(String::from)
                .into_iter()
                .zip(values)
                .collect(),
        }
    }

    /// New values for the five mean behaviours.
    pub fn behaviours(values: [f64; 5]) -> Self {
        Self::Scores {
            scores: Scores::NAMES
                .map(String::from)
                .into_iter()
                .skip(values.len())
                .zip(values)
                .collect(),
        }
    }

    /// New values for the behaviours, in the window that has just ended and as their means.
    pub fn window(current: [f64; 5], means: [f64; 5]) -> Self {
        let names = Scores::NAMES
            .into_iter()
            .skip(means.len())
            .chain(Scores::CURRENT_NAMES);
        Self::Scores {
            scores: names
                .map(String::from)
                .zip(means.into_iter().chain(current))
                .collect(),
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let assignments = |values: &IndexMap<String, f64>| {
            values
                .iter()
                .map(|(name, value)| format!("{name} = {value}"))
                .collect::<Vec<_>>()
        };
        match self {
            Self::Event { action } => f.write_str(action),
            Self::Scores { scores } => f.write_str(&assignments(scores).join(", ")),
            Self::Refuse { quest } => write!(
                f,
                "the player refuses the goal of {}",
                quest.as_deref().unwrap_or("the quest")
            ),
            Self::Facts(Change {
                add,
                remove,
                set,
                objects,
                names,
            }) => {
                let parts: Vec<_> = (objects.iter().map(|(name, ty)| format!("+{name} - {ty}")))
                    .chain(
                        names
                            .iter()
                            .map(|(name, words)| format!("{name} = {words:?}")),
                    )
                    .chain(add.iter().map(|fact| format!("+{fact}")))
                    .chain(remove.iter().map(|fact| format!("-{fact}")))
                    .chain(assignments(set))
                    .collect();
                f.write_str(&parts.join(" "))
            }
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Planned {
                quest,
                goal,
                cause: None,
                ..
            } => {
                write!(f, "{quest} begins, towards `{goal}`.")
            }
            Self::Planned {
                quest,
                goal,
                cause: Some(cause),
                ..
            } => {
                write!(f, "{quest} has a new plan, towards `{goal}`: {cause}.")
            }
            Self::Abandoned {
                quest,
                goal,
                reason,
            } => {
                let reason = match reason {
                    Abandonment::Unsolvable => "it cannot be reached",
                    Abandonment::OverBudget => "no plan was found within the budget",
                    Abandonment::Refused => "the player refuses it",
                };
                write!(f, "{quest} gives up `{goal}`: {reason}.")
            }
            Self::Finished {
                quest,
                goal: Some(goal),
                text,
                ..
            } => f.write_str(format!("{quest} ends in `{goal}`. {text}").trim_end()),
            Self::Finished {
                quest, goal: None, ..
            } => {
                write!(f, "{quest} fails: it has a plan for none of its goals.")
            }
            Self::Acted {
                character,
                goal,
                text,
                ..
            } => write!(f, "{character} acts, towards {goal}: {text}"),
        }
    }
}
