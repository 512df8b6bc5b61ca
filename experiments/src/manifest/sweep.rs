//! A sweep gives some settings several values. Each combination is a unit of work.

use crate::experiment::BadSetting;
use toml::{Table, Value};

const MAX_UNITS: usize = 1_000_000;

/// Dotted keys, each with a list of values or a range `{ from, to }` of whole numbers.
#[derive(Clone, Debug, Default)]
pub(super) struct Sweep(pub(super) Table);

fn range(value: &Value) -> Option<(i64, i64)> {
    let table = value.as_table().filter(|table| table.len() == 2)?;
    Some((
        table.get("from")?.as_integer()?,
        table.get("to")?.as_integer()?,
    ))
}

fn count(values: &Value) -> usize {
    let of_range = |(from, to): (i64, i64)| {
        usize::try_from(i128::from(to) - i128::from(from) + 1).unwrap_or(0)
    };
    range(values).map_or_else(|| values.as_array().map_or(0, Vec::len), of_range)
}

impl Sweep {
    /// TOML reads `evolution.mu = [...]` as nested tables. This makes them dotted keys again.
    pub(super) fn add(&mut self, prefix: &str, table: Table) {
        for (key, values) in table {
            match values {
                Value::Table(inner) if range(&values).is_none() => {
                    self.add(&format!("{prefix}{key}."), inner)
                }
                values => _ = self.0.insert(format!("{prefix}{key}"), values),
            }
        }
    }

    pub(super) fn check(&self) -> Result<(), BadSetting> {
        let has_repeat = |list: &Vec<Value>| {
            list.iter()
                .map(Value::to_string)
                .collect::<std::collections::HashSet<_>>()
                .len()
                < list.len()
        };
        let is_fixed = |key: &str| {
            matches!(
                key.split('.').next(),
                Some("kind" | "format" | "sweep" | "slurm")
            )
        };
        match self.0.iter().find(|(key, values)| {
            count(values) == 0 || values.as_array().is_some_and(has_repeat) || is_fixed(key)
        }) {
            Some((key, _)) => Err(BadSetting(
                "sweep",
                format!(
                    "give each setting a list of different values or a range `{{ from, to }}`, which `{key}` is not"
                ),
            )),
            None if self.units() > MAX_UNITS => Err(BadSetting(
                "sweep",
                format!("have at most {MAX_UNITS} units"),
            )),
            None => Ok(()),
        }
    }

    pub(super) fn units(&self) -> usize {
        self.0
            .values()
            .fold(1, |units, values| units.saturating_mul(count(values)))
    }

    /// The values of one unit. The last key changes fastest.
    pub(super) fn point(&self, mut unit: usize) -> Table {
        let mut point = Vec::new();
        for (key, values) in self.0.iter().rev() {
            let position = unit % count(values);
            point.push((
                key.clone(),
                range(values).map_or_else(
                    || values[position].clone(),
                    |(from, _)| Value::from(from + position as i64),
                ),
            ));
            unit /= count(values);
        }
        point.into_iter().rev().collect()
    }
}
