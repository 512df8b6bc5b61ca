//! Good plays without a proof: from beams, from the planner, and by varying the best.

use super::beam::Beam;
use super::bound::Bound;
use super::plans::{PlanFinder, Route, affordable};
use super::prover::{Findings, Prover, Rest};
use super::relaxed::Relaxed;
use crate::mcts::Mcts;
use crate::simulator::RewardGame;
use crate::simulator::{Episode, Rewards, Utility};
use crate::worth::Worth;
use questlab_task::{OpId, QueryInstance, State, Task};

/// The best of the rests that were tried from one position.
pub(super) struct Guesses<'a, 'g> {
    game: RewardGame<'g>,
    mcts: &'a mut Mcts<'g, Task, Rewards<&'g QueryInstance>>,
    history: &'a [OpId],
    episode: &'a Episode<State>,
    best: Rest,
    has_finished: bool,
}

impl<'a, 'g> Guesses<'a, 'g> {
    pub(super) fn new(
        game: RewardGame<'g>,
        mcts: &'a mut Mcts<'g, Task, Rewards<&'g QueryInstance>>,
        history: &'a [OpId],
        episode: &'a Episode<State>,
    ) -> Self {
        let best = Rest {
            worth: Worth::NEVER,
            head: Vec::new(),
            is_in_table: false,
        };
        Self {
            game,
            mcts,
            history,
            episode,
            best,
            has_finished: false,
        }
    }

    pub(super) fn best_worth(&self) -> Worth {
        self.best.worth
    }

    pub(super) fn into_best(self) -> Rest {
        self.best
    }

    /// Takes those of the steps that apply, and plays on at random if the episode is not over.
    pub(super) fn consider(&mut self, steps: &[OpId]) {
        self.improve(steps, 1);
    }

    /// Inserts detours into the best play, and cuts loops from it.
    pub(super) fn vary(&mut self, iterations: u32) {
        self.improve(&self.best.head.clone(), iterations);
    }

    fn improve(&mut self, steps: &[OpId], iterations: u32) {
        let head = self.mcts.improve(self.history, steps, iterations);
        let mut episode = self.episode.clone();
        let mut worth = Worth::ZERO;
        for &op in &head {
            worth = worth + self.game.step_worth(&mut episode, op);
        }
        worth = worth + Worth::new(self.game.utility().for_end(&episode.state), 0);
        self.has_finished |= self.game.world().goal().holds(episode.state.view());
        if worth > self.best.worth {
            self.best = Rest {
                worth,
                head,
                is_in_table: false,
            };
        }
    }

    /// Looks among the plays that `findings` leave open.
    pub(super) fn search(&mut self, prover: &Prover<'g>, findings: &Findings, max_states: usize) {
        let mut beam = Beam {
            scoring: &prover.finished,
            pickups: &prover.pickups,
            start: &self.episode.state,
            steps_left: self.game.steps_left(self.episode),
            max_states,
        };
        if findings.finished.is_possible() {
            let bound = prover.ladder.bound.as_ref();
            if let Some(steps) = bound
                .and_then(|bound| beam.run(|next, left| bound.within(next.key, next.state, left)))
            {
                self.consider(&steps);
            }
            let is_informed = bound.is_some_and(Bound::is_informed);
            if !(is_informed && self.has_finished) && findings.finished > self.best.worth {
                self.plan(max_states);
            }
            if findings.finished > self.best.worth {
                let mut relaxed = Relaxed::new(&prover.finished, bound.map_or(0.0, Bound::price));
                let max_states = affordable(max_states, &prover.finished.causes.operators);
                if let Some(steps) =
                    (Beam { max_states, ..beam }).run(|next, left| relaxed.at(next.state, left))
                {
                    self.consider(&steps);
                }
            }
        }
        if findings.unfinished > self.best.worth
            && let Some(bound) = prover.unfinished_guide()
        {
            (beam.scoring, beam.pickups) = (&prover.unfinished, &[]);
            if let Some(steps) = beam.run(|next, left| bound.within(next.key, next.state, left)) {
                self.consider(&steps);
            }
        }
    }

    fn plan(&mut self, max_states: usize) {
        let steps_left = self.game.steps_left(self.episode);
        let mut planner = PlanFinder::new(self.game.world(), &self.episode.state, steps_left);
        planner.cancellation = self.game.cancellation().cloned().unwrap_or_default();
        if let Route::Found(steps) = planner.first(max_states) {
            self.consider(&steps);
            self.consider(&planner.shorten(steps, max_states));
        }
    }
}
