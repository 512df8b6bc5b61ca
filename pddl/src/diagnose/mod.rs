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
use edits::{Edit, FORGOTTEN, GRANTS_GOAL, Likelihood, SECOND_PLACE};

const MAX_REPAIRS: usize = 3;
/// How many likely omissions are tried beside a repair that is already known.
const MAX_SIGNS: usize = 50;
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

/// A repair's cost, its edits and its plan.
type Found = (u32, Vec<Edit>, Vec<String>);

struct Explainer<'m, F> {
    model: &'m Model,
    plan: F,
    is_spent: bool,
    found: Vec<Found>,
}

impl Model {
    /// Explains a task that is proved unsolvable. `plan` decides changed copies of it.
    pub fn explain(
        &self,
        options: &GroundOptions,
        plan: impl FnMut(&Model) -> Trial,
    ) -> Result<Explanation, Error> {
        let reach = Reach::explore(self, options)?;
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
        explainer.find_repairs(&graph, &likelihood);
        // A new door mends almost anything, and says little about the way that the author meant.
        let is_telling = |(cost, edits, _): &&Found| {
            *cost <= FORGOTTEN
                || edits.iter().all(
                    |edit| !matches!(edit, Edit::Fact(fact, true) if likelihood.is_layout(fact)),
                )
        };
        let followed = explainer
            .found
            .iter()
            .find(is_telling)
            .or(explainer.found.first())
            .map_or(&[][..], |(_, edits, _)| edits);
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

    /// Tries sets of edits, which come likeliest first, until so many repairs are known.
    fn verify(
        &mut self,
        candidates: impl IntoIterator<Item = (u32, Vec<Edit>)>,
        spread: u32,
        wanted: usize,
    ) {
        for (cost, edits) in candidates {
            let is_outclassed = self.found.first().is_some_and(|best| cost > best.0 + spread);
            if is_outclassed || self.is_spent || self.found.len() >= wanted.min(MAX_REPAIRS) {
                return;
            }
            let is_touched = |edit: &Edit| edits.iter().any(|other| other.atom() == edit.atom());
            let is_new = !self.found.iter().any(|(_, known, _)| known.iter().all(is_touched));
            if is_new && let Trial::Solved(plan) = self.trial(&self.model.edited(&edits)) {
                self.found.push((cost, edits, plan));
            }
        }
    }

    fn find_repairs(&mut self, graph: &Graph<'_>, likelihood: &Likelihood<'_>) {
        let is_modest = |(cost, edits): &(u32, Vec<Edit>)| {
            *cost < SECOND_PLACE * edits.len() as u32 && *cost < GRANTS_GOAL
        };
        let (modest, drastic): (Vec<_>, Vec<_>) =
            graph.edit_sets(|_| true).into_iter().partition(is_modest);
        self.verify(modest.clone(), 0, 1);
        if self.found.first().is_some_and(|best| best.0 > FORGOTTEN) {
            // A forgotten line may matter only through an order of events, outside the graph.
            let signs =
                likelihood.single_edits().into_iter().take_while(|(cost, _)| *cost <= FORGOTTEN);
            self.verify(signs.take(MAX_SIGNS).map(|(cost, edit)| (cost, vec![edit])), 0, 2);
            self.found.sort_by_key(|found| found.0);
        }
        // Without a clear sign, repairs of different kinds tell more than variants of one.
        for wanted in 2..=MAX_REPAIRS {
            if self.found.first().is_some_and(|best| best.0 > FORGOTTEN) {
                let kind = |edit: &Edit| (edit.atom().0.symbol, edit.atom().1);
                let used: Vec<_> =
                    self.found.iter().flat_map(|(_, edits, _)| edits).map(kind).collect();
                self.verify(
                    graph
                        .edit_sets(|edit| !used.contains(&kind(edit)))
                        .into_iter()
                        .filter(is_modest),
                    SECOND_PLACE,
                    wanted,
                );
            }
        }
        self.verify(modest.clone(), MAX_SPREAD, MAX_REPAIRS);
        if self.found.is_empty() {
            self.try_single_edits(modest.first(), drastic, likelihood);
        }
        self.found.sort_by_key(|found| found.0);
    }

    /// For when an order of events stands in the way, which the graph does not see.
    fn try_single_edits(
        &mut self,
        likeliest: Option<&(u32, Vec<Edit>)>,
        drastic: Vec<(u32, Vec<Edit>)>,
        likelihood: &Likelihood<'_>,
    ) {
        let singles = likelihood.single_edits();
        let (modest, last_resort) =
            singles.split_at(singles.partition_point(|(cost, _)| *cost < SECOND_PLACE));
        let added_to = |(base_cost, base): &(u32, Vec<Edit>), singles: &[(u32, Edit)]| -> Vec<_> {
            singles
                .iter()
                .map(|(cost, edit)| {
                    (base_cost + cost, [&base[..], std::slice::from_ref(edit)].concat())
                })
                .collect()
        };
        let mut drastic = [drastic, added_to(&(0, Vec::new()), last_resort)].concat();
        drastic.sort_by_key(|&(cost, _)| cost);
        for round in [
            added_to(&(0, Vec::new()), modest),
            likeliest.map_or(Vec::new(), |base| added_to(base, modest)),
            drastic,
        ] {
            if self.found.is_empty() {
                self.verify(round, MAX_SPREAD, MAX_REPAIRS);
            }
        }
    }
}
