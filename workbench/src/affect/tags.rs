//! Challenge types for the actions of any PDDL world.

use super::Challenge;
use indexmap::IndexMap;
use questlab_pddl::{Diagnostic, Error, Model, Source, Step};
use questlab_personas::affect::Player;
use questlab_task::{GroundOptions, OpId, Task};
use serde::Deserialize;
use toml::Spanned;

const FORMAT: u32 = 1;

/// Says which actions are challenges.
#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TagsText {
    #[serde(rename = "format")]
    _format: Option<u32>,
    /// The type of challenge of each such action. {1} stands for its first argument, and so on.
    #[schemars(with = "IndexMap<String, String>")]
    tags: IndexMap<Spanned<String>, String>,
}

/// The types of challenge of some actions.
#[derive(Clone, Debug)]
pub struct Tags(IndexMap<String, String>);

impl Tags {
    /// The JSON Schema of a tag file.
    pub fn schema() -> String {
        format!("{:#}\n", schemars::schema_for!(TagsText).to_value())
    }

    /// Reads a tag file. If there is a model, each action must be one of its.
    pub fn read(source: &Source, model: Option<&Model>) -> Result<Self, Error> {
        let tags = source.parse_toml::<TagsText>(FORMAT)?.tags;
        for (action, model) in tags.keys().filter_map(|action| Some((action, model?))) {
            if model
                .parameters_of(&action.get_ref().to_lowercase())
                .is_none()
            {
                let unknown = Diagnostic::error(format!("there is no action `{action}`"))
                    .suggesting(action.get_ref(), model.action_names());
                return Err(unknown.at(source.locate(action.span())).into());
            }
        }
        Ok(Self(
            tags.into_iter()
                .map(|(action, kind)| (action.into_inner().to_lowercase(), kind))
                .collect(),
        ))
    }

    fn kind_of(&self, step: &Step) -> Option<String> {
        let kind = self.0.get(&step.action)?.clone();
        Some(
            (1..)
                .zip(&step.arguments)
                .fold(kind, |kind, (number, argument)| {
                    kind.replace(&format!("{{{number}}}"), argument)
                }),
        )
    }

    /// The steps of a plan that are challenges.
    pub fn challenges(&self, steps: &[Step]) -> Vec<Challenge> {
        steps
            .iter()
            .filter_map(|step| Some(Challenge::new(step.to_string(), self.kind_of(step)?)))
            .collect()
    }

    /// The plan that this player chooses.
    pub fn route(&self, model: &Model, player: &Player) -> Result<Vec<Step>, Error> {
        let task = Task::ground(model, &[], &GroundOptions::default())?;
        let kinds: Vec<_> = (0..task.operators().len())
            .map(|op| self.kind_of(&task.step(OpId::new(op))))
            .collect();
        Ok(player
            .choose_route(&task, &kinds)?
            .into_iter()
            .map(|op| task.step(op))
            .collect())
    }
}
