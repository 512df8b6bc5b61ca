//! Which sub-quests of a quest a player may take in any order.

use crate::library::definitions::Definitions;
use indexmap::IndexMap;
use questlab_pddl::lifted::{Action, Effect, Model, SymbolId, Uses};
use std::collections::HashSet;

/// What a compound operator says it needs and changes.
struct Access {
    reads: Uses,
    /// The predicates, and the functions.
    writes: [HashSet<SymbolId>; 2],
}

impl Access {
    fn of(action: &Action, model: &Model) -> Self {
        let mut reads = Uses::default();
        for condition in &action.precondition {
            reads.formula(condition);
        }
        if model
            .axioms
            .iter()
            .any(|rule| reads.predicates.contains(&rule.predicate))
        {
            for rule in &model.axioms {
                reads.formula(&rule.body);
            }
        }
        let mut facts = HashSet::new();
        let mut fluents = HashSet::new();
        for effect in &action.effects {
            effect.walk(&mut |effect| match effect {
                Effect::Add(atom) | Effect::Delete(atom) => _ = facts.insert(atom.symbol),
                Effect::Update(_, fluent, _) => _ = fluents.insert(fluent.symbol),
                Effect::When(condition, _) => reads.formula(condition),
                Effect::Forall(..) | Effect::Chance(_) => {}
            });
        }
        Self {
            reads,
            writes: [facts, fluents],
        }
    }

    fn bears_on(&self, other: &Self) -> bool {
        let [facts, fluents] = &self.writes;
        !facts.is_disjoint(&other.reads.predicates) || !fluents.is_disjoint(&other.reads.functions)
    }
}

/// The compound operators of a quest that change nothing which its other ones need, and need
/// nothing which those change.
pub(super) fn independent(
    library: &Definitions,
    quest: usize,
    actions: &IndexMap<String, Action>,
    model: &Model,
) -> Vec<usize> {
    let operators = library.quests[quest].operators.iter().copied();
    let compounds = operators.filter(|&operator| library.operators[operator].compound.is_some());
    let access = |operator: usize| {
        (
            operator,
            Access::of(&actions[&library.operators.keys()[operator]], model),
        )
    };
    let all: Vec<_> = compounds.map(access).collect();
    let is_free = |(operator, own): &&(usize, Access)| {
        // An operator with parameters has several instances, which are others to each other.
        let is_single = library.operators[*operator].parameters.is_empty();
        let mut others = all
            .iter()
            .filter(|(other, _)| other != operator || !is_single)
            .peekable();
        others.peek().is_some()
            && others.all(|(_, other)| !own.bears_on(other) && !other.bears_on(own))
    };
    all.iter()
        .filter(is_free)
        .map(|&(operator, _)| operator)
        .collect()
}
