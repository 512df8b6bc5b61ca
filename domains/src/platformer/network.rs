//! The places that the player can reach, and the moves between them that are worth having.
//!
//! A *floor* is a row of standing cells along which it can run both ways. Of two moves between the
//! same floors, one is dropped if the other, with the running that it needs, is as quick and as rich,
//! and the first does not save a quarter of its risk.

use super::body::WIDEST_GAP;
use super::coins::{Coins, Components, Flights, coins_within_reach};
use super::flood::Flood;
use super::grid::{Cell, Tile};
use super::map::Map;
use super::moves::{Move, Pattern};
use questlab_pddl::{Cancellation, Diagnostic};
use std::collections::{BTreeMap, BTreeSet};

/// A map with its moves, from which come its PDDL and its challenges.
#[derive(Clone, Debug)]
pub struct Network<'m> {
    pub(super) map: &'m Map,
    /// In the order of the places that they start from.
    pub(super) moves: Vec<Move>,
    /// Set if no moves lead to the goal.
    pub(super) impasse: Option<Impasse>,
    /// The coins that its plays miss, without a proof that every play does.
    doubtful_coins: Coins,
}

/// Where a level that cannot be won stops the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
pub struct Impasse {
    /// The column of the furthest place that the player can stand on, from 1.
    pub column: i32,
    /// Its row, from 1 at the top.
    pub row: i32,
    /// The columns after it that have no ground at its height or below.
    pub gap: i32,
    /// False if only enemies are in the way, since not all ways past them are tried.
    pub proved: bool,
}

impl Impasse {
    pub(super) fn cause(self) -> String {
        let Self {
            column,
            row,
            gap,
            proved,
        } = self;
        let verdict = if proved {
            "the level is unsolvable: no keys take the player further than"
        } else {
            "no way was found past the enemies, and the player gets no further than"
        };
        let [first, last] = [column + 1, column + gap];
        let why = match gap {
            _ if gap > WIDEST_GAP => format!(
                ". Columns {first} to {last} are a gap of {gap}, and over level ground a jump clears {WIDEST_GAP}"
            ),
            _ if !proved => String::new(),
            0 => format!(
                ". What follows is blocked, or too high or too wide: a jump climbs 4 tiles, and clears {WIDEST_GAP} of spikes or air"
            ),
            _ => format!(
                ". Columns {first} to {last} are a gap of {gap}, and no jump has the room or the height to cross it"
            ),
        };
        format!("{verdict} column {column}, row {row}{why}")
    }

    /// What to tell the designer.
    pub fn warning(self) -> Diagnostic {
        Diagnostic::warning(self.cause()).with_code("unwinnable-level")
    }
}

/// How a search for coins ended.
#[derive(Default)]
struct CoinSearch {
    /// The coins that a rich play leaves.
    missed: Coins,
    /// Whether enemies ruled out a move that would have added something.
    is_barred: bool,
    is_cut_short: bool,
}

struct Explorer<'m> {
    map: &'m Map,
    /// For each place that was reached, the first cell of its floor.
    floors: BTreeMap<Cell, Cell>,
    untried: Vec<Cell>,
    moves: Vec<Move>,
    reaches_goal: bool,
    cancellation: &'m Cancellation,
}

impl<'m> Explorer<'m> {
    fn new(map: &'m Map, cancellation: &'m Cancellation) -> Self {
        let mut explorer = Self {
            map,
            floors: BTreeMap::new(),
            untried: Vec::new(),
            moves: Vec::new(),
            reaches_goal: false,
            cancellation,
        };
        explorer.reach(map.start);
        explorer
    }

    fn reach(&mut self, place @ [column, row]: Cell) {
        if self.floors.contains_key(&place) {
            return;
        }
        let Self { map, .. } = *self;
        let is_on_floor = |&column: &i32| {
            column < map.grid.width - 1
                && map.grid.is_standing([column, row])
                && map.enemy_at([column, row]) == map.enemy_at(place)
        };
        let first = (0..=column)
            .rev()
            .take_while(is_on_floor)
            .last()
            .unwrap_or(column);
        for column in (first..).take_while(is_on_floor) {
            self.floors.insert([column, row], [first, row]);
            self.untried.push([column, row]);
        }
    }

    /// False if enemies leave no moment for it.
    fn admit(&mut self, traced: Move) -> bool {
        let Some(found) = traced.timed(self.map) else {
            return false;
        };
        match found.to {
            Some(to) => self.reach(to),
            None => self.reaches_goal = true,
        }
        self.moves.push(found);
        true
    }

    fn floor(&self, place: Option<Cell>) -> Option<Cell> {
        self.floors.get(&place?).copied()
    }

    fn try_patterns(&mut self, from: Cell) {
        let mut tried = Vec::new();
        for (pattern, side) in Pattern::ALL
            .into_iter()
            .flat_map(|one| [(one, 1), (one, -1)])
        {
            for tiles in 0.. {
                let (inputs, has_arrived) = pattern.aimed(self.map, from, from[0] + side * tiles);
                let mut is_along_floor = false;
                if let Some(inputs) = inputs.filter(|inputs| !tried.contains(inputs)) {
                    let traced = Move::traced(self.map, from, inputs.clone());
                    let stays = self.floor(traced.to) == self.floor(Some(from));
                    is_along_floor = stays && tiles > 0 && !traced.is_jump();
                    if !stays || traced.coins.iter().any(|coin| coin[1] != from[1]) {
                        self.admit(traced);
                    }
                    tried.push(inputs);
                }
                if !has_arrived || is_along_floor {
                    break;
                }
            }
        }
    }

    fn try_new_places(&mut self) {
        while let Some(place) = self
            .untried
            .pop()
            .filter(|_| !self.cancellation.is_cancelled())
        {
            self.try_patterns(place);
        }
    }

    /// Tries all keys from one component, and admits each move that no known one matches in where it
    /// leads and in its coins.
    fn search_flights(&mut self, components: &Components, home: usize, search: &mut CoinSearch) {
        let map = self.map;
        let mut flights = Flights::new(&map.grid, &components.all[home]);
        // A floor that was not reached before stands for itself.
        let end = |to: Option<Cell>| to.map(|to| components.of(to).ok_or(to));
        let mut known = BTreeMap::<_, Vec<Vec<Cell>>>::new();
        for one in self
            .moves
            .iter()
            .filter(|one| components.of(one.from) == Some(home))
        {
            known
                .entry(end(one.to))
                .or_default()
                .push(one.coins.clone());
        }
        while let Some((from, inputs)) =
            flights.next().filter(|_| !self.cancellation.is_cancelled())
        {
            let traced = Move::traced(map, from, inputs);
            let to = end(traced.to);
            let coins: Vec<_> = traced
                .coins
                .iter()
                .copied()
                .filter(|coin| !flights.free.contains(coin))
                .collect();
            let is_matched = |others: &Vec<Vec<Cell>>| {
                others
                    .iter()
                    .any(|other| coins.iter().all(|coin| other.contains(coin)))
            };
            let is_newly_reached = matches!(to, Some(Err(_))) && self.floor(traced.to).is_some();
            if known.get(&to).is_some_and(is_matched)
                || coins.is_empty() && (to == Some(Ok(home)) || is_newly_reached)
            {
                continue;
            } else if !self.admit(traced) {
                search.is_barred = true;
            } else if to == Some(Ok(home)) {
                flights.free.extend(coins);
            } else {
                known.entry(to).or_default().push(coins);
            }
        }
        search.is_cut_short |= flights.is_cut_short();
    }

    /// Adds moves until one play takes all the `wanted` coins, or no keys would add anything.
    fn seek_coins(&mut self, wanted: &Coins) -> CoinSearch {
        let mut search = CoinSearch::default();
        let mut searched = BTreeSet::new();
        while !self.cancellation.is_cancelled() {
            let components = Components::new(&self.map.grid, &self.floors, &self.moves);
            search.missed = wanted - &components.rich_play(&self.moves);
            let is_fresh = |&at: &usize| {
                components.all[at]
                    .places
                    .iter()
                    .any(|place| !searched.contains(place))
            };
            let fresh: Vec<_> = (0..components.all.len()).filter(is_fresh).collect();
            if search.missed.is_empty() || fresh.is_empty() {
                break;
            }
            for home in fresh {
                self.search_flights(&components, home, &mut search);
                searched.extend(components.all[home].places.iter().copied());
            }
            self.try_new_places();
        }
        search
    }

    /// Adds the moves that coins call for. Returns those that are missed without a proof.
    fn add_moves_for_coins(&mut self) -> Coins {
        let wanted = coins_within_reach(&self.map.grid);
        if wanted.is_empty() || !self.reaches_goal {
            return Coins::new();
        }
        let search = self.seek_coins(&wanted);
        // Not all ways past enemies are tried, so they may hide a way that an empty map has.
        let may_enemies_hide_one = || {
            let empty = self.map.without_enemies();
            let mut explorer = Explorer::new(&empty, self.cancellation);
            explorer.explore();
            explorer.seek_coins(&wanted).missed.len() < search.missed.len()
        };
        let is_open = !search.missed.is_empty()
            && (search.is_cut_short || search.is_barred && may_enemies_hide_one());
        if is_open { search.missed } else { Coins::new() }
    }

    /// Returns whether enemies kept it from a place that it could otherwise reach.
    fn explore(&mut self) -> bool {
        let mut flood = Flood::default();
        let mut barred = Vec::new();
        let mut flooded = 0;
        loop {
            self.try_new_places();
            if self.reaches_goal || self.cancellation.is_cancelled() {
                return false;
            }
            if flooded < self.floors.len() {
                flooded = self.floors.len();
                for &place in self.floors.keys() {
                    flood.add(place);
                }
            }
            let Some((from, inputs)) = flood.next_way_out(&self.map.grid) else {
                return barred.into_iter().any(|to| self.floor(to).is_none());
            };
            let traced = Move::traced(self.map, from, inputs);
            let to = traced.to;
            if !self.admit(traced) {
                barred.push(to);
            }
        }
    }

    /// The moves between floors that no other makes needless.
    fn worthwhile(&mut self) -> Vec<Move> {
        let mut groups = BTreeMap::<_, Vec<Move>>::new();
        for found in std::mem::take(&mut self.moves) {
            let floors = [Some(found.from), found.to].map(|place| self.floor(place));
            groups.entry(floors).or_default().push(found);
        }
        let mut kept = Vec::new();
        for mut group in groups
            .into_values()
            .take_while(|_| !self.cancellation.is_cancelled())
        {
            group.sort_by_key(|one| (one.ticks, std::cmp::Reverse(one.coins.len())));
            let first = kept.len();
            for one in group {
                let competing = kept[first..]
                    .iter()
                    .filter(|other| can_replace(other, &one));
                let limit = competing
                    .map(|other| other.risk * 3 / 4)
                    .min()
                    .unwrap_or(u32::MAX);
                kept.extend(
                    one.with_risk_below(self.map, limit)
                        .filter(|one| one.risk < limit),
                );
            }
        }
        kept
    }

    /// The runs between neighbouring places of a floor: those where something begins, ends or lies.
    fn runs(&self, others: &[Move]) -> Vec<Move> {
        let map = self.map;
        let ends = others
            .iter()
            .flat_map(|one| [Some(one.from), one.to])
            .flatten();
        let marked = self.floors.keys().copied();
        let marked =
            marked.filter(|&cell| matches!(map.grid.tile(cell), Tile::Coin | Tile::Checkpoint));
        let furthest = self
            .floors
            .keys()
            .copied()
            .next_back()
            .filter(|_| !self.reaches_goal);
        let places: BTreeSet<_> = ends
            .chain(marked)
            .chain(furthest)
            .chain([map.start])
            .map(|place| (self.floors[&place], place))
            .collect();
        let neighbours = places
            .iter()
            .zip(places.iter().skip(1))
            .filter(|(a, b)| a.0 == b.0);
        let run = |(from, to): (Cell, Cell)| {
            Some(Move::traced(
                map,
                from,
                Pattern::WALK.aimed(map, from, to[0]).0?,
            ))
        };
        neighbours
            .flat_map(|(a, b)| [(a.1, b.1), (b.1, a.1)])
            .filter_map(run)
            .collect()
    }

    fn impasse(&self, proved: bool) -> Impasse {
        let grid = &self.map.grid;
        let [column, row] = *self
            .floors
            .keys()
            .next_back()
            .expect("the start is a place");
        let is_void = |&column: &i32| (row..grid.height).all(|row| !grid.is_solid([column, row]));
        let gap = (column + 1..grid.width).take_while(is_void).count() as i32;
        Impasse {
            column: column + 1,
            row: row + 1,
            gap,
            proved,
        }
    }
}

/// Whether running to `better`, making it and running on does all that `worse` does, risk aside.
fn can_replace(better: &Move, worse: &Move) -> bool {
    let runs = [Some((worse.from, better.from)), better.to.zip(worse.to)];
    let tiles: u32 = runs
        .iter()
        .flatten()
        .map(|(a, b)| a[0].abs_diff(b[0]))
        .sum();
    let is_run_over = |&[column, row]: &Cell| {
        (runs.iter().flatten()).any(|(a, b)| row == a[1] && (column - a[0]) * (column - b[0]) <= 0)
    };
    better.ticks + Move::ticks_to_run(tiles) <= worse.ticks
        && worse
            .coins
            .iter()
            .all(|coin| better.coins.contains(coin) || is_run_over(coin))
}

impl Map {
    /// Finds its moves by running the engine from each place that can be reached.
    pub fn network(&self) -> Network<'_> {
        self.network_unless(&Cancellation::default())
            .expect("nobody can cancel it")
    }

    /// The same, unless another thread cancels it.
    pub fn network_unless(&self, cancellation: &Cancellation) -> Result<Network<'_>, Diagnostic> {
        let mut explorer = Explorer::new(self, cancellation);
        let is_barred = explorer.explore();
        let doubtful_coins = explorer.add_moves_for_coins();
        let mut moves = explorer.worthwhile();
        cancellation.check()?;
        moves.extend(explorer.runs(&moves));
        moves.sort_by_key(|one| one.from);
        let impasse = (!explorer.reaches_goal).then(|| explorer.impasse(!is_barred));
        Ok(Network {
            map: self,
            moves,
            impasse,
            doubtful_coins,
        })
    }
}

impl Network<'_> {
    /// Where the player is stopped, if the level cannot be won.
    pub fn impasse(&self) -> Option<Impasse> {
        self.impasse
    }

    /// Why the moves may miss the goal or a coin that the engine can reach, if they may.
    pub fn shortfall(&self) -> Option<Diagnostic> {
        if let Some(impasse) = self.impasse.filter(|impasse| !impasse.proved) {
            return Some(Diagnostic::gave_up(impasse.cause()));
        }
        let [column, row] = self.doubtful_coins.first()?.map(|at| at + 1);
        Some(Diagnostic::gave_up(format!(
            "no play was found that also takes the coin at column {column}, row {row}, but not all keys could be tried"
        )))
    }
}
