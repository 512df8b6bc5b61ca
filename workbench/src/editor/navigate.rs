//! From a name to its declaration and its uses, and the outline of a file.

use super::declare::typed;
use super::project::Form;
use super::workspace::real_path;
use super::{Document, Edit, Place, Workspace};
use crate::editor::syntax::{Declared, Kind, Name};
use crate::subject::is_toml;
use questlab_pddl::Diagnostic;
use questlab_pddl::syntax::is_valid_name;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

/// A name where it is declared.
pub(super) struct Declaration {
    pub(super) document: Arc<Document>,
    /// Among the document's names.
    pub(super) position: usize,
}

/// An entry of an outline.
#[derive(Clone, Debug)]
pub struct Heading {
    /// A keyword or a name.
    pub title: String,
    /// Such as "predicate" or "section".
    pub what: &'static str,
    /// All of it.
    pub whole: Place,
    /// Its title.
    pub place: Place,
    /// What it declares.
    pub parts: Vec<Heading>,
}

impl Declaration {
    pub(super) fn name(&self) -> &Name {
        &self.document.index().names[self.position]
    }

    pub(super) fn declared(&self) -> &Declared {
        self.name()
            .declared
            .as_deref()
            .expect("it was found by this")
    }

    pub(super) fn spelling(&self) -> &str {
        &self.document.text()[self.name().at.clone()]
    }

    /// Such as `(at ?who - hero ?where - room)`, or `cave - room`.
    pub(super) fn signature(&self) -> String {
        let Declared {
            types, parameters, ..
        } = self.declared();
        if !matches!(self.name().kind, Kind::Symbol | Kind::Callee | Kind::Method) {
            return typed(self.spelling(), types);
        }
        let later = self.document.index().names[self.position..].iter();
        let variables = later.filter(|name| name.kind == Kind::Variable && name.declared.is_some());
        let each = parameters
            .iter()
            .zip(variables)
            .map(|(types, name)| format!(" {}", typed(&name.text, types)));
        format!("({}{})", self.spelling(), each.collect::<String>())
    }

    /// The lines of comment just above it, and one beside it.
    fn comments(&self) -> Vec<&str> {
        let text = self.document.text();
        let start = self.declared().form.start;
        let line = self.document.line_around(start);
        let mut comments = Vec::new();
        if text[line.start..start].trim().is_empty() {
            let above = text[..line.start].lines().rev().map(str::trim);
            comments.extend(above.take_while(|line| line.starts_with(';')));
            comments.reverse();
        }
        comments.extend(
            text[start..line.end]
                .split_once(';')
                .map(|(_, comment)| comment),
        );
        comments
            .into_iter()
            .map(|line| line.trim_start_matches(';').trim())
            .collect()
    }
}

impl Document {
    fn name_at(&self, offset: usize) -> Option<&Name> {
        Some(&self.index().names[self.index().position_at(offset)?])
    }

    /// Its sections, with what each declares.
    pub fn outline(self: &Arc<Self>) -> Vec<Heading> {
        let heading = |what, title: &Range<usize>, whole: &Range<usize>| Heading {
            title: self.text()[title.clone()].into(),
            what,
            whole: self.place(whole.clone()),
            place: self.place(title.clone()),
            parts: Vec::new(),
        };
        let names = &self.index().names;
        let mut outline = Vec::new();
        for section in self.index().sections() {
            let [first, last] = [section.at.start, section.at.end]
                .map(|at| names.partition_point(|it| it.at.start < at));
            let named = names[first..last]
                .iter()
                .filter(|name| name.kind != Kind::Variable);
            let mut parts: Vec<_> = named
                .filter_map(|name| {
                    name.declared
                        .as_ref()
                        .map(|it| heading(it.what, &name.at, &it.form))
                })
                .collect();
            if parts
                .first()
                .is_some_and(|part| part.whole.at == section.at)
            {
                outline.append(&mut parts);
            } else {
                outline.push(Heading {
                    parts,
                    ..heading("section", &section.keyword_at, &section.at)
                });
            }
        }
        outline
    }
}

impl Workspace {
    /// The document, and then the others whose declarations it sees.
    pub(super) fn surroundings(&self, document: &Arc<Document>) -> Vec<Arc<Document>> {
        let others = self.project(document).files.into_iter();
        let others = others.filter(|file| file.path() != document.path() && !is_toml(file.path()));
        [Arc::clone(document)].into_iter().chain(others).collect()
    }

    pub(super) fn declaration(&self, document: &Arc<Document>, name: &Name) -> Option<Declaration> {
        let files = if name.kind == Kind::Variable {
            vec![Arc::clone(document)]
        } else {
            self.surroundings(document)
        };
        files.into_iter().find_map(|document| {
            let position = document
                .index()
                .names
                .iter()
                .position(|it| it.declared.is_some() && it.is_same(name))?;
            Some(Declaration { document, position })
        })
    }

    /// Where the name at an offset is declared.
    pub fn definition(&self, document: &Arc<Document>, offset: usize) -> Option<Place> {
        let found = self.declaration(document, document.name_at(offset)?)?;
        Some(found.document.place(found.name().at.clone()))
    }

    /// That name's place, and its declaration in plain text with its comments.
    pub fn hover(&self, document: &Arc<Document>, offset: usize) -> Option<(Place, String)> {
        let name = document.name_at(offset)?;
        let found = self.declaration(document, name)?;
        let mut lines = vec![format!("{} {}", found.declared().what, found.signature())];
        if name.kind != Kind::Variable {
            lines.extend(found.comments().into_iter().map(String::from));
        }
        Some((document.place(name.at.clone()), lines.join("\n")))
    }

    /// The files in which a name means the same. An object of one problem is not that of another.
    fn reach(&self, document: &Arc<Document>, name: &Name) -> Vec<Arc<Document>> {
        if name.kind == Kind::Variable {
            return vec![Arc::clone(document)];
        }
        let project = self.project(document);
        let mut files = self.surroundings(document);
        let domain = &project.files[0];
        let is_shared = self
            .declaration(document, name)
            .is_none_or(|it| it.document.path() == domain.path());
        if project.form == Form::Task && is_shared {
            files.extend(
                self.problems_of(domain)
                    .into_iter()
                    .filter(|it| it.path() != document.path()),
            );
        }
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(real_path(file.path())));
        files
    }

    /// Each place where the name at an offset stands.
    pub fn references(
        &self,
        document: &Arc<Document>,
        offset: usize,
        with_declaration: bool,
    ) -> Vec<Place> {
        let Some(name) = document.name_at(offset) else {
            return Vec::new();
        };
        let declaration = self.declaration(document, name);
        let name = declaration.as_ref().map_or(name, Declaration::name);
        let mut places = Vec::new();
        for file in self.reach(document, name) {
            let same = file.index().names.iter().filter(|it| it.is_same(name));
            let wanted = same.filter(|it| with_declaration || it.declared.is_none());
            places.extend(wanted.map(|it| file.place(it.at.clone())));
        }
        places
    }

    /// The edits that give the name at an offset a new one, unless that would change the meaning.
    pub fn rename(
        &self,
        document: &Arc<Document>,
        offset: usize,
        new: &str,
    ) -> Result<Vec<Edit>, Diagnostic> {
        let is_own = |name: &&Name| {
            !name.text.contains('{') && !["object", "number", "total-cost"].contains(&&*name.text)
        };
        let name = document
            .name_at(offset)
            .filter(is_own)
            .ok_or_else(|| Diagnostic::error("there is no name here that can be changed"))?;
        let is_variable = name.kind == Kind::Variable;
        let bare = if is_variable {
            new.trim().trim_start_matches('?')
        } else {
            new.trim()
        };
        if !is_valid_name(bare) {
            return Err(Diagnostic::error(format!(
                "`{new}` cannot be a name in PDDL"
            )));
        }
        let new = if is_variable {
            format!("?{bare}")
        } else {
            bare.into()
        };
        let composed = questlab_pddl::Source::new("", &new).text().to_lowercase();
        let renamed = Name {
            text: composed,
            ..name.clone()
        };
        let overlap = |a: &Range<usize>, b: &Range<usize>| a.start < b.end && b.start < a.end;
        let clashes = |other: &Name| match other.scope.as_ref().zip(name.scope.as_ref()) {
            Some((theirs, ours)) => other.text == renamed.text && overlap(theirs, ours),
            None => {
                // In a fragment, `coin{n}` stands for several names.
                let stem = other
                    .text
                    .split_once('{')
                    .map(|(stem, _)| stem)
                    .filter(|it| !it.is_empty());
                other.is_same(&renamed)
                    || other.kind == name.kind
                        && stem.is_some_and(|it| renamed.text.starts_with(it))
            }
        };
        // Renaming a misspelt name to the declared one is a repair, and no clash.
        let is_declared = self.declaration(document, name).is_some();
        let is_taken = || {
            self.reach(document, name)
                .iter()
                .any(|file| file.index().names.iter().any(clashes))
        };
        if is_declared && renamed.text != name.text && is_taken() {
            return Err(Diagnostic::error(format!("`{new}` is in use already")));
        }
        let places = self.references(document, offset, true).into_iter();
        let mut edits: Vec<_> = places
            .map(|place| Edit {
                place,
                text: new.clone(),
            })
            .collect();
        if let Some(declaration) = self.declaration(document, name) {
            edits.extend(self.rename_in_settings(&declaration, &self.reach(document, name), &new));
        }
        Ok(edits)
    }
}
