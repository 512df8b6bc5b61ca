//! Several forward searches on one thread, which take turns. Work is counted and not timed, so the
//! same one wins on every machine.
//!
//! The *main* searches get equal work. If they go on for long, *reserves* join them and together get as
//! much. Those search the task without the operators that h2 rules out, which can remove most dead ends.

use crate::planner::best_first::Searcher;
use crate::planner::best_first::forward::Forward;
use crate::planner::{Config, Limit, Limits, Outcome, Report, best_first};
use questlab_pddl::Error;
use questlab_task::finite::FiniteTask;
use questlab_task::{OpId, Task};
use std::cell::OnceCell;

/// About a millisecond.
const TURN: u64 = 200_000;
/// The first search has this long to itself, which is enough for an easy task.
const HEAD_START: u64 = 20 * TURN;
/// The reserves wait for this much, and longer where h2 will take long.
const RESERVES_WAIT: u64 = 750 * TURN;

struct Pruned {
    task: Task,
    /// For each of its operators, that of the whole task.
    sources: Vec<OpId>,
}

impl Pruned {
    /// `None` if h2 proves that there is no plan.
    fn new(task: &Task, limits: &Limits) -> Option<Self> {
        let mut finite = FiniteTask::new(task, || !limits.is_over());
        let sources = finite
            .operators()
            .iter()
            .map(|operator| operator.source)
            .collect();
        (!finite.is_unsolvable()).then(|| Self {
            task: finite.restrict(task),
            sources,
        })
    }
}

#[derive(Clone, Copy)]
enum Role<'t> {
    First,
    Main,
    Reserve(&'t Pruned),
}

struct Member<'c, 't> {
    searcher: Searcher<'c, Forward<'t>>,
    role: Role<'t>,
}

/// `None` if the task is plainly unsolvable.
fn start<'c, 't: 'c>(
    task: &'t Task,
    config: &'c Config,
    limits: &Limits,
) -> Result<Option<Searcher<'c, Forward<'t>>>, Error> {
    let mut parts = config.parts(task, limits)?;
    let own_list = parts.open_list.take();
    Ok(best_first::start(
        Forward::new(task, config, parts),
        config,
        own_list,
    ))
}

/// The searches share the limits. The first plan or proof ends them all.
pub(crate) fn take_turns(
    task: &Task,
    main: &[&Config],
    reserves: &[Config],
    limits: &Limits,
) -> Result<Report, Error> {
    // Expansions cannot be shared out among searches that may never start.
    let reserves = if limits.max_expansions.is_some() && !main.is_empty() {
        &[]
    } else {
        reserves
    };
    let shares = if main.is_empty() {
        reserves.len()
    } else {
        main.len()
    } as u64;
    let most_work = limits.max_work.unwrap_or(u64::MAX);
    let most_bytes = limits
        .max_memory
        .into_iter()
        .chain(limits.crowded_memory)
        .min()
        .unwrap_or(u64::MAX);
    let mut limits = limits.clone();
    limits.max_expansions = limits.max_expansions.map(|most| most.div_ceil(shares));
    limits.max_work = limits.max_work.map(|most| most / shares);
    let wait = if main.is_empty() {
        0
    } else {
        RESERVES_WAIT + FiniteTask::expected_work(task) / 3
    };

    let pruned = OnceCell::new();
    let mut unstarted_main = main.iter().enumerate();
    let mut unstarted_reserves = reserves.iter();
    let mut members: Vec<Member<'_, '_>> = Vec::new();
    let mut ended = Report::new(Outcome::GaveUp);
    let mut ended_work = 0;
    let mut effort = 0;
    let mut next = 0;
    let answer = loop {
        // A search is set up only when its first turn comes.
        if next == members.len() {
            let (own, config, role) = if let Some((position, &config)) = unstarted_main.next() {
                (
                    task,
                    config,
                    if position == 0 {
                        Role::First
                    } else {
                        Role::Main
                    },
                )
            } else if (effort >= wait
                || members.is_empty() && ended.outcome != Outcome::OutOfBudget(Limit::Work))
                && let Some(config) = unstarted_reserves.next()
            {
                let Some(pruned) = pruned.get_or_init(|| Pruned::new(task, &limits)) else {
                    break Outcome::Unsolvable;
                };
                (&pruned.task, config, Role::Reserve(pruned))
            } else if members.is_empty() {
                return Ok(ended);
            } else {
                effort += TURN;
                next = 0;
                continue;
            };
            let Some(searcher) = start(own, config, &limits)? else {
                break Outcome::Unsolvable;
            };
            members.push(Member { searcher, role });
        }
        let Member { searcher, role } = &mut members[next];
        let pause_at = TURN
            + match role {
                Role::First => effort + HEAD_START,
                Role::Main => effort,
                Role::Reserve(_) => effort.saturating_sub(wait) * shares / reserves.len() as u64,
            };
        let mut outcome = searcher.run(&limits, pause_at)?;
        let bytes = |member: &Member<'_, '_>| member.searcher.bytes() as u64;
        if outcome.is_none()
            && ended_work + members.iter().map(|it| it.searcher.effort).sum::<u64>() >= most_work
            && !reserves.is_empty()
        {
            break Outcome::OutOfBudget(Limit::Work);
        } else if outcome.is_none()
            && members.len() > 1
            && members.iter().map(bytes).fold(0, u64::saturating_add) >= most_bytes
        {
            // The largest makes room for the others.
            let is_largest = members
                .iter()
                .all(|other| bytes(other) <= bytes(&members[next]));
            outcome = is_largest.then_some(Outcome::OutOfBudget(Limit::Memory));
        }
        match outcome {
            None => next += 1,
            Some(
                own @ (Outcome::GaveUp
                | Outcome::OutOfBudget(Limit::Memory | Limit::Expansions | Limit::Work)),
            ) => {
                let searcher = members.remove(next).searcher;
                ended_work += searcher.effort;
                ended = searcher.report(own).after(&ended);
            }
            Some(mut answer) => {
                if let (Outcome::Solved(plan), Role::Reserve(pruned)) =
                    (&mut answer, members[next].role)
                {
                    for step in &mut plan.steps {
                        *step = pruned.sources[step.index()];
                    }
                }
                ended = members.remove(next).searcher.report(answer).after(&ended);
                break ended.outcome.clone();
            }
        }
    };
    ended.outcome = answer;
    Ok(members.iter().fold(ended, |all, other| {
        all.after(&other.searcher.report(Outcome::GaveUp))
    }))
}
