//! Planning and validating for HDDL.

use crate::clock::CpuClock;
use crate::plan_report::{NO_PROOF, PlanReport, PlanStatus, Wanted};
use crate::request::PlanRequest;
use crate::unsolvable::explanation_deadline;
use crate::validate::{ValidateReport, validate};
use questlab_pddl::hierarchy::{Decomposition, Hierarchy};
use questlab_pddl::{Diagnostic, Error, HierarchicalPlan, PlanText};
use questlab_search::hierarchy::{HierarchyOutcome, explain, solve, solve_optimally};
use questlab_search::planner::{Limits, Preset};

/// Checks a plan's decomposition and its actions.
pub fn validate_hierarchical(hierarchy: &Hierarchy, plan: &HierarchicalPlan) -> ValidateReport {
    ValidateReport::new(hierarchy.evaluate(plan), plan.steps())
}

fn record(report: &mut PlanReport, hierarchy: &Hierarchy, decomposition: &Decomposition) {
    let model = &hierarchy.model;
    let plan = PlanText::new(decomposition.actions().map(|action| model.step(&action)));
    report.status = PlanStatus::Solved;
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

/// Finds any plan, or with the preset `optimal` a cheapest. It refuses any other choice of search.
/// `observe` sees the report of a first plan that is yet to be improved.
pub fn plan_hierarchical(
    hierarchy: &Hierarchy,
    request: &PlanRequest,
    limits: &Limits,
    observe: impl FnOnce(&PlanReport),
) -> Result<PlanReport, Error> {
    if request.wants_partial_order || !matches!(request.wanted, Wanted::One) {
        return Err(Diagnostic::unsupported(
            "HDDL has no search for several plans, and no partial order of a plan",
        )
        .into());
    }
    let clock = CpuClock::of_thread();
    let mut report = PlanReport::bare(PlanStatus::GaveUp);
    let preset = request.search.plain_preset();
    let ending = match preset {
        Some(Preset::First) => solve(hierarchy, limits)?,
        Some(Preset::Optimal) => solve_optimally(hierarchy, limits, |first| {
            record(&mut report, hierarchy, first);
            report.caveats.push(NO_PROOF.into());
            observe(&report);
        })?,
        _ => {
            return Err(Diagnostic::unsupported(
                "hierarchical planning takes only the presets `first` and `optimal`, unchanged",
            )
            .into());
        }
    };
    report.search_seconds = clock.seconds();
    report.catch_up(limits);
    match ending {
        HierarchyOutcome::Solved(decomposition) => {
            record(&mut report, hierarchy, &decomposition);
            report.optimal = preset == Some(Preset::Optimal);
            report.caveats.clear();
        }
        HierarchyOutcome::OutOfBudget(limit) if report.plan.is_none() => {
            report.status = limit.into()
        }
        HierarchyOutcome::Unsolvable => {
            report.status = PlanStatus::Unsolvable;
            if let Some(time) = request.explain_for {
                let mut limits = limits.clone();
                limits.deadline = explanation_deadline(limits.deadline, time);
                report.explanation = Some(explain(hierarchy, &limits)?);
                if !hierarchy.is_totally_ordered() {
                    report.caveats.push(
                        "No order of the tasks has a plan. The causes are those of one order."
                            .into(),
                    );
                }
            }
        }
        _ => {}
    }
    Ok(report)
}
