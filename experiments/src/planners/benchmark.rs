//! The cells of a finished benchmark.

use super::cell::Cell;
use super::settings::PlannersManifest;
use super::tasks::BenchmarkTask;
use questlab_workbench::table::{Table, plain};

pub(super) struct Benchmark<'m> {
    pub(super) settings: &'m PlannersManifest,
    pub(super) planners: Vec<String>,
    /// Each task, with one cell for each planner.
    pub(super) rows: Vec<(BenchmarkTask, Vec<Cell>)>,
}

impl Cell {
    pub(super) fn status_text(&self) -> String {
        questlab_workbench::table::name_of(&self.status)
    }
}

impl Benchmark<'_> {
    pub(super) fn cells(&self) -> impl Iterator<Item = (&BenchmarkTask, &String, &Cell)> {
        self.rows.iter().flat_map(|(task, cells)| {
            self.planners.iter().zip(cells).map(move |(planner, cell)| (task, planner, cell))
        })
    }

    pub(super) fn csv(&self) -> String {
        let mut table = Table::new(
            "domain task planner status cost cpu_seconds wall_seconds peak_bytes exit_code note"
                .split(' '),
        );
        for (task, planner, cell) in self.cells() {
            let names =
                [task.domain.clone(), task.name.clone(), planner.clone(), cell.status_text()];
            let usage = &cell.usage;
            let figures = [
                cell.cost,
                Some(usage.cpu_seconds),
                Some(usage.wall_seconds),
                Some(usage.peak_bytes as f64),
                usage.exit_code.map(f64::from),
            ];
            table.push(names.into_iter().chain(figures.map(plain)).chain([cell.note.clone()]));
        }
        table.csv()
    }
}
