//! Plays that head straight for the end condition, from the planner.

use crate::planner::{Config, HeuristicKind, Limits, Outcome, Preset, Strategy, solve};
use questlab_pddl::Cancellation;
use questlab_task::{OpId, State, Task};

/// The first plan is worth far more effort than a shorter one: so many times the expansions.
const PERSISTENCE: u64 = 5;
/// A state of the budget pays for one relaxed plan in a task with so many operators.
const TYPICAL_OPERATORS: usize = 100;

/// The relaxed plans over these operators that a budget pays for.
pub(super) fn affordable(max_states: usize, operators: &[OpId]) -> usize {
    max_states.saturating_mul(TYPICAL_OPERATORS) / operators.len().max(TYPICAL_OPERATORS)
}

/// What the planner knows of the end condition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Route {
    /// These steps reach it within the limit.
    Found(Vec<OpId>),
    /// It is proved that no steps do.
    Impossible,
    Unknown,
}

pub(super) struct PlanFinder {
    /// Without all that cannot affect the goal, and with a cost of 1 for each step.
    task: Task,
    /// The real operator behind each of the task's.
    operators: Vec<OpId>,
    steps_left: u32,
    pub(super) cancellation: Cancellation,
}

impl PlanFinder {
    pub(super) fn new(task: &Task, start: &State, steps_left: u32) -> Self {
        let projection = task.project([], []);
        let all = (0..task.operators().len()).map(OpId::new);
        let operators: Vec<_> = all.filter(|&op| projection.keeps(op)).collect();
        let moved = task.part(&operators, start.view(), task.goal());
        let own: Vec<_> = (0..operators.len()).map(OpId::new).collect();
        let task = moved.forgetting(|variable| projection.has(variable), &own);
        Self {
            task,
            operators,
            steps_left,
            cancellation: Cancellation::default(),
        }
    }

    fn limits(&self, max_expansions: u64) -> Limits {
        let mut limits = Limits::default();
        limits.max_expansions = Some(max_expansions);
        limits.cancellation = self.cancellation.clone();
        limits
    }

    fn route(&self, outcome: Option<Outcome>) -> Route {
        match outcome {
            Some(Outcome::Solved(plan)) => Route::Found(
                plan.steps
                    .iter()
                    .map(|op| self.operators[op.index()])
                    .collect(),
            ),
            Some(Outcome::Unsolvable) => Route::Impossible,
            _ => Route::Unknown,
        }
    }

    /// Any route, as `plan` finds it. If that is too long, it looks on for one that is not.
    pub(super) fn first(&self, max_states: usize) -> Route {
        let limits = self.limits(PERSISTENCE.saturating_mul(max_states as u64));
        let report = Strategy::new(Preset::First, &self.task, 1).run(&self.task, &limits, |_| {});
        match self.route(report.ok().map(|report| report.outcome)) {
            Route::Found(steps) if steps.len() > self.steps_left as usize => {
                let mut tries = self.improvers().into_iter();
                let known = tries.find_map(|config| {
                    let route = self.within(self.steps_left as usize, &config, &limits);
                    (route != Route::Unknown).then_some(route)
                });
                known.unwrap_or(Route::Unknown)
            }
            route => route,
        }
    }

    /// The shortest route that it finds within the budget, given one.
    pub(super) fn shorten(&self, mut route: Vec<OpId>, max_states: usize) -> Vec<OpId> {
        for config in self.improvers() {
            // An optimal search makes about a relaxed plan for each step of each successor's plan.
            let dearness = if config.is_optimal() {
                2 * route.len().max(1) as u64
            } else {
                4
            };
            let limits = self.limits(affordable(max_states, &self.operators) as u64 / dearness);
            while let Some(most) = route.len().checked_sub(1) {
                match self.within(most, &config, &limits) {
                    Route::Found(shortest) if config.is_optimal() => return shortest,
                    Route::Found(shorter) => route = shorter,
                    Route::Impossible => return route,
                    Route::Unknown => break,
                }
            }
        }
        route
    }

    fn improvers(&self) -> Vec<Config> {
        let quick = "lazy-astar,ff,landmarks,preferred,weight=2"
            .parse()
            .expect("it is well formed");
        // These searches are many and short, so they prepare nothing.
        let [strong, weak] =
            [HeuristicKind::LmCut, HeuristicKind::Hmax].map(|it| Config::weighted(it, 1.0));
        vec![
            quick,
            if strong.check(&self.task).is_ok() {
                strong
            } else {
                weak
            },
        ]
    }

    fn within(&self, most_steps: usize, config: &Config, limits: &Limits) -> Route {
        let mut config = config.clone();
        config.cost_bound = Some(most_steps as f64 + 0.5);
        self.route(
            solve(&self.task, &config, limits)
                .ok()
                .map(|report| report.outcome),
        )
    }
}
