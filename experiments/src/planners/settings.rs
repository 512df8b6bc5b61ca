//! The `planners` kind of manifest.

use super::planner::BenchmarkedPlanner;
use crate::experiment::FORMAT;
use indexmap::IndexMap;
use questlab_search::planner::Preset;
use questlab_workbench::{parse_bytes, parse_duration};
use serde::{Deserialize, Deserializer, Serialize};
use std::path::PathBuf;
use std::str::FromStr;

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PlannersManifest {
    pub(super) format: u32,
    pub(super) kind: String,
    pub(super) seed: u64,
    /// The CPU time for each cell.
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
    /// Where that is only a script, the file that does the work. A change makes the presets' results stale.
    pub(super) program_library: Option<String>,
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(extend("type" = ["array", "string"]))]
    pub(super) tasks: Vec<String>,
    /// The player for whom quest libraries become tasks.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub(super) scores: IndexMap<String, f64>,
    /// Tables with `problem` and `cost` columns: the best known costs, for the quality score.
    #[serde(
        deserialize_with = "one_or_many",
        skip_serializing_if = "Vec::is_empty"
    )]
    #[schemars(extend("type" = ["array", "string"]))]
    pub(super) reference_costs: Vec<String>,
    /// Further columns. Each has a regular expression, whose group is a number in the log.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub(super) patterns: IndexMap<String, String>,
    pub(super) planners: Vec<BenchmarkedPlanner>,
    /// In place of the plots of time and expansions against the first planner.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) plots: Vec<Scatter>,
    /// Further tables, each of one column by domain.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) tables: Vec<DomainTable>,
}

/// How the figures of several tasks become one.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Aggregate {
    /// Their sum.
    #[default]
    Sum,
    /// Their geometric mean. A time counts as at least a millisecond, and any other 0 as 1.
    GeometricMean,
}

/// A column of `cells.csv`, by domain, over the tasks that every planner solved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DomainTable {
    /// A column that holds numbers.
    pub attribute: String,
    /// `sum`, which is the default, or `geometric-mean`.
    #[serde(default)]
    pub aggregate: Aggregate,
}

/// Reads `COLUMN` or `COLUMN:AGGREGATE`.
impl FromStr for DomainTable {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (attribute, aggregate) = text.rsplit_once(':').unwrap_or((text, "sum"));
        let aggregate =
            serde_json::from_value(aggregate.into()).map_err(|cause| cause.to_string())?;
        Ok(Self {
            attribute: attribute.into(),
            aggregate,
        })
    }
}

/// One attribute of two planners against each other, with a dot for each task.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Scatter {
    /// A column of `cells.csv` that holds numbers.
    pub(super) attribute: String,
    /// The planner along each axis, by name.
    pub(super) x: String,
    pub(super) y: String,
}

fn text_or_number<'d, D: Deserializer<'d>>(input: D) -> Result<String, D::Error> {
    let value = toml::Value::deserialize(input)?;
    Ok(value
        .as_str()
        .map_or_else(|| value.to_string(), String::from))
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
            program_library: None,
            tasks: Vec::new(),
            scores: IndexMap::new(),
            reference_costs: Vec::new(),
            patterns: IndexMap::new(),
            plots: Vec::new(),
            tables: Vec::new(),
            planners: vec![BenchmarkedPlanner {
                preset: Some(Preset::First),
                ..BenchmarkedPlanner::default()
            }],
        }
    }
}

impl PlannersManifest {
    /// The planners, each sweep spelt out.
    pub(super) fn entrants(&self) -> Vec<BenchmarkedPlanner> {
        self.planners
            .iter()
            .flat_map(BenchmarkedPlanner::variants)
            .collect()
    }

    /// The `questlab` that supervises and runs the presets.
    pub(super) fn questlab(&self) -> String {
        let own = || Some(std::env::current_exe().ok()?.display().to_string());
        self.program
            .clone()
            .or_else(own)
            .unwrap_or("questlab".into())
    }

    /// The files whose contents a planner's results depend on.
    pub(super) fn programs_of(&self, planner: &BenchmarkedPlanner) -> Vec<PathBuf> {
        let library = self
            .program_library
            .as_ref()
            .filter(|_| planner.command.is_empty());
        planner
            .programs(&self.questlab())
            .into_iter()
            .chain(library.map(PathBuf::from))
            .collect()
    }

    pub(super) fn seconds(&self) -> f64 {
        parse_duration(&self.time_limit)
            .unwrap_or_default()
            .as_secs_f64()
    }

    pub(super) fn mebibytes(&self) -> u64 {
        parse_bytes(&self.memory_limit).unwrap_or_default() >> 20
    }
}
