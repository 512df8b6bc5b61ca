//! The best play of a game, with proof.
//!
//! `bound` solves a small abstraction of the game exactly. Its values never fall below the true
//! ones, so A* on the real game, guided by them, is exact too. Where they are right, which is
//! nearly everywhere, it walks straight to the end.

mod bound;

use crate::best_first::{Frontier, Graph, best_first};
use crate::simulator::{Episode, Game, Utility};
use crate::worth::Worth;
use crate::{Registry, StateId};
use bound::Bound;
pub use bound::TooManyStates;
use questlab_task::{OpId, Projection, State, Task};
use std::cmp::Reverse;
use std::ops::ControlFlow;

/// The highest goes first: by the bound on the total, then a finished play, then the deepest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    total: Worth,
    is_over: bool,
    steps: i32,
}

impl Rank {
    fn of(earned: Worth, rest: Worth, is_over: bool) -> Reverse<Self> {
        Reverse(Self {
            total: earned + rest,
            is_over,
            steps: earned.steps,
        })
    }
}

/// The positions that earlier searches have solved, so that a question about each step of a long
/// trace does not search to its end.
pub(crate) struct Memo {
    positions: Registry,
    /// For each, what the rest is worth, and its first step.
    rests: Vec<(Worth, OpId)>,
}

impl Memo {
    pub(crate) fn new(task: &Task) -> Self {
        Self {
            positions: Registry::new(task.key_words() + 1),
            rests: Vec::new(),
        }
    }
}

/// The key of an episode's state, and then its number of steps.
fn position(task: &Task, episode: &Episode<State>) -> Vec<u64> {
    let mut key = vec![episode.steps.into(); task.key_words() + 1];
    task.write_key(episode.state.view(), &mut key[..task.key_words()]);
    key
}

/// An exact solver for one game. Utilities that differ by less than 1e-9 are equal.
pub(crate) struct Exact<'g, U> {
    game: Game<'g, Task, U>,
    bound: Bound,
    max_states: usize,
}

impl<'g, U: Utility<Task>> Exact<'g, U> {
    /// Solves the abstraction. `projection` must decide all that the utility reads.
    pub(crate) fn new(
        game: Game<'g, Task, U>,
        projection: Projection,
        max_states: usize,
    ) -> Result<Self, TooManyStates> {
        Ok(Self {
            game,
            bound: Bound::new(game, projection, max_states)?,
            max_states,
        })
    }

    /// What the best rest of an episode is worth, if that is `floor` or more.
    pub(crate) fn rest(
        &self,
        episode: &Episode<State>,
        floor: Worth,
        memo: &mut Memo,
    ) -> Result<Option<Worth>, TooManyStates> {
        let ceiling = self.bound.at(self.game, episode);
        if ceiling < floor {
            Ok(None)
        } else if self.bound.is_exact() {
            Ok(Some(ceiling))
        } else {
            Ok(Some(self.search(episode, memo)?).filter(|&worth| worth >= floor))
        }
    }

    /// The steps of a best rest, once [`Self::rest`] has given its worth.
    pub(crate) fn steps_from(&self, episode: &Episode<State>, memo: &Memo) -> Vec<OpId> {
        let mut episode = episode.clone();
        let mut steps = Vec::new();
        while let Some(op) = self.next_step(&episode, memo) {
            self.game.step(&mut episode, op);
            steps.push(op);
        }
        steps
    }

    fn next_step(&self, episode: &Episode<State>, memo: &Memo) -> Option<OpId> {
        if !self.bound.is_exact() {
            let id = memo.positions.find(&position(self.game.world(), episode))?;
            return Some(memo.rests[id.index()].1);
        }
        let mut options = Vec::new();
        self.game.options(episode, &mut options);
        options.into_iter().rev().max_by_key(|&op| {
            let mut next = episode.clone();
            self.game.step_worth(&mut next, op) + self.bound.at(self.game, &next)
        })
    }

    /// A* over positions. It stops early at one that `memo` has solved, and adds those on its path.
    fn search(&self, start: &Episode<State>, memo: &mut Memo) -> Result<Worth, TooManyStates> {
        let task = self.game.world();
        let mut positions = Registry::new(task.key_words() + 1);
        positions.insert(&position(task, start));
        let mut graph = Positions {
            exact: self,
            memo,
            positions,
            first_step: start.steps,
            current: start.clone(),
            next: start.clone(),
            options: Vec::new(),
        };
        let first = Rank::of(Worth::ZERO, Worth::ZERO, false);
        best_first(&mut graph, Reverse(Worth::ZERO), first).expect("every episode ends")
    }
}

/// The positions of one search. A path costs the less the more it has earned.
struct Positions<'s, 'g, U> {
    exact: &'s Exact<'g, U>,
    memo: &'s mut Memo,
    positions: Registry,
    first_step: u32,
    current: Episode<State>,
    next: Episode<State>,
    options: Vec<OpId>,
}

impl<U: Utility<Task>> Graph for Positions<'_, '_, U> {
    type Edge = OpId;
    type Cost = Reverse<Worth>;
    type Priority = Reverse<Rank>;
    type Answer = Result<Worth, TooManyStates>;

    fn expand(
        &mut self,
        node: StateId,
        Reverse(rank): Reverse<Rank>,
        frontier: &mut Frontier<Self>,
    ) -> ControlFlow<Self::Answer> {
        let Self {
            exact,
            memo,
            positions,
            current,
            next,
            options,
            ..
        } = self;
        let game = exact.game;
        let task = game.world();
        let earned_at = |node| frontier.cost(node).expect("it has been reached").0;
        if rank.is_over {
            for (parent, op) in frontier.way_back(node) {
                if memo.positions.insert(positions.key(parent)).1 {
                    memo.rests.push((rank.total - earned_at(parent), op));
                }
            }
            return ControlFlow::Break(Ok(rank.total));
        } else if game.is_cancelled() {
            return ControlFlow::Break(Err(TooManyStates));
        }
        let earned = earned_at(node);
        // A finished play waits too, since an open one may still turn out better.
        if let Some(solved) = memo.positions.find(positions.key(node)) {
            frontier.push(node, Rank::of(earned, memo.rests[solved.index()].0, true));
            return ControlFlow::Continue(());
        }
        task.restore(&positions.key(node)[..task.key_words()], &mut current.state);
        current.steps = self.first_step + earned.steps as u32;
        game.options(current, options);
        if options.is_empty() {
            let at_end = Worth::new(game.utility().for_end(&current.state), 0);
            frontier.push(node, Rank::of(earned, at_end, true));
        }
        for &op in options.iter() {
            next.clone_from(current);
            let earned = earned + game.step_worth(next, op);
            let (child, is_new) = positions.insert(&position(task, next));
            if is_new && child.index() >= exact.max_states {
                return ControlFlow::Break(Err(TooManyStates));
            } else if frontier.reach(child, Reverse(earned), node, op) {
                frontier.push(child, Rank::of(earned, exact.bound.at(game, next), false));
            }
        }
        ControlFlow::Continue(())
    }
}
