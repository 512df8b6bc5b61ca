//! Tries edits to the initial state and to the actions, and ranks those that give a plan.
//!
//! Authors build a puzzle to be played. So beside the signs of a slip, a repair is the likelier the
//! more of the world its plan relies on: a short cut leaves the author's locks and keys idle.

use super::Reach;
use super::edit::{Candidate, Edit, edited};
use super::likelihood::Likelihood;
use super::pool::{Pool, sorted};
use super::support::{Usage, usage};
use super::trial::{Effort, Trial, Trials};
use crate::edits::plan_signs;
use crate::ranking::Sign;
use questlab_pddl::Step;
use questlab_pddl::lifted::Model;
use std::collections::HashSet;

const MAX_REPAIRS: usize = 3;
const MAX_FOUND: usize = 40;
/// Once a repair is known, those that cost this much more are not tried: the odds are 400 to 1.
const MAX_SPREAD: f64 = 6.0;
/// In a large world plans differ by many things that say nothing, so those count up to this.
const MAX_IDLE: usize = 5;
/// The quick trials that the causes do not suggest, times the size of the task, stay within this:
/// once for `:init`, and once for the actions.
const MAX_GUESSING: usize = 300_000;
const MAX_THOROUGH_TRIALS: usize = 5_000;
/// So many likely edits get a thorough trial, where a quick one left them undecided.
const SECOND_TRIALS: usize = 3;

pub(super) struct Found {
    pub(super) candidate: Candidate,
    pub(super) plan: Vec<Step>,
}

pub(super) struct Repairer<'r, 'p> {
    model: &'r Model,
    likelihood: &'r Likelihood<'r>,
    max_guesses: usize,
    trials: &'r mut Trials<'p>,
    found: Vec<Found>,
    undecided: Vec<Candidate>,
    /// Whether nothing has been tried yet.
    is_first: bool,
}

impl Found {
    fn cost(&self) -> f64 {
        self.candidate.signs.cost()
    }
}

impl<'r, 'p> Repairer<'r, 'p> {
    pub(super) fn new(
        reach: &Reach<'r>,
        likelihood: &'r Likelihood<'r>,
        trials: &'r mut Trials<'p>,
    ) -> Self {
        Self {
            model: reach.model,
            likelihood,
            max_guesses: MAX_GUESSING / (100 + reach.size + reach.model.init.len()),
            trials,
            found: Vec::new(),
            undecided: Vec::new(),
            is_first: true,
        }
    }

    /// All that were found to work, likeliest first.
    pub(super) fn find(&mut self, pool: &Pool) -> Vec<Found> {
        let likeliest = |candidates: &[Candidate]| {
            candidates[..candidates.len().min(self.max_guesses)].to_vec()
        };
        let in_init = sorted([likeliest(&pool.singles), likeliest(&pool.replacements)].concat());
        for candidate in sorted(
            [
                pool.suggested.clone(),
                likeliest(&in_init),
                likeliest(&pool.in_actions),
            ]
            .concat(),
        ) {
            self.attempt(candidate, Effort::Quick);
        }
        for candidate in std::mem::take(&mut self.undecided)
            .into_iter()
            .take(SECOND_TRIALS)
        {
            if self
                .found
                .iter()
                .all(|known| candidate.signs.cost() < known.cost())
            {
                self.attempt(candidate, Effort::Thorough);
            }
        }

        self.try_thoroughly(pool.suggested.iter().cloned());
        if self.found.is_empty() {
            self.try_thoroughly(sorted([&pool.singles[..], &pool.in_actions].concat()));
        }
        if let Some(base) = pool.suggested.first() {
            let likelihood = self.likelihood;
            let beside = |single: &Candidate| {
                likelihood.candidate([&base.edits[..], &single.edits].concat())
            };
            self.try_thoroughly(
                pool.singles
                    .iter()
                    .filter_map(beside)
                    .filter(|it| !likelihood.grants_goal(it)),
            );
        }
        self.try_thoroughly(pool.last_resort.iter().cloned());
        self.ranked()
    }

    /// Only if no repair is known yet.
    fn try_thoroughly(&mut self, candidates: impl IntoIterator<Item = Candidate>) {
        if !self.found.is_empty() {
            return;
        }
        for candidate in candidates.into_iter().take(MAX_THOROUGH_TRIALS) {
            if self.found.len() == MAX_REPAIRS || self.trials.is_spent {
                return;
            }
            self.attempt(candidate, Effort::Thorough);
        }
    }

    /// Candidates come likeliest first.
    fn attempt(&mut self, candidate: Candidate, effort: Effort) {
        let edits = &candidate.edits;
        let is_touched = |edit: &Edit| edits.iter().any(|other| other.overlaps(edit));
        // More than a known repair is worth a trial only if it is still one slip.
        let is_covered = |known: &Found| {
            known.candidate.edits.iter().all(is_touched)
                && (known.candidate.edits.len() == edits.len()
                    || candidate.signs.has(Sign::FurtherSlip))
        };
        let is_outclassed = |known: &Found| candidate.signs.cost() > known.cost() + MAX_SPREAD;
        if self
            .found
            .iter()
            .any(|known| is_covered(known) || is_outclassed(known))
            || self.found.len() == MAX_FOUND
            || self.trials.is_spent
        {
            return;
        }
        let is_first = std::mem::take(&mut self.is_first);
        let changed = edited(self.model, edits);
        match self.trials.run(&changed, effort) {
            Trial::Solved(plan) => {
                let to_actions: Vec<_> =
                    edits.iter().filter_map(Edit::to_action).cloned().collect();
                let mut found = Found { candidate, plan };
                if !to_actions.is_empty() {
                    found
                        .candidate
                        .signs
                        .extend(&plan_signs(&to_actions, [(&changed, &found.plan[..])]));
                }
                self.found.push(found);
            }
            Trial::Undecided if effort == Effort::Quick => {
                // The likeliest of all should not wait, since the time may run out.
                if is_first {
                    self.attempt(candidate, Effort::Thorough);
                } else {
                    self.undecided.push(candidate);
                }
            }
            _ => {}
        }
    }

    /// Adds the signs that come from comparing the plans.
    fn ranked(&mut self) -> Vec<Found> {
        let mut found = std::mem::take(&mut self.found);
        if found.len() < 2 {
            return found;
        }
        let usage = |it: &Found| {
            usage(
                &edited(self.model, &it.candidate.edits),
                self.model,
                &it.plan,
            )
        };
        let usages: Vec<Usage> = found.iter().map(usage).collect();
        let actions = |it: &Found| {
            it.plan
                .iter()
                .map(|step| &step.action)
                .collect::<HashSet<_>>()
                .len()
        };
        let most_statements = usages.iter().map(|it| it.statements).max().unwrap_or(0);
        let most_in_rules = usages.iter().map(|it| it.in_rules).fold(0.0, f64::max);
        let most_actions = found.iter().map(actions).max().unwrap_or(0);
        let longest = found.iter().map(|it| it.plan.len()).max().unwrap_or(0);
        for (repair, usage) in found.iter_mut().zip(usages) {
            let unused = most_actions - actions(repair);
            let signs = &mut repair.candidate.signs;
            signs.show(
                Sign::IdleStatements,
                (most_statements - usage.statements).min(MAX_IDLE) as f64,
            );
            signs.show(
                Sign::BypassedRules,
                (most_in_rules - usage.in_rules) / most_in_rules.max(1.0),
            );
            signs.show(Sign::UnusedActions, unused.min(MAX_IDLE) as f64);
            signs.show(
                Sign::ShortCut,
                libm::log((longest + 1) as f64 / (repair.plan.len() + 1) as f64),
            );
        }
        found.sort_by(|one, other| one.cost().total_cmp(&other.cost()));
        found
    }

    /// Up to three of those that were found. After the first, repairs of other kinds tell more
    /// than variants of it.
    pub(super) fn choose(&mut self, mut ranked: Vec<Found>) -> Vec<Found> {
        let least = ranked.first().map_or(0.0, Found::cost);
        ranked.retain(|repair| repair.cost() <= least + MAX_SPREAD);
        let mut best: Vec<Found> = Vec::new();
        while best.len() < MAX_REPAIRS && !ranked.is_empty() {
            let is_fresh = |repair: &Found| {
                best.iter()
                    .all(|known| !known.candidate.edits[0].resembles(&repair.candidate.edits[0]))
            };
            let next = ranked.iter().position(is_fresh).unwrap_or(0);
            best.push(ranked.remove(next));
        }
        for repair in &mut best {
            self.tighten(repair);
        }
        best
    }

    /// Brings a value that was only far enough as near to the old one as still gives a plan.
    fn tighten(&mut self, repair: &mut Found) {
        let Candidate { edits, signs } = repair.candidate.clone();
        let [Edit::Value(fluent, value)] = &edits[..] else {
            return;
        };
        let is_known = signs.has(Sign::Unvalued) || signs.has(Sign::UsualValue);
        let mut works = *value;
        let mut fails = self.model.start_value(fluent);
        while !is_known && (works - fails).abs() > 1.0 && !self.trials.is_spent {
            let middle = works.midpoint(fails).round();
            if middle == works || middle == fails {
                break;
            }
            let edits = vec![Edit::Value(fluent.clone(), middle)];
            match self.trials.run(&edited(self.model, &edits), Effort::Quick) {
                Trial::Solved(plan) => {
                    works = middle;
                    repair.candidate.edits = edits;
                    repair.plan = plan;
                }
                _ => fails = middle,
            }
        }
    }
}
