//! A project's errors and lints as an editor shows them, each with its place and its fixes.

use super::project::Form;
use super::repair::{self, QuickFix};
use super::{Document, Edit, Place, Project, Workspace};
use crate::{
    Budget, CheckReport, CheckRequest, Phase, PlanStatus, RepairRequest, Subject, TestStatus,
    TestSuite, check, test,
};
use questlab_analysis::Explanation;
use questlab_pddl::{Diagnostic, Location, Mend, Severity, counted};
use questlab_search::planner::Limits;
use std::sync::Arc;

/// A check that nobody asked for must leave the machine usable.
const MAX_GROUND_SIZE: usize = 1_000_000;
const MAX_MEMORY: u64 = 1 << 29;
const MAX_MENDS_SHOWN: usize = 50;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gravity {
    /// The file cannot be used.
    Error,
    /// It may not mean what its author thinks.
    Warning,
    /// Something was not checked.
    Note,
}

/// One problem at one place.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Where.
    pub place: Place,
    /// How much it matters.
    pub gravity: Gravity,
    /// As in a diagnostic.
    pub code: &'static str,
    /// The cause, and then any advice.
    pub message: String,
    /// Further places, each with a label.
    pub related: Vec<(Place, String)>,
    /// The fixes that the check found. [`Workspace::fixes`] has all.
    pub(super) fixes: Vec<QuickFix>,
}

impl Finding {
    fn new(place: Place, gravity: Gravity, code: &'static str, message: impl Into<String>) -> Self {
        Self {
            place,
            gravity,
            code,
            message: message.into(),
            related: Vec::new(),
            fixes: Vec::new(),
        }
    }

    fn of_mend(document: &Arc<Document>, mend: &Mend) -> Self {
        let (message, title, edit) = if mend.is_missing {
            let edit = document.edit(mend.gap..mend.gap, ")");
            (
                "this `(` is never closed: a `)` is missing",
                "Add the missing `)`",
                edit,
            )
        } else {
            (
                "this `)` is one too many",
                "Remove this `)`",
                document.edit(mend.at..mend.at + 1, ""),
            )
        };
        let place = document.place(mend.culprit..mend.culprit + 1);
        let fixes = vec![QuickFix {
            title: title.into(),
            edits: vec![edit],
        }];
        Self {
            fixes,
            ..Self::new(place, Gravity::Error, "syntax", message)
        }
    }
}

/// Its header, or else its start.
fn top_of(document: &Arc<Document>) -> Place {
    document.place(document.head().map_or(0..0, |head| head.header.clone()))
}

impl Project {
    fn file(&self, name: &str) -> Option<&Arc<Document>> {
        self.files.iter().find(|file| file.source().name() == name)
    }

    fn last_file(&self) -> &Arc<Document> {
        self.files.last().expect("a project has a file")
    }

    /// Also whether it is exact. After a placeholder, a fragment's columns are those of a filled copy.
    fn place(&self, location: &Location) -> Option<(Place, bool)> {
        let document = self.file(&location.file)?;
        let at = document.range_of(location);
        let line = document.line_around(at.start);
        let is_exact =
            self.form == Form::Task || !document.text()[line.start..at.end].contains('{');
        Some((document.place(if is_exact { at } else { line }), is_exact))
    }

    /// `None` if it may only follow from a wrong guess at a parenthesis.
    fn finding(&self, diagnostic: &Diagnostic) -> Option<Finding> {
        let (place, is_exact) = diagnostic
            .location()
            .and_then(|at| self.place(at))
            .unwrap_or_else(|| {
                (
                    top_of(
                        diagnostic
                            .file()
                            .and_then(|name| self.file(name))
                            .unwrap_or(self.last_file()),
                    ),
                    false,
                )
            });
        let code = diagnostic.code();
        let is_in_doubt = |mend: &Mend| mend.stretch.contains(&place.at.start);
        if matches!(code, "syntax" | "wrong-arity")
            && place.document.source().mends().iter().any(is_in_doubt)
        {
            return None;
        }
        if code == "ground-size-limit" {
            let message =
                "the task is too large to ground while you type: `questlab check` goes further";
            return Some(Finding::new(place, Gravity::Note, code, message));
        }
        let gravity = if diagnostic.severity() == Severity::Error {
            Gravity::Error
        } else {
            Gravity::Warning
        };
        let lines = [diagnostic.message()]
            .into_iter()
            .chain(diagnostic.help().iter().map(String::as_str));
        let mut finding = Finding::new(
            place.clone(),
            gravity,
            code,
            lines.collect::<Vec<_>>().join("\n"),
        );
        for (location, label) in diagnostic.related() {
            finding.related.extend(
                self.place(location)
                    .map(|(place, _)| (place, label.clone())),
            );
        }
        if let Some(fix) = diagnostic.fix().filter(|_| is_exact) {
            finding.fixes.push(QuickFix {
                title: fix.title,
                edits: vec![Edit {
                    place,
                    text: fix.replacement,
                }],
            });
        }
        Some(finding)
    }

    fn unsolvable(&self, explanation: Option<&Explanation>) -> Finding {
        let problem = self.last_file();
        let goal = problem
            .index()
            .sections()
            .find(|it| matches!(&*it.keyword, ":goal" | ":htn"));
        let place = goal.map_or_else(
            || top_of(problem),
            |goal| problem.place(goal.keyword_at.clone()),
        );
        let mut finding = Finding::new(
            place,
            Gravity::Warning,
            "unsolvable",
            "the task has no plan",
        );
        let Some(mut explanation) = explanation.cloned() else {
            return finding;
        };
        for cause in &mut explanation.causes {
            // The editor links to the place, so the text need not give it.
            if let Some((document, line)) = cause
                .file
                .take()
                .and_then(|name| self.file(&name))
                .zip(cause.line)
            {
                let place = document.place(document.line_around(document.offset_of(line, 1)));
                finding
                    .related
                    .push((place, format!("{} {}", cause.condition, cause.reason)));
            }
        }
        finding.message = format!(
            "{}\n{}",
            finding.message,
            explanation.to_string().trim_end()
        );
        finding.fixes = explanation
            .repairs
            .iter()
            .filter_map(|repair| repair::fix(&self.files[0], problem, repair))
            .collect();
        finding
    }

    /// A finding at each test that does not pass, and one in the domain with the repairs.
    fn failing_tests(&self, workspace: &Workspace, limits: &Limits) -> Vec<Finding> {
        let [domain, tests] = [&self.files[0], &self.files[1]];
        if !domain.source().mends().is_empty() {
            return Vec::new();
        }
        let suite = match TestSuite::read(workspace, tests.path(), &Default::default()) {
            Ok(suite) => suite,
            // The domain's own faults are shown already.
            Err(error) => {
                let others = error
                    .diagnostics()
                    .iter()
                    .filter(|it| it.file() != Some(domain.source().name()));
                let at_top = |it: &Diagnostic| {
                    Finding::new(top_of(tests), Gravity::Error, it.code(), it.to_string())
                };
                let found = |it: &Diagnostic| match it.file() == Some(tests.source().name()) {
                    true => self.finding(it),
                    false => Some(at_top(it)),
                };
                return others
                    .filter(|it| it.severity() == Severity::Error)
                    .take(1)
                    .filter_map(found)
                    .collect();
            }
        };
        let mut budget = Budget::default();
        budget.ground.max_size = MAX_GROUND_SIZE;
        let mut findings = Vec::new();
        let mut failed = Vec::new();
        for result in test(std::slice::from_ref(&suite), &budget, limits, |_| {}).tests {
            let place = tests.place(tests.line_around(tests.offset_of(result.line, 1)));
            let (gravity, code) = match result.status {
                TestStatus::Passed => continue,
                TestStatus::Unknown => (Gravity::Note, "test-unknown"),
                TestStatus::Failed => {
                    failed.push((place.clone(), result.name.clone()));
                    (Gravity::Warning, "test-failed")
                }
            };
            findings.push(Finding::new(
                place,
                gravity,
                code,
                format!("{result}: {}", result.details()),
            ));
        }
        if let Some((_, first)) = failed.first() {
            let message = format!(
                "the domain fails {}, such as `{first}`",
                counted(failed.len(), "test")
            );
            let mut finding =
                Finding::new(top_of(domain), Gravity::Warning, "test-failed", message);
            let repairs =
                crate::repair(&RepairRequest::new(suite.examples()), limits).map(|it| it.repairs);
            for repair in repairs.unwrap_or_default() {
                let outcome = "which makes the tests' plans work and fail as they should";
                finding
                    .fixes
                    .extend(repair::in_domain(domain, &repair.edits, outcome));
            }
            finding.related = failed;
            findings.push(finding);
        }
        findings
    }

    fn findings(&self, report: &CheckReport) -> Vec<Finding> {
        let mut findings = Vec::new();
        for file in &self.files {
            let mends = file.source().mends().iter().take(MAX_MENDS_SHOWN);
            findings.extend(mends.map(|mend| Finding::of_mend(file, mend)));
        }
        findings.extend(
            report
                .diagnostics
                .iter()
                .filter_map(|found| self.finding(found)),
        );
        if report.status == Some(PlanStatus::Unsolvable) {
            findings.push(self.unsolvable(report.explanation.as_ref()));
        }
        findings
    }

    /// Checks it up to a phase. `observe` sees the findings so far as each further phase begins.
    pub fn review(
        &self,
        workspace: &Workspace,
        up_to: Phase,
        limits: &Limits,
        mut observe: impl FnMut(Vec<Finding>),
    ) -> Vec<Finding> {
        let mut limits = limits.clone();
        limits.max_memory = Some(MAX_MEMORY);
        let path = |position: usize| self.files.get(position).map(|file| file.path().to_owned());
        let mut request = CheckRequest::new(match &self.form {
            Form::Task => Subject::Task(self.files[0].path().into(), path(1)),
            Form::Space(folder) => Subject::Space(folder.clone()),
            Form::Tests if up_to < Phase::Search => return Vec::new(),
            Form::Tests => return self.failing_tests(workspace, &limits),
            Form::Orphan(why) => {
                let note =
                    Finding::new(top_of(self.last_file()), Gravity::Note, "not-checked", why);
                return [self.findings(&CheckReport::default()), vec![note]].concat();
            }
        });
        // A verdict on a guess would mislead.
        let is_guessed = self
            .files
            .iter()
            .any(|file| !file.source().mends().is_empty());
        request.up_to = if is_guessed {
            up_to.min(Phase::Lints)
        } else {
            up_to
        };
        request.ground.max_size = MAX_GROUND_SIZE;
        self.findings(&check(&request, workspace, &limits, |so_far| {
            observe(self.findings(so_far))
        }))
    }
}

impl Workspace {
    /// The ways to mend a finding, likeliest first.
    pub fn fixes(&self, finding: &Finding) -> Vec<QuickFix> {
        let is_undeclared =
            finding.code.starts_with("undeclared-") || finding.code == "missing-constant";
        let declaration = is_undeclared
            .then(|| self.declaring(&finding.place))
            .flatten();
        finding.fixes.iter().cloned().chain(declaration).collect()
    }
}
