//! Names, and lists of them with types: `a b - room key -item`.

use super::reader::Reader;
use crate::input::sexpr::{MAX_DEPTH, Node, Span, is_name};
use crate::lifted::{TypeId, Variable};

/// Items that share a type. The type is one name, several from `either`, or none.
pub(super) struct TypedGroup<'n, 's> {
    pub(super) items: &'n [Node<'s>],
    pub(super) types: Vec<(&'n str, Span)>,
}

impl Reader<'_> {
    pub(super) fn name<'n>(&mut self, node: &'n Node<'_>) -> Option<&'n str> {
        node.word()
            .filter(|word| is_name(word))
            .or_else(|| self.expected("a name", node))
    }

    pub(super) fn typed_list<'n, 's>(
        &mut self,
        mut nodes: &'n [Node<'s>],
    ) -> Option<Vec<TypedGroup<'n, 's>>> {
        let after_dash = |node: &'n Node<'s>| node.word()?.strip_prefix('-');
        let mut groups = Vec::new();
        while let Some(dash) = nodes.iter().position(|node| after_dash(node).is_some()) {
            let (types, next) = match (after_dash(&nodes[dash])?, nodes.get(dash + 1)) {
                ("", Some(node)) => (self.type_names(node)?, dash + 2),
                (touching, _) if is_name(touching) => {
                    (vec![(touching, nodes[dash].span)], dash + 1)
                }
                _ => return self.fail("syntax", nodes[dash].span, "expected a type after `-`"),
            };
            groups.push(TypedGroup {
                items: &nodes[..dash],
                types,
            });
            nodes = &nodes[next..];
        }
        groups.push(TypedGroup {
            items: nodes,
            types: Vec::new(),
        });
        Some(groups)
    }

    fn type_names<'n>(&mut self, node: &'n Node<'_>) -> Option<Vec<(&'n str, Span)>> {
        let names = match node.form() {
            Some(("either", members)) if !members.is_empty() => members,
            _ => std::slice::from_ref(node),
        };
        names
            .iter()
            .map(|name| Some((self.name(name)?, name.span)))
            .collect()
    }

    pub(super) fn variables(&mut self, nodes: &[Node<'_>]) -> Option<Vec<Variable>> {
        let mut variables = Vec::new();
        for group in self.typed_list(nodes)? {
            let members: Vec<TypeId> = group
                .types
                .iter()
                .map(|&(name, span)| self.resolve_type(name, span))
                .collect();
            let ty = self.union_type(members);
            for item in group.items {
                let name = item
                    .word()
                    .filter(|word| word.strip_prefix('?').is_some_and(is_name));
                let name = name.or_else(|| self.expected("a variable such as `?x`", item))?;
                variables.push(Variable {
                    name: name.into(),
                    ty,
                    span: item.span,
                });
            }
        }
        Some(variables)
    }

    /// Brings variables into scope for the length of `read`.
    pub(super) fn with_variables<T>(
        &mut self,
        nodes: &[Node<'_>],
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<(Vec<Variable>, T)> {
        let variables = self.variables(nodes)?;
        let outer = self.scope.len();
        if let Some(excess) = variables.get(MAX_DEPTH - outer) {
            return self.fail(
                "too-deep",
                excess.span,
                format!("over the limit of {MAX_DEPTH} variables"),
            );
        }
        for variable in variables {
            if self.scope[outer..]
                .iter()
                .any(|earlier| earlier.name == variable.name)
            {
                self.fail::<()>(
                    "duplicate-variable",
                    variable.span,
                    format!("`{}` is listed twice", variable.name),
                );
            }
            self.scope.push(variable);
        }
        let inner = read(self);
        let variables = self.scope.split_off(outer);
        Some((variables, inner?))
    }

    pub(super) fn variable_list<'n, 's>(&mut self, node: &'n Node<'s>) -> Option<&'n [Node<'s>]> {
        node.list()
            .or_else(|| self.expected("a list of variables such as `(?x - room)`", node))
    }
}
