//! A Cartesian abstraction for one subgoal, refined by counterexamples (Seipp and Helmert 2018).
//!
//! An abstract state allows a set of values for each variable. Each round tries a cheapest abstract
//! plan for real, and splits the state where it goes wrong. All states past the subgoal are one, so
//! every operator loops there, and loops need not be stored.

use super::FastSet;
use super::graph::{CEILING, Graph, Transition, UNREACHED};
use super::locator::{Locator, Shape};
use super::splits::Splits;
use super::subgoals::Subgoal;
use crate::planner::collections::cost_queue::CostQueue;
use crate::planner::collections::lists::Lists;
use crate::planner::outcome::Limits;
use questlab_pddl::bits;
use questlab_task::finite::{FiniteTask, ValueId, VariableId};

const GOAL: u32 = 0;

/// An operator, and the state at the other end.
#[derive(Clone, Copy)]
struct Arc {
    op: u32,
    state: u32,
}

#[derive(Clone, Default)]
struct Cell {
    values: Vec<u64>,
    incoming: Vec<Arc>,
    outgoing: Vec<Arc>,
    /// A lower bound on its goal distance, which earlier searches have proved.
    estimate: u32,
}

/// Some values of one variable, to part from the rest of a state.
struct Split {
    state: u32,
    variable: VariableId,
    wanted: Vec<usize>,
}

pub(super) struct Refiner<'f> {
    finite: &'f FiniteTask,
    changers: &'f Lists,
    costs: &'f [u32],
    cells: Vec<Cell>,
    start: u32,
    within: &'f [u64],
    splits: Splits,
    queue: CostQueue,
    pub(super) work: u64,
}

impl<'f> Refiner<'f> {
    pub(super) fn new(
        finite: &'f FiniteTask,
        changers: &'f Lists,
        costs: &'f [u32],
        subgoal: &'f Subgoal,
    ) -> Self {
        let mut root = Cell {
            values: subgoal.within.clone(),
            ..Cell::default()
        };
        let setters = changers.get(finite.variable(subgoal.target).index() as u32);
        for &op in setters {
            let operator = &finite.operators()[op as usize];
            if operator.sets.contains(&subgoal.target) && root.has_all(&operator.needs) {
                root.outgoing.push(Arc { op, state: GOAL });
            }
        }
        Self {
            finite,
            changers,
            costs,
            cells: vec![Cell::default(), root],
            start: 1,
            within: &subgoal.within,
            splits: Splits::new(),
            queue: CostQueue::new(),
            work: 5_000 + 10 * setters.len() as u64,
        }
    }

    /// Refines until the work passes `budget`. True if more could not raise the start's distance.
    pub(super) fn refine(&mut self, budget: u64, limits: &Limits) -> bool {
        while self.work < budget && !limits.is_over() {
            match self.cheapest_plan().and_then(|plan| self.flaw(&plan)) {
                Some(split) => self.split(&split),
                None => return true,
            }
        }
        false
    }

    /// By A*, whose result then raises the estimates.
    fn cheapest_plan(&mut self) -> Option<Vec<Arc>> {
        let mut reached = vec![(UNREACHED, Arc { op: 0, state: GOAL }); self.cells.len()];
        reached[self.start as usize].0 = 0;
        self.work += 50 + self.cells.len() as u64 / 2;
        self.queue.clear();
        self.queue
            .push(self.cells[self.start as usize].estimate, self.start);
        let mut expanded = Vec::new();
        loop {
            let (priority, state) = self.queue.pop()?;
            let cell = &self.cells[state as usize];
            let g = reached[state as usize].0;
            if state == GOAL {
                break;
            } else if priority > g + cell.estimate {
                continue;
            }
            expanded.push(state);
            self.work += 10 + 2 * cell.outgoing.len() as u64;
            for &Arc { op, state: next } in &cell.outgoing {
                let through = (g + self.costs[op as usize]).min(CEILING);
                if through < reached[next as usize].0 {
                    reached[next as usize] = (through, Arc { op, state });
                    self.queue.push(
                        priority.max(through + self.cells[next as usize].estimate),
                        next,
                    );
                }
            }
        }
        // As in Adaptive A*: an expanded state is at least the plan's cost, less its own, from the
        // goal.
        for state in expanded {
            let left = reached[GOAL as usize]
                .0
                .saturating_sub(reached[state as usize].0);
            let estimate = &mut self.cells[state as usize].estimate;
            *estimate = left.max(*estimate);
        }
        let mut plan = Vec::new();
        let mut state = GOAL;
        while state != self.start {
            let Arc { op, state: before } = reached[state as usize].1;
            plan.push(Arc { op, state });
            state = before;
        }
        plan.reverse();
        Some(plan)
    }

    fn allowed(&self, state: u32, variable: VariableId) -> impl Iterator<Item = usize> {
        let values = &self.cells[state as usize].values;
        self.finite
            .domain(variable)
            .filter(|&value| bits::contains(values, value))
    }

    /// Of some variables, the one that the state has narrowed the most.
    fn most_refined(
        &self,
        state: u32,
        variables: impl Iterator<Item = VariableId>,
    ) -> Option<VariableId> {
        variables.min_by_key(|&it| {
            (self.allowed(state, it).count() << 16) / self.finite.domain(it).len()
        })
    }

    /// Where the plan first fails in the task, if it does.
    fn flaw(&mut self, plan: &[Arc]) -> Option<Split> {
        let finite = self.finite;
        let mut values = finite.initial().to_vec();
        let mut state = self.start;
        for &Arc { op, state: next } in plan {
            self.work += 20 + values.len() as u64;
            let operator = &finite.operators()[op as usize];
            let missing = operator
                .needs
                .iter()
                .filter(|&&need| values[finite.variable(need).index()] != need);
            if let Some(variable) =
                self.most_refined(state, missing.map(|&need| finite.variable(need)))
            {
                let wanted = finite
                    .value_in(&operator.needs, variable)
                    .map(ValueId::index);
                return Some(Split {
                    state,
                    variable,
                    wanted: Vec::from_iter(wanted),
                });
            } else if next == GOAL {
                break;
            }
            for &value in &operator.sets {
                values[finite.variable(value).index()] = value;
            }
            let target = &self.cells[next as usize].values;
            let astray = values
                .iter()
                .filter(|value| !bits::contains(target, value.index()));
            if let Some(variable) =
                self.most_refined(state, astray.map(|&value| finite.variable(value)))
            {
                let wanted = self
                    .allowed(state, variable)
                    .filter(|&it| bits::contains(target, it));
                return Some(Split {
                    state,
                    variable,
                    wanted: wanted.collect(),
                });
            }
            state = next;
        }
        None
    }

    fn connect(&mut self, source: u32, op: u32, target: u32) {
        self.cells[source as usize]
            .outgoing
            .push(Arc { op, state: target });
        if target != GOAL {
            self.cells[target as usize]
                .incoming
                .push(Arc { op, state: source });
        }
    }

    /// Takes away all transitions of a state, and returns those into it and those out of it.
    fn isolate(&mut self, state: u32) -> (Vec<Arc>, Vec<Arc>) {
        let incoming = std::mem::take(&mut self.cells[state as usize].incoming);
        let outgoing = std::mem::take(&mut self.cells[state as usize].outgoing);
        let mut neighbours: Vec<_> = incoming
            .iter()
            .chain(&outgoing)
            .map(|arc| arc.state)
            .collect();
        self.work += 25 * neighbours.len() as u64;
        neighbours.sort_unstable();
        neighbours.dedup();
        for neighbour in neighbours {
            let cell = &mut self.cells[neighbour as usize];
            self.work += (cell.incoming.len() + cell.outgoing.len()) as u64;
            cell.incoming.retain(|arc| arc.state != state);
            cell.outgoing.retain(|arc| arc.state != state);
        }
        (incoming, outgoing)
    }

    /// Makes the new state, without transitions.
    fn part(
        &mut self,
        Split {
            state,
            variable,
            wanted,
        }: &Split,
    ) -> u32 {
        let new = self.cells.len() as u32;
        let old = &mut self.cells[*state as usize];
        let mut cell = Cell {
            values: old.values.clone(),
            estimate: old.estimate,
            ..Cell::default()
        };
        for value in self.finite.domain(*variable) {
            bits::remove(&mut cell.values, value);
        }
        for &value in wanted {
            bits::insert(&mut cell.values, value);
            bits::remove(&mut old.values, value);
        }
        self.cells.push(cell);
        self.splits.split(*state, *variable, wanted.clone());
        if self.start == *state && wanted.contains(&self.finite.initial()[variable.index()].index())
        {
            self.start = new;
        }
        new
    }

    fn split(&mut self, split: &Split) {
        let finite = self.finite;
        let variable = split.variable;
        let whole = &self.cells[split.state as usize];
        let stays = |op: &&u32| {
            let operator = &finite.operators()[**op as usize];
            whole.has_all(&operator.needs) && whole.has_all(&operator.sets)
        };
        let changers = self.changers.get(variable.index() as u32);
        // The loops that change the split variable may now lead from one half to the other.
        let inner: Vec<_> = changers.iter().filter(stays).copied().collect();
        self.work += 300 + 6 * changers.len() as u64;
        let (incoming, outgoing) = self.isolate(split.state);
        let halves = [split.state, self.part(split)];
        let needed = |op: u32| finite.value_in(&finite.operators()[op as usize].needs, variable);
        let set = |op: u32| finite.value_in(&finite.operators()[op as usize].sets, variable);
        let allows =
            |this: &Self, half: u32, value: ValueId| this.cells[half as usize].has_all(&[value]);
        let overlaps = |this: &Self, half: u32, other: u32| {
            this.allowed(half, variable)
                .any(|it| bits::contains(&this.cells[other as usize].values, it))
        };
        // Only that variable tells the halves apart, so it alone decides which old arcs each keeps.
        for half in halves {
            for &Arc { op, state } in &incoming {
                if set(op)
                    .or(needed(op))
                    .map_or_else(|| overlaps(self, half, state), |it| allows(self, half, it))
                {
                    self.connect(state, op, half);
                }
            }
            for &Arc { op, state } in &outgoing {
                let is_open = || state == GOAL || set(op).is_some() || overlaps(self, half, state);
                if needed(op).map_or_else(is_open, |it| allows(self, half, it)) {
                    self.connect(half, op, state);
                }
            }
        }
        for [from, to] in [halves, [halves[1], halves[0]]] {
            for &op in &inner {
                if needed(op).is_none_or(|it| allows(self, from, it))
                    && set(op).is_some_and(|it| allows(self, to, it))
                {
                    self.connect(from, op, to);
                }
            }
        }
    }

    pub(super) fn finish(self) -> (Locator, Graph) {
        let mut operators = FastSet::default();
        let mut transitions = Vec::new();
        for (source, cell) in (0..).zip(&self.cells) {
            for &Arc { op, state: target } in &cell.outgoing {
                transitions.push(Transition {
                    source,
                    target,
                    label: operators.insert_full(op).0 as u32,
                });
            }
        }
        let mut labels = Lists::default();
        for &op in &operators {
            labels.push([op]);
        }
        let graph = Graph::new(
            self.cells.len(),
            &transitions,
            vec![GOAL],
            labels,
            vec![true; operators.len()],
        );
        // The goal stands for states that lead anywhere, so no state counts as out of reach.
        let (graph, numbers) = graph.trimmed(None);
        (
            Locator {
                shape: Shape::Cartesian(self.splits.tree(self.finite, self.within)),
                numbers,
            },
            graph,
        )
    }
}

impl Cell {
    #[inline]
    fn has_all(&self, values: &[ValueId]) -> bool {
        values
            .iter()
            .all(|value| bits::contains(&self.values, value.index()))
    }
}
