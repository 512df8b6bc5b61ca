//! A benchmark: planners by tasks, under limits, with every plan validated.

mod cell;
mod report;
mod scores;
mod settings;
mod tasks;

pub(crate) use settings::KIND;
use settings::PlannersManifest;

use crate::experiment::{FORMAT, Job, Progress, Results, pretty_json, to_table};
use cell::Cell;
use questlab_pddl::{Diagnostic, Error};
use questlab_search::in_order;
use questlab_workbench::table::{Table, plain};
use rayon::prelude::*;
use serde_json::json;
use tasks::BenchmarkTask;

struct Benchmark<'m> {
    settings: &'m PlannersManifest,
    planners: Vec<String>,
    /// Each task, with one cell for each planner.
    rows: Vec<(BenchmarkTask, Vec<Cell>)>,
}

impl Cell {
    fn status_text(&self) -> String {
        questlab_workbench::table::name_of(&self.status)
    }
}

impl Benchmark<'_> {
    fn cells(&self) -> impl Iterator<Item = (&BenchmarkTask, &String, &Cell)> {
        self.rows.iter().flat_map(|(task, cells)| {
            self.planners.iter().zip(cells).map(move |(planner, cell)| (task, planner, cell))
        })
    }

    fn csv(&self) -> String {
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

fn journal_key(cell: usize) -> String {
    format!("cell {cell}")
}

impl PlannersManifest {
    /// Cells are numbered task by task.
    fn cell(&self, number: usize, task: &BenchmarkTask, job: &Job<'_>) -> Result<Cell, Error> {
        job.remember(&journal_key(number), || {
            self.run_cell(&self.planners[number % self.planners.len()], task, job.files())
        })
    }
}

fn run(settings: &PlannersManifest, job: &Job<'_>) -> Result<Results, Error> {
    let tasks = tasks::find(job.files(), &settings.tasks)?;
    job.start("planning", tasks.len() * settings.planners.len());
    let row = |(position, task): (usize, BenchmarkTask)| {
        let cell = |planner| {
            settings
                .cell(position * settings.planners.len() + planner, &task, job)
                .inspect(|_| job.advance())
        };
        let cells = (0..settings.planners.len()).map(cell).collect::<Result<_, _>>()?;
        Ok((task, cells))
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(settings.jobs).build();
    let pool = pool.map_err(|cause| Diagnostic::error(format!("cannot start threads: {cause}")))?;
    let rows =
        pool.install(|| in_order(tasks.into_par_iter().enumerate().with_max_len(1).map(row)))?;
    let benchmark = Benchmark {
        settings,
        planners: settings.planners.iter().map(|planner| planner.label()).collect(),
        rows,
    };
    let scores = benchmark.scores();
    for (planner, score) in settings
        .planners
        .iter()
        .zip(&scores)
        .filter(|(planner, score)| score.solved == 0 && !planner.command.is_empty())
    {
        if !planner.command.concat().contains("{plan}") {
            let unseen = Diagnostic::warning(format!(
                "`{}` solved nothing, and its command has no `{{plan}}`",
                score.name
            ));
            job.warn(
                &unseen
                    .with_help("a plan counts only if it is written to that file, or to sas_plan"),
            );
        }
    }
    let cells = benchmark.cells().map(|(task, planner, cell)| json!({ "domain": task.domain, "task": task.name, "planner": planner, "result": cell }));
    let summary = json!({ "format": FORMAT, "kind": "planners", "tasks": benchmark.rows.len(), "planners": scores, "cells": cells.collect::<Vec<_>>() });
    Ok(Results {
        settings: to_table(settings),
        summary: pretty_json(&summary),
        report: benchmark.report(&scores),
        files: vec![
            ("cells.csv".into(), benchmark.csv()),
            ("coverage.csv".into(), benchmark.coverage().csv()),
        ],
    })
}
