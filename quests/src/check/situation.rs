//! One moment of a story that the checker explores.

use crate::manager::monitor::MAX_SETBACKS;
use crate::scores::{ScoreSet, TRAITS};
use crate::{Library, Manager, Scores};
use questlab_pddl::Error;
use questlab_task::OpId;
use std::hash::{DefaultHasher, Hash, Hasher};

#[derive(Clone, Copy)]
pub(crate) enum Move {
    /// Only the scores change.
    Wait,
    Step(OpId),
    /// The planned step, with an outcome that the plan did not count on.
    Outcome(OpId),
    Mishap(OpId),
    /// A step of an active quest that is not the planned one.
    Deviation(OpId),
    Refuse {
        depth: usize,
        quest: usize,
    },
}

/// How a situation was first reached.
#[derive(Clone, Copy)]
pub(crate) struct Trail {
    pub(crate) parent: Option<usize>,
    pub(crate) scores: Scores,
    pub(crate) read: ScoreSet,
    pub(crate) made: Move,
    /// The last that has ended.
    pub(crate) chapter: usize,
}

#[derive(Clone)]
pub(crate) struct Situation {
    pub(crate) manager: Manager,
    pub(crate) trail: Trail,
    /// The traits that have been read, and so are settled.
    pub(crate) settled: ScoreSet,
    pub(crate) mishaps: u32,
    pub(crate) deviations: u32,
    pub(crate) has_refused: bool,
}

impl Situation {
    pub(crate) fn before_start(library: &Library) -> Self {
        let scores = Scores::default();
        let mut manager = Manager::before_start(library, scores);
        manager.aids.memo = Some(Default::default());
        Self {
            manager,
            trail: Trail {
                parent: None,
                scores,
                read: 0,
                made: Move::Wait,
                chapter: 0,
            },
            settled: 0,
            mishaps: 0,
            deviations: 0,
            has_refused: false,
        }
    }

    pub(crate) fn after(&self, made: Move) -> Result<Self, Error> {
        let mut next = Self {
            trail: Trail { made, ..self.trail },
            ..self.clone()
        };
        match made {
            Move::Wait => {}
            Move::Step(step) | Move::Outcome(step) => next.manager.take(step)?,
            Move::Mishap(step) => {
                next.mishaps += 1;
                next.manager.take(step)?;
            }
            Move::Deviation(step) => {
                next.deviations += 1;
                next.manager.take(step)?;
            }
            Move::Refuse { depth, .. } => {
                next.has_refused = true;
                next.manager.refuse(depth)?;
            }
        }
        Ok(next)
    }

    /// 128 bits of all that bears on the future. Behaviours do not: they are chosen at each move.
    pub(crate) fn fingerprint(&self) -> [u64; 2] {
        let world = &self.manager.world;
        let mut hasher = DefaultHasher::new();
        let mut state = world.state.clone();
        world.grounding.write_scores(&Scores::default(), &mut state);
        (
            state,
            self.settled,
            self.mishaps,
            self.has_refused,
            self.manager.status as u8,
        )
            .hash(&mut hasher);
        for value in &world.scores.0[..TRAITS] {
            value.to_bits().hash(&mut hasher);
        }
        for frame in &self.manager.frames {
            (
                frame.quest,
                (&frame.arguments, frame.opened_in, frame.may_retry),
                frame.order,
                frame.goal,
                &frame.plan,
                frame.is_keeping,
                &frame.refused,
                (&frame.barred, &frame.failed, frame.is_in_doubt),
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
