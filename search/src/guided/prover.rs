//! Proofs of what the rest of an episode is worth.
//!
//! It finds the best finished play, and shows by a bound that no unfinished one is better. Where
//! that fails, since the end does not pay or a loop does, it falls back on [`Exact`]'s table of
//! all states and step counts.

use super::astar::{BestPlay, Search, Solved};
use super::bound::Bound;
use super::ladder::{ENTRIES_PER_STATE, Ladder};
use super::pickups::{Pickup, pickups};
use super::scoring::{Plays, Scoring};
use crate::exact::{Exact, Memo};
use crate::simulator::{Episode, Reward, RewardGame, Rewards, Utility};
use crate::worth::Worth;
use crate::{Registry, StateId};
use questlab_task::{OpId, QueryInstance, State};
use std::sync::Arc;

/// So many states are quicker to list than to bound.
const FEW_STATES: usize = 5_000;

/// A way to play the rest of an episode.
#[derive(Clone)]
pub(super) struct Rest {
    pub(super) worth: Worth,
    /// Its first steps. [`Prover::steps_of`] knows the others.
    pub(super) head: Vec<OpId>,
    pub(super) is_in_table: bool,
}

/// What is known of the plays that reach a floor.
pub(super) struct Findings {
    /// The best finished play, or with a proof the best of all.
    pub(super) best: Option<Rest>,
    /// No finished play that was overlooked is worth more. [`Worth::NEVER`] if none was.
    pub(super) finished: Worth,
    /// The same for unfinished plays.
    pub(super) unfinished: Worth,
}

impl Findings {
    fn proved(best: Option<Rest>) -> Self {
        Self {
            best,
            finished: Worth::NEVER,
            unfinished: Worth::NEVER,
        }
    }

    pub(super) fn is_proved(&self) -> bool {
        !self.finished.is_possible() && !self.unfinished.is_possible()
    }
}

pub(super) struct Prover<'g> {
    game: RewardGame<'g>,
    /// The budget of all that it builds to last.
    pub(super) max_states: usize,
    pub(super) finished: Scoring<'g>,
    pub(super) pickups: Vec<Pickup>,
    pub(super) ladder: Ladder,
    solved: Solved,
    pub(super) unfinished: Scoring<'g>,
    rough: Option<Bound>,
    /// For unfinished plays, on the ladder's frame. It is made if `rough` is not enough.
    thorough: Option<Option<Bound>>,
    table: Option<(Exact<'g, Rewards<&'g QueryInstance>>, Memo)>,
    /// The largest budget that the table has outgrown.
    outgrown: usize,
}

impl<'g> Prover<'g> {
    pub(super) fn new(game: RewardGame<'g>, max_states: usize) -> Self {
        let finished = Scoring::new(game, Plays::Finished);
        let unfinished = Scoring::new(game, Plays::Unfinished);
        let is_short = is_kept_small_by_step_limit(game);
        let bound_states = if is_short {
            max_states.min(FEW_STATES)
        } else {
            max_states
        };
        let mut prover = Self {
            game,
            max_states,
            pickups: pickups(&finished),
            ladder: Ladder::new(&finished, bound_states),
            solved: Solved::new(&finished),
            finished,
            rough: Bound::rough(&unfinished, bound_states.saturating_mul(ENTRIES_PER_STATE)),
            unfinished,
            thorough: None,
            table: None,
            outgrown: 0,
        };
        if is_short {
            prover.build_table();
        }
        prover
    }

    /// Looks for the best rest that is worth `floor` or more, by searches of `max_search` states.
    pub(super) fn prove(
        &mut self,
        episode: &Episode<State>,
        floor: Worth,
        max_search: usize,
    ) -> Findings {
        let mut options = Vec::new();
        self.game.options(episode, &mut options);
        if options.is_empty() {
            let worth = Worth::new(self.game.utility().for_end(&episode.state), 0);
            let rest = Rest {
                worth,
                head: Vec::new(),
                is_in_table: false,
            };
            return Findings::proved((worth >= floor).then_some(rest));
        } else if let Some(proved) = self.look_up(episode, floor) {
            return proved;
        }
        let (best, finished) = self.search_finished(episode, floor, max_search);
        let least_better = best.as_ref().map_or(floor, |best| best.worth.just_above());
        let unfinished = self.unfinished_ceiling(episode, least_better, finished);
        let needs_table = unfinished > finished || finished == Worth::UNBOUNDED;
        if needs_table
            && self.build_table()
            && let Some(proved) = self.look_up(episode, floor)
        {
            return proved;
        }
        let ceiling = self.crude_ceiling(episode);
        Findings {
            best,
            finished: finished.min(ceiling),
            unfinished: unfinished.min(ceiling),
        }
    }

    /// The best finished play, or else a bound on them.
    fn search_finished(
        &mut self,
        episode: &Episode<State>,
        floor: Worth,
        max_search: usize,
    ) -> (Option<Rest>, Worth) {
        let counted = self.finished.counted(&episode.state);
        let steps_left = self.game.steps_left(episode);
        let mut ceiling = Worth::UNBOUNDED;
        loop {
            let patience = self.ladder.patience(self.max_states);
            let mut limit_binds = false;
            if let Some(bound) = &self.ladder.bound {
                let search = Search {
                    scoring: &self.finished,
                    pickups: &self.pickups,
                    bound,
                    start: &episode.state,
                    steps_left,
                    floor: floor - counted,
                    max_states: patience.unwrap_or(max_search).min(max_search),
                };
                match search.run(&mut self.solved) {
                    BestPlay::Best(worth, head) => {
                        let best = Rest {
                            worth: counted + worth,
                            head,
                            is_in_table: false,
                        };
                        return (Some(best), Worth::NEVER);
                    }
                    BestPlay::Nothing => return (None, Worth::NEVER),
                    BestPlay::OutOfStates {
                        ceiling: most,
                        counted_steps,
                    } => {
                        ceiling = ceiling.min(counted + most);
                        limit_binds = counted_steps;
                    }
                }
            }
            if patience.is_some() {
                self.ladder.climb(&self.finished, self.max_states);
                continue;
            }
            let key = self.finished.key_of(&episode.state);
            let tighten = |bound: &mut Bound| {
                bound.ration(&self.finished, &episode.state)
                    || limit_binds && bound.set_price(&self.finished, &key, steps_left)
            };
            if !self.ladder.bound.as_mut().is_some_and(tighten) {
                return (None, ceiling);
            }
        }
    }

    /// A bound on unfinished plays, or [`Worth::NEVER`] if none reaches `floor`. It does not work
    /// to get below what is `tolerated`.
    fn unfinished_ceiling(
        &mut self,
        episode: &Episode<State>,
        floor: Worth,
        tolerated: Worth,
    ) -> Worth {
        let key = self.unfinished.key_of(&episode.state);
        let counted = self.unfinished.counted(&episode.state);
        let steps_left = self.game.steps_left(episode);
        let under = |bound: &Bound| {
            bound
                .within(&key, &episode.state, steps_left)
                .map_or(Worth::NEVER, |found| counted + found.rest)
        };
        let matters = |ceiling: Worth| ceiling >= floor && ceiling > tolerated;
        let mut ceiling = self.rough.as_ref().map_or(Worth::UNBOUNDED, under);
        let make = || {
            // The operators that matter differ with the scoring, and so do the frame's edges.
            let frame = self
                .ladder
                .frame
                .for_operators(&self.unfinished.causes, self.max_states)?;
            let entries = self.max_states.saturating_mul(ENTRIES_PER_STATE);
            Bound::new(&self.unfinished, Arc::new(frame), entries)
        };
        if matters(ceiling)
            && let Some(bound) = self.thorough.get_or_insert_with(make)
        {
            if matters(under(bound)) {
                bound.ration(&self.unfinished, &episode.state);
            }
            // The bound's own count of steps is low, so the limit binds well before it says so.
            if matters(under(bound)) && 2 * under(bound).steps > steps_left as i32 {
                bound.set_price(&self.unfinished, &key, steps_left);
            }
            ceiling = ceiling.min(under(bound));
        }
        if ceiling >= floor {
            ceiling
        } else {
            Worth::NEVER
        }
    }

    /// The best that it has of the bounds on unfinished plays.
    pub(super) fn unfinished_guide(&self) -> Option<&Bound> {
        self.thorough
            .as_ref()
            .and_then(Option::as_ref)
            .or(self.rough.as_ref())
    }

    /// As if every step could earn every reward.
    fn crude_ceiling(&self, episode: &Episode<State>) -> Worth {
        let rewards = self.game.utility();
        let most = |reward: &Reward<&QueryInstance>| {
            reward
                .gauge
                .constant_value()
                .map_or(f64::INFINITY, |value| (reward.weight * value).max(0.0))
        };
        let running = rewards
            .per_step
            .iter()
            .map(|(reward, _)| reward)
            .chain(&rewards.per_state);
        let best_operator = rewards.per_operator.iter().copied().fold(0.0, f64::max);
        let per_step = best_operator + running.map(most).sum::<f64>();
        let left = f64::from(self.game.steps_left(episode));
        Worth::new(
            left * per_step + rewards.at_end.iter().map(most).sum::<f64>(),
            0,
        )
    }

    /// Whether it made a new table.
    fn build_table(&mut self) -> bool {
        if self.max_states <= self.outgrown {
            return false;
        }
        self.outgrown = self.max_states;
        let projection = self.game.utility().projection(self.game.world());
        let exact = Exact::new(self.game, projection, self.max_states).ok();
        self.table = exact.map(|exact| (exact, Memo::new(self.game.world())));
        self.table.is_some()
    }

    fn look_up(&mut self, episode: &Episode<State>, floor: Worth) -> Option<Findings> {
        let (exact, memo) = self.table.as_mut()?;
        let worth = exact.rest(episode, floor, memo).ok()?;
        Some(Findings::proved(worth.map(|worth| Rest {
            worth,
            head: Vec::new(),
            is_in_table: true,
        })))
    }

    /// All the steps of a rest that it found from this episode.
    pub(super) fn steps_of(&mut self, episode: &Episode<State>, rest: Rest) -> Vec<OpId> {
        if let Some((exact, memo)) = self.table.as_mut().filter(|_| rest.is_in_table) {
            return exact.steps_from(episode, memo);
        }
        let mut episode = episode.clone();
        let mut steps = rest.head;
        for position in 0..rest.worth.steps as usize {
            if position == steps.len() {
                let next = self.solved.next_step(&self.finished.key_of(&episode.state));
                steps.push(next.expect("a search stops early only in a solved state"));
            }
            self.game.step(&mut episode, steps[position]);
        }
        steps
    }
}

/// Whether the world has numbers, and only the step limit keeps it to a few states. Bounds ignore
/// that limit, so they would follow a counter until their budget ends. The table does not.
fn is_kept_small_by_step_limit(game: RewardGame<'_>) -> bool {
    let task = game.world();
    if task.fluent_count() == 0 {
        return false;
    }
    let mut state = task.initial_state();
    let mut states = Registry::new(task.key_words());
    let mut key = vec![0; task.key_words()];
    let mut options = Vec::new();
    task.write_key(state.view(), &mut key);
    states.insert(&key);
    let mut layer = 0..1;
    for _ in 0..game.max_steps() {
        for id in layer.clone().map(StateId::new) {
            task.restore(states.key(id), &mut state);
            task.applicable(state.view(), &mut options);
            for &op in &options {
                task.write_successor_key(state.view(), op, &mut key);
                states.insert(&key);
            }
            if states.count() > FEW_STATES {
                return false;
            }
        }
        layer = layer.end..states.count();
        if layer.is_empty() {
            return false;
        }
    }
    true
}
