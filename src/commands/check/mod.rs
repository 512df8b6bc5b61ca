mod findings;

use crate::cli::{Exit, ExplainLimit, GroundLimit, Output, Reading, is_toml, parse_duration};
use findings::{Phase, Progress};
use questlab::domains::Space;
use questlab::pddl::{Diagnostic, Error, Model, Severity, Source, Task};
use questlab::personas::Personas;
use questlab::search::planner::{Limits, Outcome, Preset, Strategy};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Report every problem in a domain, a task or a space, and explain a task that has no plan
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab check domain.pddl problem.pddl --personas personas.toml\n  questlab check my-space"
)]
pub(crate) struct Check {
    /// A PDDL domain, or a space: its folder, a file of it, or a bundled name
    domain: PathBuf,
    /// The PDDL problem file
    problem: Option<PathBuf>,
    /// Check this persona file too
    #[arg(long, value_name = "FILE")]
    personas: Option<PathBuf>,
    /// Exit 1 if there is any warning
    #[arg(long)]
    strict: bool,
    /// Stop after this long, in whatever phase [default: 5s for the search alone]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    explanation: ExplainLimit,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    ground: GroundLimit,
}

/// The space that a path is, or is a file of.
fn space_at(path: &Path) -> Option<&Path> {
    let is_fragment = || {
        Source::read(path).is_ok_and(|source| source.text().to_lowercase().contains("(fragment "))
    };
    if path.is_dir() || (!path.exists() && path.extension().is_none()) {
        Some(path)
    } else if is_toml(path) || is_fragment() {
        let folder = path.ancestors().skip(1).find(|folder| folder.join("space.toml").is_file());
        folder.map(|folder| if folder.as_os_str().is_empty() { Path::new(".") } else { folder })
    } else {
        None
    }
}

impl Check {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let progress = Progress::start(self.time_limit, self.ground.options(), output, self.strict);
        let result = match space_at(&self.domain).filter(|_| self.problem.is_none()) {
            Some(space) => self.check_space(space, &progress),
            None => self.check_task(&progress),
        };
        Ok(progress.finish(result))
    }

    fn check_space(&self, path: &Path, progress: &Progress) -> Result<(), Error> {
        let mut space = Space::open(path)?;
        let is_personas =
            self.domain.is_file() && is_toml(&self.domain) && !self.domain.ends_with("space.toml");
        if let Some(personas) = self.personas.as_ref().or(is_personas.then_some(&self.domain)) {
            space = space.with_personas(&Source::read(personas)?)?;
        }
        let warnings: Vec<_> = space.warnings().cloned().collect();
        progress.begin_lints(warnings.clone());
        progress.end_lints([warnings, space.lints(&progress.options)?].concat(), Phase::Done);
        Ok(())
    }

    fn check_task(&self, progress: &Progress) -> Result<(), Error> {
        if is_toml(&self.domain) {
            let alone = Diagnostic::error("a persona file is checked against its world")
                .in_file(self.domain.display().to_string());
            return Err(alone.with_help("run `check DOMAIN PROBLEM --personas FILE`").into());
        }
        let domain = self.reading.source(&self.domain)?;
        let problem = self.problem.as_ref().map(|path| self.reading.source(path)).transpose()?;
        let read = |lenient: bool| {
            let mut options = self.reading.options();
            options.lenient |= lenient;
            problem.as_ref().map_or_else(
                || Model::read_domain(&domain, &options),
                |problem| Model::read(&domain, problem, &options),
            )
        };
        // Typos should not hide the other problems, so the lints run on the repaired model.
        let (mut errors, mut model) = match read(false) {
            Ok(model) => (model.warnings().to_vec(), model),
            Err(error) => (error.diagnostics().to_vec(), read(true).map_err(|_| error)?),
        };
        let personas = self
            .personas
            .as_ref()
            .map(|path| Personas::read(&Source::read(path)?, &mut model))
            .transpose();
        errors.extend(personas.as_ref().err().into_iter().flat_map(Error::diagnostics).cloned());
        let formulas =
            personas.ok().flatten().map(|personas| personas.formulas()).unwrap_or_default();
        let line =
            |found: &Diagnostic| found.location().map(|place| (place.file.clone(), place.line));
        let at_fault: Vec<_> =
            errors.iter().filter(|found| found.severity() == Severity::Error).map(line).collect();
        // Freeing a large model would take a noticeable share of the time, and the process is ending.
        let model = &*Box::leak(Box::new(model));
        progress.begin_lints(errors.clone());
        let lints = model.lints(&formulas, &progress.options).into_iter();
        errors.extend(lints.filter(|lint| !at_fault.contains(&line(lint))));
        let next =
            if at_fault.is_empty() && problem.is_some() { Phase::Search } else { Phase::Done };
        if progress.end_lints(errors, next) == Phase::Search {
            self.look_for_plan(model, progress)?;
        }
        Ok(())
    }

    fn look_for_plan(&self, model: &Model, progress: &Progress) -> Result<(), Error> {
        let task = &*Box::leak(Box::new(Task::ground(model, &[], &progress.options)?));
        let mut limits = Limits::default();
        limits.deadline = Some(progress.search_deadline());
        match Strategy::new(Preset::First, task, 1).run(task, &limits, |_| {})?.outcome {
            Outcome::Solved(plan) => progress.solved(plan.steps.len()),
            Outcome::Unsolvable => {
                progress.unsolvable(|options| self.explanation.explain(model, options))
            }
            _ => {}
        }
        Ok(())
    }
}
