//! A map's moves as a PDDL world, and its plans in the engine.

use super::body::Input;
use super::game::{PERIOD, PlatformerGame};
use super::grid::{Cell, Tile};
use super::moves::Move;
use super::network::Network;
use crate::problem::{Problem, check_steps, model_of, steps_among};
use questlab_pddl::Step;
use questlab_pddl::{Error, PlanText};
use std::collections::BTreeSet;

const GOAL: &str = "goal";

/// A plan as it went in the engine, up to any death.
#[derive(Clone, Debug)]
pub struct PlatformerPlay<'m> {
    /// The game at the end.
    pub game: PlatformerGame<'m>,
    /// The player's position at the start and after each tick.
    pub trail: Vec<[i32; 2]>,
    /// The keys of each tick, waits included.
    pub inputs: Vec<Input>,
    /// The coins that the model says the plan takes.
    pub predicted_coins: u32,
    /// Its ticks by the model, which knows only the mean wait for enemies.
    pub predicted_ticks: u32,
}

/// Columns and rows count from 1, as in an editor.
pub(super) fn place_name([column, row]: Cell) -> String {
    format!("c{}-r{}", column + 1, row + 1)
}

fn coin_name(cell: Cell) -> String {
    format!("coin-{}", place_name(cell))
}

/// The step that makes the move at this position.
fn call((position, one): (usize, &Move)) -> Step {
    let action = if one.is_jump() { "jump" } else { "run" };
    let to = one.to.map_or(GOAL.into(), place_name);
    Step::new(
        action,
        [&*place_name(one.from), &to, &format!("m{}", position + 1)],
    )
}

impl<'m> Network<'m> {
    /// The names and texts of the domain, the problem and the personas.
    pub fn world_files(&self) -> [(&'static str, String); 3] {
        let mut problem = Problem::default();
        let impasse = self
            .impasse
            .map(|impasse| [impasse.column - 1, impasse.row - 1]);
        let ends = self
            .moves
            .iter()
            .flat_map(|one| [Some(one.from), one.to])
            .flatten();
        for place in ends.chain([self.map.start]).collect::<BTreeSet<_>>() {
            problem.object(&place_name(place), "place");
        }
        for coin in self.map.grid.cells_of(Tile::Coin) {
            problem.object(&coin_name(coin), "coin");
        }
        problem.fact("at", [&place_name(self.map.start)]);
        problem.value("time", [], 0.0);
        problem.value("danger", [], 0.0);
        for (position, one) in self.moves.iter().enumerate() {
            let [from, to, name] = &call((position, one)).arguments[..] else {
                continue;
            };
            problem.object(name, if one.is_jump() { "jumping" } else { "running" });
            problem.fact("leads", [name, from, to]);
            for &coin in &one.coins {
                problem.fact("passes", [name, &coin_name(coin)]);
            }
            problem.value("ticks", [name], one.ticks.into());
            problem.value("risk", [name], f64::from(one.risk) / 10.0);
        }
        // With this, the planner's explanation says where the player is stopped.
        if let Some(place) = impasse {
            let name = format!("beyond-column-{}", place[0] + 1);
            problem.object(&name, "jumping");
            problem.fact("leads", [&name, &place_name(place), GOAL]);
            problem.fact("out-of-reach", [&name]);
            problem.value("ticks", [&name], 0.0);
            problem.value("risk", [&name], 100.0);
        }
        let ending = "(:goal (at goal))\n  (:metric minimize (total-cost))";
        [
            (
                "domain.pddl",
                include_str!("../../platformer/tiles.pddl").into(),
            ),
            ("problem.pddl", problem.text("level", "platformer", ending)),
            (
                "personas.toml",
                include_str!("../../platformer/tiles.toml").into(),
            ),
        ]
    }

    /// Plays a plan for the world of [`Self::world_files`]. It need not reach the goal, but each
    /// step must apply. The player waits where it stands until the enemies let it make its move.
    pub fn play_plan(&self, plan: &PlanText) -> Result<PlatformerPlay<'m>, Error> {
        check_steps(&model_of(self.world_files())?, plan)?;
        let steps = steps_among(plan, self.moves.iter().enumerate().map(call));
        Ok(self.play(steps.into_iter().map(|step| &self.moves[step])))
    }

    /// Plays a safe route that prefers the moves with coins, though it makes no detour for one.
    pub fn play_through(&self) -> Result<PlatformerPlay<'m>, Error> {
        Ok(self.play(self.safe_route(true)?.into_iter()))
    }

    fn play<'s>(&self, moves: impl Iterator<Item = &'s Move> + Clone) -> PlatformerPlay<'m> {
        let mut game = PlatformerGame::new(self.map);
        let mut trail = vec![game.position()];
        let mut inputs = Vec::new();
        'plan: for one in moves.clone() {
            for _ in 0..PERIOD {
                if !one.is_timed || one.succeeds(self.map, game.clone()) {
                    break;
                }
                game.tick(Input::default());
                inputs.push(Input::default());
            }
            for &input in &one.inputs {
                game.tick(input);
                inputs.push(input);
                if game.deaths > 0 {
                    break 'plan;
                }
                trail.push(game.position());
            }
        }
        let coins: BTreeSet<_> = moves.clone().flat_map(|one| &one.coins).collect();
        let predicted_ticks = moves.map(|one| one.ticks).sum();
        PlatformerPlay {
            game,
            trail,
            inputs,
            predicted_coins: coins.len() as u32,
            predicted_ticks,
        }
    }
}
