//! The orders in which a chart takes up its items.

use questlab_pddl::hierarchy::progression::Progression;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

/// Which goes first among the items with the most initial tasks done, and then the fewest open goals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// The newest, in the order that the author wrote the methods and the facts.
    DepthFirst,
    /// The oldest, which finds the way through a task that may wander off.
    BreadthFirst,
}

/// Lower goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    done: Reverse<u32>,
    open_goals: u32,
    age: i64,
    item: u32,
}

pub(super) struct Order {
    style: Style,
    queue: BinaryHeap<Reverse<Rank>>,
    /// For each item, the initial tasks that were done when it was reached.
    done: Vec<u32>,
    open_goals: HashMap<u32, u32>,
    /// The item that is being taken up, and how many have been.
    current: usize,
    turn: i64,
}

impl Order {
    pub(super) fn new(style: Style) -> Self {
        Self {
            style,
            queue: BinaryHeap::new(),
            done: Vec::new(),
            open_goals: HashMap::new(),
            current: 0,
            turn: 0,
        }
    }

    /// Items are numbered from 0 as they come. `before` is the one before it in its method.
    pub(super) fn push(
        &mut self,
        moves: &Progression<'_>,
        state: u32,
        before: Option<usize>,
        is_initial: bool,
    ) {
        let item = self.done.len() as u32;
        let done = self
            .done
            .get(before.unwrap_or(self.current))
            .map_or(0, |done| done + u32::from(is_initial));
        self.done.push(done);
        let open_goals =
            *self.open_goals.entry(state).or_insert_with(|| moves.open_goals(state) as u32);
        let age = if self.style == Style::DepthFirst { -self.turn } else { 0 };
        self.queue.push(Reverse(Rank { done: Reverse(done), open_goals, age, item }));
    }

    pub(super) fn pop(&mut self) -> Option<u32> {
        let Reverse(Rank { item, .. }) = self.queue.pop()?;
        self.current = item as usize;
        self.turn += 1;
        Some(item)
    }
}
