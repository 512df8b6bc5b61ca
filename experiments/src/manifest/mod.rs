//! Manifests: every setting of an experiment in one TOML file.

mod cluster;
mod schema;
mod sweep;

pub(crate) use cluster::SlurmSettings;
pub(crate) use schema::schema;

use crate::experiment::{BadSetting, Experiment, FORMAT, Kind, to_table, within};
use questlab_pddl::{Diagnostic, Error, Source};
use serde::Deserialize;
use std::path::Path;
use std::sync::Arc;
use sweep::Sweep;
use toml::{Table, Value};

/// An experiment, ready to run.
#[derive(Clone, Debug)]
pub struct Manifest {
    name: String,
    pub(crate) kind: &'static Kind,
    /// All that it could be of.
    pub(crate) kinds: &'static [Kind],
    experiment: Arc<dyn Experiment>,
    /// For a kind that does not pool them.
    replicates: u32,
    sweep: Sweep,
    pub(crate) slurm: SlurmSettings,
}

/// One combination of a sweep's values, or the whole of a manifest without one.
pub(crate) struct Unit {
    pub(crate) point: Table,
    pub(crate) experiment: Arc<dyn Experiment>,
}

/// The keys that belong to the runner, and not to a kind.
#[derive(Deserialize)]
struct Header {
    kind: toml::Spanned<String>,
    replicates: Option<u32>,
    #[serde(default)]
    sweep: Table,
    #[serde(default)]
    slurm: SlurmSettings,
}

/// The table that holds a dotted key, and the key's last part.
fn slot<'t, 'k>(
    settings: &'t mut Table,
    key: &'k str,
) -> Result<(&'t mut Table, &'k str), Diagnostic> {
    let (sections, leaf) = key.rsplit_once('.').unwrap_or(("", key));
    let inner = |table: &'t mut Table, section| {
        let inner = table.entry(section).or_insert_with(|| Table::new().into());
        inner
            .as_table_mut()
            .ok_or_else(|| Diagnostic::error(format!("`{section}` has no keys")))
    };
    Ok((
        sections
            .split('.')
            .filter(|section| !section.is_empty())
            .try_fold(settings, inner)?,
        leaf,
    ))
}

/// An error in text that we merged, whose line numbers would mislead.
fn without_line(error: &Error, context: &str) -> Diagnostic {
    let found = &error.diagnostics()[0];
    found.help().iter().fold(
        Diagnostic::error(found.message()).in_file(context),
        Diagnostic::with_help,
    )
}

fn guess(text: &str) -> Value {
    text.parse().unwrap_or_else(|_| text.into())
}

impl Manifest {
    pub(crate) fn read(
        name: String,
        source: &Source,
        folder: &Path,
        kinds: &'static [Kind],
    ) -> Result<Self, Error> {
        let Header {
            kind,
            replicates,
            sweep,
            slurm,
        } = source.parse_toml(FORMAT)?;
        let kind = Kind::named(kind.get_ref(), kinds)
            .map_err(|unknown| unknown.at(source.locate(kind.span())))?;
        let replicates = replicates.filter(|_| !kind.pools_replicates).unwrap_or(1);
        let mut manifest = Self {
            name,
            kind,
            kinds,
            experiment: kind.parse(source, folder)?,
            replicates,
            sweep: Sweep::default(),
            slurm,
        };
        manifest.sweep.add("", sweep);
        let is_doubled = replicates > 1 && manifest.sweep.0.contains_key("seed");
        let doubled = || BadSetting("replicates", "be 1 where the sweep sets the seed".into());
        within("replicates", replicates, 1..=u32::MAX)
            .and_then(|()| {
                if is_doubled {
                    Err(doubled())
                } else {
                    manifest.full_sweep().check()
                }
            })
            .and_then(|()| manifest.slurm.check())
            .map_err(|bad| bad.located(source))?;
        manifest.anchor_sweep(folder);
        Ok(manifest)
    }

    /// Only the kind knows which settings are paths, so each swept text goes through it.
    fn anchor_sweep(&mut self, folder: &Path) {
        let mut sweep = self.sweep.clone();
        for (key, values) in sweep
            .0
            .iter_mut()
            .filter_map(|(key, values)| Some((key, values.as_array_mut()?)))
        {
            for value in values
                .iter_mut()
                .filter(|value| value.is_str() || value.is_array())
            {
                if let Ok(experiment) =
                    self.at(&Table::from_iter([(key.clone(), value.clone())]), folder)
                    && let Ok((table, leaf)) = slot(&mut experiment.settings(), key)
                    && let Some(anchored) = table.remove(leaf)
                {
                    *value = anchored;
                }
            }
        }
        self.sweep = sweep;
    }

    fn at(&self, point: &Table, folder: &Path) -> Result<Arc<dyn Experiment>, Error> {
        let mut settings = self.experiment.settings();
        for (key, value) in point {
            let (table, leaf) = slot(&mut settings, key)?;
            let wants_list = table.get(leaf).is_some_and(Value::is_array) && !value.is_array();
            table.insert(
                leaf.into(),
                if wants_list {
                    vec![value.clone()].into()
                } else {
                    value.clone()
                },
            );
        }
        self.kind
            .parse(&Source::new("sweep", settings.to_string()), folder)
    }

    /// The sweep, with the replicates as its last key.
    fn full_sweep(&self) -> Sweep {
        let mut sweep = self.sweep.clone();
        if self.replicates > 1 {
            let from = self.seed();
            let count = i64::from(self.replicates);
            sweep.0.insert(
                "seed".into(),
                Table::from_iter([
                    ("from".into(), from.into()),
                    ("to".into(), from.saturating_add(count - 1).into()),
                ])
                .into(),
            );
        }
        sweep
    }

    pub(crate) fn seed(&self) -> i64 {
        self.experiment
            .settings()
            .get("seed")
            .and_then(Value::as_integer)
            .unwrap_or(0)
    }

    pub(crate) fn is_sweep(&self) -> bool {
        self.replicates > 1 || !self.sweep.0.is_empty()
    }

    /// How many units there are, and a way to make each. None is kept, so memory stays flat.
    pub(crate) fn units(&self) -> (usize, impl Fn(usize) -> Result<Unit, Error> + Sync) {
        let sweep = self.full_sweep();
        (sweep.units(), move |number| {
            let point = sweep.point(number);
            let experiment = self.at(&point, Path::new("")).map_err(|error| {
                without_line(
                    &error,
                    &format!("the sweep at {}", Value::from(point.clone())),
                )
            })?;
            Ok(Unit { point, experiment })
        })
    }

    /// Every setting that bears on the results, defaults included.
    fn settings(&self) -> Table {
        let mut settings = self.experiment.settings();
        settings
            .extend((self.replicates > 1).then(|| ("replicates".into(), self.replicates.into())));
        settings.extend(
            (!self.sweep.0.is_empty()).then(|| ("sweep".into(), self.sweep.0.clone().into())),
        );
        settings
    }

    /// A manifest with the same results, with every setting spelt out.
    pub fn text(&self) -> String {
        self.settings().to_string()
    }

    /// The file's name without its extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Changes one setting, such as `evolution.mu` or `sweep.evolution.mu`. The value is TOML, or
    /// else plain text. A path starts from the working folder.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        let context = format!("{key}={value}");
        let mut settings = self.settings();
        settings.insert("slurm".into(), to_table(&self.slurm).into());
        // A plain value replaces a sweep over the same setting.
        settings
            .get_mut("sweep")
            .and_then(Value::as_table_mut)
            .map(|sweep| sweep.remove(key.trim_start_matches("sweep.")));
        let holders = settings
            .iter()
            .filter(|(_, section)| section.get(key).is_some() && !settings.contains_key(key));
        let namesakes: Vec<_> = holders
            .map(|(section, _)| format!("did you mean `{section}.{key}`?"))
            .collect();

        let (table, leaf) = slot(&mut settings, key).map_err(|fault| fault.in_file(&context))?;
        let items = || value.trim_matches(['[', ']']).split(',').map(str::trim);
        let new = match (table.get(leaf), guess(value)) {
            (_, list @ (Value::Array(_) | Value::Table(_))) => list,
            (Some(Value::Array(old)), _) if old.iter().all(Value::is_str) => {
                items().collect::<Vec<_>>().into()
            }
            (old, _) if old.is_some_and(Value::is_array) || key.starts_with("sweep.") => {
                items().map(guess).collect::<Vec<_>>().into()
            }
            (Some(Value::String(_)), new) if !new.is_str() => value.into(),
            (None, new) if key.starts_with("slurm.") && !new.is_str() => value.into(),
            (_, new) => new,
        };
        table.insert(leaf.into(), new);
        let merged = Self::read(
            self.name.clone(),
            &Source::new(&context, settings.to_string()),
            Path::new(""),
            self.kinds,
        );
        *self = merged.map_err(|error| {
            namesakes
                .into_iter()
                .fold(without_line(&error, &context), Diagnostic::with_help)
        })?;
        Ok(())
    }

    /// For a process that is not the `questlab` program itself: a benchmark that names no `program` is
    /// to start `script`, whose work is done by `library`.
    pub fn start_through(&mut self, script: &Path, library: &Path) -> Result<(), Error> {
        let settings = self.settings();
        if settings.contains_key("planners") && !settings.contains_key("program") {
            self.set("program", &script.display().to_string())?;
            self.set("program_library", &library.display().to_string())?;
        }
        Ok(())
    }
}
