//! Which predicates make a map, where nobody has said.

use super::WorldMap;
use indexmap::{IndexMap, IndexSet};
use questlab_pddl::lifted::{Model, ObjectId};

/// A predicate with such a word in its name links rooms even if its links go one way.
const LINK_WORDS: [&str; 7] = ["connect", "path", "door", "road", "link", "adj", "exit"];

impl WorldMap {
    /// The predicate with the most links among those that look like ways, and those that put a thing in
    /// one of its rooms. It goes by the initial facts, since types may be missing.
    pub fn guess(model: &Model) -> Option<[Vec<String>; 2]> {
        let mut facts = IndexMap::<_, IndexSet<_>>::new();
        for fact in model.initial_facts() {
            let name = model.predicate_name(fact.symbol).to_string();
            facts.entry(name).or_default().insert(fact.objects.clone());
        }
        let is_way = |(name, atoms): &(&String, &IndexSet<Vec<ObjectId>>)| {
            let goes_back = |ends: &&Vec<ObjectId>| {
                ends[0] != ends[1] && atoms.contains(&vec![ends[1], ends[0]])
            };
            atoms[0].len() == 2
                && (LINK_WORDS.iter().any(|word| name.contains(word))
                    || 2 * atoms.iter().filter(goes_back).count() > atoms.len())
        };
        let (connected, links) = facts
            .iter()
            .filter(is_way)
            .max_by_key(|(_, atoms)| atoms.len())?;
        let rooms: IndexSet<_> = links.iter().flatten().collect();
        let is_placing = |(_, atoms): &(&String, &IndexSet<Vec<ObjectId>>)| {
            let rooms_in = |arguments: &Vec<ObjectId>| {
                arguments.iter().filter(|it| rooms.contains(it)).count()
            };
            // One that holds of most rooms only says that they are rooms.
            let is_telling =
                atoms[0].len() == 2 || atoms[0].len() == 1 && 2 * atoms.len() <= rooms.len();
            is_telling
                && atoms.iter().all(|arguments| rooms_in(arguments) <= 1)
                && atoms.iter().any(|it| rooms_in(it) == 1)
        };
        Some([
            vec![connected.clone()],
            facts
                .iter()
                .filter(is_placing)
                .map(|(name, _)| name.clone())
                .collect(),
        ])
    }
}
