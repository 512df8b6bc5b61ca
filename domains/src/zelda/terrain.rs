//! Where the player can go without ending the game, and without waking a ghost.

use super::field::Field;
use super::game::CHASE_RANGE;
use super::level::{Kind, Level, Node, Point, TILE};
use questlab_pddl::Diagnostic;

#[derive(Clone, Debug)]
pub(super) struct Terrain<'l> {
    pub(super) level: &'l Level,
    /// The nodes from which the player touches a goal.
    pub(super) goals: Vec<Node>,
    /// The nodes that the start leads to, apart from those.
    pub(super) is_open: Vec<bool>,
    /// The same with them.
    pub(super) is_open_or_goal: Vec<bool>,
}

pub(super) fn squared_distance(a: Point, b: Point) -> i64 {
    (0..2).map(|axis| i64::from(a[axis] - b[axis]).pow(2)).sum()
}

impl<'l> Terrain<'l> {
    pub(super) fn new(level: &'l Level) -> Self {
        let start = level.start_node();
        let touching = level.goals().flat_map(|goal| level.nodes_touching(goal));
        let goals: Vec<_> = touching.filter(|&node| level.is_node[node]).collect();
        let mut is_free = level.is_node.clone();
        for &goal in &goals {
            is_free[goal] = false;
        }
        let mut field = Field::new(level);
        field.aim_at([start]);
        while !field.spread(&is_free).is_empty() {}
        let is_open: Vec<_> = (0..is_free.len())
            .map(|node| field.steps(node).is_some())
            .collect();
        let mut is_open_or_goal = is_open.clone();
        for &goal in &goals {
            is_open_or_goal[goal] = true;
        }
        Self {
            level,
            goals,
            is_open,
            is_open_or_goal,
        }
    }

    /// The open nodes from which the player wakes a ghost at this point, or comes within `margin` of that.
    pub(super) fn around(&self, point: Point, margin: i32) -> impl Iterator<Item = Node> {
        let range = CHASE_RANGE + margin;
        let offsets = move || (-range / TILE - 1..=range / TILE + 1).map(|tiles| tiles * TILE);
        let points =
            offsets().flat_map(move |y| offsets().map(move |x| [point[0] + x, point[1] + y]));
        points
            .filter_map(|point| self.level.node_at(point))
            .filter(move |&node| {
                self.is_open[node]
                    && squared_distance(self.level.point_of(node), point) <= i64::from(range).pow(2)
            })
    }

    /// The open node nearest to a ghost at this point, if any would wake it.
    pub(super) fn nearest(&self, point: Point) -> Option<Node> {
        self.around(point, 0)
            .min_by_key(|&node| squared_distance(self.level.point_of(node), point))
    }

    /// The open nodes that wake no ghost at home.
    pub(super) fn quiet(&self) -> Vec<bool> {
        let mut is_quiet = self.is_open.clone();
        for (_, home) in self.level.all(Kind::Ghost) {
            // A diagonal step cuts a little inside its two nodes.
            for node in self.around(home, 2) {
                is_quiet[node] = false;
            }
        }
        is_quiet
    }
}

impl Level {
    /// A warning, if no goal can be reached.
    pub fn impasse(&self) -> Option<Diagnostic> {
        let terrain = Terrain::new(self);
        let mut field = Field::new(self);
        field.aim_at([self.start_node()]);
        while !field.spread(&terrain.is_open_or_goal).is_empty() {}
        terrain
            .goals
            .iter()
            .all(|&goal| field.steps(goal).is_none())
            .then(|| {
                Diagnostic::warning(
                    "the level is unsolvable: no way leads from the start to a goal",
                )
                .with_code("unwinnable-level")
                .with_help("the player is a tile and a half wide, so a passage needs two tiles")
            })
    }
}
