//! Work whose length is not known: a sign of life on standard error, and a limit on its time.

use super::{Exit, Output, Watchdog, note, parse_duration};
use questlab_pddl::{Diagnostic, Error};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_secs(5);

/// Says every few seconds how the work stands, until it is dropped.
pub(crate) struct Heartbeat {
    _stop: Sender<()>,
}

impl Heartbeat {
    pub(crate) fn start(standing: impl Fn() -> String + Send + 'static) -> Self {
        let (stop, stopped) = mpsc::channel();
        let started = Instant::now();
        std::thread::spawn(move || {
            while stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                note(format_args!(
                    "After {} s: {}",
                    started.elapsed().as_secs(),
                    standing()
                ));
            }
        });
        Self { _stop: stop }
    }
}

#[derive(clap::Args)]
pub(crate) struct TimeLimit {
    /// Stop after this long, such as 10s or 5m, with exit code 23
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time_limit: Option<Duration>,
}

impl TimeLimit {
    /// Does work that writes no file, and ends the process if the limit comes first.
    pub(crate) fn run<T>(
        &self,
        output: Output,
        standing: impl Fn() -> String + Clone + Send + 'static,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let _heartbeat = Heartbeat::start(standing.clone());
        let deadline = self.time_limit.map(|limit| Instant::now() + limit);
        let _watchdog = Watchdog::timer(deadline, move || -> Exit {
            output.fail(
                &Diagnostic::out_of_time()
                    .with_help(format!("it was {}", standing()))
                    .into(),
            )
        });
        work()
    }
}
