//! The frame with a few more variables, solved exactly for one share of the rewards.
//!
//! The costs of steps belong to no share. Each product uses what it needs of them and leaves the
//! rest to the next, so that the values add up to a bound. This is saturated cost partitioning
//! (Seipp, Keller and Helmert 2020), with a cost for each edge of the frame and not just for each
//! operator.

use super::causes::Variables;
use super::frame::{Frame, keep_masked};
use super::scoring::{Plays, Scoring};
use crate::simulator::{Rewards, Utility};
use crate::worth::Worth;
use crate::{Registry, StateId};
use questlab_task::{OpId, QueryInstance, Task};

/// A best path needs a sweep for each time that it turns against the order of the nodes. Values
/// that still rise after so many are taken for a loop that pays.
const MAX_SWEEPS: usize = 120;
/// Where every play stops. It is worth nothing.
const END: u32 = 0;
const UNSEEN: u32 = 0;

/// What no share has used yet of the costs of a frame, as rewards of 0 or less: one for each
/// edge, and then one for stopping in each state. [`Worth::NEVER`] closes an edge.
pub(super) struct Unused(Vec<Worth>);

impl Unused {
    pub(super) fn new(frame: &Frame, reward: impl Fn(OpId) -> f64) -> Self {
        let steps = frame
            .edges
            .iter()
            .map(|edge| Worth::new(reward(edge.op), 1));
        Self(
            steps
                .chain(std::iter::repeat_n(Worth::ZERO, frame.states.count()))
                .collect(),
        )
    }
}

struct Arc {
    reward: Worth,
    to: u32,
    /// Its position in [`Unused`].
    edge: u32,
}

#[derive(Clone, Copy)]
struct Node {
    in_frame: StateId,
    local: StateId,
}

/// What a share can still be worth in each state.
pub(super) struct Values {
    mask: Vec<u64>,
    /// The values that the further variables take.
    locals: Registry,
    /// By local state, and then by state of the frame.
    values: Vec<Worth>,
}

impl Values {
    pub(super) fn entries(&self) -> usize {
        self.values.len()
    }

    /// For a real state with this key and this state of the frame.
    #[inline]
    pub(super) fn at(&self, key: &[u64], in_frame: StateId, frame: &Frame) -> Worth {
        match self.locals.find_masked(key, &self.mask) {
            Some(local) => self.values[local.index() * frame.states.count() + in_frame.index()],
            None => Worth::NEVER,
        }
    }

    /// For a state of the frame, where there are no further variables.
    pub(super) fn in_frame(&self, state: StateId) -> Worth {
        self.values[state.index()]
    }
}

pub(super) struct Product<'f> {
    frame: &'f Frame,
    mask: Vec<u64>,
    locals: Registry,
    /// Laid out as [`Values::values`].
    ids: Vec<u32>,
    /// In the order found, after a place for [`END`].
    nodes: Vec<Node>,
    arcs: Vec<Arc>,
    /// Where each node's arcs start, and then where the last one's end.
    starts: Vec<usize>,
}

impl<'f> Product<'f> {
    /// `None` if its values would take more than `max_entries`.
    pub(super) fn explore(
        scoring: &Scoring<'_>,
        frame: &'f Frame,
        variables: &Variables,
        rewards: &Rewards<QueryInstance>,
        unused: &Unused,
        max_entries: usize,
    ) -> Option<Self> {
        let is_kept =
            |variable| variables.contains(&variable) || frame.variables.contains(&variable);
        let links = variables
            .iter()
            .map(|&variable| scoring.causes.links(variable));
        let mut touching: Vec<_> = links
            .flat_map(|links| links.readers.iter().chain(&links.writers))
            .copied()
            .collect();
        touching.sort_unstable();
        touching.dedup();
        let task = scoring.task().forgetting(is_kept, &touching);
        // An operator that touches none of the new variables moves only the frame.
        let mut own_ids = vec![None; scoring.task().operators().len()];
        for (own, op) in touching.iter().enumerate() {
            own_ids[op.index()] = Some(OpId::new(own));
        }
        let decides_goal = scoring.task().goal().variables().into_iter().all(is_kept);
        let mut product = Self::at_start(&task, frame, variables);
        let mut state = task.initial_state();
        let mut key = vec![0; task.key_words()];
        let mut on_arrival = vec![0.0];
        // Breadth first. A node is a state of the frame with values for the new variables.
        while let Some(&Node { in_frame, local }) = product.nodes.get(on_arrival.len()) {
            let halves = frame
                .states
                .key(in_frame)
                .iter()
                .zip(product.locals.key(local));
            for (word, (in_frame, local)) in key.iter_mut().zip(halves) {
                *word = in_frame | local;
            }
            task.restore(&key, &mut state);
            on_arrival.push(Worth::new(rewards.for_state(&state), 0).utility);
            let may_be_over = task.goal().holds(state.view());
            let is_over = may_be_over && decides_goal;
            // Stopping counts as one more edge of the frame's state, so that its cost can be shared
            // too.
            let stop = frame.edges.len() + in_frame.index();
            if if scoring.plays == Plays::Finished {
                may_be_over
            } else {
                !is_over
            } {
                let reward = unused.0[stop] + Worth::new(rewards.for_end(&state), 0);
                product.arcs.push(Arc {
                    reward,
                    to: END,
                    edge: stop as u32,
                });
            }
            for position in frame.edges_from(in_frame).filter(|_| !is_over) {
                let edge = frame.edges[position];
                let local = match own_ids[edge.op.index()] {
                    _ if unused.0[position] == Worth::NEVER => continue,
                    None => local,
                    Some(own) if task.operator(own).is_applicable(state.view()) => {
                        task.write_successor_key(state.view(), own, &mut key);
                        keep_masked(&mut key, &product.mask);
                        product.locals.insert(&key).0
                    }
                    Some(_) => continue,
                };
                let reward = unused.0[position] + Worth::new(rewards.for_step(&state, edge.op), 0);
                let to = product.id_of(Node {
                    in_frame: edge.to,
                    local,
                });
                product.arcs.push(Arc {
                    reward,
                    to,
                    edge: position as u32,
                });
            }
            product.starts.push(product.arcs.len());
            let entries = product.ids.len().max(product.arcs.len() / 16);
            if entries > max_entries || scoring.causes.is_cancelled() {
                return None;
            }
        }
        // What a state earns is paid on the arcs that lead to it.
        for arc in &mut product.arcs {
            arc.reward.utility += on_arrival[arc.to as usize];
        }
        Some(product)
    }

    fn at_start(task: &Task, frame: &'f Frame, variables: &Variables) -> Self {
        let first = Node {
            in_frame: StateId::new(0),
            local: StateId::new(0),
        };
        let mut product = Self {
            frame,
            mask: task.key_mask(variables.iter().copied()),
            locals: Registry::new(task.key_words()),
            ids: Vec::new(),
            nodes: vec![first],
            arcs: Vec::new(),
            starts: vec![0, 0],
        };
        let mut key = vec![0; task.key_words()];
        task.write_key(task.initial_state().view(), &mut key);
        keep_masked(&mut key, &product.mask);
        product.locals.insert(&key);
        product.id_of(first);
        product
    }

    #[inline]
    fn slot(&self, node: Node) -> usize {
        node.local.index() * self.frame.states.count() + node.in_frame.index()
    }

    #[inline]
    fn id_of(&mut self, node: Node) -> u32 {
        let slot = self.slot(node);
        if slot >= self.ids.len() {
            self.ids
                .resize(self.locals.count() * self.frame.states.count(), UNSEEN);
        }
        if self.ids[slot] == UNSEEN {
            self.ids[slot] = self.nodes.len() as u32;
            self.nodes.push(node);
        }
        self.ids[slot]
    }

    #[inline]
    fn arcs_from(&self, node: usize) -> &[Arc] {
        &self.arcs[self.starts[node]..self.starts[node + 1]]
    }

    /// The longest path from each node to the end, by Bellman and Ford in alternating directions.
    fn longest_paths(&self) -> Option<Vec<Worth>> {
        let count = self.nodes.len();
        let mut values = vec![Worth::NEVER; count];
        values[END as usize] = Worth::ZERO;
        for sweep in 0..MAX_SWEEPS {
            let mut has_risen = false;
            for turn in 1..count {
                let node = if sweep % 2 == 0 { count - turn } else { turn };
                for arc in self.arcs_from(node) {
                    let through = arc.reward + values[arc.to as usize];
                    if through.is_possible() && through > values[node] {
                        values[node] = through;
                        has_risen = true;
                    }
                }
            }
            if !has_risen {
                return Some(values);
            }
        }
        None
    }

    /// Solves it, and takes from `unused` the costs that its values rest on. `None`, with no
    /// change, if some loop pays.
    pub(super) fn saturate(self, unused: &mut Unused) -> Option<Values> {
        let by_node = self.longest_paths()?;
        let mut values = vec![Worth::NEVER; self.ids.len()];
        unused.0.fill(Worth::NEVER);
        for (node, &value) in by_node.iter().enumerate().skip(1) {
            values[self.slot(self.nodes[node])] = value;
            for arc in self.arcs_from(node) {
                let through = arc.reward + by_node[arc.to as usize];
                if through.is_possible() {
                    let loss = &mut unused.0[arc.edge as usize];
                    *loss = (through - value).max(*loss);
                }
            }
        }
        Some(Values {
            mask: self.mask,
            locals: self.locals,
            values,
        })
    }
}
