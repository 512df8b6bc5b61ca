//! The pairs of values that a plan may pass through, by h2 from the start and from the goal in turn
//! (Alcázar and Torralba 2015). What one direction rules out lets the other rule out more.

use super::ids::{Meter, ValueId, VariableId};
use super::pair_table::Pairs;
use super::{FiniteOperator, FiniteTask};
use questlab_pddl::bits;

/// The meter is asked once in so much work.
const BATCH: u64 = 100_000;
/// A round that rules out less than one pair in so many, and no operator, has found nothing.
const NEGLIGIBLE: u64 = 1_000;

/// An operator as one direction sees it: what is known on either side, and what it changes.
struct Step {
    before: Vec<ValueId>,
    after: Vec<ValueId>,
    changed: Vec<VariableId>,
}

/// The pairs that one direction has reached.
struct Reached<'f> {
    finite: &'f FiniteTask,
    allowed: &'f Pairs,
    pairs: Pairs,
    singles: Vec<u64>,
    /// The tick at which each row last grew, and at which any did.
    grown_at: Vec<u64>,
    last_growth: u64,
    tick: u64,
    /// The values that may hold after the step at hand.
    with: Vec<u64>,
    work: u64,
}

impl Reached<'_> {
    /// Whether the step applies. If so, the pairs that it leads to are reached.
    fn take(&mut self, step: &Step) -> bool {
        self.tick += 1;
        self.work +=
            ((2 + step.before.len() + step.after.len()) * (2 + self.with.len() / 2)) as u64;
        self.with.copy_from_slice(&self.singles);
        if !self.pairs.narrow(&mut self.with, &step.before) {
            return false;
        }
        let finite = self.finite;
        for &variable in &step.changed {
            match finite.value_in(&step.after, variable) {
                Some(value) => bits::insert(&mut self.with, value.index()),
                None => {
                    for value in finite.domain(variable) {
                        bits::insert(&mut self.with, value);
                    }
                }
            }
        }
        if !self.allowed.narrow(&mut self.with, &step.after) {
            return false;
        }
        for &variable in &step.changed {
            let known = finite
                .value_in(&step.after, variable)
                .map(|it| it.index()..it.index() + 1);
            for value in known.unwrap_or(finite.domain(variable)) {
                if bits::contains(&self.with, value) {
                    self.reach(value);
                }
            }
        }
        true
    }

    fn reach(&mut self, value: usize) {
        bits::insert(&mut self.singles, value);
        self.work += 2 + self.with.len() as u64;
        for (at, allowed) in self.allowed.row(ValueId::new(value)).iter().enumerate() {
            let word = &mut self.pairs.row_mut(value)[at];
            let fresh = self.with[at] & allowed & !*word;
            if fresh != 0 {
                *word |= fresh;
                for other in bits::ones([fresh]).map(|bit| 64 * at + bit) {
                    bits::insert(self.pairs.row_mut(other), value);
                    self.grown_at[other] = self.tick;
                    self.work += 2;
                }
                self.grown_at[value] = self.tick;
                self.last_growth = self.tick;
            }
        }
    }
}

impl FiniteTask {
    fn step(&self, operator: &FiniteOperator, is_forward: bool) -> Step {
        let changed: Vec<_> = operator
            .sets
            .iter()
            .map(|&value| self.variable(value))
            .collect();
        let kept = operator
            .needs
            .iter()
            .filter(|&&value| !changed.contains(&self.variable(value)));
        let later = kept.chain(&operator.sets).copied().collect();
        let earlier = operator.needs.clone();
        let (before, after) = if is_forward {
            (earlier, later)
        } else {
            (later, earlier)
        };
        Step {
            before,
            after,
            changed,
        }
    }

    /// The pairs that are reached, and for each operator whether it applies. `None` if cut short.
    fn explore(
        &self,
        allowed: &Pairs,
        is_forward: bool,
        meter: &mut Meter<'_>,
    ) -> Option<(Pairs, Vec<bool>)> {
        let steps: Vec<_> = self
            .operators
            .iter()
            .map(|op| self.step(op, is_forward))
            .collect();
        let mut reached = Reached {
            finite: self,
            allowed,
            pairs: Pairs::empty(self.value_count()),
            singles: vec![0; allowed.words],
            grown_at: vec![0; self.value_count()],
            last_growth: 0,
            tick: 0,
            with: vec![0; allowed.words],
            work: 100 * steps.len() as u64,
        };
        let after = if is_forward {
            self.initial.clone()
        } else {
            self.goal.clone()
        };
        reached.take(&Step {
            before: Vec::new(),
            after,
            changed: self.variables().collect(),
        });
        let mut applies = vec![false; steps.len()];
        let mut taken_at = vec![0; steps.len()];
        let mut round_began = 0;
        while reached.last_growth > round_began || round_began == 0 {
            round_began = reached.tick;
            for (index, step) in steps.iter().enumerate() {
                let growth = step
                    .before
                    .iter()
                    .map(|value| reached.grown_at[value.index()])
                    .max();
                if growth.unwrap_or(reached.last_growth) >= taken_at[index] {
                    applies[index] = reached.take(step);
                    taken_at[index] = reached.tick;
                }
                reached.work += 4;
                if reached.work > BATCH && !meter(std::mem::take(&mut reached.work)) {
                    return None;
                }
            }
        }
        Some((reached.pairs, applies))
    }

    /// Adds the needs that follow from the others, on the variables that the operator changes.
    /// False if it leaves some variable no value.
    fn disambiguate(
        &self,
        operator: &mut FiniteOperator,
        allowed: &Pairs,
        possible: &mut [u64],
    ) -> bool {
        possible.fill(u64::MAX);
        allowed.narrow(possible, &operator.needs);
        for &new in &operator.sets {
            let variable = self.variable(new);
            if self.value_in(&operator.needs, variable).is_none() {
                let mut options = self
                    .domain(variable)
                    .filter(|&old| bits::contains(possible, old));
                match (options.next(), options.next()) {
                    (None, _) => return false,
                    (Some(only), None) => operator.needs.push(ValueId::new(only)),
                    _ => {}
                }
            }
        }
        operator.needs.sort_unstable();
        operator
            .sets
            .retain(|value| !operator.needs.contains(value));
        allowed.narrow(possible, &operator.sets);
        let is_left = |variable| {
            self.domain(variable)
                .any(|value| bits::contains(possible, value))
                || self.value_in(&operator.sets, variable).is_some()
        };
        self.variables().all(is_left)
    }

    fn pairs_by_groups(&self) -> Pairs {
        let mut pairs = Pairs::empty(self.value_count());
        let mut all = vec![0; pairs.words];
        for value in 0..self.value_count() {
            bits::insert(&mut all, value);
        }
        for value in 0..self.value_count() {
            pairs.row_mut(value).copy_from_slice(&all);
        }
        for domain in &self.domains {
            pairs.separate(&Vec::from_iter(domain.clone()));
        }
        for group in &self.groups {
            let values = group.iter().filter_map(|&fact| self.value_of(fact));
            pairs.separate(&Vec::from_iter(values.map(ValueId::index)));
        }
        pairs
    }

    /// Fills the table of pairs, and drops the operators that it rules out.
    pub(super) fn find_pairs(&mut self, meter: &mut Meter<'_>) {
        if self.value_count() > Pairs::MAX_VALUES || self.is_unsolvable {
            return;
        }
        let mut allowed = self.pairs_by_groups();
        let mut possible = vec![0; allowed.words];
        for round in 0.. {
            let Some((reached, applies)) = self.explore(&allowed, round % 2 == 0, meter) else {
                break;
            };
            let lost_pairs = allowed.count() - reached.count();
            allowed = reached;
            let count = self.operators.len();
            for (mut operator, applies) in
                std::mem::take(&mut self.operators).into_iter().zip(applies)
            {
                if applies && self.disambiguate(&mut operator, &allowed, &mut possible) {
                    self.operators.push(operator);
                }
            }
            let is_settled =
                self.operators.len() == count && lost_pairs * NEGLIGIBLE <= allowed.count();
            if round > 0 && is_settled || !meter((count * (20 + 4 * self.domains.len())) as u64) {
                break;
            }
        }
        for values in [&self.initial, &self.goal] {
            possible.fill(u64::MAX);
            self.is_unsolvable |= !allowed.narrow(&mut possible, values);
        }
        self.pairs = Some(allowed);
    }
}
