//! Finding a plan in a task that is large, or too large to ground.

use crate::clock::CpuClock;
use crate::ground_planner::GroundPlanner;
use crate::plan_report::{PlanReport, PlanStatus, Wanted};
use crate::request::PlanRequest;
use crate::unsolvable::conclude_unsolvable;
use questlab_pddl::{Diagnostic, Error, Model};
use questlab_search::planner::{LiftedReport, LiftedSearch, Limit, Limits, Outcome, Preset};
use questlab_task::GroundOptions;

/// Grounding this much takes about a second.
const SMALL_SIZE: usize = 1_000_000;
/// After this much lifted work, about a second, a task that is at most so many times as large is grounded after all.
const HEAD_START: u64 = 200_000_000;
const MEDIUM_FACTOR: usize = 3;
/// A larger one waits for this much.
const LONG_HEAD_START: u64 = 10 * HEAD_START;
/// The ground search gets so many times the lifted one's work, and so on in turns that grow by as much.
const GROWTH: u64 = 4;

/// The same limits, for grounding a task only if it is not large.
pub(crate) fn small(options: &GroundOptions) -> GroundOptions {
    let mut small = options.clone();
    small.max_size = options.max_size.min(SMALL_SIZE).max(options.max_size / 10);
    small
}

pub(crate) fn is_too_large(error: &Error) -> bool {
    error.diagnostics()[0].code() == "ground-size-limit"
}

pub(crate) struct LiftedPlanner<'m> {
    model: &'m Model,
    request: PlanRequest,
    /// A search for any plan, one for a cheapest, or both in turn.
    searches: Vec<LiftedSearch<'m>>,
    /// Whether to ground the task after all if the search goes on for long.
    grounds_later: bool,
}

impl<'m> LiftedPlanner<'m> {
    /// Says why a request needs the ground task, as far as that shows at once.
    pub(crate) fn takes(model: &Model, request: &PlanRequest) -> Result<(), Diagnostic> {
        let obstacle = match request.search.plain_preset() {
            _ if model.has_chance() => "chance",
            _ if model.is_story() => "stories",
            _ if !model.constraints.is_empty() => "`:constraints`",
            _ if !matches!(request.wanted, Wanted::One) || request.wants_partial_order => {
                "several plans or a partial order"
            }
            _ if request.ground.goal.is_some() => "a goal apart from the problem's",
            Some(Preset::First | Preset::Optimal | Preset::Anytime) => return Ok(()),
            _ => "other searches than the presets `first`, `optimal` and `anytime`",
        };
        Err(Diagnostic::unsupported(format!(
            "lifted search does not take {obstacle}"
        )))
    }

    pub(crate) fn new(model: &'m Model, request: PlanRequest) -> Result<Self, Error> {
        Self::takes(model, &request)?;
        let searches = match request.search.preset {
            Preset::Optimal => vec![LiftedSearch::optimal(model)?],
            Preset::Anytime => vec![LiftedSearch::first(model)?, LiftedSearch::optimal(model)?],
            _ => vec![LiftedSearch::first(model)?],
        };
        Ok(Self {
            model,
            request,
            searches,
            grounds_later: false,
        })
    }

    pub(crate) fn grounding_later(self) -> Self {
        Self {
            grounds_later: true,
            ..self
        }
    }

    pub(crate) fn grounded(&self) -> Result<GroundPlanner<'m>, Error> {
        GroundPlanner::new(self.model, self.request.clone())
    }

    fn grounded_if_medium(&self) -> Result<GroundPlanner<'m>, Error> {
        let whole = &self.request.ground;
        let mut request = self.request.clone();
        request.ground.max_size = whole
            .max_size
            .min(small(whole).max_size.saturating_mul(MEDIUM_FACTOR));
        Ok(GroundPlanner::new(self.model, request)?.explaining_within(whole))
    }

    pub(crate) fn remark(&self) -> Option<&str> {
        (!self.request.search.is_lifted)
            .then_some("The task is large, so the search starts without grounding it.")
    }

    pub(crate) fn outset(&self) -> PlanReport {
        let mut report = PlanReport::bare(PlanStatus::GaveUp);
        report.has_unit_costs = !self.model.has_metric();
        report.statistics.lifted = true;
        report
    }

    pub(crate) fn run(
        &self,
        limits: &Limits,
        observe: &mut dyn FnMut(&PlanReport),
    ) -> Result<PlanReport, Error> {
        let clock = CpuClock::of_thread();
        let mut report = self.outset();
        let mut ground = GroundTurns {
            planner: None,
            next_turn: self.grounds_later.then_some(HEAD_START),
            answer: None,
        };
        for search in &self.searches {
            let searched = search.run(limits, |work| {
                ground.take_turn_if_due(self, work, limits, observe)
            })?;
            if searched.report.outcome == Outcome::OutOfBudget(Limit::Memory) {
                ground.take_turn_if_due(self, u64::MAX, limits, observe);
            }
            if let Some(answer) = ground.answer.take() {
                return answer;
            }
            report.catch_up(limits);
            report.search_seconds = clock.seconds();
            match searched.report.outcome {
                Outcome::Solved(_) => {
                    if self.record(&mut report, &searched) {
                        observe(&report);
                    }
                }
                Outcome::Unsolvable => {
                    conclude_unsolvable(self.model, &self.request, limits, &mut report, observe);
                    break;
                }
                Outcome::OutOfBudget(limit) if report.plan.is_none() => {
                    report.status = limit.into();
                    break;
                }
                _ => break,
            }
        }
        Ok(report)
    }

    /// False if the report has as good a plan.
    fn record(&self, report: &mut PlanReport, searched: &LiftedReport) -> bool {
        report.optimal = searched.report.is_optimal;
        let Outcome::Solved(plan) = &searched.report.outcome else {
            return false;
        };
        if report.cost.is_some_and(|known| known <= plan.cost) {
            return false;
        }
        let steps = searched.steps.iter().map(|step| self.model.step(step));
        report.set_plan(self.model, steps.collect(), plan.cost);
        true
    }
}

/// The turns of the ground search. Each starts over, which costs a third more than going on would.
struct GroundTurns<'m> {
    planner: Option<GroundPlanner<'m>>,
    /// The lifted search's work at which the next is due. `None` once there are no more.
    next_turn: Option<u64>,
    answer: Option<Result<PlanReport, Error>>,
}

impl<'m> GroundTurns<'m> {
    /// False if that settled the task.
    fn take_turn_if_due(
        &mut self,
        lifted: &LiftedPlanner<'m>,
        work: u64,
        limits: &Limits,
        observe: &mut dyn FnMut(&PlanReport),
    ) -> bool {
        if self.next_turn.take_if(|due| work >= *due).is_none() {
            return true;
        }
        let is_early = work < LONG_HEAD_START;
        let ground = || {
            if is_early {
                lifted.grounded_if_medium()
            } else {
                lifted.grounded()
            }
        };
        self.planner = self.planner.take().or_else(|| ground().ok());
        let Some(planner) = &self.planner else {
            self.next_turn = is_early.then_some(LONG_HEAD_START);
            return true;
        };
        let share = work.max(LONG_HEAD_START).saturating_mul(GROWTH);
        let mut turn = limits.clone();
        turn.max_work = Some(limits.max_work.map_or(share, |most| most.min(share)));
        match planner.run(&turn, observe) {
            Ok(report) if report.status == PlanStatus::GaveUp => {
                self.next_turn = Some(work.max(LONG_HEAD_START / GROWTH).saturating_mul(GROWTH))
            }
            Ok(report) if !matches!(report.status, PlanStatus::Solved | PlanStatus::Unsolvable) => {
                self.planner = None
            }
            answer => self.answer = Some(answer),
        }
        self.answer.is_none()
    }
}
