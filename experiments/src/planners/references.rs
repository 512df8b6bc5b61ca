//! The best known costs of tasks, from tables with `problem` and `cost` columns.

use super::task::{BenchmarkTask, Files};
use super::tasks::listed_path;
use super::verdict::read_task;
use crate::snapshot::Snapshot;
use questlab_pddl::{Error, Files as _};
use questlab_task::{GroundOptions, Task};
use questlab_workbench::table::read_rows;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

struct Reference {
    cost: f64,
    /// If it is below 0, the error for a task in which no plan can be.
    if_impossible: Option<Error>,
}

pub(super) struct References(HashMap<PathBuf, Reference>);

/// A task that cannot be read gets the benefit of the doubt.
fn can_be_negative(task: &BenchmarkTask, files: &Snapshot) -> Result<bool, Error> {
    let Ok(problem) = read_task(&task.contents(files)?) else {
        return Ok(true);
    };
    let model = problem.model();
    let has_no_gains = || {
        Task::ground(model, &[], &GroundOptions::default())
            .is_ok_and(|task| task.has_no_negative_costs())
    };
    Ok(model.has_metric() && !(model.has_additive_metric() && has_no_gains()))
}

impl References {
    /// A cost may be a dash or empty. Of two for one problem, the lower counts.
    pub(super) fn read(files: &Snapshot, tables: &[String]) -> Result<Self, Error> {
        let mut references = HashMap::<_, Reference>::new();
        for table in tables.iter().map(Path::new) {
            for [problem, cell] in read_rows(&files.read(table)?, ["problem", "cost"])? {
                let path = listed_path(files, table, &problem)?;
                let path = path.canonicalize().unwrap_or(path);
                if cell.is_empty() || cell.text()? == "-" {
                    continue;
                }
                let cost = cell.decimal(f64::MIN..=f64::MAX)?;
                if references.get(&path).is_none_or(|known| cost < known.cost) {
                    let if_impossible = (cost < 0.0).then(|| {
                        cell.error(&format!("no plan of this task can cost {cost}"))
                            .into()
                    });
                    references.insert(
                        path,
                        Reference {
                            cost,
                            if_impossible,
                        },
                    );
                }
            }
        }
        Ok(Self(references))
    }

    pub(super) fn cost_of(
        &self,
        task: &BenchmarkTask,
        files: &Snapshot,
    ) -> Result<Option<f64>, Error> {
        let Files::Disk([_, problem]) = &task.files else {
            return Ok(None);
        };
        match problem
            .canonicalize()
            .ok()
            .and_then(|path| self.0.get(&path))
        {
            Some(Reference {
                if_impossible: Some(error),
                ..
            }) if !can_be_negative(task, files)? => Err(error.clone()),
            reference => Ok(reference.map(|reference| reference.cost)),
        }
    }
}
