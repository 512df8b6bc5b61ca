//! Plays episodes for [`Mcts`](super::Mcts), and keeps the best.

use super::WordMap;
use crate::Generator;
use crate::simulator::{Episode, Game, Simulator, Trace, Utility, scale};
use rand::Rng;

/// Utilities this close are equal, and the shorter episode is the better.
const TIE: f64 = 1e-9;
/// The most random steps that a variation inserts, and the most steps that it skips.
const MAX_DETOUR: usize = 6;
/// Variations start afresh from a rollout when so many in a row have brought no gain.
const PATIENCE: u32 = 300;

pub(super) struct Roller<'g, S: Simulator, U> {
    game: Game<'g, S, U>,
    is_curious: bool,
    generator: Generator,
    best: Trace<S::Action>,
    /// The episode that is being varied.
    theme: Trace<S::Action>,
    fruitless: u32,
    /// The episode under way, and its actions from the start of the game.
    episode: Episode<S::State>,
    actions: Vec<S::Action>,
    /// The best ending of this iteration.
    ending: Trace<S::Action>,
    /// The iteration in which each action was last taken.
    taken: WordMap<S::Action, u32>,
    iteration: u32,
    options: Vec<S::Action>,
    lookahead: Episode<S::State>,
}

fn nothing<Action>() -> Trace<Action> {
    Trace {
        actions: Vec::new(),
        utility: f64::NEG_INFINITY,
    }
}

impl<Action: Copy> Trace<Action> {
    fn loses_to(&self, utility: f64, steps: usize) -> bool {
        utility > self.utility + TIE || utility >= self.utility - TIE && steps < self.actions.len()
    }

    fn set(&mut self, actions: &[Action], utility: f64) {
        self.actions.clear();
        self.actions.extend_from_slice(actions);
        self.utility = utility;
    }
}

impl<'g, S: Simulator, U: Utility<S>> Roller<'g, S, U> {
    pub(super) fn new(game: Game<'g, S, U>, is_curious: bool, generator: Generator) -> Self {
        Self {
            game,
            is_curious,
            generator,
            best: nothing(),
            theme: nothing(),
            fruitless: 0,
            episode: game.start(),
            actions: Vec::new(),
            ending: nothing(),
            taken: WordMap::default(),
            iteration: 0,
            options: Vec::new(),
            lookahead: game.start(),
        }
    }

    pub(super) fn best(&self) -> &Trace<S::Action> {
        &self.best
    }

    pub(super) fn below(&mut self, count: usize) -> usize {
        scale(self.generator.next_u32(), count)
    }

    /// Forgets all episodes, and plays one that follows `hint` after `history`.
    pub(super) fn restart(&mut self, history: &[S::Action], hint: &[S::Action]) {
        (self.best, self.theme) = (nothing(), nothing());
        self.begin(history, &self.game.replay(history));
        self.follow(hint);
        self.finish();
    }

    /// Plays on from `episode`, which `actions` lead to, and returns the best utility seen.
    pub(super) fn roll_out(&mut self, actions: &[S::Action], episode: &Episode<S::State>) -> f64 {
        self.begin(actions, episode);
        self.finish()
    }

    /// Leaves the theme somewhere after its first `fixed` steps, and then rejoins it.
    pub(super) fn vary(&mut self, fixed: usize) {
        let theme = self.theme.actions.clone();
        let is_stuck = self.fruitless >= PATIENCE;
        let cut = if is_stuck {
            fixed
        } else {
            fixed + self.below(theme.len() - fixed)
        };
        self.begin(&theme[..cut], &self.game.replay(&theme[..cut]));
        self.fruitless += 1;
        if is_stuck {
            self.theme = nothing();
        } else if self.below(32) == 0 {
            self.circle();
        } else {
            let [detour, skipped] =
                [(); 2].map(|()| self.below(2 * MAX_DETOUR).saturating_sub(MAX_DETOUR - 1));
            let rest = &theme[theme.len().min(cut + skipped.max(usize::from(detour == 0)))..];
            for _ in 0..detour {
                self.wander(false);
            }
            self.follow(rest);
        }
        self.finish();
    }

    fn begin(&mut self, actions: &[S::Action], episode: &Episode<S::State>) {
        self.iteration = self.iteration.wrapping_add(1);
        self.ending.utility = f64::NEG_INFINITY;
        self.episode.clone_from(episode);
        self.actions.clear();
        self.actions.extend_from_slice(actions);
    }

    fn take(&mut self, action: S::Action) {
        self.game.step(&mut self.episode, action);
        self.actions.push(action);
    }

    /// Takes each of `actions` that applies when its turn comes.
    fn follow(&mut self, actions: &[S::Action]) {
        self.game.options(&self.episode, &mut self.options);
        for &action in actions {
            if self.options.contains(&action) {
                self.take(action);
                self.game.options(&self.episode, &mut self.options);
            }
        }
    }

    /// Repeats a few random steps for as long as that gets anywhere. Random play would hardly
    /// ever stay in a loop, and yet the best episode may be one.
    fn circle(&mut self) {
        let start = self.actions.len();
        for _ in 0..=self.below(4) {
            self.wander(false);
        }
        let round = self.actions[start..].to_vec();
        let mut before = start;
        while std::mem::replace(&mut before, self.actions.len()) < self.actions.len() {
            self.follow(&round);
        }
    }

    /// Takes one random step, if there is one. A curious step is one not yet taken, if possible,
    /// and an ending is only looked at while there is such a step.
    fn wander(&mut self, is_curious: bool) -> bool {
        self.game.options(&self.episode, &mut self.options);
        let mut unseen = if is_curious { self.options.len() } else { 0 };
        while unseen > 0 {
            let drawn = self.below(unseen);
            unseen -= 1;
            self.options.swap(drawn, unseen);
            let action = self.options[unseen];
            if self.taken.insert(action, self.iteration) == Some(self.iteration) {
                continue;
            }
            self.lookahead.clone_from(&self.episode);
            self.game.step(&mut self.lookahead, action);
            self.actions.push(action);
            if !self.game.is_stopped(&self.lookahead) {
                std::mem::swap(&mut self.episode, &mut self.lookahead);
                return true;
            }
            self.note_ending(self.game.score(&self.lookahead));
            self.actions.pop();
            self.taken.remove(&action);
        }
        let drawn = self.below(self.options.len());
        self.options
            .get(drawn)
            .copied()
            .map(|action| self.take(action))
            .is_some()
    }

    fn note_ending(&mut self, utility: f64) {
        if self.ending.loses_to(utility, self.actions.len()) {
            self.ending.set(&self.actions, utility);
        }
    }

    fn finish(&mut self) -> f64 {
        while self.wander(self.is_curious) {}
        self.note_ending(self.game.score(&self.episode));
        let Trace {
            ref actions,
            utility,
        } = self.ending;
        if self.theme.loses_to(utility, actions.len()) {
            self.fruitless = 0;
        }
        // An equal episode takes over, so that the theme can drift across a plateau.
        if utility >= self.theme.utility - TIE {
            self.theme.set(actions, utility);
        }
        if self.best.loses_to(utility, actions.len()) {
            self.best.set(actions, utility);
        }
        utility
    }
}
