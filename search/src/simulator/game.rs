//! A world with a utility and a step limit: the one definition of what an episode is worth.

use super::Simulator;
use crate::Generator;
use crate::worth::Worth;
use questlab_pddl::Cancellation;
use rand::Rng;

/// What a player values. An episode is worth the sum of these rewards.
pub trait Utility<S: Simulator> {
    /// For taking `action` in `state`.
    fn for_step(&self, state: &S::State, action: S::Action) -> f64;
    /// For each state of the episode, the first and the last included.
    fn for_state(&self, state: &S::State) -> f64;
    /// For the last state.
    fn for_end(&self, state: &S::State) -> f64;
}

/// An episode ends in a terminal state, at a dead end, or at the step limit.
pub struct Game<'g, S, U> {
    world: &'g S,
    utility: &'g U,
    max_steps: u32,
    cancellation: Option<&'g Cancellation>,
}

impl<S, U> Clone for Game<'_, S, U> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S, U> Copy for Game<'_, S, U> {}

/// An episode under way.
#[derive(Debug)]
#[non_exhaustive]
pub struct Episode<State> {
    /// Where it stands.
    pub state: State,
    /// The steps taken.
    pub steps: u32,
    /// The rewards so far.
    pub earned: f64,
}

impl<State: Clone> Clone for Episode<State> {
    fn clone(&self) -> Self {
        Self {
            state: self.state.clone(),
            ..*self
        }
    }

    /// Reuses the state's memory.
    fn clone_from(&mut self, source: &Self) {
        self.state.clone_from(&source.state);
        (self.steps, self.earned) = (source.steps, source.earned);
    }
}

/// A finished episode.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace<Action> {
    /// The actions, in order.
    pub actions: Vec<Action>,
    /// What they are worth.
    pub utility: f64,
}

impl<'g, S: Simulator, U: Utility<S>> Game<'g, S, U> {
    /// A game that lasts at most `max_steps`.
    pub fn new(world: &'g S, utility: &'g U, max_steps: u32) -> Self {
        Self {
            world,
            utility,
            max_steps,
            cancellation: None,
        }
    }

    /// The same game. Once `cancellation` is set, its searches end as if their budgets were spent.
    pub fn until(self, cancellation: &'g Cancellation) -> Self {
        Self {
            cancellation: Some(cancellation),
            ..self
        }
    }

    pub(crate) fn cancellation(&self) -> Option<&'g Cancellation> {
        self.cancellation
    }

    #[inline]
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancellation.is_some_and(Cancellation::is_cancelled)
    }

    /// The world.
    pub fn world(&self) -> &'g S {
        self.world
    }

    pub(crate) fn utility(&self) -> &'g U {
        self.utility
    }

    pub(crate) fn max_steps(&self) -> u32 {
        self.max_steps
    }

    pub(crate) fn steps_left(&self, episode: &Episode<S::State>) -> u32 {
        self.max_steps - episode.steps
    }

    /// A new episode.
    pub fn start(&self) -> Episode<S::State> {
        let state = self.world.initial();
        Episode {
            earned: self.utility.for_state(&state),
            steps: 0,
            state,
        }
    }

    /// The episode after these actions.
    pub fn replay(&self, actions: &[S::Action]) -> Episode<S::State> {
        let mut episode = self.start();
        for &action in actions {
            self.step(&mut episode, action);
        }
        episode
    }

    /// Whether the episode has reached a terminal state or the step limit.
    #[inline]
    pub fn is_stopped(&self, episode: &Episode<S::State>) -> bool {
        episode.steps >= self.max_steps || self.world.is_terminal(&episode.state)
    }

    /// Replaces `out` with the player's options. There are none exactly when the episode is over.
    #[inline]
    pub fn options(&self, episode: &Episode<S::State>, out: &mut Vec<S::Action>) {
        if self.is_stopped(episode) {
            out.clear();
        } else {
            self.world.applicable(&episode.state, out);
        }
    }

    /// Takes one of the options.
    #[inline]
    pub fn step(&self, episode: &mut Episode<S::State>, action: S::Action) {
        let reward = self.utility.for_step(&episode.state, action);
        self.world.apply(&mut episode.state, action);
        episode.earned += reward + self.utility.for_state(&episode.state);
        episode.steps += 1;
    }

    /// The same, but it returns the step's reward and does not keep a sum.
    pub(crate) fn step_worth(&self, episode: &mut Episode<S::State>, action: S::Action) -> Worth {
        episode.earned = 0.0;
        self.step(episode, action);
        Worth::new(episode.earned, 1)
    }

    /// The utility of an episode that is over.
    #[inline]
    pub fn score(&self, episode: &Episode<S::State>) -> f64 {
        episode.earned + self.utility.for_end(&episode.state)
    }

    /// Plays on at random to the end, shows each action to `observe`, and returns the utility.
    #[inline]
    pub fn roll_out(
        &self,
        episode: &mut Episode<S::State>,
        generator: &mut Generator,
        scratch: &mut Vec<S::Action>,
        mut observe: impl FnMut(S::Action),
    ) -> f64 {
        while !self.is_stopped(episode)
            && let Some(action) = self
                .world
                .pick(&episode.state, generator.next_u32(), scratch)
        {
            observe(action);
            self.step(episode, action);
        }
        self.score(episode)
    }
}
