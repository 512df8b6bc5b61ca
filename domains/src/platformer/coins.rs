//! The coins that a map's moves let one play take, and a search of all keys for moves that take more.
//!
//! Floors that can all be reached from each other are a *component*. A coin that some move within a
//! component takes is free there: it can be fetched at no cost to any other. Only the rest call for
//! choices, so only they are followed through a flight.

use super::body::{Body, Input};
use super::flood::KEYS;
use super::grid::{Cell, Grid, Tile};
use super::moves::{Move, settle};
use fxhash::FxHashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// The rows above its own that the head of a jumping player touches.
const REACH: i32 = 4;
/// The most bodies in the air that one search keeps: some seconds, and 300 MB.
const MAX_BODIES: usize = 4_000_000;

pub(super) type Coins = BTreeSet<Cell>;

pub(super) struct Component {
    pub(super) places: Vec<Cell>,
    pub(super) free: Coins,
}

/// The components of a map, each before those that it leads to.
pub(super) struct Components {
    pub(super) all: Vec<Component>,
    of_place: HashMap<Cell, usize>,
}

/// The coins that are not too high above every tile to stand on.
pub(super) fn coins_within_reach(grid: &Grid) -> Coins {
    let highest = grid
        .cells()
        .filter(|&cell| grid.is_standing(cell))
        .map(|[_, row]| row)
        .min();
    grid.cells_of(Tile::Coin)
        .filter(|[_, row]| Some(row + REACH) >= highest)
        .collect()
}

impl Components {
    /// `floors` has the first cell of each place's floor.
    pub(super) fn new(grid: &Grid, floors: &BTreeMap<Cell, Cell>, moves: &[Move]) -> Self {
        let mut graph = DiGraphMap::<Cell, ()>::new();
        for &floor in floors.values() {
            graph.add_node(floor);
        }
        for (from, to) in moves.iter().filter_map(|one| Some((one.from, one.to?))) {
            graph.add_edge(floors[&from], floors[&to], ());
        }
        let mut all = Vec::new();
        let mut of_floor = HashMap::new();
        for members in kosaraju_scc(&graph).into_iter().rev() {
            of_floor.extend(members.into_iter().map(|floor| (floor, all.len())));
            all.push(Component {
                places: Vec::new(),
                free: Coins::new(),
            });
        }
        let mut of_place = HashMap::new();
        for (&place, floor) in floors {
            let component = &mut all[of_floor[floor]];
            component.places.push(place);
            component
                .free
                .extend(Some(place).filter(|&place| grid.tile(place) == Tile::Coin));
            of_place.insert(place, of_floor[floor]);
        }
        for one in moves.iter().filter(|one| {
            one.to
                .is_some_and(|to| of_place[&to] == of_place[&one.from])
        }) {
            all[of_place[&one.from]].free.extend(&one.coins);
        }
        Self { all, of_place }
    }

    /// `None` for a place that has not been reached.
    pub(super) fn of(&self, place: Cell) -> Option<usize> {
        self.of_place.get(&place).copied()
    }

    /// The coins of a rich play that wins. It keeps only the richest way into each component, so
    /// there may be a richer one.
    pub(super) fn rich_play(&self, moves: &[Move]) -> Coins {
        let goal = self.all.len();
        let end = |one: &Move| one.to.map_or(goal, |to| self.of_place[&to]);
        let mut exits: Vec<_> = moves
            .iter()
            .filter(|one| end(one) != self.of_place[&one.from])
            .collect();
        exits.sort_by_key(|one| self.of_place[&one.from]);
        let mut taken: Vec<_> = self
            .all
            .iter()
            .map(|component| component.free.clone())
            .collect();
        taken.push(Coins::new());
        for one in exits {
            let mut coins = taken[self.of_place[&one.from]].clone();
            coins.extend(&one.coins);
            coins.extend(
                self.all
                    .get(end(one))
                    .into_iter()
                    .flat_map(|next| &next.free),
            );
            if coins.len() > taken[end(one)].len() {
                taken[end(one)] = coins;
            }
        }
        taken.swap_remove(goal)
    }
}

/// A body, with the coins that are not free and that it has touched since it left the ground.
struct Node {
    body: Body,
    coins: Vec<Cell>,
    cause: Option<(usize, Input)>,
    /// Whether a move ends here.
    has_arrived: bool,
}

/// A breadth-first search of all keys from one component, up to the next landing.
pub(super) struct Flights<'c> {
    grid: &'c Grid,
    places: &'c [Cell],
    pub(super) free: Coins,
    nodes: Vec<Node>,
    /// For each body, its nodes.
    visits: FxHashMap<Body, Vec<usize>>,
    /// The keys that have been tried, over all nodes.
    tried: usize,
}

impl<'c> Flights<'c> {
    pub(super) fn new(grid: &'c Grid, component: &'c Component) -> Self {
        let mut flights = Self {
            grid,
            places: &component.places,
            free: component.free.clone(),
            nodes: Vec::new(),
            visits: FxHashMap::default(),
            tried: 0,
        };
        for &place in &component.places {
            flights.add(Node {
                body: Body::standing_at(place),
                coins: Vec::new(),
                cause: None,
                has_arrived: false,
            });
        }
        flights
    }

    /// False if the body has been there with all of those coins.
    fn add(&mut self, node: Node) -> bool {
        let visits = self.visits.entry(node.body).or_default();
        let has_all = |&known: &usize| {
            node.coins
                .iter()
                .all(|coin| self.nodes[known].coins.contains(coin))
        };
        let is_new = !visits.iter().any(has_all);
        if is_new {
            visits.push(self.nodes.len());
            self.nodes.push(node);
        }
        is_new
    }

    /// Whether it had to stop before it had tried everything.
    pub(super) fn is_cut_short(&self) -> bool {
        self.nodes.len() >= MAX_BODIES
    }

    /// The next keys that take a coin which is not free, or lead out of the component.
    pub(super) fn next(&mut self) -> Option<(Cell, Vec<Input>)> {
        while let Some(from) = self
            .nodes
            .get(self.tried / KEYS.len())
            .filter(|_| !self.is_cut_short())
        {
            let cause = (self.tried / KEYS.len(), KEYS[self.tried % KEYS.len()]);
            self.tried += 1;
            if from.has_arrived {
                continue;
            }
            let mut body = from.body;
            body.step(self.grid, cause.1);
            if body.is_lost(self.grid) {
                continue;
            }
            let touched = body
                .corners()
                .into_iter()
                .filter(|&cell| self.grid.tile(cell) == Tile::Coin);
            let mut coins: Vec<_> = from
                .coins
                .iter()
                .copied()
                .chain(touched)
                .filter(|coin| !self.free.contains(coin))
                .collect();
            coins.sort_unstable();
            coins.dedup();
            let is_won = body.is_at_goal(self.grid);
            let is_at_home = || {
                body.corners()[..2]
                    .iter()
                    .any(|foot| self.places.binary_search(foot).is_ok())
            };
            let has_arrived =
                is_won || body.is_grounded(self.grid) && !(coins.is_empty() && is_at_home());
            if !self.add(Node {
                body,
                coins,
                cause: Some(cause),
                has_arrived,
            }) || !has_arrived
            {
                continue;
            }
            let (start, mut inputs) = self.keys_to(self.nodes.len() - 1);
            if is_won || settle(self.grid, body, &mut inputs).is_some() {
                return Some((start, inputs));
            }
        }
        None
    }

    fn keys_to(&self, mut node: usize) -> (Cell, Vec<Input>) {
        let mut inputs = Vec::new();
        while let Some((before, input)) = self.nodes[node].cause {
            inputs.push(input);
            node = before;
        }
        inputs.reverse();
        (self.nodes[node].body.cell(), inputs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platformer::Map;
    use questlab_pddl::Source;
    use questlab_search::Seed;
    use rand::RngExt;
    use std::collections::HashSet;

    /// The most coins of a play that wins, if `next` gives all that can follow a position.
    fn most_coins<P: Copy + Eq + std::hash::Hash>(
        start: P,
        next: impl Fn(P) -> Vec<(Option<P>, Vec<Cell>)>,
    ) -> Option<usize> {
        let mut seen = HashSet::new();
        let mut open = vec![(start, Coins::new())];
        let mut most = None;
        while let Some((position, taken)) = open.pop() {
            for (after, coins) in next(position) {
                let taken: Coins = taken.iter().copied().chain(coins).collect();
                match after {
                    None => most = most.max(Some(taken.len())),
                    Some(after) if seen.insert((after, taken.clone())) => open.push((after, taken)),
                    Some(_) => {}
                }
            }
        }
        most
    }

    #[test]
    fn moves_take_as_many_coins_as_any_keys() {
        for seed in 0..25 {
            let generator = &mut Seed::new(seed).generator();
            let mut tiles: Vec<_> = (0..64)
                .map(|_| if generator.random_bool(0.2) { 'X' } else { '-' })
                .collect();
            for _ in 0..3 {
                tiles[generator.random_range(0..64)] = 'o';
            }
            tiles[25] = 'P';
            tiles[33] = 'X';
            let rows: Vec<String> = tiles.chunks(8).map(|row| row.iter().collect()).collect();
            let map = Map::read(&Source::new("map", rows.join("\n"))).unwrap();
            let grid = &map.grid;
            let by_keys = most_coins(Body::standing_at(map.start), |from| {
                let press = |&input: &Input| {
                    let mut body = from;
                    body.step(grid, input);
                    let coins = body
                        .corners()
                        .into_iter()
                        .filter(|&cell| grid.tile(cell) == Tile::Coin);
                    (!body.is_lost(grid))
                        .then(|| ((!body.is_at_goal(grid)).then_some(body), coins.collect()))
                };
                KEYS.iter().filter_map(press).collect()
            });
            let moves = map.network().moves;
            let by_moves = most_coins(map.start, |from| {
                moves
                    .iter()
                    .filter(|one| one.from == from)
                    .map(|one| (one.to, one.coins.clone()))
                    .collect()
            });
            assert_eq!(by_moves, by_keys, "{}", rows.join("\n"));
        }
    }
}
