//! The world `!$acepst` written directly in Rust: the stand-in for the speed limit.
//!
//! The state is the hero's room and a mask of the actions that are enabled. An action is
//! applicable if it is enabled and belongs to the room, and takes effect by one exclusive or.

use questlab_search::simulator::{Simulator, scale};
use questlab_search::{Generator, Seed};
use questlab_task::Task;
use rand::Rng;

const ENTRANCE: u8 = 0;
const HALLWAY: u8 = 1;
const GOOD: u8 = 2;
const BAD: u8 = 3;
const EXIT: u8 = 4;
const PIT: u8 = 5;
const PASSAGE: u8 = 6;

#[derive(Clone, Copy)]
struct Action {
    from: u8,
    to: u8,
    toggles: u32,
}

const fn go(from: u8, to: u8) -> Action {
    Action {
        from,
        to,
        toggles: 0,
    }
}

/// Action number `own`, which can be done once and enables others.
const fn once(own: u32, room: u8, enables: u32) -> Action {
    Action {
        from: room,
        to: room,
        toggles: 1 << own | enables,
    }
}

/// In the order of the ground task, so that both can be compared step by step.
const ACTIONS: [Action; 28] = [
    go(ENTRANCE, HALLWAY),
    go(ENTRANCE, PASSAGE),
    go(HALLWAY, ENTRANCE),
    go(HALLWAY, GOOD),
    go(HALLWAY, BAD),
    go(GOOD, HALLWAY),
    go(GOOD, EXIT),
    go(GOOD, PASSAGE),
    go(BAD, HALLWAY),
    go(BAD, EXIT),
    go(PASSAGE, ENTRANCE),
    go(PASSAGE, GOOD),
    // Take the pricey, holy, cheap, coffin and sandy artifacts.
    once(12, GOOD, 0),
    once(13, BAD, 0),
    once(14, BAD, 0),
    once(15, GOOD, 0),
    once(16, HALLWAY, 0),
    // Attack.
    once(17, BAD, 0),
    once(18, HALLWAY, 0),
    once(19, BAD, 0),
    once(20, PIT, 0),
    // Pray, open, swing, dig and pull.
    once(21, BAD, 1 << 13),
    once(22, GOOD, 1 << 15),
    go(HALLWAY, PIT),
    go(PIT, HALLWAY),
    once(25, HALLWAY, 1 << 16),
    once(26, ENTRANCE, 1 << 1 | 1 << 10),
    once(27, PASSAGE, 1 << 7 | 1 << 11),
];

const INITIALLY_ENABLED: u32 = !(1 << 1 | 1 << 7 | 1 << 10 | 1 << 11 | 1 << 13 | 1 << 15 | 1 << 16);

/// For each room, its actions. None has more than eight.
const IN_ROOM: [u32; 8] = {
    let mut masks = [0; 8];
    let mut action = 0;
    while action < ACTIONS.len() {
        masks[ACTIONS[action].from as usize] |= 1 << action;
        action += 1;
    }
    masks
};

/// One random step. Every room but the exit has a way out, so there is always one.
#[inline]
fn step(room: u8, enabled: u32, random: u32) -> (usize, u8, u32) {
    let mut rest = enabled & IN_ROOM[usize::from(room & 7)];
    let count = rest.count_ones();
    // Listing eight without a branch is faster than a loop that stops at the chosen one.
    let list: [u32; 8] = std::array::from_fn(|_| {
        let listed = rest;
        rest &= rest.wrapping_sub(1);
        listed
    });
    let chosen = list[scale(random, count as usize) & 7].trailing_zeros() as usize;
    (
        chosen,
        ACTIONS[chosen].to,
        enabled ^ ACTIONS[chosen].toggles,
    )
}

/// The steps of one random episode.
pub(crate) fn roll_out(generator: &mut Generator, max_steps: u32) -> u32 {
    let mut room = ENTRANCE;
    let mut enabled = INITIALLY_ENABLED;
    let mut steps = 0;
    while room != EXIT && steps < max_steps {
        (_, room, enabled) = step(room, enabled, generator.next_u32());
        steps += 1;
    }
    steps
}

/// The comparison is fair only if this is the same game.
pub(crate) fn assert_plays_like(task: &Task) {
    let mut generator = Seed::new(2).generator();
    for _ in 0..1_000 {
        let mut room = ENTRANCE;
        let mut enabled = INITIALLY_ENABLED;
        let mut state = task.initial();
        while !task.is_terminal(&state) {
            let (random, chosen);
            random = generator.next_u32();
            let op = task.pick(&state, random, &mut Vec::new()).unwrap();
            (chosen, room, enabled) = step(room, enabled, random);
            assert_eq!(chosen, op.index(), "{}", task.operator_name(op));
            task.apply(&mut state, op);
        }
        assert_eq!(room, EXIT);
    }
}
