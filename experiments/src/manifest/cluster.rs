//! The `[slurm]` table of a manifest.

use crate::experiment::{BadSetting, within};
use serde::{Deserialize, Serialize};

/// What to ask of Slurm. None of it bears on the results.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SlurmSettings {
    partition: Option<String>,
    account: Option<String>,
    /// For one array task, such as "2:00:00".
    time: Option<String>,
    /// For one array task, such as "4G".
    memory: Option<String>,
    /// The cores of one array task.
    pub(crate) cpus: u16,
    /// The cluster's MaxArraySize. The array has at most one task fewer.
    pub(crate) max_array_size: usize,
    /// Further options of sbatch, such as "--qos=long".
    options: Vec<String>,
}

impl Default for SlurmSettings {
    fn default() -> Self {
        Self {
            partition: None,
            account: None,
            time: None,
            memory: None,
            cpus: 1,
            max_array_size: 1001,
            options: Vec::new(),
        }
    }
}

impl SlurmSettings {
    pub(crate) fn directives(&self) -> Vec<String> {
        let named = [
            ("partition", &self.partition),
            ("account", &self.account),
            ("time", &self.time),
            ("mem", &self.memory),
        ];
        let named = named
            .into_iter()
            .filter_map(|(option, value)| Some(format!("--{option}={}", value.as_ref()?)));
        named
            .chain([format!("--cpus-per-task={}", self.cpus)])
            .chain(self.options.iter().cloned())
            .collect()
    }

    pub(crate) fn check(&self) -> Result<(), BadSetting> {
        within("slurm.cpus", self.cpus, 1..=1024)?;
        within("slurm.max_array_size", self.max_array_size, 2..=4_000_001)?;
        let is_option = |option: &String| {
            option.starts_with("--")
                && !option.contains(|c: char| c.is_control() || "\"\\".contains(c))
        };
        let wanted = || {
            BadSetting(
                "slurm",
                "have long options such as `--qos=long`, and no quotes, backslashes or line breaks"
                    .into(),
            )
        };
        self.directives()
            .iter()
            .all(is_option)
            .then_some(())
            .ok_or_else(wanted)
    }
}
