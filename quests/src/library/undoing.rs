//! What a quest can undo, with all its sub-quests. It is judged by predicate, and so may say too much.

use super::definitions::Definitions;
use questlab_task::{FluentId, Literal, OpId, Task};
use std::collections::HashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Write {
    Facts { predicate: usize, value: bool },
    Fluent(FluentId),
}

/// What each quest can write.
#[derive(Debug)]
pub(crate) struct Undoing(Vec<HashSet<Write>>);

fn literals_of(task: &Task, step: OpId) -> impl Iterator<Item = Literal> {
    let operator = task.operator(step);
    let conditional = operator
        .effects()
        .iter()
        .flat_map(|effect| effect.literals());
    operator.literals().iter().chain(conditional).copied()
}

fn fluents_of(task: &Task, step: OpId) -> impl Iterator<Item = FluentId> {
    task.operator(step)
        .effects()
        .iter()
        .flat_map(|effect| effect.fluents())
}

impl Write {
    fn of(task: &Task, literal: Literal) -> Self {
        Self::Facts {
            predicate: task.predicate_index(literal.fact()),
            value: literal.value(),
        }
    }
}

impl Undoing {
    pub(crate) fn new(library: &Definitions, task: &Task, operator_of: &[usize]) -> Self {
        let mut by_operator = vec![HashSet::new(); library.operators.len()];
        for (index, &operator) in operator_of.iter().enumerate() {
            let step = OpId::new(index);
            let facts = literals_of(task, step).map(|literal| Write::of(task, literal));
            by_operator[operator].extend(facts.chain(fluents_of(task, step).map(Write::Fluent)));
        }
        let writes = |quest| {
            let quests = library.quests_from(quest).into_iter();
            let operators = quests.flat_map(|quest| &library.quests[quest].operators);
            operators
                .flat_map(|&operator| &by_operator[operator])
                .copied()
                .collect()
        };
        Self((0..library.quests.len()).map(writes).collect())
    }

    /// The name of a fact or a fluent that `step` sets and `quest` can change back.
    pub(crate) fn exposed(&self, task: &Task, step: OpId, quest: usize) -> Option<String> {
        let writes = &self.0[quest];
        let fact = literals_of(task, step)
            .filter(|literal| writes.contains(&Write::of(task, literal.negated())))
            .max_by_key(|literal| literal.value());
        let fluent =
            || fluents_of(task, step).find(|&found| writes.contains(&Write::Fluent(found)));
        match fact {
            Some(literal) => Some(task.fact_name(literal.fact())),
            None => fluent().map(|fluent| task.fluent_name(fluent)),
        }
    }
}
