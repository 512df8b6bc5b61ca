//! Planning and validating for HDDL.

use crate::clock::CpuClock;
use crate::plan::{PlanReport, PlanRequest, PlanStatus, explanation_deadline};
use crate::validate::{ValidateReport, validate};
use questlab_pddl::hierarchy::Hierarchy;
use questlab_pddl::{Diagnostic, Error, HierarchicalPlan, PlanText};
use questlab_search::hierarchy::{HierarchyOutcome, explain, solve};
use questlab_search::planner::Limits;

/// Checks a plan's decomposition and its actions.
pub fn validate_hierarchical(hierarchy: &Hierarchy, plan: &HierarchicalPlan) -> ValidateReport {
    ValidateReport::new(hierarchy.evaluate(plan), plan.steps())
}

/// Finds any plan for a totally ordered task. It refuses a choice of search other than the default.
pub fn plan_hierarchical(
    hierarchy: &Hierarchy,
    request: &PlanRequest,
    limits: &Limits,
) -> Result<PlanReport, Error> {
    if !request.search.is_default() {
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
        HierarchyOutcome::Solved(decomposition) => {
            let model = &hierarchy.model;
            let plan = PlanText::new(decomposition.actions().map(|action| model.step(&action)));
            report.cost = Some(plan.steps().len() as f64);
            report.metric = report.cost;
            if model.has_metric() {
                let checked = validate(model, &plan);
                report.cost = checked.cost;
                report.metric = checked.metric;
            }
            report.plan = Some(plan.calls());
            report.decomposition = Some(decomposition.text(hierarchy));
        }
        HierarchyOutcome::OutOfBudget(limit) => report.status = limit.into(),
        HierarchyOutcome::Unsolvable => {
            report.status = PlanStatus::Unsolvable;
            if let Some(time) = request.explain_for {
                let mut limits = limits.clone();
                limits.deadline = explanation_deadline(limits.deadline, time);
                report.explanation = Some(explain(hierarchy, &limits)?);
            }
        }
        _ => report.status = PlanStatus::GaveUp,
    }
    Ok(report)
}
