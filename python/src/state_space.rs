//! A listed state space. Its columns cross as bytes, for NumPy.

use crate::ground::Ground;
use crate::state::{Action, State};
use crate::waiting::wait_for;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use questlab_search::StateId;
use std::sync::Arc;

#[pyclass(frozen, module = "questlab._native")]
pub(crate) struct StateSpace {
    ground: Arc<Ground>,
    space: questlab_search::state_space::StateSpace,
}

fn floats(py: Python<'_>, values: impl Iterator<Item = f64>) -> Bound<'_, PyByteArray> {
    PyByteArray::new(py, &Vec::from_iter(values.flat_map(f64::to_ne_bytes)))
}

#[pymethods]
impl StateSpace {
    #[new]
    fn new(py: Python<'_>, start: &State, max_states: usize) -> PyResult<Self> {
        let ground = Arc::clone(&start.ground);
        wait_for(py, move |limits| {
            let space =
                questlab_search::state_space::StateSpace::list(&ground.task, max_states, limits)?;
            Ok(Self { ground, space })
        })
    }

    fn distances<'py>(&self, py: Python<'py>) -> Bound<'py, PyByteArray> {
        floats(py, self.space.distances().iter().copied())
    }

    fn costs<'py>(&self, py: Python<'py>) -> Bound<'py, PyByteArray> {
        floats(py, self.space.transitions().iter().map(|it| it.cost))
    }

    /// The source and the target of each transition, as 64-bit integers.
    fn edges<'py>(&self, py: Python<'py>) -> Bound<'py, PyByteArray> {
        let ends = self
            .space
            .transitions()
            .iter()
            .flat_map(|it| [it.source, it.target]);
        PyByteArray::new(
            py,
            &Vec::from_iter(ends.flat_map(|id| (id.index() as i64).to_ne_bytes())),
        )
    }

    fn rows<'py>(&self, py: Python<'py>) -> Bound<'py, PyByteArray> {
        let mut rows = Vec::new();
        for position in 0..self.space.distances().len() {
            self.ground
                .write_row(self.state(position).state.view(), &mut rows);
        }
        PyByteArray::new(py, &rows)
    }

    fn state(&self, position: usize) -> State {
        State {
            state: self.space.state(&self.ground.task, StateId::new(position)),
            ground: Arc::clone(&self.ground),
        }
    }

    fn action(&self, edge: usize) -> Action {
        Action {
            ground: Arc::clone(&self.ground),
            op: self.space.transitions()[edge].op,
        }
    }

    fn find(&self, state: &State) -> Option<usize> {
        let id = self
            .space
            .find(&self.ground.task, state.within(&self.ground)?.view())?;
        Some(id.index())
    }
}
