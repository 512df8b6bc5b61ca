//! Optimal search that picks its heuristic by measurement.
//!
//! The first heuristic starts alone, which settles an easy task before anything is prepared. Then
//! each gets an A* of its own on the pruned task. Every A* has a bound below which there is no
//! plan, so they can be compared: the one that needed the least work for a bound gets most of the
//! next. Work is counted and not timed, so the same one wins on every machine.

use super::best_first::forward::Forward;
use super::best_first::packing::Packing;
use super::best_first::{self, Searcher};
use super::config::builder::HeuristicBuilder;
use super::{Config, Limit, Limits, Outcome, PartKind, Plan, Report};
use questlab_pddl::Error;
use questlab_task::finite::FiniteTask;
use questlab_task::{OpId, Task};
use std::rc::Rc;

/// About a millisecond.
const TURN: u64 = 500_000;
const HEAD_START: u64 = 6 * TURN;
/// However far behind a search is, it gets this share of the leader's work.
const LEAST_SHARE: f64 = 1.0 / 32.0;
/// One that prepares may yet catch up. It gets a full share until it has prepared this much, about
/// a second, and this share after.
const FAIR_PREPARATION: u64 = 500_000_000;
const LEAST_SHARE_TO_GROW: f64 = 1.0 / 4.0;

struct Member<'c, 't> {
    searcher: Searcher<'c, Forward<'t>>,
    /// Each bound that it has reached, with the effort of searching until then.
    bounds: Vec<(f64, u64)>,
    /// Its effort, counted the dearer the further it was behind.
    charged: f64,
}

impl Member<'_, '_> {
    fn searching(&self) -> u64 {
        self.searcher.effort - self.searcher.preparation
    }

    /// What it took to reach a bound, if it has.
    fn effort_for(&self, bound: f64) -> Option<u64> {
        let first = self.bounds.partition_point(|&(reached, _)| reached < bound);
        self.bounds.get(first).map(|&(_, effort)| effort)
    }

    /// The least work that any search took to get past its bound, over its own so far. If none has,
    /// the same for getting to that bound.
    fn share(&self, all: &[Self]) -> f64 {
        let least = |bound: f64| all.iter().filter_map(|other| other.effort_for(bound)).min();
        let bound = self.searcher.layer;
        let (best, own) = match least(bound.next_up()) {
            Some(best) => (best, self.searching()),
            None => least(bound).zip(self.effort_for(bound)).unwrap_or_default(),
        };
        let floor = match self.searcher.preparation {
            0 => LEAST_SHARE,
            1..FAIR_PREPARATION => 1.0,
            _ => LEAST_SHARE_TO_GROW,
        };
        ((best + TURN) as f64 / (own + TURN) as f64).clamp(floor, 1.0)
    }
}

/// The configuration once for each of its heuristics.
fn members(config: &Config) -> Vec<Config> {
    let mut bare = Config {
        portfolio: false,
        must_be_optimal: true,
        ..config.clone()
    };
    let heuristics: Vec<_> = bare
        .recipes
        .extract_if(.., |it| it.kind() == PartKind::Heuristic)
        .collect();
    let with = |recipe| Config {
        recipes: [&[recipe], &bare.recipes[..]].concat(),
        ..bare.clone()
    };
    heuristics.into_iter().map(with).collect()
}

fn start<'c, 't>(
    config: &'c Config,
    builder: &HeuristicBuilder<'t>,
) -> Result<Option<Member<'c, 't>>, Error> {
    let parts = config.parts_from(builder)?;
    config.check_parts(builder.task, &parts)?;
    let packing = builder
        .finite
        .get()
        .and_then(|finite| Packing::new(builder.task, finite));
    let space = Forward::new(builder.task, config, parts).packed(packing);
    let searcher = best_first::start(space, config, None);
    Ok(searcher.map(|searcher| Member {
        searcher,
        bounds: Vec::new(),
        charged: 0.0,
    }))
}

/// Searches for about as long as the analysis would take, and says whether that settled it.
fn head_start(task: &Task, first: &Config, limits: &Limits) -> Result<(Report, bool), Error> {
    let mut plain = first.clone();
    plain
        .recipes
        .retain(|recipe| recipe.kind() == PartKind::Heuristic);
    let Some(Member { mut searcher, .. }) = start(
        &plain,
        &HeuristicBuilder::new(task, limits, first.unit_costs),
    )?
    else {
        return Ok((Report::new(Outcome::Unsolvable), true));
    };
    let outcome = searcher.run(limits, HEAD_START + FiniteTask::expected_work(task) / 2)?;
    let is_settled = outcome.is_some();
    Ok((
        searcher.report(outcome.unwrap_or(Outcome::GaveUp)),
        is_settled,
    ))
}

/// Takes turns until one search has the answer, or all have ended without.
fn interleave(
    mut searches: Vec<Member<'_, '_>>,
    limits: &Limits,
    mut ended: Report,
) -> Result<Report, Error> {
    let mut limits = limits.clone();
    limits.max_memory = limits.max_memory.map(|most| most / searches.len() as u64);
    let most_expansions = limits.max_expansions;
    while let Some(next) =
        (0..searches.len()).min_by(|&a, &b| searches[a].charged.total_cmp(&searches[b].charged))
    {
        let share = searches[next].share(&searches);
        let others = searches.iter().map(|it| it.searcher.expanded).sum::<u64>()
            - searches[next].searcher.expanded;
        limits.max_expansions = most_expansions.map(|most| most - ended.expanded - others);
        let member = &mut searches[next];
        let before = member.searcher.effort;
        let outcome = member.searcher.run(&limits, before + TURN)?;
        member.charged += (member.searcher.effort - before) as f64 / share;
        if member
            .bounds
            .last()
            .is_none_or(|&(bound, _)| member.searcher.layer > bound)
        {
            member
                .bounds
                .push((member.searcher.layer, member.searching()));
        }
        if let Some(outcome) = outcome {
            let is_final = !matches!(
                outcome,
                Outcome::GaveUp | Outcome::OutOfBudget(Limit::Memory)
            );
            ended = searches.remove(next).searcher.report(outcome).after(&ended);
            if is_final {
                break;
            }
        }
    }
    Ok(searches.iter().fold(ended, |all, other| {
        all.after(&other.searcher.report(Outcome::GaveUp))
    }))
}

pub(crate) fn run(task: &Task, config: &Config, limits: &Limits) -> Result<Report, Error> {
    let members = members(config);
    let (opening, is_settled) = head_start(task, &members[0], limits)?;
    if is_settled {
        return Ok(opening);
    }
    // LM-cut, the mutexes and the stubborn sets all see more of plain operators.
    let cases = task.in_cases();
    let task = cases.as_ref().map_or(task, |(split, _)| split);
    let whole = |op: OpId| {
        cases
            .as_ref()
            .map_or(op, |(_, sources)| sources[op.index()])
    };
    let mut finite = FiniteTask::new(task, || !limits.is_over());
    if finite.is_unsolvable() {
        return Ok(Report::new(Outcome::Unsolvable).after(&opening));
    }
    let sources: Vec<_> = finite
        .operators()
        .iter()
        .map(|operator| whole(operator.source))
        .collect();
    let pruned = finite.restrict(task);
    let mut builder = HeuristicBuilder::new(&pruned, limits, config.unit_costs);
    builder.finite = Rc::new(finite).into();
    let searches = members
        .iter()
        .filter_map(|config| start(config, &builder).transpose());
    let mut report = interleave(searches.collect::<Result<_, _>>()?, limits, opening)?;
    if let Outcome::Solved(Plan { steps, .. }) = &mut report.outcome {
        for step in steps.iter_mut() {
            *step = sources[step.index()];
        }
    }
    Ok(report)
}
