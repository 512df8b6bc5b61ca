//! The report of a benchmark. Each of its tables and figures is a file too, to put in a paper.

use super::benchmark::{Benchmark, Cell};
use super::scores::{SLOW_SECONDS, Score};
use super::settings::NAME;
use super::task::BenchmarkTask;
use super::totals;
use super::verdict::Status;
use crate::experiment::{FORMAT, Results, pretty_json, to_table};
use crate::report::{Block, Report, Section, Svg};
use indexmap::IndexMap;
use questlab_workbench::table::{Table, fixed, name_of, plain};
use serde_json::json;
use std::collections::BTreeSet;

/// The files of the tables and figures so far, by their paths in the run folder.
#[derive(Default)]
struct Exhibits(Vec<(String, String)>);

impl Exhibits {
    fn table(&mut self, name: &str, caption: &str, table: Table) -> Block {
        let name = self.fresh("tables", name);
        let mut for_scripts = Table::new(table.columns());
        for row in table.rows() {
            for_scripts.push(row.iter().map(|cell| {
                if cell == "-" {
                    String::new()
                } else {
                    cell.clone()
                }
            }));
        }
        self.0
            .push((format!("tables/{name}.csv"), for_scripts.csv()));
        self.0.push((format!("tables/{name}.tex"), table.latex()));
        Block::table(caption, table)
    }

    /// A name for files in a folder that none has yet. The words may hold a user's text.
    fn fresh(&self, folder: &str, name: &str) -> String {
        let words = name
            .split(|it: char| !it.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty());
        let stem: String = words
            .collect::<Vec<_>>()
            .join("-")
            .to_lowercase()
            .chars()
            .take(100)
            .collect();
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        let is_free = |name: &String| {
            self.0
                .iter()
                .all(|(taken, _)| !taken.starts_with(&format!("{folder}/{name}.")))
        };
        [stem.clone()]
            .into_iter()
            .chain(numbered)
            .find(is_free)
            .expect("the numbers do not end")
    }

    fn figure(&mut self, name: &str, caption: String, svg: Svg) -> Block {
        self.0.push((
            format!("figures/{}.svg", self.fresh("figures", name)),
            svg.0.clone(),
        ));
        Block::Figure(caption, svg)
    }
}

fn score_table(scores: &[Score]) -> Table {
    let mut table = Table::new([
        "planner",
        "solved",
        "invalid",
        "wrong",
        "agile",
        "quality",
        "time ratio",
        "when slow",
        "cost ratio",
    ]);
    for score in scores {
        let counts = [score.solved, score.invalid, score.wrong].map(|count| count.to_string());
        let figures = [
            Some(score.agile),
            Some(score.quality),
            score.time_ratio,
            score.time_ratio_when_slow,
            score.cost_ratio,
        ];
        table.push(
            [score.name.clone()]
                .into_iter()
                .chain(counts)
                .chain(figures.map(|figure| fixed(figure, 2))),
        );
    }
    table
}

/// Times that differ by less than this factor may be noise.
const CLEAR_TIME_RATIO: f64 = 1.25;

/// Who wins: by tasks solved, and among equals by time.
fn winner(scores: &[Score]) -> String {
    let most = scores.iter().map(|score| score.solved).max().unwrap_or(0);
    let mut best: Vec<_> = scores.iter().filter(|score| score.solved == most).collect();
    let time = |score: &Score| score.time_ratio.unwrap_or(f64::NAN);
    best.sort_by(|a, b| time(a).total_cmp(&time(b)));
    let names = || Vec::from_iter(best.iter().map(|score| &*score.name)).join(" and ");
    match best[..] {
        _ if scores.len() < 2 => String::new(),
        _ if most == 0 => "There is no winner. ".into(),
        [only] => format!("{} wins, with the most tasks solved. ", only.name),
        [first, second, ..] if time(second) >= CLEAR_TIME_RATIO * time(first) => {
            format!(
                "{} wins on time: {} solve the most tasks, and the next takes {:.1} times as long. ",
                first.name,
                names(),
                time(second) / time(first)
            )
        }
        _ => format!(
            "There is no clear winner: {} solve the most tasks, in about the same time. ",
            names()
        ),
    }
}

impl Benchmark<'_> {
    pub(super) fn with_planners(&self, first: &[&str]) -> Table {
        Table::new(
            first
                .iter()
                .copied()
                .chain(self.planners.iter().map(String::as_str)),
        )
    }

    pub(super) fn coverage(&self, scores: &[Score]) -> Table {
        let mut domains = IndexMap::<_, Vec<_>>::new();
        for row in &self.rows {
            domains.entry(&row.task.domain).or_default().push(row);
        }
        let mut table = self.with_planners(&["domain", "tasks"]);
        for (domain, rows) in domains {
            let solved = |(planner, score): (usize, &Score)| {
                rows.iter().filter(|row| score.counts(row, planner)).count()
            };
            let counts = [rows.len()]
                .into_iter()
                .chain(scores.iter().enumerate().map(solved));
            table.push(
                [domain.clone()]
                    .into_iter()
                    .chain(counts.map(|count| count.to_string())),
            );
        }
        table
    }

    fn by_task(&self, text: impl Fn(&Cell) -> String) -> Table {
        let mut table = self.with_planners(&["domain", "task"]);
        for row in &self.rows {
            let cell = |cell: &Cell| {
                if cell.is_solved() {
                    text(cell)
                } else {
                    cell.status_text()
                }
            };
            table.push(
                [row.task.domain.clone(), row.task.name.clone()]
                    .into_iter()
                    .chain(row.cells.iter().map(cell)),
            );
        }
        table
    }

    fn task_tables(&self, exhibits: &mut Exhibits) -> Vec<Block> {
        let tables = [
            (
                "costs",
                "The cost of each plan, or its metric where that decides, or why there is none",
                self.by_task(|cell| plain(cell.outcome.figure())),
            ),
            (
                "times",
                "CPU seconds",
                self.by_task(|cell| fixed(cell.seconds(), 3)),
            ),
            (
                "expansions",
                "States expanded",
                self.by_task(|cell| fixed(cell.attribute("expanded"), 0)),
            ),
        ];
        tables
            .map(|(name, caption, table)| exhibits.table(name, caption, table))
            .into()
    }

    fn failures(&self, exhibits: &mut Exhibits) -> Vec<Block> {
        let failed = || {
            self.cells()
                .filter(|(_, _, cell)| cell.was_run() && !cell.is_solved())
        };
        let mut causes = self.with_planners(&["cause"]);
        for status in failed()
            .map(|(_, _, cell)| cell.outcome.status)
            .collect::<BTreeSet<_>>()
        {
            let count = |planner: usize| {
                self.rows
                    .iter()
                    .filter(|row| row.cells[planner].outcome.status == status)
                    .count()
            };
            causes.push(
                [name_of(&status)]
                    .into_iter()
                    .chain((0..self.planners.len()).map(|it| count(it).to_string())),
            );
        }
        let mut faults = Table::new(["planner", "task", "status", "cause", "log and plans"]);
        for (task, planner, cell) in failed() {
            if matches!(
                cell.outcome.status,
                Status::Invalid | Status::Wrong | Status::Unchecked | Status::Crashed
            ) {
                let task = format!("{}/{}", task.domain, task.name);
                faults.push([
                    planner.clone(),
                    task,
                    cell.status_text(),
                    cell.outcome.note.clone(),
                    cell.folder.clone(),
                ]);
            }
        }
        let tables = [
            ("causes", "Tasks not solved, by cause", causes),
            (
                "faults",
                "Crashes, and answers that could not be accepted",
                faults,
            ),
        ];
        let filled = tables
            .into_iter()
            .filter(|(_, _, table)| !table.rows().is_empty());
        filled
            .map(|(name, caption, table)| exhibits.table(name, caption, table))
            .collect()
    }

    fn figures(&self, exhibits: &mut Exhibits) -> Vec<Block> {
        let mut blocks = vec![exhibits.figure(
            "cactus",
            "Tasks solved within a given time".into(),
            self.cactus(),
        )];
        for scatter in self.scatters() {
            let caption = format!("{}: {} against {}", scatter.attribute, scatter.y, scatter.x);
            match self.scatter(&scatter) {
                Some(svg) => blocks.push(exhibits.figure(&caption, caption.clone(), svg)),
                None if self.settings.plots.is_empty() => {}
                None => blocks.push(Block::Text(format!(
                    "{caption}. One of them has no such figure for any task that it solves."
                ))),
            }
        }
        blocks
    }

    /// The tables by domain that were asked for, and the comparisons.
    fn further_sections(&self, exhibits: &mut Exhibits) -> Vec<Section> {
        let mut by_domain = Vec::new();
        for wanted in &self.settings.tables {
            let name = format!("{} {}", wanted.attribute, name_of(&wanted.aggregate));
            by_domain.push(exhibits.table(&name, &wanted.caption(), self.by_domain(wanted)));
        }
        let mut compared = Vec::new();
        for &pair in &self.comparisons {
            let [before, after] = pair.map(|planner| &self.planners[planner]);
            let [summary, changes] = self.comparison(pair);
            let caption = format!(
                "From {before} to {after}. The time ratio is a geometric mean over the tasks that both solve"
            );
            compared.push(exhibits.table("comparison", &caption, summary));
            if !changes.rows().is_empty() {
                compared.push(exhibits.table(
                    "changes",
                    "The tasks whose outcome or cost has changed",
                    changes,
                ));
            }
        }
        let filled = [("By domain", by_domain), ("Comparison", compared)]
            .into_iter()
            .filter(|(_, blocks)| !blocks.is_empty());
        filled
            .map(|(heading, blocks)| Section::main(heading, blocks))
            .collect()
    }

    /// All that is written of it: the summary, the report, and the other files.
    pub(super) fn results(&self, scores: &[Score]) -> Results {
        let cell = |(task, planner, cell): (&BenchmarkTask, _, _)| json!({ "domain": task.domain, "task": task.name, "planner": planner, "result": cell });
        let summary = json!({
            "format": FORMAT,
            "kind": NAME,
            "tasks": self.rows.len(),
            "planners": scores,
            "hierarchies": self.totals(),
            "cells": self.cells().map(cell).collect::<Vec<_>>(),
        });
        let (report, mut files) = self.report(scores);
        files.push(("cells.csv".into(), self.csv()));
        files.push(("coverage.csv".into(), self.coverage(scores).csv()));
        Results {
            settings: to_table(self.settings),
            summary: pretty_json(&summary),
            report,
            files,
        }
    }

    /// With the files of its tables and figures.
    fn report(&self, scores: &[Score]) -> (Report, Vec<(String, String)>) {
        let mut exhibits = Exhibits::default();
        let mut overview = vec![
            exhibits.table("scores", "The competition's scores", score_table(scores)),
            Block::Text(format!(
                "Ratios are geometric means of a planner's CPU time or plan cost over that of {}, on the tasks that both solve. \
                 \"When slow\" keeps the tasks on which it takes {SLOW_SECONDS} s or more.",
                self.planners[0]
            )),
        ];
        for Score {
            name, void_domains, ..
        } in scores.iter().filter(|it| !it.void_domains.is_empty())
        {
            let domains = Vec::from_iter(void_domains.iter().map(String::as_str)).join(", ");
            overview.push(Block::Text(format!("No task of {domains} counts for {name}, since one of its plans there is invalid or wrong.")));
        }
        let coverage = exhibits.table("coverage", "Tasks solved, by domain", self.coverage(scores));
        let mut sections = vec![
            Section::main("Scores", overview),
            Section::main("Coverage", vec![coverage]),
        ];
        sections.extend(self.further_sections(&mut exhibits));
        let totals = self.totals();
        if !totals.is_empty() {
            let caption = "CPU seconds for each library. Its quests count if their story ends, and their sum keeps the time limit";
            let table = exhibits.table("hierarchies", caption, totals::table(&totals));
            sections.push(Section::main("Hierarchies against flat tasks", vec![table]));
        }
        let failures = self.failures(&mut exhibits);
        sections.extend((!failures.is_empty()).then(|| Section::main("Failures", failures)));
        sections.push(Section::detail("Plots", self.figures(&mut exhibits)));
        sections.push(Section::detail("By task", self.task_tables(&mut exhibits)));
        let solved: Vec<_> = scores
            .iter()
            .map(|score| format!("{} solves {}", score.name, score.solved))
            .collect();
        let limits = format!(
            "{} s and {} MiB",
            self.settings.seconds(),
            self.settings.mebibytes()
        );
        let finding = format!(
            "{}Of {} tasks at {limits}, {}.",
            winner(scores),
            self.rows.len(),
            solved.join(", ")
        );
        (
            Report {
                title: "Planner benchmark".into(),
                question:
                    "Which planner solves the most of these tasks within the limits, and how fast?"
                        .into(),
                finding,
                sections,
            },
            exhibits.0,
        )
    }
}
