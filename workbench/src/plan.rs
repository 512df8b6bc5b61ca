//! Finding a plan, or explaining why there is none.

use crate::search_choice::SearchChoice;
use crate::validate::as_cost;
use questlab_pddl::{Diagnostic, Error, Explanation, GroundOptions, Model, PlanText, Task};
use questlab_search::planner::{Limit, Limits, Outcome, Strategy, explain};
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;
use std::time::{Duration, Instant};

/// The time for an explanation, unless a request says otherwise.
pub(crate) const EXPLAIN_FOR: Duration = Duration::from_secs(5);

/// What to plan with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlanRequest {
    /// The search.
    pub search: SearchChoice,
    /// The limits of grounding.
    pub ground: GroundOptions,
    /// How long to spend on explaining an unsolvable task, if at all.
    pub explain_for: Option<Duration>,
}

impl Default for PlanRequest {
    fn default() -> Self {
        Self {
            search: SearchChoice::default(),
            ground: GroundOptions::default(),
            explain_for: Some(EXPLAIN_FOR),
        }
    }
}

/// What is known of a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PlanStatus {
    /// It has a plan.
    Solved,
    /// It is proved to have none.
    Unsolvable,
    /// The time ran out first.
    OutOfTime,
    /// The memory ran out first.
    OutOfMemory,
    /// The search ended or was cancelled without a plan or a proof.
    GaveUp,
}

impl From<Limit> for PlanStatus {
    fn from(limit: Limit) -> Self {
        match limit {
            Limit::Time => Self::OutOfTime,
            Limit::Memory => Self::OutOfMemory,
            _ => Self::GaveUp,
        }
    }
}

/// The result of planning. As text it is a plan file, in which all but the steps is a comment.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PlanReport {
    /// How it ended.
    pub status: PlanStatus,
    /// The cost of the plan.
    #[serde(serialize_with = "as_cost")]
    pub cost: Option<f64>,
    /// The best plan found.
    pub plan: Option<Vec<String>>,
    /// The states expanded.
    pub expanded: u64,
    /// The time of the search, without grounding and explaining.
    pub search_seconds: f64,
    /// Why there is no plan.
    pub explanation: Option<Explanation>,
    /// Why there is no explanation, although one was sought.
    #[serde(skip)]
    pub unexplained: Option<Diagnostic>,
    #[serde(skip)]
    has_unit_costs: bool,
}

impl PlanReport {
    /// A report with nothing but a status.
    pub fn bare(status: PlanStatus) -> Self {
        Self {
            status,
            cost: None,
            plan: None,
            expanded: 0,
            search_seconds: 0.0,
            explanation: None,
            unexplained: None,
            has_unit_costs: false,
        }
    }
}

impl fmt::Display for PlanReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((steps, cost)) = self.plan.as_ref().zip(self.cost) {
            return f.write_str(&PlanText::write(steps, cost, self.has_unit_costs));
        }
        writeln!(f, "; {}", crate::table::name_of(&self.status))?;
        let explanation = self.explanation.as_ref().map(Explanation::to_string).unwrap_or_default();
        explanation.lines().try_for_each(|line| writeln!(f, "; {line}"))
    }
}

/// A ground task with its strategy, ready to search.
pub struct Planner<'m> {
    model: &'m Model,
    request: PlanRequest,
    task: Task,
    strategy: Strategy,
}

impl<'m> Planner<'m> {
    /// Grounds the model, and chooses the search.
    pub fn new(model: &'m Model, request: PlanRequest) -> Result<Self, Error> {
        let task = Task::ground(model, &[], &request.ground)?;
        Self::on(model, task, request)
    }

    pub(crate) fn on(model: &'m Model, task: Task, request: PlanRequest) -> Result<Self, Error> {
        Ok(Self { model, strategy: request.search.strategy(&task)?, request, task })
    }

    /// What the user should know about the choice of search.
    pub fn remark(&self) -> Option<&str> {
        self.strategy.remark.as_deref()
    }

    /// Searches within `limits`, through which another thread can cancel it. `observe` sees the
    /// report as it stands at each better plan, and at a proof that there is none.
    pub fn run(
        &self,
        limits: &Limits,
        mut observe: impl FnMut(&PlanReport),
    ) -> Result<PlanReport, Error> {
        let started = Instant::now();
        let mut report = PlanReport::bare(PlanStatus::GaveUp);
        report.has_unit_costs = self.task.has_unit_costs();
        let searched = self.strategy.run(&self.task, limits, |plan| {
            report.status = PlanStatus::Solved;
            report.cost = Some(plan.cost);
            report.plan = Some(self.task.operator_names(&plan.steps));
            report.expanded = limits.expanded();
            report.search_seconds = started.elapsed().as_secs_f64();
            observe(&report);
        })?;
        report.expanded = searched.expanded;
        report.search_seconds = started.elapsed().as_secs_f64();
        match searched.outcome {
            Outcome::Solved(_) | Outcome::GaveUp => {}
            Outcome::OutOfBudget(limit) => report.status = limit.into(),
            Outcome::Unsolvable => {
                report.status = PlanStatus::Unsolvable;
                observe(&report);
                self.explain(limits, &mut report);
            }
        }
        Ok(report)
    }

    fn explain(&self, limits: &Limits, report: &mut PlanReport) {
        let Some(time) = self.request.explain_for.filter(|_| !limits.is_cancelled()) else {
            return;
        };
        let now = Instant::now();
        let mut options = self.request.ground.clone();
        // Leaves a fifth of the time for handing over what there is.
        let last_moment = options.deadline.map(|end| end - end.saturating_duration_since(now) / 5);
        options.deadline = last_moment.into_iter().chain([now + time]).min();
        match explain(self.model, &options) {
            Ok(explanation) => report.explanation = Some(explanation),
            Err(error) => report.unexplained = error.diagnostics().first().cloned(),
        }
    }
}
