//! What else a map should show: facts about one room, such as an enemy, or about one link, such as a lock.

use super::WorldMap;
use questlab_pddl::lifted::{GroundAtom, Model, SymbolId};
use questlab_task::FactId;
use std::collections::{HashMap, HashSet};

/// A label on a room, or on a link, whose position is counted on from the rooms'.
pub struct Mark {
    pub(super) label: String,
    pub(super) place: usize,
    /// `None` if it always holds.
    pub(super) fact: Option<FactId>,
}

impl WorldMap {
    fn mark(&self, model: &Model, atom: &GroundAtom, fact: Option<FactId>) -> Option<Mark> {
        let names = atom
            .objects
            .iter()
            .map(|&object| &**model.object_name(object));
        let (rooms, others): (Vec<_>, Vec<_>) = names.partition(|name| self.rooms.contains(*name));
        let rooms: Vec<_> = rooms
            .into_iter()
            .filter_map(|name| self.rooms.get_index_of(name))
            .collect();
        let place = match rooms[..] {
            [room] => room,
            [one, other] => {
                let ways = [
                    [one.min(other), one.max(other)],
                    [one.max(other), one.min(other)],
                ];
                self.rooms.len() + ways.iter().find_map(|way| self.links.get_index_of(way))?
            }
            _ => return None,
        };
        // The facts that watch constraints have no predicate in the model.
        let (name, _) = model.predicates.get_index(atom.symbol.index())?;
        Some(Mark {
            label: [&[&**name], &others[..]].concat().join(" "),
            place,
            fact,
        })
    }

    /// Those of all predicates but `shown`. One that never changes and holds nearly everywhere tells nothing.
    pub(super) fn marks(&self, model: &Model, shown: &[String]) -> Vec<Mark> {
        let is_new = |symbol: SymbolId| {
            model
                .predicates
                .get_index(symbol.index())
                .is_some_and(|(name, _)| !shown.iter().any(|it| **it == **name))
        };
        let changing = self.task.facts().iter().zip((0..).map(FactId::new));
        let mut marks: Vec<_> = changing
            .filter(|(atom, _)| is_new(atom.symbol))
            .filter_map(|(atom, fact)| self.mark(model, atom, Some(fact)))
            .collect();
        let known: HashSet<_> = self.task.facts().iter().collect();
        let mut lasting: HashMap<_, Vec<_>> = HashMap::new();
        for atom in model
            .initial_facts()
            .filter(|atom| is_new(atom.symbol) && !known.contains(atom))
        {
            lasting
                .entry(atom.symbol)
                .or_default()
                .extend(self.mark(model, atom, None));
        }
        let can_change = model.changing_predicates();
        for symbol in (0..model.predicates.len()).map(SymbolId::new) {
            let own = lasting.remove(&symbol).unwrap_or_default();
            let places = if own.iter().all(|it| it.place < self.rooms.len()) {
                self.rooms.len()
            } else {
                self.links.len()
            };
            if can_change[symbol.index()] || own.len() < places {
                marks.extend(own);
            }
        }
        marks
    }
}
