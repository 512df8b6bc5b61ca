//! A tree of locked rooms. Each key lies in a room that opens shortly before its own, wherever that is,
//! so the hero must go back and forth. The key in hand at the start fits the last door.

use super::draft::Draft;
use questlab_search::Generator;
use rand::RngExt;

/// A key lies in one of so many rooms before its own.
const RECENT_ROOMS: usize = 3;

pub(super) fn draft(size: usize, generator: &mut Generator) -> Draft {
    let mut draft = Draft::new(
        include_str!("../../../families/locks/domain.pddl"),
        include_str!("../../../families/locks/quests.toml"),
    );
    let doors = size + 1;
    let rooms = draft.objects("room", doors + 1);
    let keys = draft.objects("key", doors);
    let mut parents = draft.link_as_tree(&rooms[..doors], generator);
    // Behind the room that opens last but one, so that its key cannot be used at once.
    parents.push(doors - 1);
    draft.link(&rooms[doors - 1], &rooms[doors]);
    let mut is_needed = vec![false; rooms.len()];
    for (door, (key, &near)) in keys.iter().zip(&parents).enumerate() {
        draft.fact("door", [&rooms[near], &rooms[door + 1], key]);
        is_needed[near] = true;
        if door + 1 == doors {
            draft.fact("holding", [key]);
        } else {
            let store = generator.random_range((door + 1).saturating_sub(RECENT_ROOMS)..=door);
            draft.fact("lies", [key, &rooms[store]]);
            is_needed[store] = true;
        }
    }
    draft.fact("at", [&rooms[0]]);
    draft.fact("open", [&rooms[0]]);
    for (room, _) in rooms
        .iter()
        .zip(is_needed)
        .filter(|&(_, is_needed)| !is_needed)
    {
        draft.goal("open", room);
    }
    draft
}
