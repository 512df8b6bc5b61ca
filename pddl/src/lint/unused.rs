//! Declarations that nothing uses.

use super::Linter;
use crate::diagnose::Reach;
use crate::model::{
    Action, Atom, Effect, Expression, Formula, ObjectId, SymbolId, TOTAL_COST, Term,
};
use std::collections::HashSet;

#[derive(Default)]
struct Uses {
    predicates: HashSet<SymbolId>,
    functions: HashSet<SymbolId>,
    variables: HashSet<usize>,
    objects: HashSet<ObjectId>,
}

impl Uses {
    fn terms(&mut self, terms: &[Term]) {
        for term in terms {
            match *term {
                Term::Variable(slot) => self.variables.insert(slot),
                Term::Object(object) => self.objects.insert(object),
            };
        }
    }

    fn fact(&mut self, atom: &Atom) {
        self.predicates.insert(atom.symbol);
        self.terms(&atom.terms);
    }

    fn fluent(&mut self, atom: &Atom) {
        self.functions.insert(atom.symbol);
        self.terms(&atom.terms);
    }

    fn expression(&mut self, expression: &Expression) {
        expression.for_each_fluent(&mut |atom| self.fluent(atom));
    }

    fn formula(&mut self, formula: &Formula) {
        formula.walk(true, &mut |formula, _| match formula {
            Formula::Atom(atom) => self.fact(atom),
            Formula::Equal(terms, _) => self.terms(terms),
            Formula::Compare(_, sides, _) => sides.iter().for_each(|side| self.expression(side)),
            _ => {}
        });
    }

    fn action(&mut self, action: &Action) {
        action.precondition.iter().for_each(|formula| self.formula(formula));
        for effect in &action.effects {
            effect.walk(&mut |effect| match effect {
                Effect::Add(atom) | Effect::Delete(atom) => self.fact(atom),
                Effect::Update(_, fluent, value) => {
                    self.fluent(fluent);
                    self.expression(value);
                }
                Effect::When(condition, _) => self.formula(condition),
                Effect::Forall(..) => {}
            });
        }
    }
}

impl Linter<'_> {
    fn uses(&self) -> Uses {
        let (model, mut uses) = (self.model, Uses::default());
        model.actions.iter().for_each(|action| uses.action(action));
        model
            .axioms
            .iter()
            .map(|axiom| &axiom.body)
            .chain(&model.goal)
            .for_each(|formula| uses.formula(formula));
        for query in self.queries {
            uses.formula(&query.condition);
            uses.expression(&query.value);
        }
        uses.functions.extend(
            model.metric.iter().flat_map(|metric| &metric.weights).map(|(fluent, _)| fluent.symbol),
        );
        uses
    }

    pub(super) fn unused_symbols(&mut self) {
        let (model, uses) = (self.model, self.uses());
        for (kind, table, used) in [
            ("predicate", &model.predicates, uses.predicates),
            ("function", &model.functions, uses.functions),
        ] {
            for (index, (name, signature)) in table.iter().enumerate() {
                if !used.contains(&SymbolId::new(index)) && &**name != TOTAL_COST {
                    self.warn(
                        signature.span,
                        format!("unused {kind} `{name}`: no action, rule or goal mentions it"),
                        "use it or remove it",
                    );
                }
            }
        }
    }

    pub(super) fn unused_parameters(&mut self, action: &Action) {
        let mut uses = Uses::default();
        uses.action(action);
        for (_, parameter) in
            action.parameters.iter().enumerate().filter(|(slot, _)| !uses.variables.contains(slot))
        {
            let message =
                format!("unused parameter `{}` of action `{}`", parameter.name, action.name);
            self.warn(
                parameter.span,
                message,
                "a condition may be missing; as it is, each value gives a copy of the same step",
            );
        }
    }

    pub(super) fn unused_objects(&mut self, reach: &Reach<'_>) {
        let (model, mut used) = (self.model, self.uses().objects);
        used.extend(
            model
                .init
                .keys()
                .chain(model.values.keys())
                .chain(&reach.varying)
                .flat_map(|atom| &atom.objects),
        );
        for (index, (name, object)) in model.objects.iter().enumerate() {
            if !used.contains(&ObjectId::new(index)) {
                self.warn(
                    object.span,
                    format!("unused object `{name}`: it is in no fact that can ever hold"),
                    "mention it in `:init`, or remove it",
                );
            }
        }
    }
}
