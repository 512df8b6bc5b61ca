//! The graph that A* has explored, and the plans in it.

use crate::planner::{Limit, Limits, Plan};
use crate::{Registry, Seed, StateId};
use questlab_pddl::lifted::sum;
use questlab_task::{OpId, Task};
use rand::RngExt;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

const NONE: u32 = u32::MAX;
/// Any odd number serves to tell orders apart.
const MULTIPLIER: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
const NODES_PER_CHECK: usize = 4_096;

struct Arc {
    from: StateId,
    op: OpId,
    cost: f64,
    /// The next arc into the same state.
    next: u32,
}

pub(super) struct Visit {
    /// The cheapest known way here, and its steps.
    pub(super) g: f64,
    pub(super) depth: u32,
    /// Infinite at a dead end.
    pub(super) h: f64,
    pub(super) is_expanded: bool,
    first_arc: u32,
}

pub(super) struct Explored {
    /// The start is the first.
    pub(super) states: Registry,
    pub(super) visits: Vec<Visit>,
    pub(super) goals: Vec<StateId>,
    arcs: Vec<Arc>,
    /// A random number for each step's text.
    codes: HashMap<OpId, u128>,
}

/// The end of a plan, from some state on.
struct Suffix {
    state: StateId,
    cost: f64,
    /// Its first step, and the suffix after that.
    rest: Option<(OpId, usize)>,
    /// A hash of its steps.
    code: u128,
}

/// The bits of a number from 0 up are in the order of the numbers.
pub(super) fn rank(cost: f64) -> u64 {
    (cost + 0.0).to_bits()
}

impl Visit {
    pub(super) fn new(h: f64) -> Self {
        Self {
            g: f64::INFINITY,
            depth: 0,
            h,
            is_expanded: false,
            first_arc: NONE,
        }
    }
}

impl Explored {
    pub(super) fn new(task: &Task) -> Self {
        Self {
            states: Registry::new(task.key_words()),
            visits: Vec::new(),
            goals: Vec::new(),
            arcs: Vec::new(),
            codes: HashMap::new(),
        }
    }

    pub(super) fn bytes(&self, task: &Task) -> usize {
        self.visits.len() * (8 * task.key_words() + 80) + self.arcs.len() * size_of::<Arc>()
    }

    pub(super) fn add_arc(&mut self, from: StateId, op: OpId, cost: f64, to: StateId) {
        let next = std::mem::replace(
            &mut self.visits[to.index()].first_arc,
            self.arcs.len() as u32,
        );
        self.arcs.push(Arc {
            from,
            op,
            cost,
            next,
        });
    }

    /// Up to `count` plans that cost at most `bound`, cheapest first, and the work of finding them.
    ///
    /// It searches back from the goals. `g` says exactly what each suffix lacks, so every one that it takes leads to a plan.
    pub(super) fn plans(
        &mut self,
        task: &Task,
        count: usize,
        bound: f64,
        counts_reorderings: bool,
        limits: &Limits,
    ) -> Result<(Vec<Plan>, usize), Limit> {
        let mut suffixes = Vec::new();
        let mut seen = HashSet::new();
        let mut open = BinaryHeap::new();
        let mut fresh: Vec<_> = self
            .goals
            .iter()
            .map(|&state| Suffix {
                state,
                cost: 0.0,
                rest: None,
                code: 0,
            })
            .collect();
        let mut plans = Vec::new();
        let mut ended = HashSet::new();
        for turn in 1.. {
            for suffix in fresh.drain(..) {
                let visit = &self.visits[suffix.state.index()];
                let total = sum(visit.g, suffix.cost);
                if total <= bound && seen.insert((suffix.state, suffix.code)) {
                    // Among equals the one nearest the start goes first, so that a loop of free steps cannot hold it up.
                    open.push(Reverse((rank(total), visit.depth, suffixes.len())));
                    suffixes.push(suffix);
                }
            }
            let Some(Reverse((_, _, index))) = open.pop().filter(|_| plans.len() < count) else {
                break;
            };
            if turn % NODES_PER_CHECK == 0 {
                limits.check(self.bytes(task) + 150 * suffixes.len())?;
                if limits
                    .max_work
                    .is_some_and(|most| 100 * suffixes.len() as u64 > most)
                {
                    return Err(Limit::Work);
                }
            }
            let Suffix {
                state, cost, code, ..
            } = suffixes[index];
            if state.index() == 0 && ended.insert(code) {
                let steps =
                    std::iter::successors(suffixes[index].rest, |&(_, next)| suffixes[next].rest);
                plans.push(Plan {
                    steps: steps.map(|(op, _)| op).collect(),
                    cost,
                });
            }
            let mut next = self.visits[state.index()].first_arc;
            while let Some(arc) = self.arcs.get(next as usize) {
                let own = *self.codes.entry(arc.op).or_insert_with(|| {
                    Seed::new(0)
                        .named(&task.operator_name(arc.op))
                        .generator()
                        .random()
                });
                let code = code
                    .wrapping_mul(if counts_reorderings { MULTIPLIER } else { 1 })
                    .wrapping_add(own);
                fresh.push(Suffix {
                    state: arc.from,
                    cost: sum(cost, arc.cost),
                    rest: Some((arc.op, index)),
                    code,
                });
                next = arc.next;
            }
        }
        plans.sort_by(|one, other| one.cost.total_cmp(&other.cost));
        Ok((plans, suffixes.len()))
    }
}
