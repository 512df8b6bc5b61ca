use crate::cli::{Exit, ExplainLimit, GroundLimit, Output, Reading, is_toml, parse_duration};
use questlab::domains::Space;
use questlab::pddl::{Diagnostic, Error, Explanation, Model, Severity, Source, Task};
use questlab::personas::Personas;
use questlab::search::planner::{Limits, Outcome, Preset, Strategy};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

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
    /// How long to look for a plan
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = parse_duration)]
    time_limit: Duration,
    #[command(flatten)]
    explanation: ExplainLimit,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    ground: GroundLimit,
}

#[derive(Default)]
struct Findings {
    diagnostics: Vec<Diagnostic>,
    status: Option<&'static str>,
    verdict: String,
    explanation: Option<Explanation>,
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
        let mut findings = Findings::default();
        let result = match space_at(&self.domain).filter(|_| self.problem.is_none()) {
            Some(space) => self.check_space(space, &mut findings),
            None => self.check_task(&mut findings),
        };
        let Findings { mut diagnostics, status, verdict, explanation } = findings;
        diagnostics
            .splice(0..0, result.as_ref().err().into_iter().flat_map(Error::diagnostics).cloned());
        let errors = diagnostics.iter().filter(|found| found.severity() == Severity::Error).count();
        let exit = match &result {
            Err(error) => Exit::of(error).0,
            Ok(()) if status == Some("unsolvable") => Exit::Unsolvable,
            Ok(()) if self.strict && !diagnostics.is_empty() => Exit::CheckFailed,
            Ok(()) => Exit::Success,
        };
        let listed: String = diagnostics.iter().map(|found| format!("{found}\n\n")).collect();
        let explained = explanation.as_ref().map(Explanation::to_string).unwrap_or_default();
        let text = format!(
            "{listed}{explained}Errors: {errors}. Warnings: {}.{verdict}\n",
            diagnostics.len() - errors
        );
        Ok(output.finish(
            exit,
            &json!({ "diagnostics": diagnostics, "status": status, "explanation": explanation }),
            text,
        ))
    }

    fn check_space(&self, path: &Path, findings: &mut Findings) -> Result<(), Error> {
        let mut space = Space::open(path)?;
        let is_personas =
            self.domain.is_file() && is_toml(&self.domain) && !self.domain.ends_with("space.toml");
        if let Some(personas) = self.personas.as_ref().or(is_personas.then_some(&self.domain)) {
            space = space.with_personas(&Source::read(personas)?)?;
        }
        findings.diagnostics.extend(space.warnings().cloned());
        findings.diagnostics.extend(space.lints(&self.ground.options())?);
        Ok(())
    }

    fn check_task(&self, findings: &mut Findings) -> Result<(), Error> {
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
        let lints = model.lints(&formulas, &self.ground.options()).into_iter();
        findings.diagnostics = Error::check(
            errors
                .into_iter()
                .chain(lints.filter(|lint| !at_fault.contains(&line(lint))))
                .collect(),
        )?;
        if problem.is_some() { self.look_for_plan(&model, findings) } else { Ok(()) }
    }

    fn look_for_plan(&self, model: &Model, findings: &mut Findings) -> Result<(), Error> {
        let task = Task::ground(model, &[], &self.ground.options())?;
        let mut limits = Limits::default();
        limits.deadline = Some(Instant::now() + self.time_limit);
        let (status, verdict) = match Strategy::new(Preset::First, &task, 1)
            .run(&task, &limits, |_| {})?
            .outcome
        {
            Outcome::Solved(plan) => {
                ("solved", format!(" The task has a plan of length {}.", plan.steps.len()))
            }
            Outcome::Unsolvable => {
                findings.explanation = self.explanation.explain(model, self.ground.options());
                ("unsolvable", " The task is unsolvable.".into())
            }
            _ => (
                "out-of-time",
                " Whether the task has a plan is not known: `--time-limit` allows a longer search."
                    .into(),
            ),
        };
        (findings.status, findings.verdict) = (Some(status), verdict);
        Ok(())
    }
}
