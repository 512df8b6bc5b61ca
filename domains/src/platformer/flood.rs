//! Every body that any keys can bring about, enemies aside. It finds the rare moves that no pattern
//! makes, and when it finds none, that proves a level lost.

use super::body::{Body, Input};
use super::grid::{Cell, Grid};
use std::collections::{HashMap, VecDeque};

#[derive(Default)]
pub(super) struct Flood {
    /// How each body was first reached. A place that was added has nothing.
    causes: HashMap<Body, Option<(Body, Input)>>,
    pending: VecDeque<Body>,
    /// The keys that have been tried from the first of those.
    tried: usize,
}

pub(super) const KEYS: [Input; 6] = [
    Input {
        direction: 1,
        jump: false,
    },
    Input {
        direction: 1,
        jump: true,
    },
    Input {
        direction: 0,
        jump: false,
    },
    Input {
        direction: 0,
        jump: true,
    },
    Input {
        direction: -1,
        jump: false,
    },
    Input {
        direction: -1,
        jump: true,
    },
];

impl Flood {
    /// Goes on from this place too, unless it did already.
    pub(super) fn add(&mut self, place: Cell) {
        let body = Body::standing_at(place);
        if self.causes.insert(body, None).is_none() {
            self.pending.push_back(body);
        }
    }

    /// The next keys that lead from a place that was added to one that was not, or to the goal.
    pub(super) fn next_way_out(&mut self, grid: &Grid) -> Option<(Cell, Vec<Input>)> {
        while let Some(&from) = self.pending.front() {
            let Some(&input) = KEYS.get(self.tried) else {
                self.pending.pop_front();
                self.tried = 0;
                continue;
            };
            self.tried += 1;
            let mut body = from;
            body.step(grid, input);
            if body.is_lost(grid) || self.causes.contains_key(&body) {
                continue;
            }
            let rests = body == Body::standing_at(body.cell()) && grid.is_standing(body.cell());
            if rests || body.is_at_goal(grid) {
                return Some(self.keys_to(from, input));
            }
            self.causes.insert(body, Some((from, input)));
            self.pending.push_back(body);
        }
        None
    }

    fn keys_to(&self, mut body: Body, last: Input) -> (Cell, Vec<Input>) {
        let mut inputs = vec![last];
        while let Some((before, input)) = self.causes[&body] {
            inputs.push(input);
            body = before;
        }
        inputs.reverse();
        (body.cell(), inputs)
    }
}
