//! Several forward searches on one thread, which take turns of equal work. Work is counted and not
//! timed, so the same one wins on every machine.

use super::forward::Forward;
use super::{Config, Limit, Limits, Outcome, Report, best_first, heuristics};
use questlab_pddl::{Error, Task};

/// About a millisecond.
const TURN: u64 = 200_000;
/// The first search has this long to itself, which is enough for an easy task.
const HEAD_START: u64 = 20 * TURN;

/// The searches share the limits. The first plan or proof ends them all.
pub(super) fn take_turns(
    task: &Task,
    configs: &[&Config],
    limits: &Limits,
) -> Result<Report, Error> {
    let count = configs.len() as u64;
    let mut limits = limits.clone();
    limits.max_expansions = limits.max_expansions.map(|most| most.div_ceil(count));
    limits.max_memory = limits.max_memory.map(|most| most / count);
    // A search is set up only when its first turn comes.
    let mut waiting: Vec<_> = configs
        .iter()
        .enumerate()
        .map(|(position, &config)| (position == 0, config, None))
        .collect();
    let mut report = Report::new(Outcome::GaveUp, 0);
    let mut effort = 0;
    while !waiting.is_empty() {
        effort += TURN;
        for (is_first, config, searcher) in std::mem::take(&mut waiting) {
            let start = || {
                best_first::start(
                    Forward::new(task, config, heuristics::build(task, config)),
                    config,
                )
            };
            let Some(mut searcher) = searcher.or_else(start) else {
                return Ok(Report { outcome: Outcome::Unsolvable, ..report });
            };
            let before = searcher.expanded;
            let outcome = searcher.run(&limits, effort + if is_first { HEAD_START } else { 0 })?;
            report.expanded += searcher.expanded - before;
            match outcome {
                None => waiting.push((is_first, config, Some(searcher))),
                Some(
                    own @ (Outcome::GaveUp
                    | Outcome::OutOfBudget(Limit::Memory | Limit::Expansions)),
                ) => report.outcome = own,
                Some(outcome) => return Ok(Report { outcome, ..report }),
            }
        }
    }
    Ok(report)
}
