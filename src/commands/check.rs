use crate::cli::{
    Exit, ExplainLimit, GroundLimit, Output, Reading, Watchdog, advised, explanation_advice,
    note_all, note_unexplained, parse_duration,
};
use questlab_analysis::Explanation;
use questlab_pddl::{Diagnostic, Disk, Error, Files, Severity, counted};
use questlab_search::planner::Limits;
use questlab_workbench::{
    CheckReport, CheckRequest, Phase, PlanStatus, Subject, check, motive_lines,
};
use serde_json::json;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// After the limit, the work has this long to stop by itself.
const GRACE: Duration = Duration::from_millis(100);

/// Report every problem in a domain, a task or a space, and explain a task that has no plan
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab check domain.pddl problem.pddl --personas personas.toml\n  questlab check my-space"
)]
pub(crate) struct Check {
    /// A PDDL or HDDL domain, or a space: its folder, a file of it, or a bundled name
    domain: PathBuf,
    /// The problem file
    problem: Option<PathBuf>,
    /// Check this persona file too
    #[arg(long, value_name = "FILE")]
    personas: Option<PathBuf>,
    /// Exit 1 if there is any warning
    #[arg(long)]
    strict: bool,
    /// Stop after this long, in whatever phase [default: a fixed amount of search, about 5s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    explanation: ExplainLimit,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    ground: GroundLimit,
}

fn verdict(report: &CheckReport) -> String {
    if let Some(rules) = report.policy_rules {
        return format!(
            " The task has a strong cyclic policy of {}.",
            counted(rules, "rule")
        );
    }
    let undone = match (report.stopped_in, report.plan_length) {
        (Some(Phase::Reading), _) => "The files were not read in time",
        (Some(Phase::Lints), _) => "Not every lint was tried",
        (Some(_), _) => "Whether the task has a plan is not known",
        (None, Some(length)) => return format!(" The task has a plan of length {length}."),
        (None, None) if report.status.is_some() => return " The task is unsolvable.".into(),
        (None, None) => return String::new(),
    };
    format!(" {undone}: `--time-limit` allows longer.")
}

fn print(report: &CheckReport, output: Output, is_strict: bool) -> Exit {
    let mut report = report.clone();
    report.diagnostics = advised(&report.diagnostics);
    let CheckReport {
        diagnostics,
        status,
        explanation,
        stopped_in,
        ..
    } = &report;
    let exit = match Error::check(diagnostics.clone()) {
        Err(error) => Exit::of(&error).0,
        Ok(_) if *status == Some(PlanStatus::Unsolvable) => Exit::Unsolvable,
        Ok(_) if is_strict && !diagnostics.is_empty() && *stopped_in != Some(Phase::Reading) => {
            Exit::CheckFailed
        }
        Ok(_) if stopped_in.is_some() => status.map_or(Exit::GaveUp, Exit::of_status),
        // A plan settles the task, and the lints could only have added warnings.
        Ok(_) if *status == Some(PlanStatus::Solved) => Exit::Success,
        Ok(_)
            if diagnostics
                .iter()
                .any(|found| found.code() == "lints-skipped") =>
        {
            Exit::GaveUp
        }
        Ok(_) => Exit::Success,
    };
    if let Some(error) = &report.unexplained {
        note_unexplained(error);
    }
    note_all(report.explanation.iter().filter_map(explanation_advice));
    let errors = diagnostics
        .iter()
        .filter(|found| found.severity() == Severity::Error)
        .count();
    let warnings = diagnostics.len() - errors;
    let listed: String = diagnostics
        .iter()
        .map(|found| format!("{found}\n\n"))
        .collect();
    let caveats: String = report
        .caveats
        .iter()
        .map(|caveat| format!("{caveat}\n"))
        .collect();
    let explained = explanation
        .as_ref()
        .map(Explanation::to_string)
        .unwrap_or_default();
    let motives = motive_lines(&report.missing_motives, report.story_with_motives.len());
    let explained = motives
        .iter()
        .fold(explained, |text, line| text + line + "\n");
    let text = format!(
        "{listed}{caveats}{explained}Errors: {errors}. Warnings: {warnings}.{}\n",
        verdict(&report)
    );
    output.finish(exit, &json!(report), text)
}

impl Check {
    fn request(&self) -> Result<CheckRequest, Diagnostic> {
        let mut request = CheckRequest::for_paths(&Disk, &self.domain, self.problem.as_deref())?;
        request.personas = self.personas.clone().or(request.personas);
        request.read = self.reading.options();
        request.ground = self.ground.options();
        request.explain_for = self.explanation.time();
        Ok(request)
    }

    pub(crate) fn run(self, output: Output) -> Exit {
        let is_strict = self.strict;
        let request = match self.request() {
            Ok(request) => request,
            Err(fault) => return print(&CheckReport::refusing(fault), output, is_strict),
        };
        let mut limits = Limits::default();
        limits.deadline = self.time_limit.map(|limit| Instant::now() + limit);
        let so_far = Arc::new(Mutex::new(CheckReport::default()));
        let watched = Arc::clone(&so_far);
        let watchdog = Watchdog::timer(
            limits.deadline.map(|deadline| deadline + GRACE),
            move || {
                print(
                    &watched.lock().expect("no holder panics"),
                    output,
                    is_strict,
                )
            },
        );
        let files: &dyn Files = if matches!(request.subject, Subject::Space(_)) {
            &Disk
        } else {
            &self.reading
        };
        let report = check(&request, files, &limits, |report| {
            so_far.lock().expect("no holder panics").clone_from(report);
        });
        drop(watchdog);
        print(&report, output, is_strict)
    }
}
