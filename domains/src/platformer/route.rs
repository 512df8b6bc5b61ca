//! The route of a player who minds risk more than time.

use super::grid::{Cell, Tile};
use super::moves::Move;
use super::network::Network;
use indexmap::IndexSet;
use questlab_pddl::{Diagnostic, Error};
use questlab_search::StateId;
use questlab_search::best_first::{Frontier, Graph, best_first};
use std::ops::ControlFlow;

/// It goes so many ticks further to lower its risk by a thousandth.
const TICKS_PER_RISK: u64 = 2;
/// More than any risk.
const MISSED_COIN: u64 = 10_000;

struct Places<'n> {
    /// In the order of the places that they leave.
    moves: &'n [Move],
    wanted_coins: Vec<Cell>,
    /// `None` is the goal.
    met: IndexSet<Option<Cell>>,
}

impl Places<'_> {
    fn cost_of(&self, one: &Move) -> u64 {
        let passed = one.from[0] + 1..=one.to.map_or(i32::MAX, |to| to[0]);
        let is_missed = |coin: &&Cell| passed.contains(&coin[0]) && !one.coins.contains(coin);
        let missed = self.wanted_coins.iter().filter(is_missed).count() as u64;
        u64::from(one.ticks) + TICKS_PER_RISK * u64::from(one.risk) + MISSED_COIN * missed
    }
}

/// An edge is the position of a move. Of two ways that cost the same, the earlier move wins.
impl Graph for Places<'_> {
    type Edge = usize;
    type Cost = (u64, usize);
    type Priority = (u64, Option<Cell>);
    type Answer = Vec<usize>;

    fn expand(
        &mut self,
        node: StateId,
        (cost, place): Self::Priority,
        frontier: &mut Frontier<Self>,
    ) -> ControlFlow<Vec<usize>> {
        let Some(place) = place else {
            return ControlFlow::Break(frontier.path_to(node));
        };
        let first = self.moves.partition_point(|one| one.from < place);
        let leaving = self.moves[first..]
            .iter()
            .take_while(|one| one.from == place);
        for (position, one) in (first..).zip(leaving) {
            let next = StateId::new(self.met.insert_full(one.to).0);
            let cost = cost + self.cost_of(one);
            if frontier.reach(next, (cost, position), node, position) {
                frontier.push(next, (cost, one.to));
            }
        }
        ControlFlow::Continue(())
    }
}

impl Network<'_> {
    /// The moves to the goal. If it `wants_coins`, it avoids passing one by.
    pub(super) fn safe_route(&self, wants_coins: bool) -> Result<Vec<&Move>, Error> {
        let wanted_coins = self
            .map
            .grid
            .cells_of(Tile::Coin)
            .filter(|_| wants_coins)
            .collect();
        let start = Some(self.map.start);
        let mut places = Places {
            moves: &self.moves,
            wanted_coins,
            met: [start].into(),
        };
        let Some(route) = best_first(&mut places, (0, 0), (0, start)) else {
            let cause = self
                .impasse
                .map(|impasse| impasse.cause())
                .unwrap_or_default();
            return Err(Diagnostic::error(cause)
                .with_code("unwinnable-level")
                .into());
        };
        Ok(route
            .into_iter()
            .map(|position| &self.moves[position])
            .collect())
    }
}
