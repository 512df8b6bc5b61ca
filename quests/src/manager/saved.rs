//! A whole manager as data. Everything is kept by name, so a save outlives edits to the library.

use super::frame::{ExpectedEffect, Frame};
use crate::library::world::World;
use crate::scores::is_score;
use crate::{Change, Library, Manager, Scores, Status};
use indexmap::IndexMap;
use questlab_pddl::{Diagnostic, Error};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// What [`Manager::save`] gives. Store it in any format that serde writes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    format: u32,
    has_ended: bool,
    /// Only a library with variety has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    scores: IndexMap<String, f64>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    objects: IndexMap<String, String>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    names: IndexMap<String, String>,
    facts: Vec<String>,
    values: IndexMap<String, f64>,
    quests: Vec<SavedQuest>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedQuest {
    quest: String,
    arguments: Vec<String>,
    #[serde(rename = "promises")]
    expected_effects: Vec<ExpectedEffect>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    opened_in: Option<u64>,
    order: usize,
    goal: Option<String>,
    plan: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_keeping: bool,
    refused: Vec<String>,
    barred: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    failed: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    may_retry: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_in_doubt: bool,
    setbacks: u32,
    is_under_way: bool,
    broken: Option<String>,
}

impl Saved {
    /// The newest format, which this version writes.
    pub const FORMAT: u32 = 1;
}

impl Manager {
    /// The whole state of the playthrough.
    pub fn save(&self) -> Saved {
        let (mut facts, values) = self.world.model().start();
        facts.sort();
        let mut values: IndexMap<_, _> = values
            .into_iter()
            .filter(|(name, _)| !is_score(name))
            .collect();
        values.sort_keys();
        let quest = |frame: &Frame| {
            let goal = |&goal: &usize| self.library.quests[frame.quest].goals[goal].name.clone();
            SavedQuest {
                quest: self.library.quests.keys()[frame.quest].clone(),
                arguments: frame.arguments.to_vec(),
                expected_effects: frame.expected_effects.to_vec(),
                opened_in: frame.opened_in,
                may_retry: frame.may_retry,
                order: frame.order,
                goal: frame.goal.as_ref().map(goal),
                plan: self.world.grounding.task.operator_names(&frame.plan),
                is_keeping: frame.is_keeping,
                refused: frame.refused.iter().map(goal).collect(),
                barred: frame.barred.clone(),
                failed: frame.failed.clone(),
                is_in_doubt: frame.is_in_doubt,
                setbacks: frame.setbacks,
                is_under_way: frame.is_under_way,
                broken: frame.broken.clone(),
            }
        };
        Saved {
            format: Saved::FORMAT,
            has_ended: self.status == Status::Ended,
            seed: self.library.variety.map(|_| self.aids.seed),
            scores: self.world.scores.named(),
            objects: self.world.added.objects.clone(),
            names: self.world.added.names.clone(),
            facts,
            values,
            quests: self.frames.iter().map(quest).collect(),
        }
    }

    /// Goes on from a save of this library. If the library has been edited since, broken plans are
    /// made afresh.
    pub fn restore(library: &Library, saved: &Saved) -> Result<Self, Error> {
        if saved.format != Saved::FORMAT {
            return Err(Diagnostic::error(format!(
                "the save has format {}, and this version reads {}",
                saved.format,
                Saved::FORMAT
            ))
            .into());
        }
        let mut manager = Self::before_start(library, Scores::default().with(&saved.scores)?);
        manager.aids.seed = saved.seed.unwrap_or(library.seed);
        let kept: HashSet<_> = saved.facts.iter().collect();
        let remove = library
            .grounding
            .model
            .start()
            .0
            .into_iter()
            .filter(|fact| !kept.contains(fact))
            .collect();
        manager.world.change(
            &Change {
                add: saved.facts.clone(),
                remove,
                set: saved.values.clone(),
                objects: saved.objects.clone(),
                names: saved.names.clone(),
            },
            &library.definitions,
        )?;
        manager.frames = saved
            .quests
            .iter()
            .map(|quest| quest.frame(library, &manager.world))
            .collect::<Result<_, _>>()?;
        manager.status = match manager.frames.as_slice() {
            [] => return Err(Diagnostic::error("the save has no quest").into()),
            [root @ Frame { goal: None, .. }] => root.stuck_status(),
            [_] if saved.has_ended => Status::Ended,
            _ => Status::Playing,
        };
        manager.settle()?;
        manager.take_events();
        Ok(manager)
    }
}

impl SavedQuest {
    fn frame(&self, library: &Library, world: &World) -> Result<Frame, Diagnostic> {
        let foreign = |name: &str| {
            Diagnostic::error(format!(
                "the save does not fit this library, which lacks `{name}`"
            ))
        };
        let (index, _, quest) = library
            .definitions
            .quests
            .get_full(&self.quest)
            .ok_or_else(|| foreign(&self.quest))?;
        if library.definitions.queries[quest.goals[0].query]
            .variables
            .len()
            != self.arguments.len()
        {
            return Err(foreign(&format!(
                "{} {}",
                self.quest,
                self.arguments.join(" ")
            )));
        }
        let goal = |name: &String| {
            quest
                .goals
                .iter()
                .position(|goal| goal.name == *name)
                .ok_or_else(|| foreign(name))
        };
        let mut frame = Frame {
            opened_in: self.opened_in,
            may_retry: self.may_retry,
            order: self.order,
            goal: self.goal.as_ref().map(goal).transpose()?,
            refused: self.refused.iter().map(goal).collect::<Result<_, _>>()?,
            is_keeping: self.is_keeping,
            barred: self.barred.clone(),
            failed: self.failed.clone(),
            is_in_doubt: self.is_in_doubt,
            setbacks: self.setbacks.min(u32::MAX / 2),
            is_under_way: self.is_under_way,
            broken: self.broken.clone(),
            ..Frame::new(
                index,
                self.arguments[..].into(),
                self.expected_effects[..].into(),
            )
        };
        if frame.goal.is_some_and(|goal| {
            quest
                .orders
                .get(frame.order)
                .is_none_or(|order| !order.goals.contains(&goal) || frame.refused.contains(&goal))
        }) {
            (frame.order, frame.broken) = (usize::MAX, Some("the goal orders have changed".into()));
        }
        frame.set_plan(&self.plan, &world.grounding);
        Ok(frame)
    }
}
