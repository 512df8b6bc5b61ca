//! The search tree of [`Mcts`](super::Mcts). A subtree with nothing left to try is never entered
//! again, and its parent closes with its last child.

use super::rollout::Roller;
use super::{MctsConfig, WordMap};
use crate::simulator::{Episode, Game, Simulator, Utility};

struct Node<S: Simulator> {
    episode: Episode<S::State>,
    value: f64,
    visits: u32,
    untried: Vec<S::Action>,
    /// The children that are still open.
    children: Vec<(S::Action, usize)>,
}

pub(super) struct Tree<'g, S: Simulator, U> {
    game: Game<'g, S, U>,
    config: MctsConfig,
    nodes: Vec<Node<S>>,
    /// The node that reached each state with the most reward.
    holders: WordMap<S::State, usize>,
    /// The lowest and the highest utility seen.
    range: (f64, f64),
    history: usize,
    actions: Vec<S::Action>,
    path: Vec<usize>,
}

impl<S: Simulator> Node<S> {
    fn is_open(&self) -> bool {
        !self.untried.is_empty() || !self.children.is_empty()
    }
}

fn dominates<State>(one: &Episode<State>, other: &Episode<State>) -> bool {
    one.steps <= other.steps && one.earned >= other.earned - 1e-9
}

impl<'g, S: Simulator, U: Utility<S>> Tree<'g, S, U> {
    /// A tree whose root is the position after `history`.
    pub(super) fn new(game: Game<'g, S, U>, config: MctsConfig, history: &[S::Action]) -> Self {
        let mut tree = Self {
            game,
            config,
            nodes: Vec::new(),
            holders: WordMap::default(),
            range: (f64::INFINITY, f64::NEG_INFINITY),
            history: history.len(),
            actions: history.to_vec(),
            path: Vec::new(),
        };
        tree.add(game.replay(history));
        tree
    }

    pub(super) fn is_exhausted(&self) -> bool {
        !self.nodes[0].is_open()
    }

    /// The new node, unless another reached its state as well or better.
    fn add(&mut self, episode: Episode<S::State>) -> Option<usize> {
        let index = self.nodes.len();
        if self.config.transpositions {
            let holder = self.holders.entry(episode.state.clone()).or_insert(index);
            match self.nodes.get_mut(*holder) {
                Some(other) if dominates(&other.episode, &episode) => return None,
                Some(other) if dominates(&episode, &other.episode) => {
                    (other.untried, other.children, *holder) = (Vec::new(), Vec::new(), index);
                }
                Some(other) if episode.earned > other.episode.earned => *holder = index,
                _ => {}
            }
        }
        let mut untried = Vec::new();
        self.game.options(&episode, &mut untried);
        self.nodes.push(Node {
            episode,
            value: 0.0,
            visits: 0,
            untried,
            children: Vec::new(),
        });
        Some(index)
    }

    /// Adds one node and plays on from it, unless the tree turns out to be exhausted.
    pub(super) fn grow(&mut self, roller: &mut Roller<'g, S, U>) {
        self.actions.truncate(self.history);
        self.path.clear();
        self.path.push(0);
        while let Some(&node) = self.path.last() {
            if !self.nodes[node].untried.is_empty() {
                let untried = &mut self.nodes[node].untried;
                let action = untried.swap_remove(roller.below(untried.len()));
                let mut episode = self.nodes[node].episode.clone();
                self.game.step(&mut episode, action);
                let Some(child) = self.add(episode) else {
                    continue;
                };
                self.nodes[node].children.push((action, child));
                self.actions.push(action);
                self.path.push(child);
                let utility = roller.roll_out(&self.actions, &self.nodes[child].episode);
                return self.back_up(utility);
            }
            let mut children = std::mem::take(&mut self.nodes[node].children);
            children.retain(|&(_, child)| self.nodes[child].is_open());
            if let Some((action, child)) = self.most_urgent(node, &children) {
                self.actions.push(action);
                self.path.push(child);
            } else {
                self.actions.pop();
                self.path.pop();
            }
            self.nodes[node].children = children;
        }
    }

    fn most_urgent(
        &self,
        parent: usize,
        children: &[(S::Action, usize)],
    ) -> Option<(S::Action, usize)> {
        if children.len() < 2 {
            return children.first().copied();
        }
        let spread = (self.range.1 - self.range.0).max(1e-9);
        let urgency =
            self.config.exploration * spread * libm::log(self.nodes[parent].visits.into()).sqrt();
        let bound = |&(action, index): &(S::Action, usize)| {
            let Node { value, visits, .. } = self.nodes[index];
            (value + urgency / f64::from(visits).sqrt(), (action, index))
        };
        children
            .iter()
            .map(bound)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, child)| child)
    }

    fn back_up(&mut self, utility: f64) {
        self.range = (self.range.0.min(utility), self.range.1.max(utility));
        for &index in &self.path {
            let node = &mut self.nodes[index];
            node.visits += 1;
            node.value = match node.visits {
                2.. if self.config.max_backups => node.value.max(utility),
                visits => node.value + (utility - node.value) / f64::from(visits),
            };
        }
    }
}
