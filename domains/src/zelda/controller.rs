//! Plays a PDDL plan in the engine. It knows the map, walks to each place in turn, and fights any
//! ghost that comes close, because no ghost can be relied on to stay where the plan has it.

use super::level::{Level, Point};
use super::pilot::{Pilot, aim, steer};
use super::{Command, Game, Outcome};
use questlab_pddl::{Error, Model, PlanText, ReadOptions, Source, Verdict};

const GUARD_RANGE: i32 = 75;

struct Controller<'l> {
    game: Game<'l>,
    pilot: Pilot<'l>,
    /// The tick at which the present step of the plan is given up.
    deadline: usize,
}

impl Controller<'_> {
    fn goes_on(&self) -> bool {
        self.game.outcome == Outcome::Unfinished && self.game.commands.len() < self.deadline
    }

    /// Plays one tick against the nearest ghost. False if none is close.
    fn guard(&mut self) -> bool {
        let Some(offset) = self.game.nearest_ghost(GUARD_RANGE) else { return false };
        let direction = aim(offset, true);
        self.game.tick(Command {
            direction: if direction == self.game.facing { [0, 0] } else { direction },
            attacks: 1,
        });
        true
    }

    /// Goes to where `target` says, for as long as it says anything.
    fn go(&mut self, target: impl Fn(&Game<'_>) -> Option<Point>) {
        self.deadline = self.game.commands.len() + 2_000 + 8 * self.game.level.is_node.len();
        while let Some(point) = target(&self.game).filter(|_| self.goes_on()) {
            if self.guard() {
                continue;
            }
            self.pilot.flood(self.game.level.node_at(self.game.position));
            let Some((_, node)) = self.pilot.approach(point) else { return };
            let mut route = self.pilot.route(node, false, true);
            while self.goes_on() && self.game.nearest_ghost(GUARD_RANGE).is_none() {
                let Some(&waypoint) = route.last() else { return };
                match steer(&self.game, waypoint, true) {
                    Some(direction) => self.game.tick(Command { direction, attacks: 0 }),
                    None => _ = route.pop(),
                }
            }
        }
    }
}

impl Level {
    /// Plays a plan for the world of [`Self::world_files`]. It need not reach the goal, but each
    /// step must apply.
    pub fn play_plan(&self, plan: &PlanText) -> Result<Game<'_>, Error> {
        let [domain, problem, _] = self.world_files().map(|(name, text)| Source::new(name, text));
        if let Verdict::Invalid(failure) =
            Model::read(&domain, &problem, &ReadOptions::default())?.validate(plan)
            && failure.step.is_some()
        {
            return Err(failure.diagnostic.into());
        }
        let (names, mut controller) = (
            self.place_names(),
            Controller { game: Game::new(self), pilot: Pilot::knowing_all(self), deadline: 0 },
        );
        controller.game.tick(Command::default());
        for step in plan.calls() {
            let place = step.trim_end_matches(')').rsplit(' ').next().unwrap_or_default();
            let id = names.iter().position(|name| name == place);
            if step.starts_with("(fight") {
                controller.go(|game| {
                    game.objects
                        .iter()
                        .find(|object| Some(object.id) == id)
                        .map(|ghost| game.corner_of(ghost))
                });
            } else {
                controller.go(|_| Some(id.map_or([0, 0], |id| self.objects[id].1)));
            }
        }
        Ok(controller.game)
    }
}
