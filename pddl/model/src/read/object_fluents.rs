//! Object fluents (PDDL 3.1), read as predicates whose last argument is the value.
//!
//! Where one stands as an argument, a new variable takes its place, and the condition or effect is
//! wrapped in a quantifier that looks the value up. A condition on one without a value is false.

use super::reader::Reader;
use super::table::Table;
use crate::input::sexpr::{MAX_DEPTH, Node};
use crate::lifted::{Atom, Effect, Formula, SymbolId, Term, Variable};

/// The variables that stand for values, and the facts that bind them.
type Lookups = (Vec<Variable>, Vec<Formula>);

impl Reader<'_> {
    /// The predicate, if this is a use of an object fluent.
    pub(super) fn object_fluent(&self, node: &Node<'_>) -> Option<SymbolId> {
        let bare = node
            .word()
            .filter(|&word| !self.model.objects.contains_key(word));
        let name = node.form().map(|(head, _)| head).or(bare)?;
        let (index, _, signature) = self.model.predicates.get_full(name)?;
        signature.is_function.then_some(SymbolId::new(index))
    }

    /// The fact that an object fluent has a value. `value` reads that, given its type's variable.
    fn value_fact(
        &mut self,
        node: &Node<'_>,
        value: impl FnOnce(&mut Self, &Variable) -> Option<Term>,
    ) -> Option<Atom> {
        let symbol = self.object_fluent(node)?;
        let arguments = node.form().map_or(&[][..], |(_, arguments)| arguments);
        let mut parameters = self.model.predicates[symbol.index()].parameters.clone();
        let result = parameters.pop().expect("an object fluent has a value");
        if arguments.len() != parameters.len() {
            let name = self.model.predicate_name(symbol);
            let wanted = crate::input::diagnostic::counted(parameters.len(), "argument");
            return self.fail(
                "wrong-arity",
                node.span,
                format!("`{name}` takes {wanted}, found {}", arguments.len()),
            );
        }
        let mut terms = self.arguments(Table::Predicates, symbol, arguments)?;
        terms.push(value(self, &result)?);
        Some(Atom {
            symbol,
            terms,
            span: node.span,
        })
    }

    /// `(= FLUENT VALUE)` as one fact.
    pub(super) fn has_value(&mut self, fluent: &Node<'_>, value: &Node<'_>) -> Option<Atom> {
        let symbol = self.object_fluent(fluent)?;
        self.value_fact(fluent, |reader, _| {
            let last = reader.model.predicates[symbol.index()].parameters.len() - 1;
            reader.argument(Table::Predicates, symbol, last, value)
        })
    }

    fn value_variable(&mut self, like: &Variable) -> Option<Term> {
        if self.scope.len() >= MAX_DEPTH {
            return self.fail(
                "too-deep",
                like.span,
                format!("over the limit of {MAX_DEPTH} variables"),
            );
        }
        self.scope.push(Variable {
            name: "?value".into(),
            ..like.clone()
        });
        Some(Term::Variable(self.scope.len() - 1))
    }

    /// The variable that stands for an object fluent's value, until [`Self::with_lookups`] ends.
    pub(super) fn look_up(&mut self, node: &Node<'_>) -> Option<Term> {
        if self.lookups.is_none() {
            return self.fail(
                "syntax",
                node.span,
                "an object fluent cannot be an argument here",
            );
        }
        let fact = self.value_fact(node, Self::value_variable)?;
        let value = fact.terms.last().copied();
        self.lookups.as_mut()?.push(Formula::Atom(fact));
        value
    }

    fn with_lookups<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<(Lookups, T)> {
        let outer = self.scope.len();
        self.lookups = Some(Vec::new());
        let inner = read(self);
        let lookups = (
            self.scope.split_off(outer),
            self.lookups.take().unwrap_or_default(),
        );
        Some((lookups, inner?))
    }

    /// Reads an atom or a comparison.
    pub(super) fn simple_formula(
        &mut self,
        read: impl FnOnce(&mut Self) -> Option<Formula>,
    ) -> Option<Formula> {
        let ((variables, mut facts), formula) = self.with_lookups(read)?;
        if variables.is_empty() {
            return Some(formula);
        }
        facts.push(formula);
        Some(Formula::Exists(variables, Box::new(Formula::And(facts))))
    }

    /// Reads an effect that holds no other. `needs` gains what it takes for it to be defined.
    pub(super) fn simple_effect(
        &mut self,
        needs: &mut Vec<Formula>,
        read: impl FnOnce(&mut Self) -> Option<Vec<Effect>>,
    ) -> Option<Vec<Effect>> {
        let ((variables, facts), effects) = self.with_lookups(read)?;
        if variables.is_empty() {
            return Some(effects);
        }
        needs.push(Formula::Exists(
            variables.clone(),
            Box::new(Formula::And(facts.clone())),
        ));
        Some(vec![Effect::Forall(
            variables,
            vec![Effect::When(Formula::And(facts), effects)],
        )])
    }

    /// `(assign FLUENT VALUE)`: every old value goes, and an add beats a delete.
    pub(super) fn assignment(
        &mut self,
        fluent: &Node<'_>,
        value: &Node<'_>,
    ) -> Option<Vec<Effect>> {
        let is_undefined =
            value.word() == Some("undefined") && !self.model.objects.contains_key("undefined");
        let new = if is_undefined {
            self.value_fact(fluent, |_, _| Some(Term::Variable(0)))?
        } else {
            self.has_value(fluent, value)?
        };
        let mut old = new.clone();
        *old.terms.last_mut()? = Term::Variable(self.scope.len());
        let result = self.model.predicates[new.symbol.index()]
            .parameters
            .last()?;
        let forget = Effect::Forall(
            vec![Variable {
                name: "?old".into(),
                ..result.clone()
            }],
            vec![Effect::Delete(old)],
        );
        Some(
            [forget]
                .into_iter()
                .chain((!is_undefined).then_some(Effect::Add(new)))
                .collect(),
        )
    }
}
