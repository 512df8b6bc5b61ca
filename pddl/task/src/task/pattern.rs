//! A task seen through a few of its variables, whatever its conditions and effects are.
//!
//! A condition is true, false or unknown there (Kleene's logic), and so is a derived fact (Ivankovic and
//! Haslum 2015). A step is possible unless its precondition is false, and an effect with an unknown
//! condition may or may not happen. So every path of the task is a path here.

use super::state::set_literal;
use super::{
    Condition, FactId, Literal, OpId, Operator, Rule, StateRef, Task, Test, Update, Variable,
};
use questlab_pddl::bits;
use questlab_pddl::hash::BuildWordHasher;
use std::collections::HashMap;

/// A step has an outcome for each subset of its unknown effects.
const MAX_UNKNOWN_EFFECTS: usize = 6;

/// A condition without what is forgotten.
#[derive(PartialEq)]
struct Weakened {
    condition: Condition,
    /// If not, it is never known to be true.
    is_whole: bool,
}

#[derive(PartialEq)]
struct SeenEffect {
    condition: Weakened,
    literals: Vec<Literal>,
    updates: Vec<Update>,
}

/// What is seen of some operators that look alike.
#[derive(PartialEq)]
struct Label {
    precondition: Condition,
    effects: Vec<SeenEffect>,
}

/// See [`Task::through`]. Its states are the task's keys, with 0 for all that is forgotten.
pub struct PatternTask {
    mask: Vec<u64>,
    fluents: usize,
    labels: Vec<Label>,
    operators: Vec<Vec<OpId>>,
    /// The rules that read the pattern, however indirectly, by stratum.
    rules: Vec<(FactId, Weakened, usize)>,
    goal: Condition,
    /// The entered state, with the derived facts that may hold, and with those that must.
    upper: Vec<u64>,
    lower: Vec<u64>,
    /// Basic steps so far.
    pub work: u64,
}

/// Whether a condition holds if its positive literals are read from one state and its negative ones from another.
fn holds(condition: &Condition, positive: StateRef<'_>, negative: StateRef<'_>) -> bool {
    let satisfies =
        |literal: &Literal| if literal.value() { positive } else { negative }.satisfies(*literal);
    condition.literals.iter().all(satisfies)
        && condition.tests.iter().all(|test| match test {
            Test::Any(options) => options
                .iter()
                .any(|option| holds(option, positive, negative)),
            Test::Compare(comparison) => comparison.holds(positive),
        })
}

impl Weakened {
    fn new(whole: &Condition, keeps: &impl Fn(Variable) -> bool) -> Self {
        let condition = whole.weakened(keeps);
        Self {
            is_whole: condition == *whole,
            condition,
        }
    }
}

impl Label {
    /// `None` if it changes nothing that is kept.
    fn new(operator: &Operator, keeps: &impl Fn(Variable) -> bool) -> Option<Self> {
        let certain = Condition::default();
        let conditional = operator
            .effects
            .iter()
            .map(|it| (&it.condition, &it.literals[..], &it.updates[..]));
        let mut effects = Vec::new();
        for (condition, literals, updates) in
            conditional.chain([(&certain, &operator.literals[..], &[][..])])
        {
            let literals: Vec<_> = literals
                .iter()
                .copied()
                .filter(|it| keeps(Variable::Fact(it.fact())))
                .collect();
            let updates: Vec<_> = updates
                .iter()
                .filter(|it| keeps(Variable::Fluent(it.fluent)))
                .cloned()
                .collect();
            if !literals.is_empty() || !updates.is_empty() {
                effects.push(SeenEffect {
                    condition: Weakened::new(condition, keeps),
                    literals,
                    updates,
                });
            }
        }
        (!effects.is_empty()).then(|| Self {
            precondition: operator.precondition.weakened(keeps),
            effects,
        })
    }

    /// Equal for equal labels.
    fn outline(&self) -> Vec<Literal> {
        let of_effects = self
            .effects
            .iter()
            .flat_map(|it| it.condition.condition.literals.iter().chain(&it.literals));
        self.precondition
            .literals
            .iter()
            .chain(of_effects)
            .copied()
            .collect()
    }
}

impl Task {
    /// The task as seen through some basic facts and fluents. With a fluent, they must include all
    /// that its updates read. `changers` has every operator that changes one of them.
    pub fn through(&self, pattern: &[Variable], changers: &[OpId]) -> PatternTask {
        let mask = self.key_mask(pattern.iter().copied());
        let fluents = self.fluents.len();
        let mut is_seen = vec![false; self.facts.len()];
        let keeps = |is_seen: &[bool], variable| match variable {
            Variable::Fluent(fluent) => mask[fluent.index()] != 0,
            Variable::Fact(fact) if self.is_derived(fact) => is_seen[fact.index()],
            Variable::Fact(fact) => bits::contains(&mask[fluents..], fact.index()),
        };
        let mut work = 0;
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for rule in self.rules() {
                if !is_seen[rule.head.index()]
                    && rule
                        .body
                        .variables()
                        .into_iter()
                        .any(|it| keeps(&is_seen, it))
                {
                    is_seen[rule.head.index()] = true;
                    has_grown = true;
                }
            }
            work += 20 * self.rules().len();
        }
        let keeps = |variable| keeps(&is_seen, variable);
        let seen_rule = |rule: &Rule| {
            is_seen[rule.head.index()]
                .then(|| (rule.head, Weakened::new(&rule.body, &keeps), rule.stratum))
        };
        let mut rules: Vec<_> = self.rules().iter().filter_map(seen_rule).collect();
        rules.sort_by_key(|&(.., stratum)| stratum);

        let mut labels = Vec::new();
        let mut operators: Vec<Vec<OpId>> = Vec::new();
        let mut by_outline: HashMap<_, Vec<usize>, BuildWordHasher> = HashMap::default();
        for &op in changers {
            work += 200 + 20 * self.operator(op).effects.len();
            let Some(label) = Label::new(self.operator(op), &keeps) else {
                continue;
            };
            let alike = by_outline.entry(label.outline()).or_default();
            work += 10 * alike.len();
            match alike.iter().find(|&&known| labels[known] == label) {
                Some(&known) => operators[known].push(op),
                None => {
                    alike.push(labels.len());
                    labels.push(label);
                    operators.push(vec![op]);
                }
            }
        }
        let words = vec![0; fluents + self.facts.len().div_ceil(64)];
        let goal = self.goal.weakened(&keeps);
        PatternTask {
            mask,
            fluents,
            labels,
            operators,
            rules,
            goal,
            upper: words.clone(),
            lower: words,
            work: work as u64,
        }
    }
}

impl PatternTask {
    /// The bits of a key that it sees.
    pub fn mask(&self) -> &[u64] {
        &self.mask
    }

    /// The operators of each label. Any other changes nothing here.
    pub fn labels(&self) -> &[Vec<OpId>] {
        &self.operators
    }

    fn may_hold(&self, condition: &Condition) -> bool {
        holds(
            condition,
            StateRef::new(&self.upper, self.fluents),
            StateRef::new(&self.lower, self.fluents),
        )
    }

    fn must_hold(&self, weakened: &Weakened) -> bool {
        weakened.is_whole
            && holds(
                &weakened.condition,
                StateRef::new(&self.lower, self.fluents),
                StateRef::new(&self.upper, self.fluents),
            )
    }

    /// Makes a state the one that the other calls are about.
    pub fn enter(&mut self, key: &[u64]) {
        for words in [&mut self.upper, &mut self.lower] {
            words.fill(0);
            words[..key.len()].copy_from_slice(key);
        }
        let rules = std::mem::take(&mut self.rules);
        for stratum in rules.chunk_by(|a, b| a.2 == b.2) {
            let mut has_grown = true;
            while std::mem::take(&mut has_grown) {
                for (head, body, _) in stratum {
                    let bit = 64 * self.fluents + head.index();
                    if !bits::contains(&self.upper, bit) && self.may_hold(&body.condition) {
                        bits::insert(&mut self.upper, bit);
                        has_grown = true;
                    }
                    if !bits::contains(&self.lower, bit) && self.must_hold(body) {
                        bits::insert(&mut self.lower, bit);
                        has_grown = true;
                    }
                }
                self.work += 8 * stratum.len() as u64;
            }
        }
        self.rules = rules;
    }

    /// Whether the goal may hold.
    pub fn is_goal(&self) -> bool {
        self.may_hold(&self.goal)
    }

    /// Visits each label with each state that it may lead to, or with `None` if those are too many to list.
    pub fn successors(&mut self, mut visit: impl FnMut(usize, Option<&[u64]>)) {
        let before = StateRef::new(&self.lower, self.fluents);
        let mut key = self.mask.clone();
        let mut firing = Vec::new();
        let mut work = 4 * self.labels.len();
        for (number, label) in self
            .labels
            .iter()
            .enumerate()
            .filter(|(_, it)| self.may_hold(&it.precondition))
        {
            // Each effect that may happen, with its bit in the choice of an outcome unless it must.
            firing.clear();
            let mut unknown = 0;
            for effect in label
                .effects
                .iter()
                .filter(|it| self.may_hold(&it.condition.condition))
            {
                let is_certain = self.must_hold(&effect.condition);
                firing.push((effect, (!is_certain).then_some(unknown)));
                unknown += usize::from(!is_certain);
            }
            work += 4 * label.effects.len();
            if unknown > MAX_UNKNOWN_EFFECTS {
                visit(number, None);
                continue;
            }
            for choice in 0..1_u32 << unknown {
                let happening = || {
                    firing
                        .iter()
                        .filter(|(_, bit)| bit.is_none_or(|bit| choice >> bit & 1 == 1))
                        .map(|&(effect, _)| effect)
                };
                for (word, (old, mask)) in key.iter_mut().zip(self.lower.iter().zip(&self.mask)) {
                    *word = old & mask;
                }
                for value in [false, true] {
                    for &literal in happening()
                        .flat_map(|it| &it.literals)
                        .filter(|it| it.value() == value)
                    {
                        set_literal(&mut key[self.fluents..], literal);
                    }
                }
                for update in happening().flat_map(|it| &it.updates) {
                    let word = &mut key[update.fluent.index()];
                    *word = update
                        .change
                        .apply(f64::from_bits(*word), update.operand.evaluate(before))
                        .to_bits();
                }
                work += 50 + 3 * key.len();
                visit(number, Some(&key));
            }
        }
        self.work += work as u64;
    }
}
