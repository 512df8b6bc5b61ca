//! What came of one run. That follows from validating its plans, and only then from its exit code.

use questlab_pddl::hierarchy::Problem;
use questlab_pddl::{
    Error, HierarchicalPlan, PlanText, PolicyRules, ReadOptions, Source, StoryText, Verdict,
};
use questlab_workbench::validate_file;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Status {
    Solved,
    /// The planner wrote a plan that fails.
    Invalid,
    /// Another planner's plan refutes its claim that there is none, or none cheaper.
    Wrong,
    /// The planner wrote a plan that we cannot judge, or one for a task that we cannot read.
    Unchecked,
    Unsolvable,
    GaveUp,
    Unsupported,
    OutOfTime,
    OutOfMemory,
    Crashed,
    /// The planner does not read this form, and was not run.
    OtherForm,
    /// In a report of several runs, none of them gave this task to this planner.
    NotRun,
}

/// What the supervisor measured.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Usage {
    pub(super) exit_code: Option<i32>,
    limit: Option<Status>,
    pub(super) cpu_seconds: f64,
    /// The CPU time by which the first plan had been begun.
    pub(super) first_plan_seconds: Option<f64>,
    pub(super) wall_seconds: f64,
    pub(super) peak_bytes: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct CellResult {
    pub(super) status: Status,
    /// That of the best plan.
    pub(super) cost: Option<f64>,
    #[serde(default)]
    pub(super) metric: Option<f64>,
    #[serde(default)]
    is_maximised: bool,
    /// Whether a plan that costs more is a worse one by the task's metric.
    pub(super) is_cost_decisive: bool,
    #[serde(flatten)]
    pub(super) usage: Usage,
    /// Why the plan is invalid, or the planner's last words.
    pub(super) note: String,
}

impl Usage {
    /// By the exit codes of Fast Downward, which are ours too.
    fn status_without_plan(&self) -> Status {
        match (self.limit, self.exit_code) {
            (Some(limit), _) => limit,
            (_, Some(10 | 11)) => Status::Unsolvable,
            (_, Some(0 | 12 | 13)) => Status::GaveUp,
            (_, Some(20 | 22)) => Status::OutOfMemory,
            (_, Some(21 | 23 | 24)) => Status::OutOfTime,
            (_, Some(34)) => Status::Unsupported,
            _ => Status::Crashed,
        }
    }

    /// Whether a last plan that fails was cut off while it was written. One with a closing line
    /// was not.
    fn has_torn(&self, last: &str, is_only: bool) -> bool {
        let is_closed = last
            .lines()
            .any(|line| line.starts_with("; cost") || line.trim() == "<==");
        let was_stopped = self.exit_code.is_none()
            || matches!(
                self.status_without_plan(),
                Status::OutOfTime | Status::OutOfMemory
            );
        let looks_cut =
            self.exit_code != Some(0) || last.matches('(').count() > last.matches(')').count();
        !is_closed && (was_stopped || !is_only && looks_cut)
    }
}

pub(super) fn read_task([domain, problem]: &[Vec<u8>; 2]) -> Result<Problem, Error> {
    Problem::read(
        &Source::decode("domain", domain)?,
        &Source::decode("problem", problem)?,
        &ReadOptions::default(),
    )
}

/// Whether a file that is no valid plan was not meant as one.
fn claims_no_plan(text: &str) -> bool {
    let says_so = |error: Error| error.diagnostics()[0].code() == "no-plan";
    text.trim().is_empty() || PlanText::read(&Source::new("plan", text)).is_err_and(says_so)
}

fn first_words(error: &Error) -> String {
    error.diagnostics()[0].message().to_owned()
}

/// The plan's cost and its metric, or the status that it earns and why.
fn check(problem: &Problem, plan: &str) -> Result<(f64, Option<f64>), (Status, String)> {
    let source = Source::new("plan", plan);
    let evaluation = match problem {
        // A policy has no one cost, so all count as 1.
        Problem::Flat(model) if PolicyRules::is_meant(&source) => {
            let report = validate_file(model, &source)
                .map_err(|error| (Status::Invalid, first_words(&error)))?;
            let status = if report.valid.is_some() {
                Status::Invalid
            } else {
                Status::Unchecked
            };
            return report
                .reason
                .map_or(Ok((1.0, None)), |reason| Err((status, reason)));
        }
        Problem::Flat(model) if model.is_story() => {
            StoryText::read(&source).map(|story| model.evaluate_story(&story).0)
        }
        Problem::Flat(model) => PlanText::read(&source).map(|plan| model.evaluate(&plan)),
        Problem::Hierarchical(it) => HierarchicalPlan::read(&source).map(|plan| it.evaluate(&plan)),
    };
    let evaluation = evaluation.map_err(|error| (Status::Invalid, first_words(&error)))?;
    match evaluation.verdict {
        Verdict::Valid(cost) => Ok((cost, evaluation.metric)),
        Verdict::Invalid(failure) => Err((Status::Invalid, failure.diagnostic.message().into())),
        Verdict::Unknown(reason) => Err((Status::Unchecked, reason.message().into())),
    }
}

/// An error if it gave one, and otherwise its last line that is not JSON.
fn last_words(log: &str) -> String {
    let is_prose = |line: &&str| {
        !line.trim().is_empty() && !line.trim_start().starts_with(['"', '{', '}', ']'])
    };
    let latest = || log.lines().rev().take(200);
    let telling = latest()
        .find(|line| line.starts_with("error"))
        .or_else(|| latest().find(is_prose));
    telling.unwrap_or_default().chars().take(200).collect()
}

impl CellResult {
    fn without_plan(status: Status, usage: Usage, note: String) -> Self {
        Self {
            status,
            cost: None,
            metric: None,
            is_maximised: false,
            is_cost_decisive: true,
            usage,
            note,
        }
    }

    pub(super) fn of_other_form() -> Self {
        Self::without_plan(Status::OtherForm, Usage::default(), String::new())
    }

    /// What its plan is ranked by: the cost, or the metric where that does not follow from it.
    pub(super) fn figure(&self) -> Option<f64> {
        if self.is_cost_decisive {
            self.cost
        } else {
            self.metric
        }
    }

    /// A figure of this task as a number of which less is better.
    pub(super) fn loss_at(&self, figure: f64) -> f64 {
        if self.is_maximised && !self.is_cost_decisive {
            -figure
        } else {
            figure
        }
    }

    /// `None` without a plan. A plan whose metric is undefined is the worst.
    pub(super) fn loss(&self) -> Option<f64> {
        self.cost.map(|_| {
            self.figure()
                .map_or(f64::INFINITY, |figure| self.loss_at(figure))
        })
    }

    /// Such as `cost 3`.
    pub(super) fn figure_text(&self) -> String {
        match self.figure() {
            Some(cost) if self.is_cost_decisive => format!("cost {cost}"),
            Some(metric) => format!("metric {metric}"),
            None => "undefined metric".into(),
        }
    }

    /// `plans` are in the order that they were written.
    pub(super) fn judge(usage: Usage, task: &[Vec<u8>; 2], plans: &[&str], log: &str) -> Self {
        let mut outcome = Self::without_plan(usage.status_without_plan(), usage, last_words(log));
        if plans.is_empty() {
            return outcome;
        }
        let problem = match read_task(task) {
            Ok(problem) => problem,
            Err(error) => {
                return Self {
                    status: Status::Unchecked,
                    note: first_words(&error),
                    ..outcome
                };
            }
        };
        outcome.is_cost_decisive = problem.model().has_additive_metric();
        outcome.is_maximised = problem.model().maximises_metric();
        for (position, plan) in plans.iter().enumerate() {
            match check(&problem, plan) {
                Ok((cost, metric)) => {
                    let next = Self {
                        cost: Some(cost),
                        metric,
                        ..outcome.clone()
                    };
                    if outcome.cost.is_none() || next.loss() < outcome.loss() {
                        outcome = next;
                    }
                }
                Err(_) if claims_no_plan(plan) => {}
                Err(_)
                    if position + 1 == plans.len()
                        && outcome.usage.has_torn(plan, position == 0) => {}
                Err((status, note)) => return Self::without_plan(status, outcome.usage, note),
            }
        }
        match outcome.cost {
            Some(_) => Self {
                status: Status::Solved,
                note: String::new(),
                ..outcome
            },
            None => outcome,
        }
    }
}
