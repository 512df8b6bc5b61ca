//! The map of any world, read off the predicates that mean "connected" and "at".

mod draw;
mod guess;
mod layout;
mod marks;
mod replay;

pub use replay::{Replay, Stage, Track};

use indexmap::{IndexMap, IndexSet};
use questlab_pddl::{Diagnostic, Error, Model};
use questlab_personas::{Ending, Playthrough};
use questlab_task::{Condition, GroundOptions, Policy, QueryInstance, State, Task};

/// The layout keeps the distance between each pair of rooms.
const MAX_ROOMS: usize = 3_000;

/// Rooms, the links between them, and what is where.
pub struct WorldMap {
    task: Task,
    rooms: IndexSet<String>,
    /// Whether each link is open at the start.
    links: IndexMap<[usize; 2], bool>,
    sightings: Vec<Sighting>,
    routes: Vec<Route>,
}

/// A thing is in a room while a condition holds.
struct Sighting {
    thing: String,
    room: usize,
    when: Condition,
}

struct Route {
    title: String,
    /// The numbers of the steps in which something goes from one room to another.
    moves: IndexMap<[usize; 2], Vec<usize>>,
    /// The other steps, by the room that the last mover was in.
    deeds: Vec<Vec<String>>,
}

/// The objects in one argument position of a predicate.
fn column<'t>(task: &'t Task, atoms: &'t [QueryInstance], position: usize) -> IndexSet<&'t str> {
    atoms
        .iter()
        .map(|atom| task.arguments_of(atom)[position])
        .collect()
}

impl WorldMap {
    /// In a `connected` predicate, the rooms are the two arguments that share the most objects.
    /// In an `at` predicate, the room is the argument that holds the most rooms.
    pub fn new(model: &Model, connected: &[String], at: &[String]) -> Result<Self, Error> {
        Self::within(model, connected, at, &Policy::Playtesting.into())
    }

    fn within(
        model: &Model,
        connected: &[String],
        at: &[String],
        options: &GroundOptions,
    ) -> Result<Self, Error> {
        let queries = connected
            .iter()
            .chain(at)
            .map(|predicate| model.atom_query(predicate));
        let queries: Vec<_> = queries.collect::<Result<_, _>>()?;
        let task = Task::ground(model, &queries, &options.for_replaying(model))?;
        let (start, (link_atoms, at_atoms)) = (
            task.initial_state(),
            task.queries().split_at(connected.len()),
        );
        let mut rooms = IndexSet::new();
        let mut links = IndexMap::new();
        let mut sightings = Vec::new();
        let arity =
            |atoms: &[QueryInstance]| atoms.first().map(|atom| task.arguments_of(atom).len());
        let too_few = |name: &str| {
            Diagnostic::error(format!("`{name}` has too few arguments to place rooms"))
        };
        for (name, atoms) in connected.iter().zip(link_atoms) {
            let Some(arity) = arity(atoms) else { continue };
            let columns: Vec<_> = (0..arity)
                .map(|position| column(&task, atoms, position))
                .collect();
            let pairs = (0..arity)
                .flat_map(|to| (0..to).map(move |from| [from, to]))
                .rev();
            let pair = pairs.max_by_key(|&[a, b]| columns[a].intersection(&columns[b]).count());
            let pair = pair.ok_or_else(|| too_few(name))?;
            for atom in atoms {
                let link =
                    pair.map(|end| rooms.insert_full(task.arguments_of(atom)[end].to_owned()).0);
                *links.entry(link).or_default() |= atom.condition().holds(start.view());
            }
        }
        for (name, atoms) in at.iter().zip(at_atoms) {
            let Some(arity) = arity(atoms) else { continue };
            let known = |&position: &usize| {
                column(&task, atoms, position)
                    .iter()
                    .filter(|o| rooms.contains(**o))
                    .count()
            };
            let position = (0..arity).max_by_key(known).ok_or_else(|| too_few(name))?;
            for atom in atoms {
                let mut arguments = task.arguments_of(atom);
                let room = rooms.insert_full(arguments.remove(position).to_owned()).0;
                let thing = if arguments.is_empty() {
                    name.clone()
                } else {
                    arguments.join(" ")
                };
                sightings.push(Sighting {
                    thing,
                    room,
                    when: atom.condition().clone(),
                });
            }
        }
        if !(1..=MAX_ROOMS).contains(&rooms.len()) {
            let message = format!(
                "these predicates give {} rooms, and a map has 1 to {MAX_ROOMS}",
                rooms.len()
            );
            return Err(Diagnostic::error(message).into());
        }
        Ok(Self {
            task,
            rooms,
            links,
            sightings,
            routes: Vec::new(),
        })
    }

    /// The number of rooms.
    pub fn room_count(&self) -> usize {
        self.rooms.len()
    }

    fn seen_in(&self, state: &State) -> IndexSet<(&str, usize)> {
        let present = self
            .sightings
            .iter()
            .filter(|sighting| sighting.when.holds(state.view()));
        present
            .map(|sighting| (&*sighting.thing, sighting.room))
            .collect()
    }

    /// The title for a persona's route. It says so if the play did not reach the end.
    pub fn title(persona: &str, play: &Playthrough) -> String {
        match play.ending {
            _ if play.forecast.is_some() => {
                format!("{persona}: expected utility {:.2}", play.utility)
            }
            Ending::End => format!("{persona}: utility {}", play.utility),
            other => format!("{persona}: utility {}, stopped by a {other}", play.utility),
        }
    }

    /// Adds a panel that follows a plan, given as `(action arguments)` steps.
    pub fn add_route(&mut self, title: &str, plan: &[String]) -> Result<(), Error> {
        let mut state = self.task.initial_state();
        let mut options = Vec::new();
        let (mut moves, mut deeds) = (
            IndexMap::<_, Vec<_>>::new(),
            vec![Vec::new(); self.rooms.len()],
        );
        let mut before = self.seen_in(&state);
        let mut place = None;
        let mut unplaced = Vec::new();
        for (number, step) in (1..).zip(plan) {
            self.task.applicable(state.view(), &mut options);
            let op = options
                .iter()
                .find(|&&op| self.task.operator_name(op) == *step);
            let stuck = || {
                Diagnostic::error(format!(
                    "step {number} of `{title}`, {step}, cannot be taken"
                ))
                .with_help("`questlab validate` says why")
            };
            let op = *op.ok_or_else(stuck)?;
            self.task.apply(&mut state, op);
            let after = self.seen_in(&state);
            let travelled: IndexSet<_> = (before.difference(&after))
                .filter_map(|&(thing, from)| {
                    Some([
                        from,
                        after.difference(&before).find(|new| new.0 == thing)?.1,
                    ])
                })
                .collect();
            for &link in &travelled {
                moves.entry(link).or_default().push(number);
            }
            let deed = format!("{number} {}", self.task.action_name(op));
            match (travelled.first(), place) {
                (Some(&[from, to]), _) => {
                    deeds[from].append(&mut unplaced);
                    place = Some(to);
                }
                (None, Some(room)) => deeds[room].push(deed),
                (None, None) => unplaced.push(deed),
            }
            before = after;
        }
        self.routes.push(Route {
            title: title.to_owned(),
            moves,
            deeds,
        });
        Ok(())
    }

    /// The map and its routes as one SVG image.
    pub fn svg(&self) -> String {
        self.draw().0
    }
}
