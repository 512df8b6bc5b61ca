//! The states and actions of a ground task.

use crate::crossing::raise;
use crate::description::Description;
use crate::ground::{Ground, Names};
use crate::task::Task;
use crate::waiting::wait_for;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyFrozenSet, PyList, PyTuple};
use questlab_pddl::{Diagnostic, PlanText, Source};
use questlab_task::{FluentId, OpId};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// One action with its objects. It can be hashed and compared, and `str` gives it as a plan's step.
#[pyclass(frozen, module = "questlab")]
pub(crate) struct Action {
    pub(crate) ground: Arc<Ground>,
    pub(crate) op: OpId,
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
    pub(crate) ground: Arc<Ground>,
    pub(crate) state: questlab_task::State,
}

#[derive(FromPyObject)]
enum Step<'py> {
    Action(Bound<'py, Action>),
    Text(String),
}

impl State {
    pub(crate) fn initial(ground: Arc<Ground>) -> Self {
        Self {
            state: ground.task.initial_state(),
            ground,
        }
    }

    /// Each value, be it one that changes or not.
    fn values(&self) -> BTreeMap<&String, f64> {
        let Names {
            fluents, constants, ..
        } = self.ground.names();
        let value = |(at, name)| Some((name, self.state.view().value(FluentId::new(at))?));
        let constants = constants.iter().map(|(name, &value)| (name, value));
        constants
            .chain(fluents.iter().enumerate().filter_map(value))
            .collect()
    }

    /// Each fact that holds, be it one that changes or not.
    fn holding(&self) -> BTreeSet<&String> {
        let ids = self.ground.names().ids.iter();
        ids.filter(|(_, id)| id.is_none_or(|id| self.state.view().holds(id)))
            .map(|(name, _)| name)
            .collect()
    }

    /// The same state in another ground task, if that has its facts and fluents.
    pub(crate) fn within(&self, ground: &Arc<Ground>) -> Option<questlab_task::State> {
        if Arc::ptr_eq(&self.ground, ground) {
            return Some(self.state.clone());
        }
        let facts = self.holding().into_iter().cloned().collect();
        let values = self
            .values()
            .into_iter()
            .map(|(name, value)| (name.clone(), value))
            .collect();
        let state = Description { facts, values }.within(ground)?;
        Some(Self {
            ground: Arc::clone(ground),
            state,
        })
        .filter(|same| same.__eq__(self))
        .map(|same| same.state)
    }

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
    /// The facts that hold, such as `(at hero cave)`. Those of predicates that never change are left out.
    #[getter]
    fn facts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyFrozenSet>> {
        PyFrozenSet::new(py, self.fact_names().chain(&self.ground.names().lasting))
    }

    /// Each numeric fluent that has a value, such as `(hp)`.
    #[getter]
    fn fluents(&self) -> BTreeMap<&String, f64> {
        self.values()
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
        if Arc::ptr_eq(&self.ground, &other.ground) {
            return self.state == other.state;
        }
        self.ground.identity() == other.ground.identity()
            && self.holding() == other.holding()
            && self.values() == other.values()
    }

    fn __hash__(&self) -> u64 {
        self.ground.names().hash(self.state.view())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let texts = self
            .ground
            .texts
            .get_or_try_init(py, || self.ground.source.texts().into_py_any(py))?;
        let Names { facts, lasting, .. } = self.ground.names();
        let facts: Vec<_> = self
            .state
            .view()
            .facts()
            .map(|fact| &facts[fact.index()])
            .chain(lasting)
            .collect();
        let restore = py.import("questlab._pickling")?.getattr("restore_state")?;
        (restore, (texts, facts, self.values())).into_pyobject(py)
    }

    /// Each fact that holds, those that never change included.
    fn _all_facts(&self) -> Vec<&String> {
        self.holding()
            .into_iter()
            .filter(|name| !name.starts_with("(["))
            .collect()
    }

    /// The state of the same task that has these facts and values.
    fn _with(
        &self,
        py: Python<'_>,
        facts: Vec<String>,
        values: BTreeMap<String, f64>,
    ) -> PyResult<Self> {
        let ground = Arc::clone(&self.ground);
        let description = Description::read(&ground, facts, values).map_err(raise)?;
        let built = match description.within(&ground) {
            Some(state) => Self { ground, state },
            None => {
                let source = ground
                    .source
                    .with_model(description.model(ground.model()).map_err(raise)?);
                Self::initial(Arc::new(wait_for(py, move |limits| {
                    Ground::new(source, limits)
                })?))
            }
        };
        for fact in &description.facts {
            if !built.holds(fact)? {
                return Err(raise(Diagnostic::error(format!(
                    "{fact} is derived, and does not follow from the other facts"
                ))));
            }
        }
        Ok(built)
    }

    /// Refuses a task in which the facts of a state do not say all about it.
    fn _check_has_no_history(&self) -> PyResult<()> {
        if self.ground.model().has_constraints() {
            return Err(raise(Diagnostic::unsupported(
                "under constraints or preferences, a state also depends on the steps that led to it",
            )));
        }
        Ok(())
    }

    /// Whether the tasks of two states differ in their starts at most.
    fn _has_task_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.ground, &other.ground)
            || self.ground.identity() == other.ground.identity()
    }

    /// The task that starts here.
    fn _task(&self) -> Task {
        let Ground { source, task, .. } = &*self.ground;
        source.with_model(task.model_at(self.ground.model(), self.state.view()))
    }

    /// The name of each column of [`Self::_rows`].
    fn _columns(&self) -> Vec<&String> {
        let names = self.ground.names();
        names.facts.iter().chain(&names.fluents).collect()
    }

    /// A row for each of some states of this one's task.
    fn _rows<'py>(
        &self,
        py: Python<'py>,
        states: Vec<Bound<'py, Self>>,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let mut rows = Vec::new();
        for state in states {
            let stranger = || {
                PyValueError::new_err(
                    "a state has facts or values that this task has no column for",
                )
            };
            self.ground.write_row(
                state
                    .get()
                    .within(&self.ground)
                    .ok_or_else(stranger)?
                    .view(),
                &mut rows,
            );
        }
        Ok(PyByteArray::new(py, &rows))
    }
}
