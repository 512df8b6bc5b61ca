//! The `planners` kind of manifest.

use crate::experiment::FORMAT;
use questlab_search::planner::Preset;
use questlab_workbench::{parse_bytes, parse_duration};
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PlannersManifest {
    format: u32,
    pub(super) kind: String,
    pub(super) seed: u64,
    #[serde(deserialize_with = "text_or_number")]
    #[schemars(extend("type" = ["string", "number"]))]
    pub(super) time_limit: String,
    #[serde(deserialize_with = "text_or_number")]
    #[schemars(extend("type" = ["string", "number"]))]
    pub(super) memory_limit: String,
    /// The cells that run at once.
    pub(super) jobs: usize,
    /// The `questlab` that runs the presets and supervises. The default is the running program.
    pub(super) program: Option<String>,
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(extend("type" = ["array", "string"]))]
    pub(super) tasks: Vec<String>,
    pub(super) planners: Vec<Planner>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Planner {
    pub(super) name: String,
    pub(super) preset: Option<Preset>,
    /// Further flags for `plan`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) flags: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) command: Vec<String>,
}

pub(super) const PLACEHOLDERS: [&str; 6] =
    ["{domain}", "{problem}", "{plan}", "{time_limit}", "{memory_limit}", "{seed}"];

fn text_or_number<'d, D: Deserializer<'d>>(input: D) -> Result<String, D::Error> {
    let value = toml::Value::deserialize(input)?;
    Ok(value.as_str().map_or_else(|| value.to_string(), String::from))
}

fn one_or_many<'d, D: Deserializer<'d>>(input: D) -> Result<Vec<String>, D::Error> {
    match toml::Value::deserialize(input)? {
        toml::Value::String(one) => Ok(vec![one]),
        many => many
            .try_into()
            .map_err(|_| serde::de::Error::custom("expected a path or a list of paths")),
    }
}

pub(super) const NAME: &str = "planners";

impl Default for PlannersManifest {
    fn default() -> Self {
        Self {
            format: FORMAT,
            kind: NAME.into(),
            seed: 1,
            time_limit: "10s".into(),
            memory_limit: "4G".into(),
            jobs: 1,
            program: None,
            tasks: Vec::new(),
            planners: vec![Planner { preset: Some(Preset::First), ..Planner::default() }],
        }
    }
}

impl Planner {
    pub(super) fn preset_name(&self) -> String {
        format!("{:?}", self.preset.unwrap_or_default()).to_lowercase()
    }

    pub(super) fn label(&self) -> String {
        if self.name.is_empty() { self.preset_name() } else { self.name.clone() }
    }

    /// A word in braces that is nearly a placeholder is a slip, and others may be the planner's.
    pub(super) fn fault(&self) -> Option<String> {
        let braced = self.command.iter().flat_map(|word| {
            word.match_indices('{').filter_map(|(at, _)| word[at..].split_inclusive('}').next())
        });
        let slip = |word| {
            Some((
                word,
                questlab_pddl::did_you_mean(word, PLACEHOLDERS).filter(|known| *known != word)?,
            ))
        };
        if let Some((word, known)) = braced.into_iter().find_map(slip) {
            Some(format!("not use `{word}`: did you mean `{known}`?"))
        } else if !self.command.is_empty()
            && (self.name.is_empty() || self.preset.is_some() || !self.flags.is_empty())
        {
            Some("each have either a `preset` and `flags`, or a `name` and a `command`".into())
        } else {
            None
        }
    }
}

impl PlannersManifest {
    pub(super) fn seconds(&self) -> f64 {
        parse_duration(&self.time_limit).unwrap_or_default().as_secs_f64()
    }

    pub(super) fn mebibytes(&self) -> u64 {
        parse_bytes(&self.memory_limit).unwrap_or_default() >> 20
    }
}
