//! The options and the results of a check.

use crate::manager::playthrough::Move;
use crate::players::regions::Regions;
use crate::scores::{all_names, members};
use crate::{Event, Input, Library};
use indexmap::{IndexMap, IndexSet};
use questlab_pddl::{Cancellation, Diagnostic};
use serde::Serialize;

/// How far to look.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The most mishaps in one story. Refusing a sub-quest's goal can stand in for one.
    pub mishaps: u32,
    /// The most steps off the plan in one story, each with an operator of an active quest. With `None`
    /// one is tried, and what it breaks is only a risk.
    pub deviations: Option<u32>,
    /// The most situations to explore.
    pub max_states: usize,
    /// Once another thread sets it, the check ends with an error.
    pub cancellation: Cancellation,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self {
            mishaps: 2,
            deviations: None,
            max_states: 2_000_000,
            cancellation: Cancellation::default(),
        }
    }
}

/// Starting scores and inputs, which a [`Manager`](crate::Manager) can replay.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Story {
    /// The scores that differ from the defaults at the start.
    pub scores: IndexMap<String, f64>,
    /// What happens then.
    pub inputs: Vec<Input>,
}

/// A situation in which the outermost quest can reach no goal.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DeadEnd {
    /// The quests that fail in turn, innermost first.
    pub quests: Vec<String>,
    /// The outcomes on the way that the plans did not count on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outcomes: Vec<String>,
    /// The last step that a character took, if the dead end came with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stranded_by: Option<Event>,
    /// In words, all that sets the story apart from that of a default player who follows every objective.
    pub causes: Vec<String>,
    /// The mishaps on the way.
    pub mishaps: Vec<String>,
    /// The steps off the plan on the way.
    pub deviations: Vec<String>,
    /// A shortest story that leads there.
    pub story: Story,
}

/// An outcome after which a story can come to a dead end, with no other roll in between.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stranding {
    /// The step, with the number of its outcome.
    pub outcome: String,
    /// The share of all stories that end so.
    pub probability: f64,
}

/// One goal of one quest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StoryOutcome {
    /// The quest.
    pub quest: String,
    /// The goal.
    pub goal: String,
    /// Whether some story ends the quest with it.
    pub reachable: bool,
    /// For a quest's first goal, the effects of its operator that it can leave undone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
}

/// A compound operator whose sub-quest would undo the steps that a plan puts before it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Detour {
    /// The quest that plans it.
    pub quest: String,
    /// The compound operator.
    pub operator: String,
    /// A fact or a fluent that would be undone.
    pub undone: String,
}

/// Scores that share conditions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct JointRegions {
    /// Their names.
    pub scores: Vec<String>,
    /// The number of regions that they have together.
    pub regions: usize,
}

/// What was explored.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The most mishaps in a story.
    pub mishaps: u32,
    /// The most steps off the plan in a story.
    pub deviations: u32,
    /// The different situations.
    pub states: usize,
    /// For each score that matters, one value from each of its regions.
    pub regions: IndexMap<String, Vec<f64>>,
    /// The scores that share conditions, and so have their regions together.
    pub joint: Vec<JointRegions>,
    /// False if a score was only sampled.
    pub exact: bool,
    /// The scores that are read by more than linear conditions over the scores, or by too many of those.
    pub sampled: Vec<String>,
    /// Whether the limit on situations stopped the search.
    pub cut_short: bool,
    /// False if the search was cut short, a score was only sampled, or a goal was over budget.
    pub complete: bool,
    /// Whether risks were looked for, and that search was complete too.
    pub risks_complete: bool,
    /// Whether some goal was given up for the planner's budget, and not by proof.
    pub over_budget: bool,
}

/// What [`Library::check`](crate::Library::check) found.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CheckReport {
    /// The number of quests.
    pub quests: usize,
    /// One for each chain of failing quests and least set of mishaps.
    pub dead_ends: Vec<DeadEnd>,
    /// The further dead ends that one step off the plan can lead to.
    pub risks: Vec<DeadEnd>,
    /// With probabilities, how likely each outcome is to strand a player who has the default scores, follows every
    /// objective and meets no mishap. Null without them, or if that takes too many situations.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strandings: Option<Vec<Stranding>>,
    /// In a library with variety, the seed that all this holds for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The goals of the outermost quest.
    pub endings: Vec<StoryOutcome>,
    /// The goals of the other quests.
    pub outcomes: Vec<StoryOutcome>,
    /// The first goals that do not always deliver their operator's effects.
    pub undelivered: Vec<StoryOutcome>,
    /// The sub-quests that the manager had to open earlier than planned.
    pub detours: Vec<Detour>,
    /// Which outcome of the outermost quest's sub-quests can follow which. The first is "start".
    pub branches: Vec<[String; 2]>,
    /// For each branch, the fewest scores, mishaps and refusals that were seen to lead along it.
    pub branch_causes: Vec<Vec<String>>,
    /// What was explored.
    pub coverage: Coverage,
}

impl DeadEnd {
    /// Whether the other is the same failure, after all that happens here and perhaps more.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.quests == other.quests
            && self.stranded_by == other.stranded_by
            && self
                .outcomes
                .last()
                .is_none_or(|last| other.outcomes.last() == Some(last))
            && self
                .mishaps
                .iter()
                .all(|mishap| other.mishaps.contains(mishap))
            && self
                .deviations
                .iter()
                .all(|step| other.deviations.contains(step))
    }
}

impl Coverage {
    pub(crate) fn describe(&mut self, regions: &Regions) {
        let names = |set| {
            members(set)
                .map(|score| all_names()[score].to_owned())
                .collect()
        };
        for group in &regions.groups {
            for score in members(group.scores) {
                let values: IndexSet<_> = group
                    .players
                    .iter()
                    .map(|player| player.0[score].to_bits())
                    .collect();
                let values = values.into_iter().map(f64::from_bits).collect();
                self.regions.insert(all_names()[score].into(), values);
            }
            if !group.scores.is_power_of_two() {
                self.joint.push(JointRegions {
                    scores: names(group.scores),
                    regions: group.players.len(),
                });
            }
        }
        self.sampled = names(regions.sampled);
        self.exact = self.sampled.is_empty();
        self.complete = self.exact && !self.cut_short && !self.over_budget;
    }
}

impl CheckReport {
    pub(crate) fn note_detour(&mut self, library: &Library, moved: &Move) {
        let quest = &library.definitions.quests.keys()[moved.quest];
        let operator = library.grounding.task.action_name(moved.opener);
        if !self
            .detours
            .iter()
            .any(|known| known.quest == *quest && known.operator == operator)
        {
            let undone = moved.exposed.clone();
            self.detours.push(Detour {
                quest: quest.clone(),
                operator: operator.into(),
                undone,
            });
        }
    }
}

impl Detour {
    /// Its cause, at the operator's line in the index of the library that was checked.
    pub fn warning(&self, library: &Library) -> Diagnostic {
        let Self {
            quest,
            operator,
            undone,
        } = self;
        let warning = Diagnostic::warning(format!(
            "`{operator}` does not say that its sub-quest can undo {undone}, so `{quest}` plans steps in vain"
        ))
        .with_code("undeclared-effect")
        .with_help("the manager opens it earlier where that saves steps")
        .with_help("to choose the moment yourself, say in its precondition and effect where it starts and ends");
        let found = library.definitions.operators.get(operator);
        match found.and_then(|operator| operator.compound.as_ref()) {
            Some(compound) => warning.at(library.definitions.source.locate(compound.span.clone())),
            None => warning,
        }
    }
}
