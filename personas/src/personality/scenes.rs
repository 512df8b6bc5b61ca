//! The BFI-10 as a cutscene: ten scenes, each with five choices that stand for the five answers.

use questlab_pddl::{Error, Source};
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

/// A situation that stands for one question.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scene {
    /// What happens.
    pub text: String,
    /// What the player may do, from "disagree strongly" to "agree strongly".
    pub choices: [String; 5],
}

/// Ten scenes.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scenes {
    #[serde(rename = "format")]
    _format: Option<u32>,
    /// One for each question, in order.
    #[serde(rename = "scene")]
    pub scenes: [Scene; 10],
}

impl Scenes {
    /// The text of the bundled scenes, as a start for your own.
    pub const BUNDLED: &str = include_str!("../../data/scenes.toml");

    /// The JSON Schema of a scene file.
    pub fn schema() -> String {
        format!("{:#}\n", schemars::schema_for!(Self).to_value())
    }

    /// Reads a scene file.
    pub fn read(source: &Source) -> Result<Self, Error> {
        source.parse_toml(FORMAT)
    }
}
