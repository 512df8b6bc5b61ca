//! Why a task has no plan, and the small changes that would give it one.
//!
//! 1. `reach` finds which facts can ever change.
//! 2. `needs` regresses an unreachable condition to what blocks its nearest achievers.
//! 3. `causes` gathers these in a graph, whose leaves are edits to the initial state. Where no one
//!    condition is to blame, `conflict` finds those that never hold together.
//! 4. `likelihood` and `values` say how likely it is that the author meant each edit.
//! 5. `repairs` has a planner try them, and ranks those that work.
//!
//! Where a task has constraints on its states, `constraints` first asks whether they are to blame.

mod causes;
mod conflict;
mod constraints;
mod edit;
mod likelihood;
mod needs;
mod numbers;
mod reach;
mod repairs;
mod report;
mod states;
mod support;
mod trial;
mod values;

pub(crate) use needs::{Need, Regressor};
pub(crate) use reach::Reach;
pub use report::{Cause, Explanation, Repair};
pub use trial::{Effort, Trial};

use crate::diagnostic::Error;
use crate::ground::GroundOptions;
use crate::lifted::Model;
use causes::Graph;
use edit::Edit;
use likelihood::{FORGOTTEN, Likelihood};
use repairs::{Found, Repairer};
use trial::Trials;

impl Model {
    /// Explains a task that is proved unsolvable. `plan` decides changed copies of it.
    pub fn explain(
        &self,
        options: &GroundOptions,
        mut plan: impl FnMut(&Model) -> Trial,
    ) -> Result<Explanation, Error> {
        self.explain_with(options, |changed, _| plan(changed))
    }

    /// The same, with a planner that is told how hard to try, so that more repairs fit in the time.
    pub fn explain_with(
        &self,
        options: &GroundOptions,
        mut plan: impl FnMut(&Model, Effort) -> Trial,
    ) -> Result<Explanation, Error> {
        let mut trials = Trials::new(&mut plan);
        if self.constraints.is_empty() {
            self.explain_by_conditions(options, &mut trials)
        } else {
            self.explain_constrained(options, &mut trials)
        }
    }

    fn explain_by_conditions(
        &self,
        options: &GroundOptions,
        trials: &mut Trials<'_>,
    ) -> Result<Explanation, Error> {
        let reach = Reach::explore(self, options)?;
        let goals = reach.goal_parts();
        let (mut unreachable, mut conflicting): (Vec<_>, Vec<_>) =
            goals.iter().cloned().partition(|goal| !reach.can(goal));
        let mut is_minimal = true;
        if unreachable.is_empty() {
            is_minimal = trials.shrink(self, &mut conflicting);
            if conflicting.len() == 1 {
                unreachable.append(&mut conflicting);
            }
        } else {
            conflicting.clear();
        }

        let unvalued: Vec<_> = reach.unvalued.iter().map(|(fluent, _)| fluent.clone()).collect();
        let likelihood = Likelihood::new(self, &goals, &unvalued);
        let graph = Graph::new(&reach, &unreachable, &likelihood);
        let found = Repairer::new(&reach, trials).repairs(&graph, &likelihood, &goals);
        // A new door mends almost anything, and says little about the way that the author meant.
        let is_door =
            |edit: &Edit| matches!(edit, Edit::Fact(fact, true) if likelihood.is_layout(fact));
        let is_telling =
            |repair: &&Found| repair.cost <= FORGOTTEN || !repair.edits.iter().any(is_door);
        let followed = found.first().filter(is_telling).map_or(&[][..], |repair| &repair.edits);
        let texts = |needs: &[Need<'_>]| needs.iter().map(|need| need.text(self)).collect();
        let (mut causes, on_chain) = graph.causes(followed);
        let depth = causes.last().map_or(0, |last| last.depth + 1);
        causes.extend(followed.iter().filter_map(|edit| match edit {
            Edit::Value(fluent, _) if !on_chain.contains(fluent) => reach.lack_of(fluent, depth),
            _ => None,
        }));
        Ok(Explanation {
            unreachable_goals: texts(&unreachable),
            conflicting_goals: texts(&conflicting),
            causes,
            repairs: found.iter().map(|repair| self.repair(&repair.edits, &repair.plan)).collect(),
            complete: is_minimal && !trials.is_spent,
        })
    }
}
