//! Carries parts of one model over to the ids of another.

use crate::input::sexpr::Span;
use crate::lifted::{
    Action, Atom, Attitude, Axiom, Branch, Effect, Expression, Formula, GroundAtom, Object,
    ObjectId, Signature, SymbolId, Term, TypeId, Variable,
};

/// The new id for each old one.
#[derive(Default)]
pub(super) struct Renaming {
    pub(super) first_file: u32,
    pub(super) types: Vec<TypeId>,
    pub(super) objects: Vec<ObjectId>,
    pub(super) predicates: Vec<SymbolId>,
    pub(super) functions: Vec<SymbolId>,
}

impl Renaming {
    pub(super) fn span(&self, span: Span) -> Span {
        Span {
            file: self.first_file + span.file,
            ..span
        }
    }

    pub(super) fn object(&self, object: &Object) -> Object {
        Object {
            ty: self.types[object.ty.index()],
            span: self.span(object.span),
            ..*object
        }
    }

    pub(super) fn signature(&self, signature: &Signature) -> Signature {
        Signature {
            parameters: self.variables(&signature.parameters),
            is_function: signature.is_function,
            attitude: signature.attitude.as_ref().map(|it| Attitude {
                kind: it.kind,
                goal: it.goal.as_ref().map(|goal| self.formula(goal)),
            }),
            span: self.span(signature.span),
        }
    }

    pub(super) fn ground_atom(&self, symbols: &[SymbolId], atom: &GroundAtom) -> GroundAtom {
        let objects = atom
            .objects
            .iter()
            .map(|object| self.objects[object.index()])
            .collect();
        GroundAtom {
            symbol: symbols[atom.symbol.index()],
            objects,
        }
    }

    pub(super) fn action(&self, action: &Action) -> Action {
        Action {
            name: action.name.clone(),
            parameters: self.variables(&action.parameters),
            precondition: self.formulas(&action.precondition),
            shown: action.shown,
            // A fragment has no preferences.
            preferences: Vec::new(),
            effects: self.effects(&action.effects),
            agents: action
                .agents
                .iter()
                .map(|&agent| self.term(agent))
                .collect(),
            span: self.span(action.span),
        }
    }

    pub(super) fn axiom(&self, axiom: &Axiom) -> Axiom {
        Axiom {
            predicate: self.predicates[axiom.predicate.index()],
            parameters: self.variables(&axiom.parameters),
            body: self.formula(&axiom.body),
            span: self.span(axiom.span),
        }
    }

    fn variables(&self, variables: &[Variable]) -> Vec<Variable> {
        let rename = |variable: &Variable| Variable {
            name: variable.name.clone(),
            ty: self.types[variable.ty.index()],
            span: self.span(variable.span),
        };
        variables.iter().map(rename).collect()
    }

    fn term(&self, term: Term) -> Term {
        match term {
            Term::Object(object) => Term::Object(self.objects[object.index()]),
            variable => variable,
        }
    }

    fn atom(&self, symbols: &[SymbolId], atom: &Atom) -> Atom {
        let terms = atom.terms.iter().map(|&term| self.term(term)).collect();
        Atom {
            symbol: symbols[atom.symbol.index()],
            terms,
            span: self.span(atom.span),
        }
    }

    fn sides(&self, sides: &[Expression; 2]) -> Box<[Expression; 2]> {
        Box::new(sides.each_ref().map(|side| self.expression(side)))
    }

    fn expression(&self, expression: &Expression) -> Expression {
        match expression {
            Expression::Number(value) => Expression::Number(*value),
            Expression::Fluent(atom) => Expression::Fluent(self.atom(&self.functions, atom)),
            Expression::Binary(arithmetic, sides) => {
                Expression::Binary(*arithmetic, self.sides(sides))
            }
        }
    }

    fn formulas(&self, formulas: &[Formula]) -> Vec<Formula> {
        formulas
            .iter()
            .map(|formula| self.formula(formula))
            .collect()
    }

    pub(super) fn formula(&self, formula: &Formula) -> Formula {
        let boxed = |inner| Box::new(self.formula(inner));
        match formula {
            Formula::Atom(atom) => Formula::Atom(self.atom(&self.predicates, atom)),
            Formula::Equal(terms, span) => {
                Formula::Equal(terms.map(|t| self.term(t)), self.span(*span))
            }
            Formula::Compare(comparator, sides, span) => {
                Formula::Compare(*comparator, self.sides(sides), self.span(*span))
            }
            Formula::Not(inner) => Formula::Not(boxed(inner)),
            Formula::And(parts) => Formula::And(self.formulas(parts)),
            Formula::Or(parts) => Formula::Or(self.formulas(parts)),
            Formula::Imply(sides) => {
                Formula::Imply(Box::new(sides.each_ref().map(|f| self.formula(f))))
            }
            Formula::Exists(bound, body) => Formula::Exists(self.variables(bound), boxed(body)),
            Formula::Forall(bound, body) => Formula::Forall(self.variables(bound), boxed(body)),
        }
    }

    fn effects(&self, effects: &[Effect]) -> Vec<Effect> {
        let rename = |effect: &Effect| match effect {
            Effect::Add(atom) => Effect::Add(self.atom(&self.predicates, atom)),
            Effect::Delete(atom) => Effect::Delete(self.atom(&self.predicates, atom)),
            Effect::Update(change, fluent, value) => Effect::Update(
                *change,
                self.atom(&self.functions, fluent),
                self.expression(value),
            ),
            Effect::When(test, inner) => Effect::When(self.formula(test), self.effects(inner)),
            Effect::Forall(bound, inner) => {
                Effect::Forall(self.variables(bound), self.effects(inner))
            }
            Effect::Chance(branches) => {
                let rename = |branch: &Branch| Branch {
                    effects: self.effects(&branch.effects),
                    ..*branch
                };
                Effect::Chance(branches.iter().map(rename).collect())
            }
        };
        effects.iter().map(rename).collect()
    }
}
