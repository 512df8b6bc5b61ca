//! A player for PDDL worlds that plans: it proves its play best where it can, and else
//! returns the best that it finds, with a bound.
//!
//! 1. `bound` adds up small abstractions, one for each reward, over a shared `frame`.
//! 2. `astar` searches under that bound. In most worlds this ends with a proof.
//! 3. Otherwise `beam` follows the bound and then relaxed plans, and the planner gives `plans`.
//! 4. [`Mcts`] varies the best of these plays.
//!
//! Budgets count states and episodes, never time.

mod astar;
mod beam;
mod bound;
mod causes;
mod ceiling;
mod dominance;
mod frame;
mod groups;
mod guesses;
mod knapsack;
mod ladder;
mod pickups;
mod plans;
mod product;
mod prover;
mod relaxed;
mod scoring;
mod shares;
mod walk;

pub(crate) use ceiling::{Ceiling, variables_that_matter};

use crate::Seed;
use crate::exact::TooManyStates;
use crate::mcts::{Mcts, MctsConfig};
use crate::simulator::RewardGame;
use crate::simulator::{Episode, Game, Rewards, Trace};
use crate::worth::Worth;
use guesses::Guesses;
use plans::{PlanFinder, Route};
use prover::{Prover, Rest};
use questlab_task::{OpId, QueryInstance, State, Task};

/// An iteration of a Monte Carlo engine takes about as long as so many states of a search here.
const STATES_PER_ITERATION: usize = 40;
/// A first proof may take this share of the budget.
const FIRST_TRY: usize = 4;

/// The work that one search may do.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    iterations: u32,
    /// For each way of finding a play.
    states: usize,
    /// For a proof, once a good play is known.
    proof_states: Option<usize>,
}

impl Budget {
    /// About the work of so many episodes, for each way of finding a play.
    pub fn iterations(iterations: u32) -> Self {
        let states = STATES_PER_ITERATION * iterations as usize;
        Self {
            iterations: iterations.max(1),
            states,
            proof_states: None,
        }
    }

    /// The same, and then a proof of at most so many states.
    pub fn with_proof(self, max_states: usize) -> Self {
        Self {
            states: self.states.min(max_states),
            proof_states: Some(max_states),
            ..self
        }
    }
}

/// The best play that a search found.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// The play.
    pub trace: Trace<OpId>,
    /// Whether it is proved that no play has a higher utility.
    pub is_optimal: bool,
    /// No play has a higher utility than this. `None` if nothing could be proved.
    pub bound: Option<f64>,
}

/// How a trace looks to a player.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Review {
    /// For each step, whether it loses no utility against the best play known from there.
    pub agrees: Vec<bool>,
    /// For each step, whether that answer is proved.
    pub is_proved: Vec<bool>,
    /// Whether all of them are.
    pub is_exact: bool,
}

/// The best rest that is known, and a bound on any other.
struct Answer {
    rest: Rest,
    ceiling: Worth,
}

impl Answer {
    fn is_optimal(&self) -> bool {
        self.ceiling.utility <= self.rest.worth.utility
    }
}

/// What the best play that begins with some steps of a trace is worth, those steps included.
#[derive(Clone, Copy)]
struct Bracket {
    /// A play of this worth is known.
    known: Worth,
    /// No play is worth more.
    ceiling: Worth,
}

impl Bracket {
    fn new(earned: Worth, answer: &Answer) -> Self {
        let known = answer.rest.worth;
        Self {
            known: earned + known,
            ceiling: earned + answer.ceiling.max(known),
        }
    }
}

/// A player of one game. It keeps its bounds and proofs, so later questions are cheap.
pub struct Guided<'g> {
    game: RewardGame<'g>,
    budget: Budget,
    prover: Prover<'g>,
    mcts: Mcts<'g, Task, Rewards<&'g QueryInstance>>,
}

impl<'g> Guided<'g> {
    /// A player with this budget for its own play. The seed matters only where it finds no proof.
    pub fn new(
        game: Game<'g, Task, Rewards<&'g QueryInstance>>,
        budget: Budget,
        seed: Seed,
    ) -> Self {
        let mcts = Mcts::new(game, MctsConfig::default(), seed);
        Self {
            game,
            budget,
            prover: Prover::new(game, budget.states),
            mcts,
        }
    }

    /// Its best play from the start. With a proof, it is a shortest among the best.
    pub fn play(&mut self) -> Found {
        self.play_after(&[], self.budget)
    }

    /// Its best play among those that begin with `history`, which must be playable.
    pub fn play_after(&mut self, history: &[OpId], budget: Budget) -> Found {
        let episode = self.game.replay(history);
        let answer = self.search(history, &episode, &[], budget);
        let is_optimal = answer.is_optimal();
        let ceiling = episode.earned + answer.ceiling.reward();
        let actions = [history, &self.prover.steps_of(&episode, answer.rest)].concat();
        let utility = self.game.score(&self.game.replay(&actions));
        let bound = if is_optimal { utility } else { ceiling };
        let bound = Some(bound).filter(|bound| bound.is_finite());
        Found {
            trace: Trace { actions, utility },
            is_optimal,
            bound,
        }
    }

    /// Judges each step of a trace, which must be playable, with `budget` for each.
    pub fn review(&mut self, trace: &[OpId], budget: Budget) -> Review {
        let brackets = self.brackets_along(trace, budget);
        let level = |worth: Worth| worth.level(self.game.max_steps());
        let mut review = Review {
            agrees: Vec::new(),
            is_proved: Vec::new(),
            is_exact: true,
        };
        let mut episode = self.game.start();
        let mut options = Vec::new();
        for (&op, &[before, after]) in trace.iter().zip(brackets.array_windows()) {
            self.game.options(&episode, &mut options);
            let is_forced = options.len() == 1;
            let surely_keeps = is_forced || after.known >= level(before.ceiling);
            let surely_loses = after.ceiling < level(before.known);
            review
                .agrees
                .push(is_forced || after.known >= level(before.known));
            review.is_proved.push(surely_keeps || surely_loses);
            review.is_exact &= surely_keeps || surely_loses;
            self.game.step(&mut episode, op);
        }
        review
    }

    /// One for each position of the trace, the last included.
    fn brackets_along(&mut self, trace: &[OpId], budget: Budget) -> Vec<Bracket> {
        let mut episode = self.game.start();
        let mut earned = Worth::ZERO;
        let mut best = self.search(&[], &episode, &[trace], self.budget);
        let mut brackets = vec![Bracket::new(earned, &best)];
        // How many steps of `best`'s head the trace has taken.
        let mut taken = 0;
        for (position, &op) in trace.iter().enumerate() {
            earned = earned + self.game.step_worth(&mut episode, op);
            let before = brackets[position];
            if best.rest.head.get(taken) == Some(&op) {
                brackets.push(before);
                taken += 1;
            } else {
                let (history, rest) = trace.split_at(position + 1);
                let own = best.rest.head.get(taken..).unwrap_or_default();
                best = self.search(history, &episode, &[rest, own], budget);
                let found = Bracket::new(earned, &best);
                // A further step only narrows the plays that are left.
                brackets.push(Bracket {
                    ceiling: found.ceiling.min(before.ceiling),
                    ..found
                });
                taken = 0;
            }
        }
        // And a play that was found late was open all along.
        for position in (0..trace.len()).rev() {
            brackets[position].known = brackets[position].known.max(brackets[position + 1].known);
        }
        brackets
    }

    /// For each position along a playable `history`, the last included, every action that is
    /// proved to lose no utility, lowest id first.
    pub fn optimal_actions(&mut self, history: &[OpId]) -> Result<Vec<Vec<OpId>>, TooManyStates> {
        let max_states = self.budget.proof_states.unwrap_or(self.budget.states);
        let mut episode = self.game.start();
        let mut sets = Vec::new();
        for position in 0..=history.len() {
            let best = self.search(&history[..position], &episode, &[], self.budget);
            if !best.is_optimal() {
                return Err(TooManyStates);
            }
            let mut options = Vec::new();
            self.game.options(&episode, &mut options);
            let mut optimal = Vec::new();
            for op in options {
                let mut next = episode.clone();
                let needed = best.rest.worth - self.game.step_worth(&mut next, op);
                let findings =
                    self.prover
                        .prove(&next, needed.level(self.game.max_steps()), max_states);
                if findings.best.is_some() {
                    optimal.push(op);
                } else if !findings.is_proved() {
                    return Err(TooManyStates);
                }
            }
            sets.push(optimal);
            if let Some(&op) = history.get(position) {
                self.game.step(&mut episode, op);
            }
        }
        Ok(sets)
    }

    /// The best rest of the `episode` that `history` leads to. `hints` are rests worth trying.
    fn search(
        &mut self,
        history: &[OpId],
        episode: &Episode<State>,
        hints: &[&[OpId]],
        budget: Budget,
    ) -> Answer {
        let mut findings = self
            .prover
            .prove(episode, Worth::NEVER, budget.states / FIRST_TRY);
        if findings.is_proved()
            && let Some(rest) = findings.best
        {
            return Answer {
                rest,
                ceiling: Worth::NEVER,
            };
        }
        let mut guesses = Guesses::new(self.game, &mut self.mcts, history, episode);
        if let Some(rest) = findings.best.take() {
            guesses.consider(&self.prover.steps_of(episode, rest));
        }
        for hint in hints {
            guesses.consider(hint);
        }
        if !self.game.is_cancelled() {
            guesses.search(&self.prover, &findings, budget.states);
        }
        let mut ceiling = findings.finished.max(findings.unfinished);
        if ceiling > guesses.best_worth() {
            let max_states = budget.proof_states.unwrap_or(budget.states);
            self.prover.max_states = self.prover.max_states.max(max_states);
            let better = self
                .prover
                .prove(episode, guesses.best_worth().just_above(), max_states);
            ceiling = ceiling.min(better.finished.max(better.unfinished));
            if let Some(rest) = better.best {
                guesses.consider(&self.prover.steps_of(episode, rest));
            }
        }
        if ceiling > guesses.best_worth() {
            guesses.vary(budget.iterations);
        }
        Answer {
            rest: guesses.into_best(),
            ceiling,
        }
    }
}

/// Whether some play reaches the task's goal within `max_steps`. `None` if the planner cannot tell
/// within the budget.
pub fn can_finish(task: &Task, max_steps: u32, budget: Budget) -> Option<bool> {
    match PlanFinder::new(task, &task.initial_state(), max_steps).first(budget.states) {
        Route::Found(_) => Some(true),
        Route::Impossible => Some(false),
        Route::Unknown => None,
    }
}
