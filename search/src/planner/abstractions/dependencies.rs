//! Which variables of a task belong together in a pattern, and which are to blame when a plan fails.

use super::FastSet;
use questlab_task::finite::FiniteTask;
use questlab_task::{Condition, OpId, StateRef, Task, Test, Variable};
use std::collections::HashMap;

/// A variable brings those that decide its next value, unless they are more than this.
const MAX_DECIDERS: usize = 32;

pub(super) type Pattern = FastSet<Variable>;

#[derive(Default)]
struct Links {
    changers: Vec<OpId>,
    /// The rest of its largest mutex group.
    group: Vec<Variable>,
    /// What the conditions of the effects on it read.
    conditions: Pattern,
    /// What its updates read.
    operands: Pattern,
    /// The rules that derive it, by their positions.
    rules: Vec<usize>,
}

pub(super) struct Dependencies {
    pub(super) task: Task,
    links: HashMap<Variable, Links>,
}

impl Dependencies {
    pub(super) fn new(task: &Task, finite: &FiniteTask) -> Self {
        let mut links: HashMap<_, Links> = HashMap::new();
        for (op, operator) in (0..).map(OpId::new).zip(task.operators()) {
            for literal in operator.literals() {
                links
                    .entry(Variable::Fact(literal.fact()))
                    .or_default()
                    .changers
                    .push(op);
            }
            for effect in operator.effects() {
                let facts = effect.literals().iter().map(|it| Variable::Fact(it.fact()));
                for variable in facts.chain(effect.fluents().map(Variable::Fluent)) {
                    let own = links.entry(variable).or_default();
                    own.changers.push(op);
                    own.conditions.extend(effect.condition().variables());
                    if matches!(variable, Variable::Fluent(_)) {
                        own.operands
                            .extend(effect.operands().into_iter().map(Variable::Fluent));
                    }
                }
            }
        }
        for (position, rule) in task.rules().iter().enumerate() {
            links
                .entry(Variable::Fact(rule.head()))
                .or_default()
                .rules
                .push(position);
        }
        for group in finite.mutex_groups() {
            for &fact in group {
                let own = &mut links.entry(Variable::Fact(fact)).or_default().group;
                if own.len() < group.len() {
                    *own = group.iter().copied().map(Variable::Fact).collect();
                }
            }
        }
        Self {
            task: task.clone(),
            links,
        }
    }

    fn is_derived(&self, variable: Variable) -> bool {
        matches!(variable, Variable::Fact(fact) if self.task.is_derived(fact))
    }

    /// The operators that change a pattern, lowest id first.
    pub(super) fn changers(&self, pattern: &Pattern) -> Vec<OpId> {
        let links = pattern.iter().filter_map(|it| self.links.get(it));
        let mut changers: Vec<_> = links.flat_map(|it| &it.changers).copied().collect();
        changers.sort_unstable();
        changers.dedup();
        changers
    }

    /// Adds all that `next` leads to from a set, and says whether that kept it within `most`.
    fn close(&self, set: &mut Pattern, most: usize, next: impl Fn(&Links) -> &Pattern) -> bool {
        let mut position = 0;
        while let Some(variable) = set.get_index(position).filter(|_| set.len() <= most) {
            if let Some(links) = self.links.get(variable) {
                set.extend(next(links).iter().filter(|it| !self.is_derived(**it)));
            }
            position += 1;
        }
        set.len() <= most
    }

    /// Adds a basic variable to a pattern, with those that belong to it.
    pub(super) fn add(&self, pattern: &mut Pattern, variable: Variable) {
        let mut deciders = Pattern::from_iter([variable]);
        if self.close(&mut deciders, MAX_DECIDERS, |it| &it.conditions) {
            pattern.extend(deciders);
        }
        pattern.insert(variable);
        pattern.extend(self.links.get(&variable).iter().flat_map(|it| &it.group));
        self.close(pattern, usize::MAX, |it| &it.operands);
    }

    /// The basic variables outside a pattern that are fewest rules away from these.
    pub(super) fn nearest_forgotten(
        &self,
        variables: Vec<Variable>,
        pattern: &Pattern,
    ) -> Vec<Variable> {
        let mut met = Pattern::from_iter(variables);
        let mut layer = 0..met.len();
        while !layer.is_empty() {
            let members: Vec<_> = met[layer.clone()].iter().copied().collect();
            let is_new = |it: &Variable| !self.is_derived(*it) && !pattern.contains(it);
            if members.iter().any(is_new) {
                return members.into_iter().filter(is_new).collect();
            }
            for &rule in members
                .iter()
                .filter_map(|it| self.links.get(it))
                .flat_map(|it| &it.rules)
            {
                met.extend(self.task.rules()[rule].body().variables());
            }
            layer = layer.end..met.len();
        }
        Vec::new()
    }

    /// What the conditions of an operator's effects on a pattern read.
    pub(super) fn deciders(&self, op: OpId, pattern: &Pattern) -> Vec<Variable> {
        let seen = self.task.operator(op).effects().iter().filter(|effect| {
            let facts = effect.literals().iter().map(|it| Variable::Fact(it.fact()));
            facts
                .chain(effect.fluents().map(Variable::Fluent))
                .any(|it| pattern.contains(&it))
        });
        seen.flat_map(|effect| effect.condition().variables())
            .collect()
    }
}

/// What the conjuncts read that fail in a state.
pub(super) fn violated(condition: &Condition, state: StateRef<'_>) -> Vec<Variable> {
    let literals = condition
        .literals()
        .iter()
        .filter(|it| !state.satisfies(**it));
    let mut variables: Vec<_> = literals.map(|it| Variable::Fact(it.fact())).collect();
    for test in condition.tests().iter().filter(|it| !it.holds(state)) {
        match test {
            Test::Any(options) => {
                variables.extend(options.iter().flat_map(|it| violated(it, state)))
            }
            Test::Compare(comparison) => {
                variables.extend(comparison.fluents().into_iter().map(Variable::Fluent))
            }
        }
    }
    variables
}
