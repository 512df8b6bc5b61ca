//! Villagers who compete for goods. There are just enough, so every good is needed, and a pair that
//! pleases one villager may leave another with none.

use super::draft::Draft;
use questlab_search::Generator;
use rand::seq::{IndexedRandom, SliceRandom};
use std::collections::BTreeSet;

/// Besides the pair that is sure to leave enough for the others.
const OTHER_PAIRS: usize = 3;

pub(super) fn draft(size: usize, generator: &mut Generator) -> Draft {
    let mut draft = Draft::new(
        include_str!("../../../families/supplies/domain.pddl"),
        include_str!("../../../families/supplies/quests.toml"),
    );
    let count = size + 1;
    let places = draft.objects("place", count + 1);
    let villagers = draft.objects("villager", count);
    let mut goods = draft.objects("good", 2 * count);
    draft.link_as_tree(&places, generator);
    draft.fact("at", [&places[0]]);
    for good in &goods {
        draft.fact(
            "lies",
            [good, places.choose(generator).expect("there is a place")],
        );
        draft.fact("unspent", [good]);
    }
    goods.shuffle(generator);
    for ((villager, home), own) in villagers.iter().zip(&places[1..]).zip(goods.chunks(2)) {
        draft.fact("lives", [villager, home]);
        draft.fact("waiting", [villager]);
        draft.goal("content", villager);
        // Sorted, so that their order does not tell which is sure.
        let mut pairs = BTreeSet::from([BTreeSet::from_iter(own)]);
        pairs.extend((0..OTHER_PAIRS).map(|_| goods.sample(generator, 2).collect()));
        for pair in pairs.into_iter().map(Vec::from_iter) {
            draft.fact("accepts", [villager, pair[0], pair[1]]);
        }
    }
    draft
}
