//! The route of a player who minds risk more than time.

use super::grid::{Cell, Tile};
use super::moves::Move;
use super::network::Network;
use questlab_pddl::{Diagnostic, Error};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

/// It goes so many ticks further to lower its risk by a thousandth.
const TICKS_PER_RISK: u64 = 2;
/// More than any risk.
const MISSED_COIN: u64 = 10_000;

impl Network<'_> {
    /// The moves to the goal. If it `wants_coins`, it avoids passing one by.
    pub(super) fn safe_route(&self, wants_coins: bool) -> Result<Vec<&Move>, Error> {
        let coins: Vec<_> = self.map.grid.cells_of(Tile::Coin).filter(|_| wants_coins).collect();
        let cost_of = |one: &Move| {
            let passed = one.from[0] + 1..=one.to.map_or(i32::MAX, |to| to[0]);
            let missed =
                coins.iter().filter(|coin| passed.contains(&coin[0]) && !one.coins.contains(coin));
            u64::from(one.ticks)
                + TICKS_PER_RISK * u64::from(one.risk)
                + MISSED_COIN * missed.count() as u64
        };
        // For each place, and for the goal, the position of the move that leads there.
        let mut arrivals = HashMap::<Option<Cell>, Option<usize>>::new();
        let mut open = BinaryHeap::from([Reverse((0, Some(self.map.start), None))]);
        while let Some(Reverse((cost, place, by))) = open.pop() {
            if arrivals.contains_key(&place) {
                continue;
            }
            arrivals.insert(place, by);
            let Some(place) = place else { break };
            let first = self.moves.partition_point(|one| one.from < place);
            for (one, at) in
                self.moves[first..].iter().zip(first..).take_while(|(one, _)| one.from == place)
            {
                open.push(Reverse((cost + cost_of(one), one.to, Some(at))));
            }
        }
        let Some(&last) = arrivals.get(&None) else {
            let cause = self.impasse.map(|impasse| impasse.cause()).unwrap_or_default();
            return Err(Diagnostic::error(cause).with_code("unwinnable-level").into());
        };
        let before = |&at: &usize| arrivals[&Some(self.moves[at].from)];
        let mut route: Vec<_> =
            std::iter::successors(last, before).map(|at| &self.moves[at]).collect();
        route.reverse();
        Ok(route)
    }
}
