//! A plan's causal links, and the partial order that protects them (Kambhampati and Kedar 1994).
//!
//! Every order of the steps that keeps to it is a plan too.

use crate::nondeterministic::Regression;
use questlab_task::{Literal, OpId, State, Task, Variable};
use std::collections::{BTreeSet, HashSet};

/// Steps are numbered from 1. Number 0 is the start, and the number after the last step is the goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    /// What makes the literal true.
    pub from: usize,
    /// What needs it.
    pub to: usize,
    /// It holds all the way between them.
    pub literal: Literal,
}

/// What must come before what in a plan.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PartialOrder {
    /// The causal links.
    pub links: Vec<Link>,
    /// The pairs from which all of the order follows, by the numbers of a [`Link`].
    pub orderings: Vec<[usize; 2]>,
}

/// What a step depends on, and what it does.
#[derive(Default)]
struct Footprint {
    needs: BTreeSet<Literal>,
    asserts: HashSet<Literal>,
    /// Of the variables whose every change must keep its place.
    reads: HashSet<Variable>,
    writes: HashSet<Variable>,
}

impl Footprint {
    fn need(&mut self, variables: Vec<Variable>, state: &State) {
        for variable in variables {
            match variable {
                Variable::Fact(fact) => {
                    _ = self
                        .needs
                        .insert(Literal::new(fact, state.view().holds(fact)))
                }
                Variable::Fluent(_) => _ = self.reads.insert(variable),
            }
        }
    }

    fn conflicts_with(&self, other: &Self) -> bool {
        !self.writes.is_disjoint(&other.reads)
            || !self.writes.is_disjoint(&other.writes)
            || !self.reads.is_disjoint(&other.writes)
    }
}

/// Without the pairs that follow from others. `before` has, for each number, earlier ones.
fn reduced(before: &[BTreeSet<usize>]) -> Vec<[usize; 2]> {
    let mut ancestors: Vec<bitvec::vec::BitVec> = Vec::new();
    let mut pairs = Vec::new();
    for (later, earlier) in before.iter().enumerate() {
        let mut own = bitvec::vec::BitVec::repeat(false, before.len());
        for &earlier in earlier.iter().rev() {
            if !own.replace(earlier, true) {
                own |= &ancestors[earlier];
                pairs.push([earlier, later]);
            }
        }
        ancestors.push(own);
    }
    pairs.sort_unstable();
    pairs
}

impl PartialOrder {
    /// For a plan from the initial state.
    pub fn of_plan(task: &Task, steps: &[OpId]) -> Self {
        let mut states = vec![task.initial_state()];
        for (position, &op) in steps.iter().enumerate() {
            states.push(states[position].clone());
            task.apply(&mut states[position + 1], op);
        }
        Self::new(task, steps, &states, &[], &[])
    }

    /// `states` are those before each step, and then the last. `events` may fire after any step. `further` are needs
    /// beyond the steps' own, each after its step's position.
    pub(crate) fn new(
        task: &Task,
        steps: &[OpId],
        states: &[State],
        events: &[OpId],
        further: &[(usize, Literal)],
    ) -> Self {
        let regression = Regression::new(task);
        let inputs = |op: OpId| {
            let conditions = task
                .operator(op)
                .effects()
                .iter()
                .flat_map(|it| it.condition().variables());
            regression.basic(conditions.collect())
        };
        let mut watched = HashSet::new();
        for &event in events {
            let operator = task.operator(event);
            let conditional = operator.effects().iter().flat_map(|it| it.literals());
            watched.extend(
                operator
                    .literals()
                    .iter()
                    .chain(conditional)
                    .map(|it| Variable::Fact(it.fact())),
            );
            watched.extend(
                regression
                    .basic(operator.precondition().variables())
                    .into_iter()
                    .chain(inputs(event)),
            );
            watched.extend(
                operator
                    .effects()
                    .iter()
                    .flat_map(|it| it.fluents().chain(it.operands()))
                    .map(Variable::Fluent),
            );
        }
        let mut footprints = vec![Footprint::default()];
        for (&op, [before, after]) in steps.iter().zip(states.array_windows()) {
            let operator = task.operator(op);
            let mut own = Footprint::default();
            own.need(
                [regression.of_step(op, before.view()), inputs(op)].concat(),
                before,
            );
            let fired: Vec<_> = operator
                .effects()
                .iter()
                .filter(|it| it.condition().holds(before.view()))
                .collect();
            let asserted: Vec<_> = operator
                .literals()
                .iter()
                .chain(fired.iter().flat_map(|it| it.literals()))
                .collect();
            own.asserts.extend(
                asserted
                    .iter()
                    .copied()
                    .filter(|&&it| after.view().satisfies(it)),
            );
            own.writes.extend(
                fired
                    .iter()
                    .flat_map(|it| it.fluents())
                    .map(Variable::Fluent),
            );
            // What events do depends on all that they watch, so steps that touch any of it keep their order.
            let facts = asserted.iter().map(|it| Variable::Fact(it.fact()));
            if facts
                .chain(own.writes.iter().copied())
                .any(|it| watched.contains(&it))
            {
                own.writes.extend(&watched);
            }
            own.reads.extend(
                own.needs
                    .iter()
                    .map(|it| Variable::Fact(it.fact()))
                    .filter(|it| watched.contains(it)),
            );
            footprints.push(own);
        }
        let last = &states[steps.len()];
        footprints.push(Footprint::default());
        footprints[steps.len() + 1].need(regression.of_goal(last.view()), last);
        for &(position, literal) in further {
            footprints[position + 1].needs.insert(literal);
        }
        Self::of_footprints(&footprints, states)
    }

    fn of_footprints(footprints: &[Footprint], states: &[State]) -> Self {
        let goal = footprints.len() - 1;
        let mut before = vec![BTreeSet::from([0]); goal + 1];
        before[0].clear();
        before[goal].extend(1..goal);
        let mut links = Vec::new();
        for (to, own) in footprints.iter().enumerate() {
            for &literal in &own.needs {
                let from = (1..to)
                    .rfind(|&step| !states[step - 1].view().satisfies(literal))
                    .unwrap_or(0);
                links.push(Link { from, to, literal });
                before[to].insert(from);
                for threat in
                    (1..goal).filter(|&step| footprints[step].asserts.contains(&literal.negated()))
                {
                    if threat < from {
                        before[from].insert(threat);
                    } else if threat > to {
                        before[threat].insert(to);
                    }
                }
            }
            before[to].extend((1..to).filter(|&step| own.conflicts_with(&footprints[step])));
        }
        links.sort_unstable();
        Self {
            links,
            orderings: reduced(&before),
        }
    }
}
