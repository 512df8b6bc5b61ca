//! Finding the way over the nodes that have been seen.

use super::level::{Level, Node, Point};
use super::{TILE, ZeldaGame};

const UNSEEN: u32 = u32::MAX;
const SOLID: u32 = u32::MAX - 1;
const OPEN: u32 = u32::MAX - 2;

pub(super) struct Pilot<'l> {
    level: &'l Level,
    /// For each node, its steps from the last start, or what keeps it from having any.
    steps: Vec<u32>,
    /// The nodes that the last flood reached, nearest first.
    pub(super) reached: Vec<Node>,
    /// Those of them that border on the unseen.
    pub(super) frontier: Vec<Node>,
}

/// The way to go to bring the sword to bear on a ghost at this offset.
pub(super) fn aim([x, y]: Point, allows_diagonals: bool) -> [i8; 2] {
    // How far the ghost is from the line of a level and of an upright sword.
    let off_level = y.abs() - 22;
    let off_upright = x.abs() - 13;
    let [across, along] = match (off_level > 0, off_upright > 0) {
        _ if allows_diagonals => [5 * x.abs() > 2 * y.abs(), 5 * y.abs() > 2 * x.abs()],
        (true, true) => [off_upright < off_level, off_upright >= off_level],
        (false, true) => [true, false],
        (true, false) => [false, true],
        (false, false) => [x.abs() >= y.abs(), x.abs() < y.abs()],
    };
    [
        (x.signum() * i32::from(across)) as i8,
        (y.signum() * i32::from(along)) as i8,
    ]
}

impl<'l> Pilot<'l> {
    pub(super) fn new(level: &'l Level) -> Self {
        Self {
            level,
            steps: vec![UNSEEN; level.is_node.len()],
            reached: Vec::new(),
            frontier: Vec::new(),
        }
    }

    /// Learns the nodes in view.
    pub(super) fn look(&mut self, game: &ZeldaGame<'_>) {
        let width = self.level.width;
        let height = self.steps.len() / self.level.width;
        let [first, last] = game.view().map(|point| self.level.cell(point));
        let span = |axis: usize, size: usize| {
            (first[axis].max(0) as usize).min(size)..((last[axis] + 1).max(0) as usize).min(size)
        };
        for row in span(1, height) {
            let nodes = row * width + span(0, width).start..row * width + span(0, width).end;
            for (steps, &is_node) in self.steps[nodes.clone()]
                .iter_mut()
                .zip(&self.level.is_node[nodes])
            {
                *steps = if is_node { OPEN } else { SOLID };
            }
        }
    }

    pub(super) fn neighbours(&self, node: Node) -> [Node; 4] {
        [
            node + 1,
            node - 1,
            node + self.level.width,
            node - self.level.width,
        ]
    }

    /// Measures the steps to every known node from the nearest of these.
    pub(super) fn flood(&mut self, starts: impl IntoIterator<Item = Node>) {
        for node in self.reached.drain(..) {
            self.steps[node] = OPEN;
        }
        self.frontier.clear();
        self.reached
            .extend(starts.into_iter().filter(|&node| self.steps[node] == OPEN));
        for &node in &self.reached {
            self.steps[node] = 0;
        }
        let mut next = 0;
        while let Some(&node) = self.reached.get(next) {
            let further = self.steps[node] + 1;
            let mut borders = false;
            for neighbour in self.neighbours(node) {
                borders |= self.steps[neighbour] == UNSEEN;
                if self.steps[neighbour] == OPEN {
                    self.steps[neighbour] = further;
                    self.reached.push(neighbour);
                }
            }
            self.frontier.extend(borders.then_some(node));
            next += 1;
        }
    }

    /// Floods from the player, but not where it would come within `berth` pixels of a chasing ghost.
    pub(super) fn flood_around_ghosts(&mut self, game: &ZeldaGame<'_>, berth: i32) {
        let start = self.level.node_at(game.position);
        let mut barred: Vec<Node> = Vec::new();
        for ghost in game.objects.iter().filter(|object| object.is_chasing()) {
            let is_close = |&&node: &&Node| {
                Some(node) != start && game.comes_within(berth, self.level.point_of(node), ghost)
            };
            barred.extend(self.reached.iter().filter(is_close));
        }
        self.flood([]);
        for &node in &barred {
            self.steps[node] = SOLID;
        }
        self.flood(start);
        for &node in &barred {
            self.steps[node] = OPEN;
        }
    }

    pub(super) fn steps_to(&self, node: Node) -> Option<u32> {
        Some(self.steps[node]).filter(|&steps| steps < OPEN)
    }

    /// The nearest node from which the player touches the tile at a point, with its steps.
    pub(super) fn approach(&self, point: Point) -> Option<(u32, Node)> {
        self.level
            .nodes_touching(point)
            .filter_map(|node| Some((self.steps_to(node)?, node)))
            .min()
    }

    /// The waypoints of a shortest path to a node, last first. Seen from the end, it keeps to one
    /// axis while it can, and with `cuts_corners` it takes diagonal steps where both sides are free.
    pub(super) fn route(
        &self,
        mut node: Node,
        ends_vertically: bool,
        cuts_corners: bool,
    ) -> Vec<Point> {
        let mut route = vec![self.level.point_of(node)];
        while self.steps[node] > 1 {
            let neighbours = self.neighbours(node);
            let [across, along] = [&neighbours[..2], &neighbours[2..]].map(|pair| {
                pair.iter()
                    .copied()
                    .find(|&other| self.steps[other] == self.steps[node] - 1)
            });
            let diagonal = across
                .zip(along)
                .map(|(across, along)| across + along - node)
                .filter(|&corner| cuts_corners && self.steps[corner] == self.steps[node] - 2);
            node = diagonal
                .or(if ends_vertically {
                    along.or(across)
                } else {
                    across.or(along)
                })
                .expect("a flooded node has a nearer neighbour");
            route.extend((self.steps[node] > 0).then(|| self.level.point_of(node)));
        }
        route
    }
}

/// The direction to a waypoint next to the player's node. `None` on arrival.
pub(super) fn steer(
    game: &ZeldaGame<'_>,
    waypoint: Point,
    allows_diagonals: bool,
) -> Option<[i8; 2]> {
    let mut direction = [0, 1].map(|axis| (waypoint[axis] - game.position[axis]).signum() as i8);
    if !allows_diagonals && direction[0] != 0 && direction[1] != 0 {
        // Lining up within its own tile comes first, and is never blocked.
        let is_in_own_column = game.position[0].div_euclid(TILE) * TILE == waypoint[0];
        direction = if is_in_own_column {
            [direction[0], 0]
        } else {
            [0, direction[1]]
        };
    }
    (direction != [0, 0]).then_some(direction)
}
