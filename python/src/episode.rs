//! One episode of a world under a persona's utility, for the Gymnasium environment.

use pyo3::prelude::*;
use questlab_pddl::tidy;
use questlab_personas::Solo;
use questlab_search::simulator;
use questlab_task::{FactId, FluentId, OpId, State};
use std::sync::Arc;

#[pyclass(module = "questlab._native")]
#[derive(Clone)]
pub(crate) struct Episode {
    solo: Arc<Solo>,
    episode: simulator::Episode<State>,
    /// The steps, each by its first outcome. An action is a position here.
    steps: Arc<[OpId]>,
}

impl Episode {
    pub(crate) fn new(solo: Solo) -> Self {
        let all = (0..solo.task().operators().len()).map(OpId::new);
        Self {
            steps: all
                .filter(|&op| solo.task().first_outcome(op) == op)
                .collect(),
            episode: solo.game().start(),
            solo: Arc::new(solo),
        }
    }
}

#[pymethods]
impl Episode {
    /// The names of the actions, the facts and the fluents.
    fn names(&self) -> (Vec<String>, Vec<String>, Vec<String>) {
        let task = self.solo.task();
        (
            self.steps
                .iter()
                .map(|&op| task.choice(op).to_string())
                .collect(),
            (0..task.fact_count())
                .map(|at| task.fact_name(FactId::new(at)))
                .collect(),
            (0..task.fluent_count())
                .map(|at| task.fluent_name(FluentId::new(at)))
                .collect(),
        )
    }

    fn max_steps(&self) -> u32 {
        self.solo.max_steps()
    }

    fn restart(&mut self) {
        self.episode = self.solo.game().start();
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    /// The actions that apply. There are none at the end, but the limit on steps takes none away.
    fn options(&self) -> Vec<usize> {
        let mut options = Vec::new();
        if !self.solo.has_ended(&self.episode) {
            self.solo
                .task()
                .choices(self.episode.state.view(), &mut options);
        }
        options
            .iter()
            .filter_map(|op| self.steps.binary_search(op).ok())
            .collect()
    }

    /// False, with no change, unless it is one of those and a step is left. `roll` picks the outcome.
    fn take(&mut self, action: usize, roll: f64) -> bool {
        let is_option = self.episode.steps < self.max_steps() && self.options().contains(&action);
        if is_option {
            let outcome = self.solo.task().outcome_at(self.steps[action], roll);
            self.solo.game().step(&mut self.episode, outcome);
        }
        is_option
    }

    fn facts(&self) -> Vec<usize> {
        self.episode
            .state
            .view()
            .facts()
            .map(FactId::index)
            .collect()
    }

    /// An undefined one is 0.
    fn values(&self) -> Vec<f64> {
        let value = |at| {
            self.episode
                .state
                .view()
                .value(FluentId::new(at))
                .unwrap_or(0.0)
        };
        (0..self.solo.task().fluent_count()).map(value).collect()
    }

    /// What it would be worth if it stopped here.
    fn utility(&self) -> f64 {
        tidy(self.solo.game().score(&self.episode))
    }

    /// Whether it is at the end or at a dead end, which the limit on steps is not.
    fn is_terminal(&self) -> bool {
        self.options().is_empty()
    }
}
