//! The orders in which a chart takes up its items.

use super::guide::Guide;
use super::progression::Progression;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

/// Which goes first among the items with the most initial tasks done, and then the nearest to the goal.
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
    distance: u32,
    age: i64,
    item: u32,
}

pub(super) struct Order<'t> {
    style: Style,
    /// Without one, a state's distance is its open goals.
    guide: Option<Guide<'t>>,
    /// The guide's, since this was last taken.
    pub(super) effort: u64,
    queue: BinaryHeap<Reverse<Rank>>,
    /// For each item, the initial tasks that were done when it was reached.
    done: Vec<u32>,
    /// By state and initial tasks done.
    distances: HashMap<(u32, u32), u32>,
    /// The item that is being taken up, and how many have been.
    current: usize,
    turn: i64,
}

impl<'t> Order<'t> {
    pub(super) fn new(style: Style, guide: Option<Guide<'t>>) -> Self {
        Self {
            style,
            guide,
            effort: 0,
            queue: BinaryHeap::new(),
            done: Vec::new(),
            distances: HashMap::new(),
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
        let done = match before {
            Some(before) => self.done[before] + u32::from(is_initial),
            None if is_initial => 0,
            None => self.done[self.current],
        };
        self.done.push(done);
        let distance =
            *self
                .distances
                .entry((state, done))
                .or_insert_with(|| match &mut self.guide {
                    Some(guide) => {
                        let (steps, effort) = guide.estimate(moves, state, done);
                        self.effort += effort;
                        steps
                    }
                    None => moves.open_goals(state) as u32,
                });
        let age = if self.style == Style::DepthFirst {
            -self.turn
        } else {
            0
        };
        self.queue.push(Reverse(Rank {
            // What the guide sees no way from goes last, however far it has got.
            done: Reverse(if distance == u32::MAX { 0 } else { done }),
            distance,
            age,
            item,
        }));
    }

    pub(super) fn pop(&mut self) -> Option<u32> {
        let Reverse(Rank { item, .. }) = self.queue.pop()?;
        self.current = item as usize;
        self.turn += 1;
        Some(item)
    }
}
