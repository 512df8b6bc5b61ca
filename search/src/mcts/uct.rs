//! Plain UCT as Robertson et al. (2023) use it: one new node an iteration, uniform rollouts,
//! raw utilities averaged up the path, and a last descent without exploration.
//!
//! Nodes hold no states. Each iteration replays its path, which costs less than storing them.

use crate::simulator::{Episode, Game, Simulator, Trace, Utility, scale};
use crate::{Generator, Seed};
use rand::Rng;

const UNEXPANDED: u32 = u32::MAX;

/// Siblings are neighbours, and those that have been tried come first.
#[derive(Clone, Copy)]
struct Node<Action> {
    mean: f64,
    /// One over the square root of the visits.
    uncertainty: f64,
    visits: u32,
    first_child: u32,
    children: u32,
    tried: u32,
    action: Option<Action>,
}

impl<Action> Node<Action> {
    fn new(action: Option<Action>) -> Self {
        let mean = 0.0;
        let uncertainty = 0.0;
        Self {
            mean,
            uncertainty,
            visits: 0,
            first_child: UNEXPANDED,
            children: 0,
            tried: 0,
            action,
        }
    }
}

/// A search tree that lasts: later questions about the same game extend it.
pub struct Uct<'g, S: Simulator, U> {
    game: Game<'g, S, U>,
    exploration: f64,
    generator: Generator,
    nodes: Vec<Node<S::Action>>,
    /// `exploration * sqrt(ln(n))` for each `n`. `libm` gives the same bits on every machine.
    urgency: Vec<f64>,
    path: Vec<usize>,
    options: Vec<S::Action>,
}

impl<'g, S: Simulator, U: Utility<S>> Uct<'g, S, U> {
    /// An empty tree. The paper's `exploration` is the square root of 2.
    pub fn new(game: Game<'g, S, U>, exploration: f64, seed: Seed) -> Self {
        let urgency = vec![0.0];
        let path = Vec::new();
        let options = Vec::new();
        let nodes = vec![Node::new(None)];
        Self {
            game,
            exploration,
            generator: seed.generator(),
            nodes,
            urgency,
            path,
            options,
        }
    }

    /// Searches from the start, then follows the best means. Beyond the tree it plays at random.
    pub fn play(&mut self, iterations: u32) -> Trace<S::Action> {
        let mut episode = self.game.start();
        self.search(0, &episode, iterations);
        let mut node = 0;
        let mut actions = Vec::new();
        while let Some(child) = self.best_child(node, 0.0) {
            actions.push(self.follow(child, &mut episode));
            node = child;
        }
        let observe = |action| actions.push(action);
        let utility = self.game.roll_out(
            &mut episode,
            &mut self.generator,
            &mut self.options,
            observe,
        );
        Trace { actions, utility }
    }

    /// Searches from the position after `history`, and returns the action with the best mean.
    /// `None` if the episode is over there, or `history` cannot be played.
    pub fn choose(&mut self, history: &[S::Action], iterations: u32) -> Option<S::Action> {
        let mut node = 0;
        let mut episode = self.game.start();
        for &action in history {
            self.expand(node, &episode);
            let Node {
                first_child,
                children,
                ..
            } = self.nodes[node];
            let mut siblings = first_child as usize..(first_child + children) as usize;
            node = siblings.find(|&child| self.nodes[child].action == Some(action))?;
            self.game.step(&mut episode, action);
        }
        self.search(node, &episode, iterations.max(1));
        self.nodes[self.best_child(node, 0.0)?].action
    }

    fn search(&mut self, root: usize, start: &Episode<S::State>, iterations: u32) {
        // No node has more visits than the tree has had iterations.
        let known = self.urgency.len();
        let urgency = |visits: usize| self.exploration * libm::log(visits as f64).sqrt();
        self.urgency
            .extend((known..known + iterations as usize).map(urgency));
        let mut episode = start.clone();
        for _ in 0..iterations {
            if self.game.is_cancelled() {
                return;
            }
            episode.clone_from(start);
            self.descend(root, &mut episode);
            let utility =
                self.game
                    .roll_out(&mut episode, &mut self.generator, &mut self.options, |_| {});
            for &index in &self.path {
                let node = &mut self.nodes[index];
                node.visits += 1;
                let share = 1.0 / f64::from(node.visits);
                node.mean += (utility - node.mean) * share;
                node.uncertainty = share.sqrt();
            }
        }
    }

    /// Fills `path` from `node` down to a child not tried before, or to the episode's end.
    fn descend(&mut self, mut node: usize, episode: &mut Episode<S::State>) {
        self.path.clear();
        loop {
            self.path.push(node);
            self.expand(node, episode);
            let Node {
                first_child,
                children,
                tried,
                visits,
                ..
            } = self.nodes[node];
            if tried < children {
                let next = (first_child + tried) as usize;
                let untried = scale(self.generator.next_u32(), (children - tried) as usize);
                self.nodes.swap(next, next + untried);
                self.nodes[node].tried += 1;
                self.path.push(next);
                self.follow(next, episode);
                return;
            }
            let Some(child) = self.best_child(node, self.urgency[visits as usize]) else {
                return;
            };
            self.follow(child, episode);
            node = child;
        }
    }

    #[inline]
    fn expand(&mut self, node: usize, episode: &Episode<S::State>) {
        if self.nodes[node].first_child == UNEXPANDED {
            self.game.options(episode, &mut self.options);
            self.nodes[node].first_child = self.nodes.len() as u32;
            self.nodes[node].children = self.options.len() as u32;
            self.nodes
                .extend(self.options.iter().map(|&action| Node::new(Some(action))));
        }
    }

    #[inline]
    fn follow(&self, child: usize, episode: &mut Episode<S::State>) -> S::Action {
        let action = self.nodes[child]
            .action
            .expect("only the root has no action");
        self.game.step(episode, action);
        action
    }

    /// Among the children tried, the first with the highest upper confidence bound.
    #[inline]
    fn best_child(&self, node: usize, urgency: f64) -> Option<usize> {
        let Node {
            first_child, tried, ..
        } = self.nodes[node];
        let first = (tried > 0).then_some(first_child as usize)?;
        let mut best = 0;
        let mut highest = f64::NEG_INFINITY;
        for (offset, child) in self.nodes[first..][..tried as usize].iter().enumerate() {
            let bound = child.mean + urgency * child.uncertainty;
            if bound > highest {
                (best, highest) = (offset, bound);
            }
        }
        Some(first + best)
    }
}
