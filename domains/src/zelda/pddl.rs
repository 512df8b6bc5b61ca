//! A level as a PDDL world. Each node belongs to its nearest place of interest, and two places are
//! connected where their nodes touch.

use super::level::{Kind, Level};
use super::pilot::Pilot;
use std::collections::{BTreeMap, HashMap};

impl Level {
    /// The name of each object's place, such as `coin3`.
    pub(super) fn place_names(&self) -> Vec<String> {
        let mut counts = [0; 4];
        let name = |&(kind, _): &(Kind, _)| {
            counts[kind as usize] += 1;
            format!(
                "{}{}",
                ["goal", "ghost", "coin", "health"][kind as usize],
                counts[kind as usize]
            )
        };
        self.objects.iter().map(name).collect()
    }

    /// The steps between each two neighbouring places. The start comes after the objects.
    fn links(&self) -> BTreeMap<[usize; 2], u32> {
        let (mut pilot, start) = (Pilot::knowing_all(self), self.node_at([0, 0]));
        pilot.flood(start);
        let homes = self
            .objects
            .iter()
            .map(|object| pilot.approach(object.1).map(|(_, node)| node))
            .chain([start]);
        let (mut owners, mut links) = (HashMap::new(), BTreeMap::new());
        for (place, node) in homes.enumerate().filter_map(|(place, node)| Some((place, node?))) {
            let first = *owners.entry(node).or_insert(place);
            links.extend((first != place).then_some(([first, place], 1)));
        }
        let mut homes: Vec<_> = owners.keys().copied().collect();
        homes.sort_unstable();
        pilot.flood(homes);
        for &node in &pilot.reached {
            let (owner, steps) = (owners[&node], pilot.steps_to(node).unwrap_or(0));
            for (neighbour, further) in pilot
                .neighbours(node)
                .into_iter()
                .filter_map(|other| Some((other, pilot.steps_to(other)?)))
            {
                let other = *owners.entry(neighbour).or_insert(owner);
                if other != owner {
                    let shortest =
                        links.entry([owner.min(other), owner.max(other)]).or_insert(u32::MAX);
                    *shortest = (steps + 1 + further).min(*shortest);
                }
            }
        }
        links
    }

    /// The names and texts of the domain, the problem and the personas.
    pub fn world_files(&self) -> [(&'static str, String); 3] {
        let names = [self.place_names(), vec!["start".into()]].concat();
        let (mut objects, mut init) = (String::new(), String::new());
        for (name, (kind, _)) in names.iter().zip(&self.objects) {
            objects += &format!("\n    {name} - {}", name.trim_end_matches(char::is_numeric));
            match kind {
                Kind::Goal => {}
                Kind::Ghost => init += &format!("\n    (haunted {name})"),
                Kind::Coin | Kind::Health => init += &format!("\n    (lies {name})"),
            }
        }
        for ([a, b], steps) in self.links() {
            // Touching the goal ends the game, so no way leads on from it.
            for [from, to] in [[a, b], [b, a]].into_iter().filter(|link| {
                self.objects.get(link[0]).is_none_or(|object| object.0 != Kind::Goal)
            }) {
                init += &format!(
                    "\n    (connected {0} {1}) (= (steps {0} {1}) {steps})",
                    names[from], names[to]
                );
            }
        }
        let problem = format!(
            "(define (problem level)\n  (:domain zelda)\n  (:objects\n    start - place{objects})\n  \
             (:init\n    (at start) (= (hp) 100){init})\n  (:goal (won))\n  (:metric minimize (total-cost)))\n"
        );
        [
            ("domain.pddl", include_str!("../../zelda/domain.pddl").into()),
            ("problem.pddl", problem),
            ("personas.toml", include_str!("../../zelda/personas.toml").into()),
        ]
    }
}
