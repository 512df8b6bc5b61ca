//! Finding a plan in a ground task, or explaining why there is none.

use crate::clock::CpuClock;
use crate::plan_report::{NO_METRIC, NO_PROOF, PlanReport, PlanStatus, Wanted};
use crate::policy::PolicySearch;
use crate::request::PlanRequest;
use crate::story_search::StorySearch;
use crate::unsolvable::{
    add_explanation, conclude_unsolvable, explanation_deadline, repairs_to_blame,
};
use questlab_pddl::{Diagnostic, Error, ErrorKind, Model, PlanText, Step};
use questlab_search::alternatives::diverse;
use questlab_search::causal::PartialOrder;
use questlab_search::planner::{
    Config, Heuristic, Limit, Limits, Outcome, Plan, Preset, Proof, Strategy, optimise, solve_with,
};
use questlab_search::story::StoryTask;
use questlab_task::finite::FiniteTask;
use questlab_task::{GroundOptions, Objective, OpId, State, Task};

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

/// A ground task with its strategy, ready to search.
pub(crate) struct GroundPlanner<'m> {
    model: &'m Model,
    request: PlanRequest,
    task: Task,
    ground_seconds: f64,
    strategy: Strategy,
    /// Whether the best plan is wanted, under a metric that the cheapest plan may not be best by.
    optimises: bool,
    /// Whether a cheapest plan is a best one by the metric.
    is_cheapest_best: bool,
    /// Whether the player must reckon with every outcome.
    wants_policy: bool,
    /// Where characters need reasons.
    story: Option<StoryTask>,
}

impl<'m> GroundPlanner<'m> {
    /// Grounds the model, and chooses the search.
    pub(crate) fn new(model: &'m Model, request: PlanRequest) -> Result<Self, Error> {
        let clock = CpuClock::of_thread();
        let story = model
            .is_story()
            .then(|| StoryTask::ground(model, &request.ground))
            .transpose()?;
        let task = match (&story, request.wanted) {
            (Some(story), _) => story.task().clone(),
            (None, Wanted::One) if !request.wants_partial_order => {
                Task::ground(model, &[], &request.ground.with_chance())?
            }
            // A step that the goal does not need still makes another plan, and any effect may threaten a link.
            (None, _) => {
                model.refuse_chance("a search for several plans or a partial order")?;
                Task::ground(model, &[], &request.ground.for_playtesting())?
            }
        };
        Ok(Self {
            story,
            ground_seconds: clock.seconds(),
            ..Self::on(model, task, request)?
        })
    }

    /// The same on a task that was grounded from the model.
    pub(crate) fn on(model: &'m Model, task: Task, request: PlanRequest) -> Result<Self, Error> {
        let mut strategy = request.search.strategy(&task)?;
        let is_cheapest_best = model.has_additive_metric() && task.has_no_negative_costs();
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
            is_cheapest_best,
            wants_policy: model.has_chance(),
            story: None,
        })
    }

    /// The same, where what it grounds later has these limits.
    pub(crate) fn explaining_within(mut self, options: &GroundOptions) -> Self {
        self.request.ground = options.clone();
        self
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
            conclude_unsolvable(self.model, &self.request, limits, &mut report, observe);
        }
        Ok(report)
    }

    fn run_for_story(
        &self,
        story: &StoryTask,
        limits: &Limits,
        mut observe: impl FnMut(&PlanReport),
    ) -> Result<PlanReport, Error> {
        let clock = CpuClock::of_thread();
        let mut report = self.outset();
        let search = StorySearch {
            model: self.model,
            story,
            request: &self.request,
            limits,
        };
        let may_have_story = search.run(&mut report, &mut observe)?;
        report.catch_up(limits);
        report.search_seconds = clock.seconds();
        if !may_have_story {
            report.status = PlanStatus::Unsolvable;
            report.caveats.extend(repairs_to_blame(self.model));
        }
        if matches!(report.status, PlanStatus::Solved | PlanStatus::Unsolvable) {
            observe(&report);
        }
        if let Some(time) = self.request.explain_for.filter(|_| !may_have_story) {
            let mut brief = limits.clone();
            brief.deadline =
                explanation_deadline(limits.deadline.or(self.request.ground.deadline), time);
            if !(StorySearch {
                limits: &brief,
                ..search
            })
            .propose_motives(&mut report)?
            {
                add_explanation(story.model(), &self.request, limits, &mut report);
            }
        }
        Ok(report)
    }

    fn run_for_several(
        &self,
        limits: &Limits,
        mut observe: impl FnMut(&PlanReport),
    ) -> Result<PlanReport, Error> {
        if !self.is_cheapest_best {
            return Err(Diagnostic::unsupported(
                "several plans need a metric that is a sum of costs from 0 up",
            )
            .into());
        } else if !matches!(
            self.request.search.plain_preset(),
            Some(Preset::First | Preset::Optimal)
        ) {
            return Err(Diagnostic::unsupported(
                "several plans have a search of their own, which takes no settings",
            )
            .into());
        }
        let clock = CpuClock::of_thread();
        let report_on = |plans: &[Plan], stopped_by| {
            let own = |plan: &Plan| {
                let mut own = self.outset();
                self.record(&mut own, &self.task, &plan.steps);
                own
            };
            let mut report = self.outset();
            report.take_alternatives(
                plans.iter().map(own).collect(),
                stopped_by,
                self.request.wanted,
            );
            report.catch_up(limits);
            report.search_seconds = clock.seconds();
            report
        };
        let found = match self.request.wanted {
            Wanted::Cheapest(wanted) => wanted.plans(&self.task, limits, |plans| {
                observe(&report_on(plans, Some(Limit::Work)))
            })?,
            Wanted::Diverse(wanted) => diverse(&self.task, wanted, limits)?,
            Wanted::One => unreachable!("one plan has its own search"),
        };
        let mut report = report_on(&found.plans, found.stopped_by);
        if found.plans.is_empty() && found.stopped_by.is_none() {
            conclude_unsolvable(self.model, &self.request, limits, &mut report, observe);
        }
        Ok(report)
    }

    /// What the user should know about the choice of search.
    pub(crate) fn remark(&self) -> Option<&str> {
        self.strategy.remark.as_deref()
    }

    /// The report of a search that has yet to begin.
    pub(crate) fn outset(&self) -> PlanReport {
        let mut report = PlanReport::bare(PlanStatus::GaveUp);
        report.has_unit_costs = self.task.has_unit_costs();
        report.statistics.facts = self.task.fact_count();
        report.statistics.operators = self.task.operators().len();
        report.statistics.ground_seconds = self.ground_seconds;
        report
    }

    /// Searches within `limits`, through which another thread can cancel it. `observe` sees the
    /// report as it stands at each better plan, and at a proof that there is none.
    pub(crate) fn run(
        &self,
        limits: &Limits,
        mut observe: impl FnMut(&PlanReport),
    ) -> Result<PlanReport, Error> {
        if self.wants_policy {
            return self.run_for_policy(limits, observe);
        } else if let Some(story) = &self.story {
            return self.run_for_story(story, limits, observe);
        } else if !matches!(self.request.wanted, Wanted::One) {
            return self.run_for_several(limits, observe);
        }
        let clock = CpuClock::of_threads(self.strategy.threads());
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
        report.count(searched.expanded, searched.statistics);
        report.search_seconds = clock.seconds();
        match searched.outcome {
            Outcome::Solved(_) | Outcome::GaveUp => {}
            Outcome::OutOfBudget(limit) => report.status = limit.into(),
            Outcome::Unsolvable => {
                conclude_unsolvable(self.model, &self.request, limits, &mut report, observe)
            }
        }
        Ok(report)
    }

    /// As [`Self::run`], for a question that a proof answers as well as a plan does.
    pub(crate) fn settle(
        &self,
        limits: &Limits,
        mut observe: impl FnMut(&PlanReport),
    ) -> Result<PlanReport, Error> {
        if self.story.is_some() {
            return self.run(limits, observe);
        }
        let mut first_try = limits.clone();
        first_try.max_work = Some(FIRST_TRY_WORK);
        let found = self.run(&first_try, &mut observe)?;
        if found.status != PlanStatus::GaveUp {
            Ok(found)
        } else if FiniteTask::new(&self.task, || !limits.is_over()).is_unsolvable() {
            let mut report = self.outset();
            conclude_unsolvable(self.model, &self.request, limits, &mut report, observe);
            Ok(report)
        } else {
            self.run(limits, observe)
        }
    }

    /// Searches with a heuristic of the caller's own, in place of the request's search.
    pub(crate) fn run_with(
        &self,
        config: &Config,
        heuristic: impl Heuristic,
        limits: &Limits,
    ) -> Result<PlanReport, Error> {
        self.model
            .refuse_chance("a search with your own heuristic")?;
        self.model
            .refuse_story("a search with your own heuristic")?;
        let clock = CpuClock::of_thread();
        let mut report = self.outset();
        let searched = solve_with(&self.task, config, vec![Box::new(heuristic)], limits)?;
        report.optimal = searched.is_optimal && self.is_cheapest_best;
        report.count(searched.expanded, searched.statistics);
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
        let (_, cost) = task.replay(steps);
        let named = steps.iter().map(|&op| task.step(op)).collect();
        report.set_plan(self.model, named, cost);
        if self.request.wants_partial_order {
            report.set_partial_order(task, &PartialOrder::of_plan(task, steps));
        }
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
}

/// Takes a step, if it applies.
pub(crate) fn take(task: &Task, state: &mut State, step: &Step) -> Option<OpId> {
    let op = task.find_applicable(state.view(), step)?;
    task.apply(state, op);
    Some(op)
}
