//! Finding a plan, or explaining why there is none.

use crate::clock::CpuClock;
use crate::plan_report::{NO_METRIC, NO_PROOF, PlanReport, PlanStatus};
use crate::policy::PolicySearch;
use crate::search_choice::SearchChoice;
use crate::session::take;
use crate::validate::validate;
use questlab_pddl::{Diagnostic, Error, ErrorKind, Model, PlanText};
use questlab_search::planner::{
    Config, Heuristic, Limits, Outcome, Preset, Proof, Strategy, explain, optimise, solve_with,
};
use questlab_task::finite::FiniteTask;
use questlab_task::{GroundOptions, Objective, OpId, Task};
use std::time::{Duration, Instant};

/// The time for an explanation, unless a request says otherwise.
pub(crate) const EXPLAIN_FOR: Duration = Duration::from_secs(5);

/// Without a deadline, a question gets this much work: about five seconds. That gives the same
/// answer on every machine.
const QUESTION_WORK: u64 = 1_000_000_000;
/// After this much, it looks for goals that exclude each other, which no search needs to refute.
const FIRST_TRY_WORK: u64 = QUESTION_WORK / 50;

/// Without a time limit, the search for a better metric stops here, since the states may be endless.
const OPTIMISING_EXPANSIONS: u64 = 2_000_000;
const OPTIMISING_BYTES: u64 = 1 << 30;

/// The same limits, with a fixed amount of work if they have no deadline.
pub(crate) fn bounded(limits: &Limits) -> Limits {
    let mut limits = limits.clone();
    if limits.deadline.is_none() {
        limits.max_work.get_or_insert(QUESTION_WORK);
    }
    limits
}

/// When an explanation of this length must end. A fifth of the time is left for handing it over.
pub(crate) fn explanation_deadline(end: Option<Instant>, time: Duration) -> Option<Instant> {
    let now = Instant::now();
    let last_moment = end.map(|end| end - end.saturating_duration_since(now) / 5);
    last_moment.into_iter().chain(now.checked_add(time)).min()
}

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

/// A ground task with its strategy, ready to search.
pub struct Planner<'m> {
    model: &'m Model,
    request: PlanRequest,
    task: Task,
    ground_seconds: f64,
    strategy: Strategy,
    /// Whether the best plan is wanted, under a metric that the cheapest plan may not be best by.
    optimises: bool,
    has_additive_metric: bool,
    /// Whether a cheapest plan is a best one by the metric.
    is_cheapest_best: bool,
    /// Whether the player must reckon with every outcome.
    wants_policy: bool,
}

impl<'m> Planner<'m> {
    /// Grounds the model, and chooses the search.
    pub fn new(model: &'m Model, request: PlanRequest) -> Result<Self, Error> {
        let clock = CpuClock::of_thread();
        let task = Task::ground(model, &[], &request.ground.with_chance())?;
        Ok(Self {
            ground_seconds: clock.seconds(),
            ..Self::on(model, task, request)?
        })
    }

    /// The same on a task that was grounded from the model.
    pub fn on(model: &'m Model, task: Task, request: PlanRequest) -> Result<Self, Error> {
        let mut strategy = request.search.strategy(&task)?;
        let has_additive_metric = model.has_additive_metric();
        let is_cheapest_best = has_additive_metric && task.has_no_negative_costs();
        let optimises = request.search.wants_best() && !is_cheapest_best;
        if optimises {
            strategy = Strategy::new(Preset::First, &task, request.search.threads);
        }
        Ok(Self {
            model,
            request,
            task,
            ground_seconds: 0.0,
            strategy,
            optimises,
            has_additive_metric,
            is_cheapest_best,
            wants_policy: model.has_chance(),
        })
    }

    /// The same for a player who gets the outcomes that suit it.
    pub(crate) fn with_luck(self) -> Self {
        Self {
            wants_policy: false,
            ..self
        }
    }

    /// The chain of causes concerns plans, so it is given only where no luck at all helps.
    fn run_for_policy(
        &self,
        limits: &Limits,
        mut observe: impl FnMut(&PlanReport),
    ) -> Result<PlanReport, Error> {
        let mut report = self.outset();
        let search = PolicySearch {
            model: self.model,
            task: &self.task,
            limits,
        };
        if search.run(&self.request.search, &mut report, &mut observe)? {
            self.conclude_unsolvable(limits, &mut report, observe);
        }
        Ok(report)
    }

    /// What the user should know about the choice of search.
    pub fn remark(&self) -> Option<&str> {
        self.strategy.remark.as_deref()
    }

    /// The report of a search that has yet to begin.
    pub fn outset(&self) -> PlanReport {
        let mut report = PlanReport::bare(PlanStatus::GaveUp);
        report.has_unit_costs = self.task.has_unit_costs();
        report.statistics.facts = self.task.fact_count();
        report.statistics.operators = self.task.operators().len();
        report.statistics.ground_seconds = self.ground_seconds;
        report
    }

    /// Searches within `limits`, through which another thread can cancel it. `observe` sees the
    /// report as it stands at each better plan, and at a proof that there is none.
    pub fn run(
        &self,
        limits: &Limits,
        mut observe: impl FnMut(&PlanReport),
    ) -> Result<PlanReport, Error> {
        if self.wants_policy {
            return self.run_for_policy(limits, observe);
        }
        let clock = CpuClock::of_threads(1 + self.strategy.parallel.len());
        let mut report = self.outset();
        if self.optimises {
            report.caveats.push(NO_PROOF.into());
        }
        let mut show = |report: &mut PlanReport, task: &Task, steps: &[OpId]| {
            self.record(report, task, steps);
            report.catch_up(limits);
            report.search_seconds = clock.seconds();
            observe(report);
        };
        let mut searched = self.strategy.run(&self.task, limits, |plan| {
            show(&mut report, &self.task, &plan.steps)
        })?;
        report.optimal = searched.is_optimal && self.is_cheapest_best;
        if let Outcome::Solved(first) = &searched.outcome
            && self.optimises
        {
            let first = self.task.plan_text(&first.steps);
            let before = (limits.expanded(), limits.statistics());
            let proof =
                self.improve(&first, limits, |task, steps| show(&mut report, task, steps))?;
            searched.expanded += limits.expanded() - before.0;
            searched.statistics.evaluated += limits.statistics().evaluated - before.1.evaluated;
            searched.statistics.generated += limits.statistics().generated - before.1.generated;
            report.optimal = proof == Proof::Optimal && report.metric.is_some();
            report.caveats = match proof {
                _ if report.optimal => Vec::new(),
                Proof::GainfulLoop => vec![format!(
                    "{NO_PROOF} Some loop of steps improves the metric each time round."
                )],
                Proof::Optimal => vec![NO_METRIC.into()],
                _ => vec![NO_PROOF.into()],
            };
        } else {
            report.caveats.clear();
        }
        report.expanded = searched.expanded;
        report
            .statistics
            .count(searched.expanded, searched.statistics);
        report.search_seconds = clock.seconds();
        match searched.outcome {
            Outcome::Solved(_) | Outcome::GaveUp => {}
            Outcome::OutOfBudget(limit) => report.status = limit.into(),
            Outcome::Unsolvable => self.conclude_unsolvable(limits, &mut report, observe),
        }
        Ok(report)
    }

    /// As [`Self::run`], for a question that a proof answers as well as a plan does.
    pub(crate) fn settle(
        &self,
        limits: &Limits,
        mut observe: impl FnMut(&PlanReport),
    ) -> Result<PlanReport, Error> {
        let mut first_try = limits.clone();
        first_try.max_work = Some(FIRST_TRY_WORK);
        let found = self.run(&first_try, &mut observe)?;
        if found.status != PlanStatus::GaveUp {
            Ok(found)
        } else if FiniteTask::new(&self.task, || !limits.is_over()).is_unsolvable() {
            let mut report = self.outset();
            self.conclude_unsolvable(limits, &mut report, observe);
            Ok(report)
        } else {
            self.run(limits, observe)
        }
    }

    fn conclude_unsolvable(
        &self,
        limits: &Limits,
        report: &mut PlanReport,
        mut observe: impl FnMut(&PlanReport),
    ) {
        report.status = PlanStatus::Unsolvable;
        report.caveats.extend(self.repairs_to_blame());
        observe(report);
        self.explain(limits, report);
    }

    /// Searches with a heuristic of the caller's own, in place of the request's search.
    pub fn run_with(
        &self,
        config: &Config,
        heuristic: impl Heuristic,
        limits: &Limits,
    ) -> Result<PlanReport, Error> {
        self.model
            .refuse_chance("a search with your own heuristic")?;
        let clock = CpuClock::of_thread();
        let mut report = self.outset();
        let searched = solve_with(&self.task, config, vec![Box::new(heuristic)], limits)?;
        report.optimal = searched.is_optimal && self.is_cheapest_best;
        report.expanded = searched.expanded;
        report
            .statistics
            .count(searched.expanded, searched.statistics);
        report.search_seconds = clock.seconds();
        match searched.outcome {
            Outcome::Solved(plan) => self.record(&mut report, &self.task, &plan.steps),
            Outcome::Unsolvable => report.status = PlanStatus::Unsolvable,
            Outcome::OutOfBudget(limit) => report.status = limit.into(),
            Outcome::GaveUp => {}
        }
        Ok(report)
    }

    fn record(&self, report: &mut PlanReport, task: &Task, steps: &[OpId]) {
        report.status = PlanStatus::Solved;
        let (_, cost) = task.replay(steps);
        report.cost = Some(cost);
        report.metric = self.model.metric_at_cost(cost);
        if !self.has_additive_metric {
            let checked = validate(self.model, &task.plan_text(steps));
            (report.cost, report.metric) = (checked.cost.or(report.cost), checked.metric);
        }
        report.plan = Some(task.operator_names(steps));
        report.steps = steps.iter().map(|&op| task.step(op)).collect();
    }

    /// Looks for plans that are better than `first` by the metric itself.
    fn improve(
        &self,
        first: &PlanText,
        limits: &Limits,
        mut observe: impl FnMut(&Task, &[OpId]),
    ) -> Result<Proof, Error> {
        let objective = match Objective::ground(self.model, &self.request.ground) {
            Err(error) if error.kind() != ErrorKind::Invalid => return Ok(Proof::CutShort),
            objective => objective?,
        };
        let task = objective.task();
        let mut state = task.initial_state();
        let known: Option<Vec<_>> = first
            .steps()
            .iter()
            .map(|step| take(task, &mut state, step))
            .collect();
        let known = known.filter(|_| task.goal().holds(state.view()));
        let mut limits = limits.clone();
        if limits.deadline.or(self.request.ground.deadline).is_none() {
            limits.max_expansions.get_or_insert(OPTIMISING_EXPANSIONS);
            limits.max_memory.get_or_insert(OPTIMISING_BYTES);
        }
        Ok(optimise(&objective, known.as_deref(), &limits, |steps| {
            observe(task, steps)
        }))
    }

    /// A repair is a guess, so a task that it leaves unsolvable says little about the author's.
    fn repairs_to_blame(&self) -> Vec<String> {
        let repairs = self
            .model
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

    fn explain(&self, limits: &Limits, report: &mut PlanReport) {
        let Some(time) = self.request.explain_for.filter(|_| !limits.is_cancelled()) else {
            return;
        };
        let mut options = self.request.ground.with_chance();
        options.cancellation = limits.cancellation.clone();
        options.deadline = explanation_deadline(options.deadline, time);
        match explain(self.model, &options) {
            Ok(mut explanation) => {
                // They were verified for a player who picks the outcomes.
                explanation.repairs.retain(|_| !self.model.has_chance());
                report.explanation = Some(explanation);
            }
            Err(error) => report.unexplained = error.diagnostics().first().cloned(),
        }
    }
}
