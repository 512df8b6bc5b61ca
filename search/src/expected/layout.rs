//! A state as two parts, its facts and its numbers, each without what cannot matter.
//!
//! A resource such as health multiplies the states, though where the player can walk depends only on
//! which comparisons hold. So numbers that agree on those have one *signature*, and share that work.

use crate::guided::variables_that_matter;
use crate::simulator::RewardGame;
use crate::{Registry, StateId};
use indexmap::IndexSet;
use questlab_pddl::lifted::{Arithmetic, Change};
use questlab_task::{
    Comparison, Condition, Expression, FluentId, OpId, State, Task, Update, Variable,
};

/// A signature has a bit for each.
const MAX_COMPARISONS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Position {
    pub(super) facts: StateId,
    pub(super) numbers: StateId,
}

pub(super) struct Layout<'g> {
    task: &'g Task,
    /// Of a key.
    mask: Vec<u64>,
    facts: Registry,
    numbers: Registry,
    /// `None` if more than their truth matters, and so no two numbers share a signature.
    comparisons: Option<Vec<&'g Comparison>>,
    /// By operator and effect, a number that equal changes of fluents share. `None` for one that makes no change that matters.
    changes: Vec<Vec<Option<usize>>>,
    key: Vec<u64>,
}

fn has_division(expression: &Expression) -> bool {
    match expression {
        Expression::Binary(arithmetic, sides) => {
            *arithmetic == Arithmetic::Divide || sides.iter().any(has_division)
        }
        _ => false,
    }
}

/// Whether some values could make it undefined, or set it against another.
fn may_block(update: &Update) -> bool {
    let is_constant = matches!(update.operand(), Expression::Number(_));
    has_division(update.operand())
        || !is_constant && update.change().sign().is_none()
        || update.change() == Change::By(Arithmetic::Divide)
}

fn comparisons<'g>(game: RewardGame<'g>) -> Option<Vec<&'g Comparison>> {
    let task = game.world();
    let effects = task
        .operators()
        .iter()
        .flat_map(|operator| operator.effects());
    let conditions = (task
        .operators()
        .iter()
        .map(|operator| operator.precondition()))
    .chain(effects.map(|effect| effect.condition()))
    .chain(task.rules().iter().map(|rule| rule.body()))
    .chain(game.utility().all().map(|reward| reward.gauge.condition()))
    .chain([task.goal()]);
    let mut found = Vec::new();
    conditions.for_each(|condition: &'g Condition| {
        condition.for_each_comparison(&mut |comparison| {
            if found.len() <= MAX_COMPARISONS && !found.contains(&comparison) {
                found.push(comparison);
            }
        });
    });
    let are_rewards_constant = game
        .utility()
        .running()
        .all(|reward| reward.gauge.constant_value().is_some());
    (found.len() <= MAX_COMPARISONS && are_rewards_constant).then_some(found)
}

impl<'g> Layout<'g> {
    pub(super) fn new(game: RewardGame<'g>) -> Self {
        let task = game.world();
        let start = task.initial_state();
        let fluents = || (0..task.fluent_count()).map(FluentId::new);
        let effects = || {
            task.operators()
                .iter()
                .flat_map(|operator| operator.effects())
        };
        let can_block = fluents().any(|it| start.view().value(it).is_none())
            || effects().flat_map(|effect| effect.updates()).any(may_block)
            || task
                .operators()
                .iter()
                .any(|operator| !operator.has_constant_cost());
        let mut variables = variables_that_matter(game);
        if can_block {
            variables.extend(fluents().map(Variable::Fluent));
            variables.extend(effects().flat_map(|effect| effect.condition().variables()));
        }
        let mut kinds = IndexSet::new();
        let mut kind = |updates: &[Update]| {
            let kept: Vec<_> = updates
                .iter()
                .filter(|it| variables.contains(&Variable::Fluent(it.fluent())))
                .collect();
            (!kept.is_empty()).then(|| kinds.insert_full(format!("{kept:?}")).0)
        };
        let changes = task
            .operators()
            .iter()
            .map(|it| {
                it.effects()
                    .iter()
                    .map(|effect| kind(effect.updates()))
                    .collect()
            })
            .collect();
        Self {
            task,
            mask: task.key_mask(variables),
            facts: Registry::new(task.key_words() - task.fluent_count()),
            numbers: Registry::new(task.fluent_count()),
            comparisons: comparisons(game).filter(|_| !can_block),
            changes,
            key: vec![0; task.key_words()],
        }
    }

    pub(super) fn forget(&self, key: &mut [u64]) {
        for (word, mask) in key.iter_mut().zip(&self.mask) {
            *word &= mask;
        }
    }

    fn intern(&mut self) -> Position {
        for (word, mask) in self.key.iter_mut().zip(&self.mask) {
            *word &= mask;
        }
        let (numbers, facts) = self.key.split_at(self.task.fluent_count());
        Position {
            facts: self.facts.insert(facts).0,
            numbers: self.numbers.insert(numbers).0,
        }
    }

    pub(super) fn position(&mut self, state: &State) -> Position {
        self.task.write_key(state.view(), &mut self.key);
        self.intern()
    }

    pub(super) fn position_after(&mut self, state: &State, outcome: OpId) -> Position {
        self.task
            .write_successor_key(state.view(), outcome, &mut self.key);
        self.intern()
    }

    pub(super) fn restore(&mut self, position: Position, state: &mut State) {
        let (numbers, facts) = self.key.split_at_mut(self.task.fluent_count());
        numbers.copy_from_slice(self.numbers.key(position.numbers));
        facts.copy_from_slice(self.facts.key(position.facts));
        self.task.restore(&self.key, state);
    }

    /// `state` is that of the position.
    pub(super) fn signature(&self, position: Position, state: &State) -> u64 {
        match &self.comparisons {
            Some(all) => all
                .iter()
                .fold(0, |bits, it| bits << 1 | u64::from(it.holds(state.view()))),
            None => position.numbers.index() as u64,
        }
    }

    /// What an outcome does to the numbers from a state. Where these are equal, so is that.
    pub(super) fn changes(&self, outcome: OpId, state: &State) -> impl Iterator<Item = usize> {
        let effects = self
            .task
            .operator(outcome)
            .effects()
            .iter()
            .zip(&self.changes[outcome.index()]);
        effects.filter_map(|(effect, kind)| kind.filter(|_| effect.condition().holds(state.view())))
    }
}
