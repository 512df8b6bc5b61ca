//! What `check` has found so far, and the clock that makes it say so when the time runs out.

use crate::cli::{Exit, Output, Watchdog};
use questlab::pddl::{Diagnostic, Error, ErrorKind, Explanation, GroundOptions, Severity};
use serde_json::json;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// Without a limit from the user, this one holds for the search alone. The other phases have
/// limits on size, which give the same answer on every machine.
const DEFAULT_TIME: Duration = Duration::from_secs(5);
/// After the limit, the work has this long to stop by itself.
const GRACE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Phase {
    #[default]
    Reading,
    Lints,
    Search,
    Done,
}

#[derive(Default)]
struct Findings {
    phase: Phase,
    diagnostics: Vec<Diagnostic>,
    status: Option<&'static str>,
    verdict: String,
    explanation: Option<Explanation>,
}

impl Findings {
    /// Says what was left undone. Returns whether the files were at least read.
    fn cut_short(&mut self) -> bool {
        let undone = match self.phase {
            Phase::Reading => "The files were not read in time",
            Phase::Lints => "Not every lint was tried",
            Phase::Search => "Whether the task has a plan is not known",
            Phase::Done => return true,
        };
        self.status = Some("out-of-time");
        self.verdict = format!(" {undone}: `--time-limit` allows longer.");
        self.phase != Phase::Reading
    }

    fn report(&mut self, output: Output, is_strict: bool) -> Exit {
        let was_read = self.cut_short();
        let Self { diagnostics, status, verdict, explanation, .. } = &*self;
        let exit = match Error::check(diagnostics.clone()) {
            Err(error) => Exit::of(&error).0,
            Ok(_) if !was_read => Exit::OutOfTime,
            Ok(_) if *status == Some("unsolvable") => Exit::Unsolvable,
            Ok(_) if is_strict && !diagnostics.is_empty() => Exit::CheckFailed,
            // Only a finished pass shows that there is no warning.
            Ok(_) if is_strict && self.phase == Phase::Lints => Exit::OutOfTime,
            Ok(_) => Exit::Success,
        };
        let errors = diagnostics.iter().filter(|found| found.severity() == Severity::Error).count();
        let listed: String = diagnostics.iter().map(|found| format!("{found}\n\n")).collect();
        let explained = explanation.as_ref().map(Explanation::to_string).unwrap_or_default();
        let warnings = diagnostics.len() - errors;
        output.finish(
            exit,
            &json!({ "diagnostics": diagnostics, "status": status, "explanation": explanation }),
            format!("{listed}{explained}Errors: {errors}. Warnings: {warnings}.{verdict}\n"),
        )
    }
}

pub(super) struct Progress {
    findings: Arc<Mutex<Findings>>,
    output: Output,
    is_strict: bool,
    /// With the user's deadline.
    pub(super) options: GroundOptions,
    watchdog: Watchdog,
}

fn lock(findings: &Mutex<Findings>) -> MutexGuard<'_, Findings> {
    findings.lock().expect("no holder panics")
}

impl Progress {
    pub(super) fn start(
        limit: Option<Duration>,
        mut options: GroundOptions,
        output: Output,
        is_strict: bool,
    ) -> Self {
        let findings = Arc::<Mutex<Findings>>::default();
        options.deadline = limit.map(|limit| Instant::now() + limit);
        let watched = Arc::clone(&findings);
        let last_moment = options.deadline.map(|deadline| deadline + GRACE);
        let watchdog =
            Watchdog::timer(last_moment, move || lock(&watched).report(output, is_strict));
        Self { findings, output, is_strict, options, watchdog }
    }

    /// When a search that starts now must stop.
    pub(super) fn search_deadline(&self) -> Instant {
        self.options.deadline.unwrap_or_else(|| Instant::now() + DEFAULT_TIME)
    }

    /// The files are read, with these slips.
    pub(super) fn begin_lints(&self, diagnostics: Vec<Diagnostic>) {
        let mut findings = lock(&self.findings);
        findings.phase = Phase::Lints;
        findings.diagnostics = diagnostics;
    }

    /// Goes on to `next`, unless the lints ran out of time. Returns the phase that it is then in.
    pub(super) fn end_lints(&self, diagnostics: Vec<Diagnostic>, next: Phase) -> Phase {
        let mut findings = lock(&self.findings);
        findings.diagnostics = diagnostics;
        if self.options.deadline.is_none_or(|deadline| Instant::now() < deadline) {
            findings.phase = next;
        }
        findings.phase
    }

    pub(super) fn solved(&self, steps: usize) {
        let mut findings = lock(&self.findings);
        findings.phase = Phase::Done;
        findings.status = Some("solved");
        findings.verdict = format!(" The task has a plan of length {steps}.");
    }

    pub(super) fn unsolvable(&self, explain: impl FnOnce(GroundOptions) -> Option<Explanation>) {
        let mut findings = lock(&self.findings);
        findings.phase = Phase::Done;
        findings.status = Some("unsolvable");
        findings.verdict = " The task is unsolvable.".into();
        drop(findings);
        let explanation = explain(self.options.clone());
        lock(&self.findings).explanation = explanation;
    }

    pub(super) fn finish(self, result: Result<(), Error>) -> Exit {
        drop(self.watchdog);
        let mut findings = lock(&self.findings);
        if let Some(error) = result.err().filter(|error| error.kind() != ErrorKind::OutOfTime) {
            findings.phase = Phase::Done;
            findings.diagnostics.splice(0..0, error.diagnostics().iter().cloned());
        }
        findings.report(self.output, self.is_strict)
    }
}
