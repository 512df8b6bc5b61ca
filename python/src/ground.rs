//! The states and actions of a ground task. It keeps every action, whether or not the goal needs it.

use crate::crossing::{raise, report};
use crate::task::Task;
use crate::waiting::{self, grounding};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFrozenSet, PyList};
use questlab_pddl::{Diagnostic, Error, Model, PlanText, Source};
use questlab_search::planner::{Config, Heuristic, Limits, Node};
use questlab_task::{FactId, FluentId, OpId, Policy};
use questlab_workbench::{PlanRequest, Planner};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

pub(crate) struct Ground {
    source: Task,
    task: questlab_task::Task,
    names: OnceLock<Names>,
}

/// The grounder compiles away what never changes, but users still ask about it.
struct Names {
    facts: Vec<String>,
    /// `None` for one that always holds.
    ids: HashMap<String, Option<FactId>>,
    fluents: Vec<String>,
    constants: Vec<(String, f64)>,
}

impl Ground {
    pub(crate) fn new(source: Task, limits: &Limits) -> Result<Self, Error> {
        let task = questlab_task::Task::ground(
            source.model()?,
            &[],
            &grounding(Policy::Playtesting, limits).with_chance(),
        )?;
        Ok(Self {
            source,
            task,
            names: OnceLock::new(),
        })
    }

    pub(crate) fn initial_state(self: Arc<Self>) -> State {
        State {
            state: self.task.initial_state(),
            ground: self,
        }
    }

    fn model(&self) -> &Model {
        self.source.problem.model()
    }

    fn names(&self) -> &Names {
        self.names.get_or_init(|| {
            let Self { task, .. } = self;
            let facts: Vec<_> = (0..task.fact_count())
                .map(|at| task.fact_name(FactId::new(at)))
                .collect();
            let stated = self
                .model()
                .initial_facts()
                .map(|fact| self.model().fact_text(fact));
            let at_start = stated
                .chain(self.model().derived_lines())
                .map(|name| (name, None));
            let changing = (0..)
                .zip(&facts)
                .map(|(at, name)| (name.clone(), Some(FactId::new(at))));
            let values = self.model().values.iter();
            Names {
                ids: at_start.chain(changing).collect(),
                facts,
                fluents: (0..task.fluent_count())
                    .map(|at| task.fluent_name(FluentId::new(at)))
                    .collect(),
                constants: values
                    .map(|(fluent, stated)| (self.model().fluent_text(fluent), stated.value))
                    .collect(),
            }
        })
    }
}

/// One action with its objects. It can be hashed and compared, and `str` gives it as a plan's step.
#[pyclass(frozen, module = "questlab")]
pub(crate) struct Action {
    ground: Arc<Ground>,
    op: OpId,
}

#[pymethods]
impl Action {
    /// The name of the domain's action.
    #[getter]
    fn name(&self) -> &str {
        self.ground.task.action_name(self.op)
    }

    /// Its objects.
    #[getter]
    fn arguments(&self) -> Vec<&str> {
        self.ground.task.operator_arguments(self.op).collect()
    }

    /// Under chance each outcome is an action. This is the step that a player chooses.
    #[getter]
    fn step(&self) -> String {
        self.ground.task.choice(self.op).to_string()
    }

    /// The chance of this outcome once that step is taken. `oneof` gives none.
    #[getter]
    fn probability(&self) -> Option<f64> {
        self.ground.task.probability(self.op)
    }

    fn __repr__(&self) -> String {
        self.ground.task.operator_name(self.op)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.op == other.op && Arc::ptr_eq(&self.ground, &other.ground)
    }

    fn __hash__(&self) -> usize {
        self.op.index()
    }
}

/// One state of a task. It never changes, and can be hashed and compared.
#[pyclass(frozen, module = "questlab")]
pub(crate) struct State {
    ground: Arc<Ground>,
    state: questlab_task::State,
}

#[derive(FromPyObject)]
enum Step<'py> {
    Action(Bound<'py, Action>),
    Text(String),
}

impl State {
    fn applicable(&self) -> Vec<OpId> {
        let mut applicable = Vec::new();
        self.ground
            .task
            .applicable(self.state.view(), &mut applicable);
        applicable
    }

    /// Without the facts in brackets, by which the grounder keeps track of constraints.
    fn fact_names(&self) -> impl Iterator<Item = &String> {
        let names = &self.ground.names().facts;
        self.state
            .view()
            .facts()
            .map(|fact| &names[fact.index()])
            .filter(|name| !name.starts_with("(["))
    }

    fn action(&self, op: OpId) -> Action {
        Action {
            ground: Arc::clone(&self.ground),
            op,
        }
    }

    fn after(&self, op: OpId) -> Self {
        let mut state = self.state.clone();
        self.ground.task.apply(&mut state, op);
        Self {
            ground: Arc::clone(&self.ground),
            state,
        }
    }

    fn operator(&self, step: Step<'_>) -> PyResult<OpId> {
        let task = &self.ground.task;
        let name = match step {
            Step::Action(action) => {
                let Action { ground, op } = action.get();
                if Arc::ptr_eq(ground, &self.ground)
                    && task.operator(*op).is_applicable(self.state.view())
                {
                    return Ok(*op);
                }
                action.get().__repr__()
            }
            Step::Text(text) => PlanText::read(&Source::new("step", text))
                .map_err(raise)?
                .calls()
                .concat(),
        };
        let found = self
            .applicable()
            .into_iter()
            .find(|&op| task.operator_name(op) == name);
        found.ok_or_else(|| {
            raise(Diagnostic::error(format!(
                "`{name}` cannot be taken in this state"
            )))
        })
    }
}

#[pymethods]
impl State {
    /// The facts that hold, such as `(at hero cave)`. Those that never change may be left out.
    #[getter]
    fn facts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyFrozenSet>> {
        PyFrozenSet::new(py, self.fact_names())
    }

    /// Each numeric fluent that has a value, such as `(hp)`.
    #[getter]
    fn fluents<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let Names {
            fluents, constants, ..
        } = self.ground.names();
        let values = PyDict::new(py);
        for (name, value) in constants.iter().filter(|(name, _)| name != "(total-cost)") {
            values.set_item(name, value)?;
        }
        for (at, name) in fluents.iter().enumerate() {
            if let Some(value) = self.state.view().value(FluentId::new(at)) {
                values.set_item(name, value)?;
            }
        }
        Ok(values)
    }

    /// Whether the goal holds.
    #[getter]
    fn is_goal(&self) -> bool {
        self.ground.task.goal().holds(self.state.view())
    }

    /// Whether a fact holds, be it one that changes or not. A misspelt one is an error.
    fn holds(&self, fact: &str) -> PyResult<bool> {
        let ids = &self.ground.names().ids;
        let found = match ids.get(fact) {
            None => ids.get(&self.ground.model().fact_named(fact).map_err(raise)?),
            found => found,
        };
        Ok(found.is_some_and(|id| id.is_none_or(|id| self.state.view().holds(id))))
    }

    /// The actions that can be taken.
    fn actions(&self) -> Vec<Action> {
        self.applicable()
            .into_iter()
            .map(|op| self.action(op))
            .collect()
    }

    /// Each of those, with the state that it leads to.
    fn successors<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        PyList::new(
            py,
            self.applicable()
                .into_iter()
                .map(|op| (self.action(op), self.after(op))),
        )
    }

    /// The state after an action, which may be given as text.
    fn apply(&self, action: Step<'_>) -> PyResult<Self> {
        Ok(self.after(self.operator(action)?))
    }

    /// What an action costs here.
    fn cost(&self, action: Step<'_>) -> PyResult<f64> {
        Ok(self
            .ground
            .task
            .operator(self.operator(action)?)
            .cost(self.state.view()))
    }

    /// Plans from the initial state. The heuristic is Python's, so this keeps the interpreter's lock.
    fn _search(
        &self,
        heuristic: Bound<'_, PyAny>,
        config: &str,
        is_admissible: bool,
        time_limit: Option<f64>,
    ) -> PyResult<String> {
        let limits = waiting::limits(time_limit, None)?;
        let config: Config = config.parse().map_err(raise)?;
        let planner = Planner::on(
            self.ground.model(),
            self.ground.task.clone(),
            PlanRequest::default(),
        )
        .map_err(raise)?;
        let mut failure = None;
        let callback = Callback {
            heuristic,
            is_admissible,
            start: self,
            limits: &limits,
            failure: &mut failure,
        };
        let found = planner.run_with(&config, callback, &limits);
        failure.map_or_else(|| found.map(report).map_err(raise), Err)
    }

    fn __repr__(&self) -> String {
        let Names { fluents, .. } = self.ground.names();
        let view = self.state.view();
        let value = |(at, name)| Some(format!("(= {name} {})", view.value(FluentId::new(at))?));
        let holding = self.fact_names().cloned();
        let parts: Vec<_> = holding
            .chain(fluents.iter().enumerate().filter_map(value))
            .collect();
        format!("<State {}>", parts.join(" "))
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.state == other.state && Arc::ptr_eq(&self.ground, &other.ground)
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.state.hash(&mut hasher);
        hasher.finish()
    }
}

/// A heuristic written in Python. Its first exception stops the search.
struct Callback<'c, 'py> {
    heuristic: Bound<'py, PyAny>,
    is_admissible: bool,
    start: &'c State,
    limits: &'c Limits,
    failure: &'c mut Option<PyErr>,
}

impl Callback<'_, '_> {
    fn call(&self, node: &Node<'_>) -> PyResult<Option<f64>> {
        let ground = Arc::clone(&self.start.ground);
        let mut key = vec![0; ground.task.key_words()];
        ground.task.write_key(node.state, &mut key);
        let mut state = self.start.state.clone();
        ground.task.restore(&key, &mut state);
        self.heuristic.py().check_signals()?;
        let estimate: Option<f64> = self
            .heuristic
            .call1((State { ground, state },))?
            .extract()?;
        match estimate {
            Some(estimate) if estimate < 0.0 || estimate.is_nan() => {
                Err(PyValueError::new_err(format!(
                    "a heuristic returns a number from 0 up, or None at a dead end, and this returned {estimate}"
                )))
            }
            _ => Ok(estimate.filter(|estimate| estimate.is_finite())),
        }
    }
}

impl Heuristic for Callback<'_, '_> {
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        if self.failure.is_some() {
            return None;
        }
        self.call(node).unwrap_or_else(|failure| {
            *self.failure = Some(failure);
            self.limits.cancel();
            None
        })
    }

    fn is_admissible(&self) -> bool {
        self.is_admissible
    }
}
