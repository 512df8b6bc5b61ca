//! Planning and validating for HDDL.

use crate::clock::CpuClock;
use crate::plan::{PlanReport, PlanStatus};
use crate::search_choice::SearchChoice;
use crate::validate::ValidateReport;
use questlab_pddl::hierarchy::{HierarchicalPlan, Hierarchy};
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_search::hierarchy::{Ending, solve};
use questlab_search::planner::Limits;

/// Checks a plan's decomposition and its actions.
pub fn validate_hierarchical(hierarchy: &Hierarchy, plan: &HierarchicalPlan) -> ValidateReport {
    ValidateReport::new(hierarchy.evaluate(plan), plan.steps())
}

/// Finds any plan for a totally ordered task. It refuses a choice of search other than the default.
pub fn plan_hierarchical(
    hierarchy: &Hierarchy,
    search: &SearchChoice,
    limits: &Limits,
) -> Result<PlanReport, Error> {
    if !search.is_default() {
        return Err(Diagnostic::unsupported(
            "hierarchical planning has one search, which finds any plan",
        )
        .into());
    }
    let clock = CpuClock::of_thread();
    let ending = solve(hierarchy, limits)?;
    let mut report = PlanReport::bare(PlanStatus::Solved);
    report.search_seconds = clock.seconds();
    report.catch_up(limits);
    match ending {
        Ending::Solved(text) => {
            let plan = HierarchicalPlan::read(&Source::new("plan", &text))?;
            let steps = Some(plan.steps().step_count() as f64);
            let checked =
                hierarchy.model().has_metric().then(|| validate_hierarchical(hierarchy, &plan));
            (report.cost, report.metric) =
                checked.map_or((steps, steps), |it| (it.cost, it.metric));
            report.plan = Some(plan.steps().calls());
            report.decomposition = Some(text);
        }
        Ending::OutOfBudget(limit) => report.status = limit.into(),
        Ending::Unsolvable => report.status = PlanStatus::Unsolvable,
        _ => report.status = PlanStatus::GaveUp,
    }
    Ok(report)
}
