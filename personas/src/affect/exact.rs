//! The same forecast without sampling. A history is one of 63 states of a Markov chain. Passing
//! does not depend on it, so the chains of the types are independent among players who go on.

use super::feeling::History;
use super::{Forecast, Part, Player};
use questlab_pddl::Diagnostic;

/// A chance for each history. A state is its attempts as bits, newest lowest, below a leading 1.
type Chances = [f64; 64];
const EMPTY: usize = 1;

fn after(state: usize, has_passed: bool) -> usize {
    let longer = state << 1 | usize::from(has_passed);
    if longer < 64 {
        longer
    } else {
        32 | longer & 31
    }
}

fn history(state: usize) -> History {
    let mut history = History::default();
    for age in (0..state.max(1).ilog2()).rev() {
        history.push(100.0 * (state >> age & 1) as f64);
    }
    history
}

impl Player {
    /// The exact forecast for challenges of these types.
    pub fn forecast(&self, level: &[impl AsRef<str>]) -> Result<Forecast, Diagnostic> {
        if self.is_graded {
            return Err(Diagnostic::unsupported(
                "graded scores have no exact mode: their histories are not few",
            ));
        }
        let feelings: [_; 64] = std::array::from_fn(|state| {
            [false, true].map(|has_passed| self.outlook.feel(history(state), has_passed) as usize)
        });
        let mut chains: Vec<Chances> =
            vec![std::array::from_fn(|state| f64::from(state == EMPTY)); self.skills.len()];
        let mut parts = Vec::with_capacity(level.len());
        let mut reached = 1.0;
        for kind in level {
            let (kind, skill) = self.skill(kind.as_ref())?;
            let mut trying = chains[kind];
            let mut passed = [0.0; 64];
            let mut sensations = [0.0; 6];
            for _ in 0..self.patience {
                for (state, chance) in std::mem::replace(&mut trying, [0.0; 64])
                    .into_iter()
                    .enumerate()
                    .filter(|&(_, chance)| chance > 0.0)
                {
                    let [on_failure, on_success] = feelings[state];
                    for (outcomes, has_passed, felt, chance) in [
                        (&mut trying, false, on_failure, chance * (1.0 - skill)),
                        (&mut passed, true, on_success, chance * skill),
                    ] {
                        outcomes[after(state, has_passed)] += chance;
                        sensations[felt] += chance;
                    }
                }
            }
            let quit = trying.iter().sum();
            let goes_on = passed.iter().sum::<f64>();
            // Past a challenge that nobody passes, nothing is felt.
            parts.push(if reached > 0.0 {
                Part {
                    reached,
                    quit,
                    sensations,
                }
            } else {
                Part::default()
            });
            if goes_on > 0.0 {
                chains[kind] = passed.map(|chance| chance / goes_on);
                reached =
                    (reached * goes_on).clamp(f64::MIN_POSITIVE * f64::from(reached > 0.0), 1.0);
            } else {
                reached = 0.0;
            }
        }
        Ok(Forecast { parts })
    }
}
