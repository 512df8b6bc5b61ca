//! CPU time, which does not grow when the machine is busy.

use cpu_time::{ProcessTime, ThreadTime};

pub(crate) enum CpuClock {
    Thread(ThreadTime),
    Process(ProcessTime),
}

impl CpuClock {
    /// For work on this thread alone. Other threads of the program may have work of their own.
    pub(crate) fn of_thread() -> Self {
        Self::Thread(ThreadTime::now())
    }

    /// For work on so many threads.
    pub(crate) fn of_threads(threads: usize) -> Self {
        if threads > 1 {
            Self::Process(ProcessTime::now())
        } else {
            Self::of_thread()
        }
    }

    pub(crate) fn seconds(&self) -> f64 {
        match self {
            Self::Thread(start) => start.elapsed().as_secs_f64(),
            Self::Process(start) => start.elapsed().as_secs_f64(),
        }
    }
}
