//! Heuristics across the two languages: Python's in our search, and ours on Python's states.

use crate::crossing::{raise, report};
use crate::ground::Ground;
use crate::state::State;
use crate::waiting;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use questlab_pddl::Error;
use questlab_search::planner::{Catalog, Config, Heuristic, HeuristicKind, Limits, Node, PartKind};
use questlab_task::{OpId, StateRef, Task};
use questlab_workbench::{PlanRequest, Planner};
use std::collections::VecDeque;
use std::sync::Arc;

/// Plans from the start of a state's task. The heuristic is Python's, so this keeps the interpreter's
/// lock. With a `batch_size`, that takes the rows of several states and gives a list.
#[pyfunction]
pub(crate) fn search_with(
    start: &State,
    heuristic: Bound<'_, PyAny>,
    config: &str,
    is_admissible: bool,
    batch_size: usize,
    time_limit: Option<f64>,
) -> PyResult<String> {
    let limits = waiting::limits(time_limit, None)?;
    let config: Config = config.parse().map_err(raise)?;
    let ground = &start.ground;
    let planner =
        Planner::on(ground.model(), ground.task.clone(), PlanRequest::default()).map_err(raise)?;
    let mut failure = None;
    let callback = Callback {
        heuristic,
        is_admissible,
        batch_size,
        prepared: VecDeque::new(),
        ground,
        limits: &limits,
        failure: &mut failure,
    };
    let found = planner.run_with(&config, callback, &limits);
    failure.map_or_else(|| found.map(report).map_err(raise), Err)
}

/// A heuristic written in Python. Its first exception stops the search.
struct Callback<'c, 'py> {
    heuristic: Bound<'py, PyAny>,
    is_admissible: bool,
    batch_size: usize,
    /// The estimates of the states that the search will ask for next.
    prepared: VecDeque<Option<f64>>,
    ground: &'c Arc<Ground>,
    limits: &'c Limits,
    failure: &'c mut Option<PyErr>,
}

fn checked(estimate: Option<f64>) -> PyResult<Option<f64>> {
    match estimate {
        Some(estimate) if estimate < 0.0 || estimate.is_nan() => {
            Err(PyValueError::new_err(format!(
                "a heuristic returns a number from 0 up, or None at a dead end, and this returned {estimate}"
            )))
        }
        _ => Ok(estimate.filter(|estimate| estimate.is_finite())),
    }
}

impl Callback<'_, '_> {
    fn call(&self, states: &[StateRef<'_>]) -> PyResult<VecDeque<Option<f64>>> {
        let py = self.heuristic.py();
        py.check_signals()?;
        let task = &self.ground.task;
        let estimates: Vec<Option<f64>> = if self.batch_size > 0 {
            let mut rows = Vec::new();
            for &state in states {
                self.ground.write_row(state, &mut rows);
            }
            self.heuristic
                .call1((PyByteArray::new(py, &rows), states.len()))?
                .extract()?
        } else {
            let mut key = vec![0; task.key_words()];
            task.write_key(states[0], &mut key);
            let mut state = State::initial(Arc::clone(self.ground));
            task.restore(&key, &mut state.state);
            vec![self.heuristic.call1((state,))?.extract()?]
        };
        estimates.into_iter().map(checked).collect()
    }
}

impl Heuristic for Callback<'_, '_> {
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        if self.prepared.is_empty() {
            self.prepare(&[node.state]);
        }
        self.prepared.pop_front().flatten()
    }

    fn batch_size(&self) -> usize {
        self.batch_size
    }

    fn prepare(&mut self, states: &[StateRef<'_>]) {
        if self.failure.is_none() {
            self.prepared = self.call(states).unwrap_or_else(|failure| {
                *self.failure = Some(failure);
                self.limits.cancel();
                VecDeque::new()
            });
        }
    }

    fn is_admissible(&self) -> bool {
        self.is_admissible
    }
}

type Built<'t> = Box<dyn Heuristic + 't>;

self_cell::self_cell! {
    /// A heuristic, with the task that it borrows.
    struct Prepared {
        owner: Arc<Ground>,
        #[not_covariant]
        dependent: Built,
    }
}

/// One of our heuristics. It belongs to the thread that made it.
#[pyclass(unsendable, module = "questlab._native")]
pub(crate) struct Estimator {
    config: Config,
    prepared: Option<Prepared>,
}

fn build<'t>(config: &Config, task: &'t Task) -> Result<Built<'t>, Error> {
    Ok(config.parts(task, &Limits::default())?.heuristics.remove(0))
}

#[pymethods]
impl Estimator {
    #[new]
    fn new(name: &str) -> PyResult<Self> {
        let mut config = Config::weighted(HeuristicKind::Blind, 1.0);
        config.recipes = vec![
            Catalog::default()
                .recipe(name, PartKind::Heuristic)
                .map_err(raise)?,
        ];
        Ok(Self {
            config,
            prepared: None,
        })
    }

    /// Infinite at a dead end.
    fn estimate(&mut self, state: &State) -> PyResult<f64> {
        let State { ground, state } = state;
        let task = &ground.task;
        let node = Node::start(state.view());
        // Landmarks and abstractions are made for one start, and may be wrong for another.
        let fits_any_state = self
            .config
            .built_in()
            .any(|kind| !matches!(kind, HeuristicKind::Landmarks | HeuristicKind::Scp));
        let estimate = if fits_any_state {
            let prepared = match self
                .prepared
                .take()
                .filter(|it| Arc::ptr_eq(it.borrow_owner(), ground))
            {
                Some(prepared) => prepared,
                None => Prepared::try_new(Arc::clone(ground), |ground| {
                    build(&self.config, &ground.task)
                })
                .map_err(raise)?,
            };
            self.prepared
                .insert(prepared)
                .with_dependent_mut(|_, heuristic| heuristic.estimate(&node))
        } else {
            let operators: Vec<_> = (0..task.operators().len()).map(OpId::new).collect();
            let from_here = task.part(&operators, state.view(), task.goal());
            build(&self.config, &from_here)
                .map_err(raise)?
                .estimate(&node)
        };
        Ok(estimate.unwrap_or(f64::INFINITY))
    }
}
