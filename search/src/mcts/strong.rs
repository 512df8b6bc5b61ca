//! UCT made strong for deterministic single-player games.
//!
//! With no opponent and no chance, any episode once seen can be played again. So the answer is the
//! best episode seen, and a node is worth the best episode through it. Half of the iterations grow
//! the tree. The others vary the best episode, which finds the short routes that rollouts miss.

use super::config::MctsConfig;
use super::rollout::Roller;
use super::tree::Tree;
use crate::Seed;
use crate::simulator::{Game, Simulator, Trace, Utility};

/// A player that remembers its best episode.
pub struct Mcts<'g, S: Simulator, U> {
    game: Game<'g, S, U>,
    config: MctsConfig,
    roller: Roller<'g, S, U>,
    /// The answer to [`Self::play`].
    own: Vec<S::Action>,
}

impl<'g, S: Simulator, U: Utility<S>> Mcts<'g, S, U> {
    /// A player that has not searched yet.
    pub fn new(game: Game<'g, S, U>, config: MctsConfig, seed: Seed) -> Self {
        let roller = Roller::new(game, config.curious_rollouts, seed.generator());
        Self {
            game,
            config,
            roller,
            own: Vec::new(),
        }
    }

    /// The best episode that so many iterations find. Each iteration plays one episode.
    pub fn play(&mut self, iterations: u32) -> Trace<S::Action> {
        let trace = self.search(&[], iterations);
        self.own.clone_from(&trace.actions);
        trace
    }

    /// The next action of the best episode found that starts with `history`, which must be
    /// playable. Its own play is the first that it tries. `None` if the episode is over there.
    pub fn choose(&mut self, history: &[S::Action], iterations: u32) -> Option<S::Action> {
        self.search(history, iterations)
            .actions
            .get(history.len())
            .copied()
    }

    /// The best rest that it finds after `history`, starting from those of `steps` that apply.
    pub(crate) fn improve(
        &mut self,
        history: &[S::Action],
        steps: &[S::Action],
        iterations: u32,
    ) -> Vec<S::Action> {
        self.own = [history, steps].concat();
        self.search(history, iterations)
            .actions
            .split_off(history.len())
    }

    fn search(&mut self, history: &[S::Action], iterations: u32) -> Trace<S::Action> {
        let mut tree = Tree::new(self.game, self.config, history);
        let shared = self
            .own
            .iter()
            .zip(history)
            .take_while(|(own, told)| own == told)
            .count();
        self.roller.restart(history, &self.own[shared..]);
        for iteration in 1..iterations {
            if self.game.is_cancelled() {
                break;
            }
            let is_varying = self.config.variations && iteration % 2 == 0;
            if !is_varying && !tree.is_exhausted() {
                tree.grow(&mut self.roller);
            } else if self.config.variations {
                self.roller.vary(history.len());
            }
        }
        self.roller.best().clone()
    }
}
