//! The `planners` kind: what the runner calls.

use super::Benchmark;
use super::cell::Cell;
use super::settings::{NAME, Planner, PlannersManifest};
use super::tasks::{self, BenchmarkTask};
use crate::experiment::{
    BadSetting, Experiment, FORMAT, Headline, Input, Job, Kind, Progress, Results, anchor,
    each_once, pretty_json, to_table, within,
};
use crate::snapshot::Snapshot;
use crate::worlds::anchor_space;
use questlab_pddl::{Diagnostic, Error};
use questlab_search::in_order;
use rayon::prelude::*;
use serde_json::json;
use std::path::Path;

const HEADLINES: &[Headline] =
    &[Headline { label: "tasks that the first planner solves", pointer: "/planners/0/solved" }];

pub(crate) const KIND: Kind =
    Kind { is_benchmark: true, ..Kind::of::<PlannersManifest>(NAME, HEADLINES) };

impl Experiment for PlannersManifest {
    fn settings(&self) -> toml::Table {
        to_table(self)
    }

    fn anchor_paths(&mut self, folder: &Path) {
        for task in &mut self.tasks {
            match tasks::as_world(task).filter(|_| !folder.join(&*task).exists()) {
                Some((mut space, genome)) => {
                    anchor_space(&mut space, folder);
                    *task = format!("{space}:{genome}");
                }
                None => anchor(task, folder),
            }
        }
        self.program
            .iter_mut()
            .filter(|program| program.contains('/'))
            .for_each(|program| anchor(program, folder));
        // A planner runs in a folder of its own, where a relative path would find nothing.
        for (position, word) in
            self.planners.iter_mut().flat_map(|planner| planner.command.iter_mut().enumerate())
        {
            if (position > 0 || word.contains('/')) && folder.join(&*word).is_file() {
                anchor(word, folder);
            }
        }
    }

    fn check(&self) -> Result<(), BadSetting> {
        within("seed", self.seed, 0..=i64::MAX as u64)?;
        within("jobs", self.jobs, 1..=1024)?;
        if self.seconds() <= 0.0 {
            return Err(BadSetting("time_limit", "be a time above 0, such as 10s or 5m".into()));
        } else if self.mebibytes() == 0 {
            return Err(BadSetting("memory_limit", "be a size such as 500M or 4G".into()));
        }
        each_once("tasks", &self.tasks)?;
        self.planners
            .iter()
            .find_map(Planner::fault)
            .map_or(Ok(()), |fault| Err(BadSetting("planners", fault)))?;
        let names: Vec<_> = self.planners.iter().map(Planner::label).collect();
        each_once("planners", &names).map_err(|_| {
            BadSetting("planners", "list one or more, each with its own `name`".into())
        })
    }

    fn inputs(&self) -> Vec<Input> {
        self.tasks.iter().map(|entry| Input::hashed_by(entry, tasks::hash_tasks)).collect()
    }

    fn run(&self, job: &Job<'_>) -> Result<Results, Error> {
        run(self, job)
    }

    fn parts(&self, files: &Snapshot) -> Result<Vec<String>, Error> {
        Ok((0..tasks::find(files, &self.tasks)?.len() * self.planners.len())
            .map(journal_key)
            .collect())
    }

    fn run_part(&self, position: usize, job: &Job<'_>) -> Result<(), Error> {
        let tasks = tasks::find(job.files(), &self.tasks)?;
        tasks
            .get(position / self.planners.len())
            .map_or(Ok(()), |task| self.cell(position, task, job).map(drop))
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
