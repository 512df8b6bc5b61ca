//! Sets of facts of which at most one holds, by invariant synthesis (Helmert 2009, section 5).
//!
//! Unlike in the paper, a candidate is checked on the ground operators, so it can hold for some
//! objects and fail for others.

use super::ids::Meter;
use crate::candidate::Candidate;
use crate::task::{FactId, Literal, Operator, Task};
use questlab_pddl::lifted::ObjectId;
use std::collections::{HashMap, HashSet, VecDeque};

const NO_GROUP: u32 = u32::MAX;
const MAX_CANDIDATES: usize = 20_000;
const WORK_PER_FACT: u64 = 30;

fn facts_with(literals: &[Literal], value: bool) -> impl Iterator<Item = FactId> + Clone {
    literals
        .iter()
        .filter(move |literal| literal.value() == value)
        .map(|literal| literal.fact())
}

/// One fact that an operator adds, with the effect's own condition and literals if it has any.
struct Addition<'t> {
    fact: FactId,
    operator: &'t Operator,
    condition: &'t [Literal],
    literals: &'t [Literal],
}

impl Addition<'_> {
    fn required(&self, value: bool) -> impl Iterator<Item = FactId> + Clone {
        facts_with(self.operator.precondition().literals(), value)
            .chain(facts_with(self.condition, value))
    }

    fn deleted(&self) -> impl Iterator<Item = FactId> + Clone {
        facts_with(self.operator.literals(), false).chain(facts_with(self.literals, false))
    }

    /// All that the operator may add.
    fn fellows(&self) -> impl Iterator<Item = FactId> {
        let conditional = self
            .operator
            .effects()
            .iter()
            .map(|effect| effect.literals());
        conditional
            .chain([self.operator.literals()])
            .flat_map(|literals| facts_with(literals, true))
    }
}

/// The facts of a candidate for one choice of its parameters.
struct Group {
    objects: Vec<ObjectId>,
    facts: Vec<FactId>,
    holds: bool,
}

enum Threat {
    None,
    /// None, since all the other facts are made or needed false. A larger group may hold too.
    NoneByChance,
    /// Two facts are added at once.
    TooHeavy,
    /// A fact is added while another may stay.
    Unbalanced,
}

struct Synthesis<'t> {
    task: &'t Task,
    /// Both by predicate.
    facts: Vec<Vec<FactId>>,
    additions: Vec<Vec<Addition<'t>>>,
    /// For each fact, its group in the candidate at hand.
    group_of: Vec<u32>,
    seen: HashSet<Candidate>,
    waiting: VecDeque<Candidate>,
}

impl<'t> Synthesis<'t> {
    fn new(task: &'t Task) -> Self {
        let predicates = task.names.predicates.len();
        let mut facts = vec![Vec::new(); predicates];
        for fact in (0..task.basic_facts).map(FactId::new) {
            facts[task.predicate_index(fact)].push(fact);
        }
        let mut additions: Vec<_> = (0..predicates).map(|_| Vec::new()).collect();
        for operator in task.operators() {
            let conditional = operator
                .effects()
                .iter()
                .map(|one| (one.condition().literals(), one.literals()));
            for (condition, literals) in conditional.chain([(&[][..], operator.literals())]) {
                for fact in facts_with(literals, true) {
                    additions[task.predicate_index(fact)].push(Addition {
                        fact,
                        operator,
                        condition,
                        literals,
                    });
                }
            }
        }
        let group_of = vec![NO_GROUP; task.fact_count()];
        Self {
            task,
            facts,
            additions,
            group_of,
            seen: HashSet::new(),
            waiting: VecDeque::new(),
        }
    }

    fn arguments(&self, fact: FactId) -> &'t [ObjectId] {
        &self.task.facts[fact.index()].objects
    }

    fn propose(&mut self, candidate: Candidate) {
        if self.seen.len() < MAX_CANDIDATES && self.seen.insert(candidate.clone()) {
            self.waiting.push_back(candidate);
        }
    }

    fn propose_each_predicate(&mut self) {
        for predicate in 0..self.facts.len() {
            let Some(&fact) = self.facts[predicate].first() else {
                continue;
            };
            let arity = self.arguments(fact).len();
            for candidate in Candidate::of_predicate(predicate, arity) {
                self.propose(candidate);
            }
        }
    }

    fn instantiate(&mut self, candidate: &Candidate) -> Vec<Group> {
        let mut numbers = HashMap::new();
        let mut groups = Vec::new();
        for part in candidate.parts() {
            for &fact in &self.facts[part.predicate] {
                let objects = part.key(self.arguments(fact));
                let number = *numbers.entry(objects).or_insert_with_key(|objects| {
                    groups.push(Group {
                        objects: objects.clone(),
                        facts: Vec::new(),
                        holds: true,
                    });
                    groups.len() - 1
                });
                groups[number].facts.push(fact);
                self.group_of[fact.index()] = number as u32;
            }
        }
        groups
    }

    fn threat(&self, addition: &Addition<'_>, group: &Group) -> Threat {
        let is_member =
            |fact: &FactId| self.group_of[fact.index()] == self.group_of[addition.fact.index()];
        let is_rival = |fact: &FactId| is_member(fact) && *fact != addition.fact;
        let mut required = addition.required(true).filter(is_member);
        let old = required.next();
        if required.any(|other| Some(other) != old) {
            // It never happens while the group holds.
            return Threat::None;
        } else if addition.fellows().any(|fact| is_rival(&fact)) {
            return Threat::TooHeavy;
        }
        let absent = addition
            .deleted()
            .chain(addition.required(false))
            .filter(is_rival);
        match old {
            Some(old) if old == addition.fact || addition.deleted().any(|fact| fact == old) => {
                Threat::None
            }
            None if absent.collect::<HashSet<_>>().len() == group.facts.len() - 1 => {
                Threat::NoneByChance
            }
            _ => Threat::Unbalanced,
        }
    }

    /// The candidate with one more part, for each fact that the operator needs and deletes.
    fn refinements(
        &self,
        candidate: &Candidate,
        addition: &Addition<'_>,
        group: &Group,
    ) -> Vec<Candidate> {
        let mut refined = Vec::new();
        for fact in addition
            .required(true)
            .filter(|&fact| addition.deleted().any(|it| it == fact))
        {
            let predicate = self.task.predicate_index(fact);
            refined.extend(candidate.refinements(&group.objects, predicate, self.arguments(fact)));
        }
        refined
    }

    /// Marks the groups that fail, and returns the larger candidates that are worth a try. If one of
    /// those could mend a failure, it gives up on all groups.
    fn check(&self, candidate: &Candidate, groups: &mut [Group], work: &mut u64) -> Vec<Candidate> {
        let mut larger = Vec::new();
        for addition in candidate
            .parts()
            .iter()
            .flat_map(|part| &self.additions[part.predicate])
        {
            let group = &mut groups[self.group_of[addition.fact.index()] as usize];
            *work += 1;
            if !group.holds {
                continue;
            }
            *work += WORK_PER_FACT + addition.operator.effects().len() as u64;
            match self.threat(addition, group) {
                Threat::NoneByChance if larger.is_empty() => {
                    larger = self.refinements(candidate, addition, group)
                }
                Threat::None | Threat::NoneByChance => {}
                Threat::TooHeavy => group.holds = false,
                Threat::Unbalanced => {
                    group.holds = false;
                    let refined = self.refinements(candidate, addition, group);
                    if !refined.is_empty() {
                        for group in groups.iter_mut() {
                            group.holds = false;
                        }
                        return [larger, refined].concat();
                    }
                }
            }
        }
        larger
    }
}

/// Sorted groups of two facts or more. If the meter runs out, those found so far.
pub(super) fn mutex_groups(task: &Task, meter: &mut Meter<'_>) -> Vec<Vec<FactId>> {
    let start = task.initial_state();
    let mut synthesis = Synthesis::new(task);
    synthesis.propose_each_predicate();
    let mut found = Vec::new();
    while let Some(candidate) = synthesis.waiting.pop_front() {
        let mut groups = synthesis.instantiate(&candidate);
        let mut work = 0;
        for group in &mut groups {
            group.holds = group
                .facts
                .iter()
                .filter(|&&fact| start.view().holds(fact))
                .count()
                <= 1;
            work += WORK_PER_FACT * group.facts.len() as u64;
        }
        let refined = synthesis.check(&candidate, &mut groups, &mut work);
        for mut group in groups {
            for fact in &group.facts {
                synthesis.group_of[fact.index()] = NO_GROUP;
            }
            if group.holds && group.facts.len() > 1 {
                group.facts.sort_unstable();
                found.push(group.facts);
            }
        }
        for candidate in refined {
            synthesis.propose(candidate);
        }
        if !meter(work) {
            break;
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}
