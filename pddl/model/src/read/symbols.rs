//! Resolves the names in an atom, checks its arity and types, and repairs what a lenient reader may.

use super::FileKind;
use super::pasted::keyword_meant;
use super::reader::Reader;
use super::sections::unsupported_feature;
use super::table::Table;
use crate::collections::hash::SymbolMap;
use crate::input::diagnostic::{Diagnostic, Severity, counted};
use crate::input::sexpr::{Node, Span};
use crate::lifted::{
    Atom, GroundAtom, Model, Name, Object, ObjectId, Signature, Stated, SymbolId, TOTAL_COST, Term,
    TypeId, Variable,
};
use crate::story::EXPRESSION;

fn names<V>(table: &SymbolMap<Name, V>) -> impl Iterator<Item = &str> {
    table.keys().map(|name| &**name)
}

fn untyped(arity: usize, span: Span) -> Signature {
    let variable = |n| Variable {
        name: format!("?x{n}").into(),
        ty: TypeId::OBJECT,
        span,
    };
    Signature {
        span,
        ..Signature::new((1..=arity).map(variable).collect())
    }
}

impl Reader<'_> {
    pub(super) fn resolve_type(&mut self, name: &str, span: Span) -> TypeId {
        let name = self.type_meant(name);
        if self.is_story && name == EXPRESSION {
            return self.model.intern_type(name, span);
        }
        // Each file that uses it is told, since the one that is read first need not be at fault.
        let is_guessed = !self.lenient && self.guessed_types.iter().any(|(it, _)| &**it == name);
        if (is_guessed || !self.model.types.contains_key(name))
            && self.guessed_types.insert((name.into(), span.file))
            && !self.unread_words.contains(name)
        {
            let cause = format!("type `{name}` is not declared");
            self.slip(
                "undeclared-type",
                span,
                cause,
                "declaring it",
                |model, diagnostic| {
                    diagnostic.suggesting(name, names(&model.types).filter(|&known| known != name))
                },
            );
        }
        self.model.intern_type(name, span)
    }

    pub(super) fn atom(&mut self, table: Table, node: &Node<'_>) -> Option<Atom> {
        let (head, arguments) = match node.list() {
            Some([head, arguments @ ..]) => (head, arguments),
            // PDDL lets a function without arguments go without parentheses.
            None if table == Table::Functions => (node, &[][..]),
            _ => return self.expected("an atom such as `(at hero cave)`", node),
        };
        if let Some(kind) = self
            .attitude_kind(node)
            .filter(|_| table == Table::Predicates)
        {
            return self.attitude(kind, node);
        }
        let name = self.name(head)?;
        let nested = arguments
            .iter()
            .find(|argument| argument.word().is_none() && self.object_fluent(argument).is_none());
        if let Some(feature) = unsupported_feature(name)
            && (nested.is_some() || !table.of(self.model).contains_key(name))
        {
            return self.unsupported(head.span, name, feature);
        }
        if let Some(meant) = keyword_meant(name)
            .filter(|_| nested.is_some() && !table.of(self.model).contains_key(name))
        {
            let misspelt =
                Diagnostic::error(format!("PDDL has no `{name}`: the keyword is `{meant}`"));
            self.report(head.span, misspelt.with_code("notation"));
            return None;
        }
        if let Some(nested) = nested {
            let keywords = [
                "and", "or", "not", "imply", "exists", "forall", "when", "increase",
            ];
            let message = format!(
                "`{name}` takes objects and variables, found {}",
                nested.describe()
            );
            self.report(
                nested.span,
                Diagnostic::error(message)
                    .with_code("syntax")
                    .suggesting(name, keywords),
            );
            return None;
        }
        if self.object_fluent(node).is_some() {
            let misused =
                Diagnostic::error(format!("`{name}` is an object fluent, and no {table}"))
                    .with_code("wrong-type");
            self.report(
                head.span,
                misused.with_help("test its value with `=`, and set it with `assign`"),
            );
            return None;
        }
        let symbol = self.symbol(table, name, arguments.len(), node);
        Some(Atom {
            symbol,
            terms: self.arguments(table, symbol, arguments)?,
            span: node.span,
        })
    }

    pub(super) fn arguments(
        &mut self,
        table: Table,
        symbol: SymbolId,
        nodes: &[Node<'_>],
    ) -> Option<Vec<Term>> {
        let mut terms = Vec::with_capacity(nodes.len());
        for (position, node) in nodes.iter().enumerate() {
            terms.extend(self.argument(table, symbol, position, node));
        }
        (terms.len() == nodes.len()).then_some(terms)
    }

    pub(super) fn argument(
        &mut self,
        table: Table,
        symbol: SymbolId,
        position: usize,
        node: &Node<'_>,
    ) -> Option<Term> {
        let wanted = table.of(self.model)[symbol.index()].parameters[position].ty;
        let term = self.term(node, wanted)?;
        if !self.fits(term, wanted) {
            self.widen(table, symbol, position, term, node);
        }
        Some(term)
    }

    pub(super) fn symbol(
        &mut self,
        table: Table,
        name: &str,
        arity: usize,
        node: &Node<'_>,
    ) -> SymbolId {
        let symbol = match table.of(self.model).get_full(name) {
            Some((index, _, signature)) if signature.parameters.len() == arity => {
                SymbolId::new(index)
            }
            Some((index, ..)) => self.repair_arity(table, SymbolId::new(index), arity, node.span),
            None => {
                let cause = format!("{table} `{name}` is not declared");
                if table == Table::Functions && name == TOTAL_COST {
                    self.warn("undeclared-symbol", node.head_span(), cause);
                } else if table == Table::Predicates
                    && arity == 1
                    && self.model.types.contains_key(name)
                {
                    return self.type_as_predicate(name, node);
                } else if !self.unread_words.contains(name) {
                    self.slip(
                        "undeclared-symbol",
                        node.head_span(),
                        cause,
                        "declaring it",
                        |model, diagnostic| diagnostic.suggesting(name, names(table.of(model))),
                    );
                }
                let signature = untyped(arity, node.span);
                SymbolId::new(
                    table
                        .of_mut(self.model)
                        .insert_full(name.into(), signature)
                        .0,
                )
            }
        };
        self.used.insert((table, symbol));
        symbol
    }

    /// Merely declaring it would leave it false of everything, so it is made true of the type's objects.
    fn type_as_predicate(&mut self, name: &str, node: &Node<'_>) -> SymbolId {
        let cause = format!("`{name}` is a type, and is not declared as a predicate");
        let repair = "declaring a predicate that holds for the objects of that type";
        self.slip(
            "type-as-predicate",
            node.head_span(),
            cause,
            repair,
            |_, diagnostic| {
                diagnostic.with_help(format!(
                    "a type needs no test: declare the variable or object as `NAME - {name}`"
                ))
            },
        );
        let symbol = SymbolId::new(
            self.model
                .predicates
                .insert_full(name.into(), untyped(1, node.span))
                .0,
        );
        self.type_tests
            .push((symbol, self.model.intern_type(name, node.span)));
        self.used.insert((Table::Predicates, symbol));
        symbol
    }

    pub(super) fn state_type_tests(&mut self) {
        for (symbol, ty) in std::mem::take(&mut self.type_tests) {
            let span = self.model.predicates[symbol.index()].span;
            for object in self.model.objects_by_type().swap_remove(ty.index()) {
                self.model
                    .init
                    .entry(GroundAtom {
                        symbol,
                        objects: vec![object],
                    })
                    .or_insert(Stated { value: true, span });
            }
        }
    }

    /// Uses with different arities never meet in a state, so each arity is a symbol of its own.
    fn repair_arity(
        &mut self,
        table: Table,
        symbol: SymbolId,
        arity: usize,
        span: Span,
    ) -> SymbolId {
        let name = table.of(self.model).keys()[symbol.index()].clone();
        let declared = table.of(self.model)[symbol.index()].clone();
        let redeclare = self.lenient && !self.used.contains(&(table, symbol));
        let repaired: Name = if redeclare {
            name.clone()
        } else {
            format!("{name}--{arity}").into()
        };
        let is_new = redeclare || !table.of(self.model).contains_key(&repaired);
        if is_new || !self.lenient {
            let wanted = counted(declared.parameters.len(), "argument");
            let cause = format!("`{name}` takes {wanted}, found {arity}");
            let repair = format!("declaring a form with {}", counted(arity, "argument"));
            self.slip("wrong-arity", span, cause, &repair, |model, diagnostic| {
                diagnostic.with_help(model.describe_declaration(&name, &declared))
            });
        }
        SymbolId::new(
            table
                .of_mut(self.model)
                .insert_full(repaired, untyped(arity, span))
                .0,
        )
    }

    fn type_of(&self, term: Term) -> TypeId {
        match term {
            Term::Variable(slot) => self.scope[slot].ty,
            Term::Object(object) => self.model.objects[object.index()].ty,
        }
    }

    /// An object must have the type. A variable fits if any of its values could.
    pub(super) fn fits(&self, term: Term, wanted: TypeId) -> bool {
        let model = &*self.model;
        let ty = self.type_of(term);
        let is_common = |sub| model.is_subtype(sub, ty) && model.is_subtype(sub, wanted);
        model.is_subtype(ty, wanted)
            || (matches!(term, Term::Variable(_))
                && (0..model.types.len()).map(TypeId::new).any(is_common))
            || self.rests_on_guess(term, [ty, wanted])
    }

    /// Whether an error has left the term or one of the types to a guess. A mismatch is then no news.
    fn rests_on_guess(&self, term: Term, types: [TypeId; 2]) -> bool {
        let is_guessed = |ty| {
            self.guessed_types
                .iter()
                .any(|(name, _)| name == self.model.type_name(ty))
        };
        let is_guessed_object =
            matches!(term, Term::Object(object) if self.guessed_objects.contains(&object));
        !self.lenient && self.errors > 0 && (is_guessed_object || types.into_iter().any(is_guessed))
    }

    /// For an undeclared name, a remark on the declaration that a missing space has joined to its type.
    fn joined_to_type<'n>(
        &self,
        name: &str,
        mut declared: impl Iterator<Item = &'n str>,
    ) -> String {
        let type_in = |joined: &'n str| {
            let ty = joined.strip_prefix(name)?.strip_prefix('-')?;
            self.model.types.contains_key(ty).then_some((joined, ty))
        };
        let remark =
            |(joined, ty)| format!(", but `{joined}` is: to give it a type, write `{name} - {ty}`");
        declared.find_map(type_in).map(remark).unwrap_or_default()
    }

    fn widen(
        &mut self,
        table: Table,
        symbol: SymbolId,
        position: usize,
        term: Term,
        at: &Node<'_>,
    ) {
        let name = table.of(self.model).keys()[symbol.index()].clone();
        let declared = table.of(self.model)[symbol.index()].clone();
        let cause = format!(
            "{} has type `{}`, but argument {} of `{name}` has type `{}`",
            at.describe(),
            self.model.type_name(self.type_of(term)),
            position + 1,
            self.model.type_name(declared.parameters[position].ty),
        );
        self.slip(
            "wrong-type",
            at.span,
            cause,
            "allowing any object there",
            |model, diagnostic| diagnostic.with_help(model.describe_declaration(&name, &declared)),
        );
        if self.lenient {
            table.of_mut(self.model)[symbol.index()].parameters[position].ty = TypeId::OBJECT;
        }
    }

    /// An undeclared object is repaired with the type `wanted`.
    pub(super) fn term(&mut self, node: &Node<'_>, wanted: TypeId) -> Option<Term> {
        if let Some(name) = node.word().filter(|word| word.starts_with('?')) {
            let slot = self
                .scope
                .iter()
                .rposition(|variable| &*variable.name == name);
            if slot.is_none() {
                let known = self.scope.iter().map(|variable| &*variable.name);
                let joined = self.joined_to_type(name, known.clone());
                let unknown =
                    Diagnostic::error(format!("variable `{name}` is not declared{joined}"))
                        .with_code("undeclared-variable");
                self.report(node.span, unknown.suggesting(name, known));
            }
            return slot.map(Term::Variable);
        }
        let index = match node
            .word()
            .and_then(|name| self.model.objects.get_index_of(name))
        {
            Some(index) => index,
            None if self.object_fluent(node).is_some() => return self.look_up(node),
            None => {
                let name = self.name(node)?;
                self.declare_missing_object(name, wanted, node.span)
            }
        };
        if self.in_domain_body
            && !std::mem::replace(&mut self.model.objects[index].is_constant, true)
            && self.file_kind == FileKind::Domain
        {
            let name = self.model.object_name(ObjectId::new(index));
            let message = format!("the domain uses `{name}`, which only the problem declares");
            let help = "declare it under `(:constants ...)` in the domain";
            self.report(
                node.span,
                Diagnostic::warning(message)
                    .with_code("missing-constant")
                    .with_help(help),
            );
        }
        Some(Term::Object(ObjectId::new(index)))
    }

    fn declare_missing_object(&mut self, name: &str, ty: TypeId, span: Span) -> usize {
        let joined = if self.is_full(Severity::Error) || self.is_full(Severity::Warning) {
            String::new()
        } else {
            self.joined_to_type(name, names(&self.model.objects))
        };
        let cause = format!("object `{name}` is not declared{joined}");
        let variables: Vec<Name> = self.scope.iter().map(|found| found.name.clone()).collect();
        let advise = |model: &Model, diagnostic: Diagnostic| {
            diagnostic.suggesting(
                name,
                names(&model.objects).chain(variables.iter().map(|v| &**v)),
            )
        };
        if self.lacks_problem {
            let warning = Diagnostic::warning(format!("{cause}, so each problem must declare it"))
                .with_code("missing-constant");
            self.report(span, advise(self.model, warning));
        } else if !self.unread_words.contains(name) {
            self.slip("undeclared-object", span, cause, "declaring it", advise);
        }
        self.guessed_objects
            .insert(ObjectId::new(self.model.objects.len()));
        let object = Object {
            ty,
            is_constant: self.in_domain_body,
            is_absent: false,
            span,
        };
        self.model.objects.insert_full(name.into(), object).0
    }
}
