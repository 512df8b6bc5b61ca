//! The `planners` kind: what the runner calls.

use super::grid::Grid;
use super::patterns::{MEASURED, Patterns};
use super::planner::BenchmarkedPlanner;
use super::references::References;
use super::scores::Score;
use super::settings::{NAME, PlannersManifest};
use super::tasks;
use crate::experiment::{
    BadSetting, Experiment, Headline, Input, Job, Kind, Progress, Results, anchor, each_once,
    to_table, within,
};
use crate::snapshot::Snapshot;
use crate::worlds::anchor_space;
use questlab_pddl::{Diagnostic, Error};
use questlab_quests::Scores;
use std::path::{Path, PathBuf};

const HEADLINES: &[Headline] = &[Headline {
    label: "tasks that the first planner solves",
    pointer: "/planners/0/solved",
}];

pub(crate) const KIND: Kind = Kind {
    is_benchmark: true,
    ..Kind::of::<PlannersManifest>(NAME, HEADLINES)
};

impl Experiment for PlannersManifest {
    fn settings(&self) -> toml::Table {
        to_table(self)
    }

    fn anchor_paths(&mut self, folder: &Path) {
        for task in self
            .tasks
            .iter_mut()
            .filter(|task| !task.starts_with(tasks::BUNDLED))
        {
            match tasks::as_world(task).filter(|_| !folder.join(&*task).exists()) {
                Some((mut space, genome)) => {
                    anchor_space(&mut space, folder);
                    *task = format!("{space}:{genome}");
                }
                None => anchor(task, folder),
            }
        }
        for program in self
            .program
            .iter_mut()
            .filter(|program| program.contains('/'))
            .chain(&mut self.program_library)
        {
            anchor(program, folder);
        }
        let depends = self
            .planners
            .iter_mut()
            .flat_map(|planner| &mut planner.depends);
        for path in depends.chain(&mut self.reference_costs) {
            anchor(path, folder);
        }
        // A planner runs in a folder of its own, where a relative path would find nothing.
        for (position, word) in self
            .planners
            .iter_mut()
            .flat_map(|planner| planner.command.iter_mut().enumerate())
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
            return Err(BadSetting(
                "time_limit",
                "be a time above 0, such as 10s or 5m".into(),
            ));
        } else if self.mebibytes() == 0 {
            return Err(BadSetting(
                "memory_limit",
                "be a size such as 500M or 4G".into(),
            ));
        }
        each_once("tasks", &self.tasks)?;
        Scores::default()
            .with(&self.scores)
            .map_err(|fault| BadSetting("scores", format!("be valid: {}", fault.message())))?;
        self.planners
            .iter()
            .find_map(BenchmarkedPlanner::fault)
            .map_or(Ok(()), |fault| Err(BadSetting("planners", fault)))?;
        let names: Vec<_> = self
            .entrants()
            .iter()
            .map(BenchmarkedPlanner::label)
            .collect();
        each_once("planners", &names).map_err(|_| {
            BadSetting(
                "planners",
                "list one or more, each with its own `name`".into(),
            )
        })?;
        let patterns = Patterns::new(&self.patterns)?;
        let attributes: Vec<_> = MEASURED.into_iter().chain(patterns.names()).collect();
        if let Some(table) = self
            .tables
            .iter()
            .find(|it| !attributes.contains(&&*it.attribute))
        {
            let known = attributes.join(", ");
            return Err(BadSetting(
                "tables",
                format!("each show one of {known}, and not `{}`", table.attribute),
            ));
        }
        for plot in &self.plots {
            if !attributes.contains(&&*plot.attribute) {
                let known = attributes.join(", ");
                return Err(BadSetting(
                    "plots",
                    format!("each show one of {known}, and not `{}`", plot.attribute),
                ));
            } else if let Some(unknown) = [&plot.x, &plot.y]
                .into_iter()
                .find(|it| !names.contains(it))
            {
                return Err(BadSetting(
                    "plots",
                    format!(
                        "each name two of `{}`, and not `{unknown}`",
                        names.join("`, `")
                    ),
                ));
            }
        }
        Ok(())
    }

    fn inputs(&self) -> Vec<Input> {
        self.tasks
            .iter()
            .map(|entry| Input::hashed_by(entry, tasks::hash_tasks))
            .collect()
    }

    fn dependencies(&self) -> Vec<PathBuf> {
        let programs = self
            .entrants()
            .into_iter()
            .flat_map(|planner| self.programs_of(&planner));
        programs
            .chain(self.reference_costs.iter().map(PathBuf::from))
            .collect()
    }

    fn validate(&self, files: &Snapshot) -> Result<(), Error> {
        References::read(files, &self.reference_costs).map(drop)
    }

    fn run(&self, job: &Job<'_>) -> Result<Results, Error> {
        let benchmark = Grid::new(self, job.files())?.run(job)?;
        let scores = benchmark.scores();
        for (planner, score) in self.entrants().iter().zip(&scores) {
            if let Some(warning) = unseen_plans(planner, score) {
                job.warn(&warning);
            }
        }
        Ok(benchmark.results(&scores))
    }

    fn parts(&self, files: &Snapshot) -> Result<Vec<String>, Error> {
        let grid = Grid::new(self, files)?;
        let pairs = grid
            .tasks
            .iter()
            .flat_map(|task| (0..grid.planners.len()).map(move |planner| (planner, task)));
        pairs
            .map(|(planner, task)| grid.key(planner, task, files))
            .collect()
    }

    fn run_part(&self, position: usize, job: &Job<'_>) -> Result<(), Error> {
        let grid = Grid::new(self, job.files())?;
        let count = grid.planners.len();
        grid.tasks.get(position / count).map_or(Ok(()), |task| {
            grid.cell(position % count, task, job).map(drop)
        })
    }
}

fn unseen_plans(planner: &BenchmarkedPlanner, score: &Score) -> Option<Diagnostic> {
    let is_unseen = score.solved == 0
        && !planner.command.is_empty()
        && !planner.command.concat().contains("{plan}");
    is_unseen.then(|| {
        Diagnostic::warning(format!(
            "`{}` solved nothing, and its command has no `{{plan}}`",
            score.name
        ))
        .with_help("a plan counts only if it is written to that file, or to sas_plan")
    })
}
