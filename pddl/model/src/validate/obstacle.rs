//! Why a step cannot be taken, before it is known where to say so.

use crate::input::diagnostic::Diagnostic;
use crate::lifted::{Model, Variable};

/// Why a step cannot be taken, or the goal does not hold.
#[derive(Clone)]
pub struct Obstacle {
    /// In words.
    pub cause: String,
    pub(super) span: Option<crate::input::sexpr::Span>,
    pub(super) suggestion: Option<String>,
}

impl Obstacle {
    pub(super) fn because(cause: String) -> Self {
        Self {
            cause,
            span: None,
            suggestion: None,
        }
    }

    /// No values for these variables make a precondition hold.
    pub(super) fn no_value(variables: &[Variable], span: crate::input::sexpr::Span) -> Self {
        let names: Vec<_> = variables.iter().map(|variable| &*variable.name).collect();
        let cause = format!(
            "the precondition holds for no value of {}",
            names.join(" and ")
        );
        Self {
            span: Some(span),
            ..Self::because(cause)
        }
    }

    pub(super) fn unknown<'a>(
        kind: &str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        let suggestion = crate::did_you_mean(name, known).map(String::from);
        Self {
            cause: format!("there is no {kind} `{name}`"),
            span: None,
            suggestion,
        }
    }

    pub(crate) fn report(self, model: &Model, subject: &str) -> Diagnostic {
        let mut diagnostic =
            Diagnostic::error(format!("{subject}: {}", self.cause)).with_code("invalid-plan");
        if let Some(span) = self.span {
            diagnostic = diagnostic.with_related(model.locate(span), "required here");
        }
        match self.suggestion {
            Some(name) => diagnostic.with_help(format!("did you mean `{name}`?")),
            None => diagnostic,
        }
    }
}
