//! Formulas and effects as text.

use super::layout::{HOLE, list};
use crate::lifted::{
    Atom, Comparator, Constraint, Effect, Expression, Formula, Model, Name, ObjectId, Term, TypeId,
    Variable,
};

/// Writes the formulas and effects within a scope.
pub struct Printer<'m> {
    model: &'m Model,
    /// The text for each variable in scope.
    scope: Vec<Name>,
}

impl<'m> Printer<'m> {
    /// With no variable in scope.
    pub fn new(model: &'m Model) -> Self {
        Self::bound(model, &[])
    }

    /// With these variables in scope, such as an action's parameters.
    pub fn within(model: &'m Model, variables: &[Variable]) -> Self {
        let mut printer = Self::new(model);
        printer.parameters(variables);
        printer
    }

    /// With these objects in place of the outermost variables.
    pub fn bound(model: &'m Model, binding: &[ObjectId]) -> Self {
        Self {
            model,
            scope: binding
                .iter()
                .map(|&id| model.object_name(id).clone())
                .collect(),
        }
    }

    /// With a hole for each of the outermost variables.
    pub(crate) fn with_holes(model: &'m Model, count: usize) -> Self {
        Self {
            model,
            scope: vec![HOLE.into(); count],
        }
    }

    /// Brings variables into scope. Merging can make one shadow another, so names are made unique.
    fn declare(&mut self, variables: &[Variable], with_types: bool) -> Vec<String> {
        let mut declared = Vec::new();
        for variable in variables {
            let mut name = variable.name.clone();
            while self.scope.contains(&name) {
                name = format!("{name}-{}", self.scope.len()).into();
            }
            declared.push(if with_types {
                format!("{name} - {}", self.model.type_name(variable.ty))
            } else {
                name.to_string()
            });
            self.scope.push(name);
        }
        declared
    }

    /// Declares variables, with their types if the model has any.
    pub(super) fn parameters(&mut self, variables: &[Variable]) -> Vec<String> {
        self.declare(variables, self.model.types.len() > 1)
    }

    /// `(keyword (variables) body)`, with the types unless all are `object`.
    fn quantified(
        &mut self,
        keyword: &str,
        variables: &[Variable],
        body: impl FnOnce(&mut Self) -> String,
    ) -> String {
        let outer = self.scope.len();
        let with_types = variables
            .iter()
            .any(|variable| variable.ty != TypeId::OBJECT);
        let declared = self.declare(variables, with_types).join(" ");
        let body = body(self);
        self.scope.truncate(outer);
        format!("({keyword} ({declared}) {body})")
    }

    /// The body, under a `forall` if there are variables.
    pub(super) fn for_all(
        &mut self,
        variables: &[Variable],
        body: impl FnOnce(&mut Self) -> String,
    ) -> String {
        if variables.is_empty() {
            body(self)
        } else {
            self.quantified("forall", variables, body)
        }
    }

    pub(super) fn call(&self, name: &str, terms: &[Term]) -> String {
        let text = |&term: &Term| match term {
            Term::Variable(slot) => &self.scope[slot],
            Term::Object(object) => self.model.object_name(object),
        };
        list(name, terms.iter().map(text))
    }

    fn fact(&self, atom: &Atom) -> String {
        self.call(self.model.predicate_name(atom.symbol), &atom.terms)
    }

    fn fluent(&self, atom: &Atom) -> String {
        self.call(self.model.function_name(atom.symbol), &atom.terms)
    }

    fn operation(&self, symbol: &str, sides: &[Expression; 2]) -> String {
        list(symbol, sides.iter().map(|side| self.expression(side)))
    }

    /// A numeric expression as PDDL.
    pub fn expression(&self, expression: &Expression) -> String {
        match expression {
            Expression::Number(value) => value.to_string(),
            Expression::Fluent(atom) => self.fluent(atom),
            Expression::Binary(arithmetic, sides) => self.operation(arithmetic.symbol(), sides),
        }
    }

    /// Each of some conditions as PDDL.
    pub fn formulas(&mut self, formulas: &[Formula]) -> Vec<String> {
        formulas
            .iter()
            .map(|formula| self.formula(formula))
            .collect()
    }

    /// A condition as PDDL.
    pub fn formula(&mut self, formula: &Formula) -> String {
        match formula {
            Formula::Atom(atom) => self.fact(atom),
            Formula::Equal(terms, _) => self.call("=", terms),
            Formula::Compare(Comparator::Unequal, sides, _) => {
                list("not", [self.operation("=", sides)])
            }
            Formula::Compare(comparator, sides, _) => self.operation(comparator.symbol(), sides),
            Formula::Not(inner) => list("not", [self.formula(inner)]),
            Formula::And(parts) => list("and", self.formulas(parts)),
            Formula::Or(parts) => list("or", self.formulas(parts)),
            Formula::Imply(sides) => list("imply", self.formulas(&**sides)),
            Formula::Exists(bound, body) => self.quantified("exists", bound, |it| it.formula(body)),
            Formula::Forall(bound, body) => self.quantified("forall", bound, |it| it.formula(body)),
        }
    }

    fn together(&mut self, effects: &[Effect]) -> String {
        match effects {
            [only] => self.effect(only),
            _ => list("and", effects.iter().map(|effect| self.effect(effect))),
        }
    }

    /// An effect as PDDL.
    pub fn effect(&mut self, effect: &Effect) -> String {
        match effect {
            Effect::Add(atom) => self.fact(atom),
            Effect::Delete(atom) => list("not", [self.fact(atom)]),
            Effect::Update(change, fluent, operand) => list(
                change.keyword(),
                [self.fluent(fluent), self.expression(operand)],
            ),
            Effect::When(condition, inner) => {
                list("when", [self.formula(condition), self.together(inner)])
            }
            Effect::Forall(bound, inner) => {
                self.quantified("forall", bound, |it| it.together(inner))
            }
            Effect::Chance(branches) => {
                let mut words = Vec::new();
                for branch in branches {
                    words.extend(branch.probability.map(|it| it.to_string()));
                    words.push(self.together(&branch.effects));
                }
                list(
                    if words.len() > branches.len() {
                        "probabilistic"
                    } else {
                        "oneof"
                    },
                    words,
                )
            }
        }
    }

    /// A constraint whose variables are in scope already.
    pub(crate) fn modal(&mut self, constraint: &Constraint) -> String {
        list(
            constraint.modality.keyword(),
            self.formulas(&constraint.formulas),
        )
    }

    /// A constraint as PDDL.
    pub fn constraint(&mut self, constraint: &Constraint) -> String {
        self.for_all(&constraint.variables, |printer| printer.modal(constraint))
    }
}
