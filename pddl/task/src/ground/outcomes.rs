//! One operator for each way in which the effects of chance in a step can turn out.

use super::budget::{Budget, Spent};
use super::program::Pick;
use crate::task::{Effect, Operator, Outcome};
use questlab_pddl::lifted::{Branch, ObjectId};

/// An effect of chance, with the variables around it bound.
struct Die<'m> {
    branches: &'m [Branch],
    binding: Vec<ObjectId>,
}

/// The effects of one step that lie within branches. A die that has none of them is not rolled.
#[derive(Default)]
pub(super) struct Gamble<'m> {
    dice: Vec<Die<'m>>,
    /// Each with the branch that each die must show for it, from the outermost.
    effects: Vec<(Vec<(usize, usize)>, Effect)>,
}

impl<'m> Gamble<'m> {
    pub(super) fn add(&mut self, picks: &[Pick<'m>], binding: &[ObjectId], effect: Effect) {
        let mut needs = Vec::new();
        for &Pick {
            branches,
            branch,
            scope,
        } in picks
        {
            let binding = &binding[..scope];
            let known = self
                .dice
                .iter()
                .position(|die| std::ptr::eq(die.branches, branches) && die.binding == binding);
            needs.push((known.unwrap_or(self.dice.len()), branch));
            self.dice.extend(known.is_none().then(|| Die {
                branches,
                binding: binding.into(),
            }));
        }
        self.effects.push((needs, effect));
    }

    /// The first die that is still to be rolled, given what the others show.
    fn next_die(&self, shown: &[Option<usize>]) -> Option<usize> {
        self.effects.iter().find_map(|(needs, _)| {
            let &(die, _) = needs
                .iter()
                .find(|&&(die, branch)| shown[die] != Some(branch))?;
            shown[die].is_none().then_some(die)
        })
    }

    /// Adds the outcomes to `out`. `certain` has what happens in all of them.
    pub(super) fn settle(
        self,
        certain: Operator,
        budget: &mut Budget<'_>,
        out: &mut Vec<Operator>,
    ) -> Result<(), Spent> {
        if self.dice.is_empty() {
            out.push(certain);
            return Ok(());
        }
        let first = out.len();
        let mut open = vec![(vec![None; self.dice.len()], 1.0)];
        while let Some((shown, probability)) = open.pop() {
            if let Some(die) = self.next_die(&shown) {
                budget.store(shown.len())?;
                for (position, branch) in self.dice[die].branches.iter().enumerate().rev() {
                    let mut shown = shown.clone();
                    shown[die] = Some(position);
                    open.push((shown, probability * branch.probability.unwrap_or(f64::NAN)));
                }
                continue;
            }
            budget.outcome(out.len() - first)?;
            let mut operator = certain.clone();
            for (needs, effect) in &self.effects {
                if needs
                    .iter()
                    .all(|&(die, branch)| shown[die] == Some(branch))
                {
                    operator.add_effect(effect.clone());
                }
            }
            budget.store(4 * (1 + operator.effects.len()) + operator.literals.len())?;
            operator.outcome = Outcome {
                position: (out.len() - first) as u32,
                count: 0,
                probability,
            };
            out.push(operator);
        }
        let count = (out.len() - first) as u32;
        for operator in &mut out[first..] {
            operator.outcome.count = count;
        }
        Ok(())
    }
}

/// Keeps an operator if `keeps` says so of every outcome of its step.
pub(super) fn retain_steps(
    operators: &mut Vec<Operator>,
    mut keeps: impl FnMut(&mut Operator) -> bool,
) {
    let mut are_kept: Vec<_> = operators.iter_mut().map(&mut keeps).collect();
    for (index, operator) in operators
        .iter()
        .enumerate()
        .filter(|(_, it)| it.outcome.position == 0)
    {
        let of_step = &mut are_kept[index..index + operator.outcome.count as usize];
        if of_step.contains(&false) {
            of_step.fill(false);
        }
    }
    let mut are_kept = are_kept.into_iter();
    operators.retain(|_| are_kept.next().unwrap_or(true));
}
