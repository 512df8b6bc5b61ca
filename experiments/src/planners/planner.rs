//! One planner of a benchmark: its command, its variants, and the programs that it depends on.

use super::task::{BenchmarkTask, Form};
use indexmap::IndexMap;
use questlab_search::planner::Preset;
use serde::{Deserialize, Serialize};
use std::io::Read;
use std::path::{Path, PathBuf};

pub(super) const PLACEHOLDERS: [&str; 6] = [
    "{domain}",
    "{problem}",
    "{plan}",
    "{time_limit}",
    "{memory_limit}",
    "{seed}",
];

const MAX_VARIANTS: usize = 1_000;
const SCRIPT_ENDINGS: [&str; 11] = [
    "bash", "jar", "jl", "js", "lisp", "lua", "pl", "py", "r", "rb", "sh",
];

#[derive(Clone, Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Planner")]
pub(super) struct BenchmarkedPlanner {
    pub(super) name: String,
    pub(super) preset: Option<Preset>,
    /// Further flags for `plan`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) flags: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) command: Vec<String>,
    /// The forms that it is given. By default, a `command` gets no library as HDDL.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) reads: Vec<Form>,
    /// Whether it promises cheapest plans. Ours say so themselves.
    pub(super) optimal: Option<bool>,
    /// All further files whose change makes its results stale. Without any, a `command` runs again each time.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) depends: Vec<String>,
    /// One planner for each combination of these values. Each fills `{key}` in the flags or the
    /// command, or else is passed as `--key`.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub(super) sweep: IndexMap<String, Vec<SweptValue>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "expected a text, a number, true or false")]
pub(super) enum SweptValue {
    Text(String),
    Whole(i64),
    Number(f64),
    Flag(bool),
}

impl SweptValue {
    fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Whole(number) => number.to_string(),
            Self::Number(number) => number.to_string(),
            Self::Flag(flag) => flag.to_string(),
        }
    }
}

fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|file| {
        file.is_file() && std::os::unix::fs::PermissionsExt::mode(&file.permissions()) & 0o111 != 0
    });
    #[cfg(not(unix))]
    path.is_file()
}

/// The file that starting `word` would run.
fn program_named(word: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")
        .filter(|_| !word.contains('/'))
        .unwrap_or_default();
    std::env::split_paths(&folders)
        .map(|folder| folder.join(word))
        .find(|path| is_executable(path))
}

/// Other files that a command names may be where it writes, so they count only under `depends`.
fn is_program_or_script(path: &Path) -> bool {
    let ending = path
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let names_its_interpreter = || {
        let mut start = [0; 2];
        std::fs::File::open(path)
            .and_then(|mut file| file.read_exact(&mut start))
            .is_ok()
            && start == *b"#!"
    };
    path.is_absolute()
        && path.is_file()
        && (SCRIPT_ENDINGS.contains(&&*ending) || is_executable(path) || names_its_interpreter())
}

impl BenchmarkedPlanner {
    fn preset_name(&self) -> String {
        questlab_workbench::table::name_of(&self.preset.unwrap_or_default())
    }

    pub(super) fn label(&self) -> String {
        if self.name.is_empty() {
            self.preset_name()
        } else {
            self.name.clone()
        }
    }

    /// Whether all that it runs is known. A program may start any other, unless the user says which.
    pub(super) fn is_fully_known(&self) -> bool {
        self.command.is_empty() || !self.depends.is_empty()
    }

    pub(super) fn reads_libraries_as(&self, form: Form) -> bool {
        if self.reads.is_empty() {
            self.command.is_empty() || form != Form::Hddl
        } else {
            self.reads.contains(&form)
        }
    }

    pub(super) fn reads(&self, task: &BenchmarkTask) -> bool {
        self.reads.is_empty() && task.library.is_none() || self.reads_libraries_as(task.form)
    }

    fn with(&self, key: &str, value: &str) -> Self {
        let mut variant = Self {
            name: format!("{} {key}={value}", self.label()),
            ..self.clone()
        };
        let placeholder = format!("{{{key}}}");
        let words = if self.command.is_empty() {
            &mut variant.flags
        } else {
            &mut variant.command
        };
        if words.iter().any(|word| word.contains(&placeholder)) {
            for word in words.iter_mut() {
                *word = word.replace(&placeholder, value);
            }
        } else {
            words.extend([format!("--{key}"), value.into()]);
        }
        variant
    }

    /// Itself, or one for each point of its sweep. The last key changes fastest.
    pub(super) fn variants(&self) -> Vec<Self> {
        let mut variants = vec![Self {
            sweep: IndexMap::new(),
            ..self.clone()
        }];
        for (key, values) in &self.sweep {
            let each = |variant: Self| {
                values
                    .iter()
                    .map(move |value| variant.with(key, &value.text()))
            };
            variants = variants.into_iter().flat_map(each).collect();
        }
        variants
    }

    /// Its command, with the placeholders still in it.
    pub(super) fn words(&self, questlab: &str) -> Vec<String> {
        if !self.command.is_empty() {
            return self.command.clone();
        }
        let plan = [
            questlab,
            "plan",
            "{domain}",
            "{problem}",
            "--plan-file",
            "{plan}",
            "--no-explain",
        ];
        let mut words = Vec::from(plan.map(String::from));
        words.extend(
            self.preset
                .iter()
                .flat_map(|_| ["--preset".into(), self.preset_name()]),
        );
        for default in [&["--json"][..], &["--memory-limit", "{memory_limit}M"]] {
            if !self.flags.iter().any(|flag| flag.starts_with(default[0])) {
                words.extend(default.iter().map(|word| word.to_string()));
            }
        }
        words.extend_from_slice(&self.flags);
        words
    }

    /// The program, the file that it is given first, any other programs and scripts, and `depends`.
    pub(super) fn programs(&self, questlab: &str) -> Vec<PathBuf> {
        let words = self.words(questlab);
        let first_argument = words[1..]
            .iter()
            .find(|word| !word.starts_with('-'))
            .map(PathBuf::from);
        let within = words[1..]
            .iter()
            .flat_map(|word| word.split([' ', '=', ';', '\'', '"']).chain([&**word]));
        let named = within
            .map(PathBuf::from)
            .filter(|path| is_program_or_script(path));
        // A wrapper such as `timeout` finds the next program as the first was found.
        let started = if self.command.is_empty() {
            &words[..1]
        } else {
            &words[..]
        };
        let all = (started.iter().filter_map(|word| program_named(word)))
            .chain(first_argument.filter(|path| path.is_absolute() && path.is_file()))
            .chain(named)
            .chain(self.depends.iter().map(PathBuf::from));
        Vec::from_iter(all.collect::<indexmap::IndexSet<_>>())
    }

    /// What `planners` must do that this one does not.
    pub(super) fn fault(&self) -> Option<String> {
        let count = self
            .sweep
            .values()
            .fold(1, |count: usize, values| count.saturating_mul(values.len()));
        if !(1..=MAX_VARIANTS).contains(&count) {
            return Some(format!(
                "each sweep 1 to {MAX_VARIANTS} combinations of values"
            ));
        } else if let Some(key) = self
            .sweep
            .keys()
            .find(|key| PLACEHOLDERS.contains(&&*format!("{{{key}}}")))
        {
            return Some(format!("not sweep `{key}`, which is a placeholder already"));
        } else if !self.command.is_empty()
            && (self.name.is_empty() || self.preset.is_some() || !self.flags.is_empty())
        {
            return Some(
                "each have either a `preset` and `flags`, or a `name` and a `command`".into(),
            );
        }
        // A word in braces that is nearly a placeholder is a slip, and others may be the planner's.
        let swept: Vec<_> = self.sweep.keys().map(|key| format!("{{{key}}}")).collect();
        let known = || {
            PLACEHOLDERS
                .into_iter()
                .chain(swept.iter().map(String::as_str))
        };
        let mut braced = self.command.iter().chain(&self.flags).flat_map(|word| {
            word.match_indices('{')
                .filter_map(|(at, _)| word[at..].split_inclusive('}').next())
        });
        braced.find_map(|word| {
            let meant =
                questlab_pddl::did_you_mean(word, known()).filter(|meant| *meant != word)?;
            Some(format!("not use `{word}`: did you mean `{meant}`?"))
        })
    }
}
