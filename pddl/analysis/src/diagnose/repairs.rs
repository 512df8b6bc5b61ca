//! Tries edits to the initial state, and ranks those that give a plan.
//!
//! Authors build a puzzle to be played. So beside the signs of a slip, a repair is the likelier the
//! more of the world its plan relies on: a short cut leaves the author's locks and keys idle.

use super::causes::Graph;
use super::edit::{Edit, edited};
use super::likelihood::{FORGOTTEN, GRANTS_GOAL, Likelihood, SECOND_PLACE};
use super::support::{Usage, usage};
use super::trial::{Effort, Trial, Trials};
use super::values::KNOWN_VALUE;
use super::{Need, Reach};
use questlab_pddl::lifted::Model;

const MAX_REPAIRS: usize = 3;
/// Once a repair is known, those that cost this much more are not tried. After one with the
/// clearest of signs, far fewer are.
const MAX_SPREAD: u32 = 12;
const CLEAREST: u32 = 3;
/// What a repair's rank loses for each initial fact or value that its plan leaves idle.
const IDLE_COST: f64 = 3.0;
/// In a large world plans differ by many facts that say nothing, so idleness counts up to this.
const MAX_IDLE_COST: f64 = 15.0;
/// What it loses if its plan rests on no rule at all, where another's does.
const BYPASS_COST: f64 = 10.0;
/// What a value's edit gains if the chain of causes ends at it.
const ON_CHAIN: u32 = 4;
/// The quick trials that the causes do not suggest, times the size of the task, stay within this.
const MAX_GUESSING: usize = 300_000;
const MAX_THOROUGH_TRIALS: usize = 5_000;

/// Edits that go together, with what they cost.
type Candidate = (u32, Vec<Edit>);

pub(super) struct Found {
    pub(super) cost: u32,
    pub(super) edits: Vec<Edit>,
    pub(super) plan: Vec<questlab_pddl::Step>,
}

pub(super) struct Repairer<'r, 'p> {
    model: &'r Model,
    max_guesses: usize,
    trials: &'r mut Trials<'p>,
    found: Vec<Found>,
}

fn is_modest((cost, edits): &Candidate) -> bool {
    *cost < SECOND_PLACE * edits.len() as u32 && *cost < GRANTS_GOAL
}

impl<'r, 'p> Repairer<'r, 'p> {
    pub(super) fn new(reach: &Reach<'r>, trials: &'r mut Trials<'p>) -> Self {
        let max_guesses = MAX_GUESSING / (100 + reach.size + reach.model.init.len());
        Self {
            model: reach.model,
            max_guesses,
            trials,
            found: Vec::new(),
        }
    }

    /// Up to three, likeliest first.
    pub(super) fn repairs(
        mut self,
        graph: &Graph<'_, '_>,
        likelihood: &Likelihood<'_>,
        goals: &[Need<'_>],
    ) -> Vec<Found> {
        let on_chain = graph.causes(&[]).1;
        let discounted = |(cost, edits): Candidate| match &edits[..] {
            [Edit::Value(fluent, _)]
                if on_chain.contains(fluent) && cost > KNOWN_VALUE + ON_CHAIN =>
            {
                (cost - ON_CHAIN, edits)
            }
            _ => (cost, edits),
        };
        let (suggested, drastic): (Vec<_>, Vec<_>) = graph
            .edit_sets()
            .into_iter()
            .map(discounted)
            .partition(is_modest);
        let singles = likelihood
            .single_edits()
            .into_iter()
            .map(|(cost, edit)| discounted((cost, vec![edit])));
        let (mut singles, last_resort): (Vec<_>, Vec<_>) = singles.partition(is_modest);
        singles.sort_by_key(|candidate| candidate.0);

        // An order of events may stand in the way, which the graph does not see.
        let replacements = likelihood
            .replacements(goals)
            .into_iter()
            .filter(|candidate| candidate.0 < SECOND_PLACE);
        self.try_quickly(&suggested, singles.iter().cloned().chain(replacements));

        let beside_likeliest = suggested.first().map(|(base_cost, base)| {
            singles
                .iter()
                .map(|(cost, edits)| (base_cost + cost, [&base[..], edits].concat()))
                .collect()
        });
        let mut drastic = [drastic, last_resort].concat();
        drastic.sort_by_key(|candidate| candidate.0);
        for round in [
            suggested,
            singles,
            beside_likeliest.unwrap_or_default(),
            drastic,
        ] {
            if self.found.is_empty() {
                for candidate in round.into_iter().take(MAX_THOROUGH_TRIALS) {
                    if self.found.len() < MAX_REPAIRS {
                        self.attempt(candidate, Effort::Thorough);
                    }
                }
            }
        }
        let mut best = self.ranked();
        for repair in &mut best {
            self.tighten(repair);
            self.drop_mistyped(repair, likelihood);
        }
        best
    }

    /// Tries all that the causes suggest, and as many guesses as the budget allows.
    fn try_quickly(&mut self, suggested: &[Candidate], guesses: impl Iterator<Item = Candidate>) {
        let mut guesses: Vec<_> = guesses
            .filter(|guess| !suggested.iter().any(|known| known.1 == guess.1))
            .collect();
        guesses.sort_by_key(|guess| guess.0);
        guesses.truncate(self.max_guesses);
        let mut all = [suggested, &guesses].concat();
        all.sort_by_key(|candidate| candidate.0);
        for candidate in all {
            self.attempt(candidate, Effort::Quick);
        }
    }

    /// Candidates come cheapest first.
    fn attempt(&mut self, (cost, edits): Candidate, effort: Effort) {
        let is_touched = |edit: &Edit| edits.iter().any(|other| other.atom() == edit.atom());
        let is_known = self
            .found
            .iter()
            .any(|known| known.edits.iter().all(is_touched));
        let most = |best: &Found| {
            if best.cost <= CLEAREST {
                2 * CLEAREST
            } else {
                best.cost + MAX_SPREAD
            }
        };
        let is_outclassed = self.found.first().is_some_and(|best| cost > most(best));
        if !is_known
            && !is_outclassed
            && !self.trials.is_spent
            && let Trial::Solved(plan) = self.trials.run(&edited(self.model, &edits), effort)
        {
            self.found.push(Found { cost, edits, plan });
        }
    }

    fn ranked(&mut self) -> Vec<Found> {
        let is_contested = self.found.len() > 1;
        let usage = |repair: &Found| {
            if is_contested {
                usage(&edited(self.model, &repair.edits), self.model, &repair.plan)
            } else {
                Usage::default()
            }
        };
        let usages: Vec<_> = self.found.iter().map(usage).collect();
        let most_statements = usages
            .iter()
            .map(|usage| usage.statements)
            .max()
            .unwrap_or(0);
        let most_in_rules = usages
            .iter()
            .map(|usage| usage.in_rules)
            .fold(f64::MIN_POSITIVE, f64::max);
        let rank = |(repair, usage): (Found, Usage)| {
            let idle = (IDLE_COST * (most_statements - usage.statements) as f64).min(MAX_IDLE_COST);
            let bypassed = 1.0 - usage.in_rules / most_in_rules;
            (
                f64::from(repair.cost) + idle + BYPASS_COST * bypassed,
                repair,
            )
        };
        let mut ranked: Vec<_> = std::mem::take(&mut self.found)
            .into_iter()
            .zip(usages)
            .map(rank)
            .collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let first_rank = ranked.first().map_or(0.0, |(rank, _)| *rank);
        ranked.retain(|(rank, _)| *rank <= first_rank + f64::from(MAX_SPREAD));
        // After the first, repairs of other kinds tell more than variants of it, unless it has a clear sign.
        let mut best: Vec<Found> = Vec::new();
        while best.len() < MAX_REPAIRS && !ranked.is_empty() {
            let kind = |repair: &Found| (repair.edits[0].atom().0.symbol, repair.edits[0].atom().1);
            let is_fresh =
                |(_, repair): &(f64, Found)| best.iter().all(|known| kind(known) != kind(repair));
            let next = ranked
                .iter()
                .position(is_fresh)
                .filter(|_| best.first().is_some_and(|first| first.cost > FORGOTTEN));
            best.push(ranked.remove(next.unwrap_or(0)).1);
        }
        best
    }

    /// Takes out the fact that an added one was evidently meant to be.
    fn drop_mistyped(&mut self, repair: &mut Found, likelihood: &Likelihood<'_>) {
        let [added @ Edit::Fact(fact, true)] = &repair.edits[..] else {
            return;
        };
        let Some(old) = likelihood.mistyped_form(fact) else {
            return;
        };
        let edits = vec![added.clone(), Edit::Fact(old.clone(), false)];
        if let Trial::Solved(plan) = self.trials.run(&edited(self.model, &edits), Effort::Quick) {
            *repair = Found {
                cost: repair.cost,
                edits,
                plan,
            };
        }
    }

    /// Brings a value that was only far enough as near to the old one as still gives a plan.
    fn tighten(&mut self, repair: &mut Found) {
        let [Edit::Value(fluent, value)] = &repair.edits[..] else {
            return;
        };
        let fluent = fluent.clone();
        let mut works = *value;
        let mut fails = self.model.start_value(&fluent);
        while repair.cost > KNOWN_VALUE && (works - fails).abs() > 1.0 && !self.trials.is_spent {
            let middle = works.midpoint(fails).round();
            if middle == works || middle == fails {
                break;
            }
            let edits = vec![Edit::Value(fluent.clone(), middle)];
            match self.trials.run(&edited(self.model, &edits), Effort::Quick) {
                Trial::Solved(plan) => {
                    works = middle;
                    *repair = Found {
                        cost: repair.cost,
                        edits,
                        plan,
                    };
                }
                _ => fails = middle,
            }
        }
    }
}
