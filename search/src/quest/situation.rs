//! One moment of a story that the checker explores.

use super::monitor::MAX_SETBACKS;
use super::scores::{ScoreSet, TRAITS};
use super::{Manager, Scores};
use questlab_pddl::OpId;
use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Clone, Copy)]
pub(super) enum Move {
    /// Only the scores change.
    Wait,
    Step(OpId),
    Mishap(OpId),
    Refuse {
        depth: usize,
        quest: usize,
    },
}

/// How a situation was first reached.
#[derive(Clone, Copy)]
pub(super) struct Trail {
    pub(super) parent: Option<usize>,
    pub(super) scores: Scores,
    pub(super) made: Move,
}

#[derive(Clone)]
pub(super) struct Situation {
    pub(super) manager: Manager,
    pub(super) trail: Trail,
    /// The traits that have been read, and so are settled.
    pub(super) settled: ScoreSet,
    pub(super) mishaps: u32,
    pub(super) has_refused: bool,
    pub(super) chapter: usize,
}

impl Situation {
    /// 128 bits of all that bears on the future. Behaviours do not: they are chosen at each move.
    pub(super) fn fingerprint(&self) -> [u64; 2] {
        let (world, mut hasher) = (&self.manager.world, DefaultHasher::new());
        let mut state = world.state.clone();
        world.grounding.write_scores(&Scores::default(), &mut state);
        (state, self.settled, self.mishaps, self.has_refused, self.manager.status as u8)
            .hash(&mut hasher);
        world.scores.0[..TRAITS].iter().for_each(|value| value.to_bits().hash(&mut hasher));
        for frame in &self.manager.frames {
            (
                frame.quest,
                &frame.arguments,
                frame.order,
                frame.goal,
                &frame.plan,
                frame.is_keeping,
                &frame.refused,
                &frame.barred,
                frame.is_under_way,
                frame.setbacks.min(MAX_SETBACKS),
            )
                .hash(&mut hasher);
        }
        [0_u8, 1].map(|half| {
            half.hash(&mut hasher);
            hasher.finish()
        })
    }
}
