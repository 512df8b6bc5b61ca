//! The best known costs of tasks, from tables with `problem` and `cost` columns.

use super::task::{BenchmarkTask, Files};
use super::tasks::listed_path;
use crate::snapshot::Snapshot;
use questlab_pddl::{Error, Files as _};
use questlab_workbench::table::read_rows;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(super) struct References(HashMap<PathBuf, f64>);

impl References {
    /// A cost may be a dash or empty. Of two for one problem, the lower counts.
    pub(super) fn read(files: &Snapshot, tables: &[String]) -> Result<Self, Error> {
        let mut costs = HashMap::<_, f64>::new();
        for table in tables.iter().map(Path::new) {
            for [problem, cost] in read_rows(&files.read(table)?, ["problem", "cost"])? {
                let path = listed_path(files, table, &problem)?;
                if !cost.is_empty() && cost.text()? != "-" {
                    let cost = cost.decimal(f64::MIN..=f64::MAX)?;
                    let known = costs.entry(path.canonicalize().unwrap_or(path)).or_insert(cost);
                    *known = known.min(cost);
                }
            }
        }
        Ok(Self(costs))
    }

    pub(super) fn cost_of(&self, task: &BenchmarkTask) -> Option<f64> {
        let Files::Disk([_, problem]) = &task.files else { return None };
        self.0.get(&problem.canonicalize().ok()?).copied()
    }
}
