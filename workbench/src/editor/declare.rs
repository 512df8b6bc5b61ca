//! Writes the declaration that a name lacks, with the types that its use implies.

use super::project::Form;
use super::{Document, Edit, Place, QuickFix, Workspace};
use crate::editor::syntax::{Definition, Kind, Name, Section};
use questlab_pddl::syntax::sections_of;
use std::sync::Arc;

/// A name as it stands in a typed list.
pub(super) fn typed(name: &str, types: &[String]) -> String {
    match types {
        [] => name.into(),
        [only] => format!("{name} - {only}"),
        _ => format!("{name} - (either {})", types.join(" ")),
    }
}

impl Document {
    /// On a line of its own, if the last item begins one.
    pub(super) fn append_to(self: &Arc<Self>, section: &Section, text: &str) -> Edit {
        let last = section.items.last().unwrap_or(&section.keyword_at);
        let before = &self.text()[self.line_around(last.start).start..last.start];
        let gap = if before.trim().is_empty() {
            format!("\n{before}")
        } else {
            " ".into()
        };
        self.edit(last.end..last.end, gap + text)
    }

    /// Adds to a section, which it makes if need be.
    fn add_to(self: &Arc<Self>, definition: &Definition, keyword: &str, text: &str) -> Edit {
        if let Some(section) = definition.sections.iter().find(|it| it.keyword == keyword) {
            // At the end, its type would also go to any names there that have none.
            let must_lead = text.contains(" - ") && !text.starts_with('(');
            let front = section.keyword_at.end;
            return if must_lead {
                self.edit(front..front, format!(" {text}"))
            } else {
                self.append_to(section, text)
            };
        }
        let order = sections_of(&definition.kind);
        let earlier: Vec<_> = order.into_iter().take_while(|&it| it != keyword).collect();
        let before = definition
            .sections
            .iter()
            .rfind(|it| earlier.contains(&&*it.keyword));
        let end = before.map_or(definition.header.end, |section| section.at.end);
        self.edit(end..end, format!("\n  ({keyword} {text})"))
    }

    fn add_parameter(self: &Arc<Self>, name: &Name, text: &str, types: &[String]) -> Option<Edit> {
        let section = self
            .index()
            .sections()
            .find(|it| it.at.contains(&name.at.start))?;
        let is_field =
            |item: std::ops::Range<usize>| self.text()[item].eq_ignore_ascii_case(":parameters");
        let Some(list) = section
            .items
            .windows(2)
            .find(|pair| is_field(pair[0].clone()))
            .map(|pair| &pair[1])
        else {
            let end = section
                .items
                .first()
                .filter(|_| section.keyword == ":action")?
                .end;
            return Some(self.edit(end..end, format!(" :parameters ({})", typed(text, types))));
        };
        let written = self.text()[list.clone()]
            .strip_prefix('(')?
            .strip_suffix(')')?;
        let text = match written.split_whitespace().next_back() {
            None => typed(text, types),
            Some(last) if last.starts_with('?') => format!(" {text}"),
            Some(_) => format!(" {}", typed(text, types)),
        };
        Some(self.edit(list.end - 1..list.end - 1, text))
    }
}

impl Workspace {
    fn wanted_types(&self, document: &Arc<Document>, name: &Name) -> Option<Vec<String>> {
        let (owner, position) = name.argument_of?;
        let declaration = self.declaration(document, &document.index().names[owner])?;
        declaration.declared().parameters.get(position).cloned()
    }

    fn signature_for(&self, document: &Arc<Document>, owner: usize) -> String {
        let names = &document.index().names;
        let mut words = vec![document.text()[names[owner].at.clone()].to_owned()];
        let arguments = names[owner..]
            .iter()
            .filter(|it| it.argument_of.is_some_and(|of| of.0 == owner));
        let types_of = |argument| {
            self.declaration(document, argument)
                .map(|it| it.declared().types.clone())
        };
        let types: Vec<_> = arguments
            .map(|argument| types_of(argument).unwrap_or_default())
            .collect();
        let is_typed = types.iter().any(|types| !types.is_empty());
        for (number, mut types) in (1..).zip(types) {
            if is_typed && types.is_empty() {
                types.push("object".into());
            }
            words.push(typed(&format!("?x{number}"), &types));
        }
        format!("({})", words.join(" "))
    }

    pub(super) fn declaring(&self, place: &Place) -> Option<QuickFix> {
        let document = &place.document;
        let position = document.index().position_at(place.at.start)?;
        let name = &document.index().names[position];
        if self.declaration(document, name).is_some() {
            return None;
        }
        let written = &document.text()[name.at.clone()];
        let types = self.wanted_types(document, name).unwrap_or_default();
        let own = document
            .index()
            .definitions
            .iter()
            .rfind(|it| it.header.start < name.at.start)?;
        let project = self.project(document);
        let is_for_domain = own.kind == "problem" && project.form == Form::Task;
        let domain = if is_for_domain {
            &project.files[0]
        } else {
            document
        };
        let in_domain = |keyword, text: &str| {
            let definition = if own.kind == "problem" {
                domain.definition("domain")?
            } else {
                own
            };
            Some(domain.add_to(definition, keyword, text))
        };
        let (text, what, edit) = match name.kind {
            Kind::Variable => (
                typed(written, &types),
                "parameter",
                document.add_parameter(name, written, &types)?,
            ),
            Kind::Type => (written.into(), "type", in_domain(":types", written)?),
            Kind::Object | Kind::Value => {
                let (keyword, what) = if own.kind == "domain" {
                    (":constants", "constant")
                } else {
                    (":objects", "object")
                };
                let text = typed(written, &types);
                let edit = document.add_to(own, keyword, &text);
                (text, what, edit)
            }
            Kind::Symbol => {
                let (keyword, what) = if name.is_function {
                    (":functions", "function")
                } else {
                    (":predicates", "predicate")
                };
                let text = self.signature_for(document, position);
                let edit = in_domain(keyword, &text)?;
                (text, what, edit)
            }
            _ => return None,
        };
        Some(QuickFix {
            title: format!("Declare the {what} `{text}`"),
            edits: vec![edit],
        })
    }
}
