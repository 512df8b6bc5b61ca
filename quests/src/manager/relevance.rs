//! Leaves out the steps that cannot bring a goal nearer.
//!
//! A quest may offer a step for each of thousands of objects. A search would estimate the state
//! after each, by looking at them all, and so take quadratic time.

use questlab_task::{Comparison, Condition, FluentId, Literal, OpId, Task};
use std::collections::{HashMap, HashSet};

/// Among fewer steps, sorting them out takes longer than it saves.
const MANY_STEPS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    Literal(Literal),
    Rise(FluentId),
    Fall(FluentId),
    /// A change that is no constant shift, such as a first value.
    Reset(FluentId),
}

fn of_comparison(comparison: &Comparison, needs: &mut Vec<Need>) {
    for fluent in comparison.fluents() {
        needs.push(Need::Reset(fluent));
        needs.extend((!comparison.survives(fluent, -1.0)).then_some(Need::Rise(fluent)));
        needs.extend((!comparison.survives(fluent, 1.0)).then_some(Need::Fall(fluent)));
    }
}

fn any_change(fluent: FluentId) -> [Need; 3] {
    [Need::Rise(fluent), Need::Fall(fluent), Need::Reset(fluent)]
}

fn to_hold(condition: &Condition, needs: &mut Vec<Need>) {
    condition.for_each_literal(&mut |literal| needs.push(Need::Literal(literal)));
    condition.for_each_comparison(&mut |comparison| of_comparison(comparison, needs));
}

fn to_hold_or_fail(condition: &Condition, needs: &mut Vec<Need>) {
    condition.for_each_literal(&mut |literal| {
        needs.extend([literal, literal.negated()].map(Need::Literal))
    });
    condition.for_each_comparison(&mut |comparison| {
        needs.extend(comparison.fluents().into_iter().flat_map(any_change))
    });
}

/// The needs that a step may meet.
fn offers(task: &Task, step: OpId) -> Vec<Need> {
    let operator = task.operator(step);
    let conditional = operator
        .effects()
        .iter()
        .flat_map(|effect| effect.literals());
    let mut offers: Vec<_> = operator
        .literals()
        .iter()
        .chain(conditional)
        .copied()
        .map(Need::Literal)
        .collect();
    for fluent in operator
        .effects()
        .iter()
        .flat_map(|effect| effect.fluents())
    {
        match operator.shift(fluent) {
            Some(shift) if shift > 0.0 => offers.push(Need::Rise(fluent)),
            Some(_) => offers.push(Need::Fall(fluent)),
            None => offers.push(Need::Reset(fluent)),
        }
    }
    offers
}

/// Those of `steps` that a plan for `goal` may need, in their order.
pub(crate) fn useful_steps(task: &Task, steps: &[OpId], goal: &Condition) -> Vec<OpId> {
    if steps.len() < MANY_STEPS {
        steps.to_vec()
    } else {
        relevant(task, steps, goal)
    }
}

fn relevant(task: &Task, steps: &[OpId], goal: &Condition) -> Vec<OpId> {
    let mut providers = HashMap::<_, Vec<_>>::new();
    for &step in steps {
        for need in offers(task, step) {
            providers.entry(need).or_default().push(step);
        }
    }
    let mut bodies = HashMap::<_, Vec<_>>::new();
    for rule in task.rules() {
        bodies.entry(rule.head()).or_default().push(rule.body());
    }
    let mut useful = HashSet::new();
    let mut needs = Vec::new();
    to_hold(goal, &mut needs);
    while let Some(need) = needs.pop() {
        if let Need::Literal(literal) = need {
            for body in bodies.remove(&literal.fact()).unwrap_or_default() {
                to_hold_or_fail(body, &mut needs);
            }
        }
        for step in providers
            .remove(&need)
            .unwrap_or_default()
            .into_iter()
            .filter(|&step| useful.insert(step))
        {
            let operator = task.operator(step);
            to_hold(operator.precondition(), &mut needs);
            for effect in operator.effects() {
                to_hold_or_fail(effect.condition(), &mut needs);
                needs.extend(effect.operands().into_iter().flat_map(any_change));
                for fluent in effect.fluents() {
                    // A product can turn a fall into a rise. A mere shift only needs a value to start from.
                    match operator.shift(fluent) {
                        Some(_) => needs.push(Need::Reset(fluent)),
                        None => needs.extend(any_change(fluent)),
                    }
                }
            }
        }
    }
    steps
        .iter()
        .copied()
        .filter(|step| useful.contains(step))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use questlab_pddl::{Model, ReadOptions, Source};
    use questlab_task::Policy;

    #[test]
    fn what_only_spends_is_left_out_and_what_provides_or_averts_is_kept() {
        let domain = "(define (domain d) (:predicates (has ?x) (cursed) (well) (open) (safe)) (:functions (gold))
          (:derived (safe) (open))
          (:action buy :parameters (?x) :precondition (and (safe) (>= (gold) 1))
            :effect (and (has ?x) (decrease (gold) 1) (when (cursed) (not (well)))))
          (:action work :effect (increase (gold) 1))
          (:action pray :effect (not (cursed)))
          (:action unlock :effect (open))
          (:action sicken :effect (not (well))))";
        let problem = "(define (problem p) (:objects a b) (:init (cursed) (well) (= (gold) 0))
          (:goal (and (has a) (well))))";
        let [domain, problem] = [domain, problem].map(|text| Source::new("pddl", text));
        let model = Model::read(&domain, &problem, &ReadOptions::default()).unwrap();
        let task = Task::ground(&model, &[], &Policy::Playtesting.into()).unwrap();
        let all: Vec<_> = (0..task.operators().len()).map(OpId::new).collect();
        let kept = task.operator_names(&relevant(&task, &all, task.goal()));
        assert_eq!(kept, ["(buy a)", "(work)", "(pray)", "(unlock)"]);
    }
}
