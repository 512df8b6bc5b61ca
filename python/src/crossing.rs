//! What crosses between the two languages: texts going in, and reports and errors coming out.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use questlab_pddl::{Diagnostic, Error, ErrorKind, Source};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::fmt::Display;
use std::path::PathBuf;

/// A path, with the text that stands in for the file's if there is any.
pub(crate) type Text = (PathBuf, Option<String>);

pub(crate) fn source((path, text): Text) -> Result<Source, Error> {
    match text {
        Some(text) => Ok(Source::new(path.display().to_string(), text)),
        None => Source::read(path),
    }
}

fn with_text(mut data: Value, text: impl Display) -> Value {
    data["text"] = text.to_string().into();
    data
}

/// A report's JSON, with the command's words under `text`.
pub(crate) fn report(report: impl Serialize + Display) -> String {
    with_text(json!(report), report).to_string()
}

pub(crate) fn diagnostics(all: &[Diagnostic]) -> Value {
    all.iter().map(|one| with_text(json!(one), one)).collect()
}

/// The exception of `questlab.errors` for an error.
pub(crate) fn raise(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let kind = match error.kind() {
        ErrorKind::Invalid => "bad-input",
        ErrorKind::Unsupported => "unsupported",
        _ => "gave-up",
    };
    let found = diagnostics(error.diagnostics()).to_string();
    Python::attach(|py| {
        let made = py
            .import("questlab.errors")
            .and_then(|it| it.call_method1("from_json", (kind, found)));
        made.map_or_else(|failure| failure, PyErr::from_value)
    })
}

/// A preset, an engine or the like, by the name that the command line has for it.
pub(crate) fn named<T: DeserializeOwned>(what: &str, name: &str) -> PyResult<T> {
    serde_json::from_value(name.into())
        .map_err(|cause| PyValueError::new_err(format!("{what}: {cause}")))
}
