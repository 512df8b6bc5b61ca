//! The bounds, for the search under chance. No play of the determinisation is worth more, so no
//! mix of its plays is.

use super::bound::Bound;
use super::causes::{Causes, Variables};
use super::ladder::{ENTRIES_PER_STATE, Ladder};
use super::scoring::{Plays, Scoring};
use crate::simulator::RewardGame;
use questlab_task::{OpId, State, Variable};

pub(crate) struct Ceiling<'g> {
    finished: Scoring<'g>,
    ladder: Ladder,
    unfinished: Scoring<'g>,
    rough: Bound,
    max_states: usize,
    key: Vec<u64>,
}

impl<'g> Ceiling<'g> {
    /// `None` if the utility has no bound, as where a loop pays.
    pub(crate) fn new(game: RewardGame<'g>, max_states: usize) -> Option<Self> {
        let finished = Scoring::new(game, Plays::Finished);
        let unfinished = Scoring::new(game, Plays::Unfinished);
        let mut rough = Bound::rough(&unfinished, max_states.saturating_mul(ENTRIES_PER_STATE))?;
        let mut ladder = Ladder::new(&finished, max_states);
        let start = game.world().initial_state();
        ladder.bound.as_mut()?.ration(&finished, &start);
        rough.ration(&unfinished, &start);
        Some(Self {
            finished,
            ladder,
            unfinished,
            rough,
            max_states,
            key: vec![0; game.world().key_words()],
        })
    }

    /// Makes the bound finer once a search has spent about as much as that costs.
    pub(crate) fn keep_up_with(&mut self, states: usize) {
        if self
            .ladder
            .patience(self.max_states)
            .is_some_and(|it| states > it)
        {
            self.ladder.climb(&self.finished, self.max_states);
            if let Some(bound) = &mut self.ladder.bound {
                bound.ration(&self.finished, &self.finished.task().initial_state());
            }
        }
    }

    /// No rest of a play from here is worth more, however many steps are left.
    pub(crate) fn at(&mut self, state: &State) -> f64 {
        let finished = self.ladder.bound.as_ref().expect("it keeps one");
        let mut most = f64::NEG_INFINITY;
        for (scoring, bound) in [(&self.finished, finished), (&self.unfinished, &self.rough)] {
            scoring.task().write_key(state.view(), &mut self.key);
            scoring.projection.apply(&mut self.key);
            if let Some(found) = bound.at(&self.key, state) {
                most = most.max((scoring.counted(state) + found.rest).reward());
            }
        }
        most
    }
}

/// Those that can affect a precondition, the end condition or a reward.
pub(crate) fn variables_that_matter(game: RewardGame<'_>) -> Variables {
    let task = game.world();
    let mut read = task.goal().variables();
    read.extend(
        task.operators()
            .iter()
            .flat_map(|operator| operator.precondition().variables()),
    );
    for gauge in game.utility().all().map(|reward| reward.gauge) {
        read.extend(gauge.condition().variables());
        read.extend(gauge.value_fluents().into_iter().map(Variable::Fluent));
    }
    let operators = (0..task.operators().len()).map(OpId::new).collect();
    Causes::new(task, operators, None).with_inputs(read, &Variables::new())
}
