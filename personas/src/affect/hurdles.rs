//! Challenges that are really played, where a failure sends the player back to a checkpoint.
//!
//! The paper's player retries on the spot, and gives up after so many failures at one challenge. This
//! one passes the earlier challenges again, and may fail at those. Each failure uses up patience, more
//! so after a long way back, and only getting further than before restores it.

use super::{Forecast, Part, Player, Record, replay};
use questlab_search::{Generator, Seed};

/// A challenge on the player's route.
#[derive(Clone, Debug, PartialEq)]
pub struct Hurdle {
    /// What it is called.
    pub name: String,
    /// Its type.
    pub kind: String,
    /// The position of the first hurdle after its checkpoint.
    pub back_to: usize,
    /// The way back from there, as the number of failures that would try the patience as much.
    pub setback: f64,
}

impl Hurdle {
    /// From its fields.
    pub fn new(name: String, kind: String, back_to: usize, setback: f64) -> Self {
        Self {
            name,
            kind,
            back_to,
            setback,
        }
    }
}

/// A route through a game, for one player's hands.
pub trait Hurdles {
    /// In the order that they are met.
    fn hurdles(&self) -> &[Hurdle];

    /// Tries the hurdle at a position, and scores how near that came: from 0 to 100, and over 50 for a pass.
    fn attempt(&self, position: usize, generator: &mut Generator) -> f64;
}

impl Player {
    /// Each visit to a hurdle, with its position.
    fn visits(&self, route: &impl Hurdles, generator: &mut Generator) -> (Vec<usize>, Vec<Record>) {
        let mut positions = Vec::new();
        let mut log = Vec::new();
        let mut next = 0;
        let mut furthest = 0;
        let mut strain = 0.0;
        while let Some(hurdle) = route.hurdles().get(next) {
            let mut record = Record {
                challenge: hurdle.name.clone(),
                kind: hurdle.kind.clone(),
                ..Record::default()
            };
            while record.has_passed() {
                let score = route.attempt(next, generator);
                record.scores.push(score);
                if score > 50.0 {
                    break;
                }
                record.failures += 1;
                strain += 1.0 + hurdle.setback;
                record.gave_up = strain >= f64::from(self.patience);
                record.sent_back = !record.gave_up && hurdle.back_to < next;
            }
            positions.push(next);
            next = match record {
                Record { gave_up: true, .. } => usize::MAX,
                Record {
                    sent_back: true, ..
                } => hurdle.back_to,
                _ => next + 1,
            };
            if next > furthest {
                furthest = next;
                strain = 0.0;
            }
            log.push(record);
        }
        (positions, log)
    }

    /// The log of one play. Its skills do not count: the route says how each attempt goes.
    pub fn play(&self, route: &impl Hurdles, seed: Seed) -> Vec<Record> {
        self.visits(route, &mut seed.generator()).1
    }

    /// Plays so many times. Giving up counts against the furthest hurdle that was reached.
    pub fn play_often(&self, route: &impl Hurdles, plays: u32, seed: Seed) -> Forecast {
        let mut totals = vec![Part::default(); route.hurdles().len()];
        let generator = &mut seed.generator();
        for _ in 0..plays {
            let (positions, mut log) = self.visits(route, generator);
            let Some(&furthest) = positions.iter().max() else {
                break;
            };
            for total in &mut totals[..=furthest] {
                total.reached += 1.0;
            }
            totals[furthest].quit += f64::from(log.iter().any(|record| record.gave_up));
            for record in log.iter_mut().filter(|_| !self.is_graded) {
                record.scores.clear();
            }
            for (&position, felt) in positions.iter().zip(replay(&log, self.outlook)) {
                for sensation in felt {
                    totals[position].sensations[sensation as usize] += 1.0;
                }
            }
        }
        Forecast::averaging(totals, plays)
    }
}
