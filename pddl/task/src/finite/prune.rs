//! Drops the values that never occur, the variables that never change and the idle operators.

use super::ids::ValueId;
use super::{FiniteOperator, FiniteTask, Pairs, Place};
use crate::task::{Literal, Task};
use questlab_pddl::bits;

impl FiniteTask {
    pub(super) fn pruned(self, task: &Task) -> Self {
        let mut occurs = vec![false; self.value_count()];
        for value in self
            .operators
            .iter()
            .flat_map(|operator| &operator.sets)
            .chain(&self.initial)
        {
            occurs[value.index()] = true;
        }
        let can_hold = |values: &[ValueId]| values.iter().all(|value| occurs[value.index()]);
        let mut pruned = Self {
            places: self.places.clone(),
            is_exact: self.is_exact,
            is_unsolvable: self.is_unsolvable || !can_hold(&self.goal),
            ..Self::default()
        };
        // A variable with one value left becomes a constant.
        let mut kept = Vec::new();
        for domain in &self.domains {
            let values: Vec<_> = domain.clone().filter(|&value| occurs[value]).collect();
            for value in domain.clone() {
                if let Some(fact) = self.facts[value] {
                    pruned.places[fact.index()] = Place::Constant(occurs[value]);
                }
            }
            if values.len() > 1 {
                pruned.add_variable(values.iter().map(|&value| self.facts[value]));
                kept.extend(values);
            }
        }
        let mut new_ids = vec![None; self.value_count()];
        for (new, &old) in kept.iter().enumerate() {
            new_ids[old] = Some(ValueId::new(new));
        }
        let renumbered = |values: &[ValueId]| -> Vec<_> {
            values
                .iter()
                .filter_map(|old| new_ids[old.index()])
                .collect()
        };
        for FiniteOperator {
            source,
            needs,
            sets,
        } in &self.operators
        {
            let sets = renumbered(sets);
            let operator = task.operator(*source);
            let is_left_out = |it: &Literal| self.places[it.fact().index()] == Place::LeftOut;
            // An operator that changes no variable may still change what the variables leave out.
            let is_idle = sets.is_empty()
                && operator.effects().is_empty()
                && !operator.literals().iter().any(is_left_out);
            if can_hold(needs) && !is_idle {
                pruned.operators.push(FiniteOperator {
                    source: *source,
                    needs: renumbered(needs),
                    sets,
                });
            }
        }
        let shrink = |old: &Pairs| {
            let mut pairs = Pairs::empty(kept.len());
            for (new, &value) in kept.iter().enumerate() {
                let row = pairs.row_mut(new);
                for other in bits::ones(old.row(ValueId::new(value)).iter().copied())
                    .filter_map(|it| new_ids[it])
                {
                    bits::insert(row, other.index());
                }
            }
            pairs
        };
        Self {
            initial: renumbered(&self.initial),
            goal: renumbered(&self.goal),
            pairs: self.pairs.as_ref().map(shrink),
            groups: self.groups,
            ..pruned
        }
    }
}
