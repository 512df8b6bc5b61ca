//! Computes derived facts: a least fixpoint for each stratum, lowest first.
//! A rule is tried again only when a fact of its own stratum that it reads becomes true.

use super::state::set_literal;
use super::{Condition, FactId, Literal, StateRef};

/// Makes a derived fact true wherever its body holds.
#[derive(Clone, Debug)]
pub struct Rule {
    pub(crate) head: FactId,
    pub(crate) body: Condition,
    pub(crate) stratum: usize,
}

impl Rule {
    /// The derived fact.
    pub fn head(&self) -> FactId {
        self.head
    }

    /// The condition.
    pub fn body(&self) -> &Condition {
        &self.body
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Axioms {
    rules: Vec<Rule>,
    /// For each stratum, the rules that can fire before any of its facts is derived.
    openers: Vec<Vec<u32>>,
    /// For each fact, the rules of its own stratum that read it.
    readers: Vec<Vec<u32>>,
}

impl Axioms {
    pub(crate) fn new(rules: Vec<Rule>, fact_count: usize) -> Self {
        let fact_count = if rules.is_empty() { 0 } else { fact_count };
        let mut stratum_of = vec![None; fact_count];
        for rule in &rules {
            stratum_of[rule.head.index()] = Some(rule.stratum);
        }
        let strata = rules.iter().map(|rule| rule.stratum + 1).max().unwrap_or(0);
        let mut openers = vec![Vec::new(); strata];
        let mut readers = vec![Vec::new(); fact_count];
        for (index, rule) in (0..).zip(&rules) {
            let is_peer =
                |literal: Literal| stratum_of[literal.fact().index()] == Some(rule.stratum);
            rule.body.for_each_literal(&mut |literal| {
                if is_peer(literal) {
                    readers[literal.fact().index()].push(index);
                }
            });
            if !rule.body.literals.iter().any(|&literal| is_peer(literal)) {
                openers[rule.stratum].push(index);
            }
        }
        for list in &mut readers {
            list.dedup();
        }
        Self {
            rules,
            openers,
            readers,
        }
    }

    pub(crate) fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Sets the derived facts in `words`, where they start as false.
    pub(super) fn derive(&self, words: &mut [u64], fluents: usize, agenda: &mut Vec<FactId>) {
        for openers in &self.openers {
            let mut candidates = Some(openers);
            while let Some(rules) = candidates {
                for rule in rules.iter().map(|&index| &self.rules[index as usize]) {
                    let state = StateRef::new(words, fluents);
                    if !state.holds(rule.head) && rule.body.holds(state) {
                        set_literal(&mut words[fluents..], Literal::new(rule.head, true));
                        agenda.push(rule.head);
                    }
                }
                candidates = agenda.pop().map(|fact| &self.readers[fact.index()]);
            }
        }
    }
}
