//! The policy so far, as a graph.
//!
//! A node was made for one whole state, and its condition is the part of that state which its step and all that
//! follows depend on. So wherever the condition holds, each closed edge leads to a state that meets the next
//! node's. When a condition grows, so do those before it, and an edge that no longer fits opens again.

use super::partial::{PartialState, Regression, agree_on};
use super::policy::{Rule, StrongCyclicPolicy};
use indexmap::IndexSet;
use questlab_task::{Literal, OpId, State, StateRef, Task, Variable};
use std::cell::Cell;
use std::collections::HashMap;

/// A node, and the position of one of its step's outcomes.
pub(super) type Edge = (usize, usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Open,
    Goal,
    Node(usize),
}

struct Node {
    state: State,
    condition: PartialState,
    op: OpId,
    /// By outcome. A node whose step may strand the player has none, until it gets another step.
    targets: Vec<Target>,
    /// The outcome that its plan counted on. Following these never goes round.
    intended: usize,
    /// Some of these may lead elsewhere by now.
    sources: Vec<Edge>,
}

pub(super) struct Controller<'t> {
    task: &'t Task,
    regression: Regression<'t>,
    nodes: Vec<Node>,
    by_state: HashMap<State, usize>,
    /// For each node, the literal that last kept it from holding. It mostly does so again.
    watched: Vec<Cell<Option<Literal>>>,
    /// The literals and words looked at.
    pub(super) work: Cell<u64>,
}

impl<'t> Controller<'t> {
    pub(super) fn new(task: &'t Task) -> Self {
        Self {
            task,
            regression: Regression::new(task),
            nodes: Vec::new(),
            by_state: HashMap::new(),
            watched: Vec::new(),
            work: Cell::new(0),
        }
    }

    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.by_state.clear();
        self.watched.clear();
    }

    pub(super) fn bytes(&self) -> usize {
        self.nodes.len() * (32 * self.task.key_words() + 600)
    }

    /// The node of the initial state if that has a step, or else another that covers it.
    pub(super) fn root(&self) -> Option<usize> {
        let start = self.task.initial_state();
        let own = self.by_state.get(&start).copied();
        own.filter(|&root| !self.nodes[root].targets.is_empty())
            .or_else(|| Some(self.covering(start.view()).min()?.1))
    }

    fn target(&self, (node, outcome): Edge) -> Option<Target> {
        self.nodes[node].targets.get(outcome).copied()
    }

    pub(super) fn is_open(&self, edge: Edge) -> bool {
        self.target(edge) == Some(Target::Open)
    }

    fn outcome(&self, (node, outcome): Edge) -> OpId {
        OpId::new(self.nodes[node].op.index() + outcome)
    }

    pub(super) fn state_after(&self, edge: Edge) -> State {
        let mut state = self.nodes[edge.0].state.clone();
        self.task.apply(&mut state, self.outcome(edge));
        state
    }

    /// The condition that a node's plan was heading for, and then the node's own.
    pub(super) fn aim(&self, node: usize) -> &PartialState {
        match self.target((node, self.nodes[node].intended)) {
            Some(Target::Node(next)) => &self.nodes[next].condition,
            _ => &self.nodes[node].condition,
        }
    }

    /// The steps to the goal by intended outcomes, unless that way is broken.
    fn distance(&self, mut node: usize) -> Option<usize> {
        for steps in 1.. {
            match self.target((node, self.nodes[node].intended))? {
                Target::Open => break,
                Target::Goal => return Some(steps),
                Target::Node(next) => node = next,
            }
        }
        None
    }

    /// The nodes that cover a state and lead to the goal, each after its distance.
    pub(super) fn covering(&self, state: StateRef<'_>) -> impl Iterator<Item = (usize, usize)> {
        self.work.set(self.work.get() + self.nodes.len() as u64);
        let holds = move |&(node, watched): &(usize, &Cell<Option<Literal>>)| {
            if watched
                .get()
                .is_some_and(|literal| !state.satisfies(literal))
            {
                return false;
            }
            let condition = &self.nodes[node].condition;
            watched.set(
                condition
                    .literals
                    .iter()
                    .copied()
                    .find(|&literal| !state.satisfies(literal)),
            );
            watched.get().is_none() && condition.holds(state)
        };
        self.watched
            .iter()
            .enumerate()
            .filter(holds)
            .filter_map(|(node, _)| Some((self.distance(node)?, node)))
    }

    /// Where a state may join the policy, if anywhere.
    pub(super) fn entry(&self, state: StateRef<'_>) -> Option<Target> {
        if self.task.goal().holds(state) {
            return Some(Target::Goal);
        }
        self.covering(state)
            .min()
            .map(|(_, node)| Target::Node(node))
    }

    /// The state after the edge must meet the target.
    pub(super) fn close(&mut self, edge: Edge, target: Target) {
        self.nodes[edge.0].targets[edge.1] = target;
        let later = match target {
            Target::Node(next) => {
                self.nodes[next].sources.push(edge);
                self.nodes[next].condition.variables()
            }
            _ => self.regression.of_goal(self.state_after(edge).view()),
        };
        self.strengthen(edge.0, self.regression.through(self.outcome(edge), &later));
    }

    fn strengthen(&mut self, node: usize, variables: Vec<Variable>) {
        let mut agenda = vec![(node, variables)];
        while let Some((node, mut added)) = agenda.pop() {
            let Node {
                state, condition, ..
            } = &mut self.nodes[node];
            added.retain(|&variable| condition.include(variable, state.view()));
            if added.is_empty() {
                continue;
            }
            let mut sources = std::mem::take(&mut self.nodes[node].sources);
            sources.retain(|&edge| self.target(edge) == Some(Target::Node(node)));
            for &edge in &sources {
                self.work
                    .set(self.work.get() + (20 + self.task.key_words() + added.len()) as u64);
                let arrival = self.state_after(edge);
                if added.iter().all(|&variable| {
                    agree_on(variable, arrival.view(), self.nodes[node].state.view())
                }) {
                    agenda.push((edge.0, self.regression.through(self.outcome(edge), &added)));
                } else {
                    self.nodes[edge.0].targets[edge.1] = Target::Open;
                }
            }
            self.nodes[node].sources = sources;
        }
    }

    /// Adds a plan whose last state has an [`Self::entry`], and gives the node for its first.
    pub(super) fn add(&mut self, start: &State, steps: &[OpId]) -> Target {
        let mut states = vec![start.clone()];
        let mut target = None;
        for &op in steps {
            let mut next = states[states.len() - 1].clone();
            self.task.apply(&mut next, op);
            target = self.entry(next.view());
            if target.is_some() {
                break;
            }
            states.push(next);
        }
        let mut target = target.expect("the plan arrives");
        for (state, &outcome) in states.into_iter().zip(steps).rev() {
            let op = self.task.first_outcome(outcome);
            let needs = self.regression.of_step(op, state.view());
            // A state has one node for good, and conditions only grow. So the search ends.
            let node = *self
                .by_state
                .entry(state.clone())
                .or_insert(self.nodes.len());
            if node == self.nodes.len() {
                self.nodes.push(Node {
                    state,
                    condition: PartialState::default(),
                    op,
                    targets: Vec::new(),
                    intended: 0,
                    sources: Vec::new(),
                });
                self.watched.push(Cell::new(None));
            }
            let intended = outcome.index() - op.index();
            self.nodes[node].op = op;
            self.nodes[node].intended = intended;
            self.nodes[node].targets = vec![Target::Open; self.task.outcomes(op).len()];
            self.strengthen(node, needs);
            self.close((node, intended), target);
            target = Target::Node(node);
        }
        target
    }

    /// Takes away a node's step, and opens the edges into it.
    pub(super) fn retire(&mut self, node: usize) {
        self.nodes[node].targets.clear();
        for edge in std::mem::take(&mut self.nodes[node].sources) {
            if self.target(edge) == Some(Target::Node(node)) {
                self.nodes[edge.0].targets[edge.1] = Target::Open;
            }
        }
    }

    fn reachable(&self, root: usize) -> IndexSet<usize> {
        let mut found = IndexSet::from([root]);
        let mut next = 0;
        while let Some(&node) = found.get_index(next) {
            for target in &self.nodes[node].targets {
                if let &Target::Node(later) = target {
                    found.insert(later);
                }
            }
            next += 1;
        }
        self.work.set(self.work.get() + 20 * found.len() as u64);
        found
    }

    /// Those that the root can reach. The intended ones are first, and then those furthest along.
    pub(super) fn open_edges(&self, root: usize) -> Vec<Edge> {
        let edges =
            |node: usize| (0..self.nodes[node].targets.len()).map(move |outcome| (node, outcome));
        let all = self.reachable(root).into_iter().rev().flat_map(edges);
        let mut open: Vec<_> = all.filter(|&edge| self.is_open(edge)).collect();
        open.sort_by_key(|&(node, outcome)| outcome != self.nodes[node].intended);
        open
    }

    /// Outcomes that lead from the root and through an edge, by edges that keep to the nodes' own states.
    /// There are none if no such way is left.
    pub(super) fn way_through(&self, root: usize, last: Edge) -> Vec<OpId> {
        let mut arrivals = indexmap::IndexMap::from([(root, None)]);
        let mut next = 0;
        while let Some((&node, _)) = arrivals.get_index(next) {
            for (outcome, &target) in self.nodes[node].targets.iter().enumerate() {
                if let Target::Node(later) = target
                    && self.state_after((node, outcome)) == self.nodes[later].state
                {
                    arrivals.entry(later).or_insert(Some((node, outcome)));
                }
            }
            next += 1;
        }
        let edges = std::iter::successors(
            Some(last).filter(|_| arrivals.contains_key(&last.0)),
            |edge| arrivals[&edge.0],
        );
        let mut way: Vec<_> = edges.map(|edge| self.outcome(edge)).collect();
        way.reverse();
        way
    }

    /// No edge that the root can reach may be open.
    pub(super) fn policy(&self, root: usize) -> StrongCyclicPolicy {
        let nodes = self.reachable(root);
        let position = |target: &Target| match target {
            Target::Node(node) => nodes.get_index_of(node),
            _ => None,
        };
        let rule = |node: &Node| Rule {
            condition: node.condition.clone(),
            op: node.op,
            next: node.targets.iter().map(position).collect(),
        };
        StrongCyclicPolicy::new(nodes.iter().map(|&node| rule(&self.nodes[node])).collect())
    }
}
