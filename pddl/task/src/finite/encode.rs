//! Chooses the variables, and rewrites a task over them (Helmert 2009, section 7).
//!
//! A fact that is needed false, or deleted unseen, would split operators or make effects
//! conditional. Unlike the paper, this gives such a fact a variable of its own.

use super::ids::{ValueId, VariableId};
use super::{FiniteOperator, FiniteTask, Place};
use crate::task::{FactId, Literal, OpId, Operator, Task};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// For each fact, the groups that hold it.
struct Membership(Vec<Vec<usize>>);

impl Membership {
    fn new(task: &Task, groups: &[Vec<FactId>]) -> Self {
        let mut groups_of = vec![Vec::new(); task.fact_count()];
        for (number, group) in groups.iter().enumerate() {
            for fact in group {
                groups_of[fact.index()].push(number);
            }
        }
        Self(groups_of)
    }

    fn of(&self, fact: FactId) -> &[usize] {
        &self.0[fact.index()]
    }

    /// Whether a fact is false wherever the literals hold, because of one that it is mutex with.
    fn excludes(&self, literals: &[Literal], fact: FactId) -> bool {
        let mut others = literals
            .iter()
            .filter(|other| other.value() && other.fact() != fact);
        others.any(|other| {
            self.of(other.fact())
                .iter()
                .any(|group| self.of(fact).contains(group))
        })
    }

    /// The facts that an operator deletes, and that may have been true.
    fn deleted(&self, operator: &Operator) -> impl Iterator<Item = FactId> {
        let deletes = operator
            .literals()
            .iter()
            .filter(|literal| !literal.value());
        let needs = operator.precondition().literals();
        deletes
            .map(|literal| literal.fact())
            .filter(move |&fact| !self.excludes(needs, fact))
    }
}

/// Each group without the facts that cannot share a variable with the rest of it.
fn usable_groups(task: &Task, groups: &[Vec<FactId>], membership: &Membership) -> Vec<Vec<FactId>> {
    let mut barred: Vec<Vec<usize>> = vec![Vec::new(); task.fact_count()];
    let mut is_alone = vec![false; task.fact_count()];
    for condition in task
        .operators()
        .iter()
        .map(Operator::precondition)
        .chain([task.goal()])
    {
        for literal in condition
            .literals()
            .iter()
            .filter(|literal| !literal.value())
        {
            is_alone[literal.fact().index()] |=
                !membership.excludes(condition.literals(), literal.fact());
        }
    }
    for operator in task.operators() {
        let is_unseen = |&fact: &FactId| {
            !operator
                .precondition()
                .literals()
                .contains(&Literal::new(fact, true))
        };
        for fact in membership.deleted(operator).filter(is_unseen) {
            for group in membership.of(fact) {
                let is_successor =
                    |new: &Literal| new.value() && membership.of(new.fact()).contains(group);
                if !barred[fact.index()].contains(group)
                    && !operator.literals().iter().any(is_successor)
                {
                    barred[fact.index()].push(*group);
                }
            }
        }
    }
    let usable = |(number, group): (usize, &Vec<FactId>)| {
        let is_usable =
            |fact: &FactId| !is_alone[fact.index()] && !barred[fact.index()].contains(&number);
        group.iter().copied().filter(is_usable).collect()
    };
    groups.iter().enumerate().map(usable).collect()
}

/// Covers the open facts, taking the group with the most of them first.
fn cover(mut groups: Vec<Vec<FactId>>, mut is_open: Vec<bool>) -> Vec<Vec<FactId>> {
    let mut variables = Vec::new();
    let mut largest: BinaryHeap<_> = groups
        .iter()
        .enumerate()
        .map(|(number, group)| (group.len(), Reverse(number)))
        .collect();
    while let Some((size @ 2.., Reverse(number))) = largest.pop() {
        let group = &mut groups[number];
        group.retain(|fact| is_open[fact.index()]);
        if group.len() < size {
            largest.push((group.len(), Reverse(number)));
        } else {
            for fact in group.iter() {
                is_open[fact.index()] = false;
            }
            variables.push(std::mem::take(group));
        }
    }
    let alone = (0..is_open.len()).filter(|&fact| is_open[fact]);
    variables.extend(alone.map(|fact| vec![FactId::new(fact)]));
    variables
}

impl FiniteTask {
    pub(super) fn encode(task: &Task, groups: Vec<Vec<FactId>>) -> Self {
        let membership = Membership::new(task, &groups);
        let mut is_open = vec![true; task.basic_facts];
        for effect in task.operators().iter().flat_map(Operator::effects) {
            for literal in effect.literals() {
                is_open[literal.fact().index()] = false;
            }
        }
        let mut finite = Self {
            places: vec![Place::LeftOut; task.fact_count()],
            ..Self::default()
        };
        for facts in cover(usable_groups(task, &groups, &membership), is_open) {
            finite.add_variable(facts.into_iter().map(Some).chain([None]));
        }
        let is_plain = |operator: &Operator| {
            operator.effects().is_empty() && operator.precondition().tests().is_empty()
        };
        finite.is_exact = task.rules().is_empty()
            && task.fact_count() == task.basic_facts
            && task.goal().tests().is_empty()
            && task.operators().iter().all(is_plain);
        let operators = (0..task.operators().len()).map(OpId::new);
        finite.operators = operators
            .filter_map(|op| finite.rewrite(task, op, &membership))
            .collect();
        let goal = finite.needs(task.goal().literals(), &membership);
        finite.is_unsolvable = goal.is_none() || task.goal().is_impossible();
        finite.goal = goal.unwrap_or_default();
        let mut initial = Vec::new();
        finite.read(task.initial_state().view(), &mut initial);
        Self {
            initial,
            groups,
            ..finite
        }
    }

    pub(super) fn add_variable(&mut self, facts: impl Iterator<Item = Option<FactId>>) {
        let first = self.facts.len();
        for fact in facts {
            if let Some(fact) = fact {
                self.places[fact.index()] = Place::Value(ValueId::new(self.facts.len()));
            }
            self.facts.push(fact);
            self.owners.push(VariableId::new(self.domains.len()));
        }
        self.domains.push(first..self.facts.len());
    }

    /// `None` if the literals never hold together.
    fn needs(&self, literals: &[Literal], membership: &Membership) -> Option<Vec<ValueId>> {
        let mut needs = Vec::new();
        for literal in literals {
            match (
                literal.value(),
                membership.excludes(literals, literal.fact()),
            ) {
                (true, true) => return None,
                (true, false) => needs.extend(self.value_of(literal.fact())),
                (false, true) => {}
                (false, false) => {
                    needs.extend(self.value_of(literal.fact()).map(|it| self.last_beside(it)))
                }
            }
        }
        needs.sort_unstable();
        Some(needs)
    }

    /// `None` if the operator never applies.
    fn rewrite(
        &self,
        task: &Task,
        source: OpId,
        membership: &Membership,
    ) -> Option<FiniteOperator> {
        let operator = task.operator(source);
        let needs = self.needs(operator.precondition().literals(), membership)?;
        let added = operator.literals().iter().filter(|literal| literal.value());
        let mut sets: Vec<_> = added
            .filter_map(|literal| self.value_of(literal.fact()))
            .collect();
        for value in membership
            .deleted(operator)
            .filter_map(|fact| self.value_of(fact))
        {
            if self.value_in(&sets, self.variable(value)).is_none() {
                sets.push(self.last_beside(value));
            }
        }
        sets.retain(|value| !needs.contains(value));
        sets.sort_unstable();
        Some(FiniteOperator {
            source,
            needs,
            sets,
        })
    }
}
