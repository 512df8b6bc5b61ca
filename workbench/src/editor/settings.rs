//! The names of a world where TOML files use them: in personas, quest libraries and spaces.

use super::navigate::Declaration;
use super::workspace::real_path;
use super::{Document, Edit, Workspace};
use crate::editor::syntax::{Kind, Name};
use crate::subject::is_toml;
use indexmap::IndexSet;
use questlab_pddl::Files;
use std::ops::Range;
use std::sync::Arc;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// What a key or a string holds.
#[derive(Clone, Copy)]
enum Holds {
    /// A formula, or a typed list.
    Pddl,
    Name(Kind),
    /// Text with the parameters of the action that its key names, each after this character.
    Parameters(char),
}

/// By the keys that lead to a string. Arrays add none.
fn held_by_value(keys: &[&str]) -> Option<Holds> {
    Some(match keys {
        ["end" | "optional_objects"]
        | ["test", "always" | "reachable"]
        | ["measures", _, "formula" | "value" | "for"]
        | ["quests", _, "parameters"]
        | ["quests", _, "goals", _]
        | ["quests", _, "orders", "when"] => Holds::Pddl,
        ["optional_actions" | "mishaps"]
        | ["test", "uses"]
        | ["measures", _, "action"]
        | ["quests", _, "operators"] => Holds::Name(Kind::Callee),
        ["quests", _, "objects"] | ["gene", "places"] => Holds::Name(Kind::Object),
        ["map", "connected" | "at"] => Holds::Name(Kind::Symbol),
        ["compounds", _] => Holds::Parameters('?'),
        ["texts", _] => Holds::Parameters('{'),
        _ => return None,
    })
}

fn held_by_key(keys: &[&str]) -> Option<Holds> {
    match keys {
        ["compounds" | "texts", _] => Some(Holds::Name(Kind::Callee)),
        ["names", _] => Some(Holds::Name(Kind::Object)),
        _ => None,
    }
}

/// The words of a string as it is written, each with the last sign before it. An escape separates words.
fn words(written: &str) -> Vec<(char, Range<usize>)> {
    let mut words: Vec<(char, Range<usize>)> = Vec::new();
    let mut sign = ' ';
    let mut letters = written.char_indices();
    while let Some((at, letter)) = letters.next() {
        let end = at + letter.len_utf8();
        match words.last_mut() {
            _ if letter == '\\' => _ = letters.next(),
            _ if letter.is_whitespace() => {}
            _ if "(){}?,\"'".contains(letter) => sign = letter,
            Some((_, word)) if word.end == at => word.end = end,
            _ if letter == '-' => sign = letter,
            _ => words.push((std::mem::replace(&mut sign, ' '), at..end)),
        }
    }
    words
}

/// A search of one file for one name.
struct Mentions<'m> {
    text: &'m str,
    name: &'m Name,
    /// For a parameter, its action.
    action: Option<&'m str>,
    found: Vec<Range<usize>>,
}

impl Mentions<'_> {
    fn look(&mut self, span: Range<usize>, holds: Holds, keys: &[&str]) {
        let Name {
            kind,
            text,
            is_function,
            ..
        } = self.name;
        for (sign, word) in words(&self.text[span.clone()]) {
            let is_of_kind = match (holds, sign) {
                (Holds::Name(held), _) => held == *kind,
                (Holds::Parameters(mark), _) => {
                    sign == mark
                        && self
                            .action
                            .is_some_and(|action| action.eq_ignore_ascii_case(keys[1]))
                }
                (Holds::Pddl, '(') => *kind == Kind::Symbol,
                (Holds::Pddl, '-') if *kind == Kind::Type => true,
                (Holds::Pddl, '?') => false,
                (Holds::Pddl, _) => *kind == Kind::Object || *is_function,
            };
            let word = span.start + word.start..span.start + word.end;
            if is_of_kind && self.text[word.clone()].to_lowercase() == text.trim_start_matches('?')
            {
                self.found.push(word);
            }
        }
    }

    fn walk_table<'t>(&mut self, table: &'t DeTable<'_>, keys: &mut Vec<&'t str>) {
        for (key, value) in table {
            keys.push(key.get_ref());
            if let Some(holds) = held_by_key(keys) {
                self.look(key.span(), holds, keys);
            }
            self.walk(value, keys);
            keys.pop();
        }
    }

    fn walk<'t>(&mut self, value: &'t Spanned<DeValue<'_>>, keys: &mut Vec<&'t str>) {
        match (value.get_ref(), held_by_value(keys)) {
            (DeValue::Table(table), _) => self.walk_table(table, keys),
            (DeValue::Array(items), _) => {
                for item in items {
                    self.walk(item, keys);
                }
            }
            (DeValue::String(_), Some(holds)) => self.look(value.span(), holds, keys),
            _ => {}
        }
    }
}

impl Declaration {
    /// The action of which it is a parameter, if it is one.
    fn action(&self) -> Option<&str> {
        let mut earlier = self.document.index().names[..self.position].iter().rev();
        let owner = earlier.find(|name| {
            name.kind != Kind::Type
                && !(name.kind == Kind::Variable && name.scope == self.name().scope)
        })?;
        (self.name().kind == Kind::Variable
            && owner.kind == Kind::Callee
            && owner.declared.is_some())
        .then_some(&owner.text)
    }
}

impl Workspace {
    /// The edits for a new name in the TOML files that lie beside these files.
    pub(super) fn rename_in_settings(
        &self,
        declaration: &Declaration,
        files: &[Arc<Document>],
        new: &str,
    ) -> Vec<Edit> {
        let folders: IndexSet<_> = files
            .iter()
            .filter_map(|file| file.path().parent())
            .collect();
        let entries = folders
            .into_iter()
            .flat_map(|folder| self.entries(folder).unwrap_or_default());
        let mut seen = IndexSet::new();
        let mut edits = Vec::new();
        for path in entries.filter(|path| is_toml(path) && seen.insert(real_path(path))) {
            let Ok(file) = self.document(&path) else {
                continue;
            };
            let (table, _) = DeTable::parse_recoverable(file.text());
            let mut mentions = Mentions {
                text: file.text(),
                name: declaration.name(),
                action: declaration.action(),
                found: Vec::new(),
            };
            mentions.walk_table(table.get_ref(), &mut Vec::new());
            mentions.found.sort_by_key(|word| word.start);
            edits.extend(
                mentions
                    .found
                    .into_iter()
                    .map(|word| file.edit(word, new.trim_start_matches('?'))),
            );
        }
        edits
    }
}
