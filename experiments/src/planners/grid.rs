//! Fills the cells of a benchmark, from the cache or by running them.

use super::benchmark::{Benchmark, Cell, Row};
use super::cell::LOG;
use super::patterns::Patterns;
use super::planner::BenchmarkedPlanner;
use super::references::References;
use super::settings::PlannersManifest;
use super::task::BenchmarkTask;
use super::{libraries, tasks};
use crate::experiment::cache::CACHE;
use crate::experiment::{Job, Progress};
use crate::snapshot::Snapshot;
use questlab_pddl::{Diagnostic, Error};
use questlab_quests::Scores;
use questlab_search::parallel;

/// The cells to fill, task by task.
pub(super) struct Grid<'m> {
    settings: &'m PlannersManifest,
    /// Each with its key.
    pub(super) planners: Vec<(BenchmarkedPlanner, String)>,
    pub(super) tasks: Vec<BenchmarkTask>,
    patterns: Patterns,
}

impl<'m> Grid<'m> {
    pub(super) fn new(settings: &'m PlannersManifest, files: &Snapshot) -> Result<Self, Error> {
        let keyed = |planner: &BenchmarkedPlanner| {
            Ok((planner.clone(), settings.planner_key(planner, files)?))
        };
        let entrants = settings.entrants();
        let mut found = tasks::find(files, &settings.tasks)?;
        let player = Scores::default().with(&settings.scores)?;
        for (name, library) in &found.libraries {
            let is_wanted = |form| {
                entrants
                    .iter()
                    .any(|planner| planner.reads_libraries_as(form))
            };
            found
                .tasks
                .extend(libraries::tasks_of(name, library, player, is_wanted)?);
        }
        Ok(Self {
            settings,
            planners: entrants.iter().map(keyed).collect::<Result<_, Error>>()?,
            tasks: found.tasks,
            patterns: Patterns::new(&settings.patterns).map_err(|bad| Diagnostic::error(bad.1))?,
        })
    }

    pub(super) fn key(
        &self,
        planner: usize,
        task: &BenchmarkTask,
        files: &Snapshot,
    ) -> Result<String, Error> {
        let (planner, key) = &self.planners[planner];
        self.settings.cell_key(
            if planner.reads(task) {
                key
            } else {
                "another form"
            },
            task,
            files,
        )
    }

    pub(super) fn cell(
        &self,
        planner: usize,
        task: &BenchmarkTask,
        job: &Job<'_>,
    ) -> Result<Cell, Error> {
        let key = self.key(planner, task, job.files())?;
        let planner = &self.planners[planner].0;
        let piece = job.shelve(&key, || self.settings.run_cell(planner, task, job.files()))?;
        let log = piece
            .files
            .iter()
            .find(|(name, _)| name == LOG)
            .map_or("", |(_, log)| log);
        Ok(Cell {
            outcome: piece.result,
            statistics: self.patterns.read(log),
            folder: format!("{CACHE}/{key}"),
            claims_optimal: planner
                .optimal
                .unwrap_or_else(|| log.contains("\"optimal\": true")),
        })
    }

    pub(super) fn run(self, job: &Job<'_>) -> Result<Benchmark<'m>, Error> {
        let planners: Vec<_> = self
            .planners
            .iter()
            .map(|(planner, _)| planner.label())
            .collect();
        let references = References::read(job.files(), &self.settings.reference_costs)?;
        let cost_of = |task| references.cost_of(task, job.files());
        let reference_costs = self
            .tasks
            .iter()
            .map(cost_of)
            .collect::<Result<Vec<_>, _>>()?;
        job.start("planning", self.tasks.len() * planners.len());
        let row = |(task, reference_cost): (&BenchmarkTask, _)| {
            let cell = |planner| self.cell(planner, task, job).inspect(|_| job.advance());
            let cells = (0..planners.len()).map(cell).collect::<Result<_, _>>()?;
            let mut row = Row {
                task: task.clone(),
                reference_cost,
                cells,
            };
            row.cross_check(&planners);
            Ok(row)
        };
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.settings.jobs)
            .build();
        let pool =
            pool.map_err(|cause| Diagnostic::error(format!("cannot start threads: {cause}")))?;
        let rows =
            pool.install(|| parallel::try_map(self.tasks.iter().zip(reference_costs), row))?;
        let statistics = self.patterns.names().map(String::from).collect();
        Ok(Benchmark {
            settings: self.settings,
            planners,
            statistics,
            rows,
            comparisons: Vec::new(),
        })
    }
}
