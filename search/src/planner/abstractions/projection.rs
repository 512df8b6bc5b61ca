//! The abstraction that sees only the variables of a pattern (Edelkamp 2001).
//!
//! It leaves out the states and transitions that break a mutex, also one with a variable outside
//! the pattern (Haslum, Bonet and Geffner 2005).

use super::FastSet;
use super::graph::{DEAD, Graph, Transition};
use super::locator::{Digit, Locator, Shape};
use crate::Registry;
use crate::planner::collections::lists::Lists;
use questlab_task::finite::{FiniteTask, ValueId, VariableId};
use std::rc::Rc;

const MAX_WORK_PER_TRANSITION: u64 = 200;
const UNKNOWN: u32 = u32::MAX;

/// What an operator is to one variable. Values count from the variable's first.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Role {
    before: Vec<u32>,
    after: Option<u32>,
}

/// The roles of one variable, and each operator's, as far as they have been needed.
#[derive(Default)]
struct Roles {
    kinds: FastSet<Role>,
    of_operator: Vec<u32>,
}

pub(super) struct Projector {
    finite: Rc<FiniteTask>,
    /// For each variable, the operators that change it.
    pub(super) changers: Lists,
    roles: Vec<Roles>,
    /// For each operator, the latest pattern that it was seen for.
    seen_for: Vec<u32>,
    patterns: u32,
    transitions: Vec<Transition>,
    pub(super) work: u64,
    pub(super) bytes: usize,
}

impl Projector {
    pub(super) fn new(finite: Rc<FiniteTask>) -> Self {
        let mut changed = Lists::default();
        for operator in finite.operators() {
            changed.push(
                operator
                    .sets
                    .iter()
                    .map(|&value| finite.variable(value).index() as u32),
            );
        }
        Self {
            changers: changed.inverted(finite.variables().len()),
            roles: finite.variables().map(|_| Roles::default()).collect(),
            seen_for: vec![0; finite.operators().len()],
            patterns: 0,
            transitions: Vec::new(),
            work: 0,
            bytes: 0,
            finite,
        }
    }

    fn role(&mut self, variable: VariableId, op: u32) -> u32 {
        let finite = &*self.finite;
        let roles = &mut self.roles[variable.index()];
        if roles.of_operator.is_empty() {
            roles.of_operator = vec![UNKNOWN; finite.operators().len()];
            self.bytes += size_of_val(&roles.of_operator[..]);
            self.work += finite.operators().len() as u64;
        }
        if roles.of_operator[op as usize] == UNKNOWN {
            let operator = &finite.operators()[op as usize];
            let domain = finite.domain(variable);
            let after = finite.value_in(&operator.sets, variable);
            let beside = || {
                operator
                    .needs
                    .iter()
                    .chain(operator.sets.iter().filter(|_| after.is_none()))
            };
            let options = finite
                .value_in(&operator.needs, variable)
                .map_or(domain.clone(), |it| it.index()..it.index() + 1);
            self.work += 60 + (options.len() * beside().count()) as u64;
            let possible = options.filter(|&value| {
                beside().all(|&other| finite.can_coexist(other, ValueId::new(value)))
            });
            let role = Role {
                before: possible
                    .map(|value| (value - domain.start) as u32)
                    .collect(),
                after: after.map(|value| (value.index() - domain.start) as u32),
            };
            roles.of_operator[op as usize] = roles.kinds.insert_full(role).0 as u32;
        }
        roles.of_operator[op as usize]
    }

    /// The operators of each label, and its role for each variable. `None` if the work passes `end`.
    fn labels(&mut self, pattern: &[VariableId], end: u64) -> Option<(Lists, Registry)> {
        self.patterns += 1;
        let mut roles = Registry::new(pattern.len());
        let mut operators = Vec::new();
        let mut label_of = Lists::default();
        let mut key = vec![0; pattern.len()];
        for variable in pattern {
            for at in 0..self.changers.get(variable.index() as u32).len() {
                if self.work > end {
                    return None;
                }
                let op = self.changers.get(variable.index() as u32)[at];
                if std::mem::replace(&mut self.seen_for[op as usize], self.patterns)
                    != self.patterns
                {
                    for (word, &variable) in key.iter_mut().zip(pattern) {
                        *word = self.role(variable, op).into();
                    }
                    operators.push(op);
                    label_of.push([roles.insert(&key).0.index() as u32]);
                }
            }
        }
        self.work += operators.len() as u64 * (15 + 3 * pattern.len() as u64);
        let mut labels = Lists::default();
        for members in label_of.inverted(roles.count()).iter() {
            labels.push(members.iter().map(|&at| operators[at as usize]));
        }
        Some((labels, roles))
    }

    /// Numbers the combinations of values that break no mutex, and finds the goals among them.
    fn states(&mut self, digits: &[Digit], size: usize) -> (Vec<u32>, usize, Vec<u32>) {
        let finite = &*self.finite;
        let fits_goal = |value: usize| {
            finite
                .goal()
                .iter()
                .all(|&goal| finite.can_coexist(goal, ValueId::new(value)))
        };
        let sizes: Vec<_> = digits
            .iter()
            .map(|digit| finite.domain(digit.variable).len() as u32)
            .collect();
        // Each combination of the first variables, with whether it can be part of a goal.
        let mut partial = vec![(0, true)];
        let mut earlier = Vec::new();
        for (count, digit) in digits.iter().enumerate() {
            let fits: Vec<_> = finite.domain(digit.variable).map(fits_goal).collect();
            self.work += (fits.len() * (finite.goal().len() + partial.len() * (4 + count))) as u64;
            for (rank, is_goal) in std::mem::take(&mut partial) {
                earlier.clear();
                let value = |(digit, size): (&Digit, &u32)| {
                    ValueId::new(
                        finite.domain(digit.variable).start + (rank / digit.stride % size) as usize,
                    )
                };
                earlier.extend(digits[..count].iter().zip(&sizes).map(value));
                for (step, value) in (0..).zip(finite.domain(digit.variable).map(ValueId::new)) {
                    if earlier
                        .iter()
                        .all(|&other| finite.can_coexist(other, value))
                    {
                        partial.push((rank + step * digit.stride, is_goal && fits[step as usize]));
                    }
                }
            }
        }
        let mut numbers = vec![DEAD; size];
        let mut goals = Vec::new();
        for (number, &(rank, is_goal)) in (0..).zip(&partial) {
            numbers[rank as usize] = number;
            goals.extend(is_goal.then_some(number));
        }
        (numbers, partial.len(), goals)
    }

    /// The number of combinations of a pattern's values.
    pub(super) fn size(&self, pattern: &[VariableId]) -> usize {
        pattern.iter().fold(1, |size, &it| {
            size.saturating_mul(self.finite.domain(it).len())
        })
    }

    /// `None` if it could have more transitions than `most`.
    pub(super) fn project(
        &mut self,
        pattern: &[VariableId],
        most: usize,
    ) -> Option<(Locator, Graph)> {
        let (labels, keys) =
            self.labels(pattern, self.work + MAX_WORK_PER_TRANSITION * most as u64)?;
        // An abstract state is a number with one digit for each variable.
        let digit = |(at, &variable): (usize, &VariableId)| Digit {
            variable,
            stride: self.size(&pattern[..at]) as u32,
        };
        let digits: Vec<_> = pattern.iter().enumerate().map(digit).collect();
        let label_keys = || (0..keys.count()).map(|label| keys.key(crate::StateId::new(label)));
        let sources = |key: &[u64]| {
            let roles = key
                .iter()
                .zip(pattern)
                .map(|(&kind, it)| &self.roles[it.index()].kinds[kind as usize]);
            roles.map(|role| role.before.len()).product::<usize>()
        };
        let expected: usize = label_keys().map(sources).sum();
        if expected > most {
            return None;
        }
        self.work += 600 + (3 * expected + 12 * pattern.len() * keys.count()) as u64;
        let (numbers, state_count, goals) = self.states(&digits, self.size(pattern));
        let mut loops = vec![false; keys.count()];
        let mut moves = Vec::new();
        let mut shorter = Vec::new();
        self.transitions.clear();
        // Operators that act alike on the pattern share a label. Its transitions are the product of
        // what it allows for each variable.
        for (label, key) in (0..).zip(label_keys()) {
            moves.clear();
            moves.push((0, 0));
            for (digit, &kind) in digits.iter().zip(key) {
                let role = &self.roles[digit.variable.index()].kinds[kind as usize];
                std::mem::swap(&mut moves, &mut shorter);
                moves.clear();
                for &old in &role.before {
                    let from = old * digit.stride;
                    let to = role.after.unwrap_or(old) * digit.stride;
                    moves.extend(
                        shorter
                            .iter()
                            .map(|(source, target)| (source + from, target + to)),
                    );
                }
            }
            for &(source, target) in &moves {
                let source = numbers[source as usize];
                let target = numbers[target as usize];
                if source == target {
                    loops[label as usize] |= source != DEAD;
                } else if source != DEAD && target != DEAD {
                    self.transitions.push(Transition {
                        source,
                        target,
                        label,
                    });
                }
            }
        }
        self.work += 3 * self.transitions.len() as u64;
        let graph = Graph::new(state_count, &self.transitions, goals, labels, loops);
        Some((
            Locator {
                shape: Shape::Pattern(digits),
                numbers,
            },
            graph,
        ))
    }
}
