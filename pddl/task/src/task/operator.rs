//! Ground operators. Every condition and right-hand side reads the state before the step,
//! and an add beats a delete of the same fact.

use super::state::set_literal;
use super::{Condition, Expression, FluentId, Literal, StateRef};
use questlab_pddl::lifted::{ActionId, Change, ObjectId, sum};

/// An action with its parameters bound, and under chance one of its outcomes.
#[derive(Clone, Debug)]
pub struct Operator {
    /// Deletes before adds, and no fact twice.
    pub(crate) literals: Vec<Literal>,
    pub(crate) effects: Vec<Effect>,
    pub(crate) cost: f64,
    pub(crate) precondition: Condition,
    pub(crate) action: ActionId,
    pub(crate) arguments: Box<[ObjectId]>,
    pub(crate) outcome: Outcome,
}

/// Which of its step's outcomes an operator is. Those of one step have ids in a row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    pub(crate) position: u32,
    pub(crate) count: u32,
    /// NaN under `oneof`.
    pub(crate) probability: f64,
}

impl Outcome {
    pub(crate) const ONLY: Self = Self {
        position: 0,
        count: 1,
        probability: 1.0,
    };
}

/// The part of an operator that depends on the state.
#[derive(Clone, Debug, Default)]
pub struct Effect {
    pub(crate) condition: Condition,
    /// Deletes before adds.
    pub(crate) literals: Vec<Literal>,
    pub(crate) updates: Vec<Update>,
    pub(crate) costs: Vec<Expression>,
}

/// A change to one fluent.
#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    pub(crate) fluent: FluentId,
    pub(crate) change: Change,
    pub(crate) operand: Expression,
}

impl Update {
    /// What changes.
    pub fn fluent(&self) -> FluentId {
        self.fluent
    }

    /// How it changes.
    pub fn change(&self) -> Change {
        self.change
    }

    /// By or to how much, in the state before the step.
    pub fn operand(&self) -> &Expression {
        &self.operand
    }
}

impl Effect {
    /// When it happens.
    pub fn condition(&self) -> &Condition {
        &self.condition
    }

    /// The literals that it makes true.
    pub fn literals(&self) -> &[Literal] {
        &self.literals
    }

    /// Its changes to fluents.
    pub fn updates(&self) -> &[Update] {
        &self.updates
    }

    /// The fluents that it changes.
    pub fn fluents(&self) -> impl Iterator<Item = FluentId> {
        self.updates.iter().map(|update| update.fluent)
    }

    /// The fluents that its new values depend on.
    pub fn operands(&self) -> Vec<FluentId> {
        let mut fluents = Vec::new();
        for operand in self
            .updates
            .iter()
            .map(|update| &update.operand)
            .chain(&self.costs)
        {
            operand.collect_fluents(&mut fluents);
        }
        fluents
    }

    /// Whether it changes a fluent or adds to the cost.
    pub fn is_numeric(&self) -> bool {
        !self.updates.is_empty() || !self.costs.is_empty()
    }
}

impl Operator {
    /// Whether its literals alone say when it applies.
    pub(super) fn is_plain(&self) -> bool {
        self.precondition.tests.is_empty() && !self.effects.iter().any(Effect::is_numeric)
    }

    /// The action that it instantiates.
    pub fn action(&self) -> ActionId {
        self.action
    }

    /// The precondition.
    pub fn precondition(&self) -> &Condition {
        &self.precondition
    }

    /// The literals that it makes true in any state: deletes, then adds.
    pub fn literals(&self) -> &[Literal] {
        &self.literals
    }

    /// Its conditional and numeric effects. In STRIPS there are none.
    pub fn effects(&self) -> &[Effect] {
        &self.effects
    }

    /// The part of its cost that is the same in every state.
    #[inline]
    pub fn least_cost(&self) -> f64 {
        self.cost
    }

    /// Whether [`Self::least_cost`] is all of its cost.
    pub fn has_constant_cost(&self) -> bool {
        self.effects.iter().all(|effect| effect.costs.is_empty())
    }

    /// Its cost in a state where it is applicable.
    #[inline]
    pub fn cost(&self, state: StateRef<'_>) -> f64 {
        if self.effects.is_empty() {
            self.cost
        } else {
            self.conditional_cost(state)
        }
    }

    fn conditional_cost(&self, state: StateRef<'_>) -> f64 {
        let costly = self
            .effects
            .iter()
            .filter(|effect| !effect.costs.is_empty());
        let costs = costly
            .filter(|effect| effect.condition.holds(state))
            .flat_map(|e| &e.costs);
        costs.fold(self.cost, |total, cost| sum(total, cost.evaluate(state)))
    }

    /// Whether the precondition holds, and every numeric effect has one defined result.
    pub fn is_applicable(&self, state: StateRef<'_>) -> bool {
        self.precondition.holds(state)
            && (self.effects.is_empty() || self.has_defined_effects(state))
    }

    fn updates<'o>(&'o self, state: StateRef<'o>) -> impl Iterator<Item = &'o Update> {
        let numeric = self
            .effects
            .iter()
            .filter(|effect| !effect.updates.is_empty());
        numeric
            .filter(move |effect| effect.condition.holds(state))
            .flat_map(|e| &e.updates)
    }

    /// Whether it applies, given that the literals of its precondition hold.
    pub(super) fn passes_tests(&self, state: StateRef<'_>) -> bool {
        self.precondition.passes_tests(state)
            && (self.effects.is_empty() || self.has_defined_effects(state))
    }

    fn has_defined_effects(&self, state: StateRef<'_>) -> bool {
        let change = |update: &Update| (update.change, update.operand.evaluate(state));
        let is_defined = |update: &Update| {
            let (how, operand) = change(update);
            let mut competing = self
                .updates(state)
                .filter(|other| other.fluent == update.fluent);
            // Increases commute with each other, so it is enough that the others look for conflicts.
            !how.apply(state.raw_value(update.fluent), operand).is_nan()
                && (how.sign().is_some()
                    || competing.all(|r| Change::commute((how, operand), change(r))))
        };
        self.updates(state).all(is_defined) && !self.cost(state).is_nan()
    }

    /// Changes `fluents` and `bits`, which start as a copy of `before`.
    #[inline]
    pub(super) fn change(&self, before: StateRef<'_>, fluents: &mut [u64], bits: &mut [u64]) {
        if self.effects.is_empty() {
            for &literal in &self.literals {
                set_literal(bits, literal);
            }
        } else {
            self.change_conditionally(before, fluents, bits);
        }
    }

    fn change_conditionally(&self, before: StateRef<'_>, fluents: &mut [u64], bits: &mut [u64]) {
        for value in [false, true] {
            let in_pass = |literal: &&Literal| literal.value() == value;
            let firing = (self.effects.iter())
                .filter(|e| e.literals.iter().any(|l| in_pass(&l)) && e.condition.holds(before));
            for literals in firing.map(Effect::literals).chain([self.literals()]) {
                for &literal in literals.iter().filter(in_pass) {
                    set_literal(bits, literal);
                }
            }
        }
        for update in self.updates(before) {
            let word = &mut fluents[update.fluent.index()];
            let operand = update.operand.evaluate(before);
            *word = update
                .change
                .apply(f64::from_bits(*word), operand)
                .to_bits();
        }
    }
}

impl Operator {
    /// Files the unconditional and constant parts of an effect apart from the rest.
    pub(crate) fn add_effect(&mut self, mut effect: Effect) {
        let is_certain = effect.condition.is_trivial();
        if is_certain && self.literals.is_empty() {
            self.literals = std::mem::take(&mut effect.literals);
        } else if is_certain {
            self.literals.append(&mut effect.literals);
        }
        effect.costs.retain(|cost| match cost.constant() {
            Some(cost) if is_certain || cost == 0.0 => {
                self.cost = sum(self.cost, cost);
                false
            }
            _ => true,
        });
        if !effect.literals.is_empty() || effect.is_numeric() {
            self.effects.push(effect);
        }
    }
}

/// Orders deletes before adds, and drops repeats and the deletes that an add overrides.
pub(crate) fn order_literals(literals: &mut Vec<Literal>) {
    literals.sort_unstable_by_key(|literal| literal.negated());
    literals.dedup_by_key(|literal| literal.fact());
    literals.sort_unstable_by_key(|literal| (literal.value(), literal.fact()));
}
