//! The steps of an explanation, in their order.

use super::causes::Graph;
use super::constraints::blame_constraints;
use super::edit::{Candidate, Edit, as_repair};
use super::facts::is_clear;
use super::likelihood::Likelihood;
use super::need::Need;
use super::pool::Pool;
use super::reach::Reach;
use super::repairs::Repairer;
use super::report::{Cause, Explanation, Repair};
use super::trial::{Effort, Trial, Trials};
use crate::ranking::Signs;
use questlab_pddl::Error;
use questlab_pddl::lifted::Model;
use questlab_task::GroundOptions;

/// Explains a task that is proved unsolvable. `plan` decides changed copies of it. It is told how
/// hard to try, so that more repairs fit in the time.
pub fn explain(
    model: &Model,
    options: &GroundOptions,
    mut plan: impl FnMut(&Model, Effort) -> Trial,
) -> Result<Explanation, Error> {
    let mut trials = Trials::new(&mut plan);
    if model.constraints.is_empty() {
        explain_by_conditions(model, options, &mut trials)
    } else {
        explain_constrained(model, options, &mut trials)
    }
}

/// What an explanation chooses among, each with its signs. Their weights are fitted to these.
pub struct Survey {
    /// The edits that it considers, without plans.
    pub considered: Vec<(Repair, Signs)>,
    /// Those that it tried and found to work.
    pub working: Vec<(Repair, Signs)>,
}

/// Goes through the steps of [`explain`], and keeps all the repairs.
pub fn survey(
    model: &Model,
    options: &GroundOptions,
    mut plan: impl FnMut(&Model, Effort) -> Trial,
) -> Result<Survey, Error> {
    let reach = Reach::explore(model, options)?;
    let goals = reach.goal_parts();
    let unreachable: Vec<_> = goals
        .iter()
        .filter(|goal| !reach.can(goal))
        .cloned()
        .collect();
    let likelihood = Likelihood::new(&reach, &goals);
    let graph = Graph::new(&reach, &unreachable, &likelihood);
    let pool = Pool::new(&graph, &likelihood, options);
    let found = Repairer::new(&reach, &likelihood, &mut Trials::new(&mut plan)).find(&pool);
    let describe = |candidate: Candidate, plan: &[_]| {
        (as_repair(model, &candidate.edits, plan), candidate.signs)
    };
    let considered = [
        pool.suggested,
        pool.singles,
        pool.replacements,
        pool.in_actions,
    ]
    .into_iter()
    .flatten();
    Ok(Survey {
        considered: considered
            .map(|candidate| describe(candidate, &[]))
            .collect(),
        working: found
            .into_iter()
            .map(|it| describe(it.candidate, &it.plan))
            .collect(),
    })
}

/// The invariant that two goals contradict, as a cause.
fn exclusion(
    model: &Model,
    conflicting: &[Need<'_>],
    likelihood: &Likelihood<'_>,
) -> Option<Cause> {
    let [one, other] = conflicting else {
        return None;
    };
    let facts = one
        .atom()
        .zip(other.atom())
        .filter(|_| one.wanted && other.wanted)?;
    let group = likelihood.actions.invariants.kept().find_map(|invariant| {
        let key = invariant
            .key(&facts.0)
            .filter(|key| invariant.key(&facts.1).as_ref() == Some(key))?;
        Some(invariant.group_text(model, &key))
    })?;
    let reason = format!(
        "excludes {}: every action keeps to at most one of {group}",
        other.text(model)
    );
    Some(one.cause(model, 0, reason))
}

fn explain_by_conditions(
    model: &Model,
    options: &GroundOptions,
    trials: &mut Trials<'_>,
) -> Result<Explanation, Error> {
    let reach = Reach::explore(model, options)?;
    let goals = reach.goal_parts();
    let (mut unreachable, mut conflicting): (Vec<_>, Vec<_>) =
        goals.iter().cloned().partition(|goal| !reach.can(goal));
    let mut is_minimal = true;
    if unreachable.is_empty() {
        is_minimal = trials.shrink(model, &mut conflicting);
        if conflicting.len() == 1 {
            unreachable.append(&mut conflicting);
        }
    } else {
        conflicting.clear();
    }

    let likelihood = Likelihood::new(&reach, &goals);
    let graph = Graph::new(&reach, &unreachable, &likelihood);
    let mut repairer = Repairer::new(&reach, &likelihood, trials);
    let found = repairer.find(&Pool::new(&graph, &likelihood, options));
    let found = repairer.choose(found);
    // A new door mends almost anything, and says little about the way that the author meant.
    let is_door =
        |edit: &Edit| matches!(edit, Edit::Fact(fact, true) if likelihood.facts.is_layout(fact));
    let mut repairs = found.iter().map(|repair| &repair.candidate);
    let is_plain = |repair: &&Candidate| !repair.edits.iter().any(is_door);
    let followed = match repairs.next() {
        // The chain ends in `:init`, so it passes over edits to actions.
        Some(first) if first.edits[0].to_action().is_some() => repairs
            .find(|it| it.edits[0].to_action().is_none())
            .filter(is_plain),
        first => first.filter(|it| is_clear(&it.signs) || is_plain(it)),
    };
    let followed = followed.map_or(&[][..], |repair| &repair.edits);
    let texts = |needs: &[Need<'_>]| needs.iter().map(|need| need.text(model)).collect();
    let (mut causes, on_chain) = graph.causes(followed);
    let depth = causes.last().map_or(0, |last| last.depth + 1);
    causes.extend(followed.iter().filter_map(|edit| match edit {
        Edit::Value(fluent, _) if !on_chain.contains(fluent) => reach.lack_of(fluent, depth),
        _ => None,
    }));
    causes.extend(exclusion(model, &conflicting, &likelihood));
    Ok(Explanation {
        failed_task: None,
        unreachable_goals: texts(&unreachable),
        conflicting_goals: texts(&conflicting),
        causes,
        repairs: found
            .iter()
            .map(|repair| as_repair(model, &repair.candidate.edits, &repair.plan))
            .collect(),
        complete: is_minimal && !trials.is_spent,
    })
}

fn explain_constrained(
    model: &Model,
    options: &GroundOptions,
    trials: &mut Trials<'_>,
) -> Result<Explanation, Error> {
    let mut free = model.clone();
    free.constraints.clear();
    let why = match trials.run(&free, Effort::Thorough) {
        Trial::Unsolvable => explain_by_conditions(&free, options, trials)?,
        trial => {
            let blame = blame_constraints(model, trials);
            Explanation {
                complete: blame.complete && trial.is_decided(),
                ..blame
            }
        }
    };
    let Explanation {
        repairs, complete, ..
    } = explain_by_conditions(model, options, trials)?;
    Ok(Explanation {
        repairs,
        complete: complete && why.complete,
        ..why
    })
}
