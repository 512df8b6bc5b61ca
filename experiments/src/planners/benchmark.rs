//! The cells of a finished benchmark, judged against each other.

use super::patterns::MEASURED;
use super::settings::PlannersManifest;
use super::task::BenchmarkTask;
use super::verdict::{CellResult, Status};
use indexmap::IndexMap;
use questlab_workbench::table::{Table, name_of, plain};

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Cell {
    #[serde(flatten)]
    pub(super) outcome: CellResult,
    /// What the patterns found in its log.
    #[serde(default)]
    pub(super) statistics: IndexMap<String, f64>,
    /// Where its log and its plans are, within the run folder.
    #[serde(default)]
    pub(super) folder: String,
    #[serde(skip)]
    pub(super) claims_optimal: bool,
}

/// A task, with one cell for each planner.
pub(super) struct Row {
    pub(super) task: BenchmarkTask,
    pub(super) reference_cost: Option<f64>,
    pub(super) cells: Vec<Cell>,
}

pub(super) struct Benchmark<'m> {
    pub(super) settings: &'m PlannersManifest,
    pub(super) planners: Vec<String>,
    /// The names of the patterns.
    pub(super) statistics: Vec<String>,
    pub(super) rows: Vec<Row>,
    /// Pairs of planners to compare, the earlier first.
    pub(super) comparisons: Vec<[usize; 2]>,
}

impl Cell {
    pub(super) fn status_text(&self) -> String {
        name_of(&self.outcome.status)
    }

    pub(super) fn is_solved(&self) -> bool {
        self.outcome.status == Status::Solved
    }

    pub(super) fn was_run(&self) -> bool {
        !matches!(self.outcome.status, Status::OtherForm | Status::NotRun)
    }

    /// The value in a column of numbers.
    pub(super) fn attribute(&self, name: &str) -> Option<f64> {
        let usage = &self.outcome.usage;
        match name {
            "cost" => self.outcome.cost,
            "metric" => self.outcome.metric,
            "cpu_seconds" => Some(usage.cpu_seconds),
            "wall_seconds" => Some(usage.wall_seconds),
            "peak_bytes" => Some(usage.peak_bytes as f64),
            "exit_code" => usage.exit_code.map(f64::from),
            "first_plan_seconds" => usage.first_plan_seconds,
            _ => self.statistics.get(name).copied(),
        }
    }
}

impl Row {
    /// The loss of the best valid plan, and the first planner that has it.
    pub(super) fn best(&self) -> Option<(f64, usize)> {
        let cells = self.cells.iter().enumerate();
        let losses = cells.filter_map(|(planner, cell)| Some((cell.outcome.loss()?, planner)));
        losses.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Marks the claims that another planner's plan refutes.
    pub(super) fn cross_check(&mut self, planners: &[String]) {
        let Some((best, witness)) = self.best() else {
            return;
        };
        let figure = self.cells[witness].outcome.figure_text();
        for Cell {
            outcome,
            claims_optimal,
            ..
        } in &mut self.cells
        {
            let claim = match outcome.loss() {
                None if outcome.status == Status::Unsolvable => "there is no plan".into(),
                Some(loss) if *claims_optimal && loss > best + 1e-9 => {
                    format!("{} is the best", outcome.figure_text())
                }
                _ => continue,
            };
            outcome.status = Status::Wrong;
            outcome.note = format!(
                "it says that {claim}, but {} has a plan of {figure}",
                planners[witness]
            );
        }
    }
}

impl Benchmark<'_> {
    pub(super) fn cells(&self) -> impl Iterator<Item = (&BenchmarkTask, &String, &Cell)> {
        self.rows.iter().flat_map(|Row { task, cells, .. }| {
            self.planners
                .iter()
                .zip(cells)
                .map(move |(planner, cell)| (task, planner, cell))
        })
    }

    pub(super) fn csv(&self) -> String {
        // New columns come after `note`, where scripts that count columns do not meet them.
        let (early, late) = MEASURED.split_at(5);
        let late: Vec<_> = late
            .iter()
            .copied()
            .chain(self.statistics.iter().map(String::as_str))
            .collect();
        let mut table = Table::new(
            [
                &["domain", "task", "planner", "status"],
                early,
                &["note"],
                &late,
                &["folder"],
            ]
            .concat(),
        );
        for (task, planner, cell) in self.cells() {
            let figures = |names: &[&str]| {
                names
                    .iter()
                    .map(|name| plain(cell.attribute(name)))
                    .collect()
            };
            let names = vec![
                task.domain.clone(),
                task.name.clone(),
                planner.clone(),
                cell.status_text(),
            ];
            let note = vec![cell.outcome.note.clone()];
            table.push(
                [
                    names,
                    figures(early),
                    note,
                    figures(&late),
                    vec![cell.folder.clone()],
                ]
                .concat(),
            );
        }
        table.csv()
    }
}
