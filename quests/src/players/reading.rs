//! Which scores the parts of a library read.

use super::regions::Regions;
use crate::Library;
use crate::library::definitions::Quest;
use crate::library::world::Grounding;
use crate::scores::{COUNT, ScoreSet};
use questlab_task::{Comparison, Condition, FluentId, OpId};

impl Library {
    /// The regions of every condition, and the scores that each quest reads.
    pub(crate) fn readings(&self) -> (Regions, Vec<ScoreSet>) {
        let grounding = &self.grounding;
        let library = &self.definitions;
        let steps = || (0..grounding.operator_of.len()).map(OpId::new);
        let in_rules = || grounding.task.rules().iter().map(|rule| rule.body());
        let in_effects = grounding.scores_in_effects();
        let in_steps = steps().flat_map(|step| grounding.conditions_of(step));
        let in_queries =
            (0..grounding.task.queries().len()).flat_map(|query| grounding.instances_of(query));
        let regions = Regions::new(
            grounding,
            in_steps.chain(in_rules()).chain(in_queries),
            in_effects,
        );

        let in_mishaps = grounding
            .mishaps
            .iter()
            .flat_map(|&step| grounding.conditions_of(step));
        // A character's reason may rest on any step.
        let in_reasons = steps()
            .filter(|_| grounding.cast.is_some())
            .flat_map(|step| grounding.conditions_of(step));
        let in_motives = (library.queries.len()..grounding.task.queries().len())
            .flat_map(|query| grounding.instances_of(query));
        let everywhere = in_effects
            | grounding.scores_read(
                in_mishaps
                    .chain(in_rules())
                    .chain(in_reasons)
                    .chain(in_motives),
            );
        let mut by_operator = vec![0; library.operators.len()];
        for step in steps() {
            by_operator[grounding.operator_of[step.index()]] |=
                grounding.scores_read(grounding.conditions_of(step));
        }
        let read_by = |quest: &Quest| {
            let goals = quest.goals.iter().map(|goal| goal.query);
            let queries = goals.chain(quest.orders.iter().filter_map(|order| order.condition));
            let own =
                grounding.scores_read(queries.flat_map(|query| grounding.instances_of(query)));
            let operators = quest
                .operators
                .iter()
                .map(|&operator| by_operator[operator]);
            regions.widened(operators.fold(own | everywhere, |read, more| read | more))
        };
        let reads = library.quests.values().map(read_by).collect();
        (regions, reads)
    }
}

impl Grounding {
    pub(crate) fn scores_read_by(&self, comparison: &Comparison) -> ScoreSet {
        self.scores_among(&comparison.fluents())
    }

    /// The scores that flow into other numbers, where no threshold shows what they do.
    pub(crate) fn scores_in_effects(&self) -> ScoreSet {
        let effects = self
            .task
            .operators()
            .iter()
            .flat_map(|operator| operator.effects());
        effects.fold(0, |read, effect| {
            read | self.scores_among(&effect.operands())
        })
    }

    fn scores_among(&self, fluents: &[FluentId]) -> ScoreSet {
        (0..COUNT)
            .filter(|&score| self.scores[score].is_some_and(|fluent| fluents.contains(&fluent)))
            .map(|score| 1 << score)
            .sum()
    }

    pub(crate) fn scores_read<'c>(
        &self,
        conditions: impl IntoIterator<Item = &'c Condition>,
    ) -> ScoreSet {
        let mut read = 0;
        for condition in conditions {
            condition.for_each_comparison(&mut |comparison| read |= self.scores_read_by(comparison))
        }
        read
    }

    pub(crate) fn conditions_of(&self, op: OpId) -> impl Iterator<Item = &Condition> {
        let operator = self.task.operator(op);
        operator
            .effects()
            .iter()
            .map(|effect| effect.condition())
            .chain([operator.precondition()])
    }

    pub(crate) fn instances_of(&self, query: usize) -> impl Iterator<Item = &Condition> {
        self.task.queries()[query]
            .iter()
            .map(|instance| instance.condition())
    }
}
