//! Distances to some nodes, for a player who knows the map. A diagonal step takes as long as any other.

use super::game::SPEED;
use super::level::{Level, Node, Point, TILE};

pub(super) const TICKS_PER_STEP: u32 = (TILE / SPEED) as u32;
const UNREACHED: u32 = u32::MAX;

pub(super) struct Field<'l> {
    level: &'l Level,
    steps: Vec<u32>,
    /// Nearest first.
    reached: Vec<Node>,
    /// Where the furthest of those begin.
    rim: usize,
}

/// The nodes one step away, the straight ones first. A diagonal step needs both of its sides open.
pub(super) fn neighbours(
    level: &Level,
    is_open: &[bool],
    node: Node,
) -> impl Iterator<Item = Node> + use<> {
    let open = |node: Node| is_open[node].then_some(node);
    let [right, left, down, up] =
        [node + 1, node - 1, node + level.width, node - level.width].map(open);
    let diagonal = |across: Option<Node>, along: Option<Node>| open(across? + along? - node);
    let diagonals = [
        diagonal(right, down),
        diagonal(right, up),
        diagonal(left, down),
        diagonal(left, up),
    ];
    [right, left, down, up]
        .into_iter()
        .chain(diagonals)
        .flatten()
}

impl<'l> Field<'l> {
    pub(super) fn new(level: &'l Level) -> Self {
        Self {
            level,
            steps: vec![UNREACHED; level.is_node.len()],
            reached: Vec::new(),
            rim: 0,
        }
    }

    /// Starts again, with only these nodes reached.
    pub(super) fn aim_at(&mut self, nodes: impl IntoIterator<Item = Node>) {
        for node in self.reached.drain(..) {
            self.steps[node] = UNREACHED;
        }
        for node in nodes {
            if std::mem::replace(&mut self.steps[node], 0) == UNREACHED {
                self.reached.push(node);
            }
        }
        self.rim = 0;
    }

    /// Reaches one step further, and gives the new nodes.
    pub(super) fn spread(&mut self, is_open: &[bool]) -> &[Node] {
        let end = self.reached.len();
        for at in self.rim..end {
            let node = self.reached[at];
            for next in neighbours(self.level, is_open, node) {
                if self.steps[next] == UNREACHED {
                    self.steps[next] = self.steps[node] + 1;
                    self.reached.push(next);
                }
            }
        }
        self.rim = end;
        &self.reached[end..]
    }

    pub(super) fn steps(&self, node: Node) -> Option<u32> {
        Some(self.steps[node]).filter(|&steps| steps != UNREACHED)
    }

    /// The neighbours of a reached node that are one step nearer.
    pub(super) fn nearer(&self, is_open: &[bool], node: Node) -> impl Iterator<Item = Node> {
        neighbours(self.level, is_open, node)
            .filter(move |&next| self.steps[next] < self.steps[node])
    }

    /// The ticks from a position between nodes.
    pub(super) fn ticks_from(&self, [x, y]: Point) -> Option<u32> {
        let sides = |at: i32| [at, at + TILE - 1].map(|side| side.div_euclid(TILE) * TILE);
        let through = |corner: Point| {
            let pixels = (corner[0] - x).abs().max((corner[1] - y).abs());
            Some(
                TICKS_PER_STEP * self.steps(self.level.node_at(corner)?)? + (pixels / SPEED) as u32,
            )
        };
        let corners = sides(x)
            .into_iter()
            .flat_map(|across| sides(y).map(|down| [across, down]));
        corners.filter_map(through).min()
    }
}
