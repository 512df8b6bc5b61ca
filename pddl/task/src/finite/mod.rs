//! A task seen as variables with finite domains, as abstractions and other planners want it.
//!
//! 1. `groups` finds the sets of facts of which at most one holds.
//! 2. `encode` covers the facts with some of those, and rewrites the operators.
//! 3. `pairs` finds by h2, in both directions, the pairs of values that no plan passes through.
//! 4. `prune` drops the values and operators that this rules out.
//!
//! Every plan of the task is a plan here, less any steps that change nothing. Numbers,
//! disjunctions, derived facts and the facts that conditional effects change are left out, so the
//! reverse holds only where [`FiniteTask::is_exact`] says so.

mod encode;
mod groups;
mod ids;
mod pair_table;
mod pairs;
mod prune;
mod sas;

use crate::task::{FactId, OpId, StateRef, Task};
use ids::Meter;
pub use ids::{ValueId, VariableId};
use pair_table::Pairs;
use questlab_pddl::bits;
use std::ops::Range;

/// The most basic steps that the analysis takes: a second or two.
const MAX_WORK: u64 = 1_500_000_000;

/// An operator over variables. Both lists are sorted, and name a variable at most once.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FiniteOperator {
    /// The task's operator.
    pub source: OpId,
    /// The values that it needs.
    pub needs: Vec<ValueId>,
    /// The values that it sets. It needs none of them.
    pub sets: Vec<ValueId>,
}

/// What became of a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    Value(ValueId),
    /// It is so all along every plan.
    Constant(bool),
    LeftOut,
}

/// A task over variables with finite domains.
#[derive(Clone, Debug, Default)]
pub struct FiniteTask {
    /// The ids of each variable's values.
    domains: Vec<Range<usize>>,
    /// For each value, its variable and its fact. Only a variable's last can be "none of these".
    owners: Vec<VariableId>,
    facts: Vec<Option<FactId>>,
    places: Vec<Place>,
    operators: Vec<FiniteOperator>,
    initial: Vec<ValueId>,
    goal: Vec<ValueId>,
    groups: Vec<Vec<FactId>>,
    /// `None` if there are too many values for a table.
    pairs: Option<Pairs>,
    is_exact: bool,
    is_unsolvable: bool,
}

impl Task {
    /// Sets of facts of which at most one holds in any reachable state, within a fixed amount of work.
    pub fn mutex_groups(&self, mut go_on: impl FnMut() -> bool) -> Vec<Vec<FactId>> {
        let mut spent = 0;
        groups::mutex_groups(self, &mut |work| {
            spent += work;
            spent < MAX_WORK && go_on()
        })
    }
}

impl FiniteTask {
    /// Analyses a task, within a fixed amount of work. It asks `go_on` now and then. If either cuts
    /// it short, the result is sound but less compact.
    pub fn new(task: &Task, mut go_on: impl FnMut() -> bool) -> Self {
        let mut spent = 0;
        let meter: &mut Meter<'_> = &mut |work| {
            spent += work;
            spent < MAX_WORK && go_on()
        };
        let mut finite = Self::encode(task, groups::mutex_groups(task, meter));
        finite.find_pairs(meter);
        finite.pruned(task)
    }

    /// About how many basic steps [`Self::new`] will take.
    pub fn expected_work(task: &Task) -> u64 {
        let literals = task
            .operators()
            .iter()
            .map(|op| op.precondition().literals().len() + op.literals().len());
        let per_literal = 100 + task.fact_count().min(Pairs::MAX_VALUES) as u64 / 4;
        (literals.sum::<usize>() as u64 * per_literal).min(MAX_WORK)
    }

    /// The task without the operators that are on no plan. The sources then count in that one.
    pub fn restrict(&mut self, task: &Task) -> Task {
        let kept: Vec<_> = self
            .operators
            .iter()
            .map(|operator| operator.source)
            .collect();
        for (index, operator) in self.operators.iter_mut().enumerate() {
            operator.source = OpId::new(index);
        }
        task.part(&kept, task.initial_state().view(), task.goal())
    }

    /// Whether nothing was left out, so that each plan here is a plan of the task, at its cost.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Whether the analysis proved that there is no plan.
    pub fn is_unsolvable(&self) -> bool {
        self.is_unsolvable
    }

    /// Sets of facts of which at most one holds in any reachable state.
    pub fn mutex_groups(&self) -> &[Vec<FactId>] {
        &self.groups
    }

    /// The variables, lowest id first.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = VariableId> + use<> {
        (0..self.domains.len()).map(VariableId::new)
    }

    /// The values of all variables together.
    pub fn value_count(&self) -> usize {
        self.owners.len()
    }

    /// The indices of a variable's values. There are at least two.
    #[inline]
    pub fn domain(&self, variable: VariableId) -> Range<usize> {
        self.domains[variable.index()].clone()
    }

    /// The variable that has a value.
    #[inline]
    pub fn variable(&self, value: ValueId) -> VariableId {
        self.owners[value.index()]
    }

    /// The last value of a value's variable. That is "none of these", if the variable can be so.
    #[inline]
    pub fn last_beside(&self, value: ValueId) -> ValueId {
        ValueId::new(self.domain(self.variable(value)).end - 1)
    }

    /// A variable's value in a list, if it has one there.
    #[inline]
    pub fn value_in(&self, values: &[ValueId], variable: VariableId) -> Option<ValueId> {
        let domain = self.domain(variable);
        values
            .iter()
            .copied()
            .find(|value| domain.contains(&value.index()))
    }

    /// The fact that a value stands for. `None` stands for none of its variable's facts.
    pub fn fact(&self, value: ValueId) -> Option<FactId> {
        self.facts[value.index()]
    }

    /// The value that stands for a fact, unless the fact is constant or left out.
    #[inline]
    pub fn value_of(&self, fact: FactId) -> Option<ValueId> {
        match self.places[fact.index()] {
            Place::Value(value) => Some(value),
            _ => None,
        }
    }

    /// The operators that may be on a plan, in the task's order.
    pub fn operators(&self) -> &[FiniteOperator] {
        &self.operators
    }

    /// Each variable's value at the start.
    pub fn initial(&self) -> &[ValueId] {
        &self.initial
    }

    /// The values that the goal needs.
    pub fn goal(&self) -> &[ValueId] {
        &self.goal
    }

    /// Replaces `out` with each variable's value in a state. In a state that no plan passes
    /// through, some may be wrong.
    pub fn read(&self, state: StateRef<'_>, out: &mut Vec<ValueId>) {
        out.clear();
        out.extend(
            self.domains
                .iter()
                .map(|domain| ValueId::new(domain.end - 1)),
        );
        for value in state.facts().filter_map(|fact| self.value_of(fact)) {
            out[self.variable(value).index()] = value;
        }
    }

    /// False if no plan passes through a state with both values.
    #[inline]
    pub fn can_coexist(&self, one: ValueId, other: ValueId) -> bool {
        match &self.pairs {
            Some(pairs) => bits::contains(pairs.row(one), other.index()),
            None => one == other || self.variable(one) != self.variable(other),
        }
    }
}
