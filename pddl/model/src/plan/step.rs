//! A ground action by its names, as a plan file has it. Unlike ids, names hold across models.

use crate::input::sexpr::Span;
use crate::lifted::{GroundAction, Model};
use crate::print::list;
use std::fmt;

/// One step of a plan. As text it is `(action arguments)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// The action's name, in lower case.
    pub action: String,
    /// The objects' names, in lower case.
    pub arguments: Vec<String>,
    pub(crate) span: Span,
}

impl Step {
    /// One that no file has.
    pub fn new<T: AsRef<str>>(action: &str, arguments: impl IntoIterator<Item = T>) -> Self {
        let arguments = arguments
            .into_iter()
            .map(|name| name.as_ref().to_owned())
            .collect();
        Self {
            action: action.into(),
            arguments,
            span: Span::default(),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&list(&self.action, &self.arguments))
    }
}

impl Model {
    /// A ground action as a plan shows it.
    pub fn step(&self, GroundAction { action, arguments }: &GroundAction) -> Step {
        let action = &self.actions[action.index()];
        let shown = arguments.iter().take(action.shown);
        Step::new(&action.name, shown.map(|&object| self.object_name(object)))
    }
}
