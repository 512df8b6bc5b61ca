//! Long work goes on a thread of its own. The caller waits without the interpreter's lock, and looks
//! for Ctrl-C now and then. So it comes back at once, and the work stops at its next look at the limits.

use crate::crossing::raise;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use questlab_pddl::Error;
use questlab_search::planner::Limits;
use questlab_task::{GroundOptions, Policy};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

const LOOK_EVERY: Duration = Duration::from_millis(20);
/// As much as the command's own thread has.
const STACK_BYTES: usize = 8 << 20;

/// Work under way. Dropping it cancels the work.
pub(crate) struct Job<T> {
    results: Mutex<Receiver<Result<T, Error>>>,
    pub(crate) limits: Limits,
}

impl<T: Send + 'static> Job<T> {
    pub(crate) fn start(
        limits: Limits,
        work: impl FnOnce(&Limits, &Sender<Result<T, Error>>) + Send + 'static,
    ) -> PyResult<Self> {
        let (sender, results) = channel();
        let shared = limits.clone();
        std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || work(&shared, &sender))?;
        Ok(Self {
            results: Mutex::new(results),
            limits,
        })
    }

    pub(crate) fn next(&self, py: Python<'_>) -> PyResult<T> {
        loop {
            let wait = || {
                self.results
                    .lock()
                    .expect("no holder panics")
                    .recv_timeout(LOOK_EVERY)
            };
            match py.detach(wait) {
                Ok(result) => return result.map_err(raise),
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("the work ended without a result"));
                }
            }
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.limits.cancel();
    }
}

pub(crate) fn wait_for<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Limits) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    Job::start(Limits::default(), |limits, results| {
        _ = results.send(work(limits))
    })?
    .next(py)
}

/// A time that is too long to count is no limit.
pub(crate) fn duration(seconds: Option<f64>) -> PyResult<Option<Duration>> {
    if seconds.is_some_and(|seconds| seconds < 0.0 || seconds.is_nan()) {
        return Err(PyValueError::new_err(
            "time_limit: expected a number of seconds from 0 up",
        ));
    }
    Ok(seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()))
}

pub(crate) fn limits(seconds: Option<f64>, bytes: Option<u64>) -> PyResult<Limits> {
    let mut limits = Limits::default();
    limits.deadline = duration(seconds)?.and_then(|time| Instant::now().checked_add(time));
    limits.max_memory = bytes;
    Ok(limits)
}

pub(crate) fn grounding(policy: Policy, limits: &Limits) -> GroundOptions {
    let mut options = GroundOptions::from(policy);
    options.deadline = limits.deadline;
    options.cancellation = limits.cancellation.clone();
    options
}
