//! Declarations of types, objects, predicates and functions.

use super::FileKind;
use super::reader::Reader;
use super::table::Table;
use super::typed_list::TypedGroup;
use crate::input::sexpr::{Node, Span};
use crate::lifted::{Object, Signature, TypeId, Variable};

const OWN_OBJECT: &str = "own-object";

impl Reader<'_> {
    pub(super) fn declare_types(&mut self, nodes: &[Node<'_>]) -> Option<()> {
        let groups = self.typed_list(nodes)?;
        let has_parent =
            |group: &&TypedGroup<'_, '_>| group.types.iter().any(|&(parent, _)| parent != "object");
        let mut children = groups
            .iter()
            .filter(has_parent)
            .flat_map(|group| group.items);
        if let Some(object) = children.find(|item| item.word() == Some("object")) {
            let message = format!(
                "`object` has a parent, so it is read as a type like any other, named `{OWN_OBJECT}`"
            );
            self.warn("object-under-root", object.span, message);
            self.model.intern_type(OWN_OBJECT, object.span);
        }
        for group in groups {
            for item in group.items {
                let Some(name) = self.name(item) else {
                    continue;
                };
                let ty = self.model.intern_type(self.type_meant(name), item.span);
                for &(parent, span) in &group.types {
                    let parent = self.model.intern_type(self.type_meant(parent), span);
                    if parent == ty && ty != TypeId::OBJECT {
                        self.warn(
                            "own-parent",
                            item.span,
                            format!("`{name}` is listed under itself, which says nothing"),
                        );
                    } else {
                        self.model.add_parent(ty, parent);
                    }
                }
            }
        }
        Some(())
    }

    /// Where the author has put `object` under a root of their own, the name means that type. The
    /// arguments of predicates and functions stay open to all, since they restrict nothing.
    pub(super) fn type_meant<'n>(&self, name: &'n str) -> &'n str {
        let is_own =
            name == "object" && !self.in_signature && self.model.types.contains_key(OWN_OBJECT);
        if is_own { OWN_OBJECT } else { name }
    }

    /// The type of what belongs to any of `members`.
    pub(super) fn union_type(&mut self, mut members: Vec<TypeId>) -> TypeId {
        if members.contains(&TypeId::OBJECT) {
            return TypeId::OBJECT;
        }
        let union = self.compound_type("either", &mut members);
        for &ty in members.iter().filter(|&&ty| ty != union) {
            self.model.add_parent(ty, union);
        }
        union
    }

    /// The type of what belongs to all of `members`.
    pub(super) fn intersection_type(&mut self, mut members: Vec<TypeId>) -> TypeId {
        members.retain(|&ty| ty != TypeId::OBJECT);
        let both = self.compound_type("both", &mut members);
        for &ty in members.iter().filter(|&&ty| ty != both) {
            self.model.add_parent(both, ty);
        }
        both
    }

    fn compound_type(&mut self, prefix: &str, members: &mut Vec<TypeId>) -> TypeId {
        members.sort_by_key(|&ty| self.model.type_name(ty));
        members.dedup();
        match members[..] {
            [] => TypeId::OBJECT,
            [only] => only,
            [first, ..] => {
                let names: Vec<&str> = members
                    .iter()
                    .map(|&ty| &**self.model.type_name(ty))
                    .collect();
                // Two dashes keep `(either a-b c)` apart from `(either a b-c)`.
                let name = format!("{prefix}--{}", names.join("--"));
                self.model
                    .intern_type(&name, self.model.types[first.index()].span)
            }
        }
    }

    pub(super) fn declare_objects(&mut self, nodes: &[Node<'_>], is_constant: bool) -> Option<()> {
        for group in self.typed_list(nodes)? {
            let types = group
                .types
                .iter()
                .map(|&(name, span)| self.resolve_type(name, span));
            let mut types: Vec<_> = types.collect();
            if types.is_empty() {
                types.push(self.resolve_type("object", Span::default()));
            }
            let ty = self.intersection_type(types);
            for item in group.items {
                let Some(name) = self.name(item) else {
                    continue;
                };
                let object = Object {
                    ty,
                    is_constant,
                    is_absent: false,
                    span: item.span,
                };
                match self.model.objects.get_index_of(name) {
                    None => _ = self.model.objects.insert(name.into(), object),
                    Some(index) => self.redeclare_object(index, name, &object),
                }
            }
        }
        Some(())
    }

    fn redeclare_object(&mut self, index: usize, name: &str, again: &Object) {
        let first = self.model.objects[index].clone();
        self.model.objects[index].is_constant |= again.is_constant;
        if first.ty == again.ty {
            if self.is_needless_repeat(first.span, again.span) {
                self.warn(
                    "duplicate-declaration",
                    again.span,
                    format!("object `{name}` is declared twice"),
                );
            }
            return;
        }
        let one = self.model.type_name(first.ty);
        let other = self.model.type_name(again.ty);
        let cause = format!("object `{name}` is declared as both `{one}` and `{other}`");
        if self.is_hierarchical {
            self.warn(
                "several-types",
                again.span,
                format!("{cause}, so it has both types"),
            );
        } else {
            self.slip(
                "conflicting-declaration",
                again.span,
                cause,
                "giving it both types",
                |model, diagnostic| {
                    diagnostic.with_related(model.locate(first.span), "first declared here")
                },
            );
        }
        self.model.objects[index].ty = self.intersection_type(vec![first.ty, again.ty]);
    }

    /// A fragment may restate what another file declares.
    fn is_needless_repeat(&self, first: Span, again: Span) -> bool {
        self.file_kind != FileKind::Fragment || first.file == again.file
    }

    pub(super) fn declare_predicates(&mut self, nodes: &[Node<'_>]) {
        for node in nodes {
            if let Some(("=", _)) = node.form() {
                self.warn(
                    "duplicate-declaration",
                    node.span,
                    "`=` is built in, and needs no declaration".into(),
                );
            } else if self.declare_symbol(Table::Predicates, node, None).is_none() {
                self.leave_unread(node);
            }
        }
    }

    pub(super) fn declare_functions(&mut self, nodes: &[Node<'_>]) {
        for group in self.typed_list(nodes).unwrap_or_default() {
            let is_number = |&(name, _): &(&str, Span)| {
                ["number", "int", "integer", "float", "real"].contains(&name)
            };
            let (table, result) = if group.types.iter().all(is_number) {
                (Table::Functions, None)
            } else {
                let members = group
                    .types
                    .iter()
                    .map(|&(name, span)| self.resolve_type(name, span))
                    .collect();
                (Table::Predicates, Some(self.union_type(members)))
            };
            for node in group.items {
                if self.declare_symbol(table, node, result).is_none() {
                    self.leave_unread(node);
                }
            }
        }
    }

    /// An object fluent has the type of its `result`.
    fn declare_symbol(
        &mut self,
        table: Table,
        node: &Node<'_>,
        result: Option<TypeId>,
    ) -> Option<()> {
        let Some([name, parameters @ ..]) = node.list() else {
            return self.expected("a declaration such as `(at ?x - thing)`", node);
        };
        if let Some(keyword @ ":private") = name.word() {
            return self.unsupported(name.span, keyword, "multi-agent planning");
        }
        let name = self.name(name)?;
        // Glaive's domains declare `(open ark)`.
        let constant = |node: &Node<'_>| {
            self.model
                .objects
                .get(node.word()?)
                .filter(|_| self.is_story)
                .map(|it| Variable {
                    span: node.span,
                    ..Variable::new("?constant", it.ty)
                })
        };
        let constants: Option<Vec<_>> = parameters.iter().map(constant).collect();
        let mut parameters = constants.or_else(|| self.variables(parameters))?;
        parameters.extend(result.map(|ty| Variable {
            name: "?value".into(),
            ty,
            span: node.span,
        }));
        let again = Signature {
            parameters,
            is_function: result.is_some(),
            attitude: None,
            span: node.span,
        };
        let Some(first) = table.of(self.model).get(name).cloned() else {
            table.of_mut(self.model).insert(name.into(), again);
            return Some(());
        };
        if first == again {
            if self.is_needless_repeat(first.span, again.span) {
                self.warn(
                    "duplicate-declaration",
                    node.span,
                    format!("{table} `{name}` is declared twice"),
                );
            }
            return Some(());
        }
        let cause = format!("{table} `{name}` is declared twice, with different parameters");
        if self.is_story && first.parameters.len() == again.parameters.len() {
            self.warn(
                "several-types",
                node.span,
                format!("{cause}, so it takes both"),
            );
        } else {
            self.slip(
                "conflicting-declaration",
                node.span,
                cause,
                "accepting both forms",
                |model, diagnostic| {
                    diagnostic.with_related(model.locate(first.span), "first declared here")
                },
            );
        }
        let parameters = &mut table.of_mut(self.model)[name].parameters;
        for (kept, other) in parameters.iter_mut().zip(&again.parameters) {
            if kept.ty != other.ty {
                kept.ty = TypeId::OBJECT;
            }
        }
        Some(())
    }
}
