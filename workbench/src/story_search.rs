//! Planning where characters need reasons.

use crate::plan_report::{PlanReport, PlanStatus, Wanted};
use crate::reasons::{MissingMotive, StepReason};
use crate::request::PlanRequest;
use questlab_pddl::{Diagnostic, Error, Model, PlanText, Verdict};
use questlab_search::alternatives::{TopK, most_different};
use questlab_search::planner::{Limits, Plan, Preset};
use questlab_search::story::{
    Motive, Reason, Reasoner, Story, StoryOutcome, StoryTask, missing_motives, tell,
};

pub(crate) struct StorySearch<'s> {
    pub(crate) model: &'s Model,
    pub(crate) story: &'s StoryTask,
    pub(crate) request: &'s PlanRequest,
    pub(crate) limits: &'s Limits,
}

impl StorySearch<'_> {
    fn wanted(&self) -> Result<Option<TopK>, Diagnostic> {
        let wanted = match (self.request.wanted, self.request.search.plain_preset()) {
            (Wanted::One, Some(Preset::First)) => return Ok(None),
            (Wanted::One, Some(Preset::Optimal)) => TopK::new(1),
            (Wanted::Cheapest(wanted), Some(Preset::First | Preset::Optimal)) => wanted,
            (Wanted::Diverse(wanted), Some(Preset::First | Preset::Optimal)) => wanted.candidates(),
            _ => {
                return Err(Diagnostic::unsupported(
                    "a story takes only the presets `first` and `optimal`, unchanged",
                ));
            }
        };
        if !self.story.task().has_no_negative_costs() {
            return Err(Diagnostic::unsupported(
                "the cheapest stories need costs from 0 up",
            ));
        }
        Ok(Some(wanted))
    }

    fn record(&self, report: &mut PlanReport, told: &Story) -> Result<(), Error> {
        let task = self.story.task();
        let reason = |it: &Reason| StepReason {
            step: it.step + 1,
            action: task.operator_name(told.steps[it.step]),
            agent: self.model.object_name(it.character).to_string(),
            goal: self.story.goal_text(it.goal),
            continuation: task.operator_names(&it.plan),
        };
        report.status = PlanStatus::Solved;
        report.cost = Some(told.cost);
        report.metric = self.model.metric_at_cost(told.cost);
        report.plan = Some(task.operator_names(&told.steps));
        report.steps = told.steps.iter().map(|&op| task.step(op)).collect();
        report.reasons = Some(told.reasons.iter().map(reason).collect());
        report.non_executed = task.operator_names(&told.non_executed);
        if self.request.wants_partial_order {
            report.set_partial_order(task, &self.story.partial_order(told)?);
        }
        Ok(())
    }

    /// Whether a story is another with further steps.
    fn is_padded(plan: &Plan, all: &[Plan]) -> bool {
        let is_within = |other: &Plan| {
            other.steps.len() < plan.steps.len()
                && other.steps.iter().all(|op| plan.steps.contains(op))
        };
        all.iter().any(is_within)
    }

    /// False if it is proved that there is no story.
    pub(crate) fn run(
        &self,
        report: &mut PlanReport,
        observe: &mut impl FnMut(&PlanReport),
    ) -> Result<bool, Error> {
        let Some(wanted) = self.wanted()? else {
            let show = |told: &Story| {
                if self.record(report, told).is_ok() {
                    observe(report);
                }
            };
            match tell(self.story, self.limits, show)? {
                StoryOutcome::Told(told) => self.record(report, &told)?,
                StoryOutcome::Impossible => return Ok(false),
                StoryOutcome::OutOfBudget(limit) => report.status = limit.into(),
            }
            return Ok(true);
        };
        let mut reasoner = Reasoner::new(self.story, self.limits);
        let mut found = wanted.stories(self.story, &mut reasoner, self.limits, |_| {})?;
        if let Wanted::Diverse(wanted) = self.request.wanted {
            found.plans = most_different(found.plans.clone(), wanted.count, |it| {
                Self::is_padded(it, &found.plans)
            });
        }
        let start = self.story.start()?;
        let mut each = Vec::new();
        for plan in &found.plans {
            let mut own = report.clone();
            self.record(&mut own, &reasoner.story(&start, &plan.steps)?)?;
            each.push(own);
        }
        Ok(report.take_alternatives(each, found.stopped_by, self.request.wanted))
    }

    /// For a task without a story. False if it has not even a plan.
    pub(crate) fn propose_motives(&self, report: &mut PlanReport) -> Result<bool, Error> {
        let (motives, steps) =
            match missing_motives(self.model, self.story, &self.request.ground, self.limits)? {
                Ok(Some(found)) => found,
                Ok(None) => return Ok(false),
                Err(_) => {
                    report
                        .caveats
                        .push("The limit came before it was known whose motive is missing.".into());
                    return Ok(true);
                }
            };
        let (motivated, lines) = self.story.with_motives(self.model, &motives);
        if matches!(
            motivated.validate(&PlanText::new(steps.clone())),
            Verdict::Invalid(_)
        ) {
            return Ok(true);
        }
        let missing = |(motive, add): (&Motive, String)| MissingMotive {
            agent: self.model.object_name(motive.character).to_string(),
            action: self.story.task().operator_name(motive.op),
            add,
        };
        report.missing_motives = motives.iter().zip(lines).map(missing).collect();
        report.story_with_motives = steps.iter().map(ToString::to_string).collect();
        Ok(true)
    }
}
