//! Variables that are worth keeping only together, such as the places of one thing.
//!
//! These are guesses. A bad one makes an abstraction weaker, and never wrong.

use super::causes::{Causes, Variables};
use questlab_task::{FactId, OpId, Variable};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// Splits `variables` into groups. Those of facts come before those with a number, which are
/// dearer to keep, and then those that more operators read come first.
pub(super) fn groups(causes: &Causes<'_>, variables: &Variables) -> Vec<Variables> {
    let mut neighbours = BTreeMap::<Variable, Vec<Variable>>::new();
    for (one, other) in partners(causes) {
        if variables.contains(&one) && variables.contains(&other) {
            neighbours.entry(one).or_default().push(other);
            neighbours.entry(other).or_default().push(one);
        }
    }
    let mut left = variables.clone();
    let mut groups = Vec::new();
    while let Some(first) = left.pop_first() {
        let mut group = vec![first];
        let mut next = 0;
        while let Some(member) = group.get(next) {
            let partners = neighbours.remove(member).unwrap_or_default();
            group.extend(partners.into_iter().filter(|partner| left.remove(partner)));
            next += 1;
        }
        groups.push(Variables::from_iter(group));
    }
    groups.sort_by_cached_key(|group| {
        let has_number = group
            .iter()
            .any(|member| matches!(member, Variable::Fluent(_)));
        let readers: usize = group
            .iter()
            .map(|&member| causes.links(member).readers.len())
            .sum();
        (has_number, Reverse(readers))
    });
    groups
}

/// The facts that an operator needs and deletes.
fn consumed(causes: &Causes<'_>, op: OpId) -> Vec<FactId> {
    let effects = causes.task.operator(op).literals();
    let needs = causes.precondition(op).literals().iter();
    needs
        .filter(|need| need.value() && effects.contains(&need.negated()))
        .map(|l| l.fact())
        .collect()
}

/// A fact goes with the fact that it turns into, and a number with what is used up to change it.
fn partners(causes: &Causes<'_>) -> Vec<(Variable, Variable)> {
    let task = causes.task;
    let operators = || causes.operators.iter().copied();
    let consumable: BTreeSet<_> = operators().flat_map(|op| consumed(causes, op)).collect();
    let mut pairs = Vec::new();
    for op in operators() {
        let operator = task.operator(op);
        let lost = consumed(causes, op);
        let adds = operator.literals().iter().filter(|literal| literal.value());
        let gained: Vec<_> = adds.map(|literal| literal.fact()).collect();
        let reusable: Vec<_> = gained
            .iter()
            .filter(|fact| consumable.contains(fact))
            .collect();
        for &fact in &lost {
            let is_alike =
                |other: &&FactId| task.predicate_index(**other) == task.predicate_index(fact);
            let successor = match (gained.iter().find(is_alike), &reusable[..]) {
                (Some(&alike), _) => alike,
                (None, [only]) if lost.len() == 1 => **only,
                (None, _) => continue,
            };
            pairs.push((Variable::Fact(fact), Variable::Fact(successor)));
        }
        let used_up = causes.one_way_guards(op);
        for fluent in operator
            .effects()
            .iter()
            .flat_map(|effect| effect.fluents())
        {
            pairs.extend(
                used_up
                    .iter()
                    .map(|&guard| (Variable::Fluent(fluent), guard)),
            );
        }
    }
    pairs
}
