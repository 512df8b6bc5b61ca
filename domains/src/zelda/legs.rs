//! A level's places, and the routes between them.
//!
//! A place is the start, the goal, an item, or a *lair* from which to fight ghosts. A leg is left out
//! where another place lies on a shortest route. But a leg between two quiet places passes over those
//! near ghosts, so that the whole encounter is one step, which the engine can measure.

use super::field::Field;
use super::level::{Kind, Node};
use super::terrain::{Terrain, squared_distance};
use std::collections::HashMap;

/// A ghost this near to a lair needs none of its own.
const LAIR_RANGE: i64 = 150;

#[derive(Clone, Debug)]
pub(super) struct Place {
    pub(super) name: String,
    /// `None` for the goal, which is any node that touches one.
    pub(super) node: Option<Node>,
    /// Only a fight leads here.
    pub(super) is_lair: bool,
}

pub(super) struct Leg {
    /// Positions among the places.
    pub(super) from: usize,
    pub(super) to: usize,
    /// Its nodes, both ends included.
    pub(super) route: Vec<Node>,
}

/// What lies on some shortest route from a node.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Between {
    #[default]
    Nothing,
    Place,
    QuietPlace,
}

pub(super) fn places(terrain: &Terrain<'_>, names: &[String]) -> Vec<Place> {
    let level = terrain.level;
    let mut field = Field::new(level);
    field.aim_at([level.start_node()]);
    while !field.spread(&terrain.is_open).is_empty() {}
    let mut places = vec![
        Place {
            name: "start".into(),
            node: Some(level.start_node()),
            is_lair: false,
        },
        Place {
            name: "goal".into(),
            node: None,
            is_lair: false,
        },
    ];
    let mut add = |id: usize, node: Option<Node>, is_lair| {
        if node.is_some() && places.iter().all(|place| place.node != node) {
            places.push(Place {
                name: format!("by-{}", names[id]),
                node,
                is_lair,
            });
        }
    };
    for (id, point) in level.all(Kind::Coin).chain(level.all(Kind::Health)) {
        let touching = level
            .nodes_touching(point)
            .filter(|&node| terrain.is_open[node]);
        add(id, touching.min_by_key(|&node| field.steps(node)), false);
    }
    let mut lairs = Vec::new();
    for (id, home) in level.all(Kind::Ghost) {
        if lairs
            .iter()
            .all(|&lair| squared_distance(level.point_of(lair), home) > LAIR_RANGE.pow(2))
        {
            let lair = terrain.nearest(home);
            lairs.extend(lair);
            add(id, lair, true);
        }
    }
    places
}

struct Finder<'f, 'l> {
    terrain: &'f Terrain<'l>,
    places: &'f [Place],
    place_at: HashMap<Node, usize>,
    is_quiet: &'f [bool],
    field: Field<'l>,
    /// It holds for the nodes that the field has reached.
    between: Vec<Between>,
}

impl Finder<'_, '_> {
    /// What a route has passed once it has passed this node.
    fn past(&self, node: Node) -> Between {
        let is_end = self.field.steps(node) == Some(0);
        let own = match self.place_at.get(&node) {
            Some(&place) if is_end || self.places[place].is_lair => Between::Nothing,
            Some(_) if self.is_quiet[node] => Between::QuietPlace,
            Some(_) => Between::Place,
            None => Between::Nothing,
        };
        if is_end {
            own
        } else {
            own.max(self.between[node])
        }
    }

    /// The legs to a place, over the open nodes.
    fn legs_to(&mut self, to: usize, is_open: &[bool]) -> Vec<Leg> {
        let end = self.places[to].node;
        let ends = end.map_or_else(|| self.terrain.goals.clone(), |node| vec![node]);
        let most = if end.is_none_or(|node| self.is_quiet[node]) {
            Between::Place
        } else {
            Between::Nothing
        };
        let mut starts: Vec<_> = ends
            .iter()
            .copied()
            .filter(|&node| Some(node) != end)
            .collect();
        self.field.aim_at(ends);
        loop {
            let rim = self.field.spread(is_open).to_vec();
            for &node in &rim {
                let passed = self
                    .field
                    .nearer(is_open, node)
                    .map(|nearer| self.past(nearer));
                self.between[node] = passed.max().unwrap_or_default();
                let allowed = if self.is_quiet[node] {
                    most
                } else {
                    Between::Nothing
                };
                starts.extend((self.between[node] <= allowed).then_some(node));
            }
            if rim.iter().all(|&node| self.between[node] > most) {
                break;
            }
        }
        let leg = |start: Node| {
            let from = *self.place_at.get(&start)?;
            let onwards = |&node: &Node| self.field.nearer(is_open, node).next();
            Some(Leg {
                from,
                to,
                route: std::iter::successors(Some(start), onwards).collect(),
            })
        };
        starts.into_iter().filter_map(leg).collect()
    }
}

/// The shortest legs, and the detours that keep out of the range of all ghosts.
pub(super) fn legs(terrain: &Terrain<'_>, places: &[Place]) -> Vec<Leg> {
    let is_quiet = terrain.quiet();
    let mut is_quiet_or_goal = is_quiet.clone();
    for &goal in &terrain.goals {
        is_quiet_or_goal[goal] = true;
    }
    let mut finder = Finder {
        terrain,
        places,
        place_at: places
            .iter()
            .zip(0..)
            .filter_map(|(place, at)| Some((place.node?, at)))
            .collect(),
        is_quiet: &is_quiet,
        field: Field::new(terrain.level),
        between: vec![Between::Nothing; is_quiet.len()],
    };
    let mut legs = Vec::new();
    for (to, place) in places.iter().enumerate() {
        let (shortest, detours) = match place.node {
            None => (
                finder.legs_to(to, &terrain.is_open_or_goal),
                finder.legs_to(to, &is_quiet_or_goal),
            ),
            Some(node) if is_quiet[node] => (
                finder.legs_to(to, &terrain.is_open),
                finder.legs_to(to, &is_quiet),
            ),
            Some(_) => (finder.legs_to(to, &terrain.is_open), Vec::new()),
        };
        let is_calm = |leg: &Leg| leg.route.iter().all(|&node| is_quiet_or_goal[node]);
        let is_new = |detour: &Leg| {
            !shortest
                .iter()
                .any(|leg| leg.from == detour.from && is_calm(leg))
        };
        legs.extend(detours.into_iter().filter(is_new));
        legs.extend(shortest);
    }
    legs.sort_by_key(|leg| (leg.from, leg.to));
    legs
}
