//! An edit by its names, for a person or a script.

use super::edit::{ActionEdit, Clause, EditKind};
use questlab_pddl::Printer;
use questlab_pddl::lifted::{Formula, Model};
use serde::Serialize;
use std::fmt;

/// A part of an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// Its precondition.
    Precondition,
    /// Its add effects.
    Add,
    /// Its delete effects.
    Delete,
}

/// A change to one action of a domain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct DomainEdit {
    /// The action's name.
    pub action: String,
    /// Where in the action.
    pub part: Part,
    /// Whether the atom comes or goes.
    pub change: EditKind,
    /// In the action's own variables. A delete effect has no `not`, and a precondition is whole.
    pub atom: String,
    /// The file of the action.
    pub file: String,
    /// The line of what goes, or else of the action.
    pub line: usize,
    /// The byte at which the action's name is written, and one within what goes.
    #[serde(skip)]
    pub(super) action_at: usize,
    #[serde(skip)]
    pub(super) clause_at: Option<usize>,
}

impl DomainEdit {
    /// `model` is as it was before the edit.
    pub fn new(model: &Model, edit: &ActionEdit) -> Self {
        let action = &model.actions[edit.action.index()];
        let written = Clause::all(action).find(|clause| *clause == edit.clause);
        let (part, formula) = match written.as_ref().unwrap_or(&edit.clause).clone() {
            Clause::Precondition(formula) => (Part::Precondition, formula),
            Clause::Add(atom) => (Part::Add, Formula::Atom(atom)),
            Clause::Delete(atom) => (Part::Delete, Formula::Atom(atom)),
        };
        let span = formula.span().filter(|_| edit.kind == EditKind::Remove);
        let place = model.locate(span.unwrap_or(action.span));
        Self {
            action: action.name.to_string(),
            part,
            change: edit.kind,
            atom: Printer::within(model, &action.parameters).formula(&formula),
            file: place.file,
            line: place.line,
            action_at: action.span.range().start,
            clause_at: span.map(|span| span.range().start),
        }
    }

    /// As it stands in the action.
    pub(super) fn clause(&self) -> String {
        match self.part {
            Part::Delete => format!("(not {})", self.atom),
            _ => self.atom.clone(),
        }
    }

    /// Several edits as one phrase.
    pub fn list(edits: &[Self]) -> String {
        let mut text = String::new();
        let mut last = None;
        for edit in edits {
            match last.replace(&edit.action) {
                Some(action) if *action == edit.action => text += " and ",
                Some(_) => text += &format!("; in `{}`, ", edit.action),
                None => text += &format!("in `{}`, ", edit.action),
            }
            text += &edit.to_string();
        }
        text
    }
}

/// Such as `add the effect (at ?to)`.
impl fmt::Display for DomainEdit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.change {
            EditKind::Add => "add",
            EditKind::Remove => "remove",
        };
        let noun = match self.part {
            Part::Precondition => "precondition",
            Part::Add | Part::Delete => "effect",
        };
        write!(f, "{verb} the {noun} {}", self.clause())
    }
}
