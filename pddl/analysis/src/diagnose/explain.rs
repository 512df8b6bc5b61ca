//! The steps of an explanation, in their order.

use super::causes::Graph;
use super::constraints::blame_constraints;
use super::edit::{Edit, as_repair};
use super::likelihood::{FORGOTTEN, Likelihood};
use super::need::Need;
use super::reach::Reach;
use super::repairs::{Found, Repairer};
use super::report::Explanation;
use super::trial::{Effort, Trial, Trials};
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

    let unvalued: Vec<_> = reach
        .unvalued
        .iter()
        .map(|(fluent, _)| fluent.clone())
        .collect();
    let likelihood = Likelihood::new(model, &goals, &unvalued);
    let graph = Graph::new(&reach, &unreachable, &likelihood);
    let found = Repairer::new(&reach, trials).repairs(&graph, &likelihood, &goals);
    // A new door mends almost anything, and says little about the way that the author meant.
    let is_door =
        |edit: &Edit| matches!(edit, Edit::Fact(fact, true) if likelihood.is_layout(fact));
    let is_telling =
        |repair: &&Found| repair.cost <= FORGOTTEN || !repair.edits.iter().any(is_door);
    let followed = found
        .first()
        .filter(is_telling)
        .map_or(&[][..], |repair| &repair.edits);
    let texts = |needs: &[Need<'_>]| needs.iter().map(|need| need.text(model)).collect();
    let (mut causes, on_chain) = graph.causes(followed);
    let depth = causes.last().map_or(0, |last| last.depth + 1);
    causes.extend(followed.iter().filter_map(|edit| match edit {
        Edit::Value(fluent, _) if !on_chain.contains(fluent) => reach.lack_of(fluent, depth),
        _ => None,
    }));
    Ok(Explanation {
        unreachable_goals: texts(&unreachable),
        conflicting_goals: texts(&conflicting),
        causes,
        repairs: found
            .iter()
            .map(|repair| as_repair(model, &repair.edits, &repair.plan))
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
