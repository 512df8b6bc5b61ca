//! Plans that differ much, within a bound on their cost.

use super::top_k::{Alternatives, TopK};
use crate::planner::{Config, Limit, Limits, Outcome, Plan, shorten, solve};
use questlab_pddl::{Error, tidy};
use questlab_task::{OpId, Task};
use std::collections::BTreeSet;

/// The candidates for each plan that is wanted: among the cheapest, and from searches that avoid the known steps.
const CHEAPEST_PER_PLAN: usize = 100;
const DETOURS_PER_PLAN: usize = 6;
/// The work for those cheapest, and for each such search.
const CHEAPEST_WORK: u64 = 200_000_000;
const DETOUR_WORK: u64 = 50_000_000;
const DETOUR_SEARCH: &str = "lazy-astar,ff,preferred,weight=2";

/// The share of the steps of two plans that only one of them has.
pub fn distance(one: &[OpId], other: &[OpId]) -> f64 {
    let [one, other] = [one, other].map(BTreeSet::from_iter);
    one.symmetric_difference(&other).count() as f64 / one.union(&other).count().max(1) as f64
}

/// Adds to the chosen plans, each time the one that is furthest from all so far. The first is the first candidate.
fn add_furthest(chosen: &mut Vec<Plan>, mut candidates: Vec<Plan>, count: usize) {
    let mut nearest = vec![f64::INFINITY; candidates.len()];
    let mut compared = 0;
    while chosen.len() < count && !candidates.is_empty() {
        for known in &chosen[compared..] {
            for (nearest, plan) in nearest.iter_mut().zip(&candidates) {
                *nearest = nearest.min(distance(&known.steps, &plan.steps));
            }
        }
        compared = chosen.len();
        let furthest = (0..nearest.len())
            .rev()
            .max_by(|&a, &b| nearest[a].total_cmp(&nearest[b]))
            .expect("there is one");
        nearest.remove(furthest);
        chosen.push(candidates.remove(furthest));
    }
}

/// So many of the candidates, cheapest first. Padding makes a plan differ too, so a padded one is a last resort.
pub fn most_different(
    mut candidates: Vec<Plan>,
    count: usize,
    mut is_padded: impl FnMut(&Plan) -> bool,
) -> Vec<Plan> {
    candidates.sort_by(|one, other| one.cost.total_cmp(&other.cost));
    let mut seen = BTreeSet::new();
    candidates.retain(|plan| {
        let mut steps = plan.steps.clone();
        steps.sort_unstable();
        seen.insert(steps)
    });
    let (padded, tight) = candidates.into_iter().partition(|plan| is_padded(plan));
    let mut chosen = Vec::new();
    add_furthest(&mut chosen, tight, count);
    add_furthest(&mut chosen, padded, count);
    chosen.sort_by(|one, other| one.cost.total_cmp(&other.cost));
    chosen
}

/// Plans from searches in which each step that an earlier plan has costs more.
fn detours(
    task: &Task,
    best: &Plan,
    ceiling: f64,
    tries: usize,
    limits: &Limits,
) -> Result<Vec<Plan>, Error> {
    let config: Config = DETOUR_SEARCH.parse()?;
    let mut limits = limits.clone();
    limits.max_work = Some(DETOUR_WORK);
    let mut uses = vec![0.0; task.operators().len()];
    let mut found = Vec::new();
    let mut last = best.steps.clone();
    let mut toll = (best.cost / best.steps.len().max(1) as f64).max(1.0);
    for _ in 0..tries {
        last.drain(..).for_each(|op| uses[op.index()] += 1.0);
        let tolled = task.with_costs(|op| task.operator(op).least_cost() + toll * uses[op.index()]);
        let Outcome::Solved(plan) = solve(&tolled, &config, &limits)?.outcome else {
            break;
        };
        let plan = shorten(
            task,
            Plan {
                cost: task.replay(&plan.steps).1,
                steps: plan.steps,
            },
        );
        if plan.cost <= ceiling {
            last.clone_from(&plan.steps);
            found.push(plan);
        } else {
            toll /= 2.0;
        }
    }
    Ok(found)
}

/// Whether a plan costs more than the cheapest, and has steps that it can do without.
fn is_padded(task: &Task, plan: &Plan, least_cost: f64) -> bool {
    plan.cost > least_cost && shorten(task, plan.clone()).steps.len() < plan.steps.len()
}

/// Of plans that start with a cheapest, those that are not merely another with needless steps.
pub fn without_padding(task: &Task, mut plans: Vec<Plan>) -> Vec<Plan> {
    let least_cost = plans.first().map_or(0.0, |it| it.cost);
    plans.retain(|plan| !is_padded(task, plan, least_cost));
    plans
}

impl TopK {
    /// The ratio of costs for plans that are to differ, unless the caller has another.
    pub const DIVERSE_RATIO: f64 = 1.5;

    /// The cheapest plans from which to choose these.
    pub fn candidates(self) -> Self {
        Self {
            count: self.count.saturating_mul(CHEAPEST_PER_PLAN),
            counts_reorderings: false,
            ..self
        }
    }
}

/// A cheapest plan, and others within the ratio that differ much from it and from each other.
pub fn diverse(task: &Task, wanted: TopK, limits: &Limits) -> Result<Alternatives, Error> {
    let mut needed = wanted.plans(task, limits, |_| {})?;
    let Some(best) = needed
        .plans
        .first()
        .cloned()
        .filter(|_| needed.stopped_by.is_none())
    else {
        return Ok(needed);
    };
    let mut brief = limits.clone();
    brief.max_work = Some(CHEAPEST_WORK);
    let cheapest = wanted.candidates().plans(task, &brief, |_| {})?;
    let tries = wanted.count.saturating_mul(DETOURS_PER_PLAN);
    needed.plans.extend(cheapest.plans);
    needed.plans.extend(detours(
        task,
        &best,
        tidy(best.cost * wanted.cost_ratio),
        tries,
        limits,
    )?);
    let is_padded = |plan: &Plan| is_padded(task, plan, best.cost);
    let stopped_by = limits
        .check(0)
        .err()
        .or(cheapest.stopped_by.filter(|&it| it != Limit::Work));
    Ok(Alternatives {
        plans: most_different(needed.plans, wanted.count, is_padded),
        stopped_by,
    })
}
