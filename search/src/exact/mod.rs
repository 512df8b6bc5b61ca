//! The best play of a game, with proof.
//!
//! `bound` solves a small abstraction of the game exactly. Its values never fall below the true
//! ones, so A* on the real game, guided by them, is exact too. Where they are right, which is
//! nearly everywhere, it walks straight to the end.

mod bound;

use crate::simulator::{Episode, Game, Utility};
use crate::worth::Worth;
use crate::{Registry, StateId};
use bound::Bound;
pub use bound::TooManyStates;
use questlab_task::{OpId, Projection, State, Task};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How a state was best reached in a given number of steps.
#[derive(Clone, Copy)]
struct Arrival {
    earned: Worth,
    from: Option<(StateId, OpId)>,
}

/// Ordered by total, then deepest first, then oldest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    total: Worth,
    is_over: bool,
    earned_steps: i32,
    id: Reverse<StateId>,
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
        Self { positions: Registry::new(task.key_words() + 1), rests: Vec::new() }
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
        Ok(Self { game, bound: Bound::new(game, projection, max_states)?, max_states })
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
        let first = positions.insert(&position(task, start)).0;
        let mut arrivals = vec![Arrival { earned: Worth::ZERO, from: None }];
        let entry = |id, earned: Worth, rest, is_over| Entry {
            total: earned + rest,
            is_over,
            earned_steps: earned.steps,
            id: Reverse(id),
        };
        let mut open = BinaryHeap::from([entry(first, Worth::ZERO, Worth::ZERO, false)]);
        let mut current = start.clone();
        let mut next = start.clone();
        let mut options = Vec::new();
        loop {
            let Entry { total, is_over, id: Reverse(mut id), .. } =
                open.pop().expect("every episode ends");
            if is_over {
                while let Some((parent, op)) = arrivals[id.index()].from {
                    if memo.positions.insert(positions.key(parent)).1 {
                        memo.rests.push((total - arrivals[parent.index()].earned, op));
                    }
                    id = parent;
                }
                return Ok(total);
            }
            if self.game.is_cancelled() {
                return Err(TooManyStates);
            }
            let earned = arrivals[id.index()].earned;
            if let Some(solved) = memo.positions.find(positions.key(id)) {
                open.push(entry(id, earned, memo.rests[solved.index()].0, true));
                continue;
            }
            task.restore(&positions.key(id)[..task.key_words()], &mut current.state);
            current.steps = start.steps + earned.steps as u32;
            self.game.options(&current, &mut options);
            if options.is_empty() {
                let at_end = Worth::new(self.game.utility().for_end(&current.state), 0);
                open.push(entry(id, earned, at_end, true));
            }
            for &op in &options {
                next.clone_from(&current);
                let earned = earned + self.game.step_worth(&mut next, op);
                let arrival = Arrival { earned, from: Some((id, op)) };
                let (child, _) = positions.insert(&position(task, &next));
                match arrivals.get_mut(child.index()) {
                    Some(known) if known.earned >= arrival.earned => continue,
                    Some(known) => *known = arrival,
                    None if child.index() >= self.max_states => return Err(TooManyStates),
                    None => arrivals.push(arrival),
                }
                open.push(entry(child, earned, self.bound.at(self.game, &next), false));
            }
        }
    }
}
