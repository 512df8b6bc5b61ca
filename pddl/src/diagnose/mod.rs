//! Why a task has no plan, and the small changes that would give it one.
//!
//! 1. `reach` finds which facts can ever change.
//! 2. `needs` regresses an unreachable condition to what blocks its nearest achievers.
//! 3. `causes` gathers these in a graph, whose leaves are edits to the initial state.
//! 4. `edits` ranks those by how likely it is that the author meant them.

mod causes;
mod edits;
mod needs;
mod reach;
mod report;

pub(crate) use needs::{Need, Regressor};
pub(crate) use reach::Reach;
pub use report::{Cause, Explanation, Repair};

use crate::diagnostic::Error;
use crate::ground::GroundOptions;
use crate::model::Model;
use causes::Graph;
use edits::{Edit, Likelihood};

const MAX_REPAIRS: usize = 3;
/// A repair that is this much less likely than the first one is no help beside it.
const MAX_SPREAD: u32 = 9;

/// What a planner made of a changed task. See [`Model::explain`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trial {
    /// It has this plan.
    Solved(Vec<String>),
    /// It is proved to have none.
    Unsolvable,
    /// This trial gave no answer, but another may.
    Undecided,
    /// The budget for all trials is spent.
    Spent,
}

struct Explainer<'m, F> {
    model: &'m Model,
    plan: F,
    is_spent: bool,
    found: Vec<(u32, Vec<Edit>, Vec<String>)>,
}

impl Model {
    /// Explains a task that is proved unsolvable. `plan` decides changed copies of it.
    pub fn explain(
        &self,
        options: &GroundOptions,
        plan: impl FnMut(&Model) -> Trial,
    ) -> Result<Explanation, Error> {
        let reach = Reach::explore(self, &[], options)?;
        let mut explainer = Explainer { model: self, plan, is_spent: false, found: Vec::new() };
        let goals = reach.goal_parts();
        let (mut unreachable, mut conflicting): (Vec<_>, Vec<_>) =
            goals.iter().cloned().partition(|goal| !reach.can(goal));
        let mut is_minimal = true;
        if unreachable.is_empty() {
            is_minimal = explainer.shrink(&mut conflicting);
            if conflicting.len() == 1 {
                unreachable.append(&mut conflicting);
            }
        } else {
            conflicting.clear();
        }

        let likelihood = Likelihood::new(self, &goals);
        let graph = Graph::new(&reach, &unreachable, &likelihood);
        explainer.find_repairs(graph.edit_sets(), &likelihood);
        let followed = explainer.found.first().map_or(&[][..], |(_, edits, _)| edits);
        let texts = |needs: &[Need<'_>]| needs.iter().map(|need| need.text(self)).collect();
        Ok(Explanation {
            unreachable_goals: texts(&unreachable),
            conflicting_goals: texts(&conflicting),
            causes: graph.causes(followed),
            repairs: explainer
                .found
                .iter()
                .map(|(_, edits, plan)| self.repair(edits, plan))
                .collect(),
            complete: is_minimal && !explainer.is_spent,
        })
    }
}

impl<'m, F: FnMut(&Model) -> Trial> Explainer<'m, F> {
    fn trial(&mut self, changed: &Model) -> Trial {
        let trial = if self.is_spent { Trial::Spent } else { (self.plan)(changed) };
        self.is_spent = trial == Trial::Spent;
        trial
    }

    /// Drops each goal that the conflict does not need. False if some trial was undecided.
    fn shrink(&mut self, goals: &mut Vec<Need<'m>>) -> bool {
        let (mut changed, mut is_minimal) = (self.model.clone(), true);
        for position in (0..goals.len()).rev() {
            let dropped = goals.remove(position);
            changed.goal = goals.iter().map(Need::closed).collect();
            let trial = self.trial(&changed);
            is_minimal &= matches!(trial, Trial::Solved(_) | Trial::Unsolvable);
            if trial != Trial::Unsolvable {
                goals.insert(position, dropped);
            }
        }
        is_minimal
    }

    /// Tries sets of edits, which come likeliest first.
    fn verify(&mut self, candidates: impl IntoIterator<Item = (u32, Vec<Edit>)>) {
        for (cost, edits) in candidates {
            let is_outclassed = self.found.first().is_some_and(|best| cost > best.0 + MAX_SPREAD);
            if is_outclassed || self.is_spent || self.found.len() == MAX_REPAIRS {
                return;
            }
            let is_new = !self.found.iter().any(|(_, known, _)| {
                known.iter().all(|edit| edits.iter().any(|e| e.atom() == edit.atom()))
            });
            if is_new && let Trial::Solved(plan) = self.trial(&self.model.edited(&edits)) {
                self.found.push((cost, edits, plan));
            }
        }
    }

    fn find_repairs(&mut self, derived: Vec<(u32, Vec<Edit>)>, likelihood: &Likelihood<'_>) {
        let (derived, granting): (Vec<_>, Vec<_>) =
            derived.into_iter().partition(|(cost, _)| *cost < edits::GRANTS_GOAL);
        let likeliest = derived.first().cloned();
        self.verify(derived);
        if !self.found.is_empty() {
            return;
        }
        // What stands in the way is an order of events, which the graph does not see.
        let singles = likelihood.single_edits();
        let (singles, last_resort) =
            singles.split_at(singles.partition_point(|(cost, _)| *cost < edits::GRANTS_GOAL));
        let added_to = |(base_cost, base): &(u32, Vec<Edit>), singles: &[(u32, Edit)]| -> Vec<_> {
            singles
                .iter()
                .map(|(cost, edit)| {
                    (base_cost + cost, [&base[..], std::slice::from_ref(edit)].concat())
                })
                .collect()
        };
        let none = (0, Vec::new());
        let rounds = [
            added_to(&none, singles),
            likeliest.map_or(Vec::new(), |base| added_to(&base, singles)),
            granting,
            added_to(&none, last_resort),
        ];
        for round in rounds {
            if self.found.is_empty() {
                self.verify(round);
            }
        }
    }
}
