//! Planning where steps have several outcomes.

use crate::clock::CpuClock;
use crate::draw::PolicyGraph;
use crate::plan_report::{NO_PROOF, PlanReport, PlanStatus};
use crate::search_choice::SearchChoice;
use questlab_pddl::{Diagnostic, Error, Model};
use questlab_search::nondeterministic::{
    Estimate, PolicyOutcome, StrongCyclicPolicy, cheapest, expected_cost, goal_probability, solve,
};
use questlab_search::planner::{Limits, Preset};
use questlab_task::{OpId, Task};

/// A way into a dead end is shown by its last so many steps.
const STEPS_SHOWN: usize = 12;

pub(crate) struct PolicySearch<'s> {
    pub(crate) model: &'s Model,
    pub(crate) task: &'s Task,
    pub(crate) limits: &'s Limits,
}

impl PolicySearch<'_> {
    fn has_probabilities(&self) -> bool {
        self.model.first_without_probabilities().is_none()
    }

    fn wants_cheapest(&self, choice: &SearchChoice) -> Result<bool, Diagnostic> {
        self.model.check_for_policies()?;
        let refusal = match choice.plain_preset() {
            Some(Preset::First) => return Ok(false),
            Some(Preset::Optimal) if !self.has_probabilities() => {
                "a cheapest policy needs probabilities, and `oneof` gives none"
            }
            Some(Preset::Optimal)
                if self.model.has_additive_metric() && self.task.has_no_negative_costs() =>
            {
                return Ok(true);
            }
            Some(Preset::Optimal) => {
                "a cheapest policy needs a metric that is a sum of costs from 0 up"
            }
            _ => "planning with chance takes only the presets `first` and `optimal`, unchanged",
        };
        Err(Diagnostic::unsupported(refusal))
    }

    fn record(&self, report: &mut PlanReport, policy: &StrongCyclicPolicy) {
        let play = policy.luckiest_play();
        report.status = PlanStatus::Solved;
        report.policy = Some(policy.lifted(self.task).lines(self.model));
        report.policy_graph = PolicyGraph::new(self.model, self.task, policy);
        report.plan = Some(self.task.operator_names(&play));
        report.steps = play.iter().map(|&op| self.task.step(op)).collect();
        report.goal_probability = self.has_probabilities().then(|| Estimate::exact(1.0));
    }

    fn price(&self, report: &mut PlanReport, cost: Option<Estimate>) {
        report.expected_cost = cost;
        report.cost = cost.filter(|it| it.is_exact()).map(|it| it.value);
        report.metric = report.cost.and_then(|cost| self.model.metric_at_cost(cost));
    }

    fn stranding(&self, way: &[OpId]) -> String {
        let skipped = way.len().saturating_sub(STEPS_SHOWN);
        let example = match (way.len(), skipped) {
            (0, _) => String::new(),
            (_, 0) => format!(
                " One dead end comes after {}.",
                self.task.operator_names(way).join(" ")
            ),
            _ => format!(
                " One dead end comes after {skipped} steps and then {}.",
                self.task.operator_names(&way[skipped..]).join(" ")
            ),
        };
        format!(
            "With luck the goal can be reached, but every policy can strand the player.{example}"
        )
    }

    /// Fills in the report, which `observe` sees as soon as it has a verdict. True if no outcomes at all reach the goal.
    pub(crate) fn run(
        &self,
        choice: &SearchChoice,
        report: &mut PlanReport,
        observe: &mut impl FnMut(&PlanReport),
    ) -> Result<bool, Error> {
        let Self { task, limits, .. } = *self;
        let wants_cheapest = self.wants_cheapest(choice)?;
        let clock = CpuClock::of_thread();
        let outcome = solve(task, limits)?;
        report.catch_up(limits);
        report.search_seconds = clock.seconds();
        match outcome {
            PolicyOutcome::Solved(policy) => {
                self.record(report, &policy);
                report
                    .caveats
                    .extend(wants_cheapest.then(|| NO_PROOF.into()));
                observe(report);
                if let Some((best, cost)) = wants_cheapest.then(|| cheapest(task, limits)).flatten()
                {
                    self.record(report, &best);
                    self.price(report, Some(Estimate::exact(cost)));
                    report.optimal = true;
                    report.caveats.clear();
                } else if self.has_probabilities() {
                    self.price(report, expected_cost(task, &policy, limits));
                }
            }
            PolicyOutcome::Unsafe(way) => {
                report.status = PlanStatus::Unsolvable;
                report.caveats.push(self.stranding(&way));
                observe(report);
                report.goal_probability = self
                    .has_probabilities()
                    .then(|| goal_probability(task, limits))
                    .flatten();
            }
            PolicyOutcome::Unreachable => {
                report.goal_probability = self.has_probabilities().then(|| Estimate::exact(0.0));
                return Ok(true);
            }
            PolicyOutcome::OutOfBudget(limit) => report.status = limit.into(),
            _ => {}
        }
        Ok(false)
    }
}
