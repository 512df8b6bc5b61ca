//! The report of a benchmark.

use super::Benchmark;
use super::cell::Status;
use super::scores::{LEAST_SECONDS, SLOW_SECONDS, Score};
use crate::report::chart::{Axis, Mark, Series, plot};
use crate::report::{Block, Report, Section};
use indexmap::IndexMap;
use plotters::chart::SeriesLabelPosition::{LowerRight, UpperLeft};
use questlab_workbench::table::{Table, fixed};

impl Benchmark<'_> {
    pub(super) fn coverage(&self) -> Table {
        let mut counts = IndexMap::new();
        for (task, cells) in &self.rows {
            let counts = counts.entry(&task.domain).or_insert_with(|| vec![0; 1 + cells.len()]);
            let solved = [true].into_iter().chain(cells.iter().map(|cell| cell.cost.is_some()));
            counts
                .iter_mut()
                .zip(solved)
                .for_each(|(count, is_solved)| *count += usize::from(is_solved));
        }
        let mut table = Table::new(
            ["domain", "tasks"].into_iter().chain(self.planners.iter().map(String::as_str)),
        );
        for (domain, counts) in counts {
            table.push([domain.clone()].into_iter().chain(counts.iter().map(usize::to_string)));
        }
        table
    }

    fn plots(&self) -> Vec<Block> {
        let limit = self.settings.seconds().max(10.0 * LEAST_SECONDS);
        let axis = |label| Axis::logarithmic(label, LEAST_SECONDS..limit);
        let times = |planner: usize| {
            self.rows.iter().map(move |(_, cells)| {
                cells[planner].cost.map(|_| cells[planner].seconds().min(limit))
            })
        };
        let cactus = self.planners.iter().enumerate().map(|(planner, name)| {
            let mut seconds: Vec<_> = times(planner).flatten().chain([limit]).collect();
            seconds.sort_by(f64::total_cmp);
            let steps = seconds
                .windows(2)
                .zip(1_u32..)
                .flat_map(|(span, solved)| [(span[0], solved.into()), (span[1], solved.into())]);
            Series { name: name.clone(), mark: Mark::Line, points: steps.collect() }
        });
        let figure = plot(
            axis("CPU seconds"),
            Axis::counting("tasks solved", self.rows.len()),
            LowerRight,
            &cactus.collect::<Vec<_>>(),
        );
        let mut blocks = vec![Block::Figure("Tasks solved within a given time".into(), figure)];
        for (planner, name) in self.planners.iter().enumerate().skip(1) {
            let points = times(0)
                .zip(times(planner))
                .map(|(x, y)| (x.unwrap_or(limit), y.unwrap_or(limit)))
                .collect();
            let diagonal = Series {
                name: "equal time".into(),
                mark: Mark::Line,
                points: vec![(LEAST_SECONDS, LEAST_SECONDS), (limit, limit)],
            };
            let [x, y] = [&self.planners[0], name].map(|name| format!("CPU seconds of {name}"));
            let [x, y] = [&x, &y].map(|label| Axis::logarithmic(label, LEAST_SECONDS..limit));
            let figure = plot(
                x,
                y,
                UpperLeft,
                &[diagonal, Series { name: "a task".into(), mark: Mark::Dots, points }],
            );
            blocks.push(Block::Figure(
                format!("{name} against {}. An unsolved task is at the limit", self.planners[0]),
                figure,
            ));
        }
        blocks
    }

    pub(super) fn report(&self, scores: &[Score]) -> Report {
        let mut table = Table::new([
            "planner",
            "solved",
            "invalid",
            "agile",
            "quality",
            "time ratio",
            "when slow",
            "cost ratio",
        ]);
        for score in scores {
            let figures = [
                Some(score.agile),
                Some(score.quality),
                score.time_ratio,
                score.time_ratio_when_slow,
                score.cost_ratio,
            ];
            let counts = [score.name.clone(), score.solved.to_string(), score.invalid.to_string()];
            table.push(counts.into_iter().chain(figures.map(|figure| fixed(figure, 2))));
        }
        let ratios = format!(
            "Ratios are geometric means of a planner's CPU time or plan cost over that of {}, on the tasks that both solve. \
             \"When slow\" keeps the tasks on which it takes {SLOW_SECONDS} s or more.",
            self.planners[0]
        );
        let mut sections = vec![
            Section::main(
                "Scores",
                vec![Block::table("The competition's scores", table), Block::Text(ratios)],
            ),
            Section::detail("Time", self.plots()),
            Section::main(
                "Coverage",
                vec![Block::table("Tasks solved, by domain", self.coverage())],
            ),
        ];
        let mut faults = Table::new(["planner", "task", "status", "cause"]);
        for (task, planner, cell) in self.cells() {
            if matches!(cell.status, Status::Invalid | Status::Unchecked | Status::Crashed) {
                faults.push([
                    planner.clone(),
                    format!("{}/{}", task.domain, task.name),
                    cell.status_text(),
                    cell.note.clone(),
                ]);
            }
        }
        if !faults.rows().is_empty() {
            sections.push(Section::main(
                "Faults",
                vec![Block::table("Crashes, and plans that could not be accepted", faults)],
            ));
        }
        let solved: Vec<_> =
            scores.iter().map(|score| format!("{} solves {}", score.name, score.solved)).collect();
        let limits = format!("{} s and {} MiB", self.settings.seconds(), self.settings.mebibytes());
        Report {
            title: "Planner benchmark".into(),
            finding: format!("Of {} tasks at {limits}, {}.", self.rows.len(), solved.join(", ")),
            sections,
        }
    }
}
