//! Plays a PDDL plan in the engine, each step in the manner that it names.
//!
//! It first tries the very keys that the way was measured with. Where ghosts have left home and those
//! would go worse than the plan says, it searches for others to the same end.

use super::level::{Kind, Level};
use super::tactics::Tactics;
use super::ways::{Manner, Way, Ways};
use super::{ZeldaGame, ZeldaOutcome};
use crate::problem::{check_steps, model_of, steps_among};
use questlab_pddl::{Error, Model, PlanText};
use serde::Serialize;

/// How the model says that a plan ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct Prediction {
    /// The health that is left.
    pub hp: i32,
    /// The coins taken.
    pub coins: u32,
    /// The ghosts killed.
    pub kills: u32,
}

/// A plan in the engine and in the model.
#[derive(Clone, Debug)]
pub struct ZeldaPlay<'l> {
    /// The game at the end.
    pub game: ZeldaGame<'l>,
    /// What the model says of it.
    pub predicted: Prediction,
}

/// Reads the model's last state.
fn predict(end: &Model) -> Prediction {
    let count = |name| {
        let predicate = end.predicate_named(name);
        end.initial_facts()
            .filter(|fact| Some(fact.symbol) == predicate)
            .count() as u32
    };
    let hp = end
        .values
        .iter()
        .find(|(fluent, _)| Some(fluent.symbol) == end.function_named("hp"));
    Prediction {
        hp: hp.map_or(0, |(_, hp)| hp.value as i32),
        coins: count("taken"),
        kills: count("slain"),
    }
}

impl<'l> Ways<'l> {
    /// The game after the way's own keys, if they do what the plan says.
    fn rehearsed(
        &self,
        way: &Way,
        game: &ZeldaGame<'l>,
        is_allowed: &[bool],
    ) -> Option<ZeldaGame<'l>> {
        let mut after = game.clone();
        for &command in &way.commands {
            after.tick(command);
        }
        let met = way
            .encounters
            .iter()
            .filter(|one| game.object(one.ghost).is_some());
        let expected: u32 = met
            .filter(|_| way.manner != Manner::Move)
            .map(|one| one.bites)
            .sum();
        let is_gone = |id| after.object(id).is_none();
        let has_arrived = match self.places[way.to].node {
            Some(node) => after.position == game.level.point_of(node),
            None => after.outcome == ZeldaOutcome::Win,
        };
        let is_as_planned = has_arrived
            && after.outcome != ZeldaOutcome::Death
            && after.bites - game.bites <= expected
            && way.killed().chain(way.items.iter().copied()).all(is_gone)
            && game
                .objects
                .iter()
                .all(|object| is_allowed[object.id] || !is_gone(object.id));
        is_as_planned.then_some(after)
    }

    /// Plays a plan for the world of [`Self::world_files`]. It need not reach the goal, but each
    /// step must apply.
    pub fn play_plan(&self, plan: &PlanText) -> Result<ZeldaPlay<'l>, Error> {
        let level = self.terrain.level;
        let model = model_of(self.world_files())?;
        check_steps(&model, plan)?;
        let steps = steps_among(plan, self.calls());
        let ways = || steps.iter().map(|&step| &self.ways[step]);
        let mut tactics = Tactics::for_play(&self.terrain);
        // A coin that the plan takes later may as well be taken now. Health would be wasted.
        for &item in ways().flat_map(|way| &way.items) {
            tactics.is_allowed[item] = level.objects[item].0 == Kind::Coin;
        }
        let mut game = ZeldaGame::new(level);
        for way in ways() {
            let quarry: Vec<_> = way.killed().collect();
            for &id in quarry.iter().chain(&way.items) {
                tactics.is_allowed[id] = true;
            }
            if let Some(after) = self.rehearsed(way, &game, &tactics.is_allowed) {
                game = after;
            } else {
                let end = self.places[way.to].aim();
                tactics.carry_out(
                    &mut game,
                    [&quarry, &way.items],
                    end,
                    Tactics::SETBACKS_IN_PLAY,
                );
            }
        }
        Ok(ZeldaPlay {
            game,
            predicted: predict(&model.after(plan)?),
        })
    }
}

impl Level {
    /// The game of [`Ways::play_plan`].
    pub fn play_plan(&self, plan: &PlanText) -> Result<ZeldaGame<'_>, Error> {
        Ok(self.ways().play_plan(plan)?.game)
    }
}
