//! The `planners` kind of manifest.

use crate::experiment::{
    BadSetting, Experiment, FORMAT, Headline, Input, Job, Kind, Results, anchor, each_once,
    to_table, within,
};
use crate::snapshot::Snapshot;
use crate::worlds::anchor_space;
use questlab_pddl::Error;
use questlab_search::planner::Preset;
use questlab_workbench::{parse_bytes, parse_duration};
use serde::{Deserialize, Deserializer, Serialize};
use std::path::Path;

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PlannersManifest {
    format: u32,
    kind: String,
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
    fn fault(&self) -> Option<String> {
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

const HEADLINES: &[Headline] =
    &[Headline { label: "tasks that the first planner solves", pointer: "/planners/0/solved" }];

pub(crate) const KIND: Kind =
    Kind { is_benchmark: true, ..Kind::of::<PlannersManifest>(NAME, HEADLINES) };

impl Experiment for PlannersManifest {
    fn settings(&self) -> toml::Table {
        to_table(self)
    }

    fn anchor_paths(&mut self, folder: &Path) {
        for task in &mut self.tasks {
            match super::tasks::as_world(task).filter(|_| !folder.join(&*task).exists()) {
                Some((mut space, genome)) => {
                    anchor_space(&mut space, folder);
                    *task = format!("{space}:{genome}");
                }
                None => anchor(task, folder),
            }
        }
        self.program
            .iter_mut()
            .filter(|program| program.contains('/'))
            .for_each(|program| anchor(program, folder));
        // A planner runs in a folder of its own, where a relative path would find nothing.
        for (position, word) in
            self.planners.iter_mut().flat_map(|planner| planner.command.iter_mut().enumerate())
        {
            if (position > 0 || word.contains('/')) && folder.join(&*word).is_file() {
                anchor(word, folder);
            }
        }
    }

    fn check(&self) -> Result<(), BadSetting> {
        within("seed", self.seed, 0..=i64::MAX as u64)?;
        within("jobs", self.jobs, 1..=1024)?;
        if self.seconds() <= 0.0 {
            return Err(BadSetting("time_limit", "be a time above 0, such as 10s or 5m".into()));
        } else if self.mebibytes() == 0 {
            return Err(BadSetting("memory_limit", "be a size such as 500M or 4G".into()));
        }
        each_once("tasks", &self.tasks)?;
        self.planners
            .iter()
            .find_map(Planner::fault)
            .map_or(Ok(()), |fault| Err(BadSetting("planners", fault)))?;
        let names: Vec<_> = self.planners.iter().map(Planner::label).collect();
        each_once("planners", &names).map_err(|_| {
            BadSetting("planners", "list one or more, each with its own `name`".into())
        })
    }

    fn inputs(&self) -> Vec<Input> {
        self.tasks.iter().map(|entry| Input::hashed_by(entry, super::tasks::hash_tasks)).collect()
    }

    fn run(&self, job: &Job<'_>) -> Result<Results, Error> {
        super::run(self, job)
    }

    fn parts(&self, files: &Snapshot) -> Result<Vec<String>, Error> {
        Ok((0..super::tasks::find(files, &self.tasks)?.len() * self.planners.len())
            .map(super::journal_key)
            .collect())
    }

    fn run_part(&self, position: usize, job: &Job<'_>) -> Result<(), Error> {
        let tasks = super::tasks::find(job.files(), &self.tasks)?;
        tasks
            .get(position / self.planners.len())
            .map_or(Ok(()), |task| self.cell(position, task, job).map(drop))
    }
}
