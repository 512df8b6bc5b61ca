//! Declarations of types, objects, predicates and functions.

use super::symbols::Table;
use super::{FileKind, Reader};
use crate::diagnostic::Diagnostic;
use crate::model::{Model, Object, Signature, Type, TypeId};
use crate::sexpr::{Node, Span};

impl Model {
    pub(crate) fn intern_type(&mut self, name: &str, span: Span) -> TypeId {
        let entry = self.types.entry(name.into());
        let ty = TypeId::new(entry.index());
        entry.or_insert(Type { parents: Vec::new(), span });
        ty
    }

    pub(crate) fn add_parent(&mut self, ty: TypeId, parent: TypeId) {
        let parents = &mut self.types[ty.index()].parents;
        if parent != TypeId::OBJECT && !parents.contains(&parent) {
            parents.push(parent);
        }
    }

    pub(crate) fn check_type_cycles(&self) -> Option<Diagnostic> {
        let mut types = (0..self.types.len()).map(TypeId::new);
        let ty = types.find(|&ty| self.ancestors(ty).contains(&ty))?;
        let mut parents = self.types[ty.index()].parents.iter().copied();
        let parent = parents.find(|&parent| self.is_subtype(parent, ty))?;
        let (name, parent_name) = (self.type_name(ty), self.type_name(parent));
        let message = format!("types `{name}` and `{parent_name}` are subtypes of each other");
        Some(
            Diagnostic::error(message)
                .with_code("type-cycle")
                .at(self.locate(self.types[ty.index()].span)),
        )
    }
}

impl Reader<'_> {
    pub(super) fn declare_types(&mut self, nodes: &[Node<'_>]) -> Option<()> {
        for group in self.typed_list(nodes)? {
            for item in group.items {
                let Some(name) = self.name(item) else { continue };
                let ty = self.model.intern_type(name, item.span);
                for &(parent, span) in &group.types {
                    let parent = self.model.intern_type(parent, span);
                    if ty == TypeId::OBJECT && parent != TypeId::OBJECT {
                        self.fail::<()>(
                            "type-cycle",
                            item.span,
                            "`object` is the root type and has no parent",
                        );
                    } else {
                        self.model.add_parent(ty, parent);
                    }
                }
            }
        }
        Some(())
    }

    /// The type of what belongs to any of `members`.
    pub(super) fn union_type(&mut self, mut members: Vec<TypeId>) -> TypeId {
        if members.contains(&TypeId::OBJECT) {
            return TypeId::OBJECT;
        }
        let union = self.compound_type("either", &mut members);
        members.iter().filter(|&&ty| ty != union).for_each(|&ty| self.model.add_parent(ty, union));
        union
    }

    /// The type of what belongs to all of `members`.
    pub(super) fn intersection_type(&mut self, mut members: Vec<TypeId>) -> TypeId {
        members.retain(|&ty| ty != TypeId::OBJECT);
        let both = self.compound_type("both", &mut members);
        members.iter().filter(|&&ty| ty != both).for_each(|&ty| self.model.add_parent(both, ty));
        both
    }

    fn compound_type(&mut self, prefix: &str, members: &mut Vec<TypeId>) -> TypeId {
        members.sort_by_key(|&ty| self.model.type_name(ty));
        members.dedup();
        match members[..] {
            [] => TypeId::OBJECT,
            [only] => only,
            [first, ..] => {
                let names: Vec<&str> =
                    members.iter().map(|&ty| &**self.model.type_name(ty)).collect();
                // Two dashes keep `(either a-b c)` apart from `(either a b-c)`.
                let name = format!("{prefix}--{}", names.join("--"));
                self.model.intern_type(&name, self.model.types[first.index()].span)
            }
        }
    }

    pub(super) fn declare_objects(&mut self, nodes: &[Node<'_>], is_constant: bool) -> Option<()> {
        for group in self.typed_list(nodes)? {
            let types = group.types.iter().map(|&(name, span)| self.resolve_type(name, span));
            let types = types.collect();
            let ty = self.intersection_type(types);
            for item in group.items {
                let Some(name) = self.name(item) else { continue };
                let object = Object { ty, is_constant, is_absent: false, span: item.span };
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
        let (one, other) = (self.model.type_name(first.ty), self.model.type_name(again.ty));
        let cause = format!("object `{name}` is declared as both `{one}` and `{other}`");
        self.slip(
            "conflicting-declaration",
            again.span,
            cause,
            "giving it both types",
            |model, diagnostic| {
                diagnostic.with_related(model.locate(first.span), "first declared here")
            },
        );
        self.model.objects[index].ty = self.intersection_type(vec![first.ty, again.ty]);
    }

    /// A fragment may restate what another file declares.
    fn is_needless_repeat(&self, first: Span, again: Span) -> bool {
        self.file_kind != FileKind::Fragment || first.file == again.file
    }

    pub(super) fn declare_predicates(&mut self, nodes: &[Node<'_>]) {
        nodes.iter().for_each(|node| _ = self.declare_symbol(Table::Predicates, node));
    }

    pub(super) fn declare_functions(&mut self, nodes: &[Node<'_>]) {
        for group in self.typed_list(nodes).unwrap_or_default() {
            for &(name, span) in &group.types {
                if !matches!(name, "number" | "int" | "integer" | "float" | "real") {
                    self.unsupported::<()>(span, &format!("- {name}"), "object fluents");
                }
            }
            group.items.iter().for_each(|node| _ = self.declare_symbol(Table::Functions, node));
        }
    }

    fn declare_symbol(&mut self, table: Table, node: &Node<'_>) -> Option<()> {
        let Some([name, parameters @ ..]) = node.list() else {
            return self.expected("a declaration such as `(at ?x - thing)`", node);
        };
        if let Some(keyword @ ":private") = name.word() {
            return self.unsupported(name.span, keyword, "multi-agent planning");
        }
        let name = self.name(name)?;
        let again = Signature { parameters: self.variables(parameters)?, span: node.span };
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
        self.slip(
            "conflicting-declaration",
            node.span,
            cause,
            "accepting both forms",
            |model, diagnostic| {
                diagnostic.with_related(model.locate(first.span), "first declared here")
            },
        );
        let parameters = &mut table.of_mut(self.model)[name].parameters;
        for (kept, other) in parameters.iter_mut().zip(&again.parameters) {
            if kept.ty != other.ty {
                kept.ty = TypeId::OBJECT;
            }
        }
        Some(())
    }
}
