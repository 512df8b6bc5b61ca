//! Whether a model leaves anything to chance, for the parts that must know.

use super::action::{Action, Branch, Effect};
use super::model::Model;
use crate::input::diagnostic::Diagnostic;

impl Branch {
    /// Probabilities may miss 1 by this much, as three thirds in decimals do.
    pub const TOLERANCE: f64 = 1e-9;

    /// Whether these are one or more, with no probabilities or with ones that make up 1.
    pub(super) fn are_complete(branches: &[Self]) -> bool {
        let probabilities = || branches.iter().map(|branch| branch.probability);
        let is_distribution = probabilities().all(|it| it > Some(0.0))
            && (probabilities().flatten().sum::<f64>() - 1.0).abs() <= Self::TOLERANCE;
        is_distribution || !branches.is_empty() && probabilities().all(|it| it.is_none())
    }
}

impl Action {
    fn has_branch(&self, is_wanted: impl Fn(&Branch) -> bool) -> bool {
        let mut is_found = false;
        for effect in &self.effects {
            effect.walk(&mut |effect| {
                is_found |= matches!(effect, Effect::Chance(branches) if branches.iter().any(&is_wanted));
            });
        }
        is_found
    }

    /// Whether it has a `oneof` or a `probabilistic` effect.
    pub fn has_chance(&self) -> bool {
        self.has_branch(|_| true)
    }
}

impl Model {
    /// Whether some action has a `oneof` or a `probabilistic` effect.
    pub fn has_chance(&self) -> bool {
        self.actions.iter().any(Action::has_chance)
    }

    /// The first action with a `oneof`, whose outcomes have no probabilities.
    pub fn first_without_probabilities(&self) -> Option<&Action> {
        let lacks_them = |action: &&Action| action.has_branch(|it| it.probability.is_none());
        self.actions.iter().find(lacks_them)
    }

    /// An error if it has chance. `part` names what does not take that.
    pub fn refuse_chance(&self, part: &str) -> Result<(), Diagnostic> {
        let Some(action) = self.actions.iter().find(|action| action.has_chance()) else {
            return Ok(());
        };
        let message = format!(
            "`{}` has effects of chance, which {part} does not take",
            action.name
        );
        Err(Diagnostic::unsupported(message).at(self.locate(action.span)))
    }
}
