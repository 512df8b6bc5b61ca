//! A level's ways as a PDDL world.

use super::game::BITE;
use super::level::{Kind, Level};
use super::ways::{Manner, Way, Ways};
use crate::problem::Problem;
use questlab_pddl::Step;

impl Manner {
    /// Its action, and the type of its ways.
    fn words(self) -> [&'static str; 2] {
        match self {
            Self::Move => ["move", "moving"],
            Self::Dash => ["dash", "dashing"],
            Self::Avoid => ["avoid", "avoiding"],
            Self::Fight => ["fight", "fighting"],
        }
    }
}

fn way_name(position: usize) -> String {
    format!("w{}", position + 1)
}

impl Ways<'_> {
    /// For each way, the step that takes it.
    pub(super) fn calls(&self) -> impl Iterator<Item = Step> {
        self.ways.iter().enumerate().map(|(position, way)| {
            let [from, to] = [way.from, way.to].map(|place| self.places[place].name.as_str());
            Step::new(way.manner.words()[0], [from, to, &way_name(position)])
        })
    }

    fn describe(&self, name: &str, way: &Way, problem: &mut Problem) {
        let damage = |bites| f64::from(BITE) * f64::from(bites);
        problem.object(name, way.manner.words()[1]);
        problem.fact(
            "leads",
            [name, &self.places[way.from].name, &self.places[way.to].name],
        );
        // The extra tick makes `move` the better way once the ghosts are dead.
        let ticks = way.ticks + usize::from(way.manner != Manner::Move);
        problem.value("ticks", [name], ticks as f64);
        for &item in &way.items {
            problem.fact("passes", [name, &self.names[item]]);
        }
        for encounter in &way.encounters {
            let ghost = &self.names[encounter.ghost];
            problem.fact(
                if encounter.is_killed {
                    "kills"
                } else {
                    "wakes"
                },
                [name, ghost],
            );
            if way.manner == Manner::Avoid && encounter.is_in_the_way {
                problem.fact("skirts", [name, ghost]);
            }
            if way.manner != Manner::Move && encounter.bites > 0 {
                problem.fact("bites", [name, ghost]);
                problem.value("damage", [name, ghost], damage(encounter.bites));
            }
        }
        if way.manner != Manner::Move {
            problem.value("worst-damage", [name], damage(way.bites()));
        }
    }

    /// The names and texts of the domain, the problem and the personas.
    pub fn world_files(&self) -> [(&'static str, String); 3] {
        let mut problem = Problem::default();
        for place in self.places.iter().filter(|place| place.node.is_some()) {
            problem.object(&place.name, "place");
        }
        problem.fact("at", ["start"]);
        problem.value("hp", [], 100.0);
        problem.value("time", [], 0.0);
        for (name, &(kind, _)) in self.names.iter().zip(&self.terrain.level.objects) {
            if kind != Kind::Goal {
                problem.object(name, kind.name());
                problem.fact(if kind == Kind::Ghost { "alive" } else { "lies" }, [name]);
            }
        }
        for (position, way) in self.ways.iter().enumerate() {
            self.describe(&way_name(position), way, &mut problem);
        }
        let ending = "(:goal (won))\n  (:metric minimize (total-cost))";
        [
            (
                "domain.pddl",
                include_str!("../../zelda/domain.pddl").into(),
            ),
            ("problem.pddl", problem.text("level", "zelda", ending)),
            (
                "personas.toml",
                include_str!("../../zelda/personas.toml").into(),
            ),
        ]
    }
}

impl Level {
    /// The files of its [`Self::ways`].
    pub fn world_files(&self) -> [(&'static str, String); 3] {
        self.ways().world_files()
    }
}
