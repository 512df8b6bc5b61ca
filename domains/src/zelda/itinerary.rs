//! Plays a plan that names objects and no ways, such as `(move start coin1) (move coin1 goal1)`.

use super::Game;
use super::level::{Kind, Level};
use super::tactics::{Aim, Tactics};
use super::terrain::Terrain;
use crate::problem::{Problem, check_steps};
use questlab_pddl::{Error, Model, PlanText, ReadOptions, Source};

fn words(call: &str) -> Vec<&str> {
    call.trim_matches(['(', ')']).split(' ').collect()
}

/// Each begins with a move from the start, which in the level's PDDL would also name its way.
pub(super) fn is_itinerary(plan: &PlanText) -> bool {
    plan.calls().first().is_some_and(|call| matches!(words(call)[..], ["move", _, _]))
}

impl Level {
    fn itinerary_model(&self, names: &[String]) -> Result<Model, Error> {
        let mut problem = Problem::default();
        problem.object("start", "place");
        problem.fact("at", ["start"]);
        for (name, (kind, _)) in names.iter().zip(&self.objects) {
            problem.object(name, kind.name());
        }
        Model::read(
            &Source::new("itinerary.pddl", include_str!("../../zelda/itinerary.pddl")),
            &Source::new("level", problem.text("level", "itinerary", "(:goal (at start))")),
            &ReadOptions::default(),
        )
    }

    /// It takes each item that the plan names, and kills only the ghosts that it says to fight.
    pub(super) fn play_itinerary(&self, plan: &PlanText) -> Result<Game<'_>, Error> {
        let names = self.object_names();
        check_steps(&self.itinerary_model(&names)?, plan)?;
        let terrain = Terrain::new(self);
        let mut tactics = Tactics::for_play(&terrain);
        for (is_allowed, &(kind, _)) in tactics.is_allowed.iter_mut().zip(&self.objects) {
            *is_allowed = kind != Kind::Ghost;
        }
        let mut game = Game::new(self);
        for call in plan.calls() {
            let words = words(&call);
            let Some(id) = names.iter().position(|name| words.last() == Some(&name.as_str()))
            else {
                continue;
            };
            let aim = match self.objects[id].0 {
                Kind::Ghost if words[0] != "fight" => continue,
                Kind::Ghost => Aim::Kill(id),
                Kind::Coin | Kind::Health => Aim::Take(id),
                Kind::Goal => Aim::Win,
            };
            tactics.is_allowed[id] = true;
            tactics.carry_out(&mut game, [&[], &[]], aim, Tactics::SETBACKS_IN_PLAY);
        }
        Ok(game)
    }
}
