//! A row of vaults with crumbling floors. Of a vault's three ways out, one lies along a walk that is
//! known to work, one is left to chance, and one needs a rune from a nook that nobody leaves again.
//! A heuristic that ignores deletes sees no difference.

use super::draft::Draft;
use questlab_search::Generator;
use rand::seq::index::sample;
use rand::seq::{IndexedRandom, SliceRandom};

/// Cells are numbered by rows, and the entry is the first.
fn neighbours(cell: usize, side: usize) -> Vec<usize> {
    let row = cell / side;
    let column = cell % side;
    let sideways = [
        (column > 0).then(|| cell - 1),
        (column + 1 < side).then(|| cell + 1),
    ];
    let lengthways = [
        (row > 0).then(|| cell - side),
        (row + 1 < side).then(|| cell + side),
    ];
    sideways.into_iter().chain(lengthways).flatten().collect()
}

/// The longest branch of a random depth-first search from the entry, without the entry.
fn long_walk(side: usize, generator: &mut Generator) -> Vec<usize> {
    let mut is_seen = vec![false; side * side];
    let mut path = vec![0];
    let mut longest = Vec::new();
    while let Some(&cell) = path.last() {
        is_seen[cell] = true;
        let mut open = neighbours(cell, side);
        open.retain(|&next| !is_seen[next]);
        if let Some(&next) = open.choose(generator) {
            path.push(next);
        } else {
            if path.len() > longest.len() {
                longest.clone_from(&path);
            }
            path.pop();
        }
    }
    longest.split_off(1)
}

/// Gives its entry.
fn add_vault(draft: &mut Draft, vault: &str, side: usize, generator: &mut Generator) -> String {
    let name = |cell| format!("{vault}-{}-{}", cell / side + 1, cell % side + 1);
    let mut cells: Vec<_> = (0..side * side)
        .map(|cell| draft.object(name(cell), "cell"))
        .collect();
    for (cell, name) in cells.iter().enumerate() {
        for next in neighbours(cell, side) {
            draft.fact("path", [name, &cells[next]]);
        }
    }
    let nook = cells.len();
    let mut anywhere = |count| -> Vec<_> {
        sample(generator, nook - 1, count)
            .into_iter()
            .map(|cell| cell + 1)
            .collect()
    };
    let by_chance = anywhere(3);
    let by_nook = anywhere(3);
    cells.push(draft.object(format!("{vault}-nook"), "cell"));
    draft.link(&cells[by_nook[0]], &cells[nook]);
    let walk = long_walk(side, generator);
    let on_walk: Vec<_> = walk.sample(generator, 2).copied().collect();
    // Two runes, and the exit.
    let mut ways = [
        [on_walk[0], on_walk[1], walk[walk.len() - 1]],
        [by_chance[0], by_chance[1], by_chance[2]],
        [nook, by_nook[1], by_nook[2]],
    ];
    ways.shuffle(generator);
    for (way, [first, second, exit]) in ["gate", "stair", "well"].into_iter().zip(ways) {
        let runes =
            [1, 2].map(|number| draft.object(format!("{vault}-{way}-rune{number}"), "rune"));
        draft.fact("lies", [&runes[0], &cells[first]]);
        draft.fact("lies", [&runes[1], &cells[second]]);
        draft.fact("exit", [vault, way, &cells[exit], &runes[0], &runes[1]]);
    }
    for cell in &cells[1..] {
        draft.fact("firm", [cell]);
    }
    draft.fact("begins", [vault, &cells[0]]);
    cells.swap_remove(0)
}

pub(super) fn draft(size: usize, generator: &mut Generator) -> Draft {
    let mut draft = Draft::new(
        include_str!("../../../families/vaults/domain.pddl"),
        include_str!("../../../families/vaults/quests.toml"),
    );
    let side = 3 + size / 2;
    let vaults = draft.objects("vault", size);
    let mut entries: Vec<_> = vaults
        .iter()
        .map(|vault| add_vault(&mut draft, vault, side, generator))
        .collect();
    entries.push(draft.object("outside".into(), "cell"));
    for (vault, next) in vaults.iter().zip(&entries[1..]) {
        draft.fact("leads", [vault, next]);
    }
    draft.fact("at", [&entries[0]]);
    draft.goal("at", "outside");
    draft
}
