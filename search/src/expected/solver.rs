//! A player who searches the graph without the step limit first, and with it where that matters.

use super::forecast::Decider;
use super::graph::{Graph, NodeId};
use crate::Generator;
use crate::exact::TooManyStates;
use crate::guided::{Ceiling, Review};
use crate::simulator::{Episode, RewardGame, Utility};
use questlab_task::{OpId, State};
use std::collections::HashMap;

/// Bounds that are within this share of each other have met.
const PRECISION: f64 = 1e-12;
/// Expected utilities that are within this share of each other are equal.
const TIE: f64 = 1e-9;
/// The budget of the bounds is this share of the search's, and at most so many states.
const NODES_PER_BOUND_STATE: usize = 25;
const MAX_BOUND_STATES: usize = 200_000;
/// A decision that the search has left open gets this share of the spare work, and no less than so much.
const DECISIONS: usize = 32;
const LEAST_WORK: usize = 200;

/// What the best rest of a play is worth, as far as is proved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bracket {
    /// A known policy gets this.
    pub lower: f64,
    /// None gets more.
    pub upper: f64,
}

/// It keeps its graphs, so later questions are cheap.
pub struct Solver<'g> {
    game: RewardGame<'g>,
    budget: usize,
    /// What is left for all further questions and decisions. It bounds the memory.
    spare: usize,
    /// `None` if the utility has no bound without the step limit.
    unlimited: Option<Graph<'g>>,
    limited: Option<Graph<'g>>,
    decisions: HashMap<(State, u32), Vec<OpId>>,
}

impl Bracket {
    /// Whether a value is as good as any, up to rounding.
    pub fn is_reached_by(self, value: f64) -> bool {
        value.is_finite() && value >= self.upper - TIE * value.abs().max(1.0)
    }

    fn is_closed(self) -> bool {
        self.is_reached_by(self.lower)
    }

    fn ties_or_beats(self, best: f64) -> bool {
        Self {
            upper: best,
            ..self
        }
        .is_closed()
    }

    fn is_below(self, best: f64) -> bool {
        self.upper.is_finite()
            && !Self {
                upper: best,
                ..self
            }
            .is_reached_by(self.upper)
    }
}

fn ceiling(game: RewardGame<'_>, budget: usize) -> Option<Ceiling<'_>> {
    Ceiling::new(
        game,
        (budget / NODES_PER_BOUND_STATE).clamp(2_000, MAX_BOUND_STATES),
    )
}

impl<'g> Solver<'g> {
    /// `budget` is about the most nodes for its own play. All that follows gets as many again.
    pub fn new(game: RewardGame<'g>, budget: usize) -> Self {
        let unlimited = ceiling(game, budget).map(|ceiling| Graph::new(game, false, Some(ceiling)));
        Self {
            game,
            budget,
            spare: budget.saturating_mul(2),
            unlimited,
            limited: None,
            decisions: HashMap::new(),
        }
    }

    /// What the best policy is worth from the start.
    pub fn solve(&mut self) -> Bracket {
        let start = self.game.start();
        let rest = self
            .search(&start.state, self.game.max_steps(), self.budget)
            .0;
        Bracket {
            lower: start.earned + rest.lower,
            upper: start.earned + rest.upper,
        }
    }

    /// With whether the node to act by counts steps, and that node.
    fn search(&mut self, state: &State, steps_left: u32, work: usize) -> (Bracket, bool, NodeId) {
        let mut work = work.min(self.spare).max(LEAST_WORK);
        let mut ask = |graph: &mut Graph<'g>| {
            let before = graph.work();
            let node = graph.node_for(state, steps_left);
            let has_ended = graph.solve(node, PRECISION, work);
            work = work.saturating_sub(graph.work() - before);
            self.spare = self.spare.saturating_sub(graph.work() - before);
            let [lower, upper] = graph.bounds(node, steps_left);
            (Bracket { lower, upper }, node, has_ended)
        };
        let first = self.unlimited.as_mut().map(&mut ask);
        if let Some((bracket, node, _)) =
            first.filter(|&(bracket, _, has_ended)| bracket.is_closed() || !has_ended)
        {
            return (bracket, false, node);
        }
        let make = || {
            Graph::new(
                self.game,
                true,
                first.and_then(|_| ceiling(self.game, self.budget)),
            )
        };
        let (second, node, _) = ask(self.limited.get_or_insert_with(make));
        match first {
            None => (second, true, node),
            Some((first, first_node, _)) => {
                let both = Bracket {
                    lower: first.lower.max(second.lower),
                    upper: first.upper.min(second.upper),
                };
                // A policy that the limit seldom cuts short beats one that was barely searched.
                if both.is_reached_by(second.lower) {
                    (both, true, node)
                } else {
                    (both, false, first_node)
                }
            }
        }
    }

    fn rest(&mut self, episode: &Episode<State>, work: usize) -> Bracket {
        if self.game.is_stopped(episode) {
            let value = self.game.utility().for_end(&episode.state);
            return Bracket {
                lower: value,
                upper: value,
            };
        }
        self.search(&episode.state, self.game.steps_left(episode), work)
            .0
    }

    /// Of a step and the best rest after it.
    fn after(&mut self, episode: &Episode<State>, op: OpId, work: usize) -> Bracket {
        let task = self.game.world();
        let mut total = Bracket {
            lower: 0.0,
            upper: 0.0,
        };
        for outcome in task.outcomes(op) {
            let mut next = episode.clone();
            next.earned = 0.0;
            self.game.step(&mut next, outcome);
            let rest = self.rest(&next, work);
            let chance = task
                .probability(outcome)
                .expect("the task has probabilities");
            total.lower += chance * (next.earned + rest.lower);
            total.upper += chance * (next.earned + rest.upper);
        }
        total
    }

    /// Whether each step of a trace, which must be playable, loses no expected utility. Each question gets `work`.
    pub fn review(&mut self, trace: &[OpId], work: usize) -> Review {
        let mut review = Review {
            agrees: vec![false; trace.len()],
            is_proved: vec![false; trace.len()],
            is_exact: false,
        };
        self.settle(trace, work, &mut review, true);
        review
    }

    /// Asks again about the steps for which a review has no proof. Only with `takes_guesses` does it replace an
    /// answer by one that has no proof either.
    pub fn settle(
        &mut self,
        trace: &[OpId],
        work: usize,
        review: &mut Review,
        takes_guesses: bool,
    ) {
        let mut choices = Vec::new();
        // Late positions first, since their proofs serve the earlier ones.
        for (position, &op) in trace.iter().enumerate().rev() {
            if review.is_proved[position] {
                continue;
            }
            let episode = self.game.replay(&trace[..position]);
            self.game
                .world()
                .choices(episode.state.view(), &mut choices);
            let (agrees, is_proved) = if choices.len() == 1 {
                (true, true)
            } else {
                let taken = self.after(&episode, op, work);
                let best = self.rest(&episode, work);
                (
                    taken.ties_or_beats(best.lower),
                    taken.ties_or_beats(best.upper) || taken.is_below(best.lower),
                )
            };
            if is_proved || takes_guesses {
                review.agrees[position] = agrees;
                review.is_proved[position] = is_proved;
            }
        }
        review.is_exact = !review.is_proved.contains(&false);
    }

    /// For each position along a playable `history`, the last included, every step that is proved to lose no
    /// expected utility, by its first outcome.
    pub fn optimal_actions(&mut self, history: &[OpId]) -> Result<Vec<Vec<OpId>>, TooManyStates> {
        let at = |position: usize| {
            let episode = self.game.replay(&history[..position]);
            let mut choices = Vec::new();
            if !self.game.is_stopped(&episode) {
                self.game
                    .world()
                    .choices(episode.state.view(), &mut choices);
            }
            let best = self.rest(&episode, self.budget);
            let mut optimal = Vec::new();
            for op in choices {
                match self.after(&episode, op, self.budget) {
                    taken if taken.ties_or_beats(best.upper) => optimal.push(op),
                    taken if taken.is_below(best.lower) => {}
                    _ => return Err(TooManyStates),
                }
            }
            Ok(optimal)
        };
        (0..=history.len()).map(at).collect()
    }
}

impl Decider for Solver<'_> {
    fn is_random(&self) -> bool {
        false
    }

    fn decide(&mut self, state: &State, steps_left: u32, _: &mut Generator) -> Vec<OpId> {
        let key = (state.clone(), steps_left);
        if let Some(known) = self.decisions.get(&key) {
            return known.clone();
        }
        let (_, counts_steps, node) = self.search(state, steps_left, self.spare / DECISIONS);
        let graph = if counts_steps {
            &mut self.limited
        } else {
            &mut self.unlimited
        };
        let mut route = graph.as_mut().expect("it was searched").route(node);
        if route.is_empty() {
            // There is nothing to do but to pass the time.
            self.game.world().choices(state.view(), &mut route);
            route.truncate(1);
        }
        self.decisions.insert(key, route.clone());
        route
    }
}
