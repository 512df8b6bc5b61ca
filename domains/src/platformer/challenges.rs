//! A map's challenges: the moves of a route in which the player can die.
//!
//! The engine plays each with every error of timing and of reaction. That gives the exact chance of
//! failing, and for each attempt how many ticks lay between it and the other outcome.

use super::TYPES;
use super::body::{Input, TICK_RATE};
use super::game::PlatformerGame;
use super::grid::Cell;
use super::map::Map;
use super::moves::{Hazard, Move};
use super::network::Network;
use super::noise::{MOST_LATE, MOST_SLOW, Noise, Slip};
use super::world::place_name;
use questlab_pddl::Error;
use questlab_personas::affect::{Hurdle, Hurdles, Record};
use questlab_search::Generator;

/// A way back of so many seconds is assumed to try the patience as much as a failure.
const SECONDS_PER_FAILURE: f64 = 5.0;
/// An attempt this many ticks from the other outcome scores 0 or 100.
const CLEAR_MARGIN: i32 = 10;

/// A route's challenges, for a player with some noise.
#[derive(Clone, Debug)]
pub struct Challenges {
    hurdles: Vec<Hurdle>,
    /// For each hurdle, its take-off, and whether each of [`slips`] is survived.
    trials: Vec<(Cell, Vec<bool>)>,
    /// For each hurdle, the column that it leads to.
    landings: Vec<i32>,
    noise: Noise,
}

fn slips() -> impl Iterator<Item = Slip> {
    (0..=MOST_SLOW).flat_map(|slow| (-MOST_LATE..=MOST_LATE).map(move |late| Slip { late, slow }))
}

impl Hazard {
    /// The inverse of how a course is laid out.
    fn kind(self) -> &'static str {
        let (first, difficulty) = match self {
            Self::Gap(columns) => (0, columns.div_ceil(2)),
            Self::Spikes(columns) => (4, columns.div_ceil(2)),
            Self::Enemies(enemies) => (8, enemies),
        };
        TYPES[first + difficulty.min(4) - 1]
    }
}

impl Network<'_> {
    /// The challenges of the safest route that is not much longer. Each is named by where it begins.
    pub fn challenges(&self, noise: Noise) -> Result<Challenges, Error> {
        let route = self.safe_route(false)?;
        let mut found = Challenges {
            hurdles: Vec::new(),
            trials: Vec::new(),
            landings: Vec::new(),
            noise,
        };
        let mut respawn = self.map.start;
        let mut back_to = 0;
        let mut ticks_back = 0;
        for one in route {
            if let Some(hazard) = one.hazard {
                let setback = f64::from(ticks_back) / f64::from(TICK_RATE) / SECONDS_PER_FAILURE;
                found.hurdles.push(Hurdle::new(
                    place_name(one.from),
                    hazard.kind().into(),
                    back_to,
                    setback,
                ));
                found.landings.push(one.to.map_or(i32::MAX, |to| to[0]));
                found.trials.push((
                    one.from,
                    slips()
                        .map(|slip| one.is_survived(self.map, slip))
                        .collect(),
                ));
            }
            ticks_back += one.ticks;
            let Some([column, _]) = one.to else { break };
            let checkpoint = self.map.checkpoint_by(column, respawn);
            if checkpoint != respawn {
                respawn = checkpoint;
                back_to = found.hurdles.len();
                ticks_back = Move::ticks_to_run(column.abs_diff(checkpoint[0]));
            }
        }
        Ok(found)
    }
}

impl Challenges {
    /// The column at which the challenge at this position begins.
    pub fn column(&self, position: usize) -> i32 {
        self.take_off(position)[0]
    }

    /// That column, and the row.
    pub fn take_off(&self, position: usize) -> [i32; 2] {
        self.trials[position].0
    }

    /// The log of a person's play. A death counts against the first challenge that it has not landed
    /// beyond, whichever route it took.
    pub fn log_of(&self, map: &Map, inputs: &[Input]) -> Vec<Record> {
        let visit = |position: usize| {
            let mut record = Record::default();
            record.challenge.clone_from(&self.hurdles[position].name);
            record.kind.clone_from(&self.hurdles[position].kind);
            record
        };
        let Some(last) = self.hurdles.len().checked_sub(1) else {
            return Vec::new();
        };
        let mut game = PlatformerGame::new(map);
        let mut log = Vec::new();
        let mut next = 0;
        let mut record = visit(0);
        for &input in inputs {
            let deaths = game.deaths;
            game.tick(input);
            let column = game.body.cell()[0];
            if game.deaths > deaths {
                record.failures += 1;
                let back_to = self.hurdles[next].back_to;
                if back_to < next {
                    record.sent_back = true;
                    next = back_to;
                    log.push(std::mem::replace(&mut record, visit(next)));
                }
            }
            // The last one takes any deaths after it too, so only the goal passes it.
            let is_safe = game.deaths == deaths && game.body.is_grounded(&map.grid);
            while next < last && (game.is_won || is_safe && column + 1 >= self.landings[next]) {
                next += 1;
                log.push(std::mem::replace(&mut record, visit(next)));
            }
        }
        record.gave_up = !game.is_won;
        log.push(record);
        log
    }

    /// The chance that an attempt at it ends in death.
    pub fn chance_of_failing(&self, position: usize) -> f64 {
        let fatal = slips()
            .zip(&self.trials[position].1)
            .filter(|(_, survives)| !**survives);
        fatal.fold(0.0, |sum, (slip, _)| sum + self.noise.chance(slip))
    }
}

impl Hurdles for Challenges {
    fn hurdles(&self) -> &[Hurdle] {
        &self.hurdles
    }

    fn attempt(&self, position: usize, generator: &mut Generator) -> f64 {
        let outcomes = &self.trials[position].1;
        let survives = |Slip { late, slow }| {
            let is_tried = late.abs() <= MOST_LATE && (0..=MOST_SLOW).contains(&slow);
            is_tried.then(|| outcomes[(slow * (2 * MOST_LATE + 1) + late + MOST_LATE) as usize])
        };
        let slip = self.noise.draw(generator);
        let has_passed = survives(slip) == Some(true);
        let turns = |&ticks: &i32| {
            [-ticks, ticks].into_iter().any(|off| {
                let others = [
                    Slip {
                        late: slip.late + off,
                        ..slip
                    },
                    Slip {
                        slow: slip.slow + off,
                        ..slip
                    },
                ];
                others
                    .into_iter()
                    .any(|other| survives(other) == Some(!has_passed))
            })
        };
        let margin = (1..CLEAR_MARGIN).find(turns).unwrap_or(CLEAR_MARGIN);
        let points = 50.0 * f64::from(margin) / f64::from(CLEAR_MARGIN);
        if has_passed {
            50.0 + points
        } else {
            50.0 - points
        }
    }
}
