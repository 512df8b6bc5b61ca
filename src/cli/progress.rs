//! Progress on standard error: a bar in a terminal, and plain lines in a log.

use super::note;
use indicatif::{HumanDuration, ProgressStyle};
use questlab_experiments::Progress;
use questlab_pddl::Diagnostic;
use std::sync::Mutex;
use std::time::{Duration, Instant};

const LOG_INTERVAL: Duration = Duration::from_secs(5);

pub(crate) struct ProgressBar {
    bar: indicatif::ProgressBar,
    last_logged: Mutex<Instant>,
}

impl ProgressBar {
    pub(crate) fn new() -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
        let bar = indicatif::ProgressBar::new(0).with_style(style.expect("the template is valid"));
        Self {
            bar,
            last_logged: Mutex::new(Instant::now()),
        }
    }
}

impl Progress for ProgressBar {
    fn start(&self, stage: &str, units: usize) {
        self.bar.reset();
        self.bar.set_length(units as u64);
        self.bar.set_message(stage.to_owned());
        if self.bar.is_hidden() {
            note(stage);
        }
    }

    fn advance(&self) {
        self.bar.inc(1);
        if self.bar.is_hidden()
            && let Ok(mut last) = self.last_logged.try_lock()
            && last.elapsed() >= LOG_INTERVAL
        {
            *last = Instant::now();
            note(format_args!(
                "{}: {}/{}, about {} left",
                self.bar.message(),
                self.bar.position(),
                self.bar.length().unwrap_or(0),
                HumanDuration(self.bar.eta()),
            ));
        }
    }

    fn warn(&self, warning: &Diagnostic) {
        self.bar.suspend(|| note(warning));
    }
}

impl Drop for ProgressBar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
