//! What a report says once a task is proved to have no plan.

use crate::plan_report::{PlanReport, PlanStatus};
use crate::request::PlanRequest;
use questlab_pddl::{Diagnostic, Model};
use questlab_search::planner::{Limits, explain};
use std::time::{Duration, Instant};

/// When an explanation of this length must end. A fifth of the time is left for handing it over.
pub(crate) fn explanation_deadline(end: Option<Instant>, time: Duration) -> Option<Instant> {
    let now = Instant::now();
    let last_moment = end.map(|end| end - end.saturating_duration_since(now) / 5);
    last_moment.into_iter().chain(now.checked_add(time)).min()
}

/// `observe` sees the verdict before the explanation is sought.
pub(crate) fn conclude_unsolvable(
    model: &Model,
    request: &PlanRequest,
    limits: &Limits,
    report: &mut PlanReport,
    mut observe: impl FnMut(&PlanReport),
) {
    report.status = PlanStatus::Unsolvable;
    report.caveats.extend(repairs_to_blame(model));
    observe(report);
    add_explanation(model, request, limits, report);
}

/// A repair is a guess, so a task that it leaves unsolvable says little about the author's.
pub(crate) fn repairs_to_blame(model: &Model) -> Vec<String> {
    let repairs = model
        .warnings()
        .iter()
        .filter(|one| one.lenient_repair().is_some());
    let blame = |repair: &Diagnostic| {
        let place = repair
            .location()
            .map(|place| format!(" [{}:{}]", place.file, place.line));
        let advice: String = repair
            .help()
            .iter()
            .map(|help| format!("; {help}"))
            .collect();
        format!(
            "The task was repaired, and this slip may be why it has no plan: {}{advice}{}",
            repair.message(),
            place.unwrap_or_default()
        )
    };
    repairs.map(blame).collect()
}

pub(crate) fn add_explanation(
    model: &Model,
    request: &PlanRequest,
    limits: &Limits,
    report: &mut PlanReport,
) {
    let Some(time) = request.explain_for.filter(|_| !limits.is_cancelled()) else {
        return;
    };
    let mut options = request.ground.with_chance().with_stories();
    options.cancellation = limits.cancellation.clone();
    options.deadline = explanation_deadline(options.deadline, time);
    match explain(model, &options) {
        Ok(mut explanation) => {
            // They were verified for a player who picks the outcomes, and for characters without a will.
            explanation
                .repairs
                .retain(|_| !model.has_chance() && !model.is_story());
            report.explanation = Some(explanation);
        }
        Err(error) => report.unexplained = error.diagnostics().first().cloned(),
    }
}
