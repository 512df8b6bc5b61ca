//! UCT with chance nodes. Each step's outcome is drawn, and each position that comes up has one node.

use super::forecast::Decider;
use crate::simulator::{Episode, RewardGame, Utility};
use crate::{Generator, Seed};
use questlab_task::{OpId, State};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use std::collections::HashMap;

/// Beyond its tree, the strong form searches each position for this share of the iterations that it has to spare.
const POSITIONS: u32 = 100;

/// The chance node of one step.
struct Arm {
    op: OpId,
    visits: u32,
    value: f64,
    /// The outcomes that have come up, each with its reward and its node.
    seen: Vec<(OpId, f64, usize)>,
}

struct Node {
    visits: u32,
    /// Of the rest. At first it is that of one random play.
    value: f64,
    /// In a random order. Those that have been tried come first.
    arms: Vec<Arm>,
}

/// A search that lasts: later questions about the same game extend it.
pub struct ChanceUct<'g> {
    game: RewardGame<'g>,
    exploration: f64,
    /// Whether a position is worth its best step, and a step the mean of its outcomes by their probabilities (Keller and
    /// Helmert 2013). If not, both are means over the plays through them.
    is_strong: bool,
    generator: Generator,
    ids: HashMap<(State, u32), usize>,
    nodes: Vec<Node>,
    /// The lowest and the highest value of a random play.
    range: [f64; 2],
    spare: u32,
}

impl<'g> ChanceUct<'g> {
    /// After so many iterations from the start. The strong form scales `exploration` to the values that it has seen.
    pub fn new(
        game: RewardGame<'g>,
        exploration: f64,
        is_strong: bool,
        iterations: u32,
        seed: Seed,
    ) -> Self {
        let mut uct = Self {
            game,
            exploration,
            is_strong,
            generator: seed.generator(),
            ids: HashMap::new(),
            nodes: Vec::new(),
            range: [f64::INFINITY, f64::NEG_INFINITY],
            spare: if is_strong { iterations } else { 0 },
        };
        uct.search(&game.start(), iterations);
        uct
    }

    /// Searches from the position after `history`, which must be playable, and gives the best step by its first outcome.
    pub fn choose(&mut self, history: &[OpId], iterations: u32) -> Option<OpId> {
        let root = self.search(&self.game.replay(history), iterations.max(1));
        self.best_arm(root, 0.0)
            .map(|arm| self.nodes[root].arms[arm].op)
    }

    fn choices(&self, episode: &Episode<State>, out: &mut Vec<OpId>) {
        out.clear();
        if !self.game.is_stopped(episode) {
            self.game.world().choices(episode.state.view(), out);
        }
    }

    /// With whether it is new.
    fn node_for(&mut self, episode: &Episode<State>) -> (usize, bool) {
        let id = *self
            .ids
            .entry((episode.state.clone(), episode.steps))
            .or_insert(self.nodes.len());
        if id < self.nodes.len() {
            return (id, false);
        }
        let mut choices = Vec::new();
        self.choices(episode, &mut choices);
        choices.shuffle(&mut self.generator);
        let arms = choices
            .iter()
            .map(|&op| Arm {
                op,
                visits: 0,
                value: 0.0,
                seen: Vec::new(),
            })
            .collect();
        let mut rest = Episode {
            earned: 0.0,
            ..episode.clone()
        };
        while let Some(&op) = choices.choose(&mut self.generator) {
            self.game.step(
                &mut rest,
                self.game.world().outcome_at(op, self.generator.random()),
            );
            self.choices(&rest, &mut choices);
        }
        let value = rest.earned + self.game.utility().for_end(&rest.state);
        self.range = [self.range[0].min(value), self.range[1].max(value)];
        self.nodes.push(Node {
            visits: 0,
            value,
            arms,
        });
        (id, true)
    }

    /// Among those tried, the one with the highest upper confidence bound.
    fn best_arm(&self, node: usize, exploration: f64) -> Option<usize> {
        let Node { visits, arms, .. } = &self.nodes[node];
        let urgency = exploration * libm::log((*visits).max(1).into()).sqrt();
        let bound = |&arm: &usize| arms[arm].value + urgency / f64::from(arms[arm].visits).sqrt();
        (0..arms.len().min(*visits as usize)).max_by(|a, b| bound(a).total_cmp(&bound(b)))
    }

    fn search(&mut self, start: &Episode<State>, iterations: u32) -> usize {
        let root = self.node_for(start).0;
        let game = self.game;
        for _ in (0..iterations).take_while(|_| !game.is_cancelled()) {
            self.iterate(root, start.clone());
        }
        root
    }

    fn iterate(&mut self, mut node: usize, mut episode: Episode<State>) {
        let scale = if self.is_strong {
            self.range[1] - self.range[0]
        } else {
            1.0
        };
        let mut path = Vec::new();
        let mut is_new = false;
        while !is_new && !self.nodes[node].arms.is_empty() {
            let untried = Some(self.nodes[node].visits as usize)
                .filter(|&it| it < self.nodes[node].arms.len());
            let arm = untried
                .or_else(|| self.best_arm(node, scale * self.exploration))
                .expect("it has arms");
            let outcome = self
                .game
                .world()
                .outcome_at(self.nodes[node].arms[arm].op, self.generator.random());
            episode.earned = 0.0;
            self.game.step(&mut episode, outcome);
            path.push((node, arm, episode.earned));
            let parent = node;
            (node, is_new) = self.node_for(&episode);
            let seen = &mut self.nodes[parent].arms[arm].seen;
            if seen.iter().all(|&(known, ..)| known != outcome) {
                seen.push((outcome, episode.earned, node));
            }
        }
        let mut rest = self.nodes[node].value;
        for (node, arm, reward) in path.into_iter().rev() {
            rest += reward;
            let Arm {
                visits,
                value,
                ref seen,
                ..
            } = self.nodes[node].arms[arm];
            let value = if self.is_strong {
                self.expectation(seen)
            } else {
                value + (rest - value) / f64::from(visits + 1)
            };
            let Node { visits, arms, .. } = &mut self.nodes[node];
            *visits += 1;
            arms[arm].visits += 1;
            arms[arm].value = value;
            self.nodes[node].value =
                self.nodes[node].arms[self.best_arm(node, 0.0).expect("one was tried")].value;
        }
    }

    fn expectation(&self, seen: &[(OpId, f64, usize)]) -> f64 {
        let chance = |outcome| {
            self.game
                .world()
                .probability(outcome)
                .expect("the task has probabilities")
        };
        let total: f64 = seen
            .iter()
            .map(|&(outcome, reward, node)| chance(outcome) * (reward + self.nodes[node].value))
            .sum();
        total
            / seen
                .iter()
                .map(|&(outcome, ..)| chance(outcome))
                .sum::<f64>()
    }
}

impl Decider for ChanceUct<'_> {
    fn is_random(&self) -> bool {
        true
    }

    /// It follows its tree, and beyond that plays at random.
    fn decide(&mut self, state: &State, steps_left: u32, generator: &mut Generator) -> Vec<OpId> {
        let episode = Episode {
            state: state.clone(),
            steps: self.game.max_steps() - steps_left,
            earned: 0.0,
        };
        let mut node = self.ids.get(&(state.clone(), episode.steps)).copied();
        let iterations = self.spare / POSITIONS;
        if iterations > 0 && node.is_none_or(|node| self.nodes[node].visits < iterations) {
            self.spare -= iterations;
            node = Some(self.search(&episode, iterations));
        }
        let best = node.and_then(|node| Some(self.nodes[node].arms[self.best_arm(node, 0.0)?].op));
        let mut choices = Vec::new();
        self.choices(&episode, &mut choices);
        Vec::from_iter(best.or_else(|| choices.choose(generator).copied()))
    }
}
