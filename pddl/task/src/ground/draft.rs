//! A task on its way from the reachable tuples to its final numbering.

use crate::task::{Axioms, Condition, Names, Operator, QueryInstance, Rule, Task};
use questlab_pddl::lifted::{GroundAtom, Span};
use std::sync::Arc;

/// A task whose facts may still be renumbered. Basic facts come before derived ones.
#[derive(Default)]
pub(super) struct Draft {
    pub(super) facts: Vec<DraftFact>,
    pub(super) fluents: Vec<(GroundAtom, f64)>,
    pub(super) operators: Vec<Operator>,
    pub(super) rules: Vec<Rule>,
    pub(super) goal: Condition,
    pub(super) queries: Vec<Vec<QueryInstance>>,
    pub(super) unvalued: Vec<(GroundAtom, Span)>,
}

pub(super) struct DraftFact {
    pub(super) atom: GroundAtom,
    pub(super) is_initial: bool,
    pub(super) is_derived: bool,
}

impl Draft {
    pub(super) fn finish(self, names: Arc<Names>) -> Task {
        let basic = self.facts.iter().filter(|fact| !fact.is_derived);
        let initial: Vec<bool> = basic.map(|fact| fact.is_initial).collect();
        let (fluents, values): (Vec<_>, Vec<_>) = self.fluents.into_iter().unzip();
        Task {
            names,
            basic_facts: initial.len(),
            fluents,
            initial_key: Task::key_from(&values, &initial),
            operators: self.operators,
            axioms: Axioms::new(self.rules, self.facts.len()),
            facts: self.facts.into_iter().map(|fact| fact.atom).collect(),
            goal: self.goal,
            queries: self.queries,
            unvalued: self.unvalued.into(),
            successors: Default::default(),
        }
    }
}
