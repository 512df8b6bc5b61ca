//! Strong stubborn sets, computed value by value (Röger, Helmert, Seipp and Sievers 2020).
//!
//! Where steps do not get in each other's way, one order of them is enough. The set starts with the
//! ways to one open goal. For an operator in it that does not apply, it takes the ways to one missing
//! need, and for one that does, all that interfere with it.

use super::Pruning;
use crate::planner::collections::lists::Lists;
use crate::planner::heuristics::Node;
use questlab_task::finite::{FiniteTask, ValueId};
use questlab_task::{OpId, Task};
use std::rc::Rc;

/// It is judged after so many expansions, or as many visits to operators, whichever is first.
const TRIAL_EXPANSIONS: u64 = 1_000;
const TRIAL_VISITS: u64 = 3_000_000;
const PRUNED: u32 = u32::MAX;

/// The operators that set each value, or those that need it.
struct Role {
    operators: Lists,
    is_taken: Vec<bool>,
    /// For each variable, whether all its values are taken but perhaps one.
    all_but: Vec<Option<Option<ValueId>>>,
    waiting: Vec<ValueId>,
}

impl Role {
    fn new<'f>(finite: &FiniteTask, by_operator: impl Iterator<Item = &'f Vec<ValueId>>) -> Self {
        let mut lists = Lists::default();
        for values in by_operator {
            lists.push(values.iter().map(|value| value.index() as u32));
        }
        Self {
            operators: lists.inverted(finite.value_count()),
            is_taken: vec![false; finite.value_count()],
            all_but: vec![None; finite.variables().len()],
            waiting: Vec::new(),
        }
    }

    fn clear(&mut self) {
        self.is_taken.fill(false);
        self.all_but.fill(None);
        self.waiting.clear();
    }

    fn take(&mut self, value: ValueId) {
        if !std::mem::replace(&mut self.is_taken[value.index()], true) {
            self.waiting.push(value);
        }
    }

    /// Replaces `batch` with the operators of a value that waits, if one does.
    fn take_next(&mut self, batch: &mut Vec<u32>) -> bool {
        let Some(value) = self.waiting.pop() else {
            return false;
        };
        self.operators.get(value.index() as u32).clone_into(batch);
        true
    }

    fn take_siblings(&mut self, finite: &FiniteTask, value: ValueId) {
        let variable = finite.variable(value);
        match self.all_but[variable.index()] {
            None => {
                self.all_but[variable.index()] = Some(Some(value));
                for sibling in finite
                    .domain(variable)
                    .map(ValueId::new)
                    .filter(|&it| it != value)
                {
                    self.take(sibling);
                }
            }
            Some(Some(spared)) if spared != value => {
                self.all_but[variable.index()] = Some(None);
                self.take(spared);
            }
            Some(_) => {}
        }
    }
}

pub(crate) struct Stubborn {
    finite: Rc<FiniteTask>,
    /// For each of the task's operators, its position in the finite task.
    positions: Vec<u32>,
    setters: Role,
    needers: Role,
    is_stubborn: Vec<bool>,
    state: Vec<ValueId>,
    is_on: bool,
    least_share: f64,
    expansions: u64,
    visits: u64,
    /// The successors before and after pruning.
    offered: u64,
    kept: u64,
}

impl Stubborn {
    /// It switches off if it prunes less than this share of the successors.
    pub(crate) const LEAST_SHARE: f64 = 0.2;

    /// It leaves a task alone that is not plain STRIPS.
    pub(crate) fn new(task: &Task, finite: Rc<FiniteTask>, least_share: f64) -> Self {
        let mut positions = vec![PRUNED; task.operators().len()];
        for (position, operator) in (0..).zip(finite.operators()) {
            positions[operator.source.index()] = position;
        }
        Self {
            positions,
            setters: Role::new(
                &finite,
                finite.operators().iter().map(|operator| &operator.sets),
            ),
            needers: Role::new(
                &finite,
                finite.operators().iter().map(|operator| &operator.needs),
            ),
            is_stubborn: vec![false; finite.operators().len()],
            state: Vec::new(),
            is_on: finite.is_exact(),
            finite,
            least_share,
            expansions: 0,
            visits: 0,
            offered: 0,
            kept: 0,
        }
    }

    /// Fills `is_stubborn`. False if there is nothing to prune: in a goal, or once all the
    /// applicable operators are in.
    fn close(&mut self, mut applicable: usize) -> bool {
        let Self {
            finite,
            setters,
            needers,
            is_stubborn,
            state,
            visits,
            ..
        } = self;
        let is_missing = |value: &&ValueId| state[finite.variable(**value).index()] != **value;
        let Some(&goal) = finite.goal().iter().find(is_missing) else {
            return false;
        };
        is_stubborn.fill(false);
        setters.clear();
        needers.clear();
        setters.take(goal);
        let mut batch = Vec::new();
        while setters.take_next(&mut batch) || needers.take_next(&mut batch) {
            *visits += batch.len() as u64;
            for &position in &batch {
                if std::mem::replace(&mut is_stubborn[position as usize], true) {
                    continue;
                }
                let operator = &finite.operators()[position as usize];
                // The missing need that brings in the fewest operators.
                let newcomers = |need: &&ValueId| match setters.is_taken[need.index()] {
                    true => 0,
                    false => setters.operators.get(need.index() as u32).len(),
                };
                if let Some(&need) = operator
                    .needs
                    .iter()
                    .filter(is_missing)
                    .min_by_key(newcomers)
                {
                    setters.take(need);
                    continue;
                }
                applicable = applicable.saturating_sub(1);
                if applicable == 0 {
                    return false;
                }
                for &value in operator.needs.iter().chain(&operator.sets) {
                    setters.take_siblings(finite, value);
                }
                for &value in &operator.sets {
                    needers.take_siblings(finite, value);
                }
            }
        }
        true
    }
}

impl Pruning for Stubborn {
    fn prune(&mut self, node: &Node<'_>, operators: &mut Vec<OpId>) {
        if !self.is_on {
            return;
        }
        operators.retain(|op| self.positions[op.index()] != PRUNED);
        self.offered += operators.len() as u64;
        self.finite.read(node.state, &mut self.state);
        if operators.len() > 1 && self.close(operators.len()) {
            operators.retain(|op| self.is_stubborn[self.positions[op.index()] as usize]);
        }
        self.kept += operators.len() as u64;
        self.expansions += 1;
        if self.expansions >= TRIAL_EXPANSIONS || self.visits >= TRIAL_VISITS {
            self.is_on = self.kept as f64 <= (1.0 - self.least_share) * self.offered as f64;
        }
    }

    fn is_safe(&self) -> bool {
        true
    }
}
