//! Checking settings, and the paths among them.

use questlab_pddl::{Diagnostic, Source};
use serde::Serialize;
use std::ops::RangeInclusive;
use std::path::Path;

pub(crate) const FORMAT: u32 = 1;

/// A dotted key, and what its value must be.
pub(crate) struct BadSetting(pub(crate) &'static str, pub(crate) String);

pub(crate) fn within<T>(
    key: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), BadSetting>
where
    T: PartialOrd + std::fmt::Display,
{
    let wanted = || {
        BadSetting(
            key,
            format!("lie between {} and {}", range.start(), range.end()),
        )
    };
    range.contains(&value).then_some(()).ok_or_else(wanted)
}

/// Makes `path` absolute, from `folder`.
pub(crate) fn anchor(path: &mut String, folder: &Path) {
    if let Ok(absolute) = std::path::absolute(folder.join(&path)) {
        *path = absolute.display().to_string();
    }
}

/// The same, unless it is a bundled name and no folder with this index.
pub(crate) fn anchor_named(name: &mut String, folder: &Path, index: &str, bundled: &[&str]) {
    if folder.join(&*name).join(index).exists() || !bundled.contains(&name.as_str()) {
        anchor(name, folder);
    }
}

/// The shortest ending of `path` that tells it from the others. Results hold no machine's paths.
pub(crate) fn short_name(path: &str, all: &[String]) -> String {
    let parts: Vec<_> = Path::new(path)
        .iter()
        .map(|part| part.to_string_lossy())
        .collect();
    let mut endings = (0..parts.len()).rev().map(|start| parts[start..].join("/"));
    let is_unique = |ending: &String| {
        all.iter()
            .all(|other| other == path || !Path::new(other).ends_with(ending))
    };
    endings.find(is_unique).unwrap_or_else(|| path.to_owned())
}

pub(crate) fn each_once<T: PartialEq>(key: &'static str, items: &[T]) -> Result<(), BadSetting> {
    let has_repeat = (0..items.len()).any(|at| items[..at].contains(&items[at]));
    let wanted = || BadSetting(key, "list one or more, each once".into());
    (!items.is_empty() && !has_repeat)
        .then_some(())
        .ok_or_else(wanted)
}

pub(crate) fn to_table(settings: &impl Serialize) -> toml::Table {
    toml::Table::try_from(settings).expect("settings that came from TOML go back into it")
}

pub(crate) fn pretty_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("results have string keys") + "\n"
}

impl BadSetting {
    pub(crate) fn located(self, source: &Source) -> Diagnostic {
        let span = || {
            let document = toml::de::DeTable::parse(source.text()).ok()?;
            let mut keys = self.0.split('.');
            let first = document.get_ref().get(keys.next()?)?;
            keys.try_fold(first, |value, key| value.get_ref().get(key))
                .map(toml::Spanned::span)
        };
        let diagnostic =
            Diagnostic::error(format!("`{}` must {}", self.0, self.1)).in_file(source.name());
        span().into_iter().fold(diagnostic, |diagnostic, span| {
            diagnostic.at(source.locate(span))
        })
    }
}
