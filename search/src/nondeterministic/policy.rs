//! A policy over a ground task.

use super::partial::PartialState;
use questlab_pddl::lifted::{Atom, Comparator, Expression, Formula, GroundAtom, Span, Term};
use questlab_pddl::{PolicyRule, PolicyRules};
use questlab_task::{OpId, StateRef, Task};

/// A step, and the states in which to take it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rule {
    /// What must hold.
    pub condition: PartialState,
    /// The step, by its first outcome.
    pub op: OpId,
    /// For each outcome, a rule that is sure to hold then, or `None` for the goal.
    pub next: Vec<Option<usize>>,
}

/// Rules, of which the first that holds counts. Each has an outcome that leads to an earlier one or to the goal.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StrongCyclicPolicy {
    /// There are none if the goal holds at the start.
    pub rules: Vec<Rule>,
    /// One that holds at the start.
    pub start: usize,
}

fn lifted(atom: &GroundAtom) -> Atom {
    Atom {
        symbol: atom.symbol,
        terms: atom.objects.iter().copied().map(Term::Object).collect(),
        span: Span::default(),
    }
}

impl StrongCyclicPolicy {
    /// Sorts rules by their distance from the goal, which each must be able to reach. The first is the start's.
    pub(super) fn new(mut rules: Vec<Rule>) -> Self {
        let mut earlier = vec![Vec::new(); rules.len()];
        for (position, rule) in rules.iter().enumerate() {
            for &next in rule.next.iter().flatten() {
                earlier[next].push(position);
            }
        }
        let mut order: indexmap::IndexSet<_> = (0..rules.len())
            .filter(|&rule| rules[rule].next.contains(&None))
            .collect();
        for position in 0..rules.len() {
            let rule = order[position];
            order.extend(&earlier[rule]);
        }
        let rank = |rule: usize| order.get_index_of(&rule).expect("each reaches the goal");
        for next in rules.iter_mut().flat_map(|rule| &mut rule.next).flatten() {
            *next = rank(*next);
        }
        let mut ranked: Vec<_> = rules.into_iter().enumerate().collect();
        ranked.sort_by_cached_key(|&(rule, _)| rank(rule));
        Self {
            start: order.get_index_of(&0).unwrap_or(0),
            rules: ranked.into_iter().map(|(_, rule)| rule).collect(),
        }
    }

    /// The step for a state that it can reach, by its first outcome.
    pub fn choose(&self, state: StateRef<'_>) -> Option<OpId> {
        self.rules
            .iter()
            .find(|rule| rule.condition.holds(state))
            .map(|rule| rule.op)
    }

    /// The outcomes that take it to the goal soonest.
    pub fn luckiest_play(&self) -> Vec<OpId> {
        let mut steps = Vec::new();
        let mut now = self.rules.get(self.start);
        while let Some(rule) = now {
            let (position, next) = rule
                .next
                .iter()
                .enumerate()
                .min_by_key(|&(_, next)| next)
                .expect("a step has an outcome");
            steps.push(OpId::new(rule.op.index() + position));
            now = next.map(|next| &self.rules[next]);
        }
        steps
    }

    /// The same over the model that the task was grounded from, to write or to validate.
    pub fn lifted(&self, task: &Task) -> PolicyRules {
        let rule = |Rule { condition, op, .. }: &Rule| {
            let mut rule = PolicyRule {
                conditions: Vec::new(),
                undefined: Vec::new(),
                step: task.choice(*op),
            };
            for literal in &condition.literals {
                let fact = Formula::Atom(lifted(&task.facts()[literal.fact().index()]));
                rule.conditions.push(if literal.value() {
                    fact
                } else {
                    Formula::Not(Box::new(fact))
                });
            }
            for &(fluent, value) in &condition.values {
                let fluent = &task.fluents()[fluent.index()];
                match value {
                    Some(value) => {
                        let sides = Box::new([
                            Expression::Fluent(lifted(fluent)),
                            Expression::Number(value),
                        ]);
                        rule.conditions.push(Formula::Compare(
                            Comparator::Equal,
                            sides,
                            Span::default(),
                        ));
                    }
                    None => rule.undefined.push(fluent.clone()),
                }
            }
            rule
        };
        PolicyRules::new(self.rules.iter().map(rule).collect())
    }
}
