//! What the actions, rules and goal of a model mention.

use super::{
    Action, Atom, Effect, Expression, Formula, Measure, Model, ObjectId, Query, SymbolId, Term,
};
use std::collections::HashSet;

/// The ids that some formulas and effects mention.
#[derive(Default)]
pub struct Uses {
    /// Those that are tested or changed.
    pub predicates: HashSet<SymbolId>,
    /// Those that are read or changed.
    pub functions: HashSet<SymbolId>,
    /// By their positions in the scope.
    pub variables: HashSet<usize>,
    /// Those that are named.
    pub objects: HashSet<ObjectId>,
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

    /// Adds what a formula mentions.
    pub fn formula(&mut self, formula: &Formula) {
        formula.walk(true, &mut |formula, _| match formula {
            Formula::Atom(atom) => self.fact(atom),
            Formula::Equal(terms, _) => self.terms(terms),
            Formula::Compare(_, sides, _) => {
                for side in sides.iter() {
                    self.expression(side);
                }
            }
            _ => {}
        });
    }

    /// Adds what an action mentions.
    pub fn action(&mut self, action: &Action) {
        self.terms(&action.agents);
        let preferences = action
            .preferences
            .iter()
            .map(|preference| &preference.formula);
        for formula in action.precondition.iter().chain(preferences) {
            self.formula(formula);
        }
        self.effects(&action.effects);
    }

    /// Adds what some effects mention.
    pub fn effects(&mut self, effects: &[Effect]) {
        for effect in effects {
            effect.walk(&mut |effect| match effect {
                Effect::Add(atom) | Effect::Delete(atom) => self.fact(atom),
                Effect::Update(_, fluent, value) => {
                    self.fluent(fluent);
                    self.expression(value);
                }
                Effect::When(condition, _) => self.formula(condition),
                Effect::Forall(..) | Effect::Chance(_) => {}
            });
        }
    }
}

impl Model {
    /// Makes constants of just the objects that its formulas name.
    pub fn mark_constants(&mut self) -> Uses {
        let uses = self.uses(&[]);
        for (index, object) in self.objects.values_mut().enumerate() {
            object.is_constant = uses.objects.contains(&ObjectId::new(index));
        }
        uses
    }

    /// What its actions and rules mention.
    pub(crate) fn uses_in_domain(&self) -> Uses {
        let mut uses = Uses::default();
        for action in &self.actions {
            uses.action(action);
        }
        for axiom in &self.axioms {
            uses.formula(&axiom.body);
        }
        uses
    }

    /// What it mentions outside `:init`, together with these queries.
    pub fn uses(&self, queries: &[Query]) -> Uses {
        let mut uses = self.uses_in_domain();
        for formula in self.goal.iter().chain(self.watched_formulas()) {
            uses.formula(formula);
        }
        for (symbol, signature) in (0..).map(SymbolId::new).zip(self.predicates.values()) {
            if let Some(attitude) = &signature.attitude {
                uses.predicates.insert(symbol);
                attitude.goal.iter().for_each(|goal| uses.formula(goal));
            }
        }
        for query in queries {
            uses.formula(&query.condition);
            uses.expression(&query.value);
        }
        if let Some(metric) = &self.metric {
            metric.measure.for_each_leaf(&mut |leaf| {
                if let Measure::Fluent(fluent) = leaf {
                    uses.functions.insert(fluent.symbol);
                }
            });
        }
        uses
    }
}
