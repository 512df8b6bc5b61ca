//! Several forward searches on one thread, which take turns of equal work. Work is counted and not
//! timed, so the same one wins on every machine.

use crate::planner::best_first::forward::Forward;
use crate::planner::{Config, Limit, Limits, Outcome, Report, best_first};
use questlab_pddl::Error;
use questlab_task::Task;

/// About a millisecond.
const TURN: u64 = 200_000;
/// The first search has this long to itself, which is enough for an easy task.
const HEAD_START: u64 = 20 * TURN;

/// The searches share the limits. The first plan or proof ends them all.
pub(crate) fn take_turns(
    task: &Task,
    configs: &[&Config],
    limits: &Limits,
) -> Result<Report, Error> {
    let count = configs.len() as u64;
    let mut limits = limits.clone();
    limits.max_expansions = limits.max_expansions.map(|most| most.div_ceil(count));
    limits.max_work = limits.max_work.map(|most| most / count);
    limits.max_memory = limits.max_memory.map(|most| most / count);
    // A search is set up only when its first turn comes.
    let mut waiting: Vec<_> = configs
        .iter()
        .enumerate()
        .map(|(position, &config)| (position == 0, config, None))
        .collect();
    let mut ended = Report::new(Outcome::GaveUp);
    let mut effort = 0;
    while !waiting.is_empty() {
        effort += TURN;
        let mut round = std::mem::take(&mut waiting).into_iter();
        while let Some((is_first, config, mut searcher)) = round.next() {
            if searcher.is_none() {
                let mut parts = config.parts(task, &limits)?;
                let own_list = parts.open_list.take();
                searcher = best_first::start(Forward::new(task, config, parts), config, own_list);
            }
            let Some(mut searcher) = searcher else {
                return Ok(Report::new(Outcome::Unsolvable));
            };
            match searcher.run(&limits, effort + if is_first { HEAD_START } else { 0 })? {
                None => waiting.push((is_first, config, Some(searcher))),
                Some(
                    own @ (Outcome::GaveUp
                    | Outcome::OutOfBudget(Limit::Memory | Limit::Expansions | Limit::Work)),
                ) => {
                    ended = searcher.report(own).after(&ended);
                }
                Some(outcome) => {
                    let others = waiting.into_iter().chain(round).filter_map(|(_, _, it)| it);
                    let report = searcher.report(outcome).after(&ended);
                    return Ok(others.fold(report, |all, other| {
                        all.after(&other.report(Outcome::GaveUp))
                    }));
                }
            }
        }
    }
    Ok(ended)
}
