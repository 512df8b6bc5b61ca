//! Why the goal cannot be reached from a state, in a form that other states can share.

use super::{Exploration, GOAL, Proposition, Relaxation, UNREACHED, UNREAD};
use questlab_task::{FactId, Literal, StateRef};

impl Relaxation {
    /// Some of a state's literals, which together keep the goal out of reach. `None` if it is within
    /// reach, or if numbers are to blame.
    ///
    /// It gathers a set of propositions, the goal among them, such that each action that makes one of them
    /// true needs another. Where all of them are false, they stay so.
    pub(crate) fn nogood(&self, state: StateRef<'_>) -> Option<Vec<Literal>> {
        let mut exploration = Exploration::new(self);
        if exploration.run::<false>(self, state, true).is_some() {
            return None;
        }
        let mut is_candidate: Vec<_> = exploration
            .costs
            .iter()
            .map(|&cost| cost == UNREACHED)
            .collect();
        let comparisons = self.comparisons.iter().map(|&(_, proposition)| proposition);
        for numeric in comparisons.chain(self.subgoals.iter().map(|&(_, proposition)| proposition))
        {
            is_candidate[numeric as usize] = false;
        }
        let achievers = self.effects.inverted(self.proposition_count());
        let mut is_chosen = vec![false; self.proposition_count()];
        is_chosen[GOAL as usize] = true;
        let mut agenda = vec![GOAL];
        while let Some(proposition) = agenda.pop() {
            for &action in achievers.get(proposition) {
                let needs = || self.preconditions.get(action).iter().copied();
                if !needs().any(|need| is_chosen[need as usize]) {
                    // What many actions need is likely to serve again.
                    let candidates = needs().filter(|&need| is_candidate[need as usize]);
                    let chosen = candidates.max_by_key(|&need| self.consumers.get(need).len())?;
                    is_chosen[chosen as usize] = true;
                    agenda.push(chosen);
                }
            }
        }
        let is_in_set = |&(_, &proposition): &(usize, &Proposition)| {
            proposition != UNREAD && is_chosen[proposition as usize]
        };
        let chosen = self.of_literal.iter().enumerate().filter(is_in_set);
        Some(
            chosen
                .map(|(index, _)| Literal::new(FactId::new(index / 2), index % 2 == 0))
                .collect(),
        )
    }
}
