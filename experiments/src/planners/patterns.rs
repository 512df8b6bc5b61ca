//! The figures in a planner's log.

use crate::experiment::BadSetting;
use indexmap::IndexMap;
use regex::{Regex, RegexBuilder};

/// Our statistics, each with the line in which Fast Downward gives it.
const BUILT_IN: [(&str, &str); 9] = [
    ("expanded", r"Expanded (\d+) state"),
    ("evaluated", r"Evaluated (\d+) state"),
    ("generated", r"Generated (\d+) state"),
    (
        "expanded_before_last_layer",
        r"Expanded until last jump: (\d+) state",
    ),
    ("initial_h", r"Initial heuristic value for .*: (\d+)"),
    ("facts", r"Translator facts: (\d+)"),
    ("operators", r"Translator operators: (\d+)"),
    ("ground_seconds", r"^Done! \[([\d.]+)s CPU"),
    ("search_seconds", r"Search time: ([\d.e+-]+)s"),
];

/// The columns that every cell has, before those from its log.
pub(super) const MEASURED: [&str; 7] = [
    "cost",
    "cpu_seconds",
    "wall_seconds",
    "peak_bytes",
    "exit_code",
    "first_plan_seconds",
    "metric",
];
const TEXT_COLUMNS: [&str; 6] = ["domain", "task", "planner", "status", "note", "folder"];

pub(super) struct Patterns(IndexMap<String, Vec<Regex>>);

fn compiled(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern)
        .multi_line(true)
        .crlf(true)
        .build()
}

impl Patterns {
    /// The user's own, of a built-in name, is tried before the built-in one.
    pub(super) fn new(own: &IndexMap<String, String>) -> Result<Self, BadSetting> {
        let mut patterns = IndexMap::<_, Vec<_>>::new();
        for (name, theirs) in BUILT_IN {
            let ours = format!(r#"^\s*"?{name}"?: ([\d.e+-]+),?$"#);
            patterns.insert(
                name.into(),
                [&ours, theirs]
                    .map(|it| compiled(it).expect("it is well formed"))
                    .into(),
            );
        }
        for (name, pattern) in own {
            let bad = |wanted: String| BadSetting("patterns", wanted);
            let regex = compiled(pattern).map_err(|cause| {
                let cause = cause.to_string();
                bad(format!(
                    "hold regular expressions, and `{name}` has this {}",
                    cause.lines().last().unwrap_or_default()
                ))
            })?;
            if regex.captures_len() != 2 {
                return Err(bad(format!(
                    "each have one group around the number, as in `Found (\\d+)`, which `{name}` has not"
                )));
            } else if MEASURED.contains(&&**name) || TEXT_COLUMNS.contains(&&**name) {
                return Err(bad(format!(
                    "not be named `{name}`, which is a column already"
                )));
            }
            patterns.entry(name.clone()).or_default().insert(0, regex);
        }
        Ok(Self(patterns))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Each figure by its last match, since planners report as they go.
    pub(super) fn read(&self, log: &str) -> IndexMap<String, f64> {
        let last = |regex: &Regex| {
            let text = regex.captures_iter(log).last()?.get(1)?.as_str();
            text.trim()
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
        };
        self.0
            .iter()
            .filter_map(|(name, regexes)| Some((name.clone(), regexes.iter().find_map(last)?)))
            .collect()
    }
}
