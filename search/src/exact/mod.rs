//! The best play of a game, with proof.
//!
//! `bound` solves a small abstraction of the game exactly. Its values never fall below the true
//! ones, so A* on the real game, guided by them, is exact too. Where they are right, which is
//! nearly everywhere, it walks straight to the end.

mod bound;

use crate::simulator::{Episode, Game, Trace, Utility};
use crate::worth::Worth;
use crate::{Registry, StateId};
use bound::Bound;
use questlab_pddl::task::Projection;
use questlab_pddl::{OpId, State, Task};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The search needed more states than it was allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TooManyStates;

/// How a state was best reached in a given number of steps.
#[derive(Clone, Copy)]
struct Arrival {
    earned: Worth,
    from: Option<(StateId, OpId)>,
}

/// Ordered by promise, then deepest first, then oldest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    promise: Worth,
    is_over: bool,
    earned_steps: i32,
    id: Reverse<StateId>,
}

/// An exact solver for one game. Utilities that differ by less than 1e-9 are equal.
pub struct Exact<'g, U> {
    game: Game<'g, Task, U>,
    bound: Bound,
    max_states: usize,
}

impl<'g, U: Utility<Task>> Exact<'g, U> {
    /// Solves the abstraction. `projection` must decide all that the utility reads.
    pub fn new(
        game: Game<'g, Task, U>,
        projection: Projection,
        max_states: usize,
    ) -> Result<Self, TooManyStates> {
        Ok(Self { game, bound: Bound::new(game, projection, max_states)?, max_states })
    }

    /// A best play from the start, and among those a shortest.
    pub fn play(&self) -> Result<Trace<OpId>, TooManyStates> {
        let (_, actions) = self.search(&self.game.start())?;
        Ok(Trace { utility: self.game.score(&self.game.replay(&actions)), actions })
    }

    /// Every action with which an episode can go on and lose no utility, lowest id first.
    pub fn optimal_actions(&self, episode: &Episode<State>) -> Result<Vec<OpId>, TooManyStates> {
        let (mut options, mut optimal) = (Vec::new(), Vec::new());
        self.game.options(episode, &mut options);
        let (best, _) = self.search(episode)?;
        for op in options {
            let mut next = episode.clone();
            let reward = self.step(&mut next, op);
            let is_enough = |rest: Worth| (reward + rest).utility >= best.utility;
            if is_enough(self.bound.at(self.game, &next)) && is_enough(self.search(&next)?.0) {
                optimal.push(op);
            }
        }
        Ok(optimal)
    }

    fn step(&self, episode: &mut Episode<State>, op: OpId) -> Worth {
        episode.earned = 0.0;
        self.game.step(episode, op);
        Worth::new(episode.earned, 1)
    }

    /// A* over pairs of a state and a number of steps.
    fn search(&self, start: &Episode<State>) -> Result<(Worth, Vec<OpId>), TooManyStates> {
        let (task, words) = (self.game.world(), self.game.world().key_words());
        let (mut registry, mut key) = (Registry::new(words + 1), vec![0; words + 1]);
        let (mut arrivals, mut open) = (Vec::<Arrival>::new(), BinaryHeap::new());
        let (mut current, mut next, mut options) = (start.clone(), start.clone(), Vec::new());
        let mut reach = |episode: &Episode<State>, registry: &mut Registry| {
            task.write_key(episode.state.view(), &mut key[..words]);
            key[words] = episode.steps.into();
            registry.insert(&key)
        };
        let entry = |id, earned: Worth, rest, is_over| Entry {
            promise: earned + rest,
            is_over,
            earned_steps: earned.steps,
            id: Reverse(id),
        };
        let (first, nothing) = (reach(start, &mut registry).0, Worth::new(0.0, 0));
        arrivals.push(Arrival { earned: nothing, from: None });
        open.push(entry(first, nothing, nothing, false));
        loop {
            let Entry { promise, is_over, id: Reverse(id), .. } =
                open.pop().expect("every episode ends");
            if is_over {
                let back = |&(id, _): &(StateId, OpId)| arrivals[id.index()].from;
                let path = std::iter::successors(arrivals[id.index()].from, back);
                let mut actions: Vec<_> = path.map(|(_, op)| op).collect();
                actions.reverse();
                return Ok((promise, actions));
            }
            let earned = arrivals[id.index()].earned;
            task.restore(&registry.key(id)[..words], &mut current.state);
            current.steps = start.steps + earned.steps as u32;
            self.game.options(&current, &mut options);
            if options.is_empty() {
                let at_end = Worth::new(self.game.utility().for_end(&current.state), 0);
                open.push(entry(id, earned, at_end, true));
            }
            for &op in &options {
                next.clone_from(&current);
                let arrival =
                    Arrival { earned: earned + self.step(&mut next, op), from: Some((id, op)) };
                let (child, _) = reach(&next, &mut registry);
                match arrivals.get_mut(child.index()) {
                    Some(known) if known.earned >= arrival.earned => continue,
                    Some(known) => *known = arrival,
                    None if child.index() >= self.max_states => return Err(TooManyStates),
                    None => arrivals.push(arrival),
                }
                open.push(entry(child, arrival.earned, self.bound.at(self.game, &next), false));
            }
        }
    }
}
