//! Which scores the parts of a library read.

use super::scores::{COUNT, ScoreSet};
use super::world::Grounding;
use questlab_pddl::OpId;
use questlab_pddl::task::{Comparison, Condition, FluentId};

impl Grounding {
    pub(super) fn scores_read_by(&self, comparison: &Comparison) -> ScoreSet {
        self.scores_among(&comparison.fluents())
    }

    /// The scores that flow into other numbers, where no threshold shows what they do.
    pub(super) fn scores_in_effects(&self) -> ScoreSet {
        let effects = self.task.operators().iter().flat_map(|operator| operator.effects());
        effects.fold(0, |read, effect| read | self.scores_among(&effect.operands()))
    }

    fn scores_among(&self, fluents: &[FluentId]) -> ScoreSet {
        (0..COUNT)
            .filter(|&score| self.scores[score].is_some_and(|fluent| fluents.contains(&fluent)))
            .map(|score| 1 << score)
            .sum()
    }

    pub(super) fn scores_read<'c>(
        &self,
        conditions: impl IntoIterator<Item = &'c Condition>,
    ) -> ScoreSet {
        let mut read = 0;
        conditions.into_iter().for_each(|condition| {
            condition.for_each_comparison(&mut |comparison| read |= self.scores_read_by(comparison))
        });
        read
    }

    pub(super) fn conditions_of(&self, op: OpId) -> impl Iterator<Item = &Condition> {
        let operator = self.task.operator(op);
        operator.effects().iter().map(|effect| effect.condition()).chain([operator.precondition()])
    }

    pub(super) fn instances_of(&self, query: usize) -> impl Iterator<Item = &Condition> {
        self.task.queries()[query].iter().map(|instance| instance.condition())
    }
}
