//! One player from each cell into which some planes cut several scores.
//!
//! Traits are chosen once and behaviours at every move. So the traits are also cut wherever the
//! behaviours' cells change shape, which is found by eliminating one behaviour after another.

use super::planes::Plane;
use crate::Scores;
use crate::scores::{ScoreSet, TRAIT_SET, members, range};
use microlp::{ComparisonOp, OptimizationDirection, Problem};
use questlab_pddl::lifted::Comparator;
use questlab_pddl::tidy;

/// Beyond these, the cells are no longer all told apart.
const MAX_PLANES: usize = 500;
const MAX_PROGRAMS: usize = 200_000;

/// A convex set of players, and one of them.
struct Cell {
    sides: Vec<Plane>,
    player: Scores,
}

pub(crate) struct Cutter {
    programs_left: usize,
    pub(crate) is_exact: bool,
}

impl Cutter {
    pub(crate) fn new() -> Self {
        Self {
            programs_left: MAX_PROGRAMS,
            is_exact: true,
        }
    }

    /// Those with the same traits follow each other, and the default player comes first.
    pub(crate) fn players(&mut self, scores: ScoreSet, planes: &[Plane]) -> Vec<Scores> {
        let traits = scores & TRAIT_SET;
        let behaviours = scores & !TRAIT_SET;
        let mut on_traits = planes.to_vec();
        for behaviour in members(behaviours).filter(|_| traits != 0) {
            on_traits = self.without(behaviour, on_traits);
        }
        on_traits.retain(|plane| plane.scores() & behaviours == 0);
        let mut players = Vec::new();
        for player in self.cut(traits, &on_traits, Scores::default()) {
            let left: Vec<_> = planes
                .iter()
                .map(|plane| plane.given(traits, &player))
                .collect();
            players.extend(self.cut(behaviours, &left, player));
        }
        players
    }

    /// The planes that do not read `score`, and where the others cross each other or an end of its range.
    fn without(&mut self, score: usize, planes: Vec<Plane>) -> Vec<Plane> {
        let (mut reading, mut kept): (Vec<_>, Vec<_>) = planes
            .into_iter()
            .partition(|plane| plane.weights[score] != 0.0);
        let (low, high) = range(score).into_inner();
        reading.extend([low, high].map(|end| Plane::at(score, end)));
        for (position, one) in reading.iter().enumerate() {
            for crossing in reading[..position]
                .iter()
                .map(|other| one.crossing(other, score))
            {
                if kept.len() >= MAX_PLANES {
                    self.is_exact = false;
                    return kept;
                }
                if crossing.meets_players() && !kept.contains(&crossing) {
                    kept.push(crossing);
                }
            }
        }
        kept
    }

    fn cut(&mut self, free: ScoreSet, planes: &[Plane], player: Scores) -> Vec<Scores> {
        let mut cells = vec![Cell {
            sides: Vec::new(),
            player,
        }];
        for plane in planes.iter().filter(|plane| plane.meets_players()) {
            let Some(left) = self.programs_left.checked_sub(cells.len()) else {
                self.is_exact = false;
                break;
            };
            self.programs_left = left;
            cells = cells
                .into_iter()
                .flat_map(|cell| self.split(cell, plane, free))
                .collect();
        }
        cells.into_iter().map(|cell| cell.player).collect()
    }

    /// The part that holds the cell's player comes first.
    fn split(&mut self, cell: Cell, plane: &Plane, free: ScoreSet) -> Vec<Cell> {
        let mut parts = Vec::new();
        for side in plane.sides() {
            let sides = [&cell.sides[..], &[side]].concat();
            if side.holds(&cell.player) {
                parts.insert(
                    0,
                    Cell {
                        sides,
                        player: cell.player,
                    },
                );
            } else if let Some(player) = self.player_within(&sides, free, cell.player) {
                parts.push(Cell { sides, player });
            }
        }
        if parts.len() == 1 { vec![cell] } else { parts }
    }

    /// One with short decimals, if the cell has room for that.
    fn player_within(&mut self, sides: &[Plane], free: ScoreSet, base: Scores) -> Option<Scores> {
        let is_within = |player: &Scores| sides.iter().all(|side| side.holds(player));
        // A cell without volume has room only from its strict sides.
        for is_roomy in [true, false] {
            let centre = match centre(sides, free, base, is_roomy) {
                Ok(centre) => centre,
                Err(microlp::Error::Infeasible) => return None,
                Err(_) => {
                    self.is_exact = false;
                    return None;
                }
            };
            let rounded = |scale: f64| {
                let mut player = centre;
                for score in members(free) {
                    player.0[score] = tidy((centre.0[score] * scale).round() / scale);
                }
                player
            };
            let mut candidates = [1e2, 1e4, 1e6].into_iter().map(rounded).chain([centre]);
            if let Some(player) = candidates.find(is_within) {
                return Some(player);
            }
        }
        None
    }
}

/// The player who is furthest from the strict sides, or from all sides and ends if `is_roomy`.
fn centre(
    sides: &[Plane],
    free: ScoreSet,
    mut player: Scores,
    is_roomy: bool,
) -> Result<Scores, microlp::Error> {
    let mut program = Problem::new(OptimizationDirection::Maximize);
    let room = program.add_var(1.0, (0.0, 1.0));
    let mut variables = Vec::new();
    for score in members(free) {
        let (low, high) = range(score).into_inner();
        let variable = program.add_var(0.0, (low, high));
        variables.push((score, variable));
        if is_roomy {
            program.add_constraint([(variable, 1.0), (room, -1.0)], ComparisonOp::Ge, low);
            program.add_constraint([(variable, 1.0), (room, 1.0)], ComparisonOp::Le, high);
        }
    }
    for side in sides {
        let loose = f64::from(is_roomy);
        let (relation, margin) = match side.comparator {
            Comparator::Less => (ComparisonOp::Le, 1.0),
            Comparator::AtMost => (ComparisonOp::Le, loose),
            Comparator::AtLeast => (ComparisonOp::Ge, -loose),
            Comparator::Greater => (ComparisonOp::Ge, -1.0),
            _ => (ComparisonOp::Eq, 0.0),
        };
        let scale = side.heaviest_weight();
        let terms = variables
            .iter()
            .map(|&(score, variable)| (variable, side.weights[score] / scale));
        let terms: Vec<_> = terms.chain([(room, margin)]).collect();
        program.add_constraint(terms, relation, -side.constant / scale);
    }
    let solution = program
        .solve()?
        .into_solution()
        .map_err(|_| microlp::Error::Unbounded)?;
    for (score, variable) in variables {
        let (low, high) = range(score).into_inner();
        player.0[score] = tidy(solution.var_value(variable).clamp(low, high));
    }
    Ok(player)
}

#[cfg(test)]
mod tests {
    use super::*;
    use questlab_search::Seed;
    use rand::RngExt;
    use std::collections::{BTreeSet, HashSet};

    /// Two traits and a behaviour, against a grid of players that also lies on the planes.
    #[test]
    fn every_player_of_a_grid_has_a_twin_who_can_behave_in_the_same_ways() {
        use Comparator::{AtLeast, AtMost, Equal, Greater, Less};
        const SCORES: [usize; 3] = [0, 3, 7];
        for seed in 0..40 {
            let generator = &mut Seed::new(seed).generator();
            let mut plane = |_| {
                let mut plane = Plane::at(0, f64::from(generator.random_range(-2..=4)) / 2.0);
                for score in SCORES {
                    plane.weights[score] = generator.random_range(-2..=2).into();
                }
                plane.comparator =
                    [Less, AtMost, Equal, AtLeast, Greater][generator.random_range(..5_usize)];
                plane
            };
            let planes: [Plane; 3] = std::array::from_fn(&mut plane);
            let ways = |players: &[Scores]| -> BTreeSet<_> {
                players
                    .iter()
                    .map(|player| planes.map(|plane| plane.holds(player)))
                    .collect()
            };
            let mut cutter = Cutter::new();
            let found = cutter.players(SCORES.iter().map(|score| 1 << score).sum(), &planes);
            let twins: HashSet<_> = found
                .chunk_by(|a, b| a.0[..5] == b.0[..5])
                .map(ways)
                .collect();
            assert!(cutter.is_exact && found[0] == Scores::default());
            for step in 0..13 * 13 {
                // A behaviour crosses a plane only at a multiple of 1/24.
                let player = |behaviour: i32| {
                    let mut player = Scores::default();
                    player.0[0] = f64::from(step % 13) / 12.0;
                    player.0[3] = f64::from(step / 13) / 12.0;
                    player.0[7] = f64::from(behaviour) / 48.0;
                    player
                };
                let players: Vec<_> = (-48..=48).map(player).collect();
                assert!(
                    twins.contains(&ways(&players)),
                    "seed {seed}: {:?}",
                    players[0]
                );
            }
        }
    }
}
