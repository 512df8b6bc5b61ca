//! A player who means to make a move, and presses the keys early or late.
//!
//! The errors are geometric: mostly small, and now and then a blunder. That and their sizes are
//! assumed, and were not measured on people.

use super::body::{Body, Input, SPEED, middle_of};
use super::game::{PERIOD, PlatformerGame};
use super::map::Map;
use super::moves::Move;
use questlab_search::Generator;
use rand::RngExt;
use serde::{Deserialize, Serialize};

/// Larger errors count as these, in ticks.
pub(super) const MOST_LATE: i32 = 30;
pub(super) const MOST_SLOW: i32 = 12;

/// How unsteady a player's hands are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Noise {
    /// The mean ticks by which a jump is early or late.
    pub timing: f64,
    /// The mean ticks for which it goes on when it should stop.
    pub reaction: f64,
}

/// The errors of one attempt, in ticks.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slip {
    /// Negative for early.
    pub(super) late: i32,
    pub(super) slow: i32,
}

/// The chance that a geometric error with this mean is so many ticks or more.
fn tail(mean: f64, ticks: i32) -> f64 {
    (0..ticks).map(|_| mean / (1.0 + mean)).product()
}

fn chance_of(mean: f64, ticks: i32, most: i32) -> f64 {
    tail(mean, ticks)
        - if ticks < most {
            tail(mean, ticks + 1)
        } else {
            0.0
        }
}

impl Noise {
    /// The player whose risks the PDDL model gives.
    pub const ORDINARY: Self = Self::new(3.0, 1.5);

    /// From the two means.
    pub const fn new(timing: f64, reaction: f64) -> Self {
        Self { timing, reaction }
    }

    pub(super) fn chance(self, Slip { late, slow }: Slip) -> f64 {
        let either_way = if late == 0 { 1.0 } else { 0.5 };
        either_way
            * chance_of(self.timing, late.abs(), MOST_LATE)
            * chance_of(self.reaction, slow, MOST_SLOW)
    }

    pub(super) fn draw(self, generator: &mut Generator) -> Slip {
        let mut error = |mean, most| {
            (0..most)
                .take_while(|_| generator.random::<f64>() < tail(mean, 1))
                .count() as i32
        };
        let off = error(self.timing, MOST_LATE);
        let slow = error(self.reaction, MOST_SLOW);
        Slip {
            late: if generator.random() { off } else { -off },
            slow,
        }
    }
}

impl Move {
    /// Where a jump that is so many ticks early begins: further back, as far as there is safe ground.
    fn take_off_before(&self, map: &Map, ticks: i32) -> Body {
        let mut body = Body::standing_at(self.from);
        let back = Input {
            direction: -self.inputs[0].direction,
            jump: false,
        };
        for _ in 0..ticks {
            let mut further = body;
            further.step(&map.grid, back);
            let is_free = |cell| {
                map.enemy_at(cell)
                    .is_none_or(|at| Some(at) == map.enemy_at(self.from))
            };
            if !further.is_grounded(&map.grid)
                || further.is_lost(&map.grid)
                || !further.corners().into_iter().all(is_free)
            {
                break;
            }
            body = further;
        }
        body
    }

    /// The ticks by which it steers late. That is the error of a jump from a standstill, which cannot
    /// leave the ground at the wrong place.
    fn lag(&self, slip: Slip) -> Option<i32> {
        let delay = self.inputs.iter().position(|input| input.direction != 0)?;
        (self.inputs[0].jump && delay > 0).then(|| slip.late.max(-(delay as i32)))
    }

    /// Plays the move with these errors. Its last stretch is steered by eye, until the player has
    /// passed the place that it aims for.
    pub(super) fn is_survived(&self, map: &Map, slip: Slip) -> bool {
        let planned_run = self.inputs.iter().position(|input| input.jump);
        let lag = self.lag(slip);
        let run_up = planned_run
            .filter(|_| lag.is_none())
            .map(|run| run as i32 + slip.late);
        let run = run_up.unwrap_or(0);
        let begins = (self.moment + PERIOD) as i32 + run_up.map_or(slip.late, |run| run.min(0));
        let mut game = PlatformerGame::at(map, self.from, begins as u32);
        game.body = self.take_off_before(map, -run);

        let last_steered = self.inputs.iter().rposition(|input| input.direction != 0);
        let heading = last_steered.map_or(0, |last| self.inputs[last].direction);
        let last_turn = (self.inputs[..last_steered.unwrap_or(0)].iter())
            .rposition(|input| input.direction != heading)
            .map_or(0, |before| before + 1);
        let aim = middle_of(self.to.map_or(map.grid.width, |to| to[0]));
        let stop = aim + i32::from(heading) * SPEED * slip.slow;

        for _ in 0..run {
            game.tick(Input {
                jump: false,
                ..self.inputs[0]
            });
        }
        for tick in planned_run.unwrap_or(0).. {
            if game.deaths > 0 || game.is_won {
                break;
            }
            let planned = |tick: usize| self.inputs.get(tick).copied().unwrap_or_default();
            let steered = (tick as i32 - lag.unwrap_or(0)).max(0) as usize;
            let mut input = Input {
                direction: planned(steered).direction,
                ..planned(tick)
            };
            if steered >= last_turn {
                let is_short = (stop - game.body.x) * i32::from(heading) > 0;
                input.direction = if is_short { heading } else { 0 };
            }
            let before = game.body;
            game.tick(input);
            if steered >= last_turn && game.body == before && before.is_grounded(&map.grid) {
                break;
            }
        }
        game.deaths == 0
    }

    /// Sets the risk from the least error of each sort that kills, taking larger ones to kill too.
    /// `None` if one error alone shows that the risk is `limit` or more.
    pub(super) fn with_risk_below(mut self, map: &Map, limit: u32) -> Option<Self> {
        if self.hazard.is_none() {
            return (limit > 0).then_some(self);
        }
        let is_fatal = |sort: Sort, ticks| !self.is_survived(map, sort.slip(ticks));
        for sort in Sort::ALL {
            let is_likely = |&ticks: &i32| 1_000.0 * sort.chance(ticks) >= f64::from(limit);
            if sort
                .sizes()
                .take_while(is_likely)
                .last()
                .is_some_and(|ticks| is_fatal(sort, ticks))
            {
                return None;
            }
        }
        let [early, late, slow] = Sort::ALL.map(|sort| {
            let sizes: Vec<_> = sort.sizes().collect();
            sort.chance(1 + sizes.partition_point(|&ticks| !is_fatal(sort, ticks)) as i32)
        });
        self.risk = (1_000.0 * (1.0 - (1.0 - early - late) * (1.0 - slow))).round() as u32;
        Some(self)
    }
}

/// A sort of error.
#[derive(Clone, Copy)]
enum Sort {
    Early,
    Late,
    Slow,
}

impl Sort {
    const ALL: [Self; 3] = [Self::Early, Self::Late, Self::Slow];

    fn slip(self, ticks: i32) -> Slip {
        match self {
            Self::Early => Slip {
                late: -ticks,
                slow: 0,
            },
            Self::Late => Slip {
                late: ticks,
                slow: 0,
            },
            Self::Slow => Slip {
                late: 0,
                slow: ticks,
            },
        }
    }

    /// The chance that an ordinary player errs like this by so many ticks or more.
    fn chance(self, ticks: i32) -> f64 {
        match self {
            Self::Early | Self::Late => tail(Noise::ORDINARY.timing, ticks) / 2.0,
            Self::Slow => tail(Noise::ORDINARY.reaction, ticks),
        }
    }

    /// The sizes that are likely enough to matter.
    fn sizes(self) -> impl Iterator<Item = i32> {
        (1..).take_while(move |&ticks| self.chance(ticks) > 0.001)
    }
}
