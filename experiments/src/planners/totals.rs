//! Each quest library as a hierarchy, against its flat task.

use super::benchmark::{Benchmark, Row};
use super::task::Form;
use super::verdict::Status;
use crate::winner::Winner;
use questlab_pddl::tidy;
use questlab_workbench::table::{Table, fixed, name_of};
use serde::Serialize;

/// One planner on all tasks of one form.
#[derive(Serialize)]
pub(super) struct Total {
    tasks: usize,
    solved: usize,
    cpu_seconds: f64,
    /// Whether together they tell the whole story, within the time limit of one task.
    is_complete: bool,
}

/// One planner on one library. A form that it does not read has no total.
#[derive(Serialize)]
pub(super) struct Totals<'b> {
    library: &'b str,
    planner: &'b str,
    flat: Option<Total>,
    quests: Option<Total>,
    hddl: Option<Total>,
    /// `None` unless it had both a flat form and another.
    winner: Option<Winner>,
}

impl Total {
    fn seconds(&self) -> Option<f64> {
        self.is_complete.then_some(self.cpu_seconds)
    }

    fn text(&self) -> String {
        match self.seconds() {
            Some(seconds) => fixed(seconds, 3),
            None if self.solved < self.tasks => format!("{} of {} solved", self.solved, self.tasks),
            None => format!("incomplete after {}", fixed(self.cpu_seconds, 3)),
        }
    }
}

impl Benchmark<'_> {
    fn total(&self, rows: &[Row], planner: usize, form: Form) -> Option<Total> {
        let story_ends = rows[0].task.library?.story_ends;
        let cells = rows
            .iter()
            .filter(|row| row.task.form == form)
            .map(|row| &row.cells[planner]);
        let cells: Vec<_> = cells
            .filter(|cell| cell.outcome.status != Status::OtherForm)
            .collect();
        let solved = cells.iter().filter(|cell| cell.is_solved()).count();
        let cpu_seconds = tidy(cells.iter().map(|cell| cell.seconds()).sum());
        let adds_up = form != Form::Quests || story_ends && cpu_seconds <= self.settings.seconds();
        let is_complete = solved == cells.len() && adds_up;
        (!cells.is_empty()).then_some(Total {
            tasks: cells.len(),
            solved,
            cpu_seconds,
            is_complete,
        })
    }

    pub(super) fn totals(&self) -> Vec<Totals<'_>> {
        let mut all = Vec::new();
        let domains = self.rows.chunk_by(|a, b| a.task.domain == b.task.domain);
        for rows in domains.filter(|rows| rows[0].task.library.is_some()) {
            for (position, planner) in self.planners.iter().enumerate() {
                let [flat, quests, hddl] = [Form::Pddl, Form::Quests, Form::Hddl]
                    .map(|form| self.total(rows, position, form));
                let hierarchy = quests
                    .iter()
                    .chain(&hddl)
                    .filter_map(Total::seconds)
                    .reduce(f64::min);
                let winner = (flat.as_ref())
                    .filter(|_| quests.is_some() || hddl.is_some())
                    .map(|flat| Winner::of(flat.seconds(), hierarchy));
                all.push(Totals {
                    library: &rows[0].task.domain,
                    planner,
                    flat,
                    quests,
                    hddl,
                    winner,
                });
            }
        }
        all
    }
}

pub(super) fn table(all: &[Totals<'_>]) -> Table {
    let mut table = Table::new([
        "library",
        "planner",
        "flat",
        "its quests",
        "as HDDL",
        "winner",
    ]);
    for Totals {
        library,
        planner,
        flat,
        quests,
        hddl,
        winner,
    } in all
    {
        let forms =
            [flat, quests, hddl].map(|total| total.as_ref().map_or("-".into(), Total::text));
        let winner = winner.as_ref().map_or("-".into(), name_of);
        table.push(
            [library.to_string(), planner.to_string()]
                .into_iter()
                .chain(forms)
                .chain([winner]),
        );
    }
    table
}
