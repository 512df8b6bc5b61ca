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
use questlab_pddl::lifted::Model;
use questlab_pddl::{Error, PlanText};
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
    let unreachable = out_of_reach(&reach, &goals);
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

fn out_of_reach<'m>(reach: &Reach<'m>, goals: &[Need<'m>]) -> Vec<Need<'m>> {
    let lost = goals.iter().filter(|goal| !reach.can(goal));
    lost.cloned().collect()
}

/// Where the way to one of two goals is a point of no return, the chain of causes for the other from there.
fn after_either(
    model: &Model,
    conflicting: &[Need<'_>],
    followed: &[Edit],
    options: &GroundOptions,
    trials: &mut Trials<'_>,
) -> Option<Vec<Cause>> {
    let [one, other] = conflicting else {
        return None;
    };
    [(one, other), (other, one)]
        .into_iter()
        .find_map(|(first, second)| {
            let mut alone = model.clone();
            alone.goal = vec![first.closed()];
            let Trial::Solved(steps) = trials.run(&alone, Effort::Quick) else {
                return None;
            };
            let reason = format!(
                "can be reached, as in a plan that ends with {}, but after that",
                steps.last()?
            );
            let mut after = alone.after(&PlanText::new(steps)).ok()?;
            after.goal = vec![second.closed()];
            let reach = Reach::explore(&after, options).ok()?;
            let goals = reach.goal_parts();
            let lost = out_of_reach(&reach, &goals);
            lost.first()?;
            let (chain, _) =
                Graph::new(&reach, &lost, &Likelihood::new(&reach, &goals)).causes(followed);
            let deeper = chain.into_iter().map(|cause| Cause {
                depth: cause.depth + 1,
                ..cause
            });
            Some(
                [first.cause(model, 0, reason)]
                    .into_iter()
                    .chain(deeper)
                    .collect(),
            )
        })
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
    let repairs = found
        .iter()
        .map(|repair| as_repair(model, &repair.candidate.edits, &repair.plan))
        .collect();
    // Only such a repair can also end a chain that starts in another state.
    let first = found.first().map(|repair| repair.candidate.edits.clone());
    let doors = first
        .filter(|edits| edits.iter().all(is_door))
        .unwrap_or_default();
    let unreachable_goals = texts(&unreachable);
    let conflicting_goals = texts(&conflicting);
    let complete = is_minimal && !trials.is_spent;
    if causes.is_empty() {
        causes = after_either(model, &conflicting, &doors, options, trials).unwrap_or_default();
    }
    Ok(Explanation {
        failed_task: None,
        unreachable_goals,
        conflicting_goals,
        causes,
        repairs,
        complete,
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
