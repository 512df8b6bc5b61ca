//! How likely the dice alone are to strand a player. The manager's stories are a Markov chain.

use super::situation::{Move, Situation};
use crate::{CheckOptions, Library, Status, Stranding};
use indexmap::{IndexMap, IndexSet};
use questlab_pddl::{Diagnostic, Error, tidy};
use questlab_search::nondeterministic::{Row, totals};
use std::collections::VecDeque;

/// Most likely first. `None` if there are too many situations, or a planner's budget leaves one open.
pub(super) fn strandings(
    library: &Library,
    options: &CheckOptions,
) -> Result<Option<Vec<Stranding>>, Error> {
    let task = &library.grounding.task;
    let mut start = Situation::before_start(library);
    start.manager.settle()?;
    // A state of the chain is a situation, with the last outcome that came up.
    let mut states = IndexSet::from([(start.fingerprint(), None)]);
    let mut open = VecDeque::from([start]);
    let mut rows = Vec::new();
    let mut dead_ends = IndexMap::<_, Vec<_>>::new();
    while let Some(mut now) = open.pop_front() {
        if options.cancellation.is_cancelled() {
            return Err(Diagnostic::gave_up("the check was cancelled").into());
        } else if states.len() > options.max_states || now.manager.status == Status::Unknown {
            return Ok(None);
        }
        now.manager.take_events();
        let last = states[rows.len()].1;
        if now.manager.status == Status::DeadEnd
            && let Some(outcome) = last
        {
            dead_ends.entry(outcome).or_default().push(rows.len());
        }
        let mut row = Row {
            ending: f64::from(now.manager.next_step().is_none()),
            ..Row::default()
        };
        for outcome in now
            .manager
            .next_step()
            .into_iter()
            .flat_map(|step| task.outcomes(step))
        {
            let next = now.after(Move::Step(outcome))?;
            let (state, is_new) = states.insert_full((
                next.fingerprint(),
                Some(outcome).filter(|&it| !task.is_certain(it)).or(last),
            ));
            row.next.push((
                state,
                task.probability(outcome)
                    .expect("the library has probabilities"),
            ));
            open.extend(is_new.then_some(next));
        }
        rows.push(row);
    }
    let stranding = |(outcome, states): (_, Vec<usize>)| {
        let mut rows = rows.clone();
        for state in states {
            rows[state].reward = 1.0;
        }
        Some(Stranding {
            outcome: task.operator_name(outcome),
            probability: tidy(totals(&rows)?[0]),
        })
    };
    let mut found: Option<Vec<_>> = dead_ends.into_iter().map(stranding).collect();
    found
        .iter_mut()
        .for_each(|all| all.sort_by(|a, b| b.probability.total_cmp(&a.probability)));
    Ok(found)
}
