//! Results go to standard output, and everything else to standard error.

use super::advice::advised;
use questlab_pddl::{Diagnostic, Error, ErrorKind};
use questlab_workbench::PlanStatus;
use serde_json::{Value, json};
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

/// Fast Downward's codes, so that experiment scripts written for it work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Success = 0,
    CheckFailed = 1,
    Unsolvable = 11,
    GaveUp = 12,
    OutOfMemory = 22,
    OutOfTime = 23,
    BadInput = 31,
    Unsupported = 34,
}

#[derive(Clone, Copy)]
pub(crate) struct Output {
    pub(crate) json: bool,
}

/// Writes a line to standard error. If that is closed, there is nobody to tell.
pub(crate) fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

pub(crate) fn note_all(messages: impl IntoIterator<Item: Display>) {
    for message in messages {
        note(message);
    }
}

impl Output {
    /// Prints the result in the form asked for, and passes `exit` on.
    pub(crate) fn finish(self, exit: Exit, json: &Value, text: impl Display) -> Exit {
        let text = if self.json {
            format!("{json:#}\n")
        } else {
            text.to_string()
        };
        Self::print(exit, |out| out.write_all(text.as_bytes()))
    }

    /// Prints the report of work that succeeded.
    pub(crate) fn report(self, report: &(impl serde::Serialize + Display)) -> Exit {
        self.finish(Exit::Success, &json!(report), report)
    }

    /// The same for a result that stands although some of the work gave up, as `shortfalls` say.
    pub(crate) fn finish_short(
        self,
        shortfalls: &[Diagnostic],
        mut json: Value,
        text: impl Display,
    ) -> Exit {
        if shortfalls.is_empty() {
            return self.finish(Exit::Success, &json, text);
        }
        let shortfalls = advised(shortfalls);
        json["error"] = "gave-up".into();
        json["diagnostics"] = json!(shortfalls);
        let exit = self.finish(Exit::GaveUp, &json, text);
        note_all(&shortfalls);
        exit
    }

    /// Prints a file as the result.
    pub(crate) fn copy(self, path: &Path) -> Exit {
        self.stream(|out| io::copy(&mut std::fs::File::open(path)?, out).map(drop))
    }

    /// Prints a result that is too large to hold, as `write` makes it.
    pub(crate) fn stream(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Exit {
        Self::print(Exit::Success, write)
    }

    fn print(exit: Exit, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Exit {
        let mut stdout = io::BufWriter::new(io::stdout().lock());
        match write(&mut stdout).and_then(|()| stdout.flush()) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                note(format_args!("error: cannot write the result: {cause}"));
                Exit::BadInput
            }
            _ => exit,
        }
    }

    pub(crate) fn fail(self, error: &Error) -> Exit {
        let diagnostics = advised(error.diagnostics());
        note(
            diagnostics
                .iter()
                .map(Diagnostic::to_string)
                .collect::<Vec<_>>()
                .join("\n\n"),
        );
        let (exit, kind) = Exit::of(error);
        self.finish(
            exit,
            &json!({ "error": kind, "diagnostics": diagnostics }),
            "",
        )
    }
}

impl Exit {
    pub(crate) fn of_status(status: PlanStatus) -> Self {
        match status {
            PlanStatus::Solved => Self::Success,
            PlanStatus::Unsolvable => Self::Unsolvable,
            PlanStatus::OutOfTime => Self::OutOfTime,
            PlanStatus::OutOfMemory => Self::OutOfMemory,
            _ => Self::GaveUp,
        }
    }

    /// The code for an error, and its name in JSON.
    pub(crate) fn of(error: &Error) -> (Self, &'static str) {
        match error.kind() {
            ErrorKind::Unsupported => (Exit::Unsupported, "unsupported"),
            ErrorKind::OutOfTime => (Exit::OutOfTime, "out-of-time"),
            ErrorKind::GaveUp => (Exit::GaveUp, "gave-up"),
            _ => (Exit::BadInput, "bad-input"),
        }
    }
}
