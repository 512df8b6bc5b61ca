//! Seeded hierarchies of errands, which test how far a library can grow. They are no test of a planner.
//!
//! Each errand has a corridor that leads off one hub. The hero fetches an item from its end, and
//! works on it at the hub. Further objects are side rooms and things that nobody needs.

use questlab_pddl::Diagnostic;
use questlab_search::Seed;
use rand::RngExt;
use serde::{Deserialize, Serialize};
use std::ops::Range;

const MAX_OBJECTS: usize = 100_000;

/// The shape of a generated library.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Hierarchy {
    /// The levels of sub-quests below the outermost quest.
    pub depth: u32,
    /// The sub-quests of each quest that has any.
    pub branching: usize,
    /// The characters, places and items.
    pub objects: usize,
    /// The primitive operators. The default is 15, or as many as the errands can use.
    pub operators: Option<usize>,
    /// The steps of a shortest plan. The default is about nine for every ten objects.
    pub plan_length: Option<usize>,
}

#[derive(Clone, Default)]
struct Errand {
    corridor: usize,
    crafts: Vec<usize>,
    places: Vec<String>,
    items: Vec<String>,
}

#[derive(Default)]
struct Texts {
    actions: String,
    quests: String,
    compounds: String,
}

fn quoted(names: impl IntoIterator<Item = String>) -> String {
    names
        .into_iter()
        .map(|name| format!("\"{name}\""))
        .collect::<Vec<_>>()
        .join(", ")
}

impl Hierarchy {
    /// A shape with the default operators and plan length.
    pub fn new(depth: u32, branching: usize, objects: usize) -> Self {
        Self {
            depth,
            branching,
            objects,
            operators: None,
            plan_length: None,
        }
    }

    /// The errands, the rooms in all corridors, the crafting steps, and the kinds of craft.
    fn sizes(&self) -> Result<[usize; 4], Diagnostic> {
        let errands = self.branching.checked_pow(self.depth).filter(|errands| {
            (1..=MAX_OBJECTS).contains(errands) && (1..=16).contains(&self.depth)
        });
        let Some(errands) =
            errands.filter(|errands| (2 * errands + 2..=MAX_OBJECTS).contains(&self.objects))
        else {
            return Err(Diagnostic::error("this hierarchy cannot be built").with_help(format!(
                "the depth is 1 to 16, and each of the branching^depth errands takes two objects, of at most {MAX_OBJECTS}"
            )));
        };
        let length = self
            .plan_length
            .unwrap_or((self.objects * 9 / 10).max(4 * errands + 1));
        let crafts = self.operators.map_or(
            13.min(length.saturating_sub(3 * errands + 1).max(1)),
            |operators| operators.saturating_sub(2),
        );
        let least = crafts.max(errands);
        let steps = least + (length + errands + least) % 2;
        let rooms = length.saturating_sub(errands + steps) / 2;
        if crafts == 0
            || rooms < errands
            || steps > crafts * errands
            || 2 + rooms + errands > self.objects
        {
            return Err(Diagnostic::error(format!(
                "no library of this shape has a plan of {length} steps with {} operators",
                crafts + 2
            )));
        }
        Ok([errands, rooms, steps, crafts])
    }

    /// The names and texts of a library's files. `search` is the planner that it asks for.
    pub fn files(
        &self,
        seed: Seed,
        search: &str,
    ) -> Result<[(&'static str, String); 3], Diagnostic> {
        let [count, rooms, steps, crafts] = self.sizes()?;
        let mut errands = vec![Errand::default(); count];
        let generator = &mut seed.generator();
        for room in 0..rooms {
            errands[if room < count {
                room
            } else {
                generator.random_range(..count)
            }]
            .corridor += 1
        }
        for step in 0..steps {
            let own = &mut errands[step % count].crafts;
            own.extend(
                (0..crafts)
                    .map(|offset| (step + offset) % crafts)
                    .find(|craft| !own.contains(craft)),
            );
        }
        let mut init = vec!["(at hero hub)".to_owned()];
        let link = |a: &str, b: &str| format!("(path {a} {b}) (path {b} {a})");
        for (number, errand) in errands.iter_mut().enumerate() {
            errand.places = (0..errand.corridor)
                .map(|room| format!("room{number}-{room}"))
                .collect();
            let behind = ["hub"]
                .into_iter()
                .chain(errand.places.iter().map(String::as_str));
            init.extend(
                behind
                    .zip(&errand.places)
                    .map(|(behind, room)| link(behind, room)),
            );
            errand.items.push(format!("prize{number}"));
            init.push(format!(
                "(lies prize{number} {})",
                errand.places[errand.corridor - 1]
            ));
            init.extend(
                errand
                    .crafts
                    .iter()
                    .map(|craft| format!("(needs{craft} prize{number})")),
            );
        }
        for spare in 0..self.objects - 2 - rooms - count {
            let errand = &mut errands[generator.random_range(..count)];
            let place = errand.places[generator.random_range(..errand.places.len())].clone();
            if generator.random() {
                errand.places.push(format!("nook{spare}"));
                init.push(link(&place, &format!("nook{spare}")));
            } else {
                errand.items.push(format!("trinket{spare}"));
                init.push(format!("(lies trinket{spare} {place})"));
            }
        }

        let mut texts = Texts::default();
        self.add_quest("quest", 0..count, self.depth, &errands, &mut texts);
        let Texts {
            actions,
            quests,
            compounds,
        } = texts;
        let all = |names: &dyn Fn(&Errand) -> &[String]| {
            errands
                .iter()
                .flat_map(names)
                .cloned()
                .collect::<Vec<_>>()
                .join(" ")
        };
        let each_craft = |text: &str| {
            (0..crafts)
                .map(|craft| text.replace('N', &craft.to_string()))
                .collect::<String>()
        };
        let domain = format!(
            "(define (domain errands)\n  (:requirements :strips :typing)\n  (:types person place item)\n  \
             (:constants hero - person hub {} - place {} - item)\n  \
             (:predicates (at ?c - person ?p - place) (path ?a ?b - place) (lies ?i - item ?p - place) (has ?i - item){})\n  \
             (:action go :parameters (?a ?b - place) :precondition (and (at hero ?a) (path ?a ?b)) :effect (and (not (at hero ?a)) (at hero ?b)))\n  \
             (:action take :parameters (?i - item ?p - place) :precondition (and (at hero ?p) (lies ?i ?p)) :effect (and (not (lies ?i ?p)) (has ?i))){}{actions})\n",
            all(&|errand| &errand.places),
            all(&|errand| &errand.items),
            each_craft(" (needsN ?i - item) (madeN ?i - item)"),
            each_craft(
                "\n  (:action craftN :parameters (?i - item) :precondition (and (at hero hub) (has ?i) (needsN ?i)) :effect (madeN ?i))"
            ),
        );
        let world = format!(
            "(define (problem errands)\n  (:domain errands)\n  (:init\n    {})\n  (:goal (and)))\n",
            init.join("\n    ")
        );
        let index = format!(
            "format = 1\nroot = \"quest\"\nsearch = {}\n{quests}\n[compounds]\n{compounds}",
            toml::Value::from(search)
        );
        Ok([
            ("quests.toml", index),
            ("domain.pddl", domain),
            ("world.pddl", world),
        ])
    }

    /// Adds the quest for a range of errands with those below it, and returns its goal.
    fn add_quest(
        &self,
        name: &str,
        range: Range<usize>,
        levels: u32,
        errands: &[Errand],
        texts: &mut Texts,
    ) -> String {
        let mut goal = String::new();
        let mut operators = Vec::new();
        let mut scope = String::new();
        if levels == 0 {
            let errand = &errands[range.start];
            goal.extend(
                errand
                    .crafts
                    .iter()
                    .map(|craft| format!(" (made{craft} prize{})", range.start)),
            );
            operators.extend(
                ["go".into(), "take".into()]
                    .into_iter()
                    .chain(errand.crafts.iter().map(|craft| format!("craft{craft}"))),
            );
            scope = format!(
                "objects = [\"hub\", {}]\n",
                quoted(errand.places.iter().chain(&errand.items).cloned())
            );
        }
        for branch in (0..self.branching).filter(|_| levels > 0) {
            let child = format!("{name}-{}", branch + 1);
            let width = range.len() / self.branching;
            let start = range.start + branch * width;
            let effects = self.add_quest(&child, start..start + width, levels - 1, errands, texts);
            texts.actions += &format!("\n  (:action do-{child} :effect (and{effects}))");
            texts.compounds += &format!("do-{child} = \"{child}\"\n");
            operators.push(format!("do-{child}"));
            goal += &effects;
        }
        texts.quests += &format!(
            "\n[quests.{name}]\noperators = [{}]\n{scope}goals.done = \"(and{goal})\"\n",
            quoted(operators)
        );
        goal
    }
}
