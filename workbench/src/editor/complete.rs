//! The words that fit at a cursor. For an argument, only those of the right type do.

use super::navigate::Declaration;
use super::{Document, Place, Workspace};
use crate::editor::syntax::{Kind, Name, Slot, slot_at};
use indexmap::IndexSet;
use questlab_pddl::syntax::{CONNECTIVES, fields_of, requirements, sections_of};
use std::collections::HashMap;
use std::sync::Arc;

/// One word on offer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Completion {
    /// The word.
    pub text: String,
    /// Such as "predicate" or "keyword".
    pub what: &'static str,
    /// Its signature, if it has one.
    pub detail: Option<String>,
}

fn keywords(words: impl IntoIterator<Item = &'static str>) -> Vec<Completion> {
    words
        .into_iter()
        .map(|word| Completion {
            text: word.into(),
            what: "keyword",
            detail: None,
        })
        .collect()
}

/// The declarations that hold at a cursor.
struct Visible(Vec<Declaration>);

impl Visible {
    fn at(files: &[Arc<Document>], offset: usize) -> Self {
        let mut visible = Vec::new();
        for (number, document) in files.iter().enumerate() {
            let holds = |name: &Name| {
                name.scope
                    .as_ref()
                    .is_none_or(|it| number == 0 && (it.start..=it.end).contains(&offset))
            };
            for (position, name) in document.index().names.iter().enumerate() {
                if name.declared.is_some() && holds(name) {
                    visible.push(Declaration {
                        document: Arc::clone(document),
                        position,
                    });
                }
            }
        }
        Self(visible)
    }

    fn offer(&self, fits: impl Fn(&Declaration) -> bool) -> Vec<Completion> {
        let completion = |one: &Declaration| Completion {
            text: one.spelling().into(),
            what: one.declared().what,
            detail: Some(one.signature()),
        };
        self.0
            .iter()
            .filter(|one| fits(one))
            .map(completion)
            .collect()
    }

    /// An object must have one of the types. A variable fits if any of its values could.
    fn terms(&self, wanted: &[String]) -> Vec<Completion> {
        let mut parents = HashMap::<_, Vec<&str>>::new();
        for ty in self.0.iter().filter(|one| one.name().kind == Kind::Type) {
            parents
                .entry(&*ty.name().text)
                .or_default()
                .extend(ty.declared().types.iter().map(String::as_str));
        }
        let is_under = |low: &[String], high: &[String]| {
            let mut above: IndexSet<_> = low.iter().map(String::as_str).chain(["object"]).collect();
            let mut next = 0;
            while let Some(&ty) = above.get_index(next) {
                above.extend(parents.get(ty).into_iter().flatten());
                next += 1;
            }
            high.is_empty() || high.iter().any(|ty| above.contains(&**ty))
        };
        self.offer(|one| {
            let types = &one.declared().types;
            match one.name().kind {
                Kind::Object => is_under(types, wanted),
                Kind::Variable => is_under(types, wanted) || is_under(wanted, types),
                _ => false,
            }
        })
    }
}

impl Workspace {
    /// What can be typed at an offset, and the word there that it replaces.
    pub fn complete(
        &self,
        document: &Arc<Document>,
        offset: usize,
    ) -> Option<(Place, Vec<Completion>)> {
        let (slot, typed) = slot_at(document.source(), offset)?;
        let visible = Visible::at(&self.surroundings(document), offset);
        let all = |what: &[&str]| visible.offer(|one| what.contains(&one.declared().what));
        let completions = match slot {
            Slot::Section(file_kind) => keywords(sections_of(&file_kind)),
            Slot::Field(section) => keywords(fields_of(&section).iter().copied()),
            Slot::Requirement => keywords(requirements()),
            Slot::Domain => all(&["domain"]),
            Slot::Type => [all(&["type"]), keywords(["object"])].concat(),
            Slot::Formula => [all(&["predicate"]), keywords(CONNECTIVES)].concat(),
            Slot::Function => all(&["function"]),
            Slot::Callee => all(&["action", "task"]),
            Slot::Term => visible.terms(&[]),
            Slot::Argument(kind, head, position) => {
                match visible
                    .0
                    .iter()
                    .find(|one| one.name().kind == kind && one.name().text == head)
                {
                    Some(owner) => visible.terms(owner.declared().parameters.get(position)?),
                    None => visible.terms(&[]),
                }
            }
        };
        Some((
            document.place(typed),
            IndexSet::<_>::from_iter(completions).into_iter().collect(),
        ))
    }
}
