//! Mutexes, variables and pruned operators against every reachable state.

use crate::support::state_space::small_tasks;
use questlab_task::finite::{FiniteTask, ValueId};

#[test]
fn no_reachable_state_has_two_facts_of_a_group() {
    let mut large_groups = 0;
    for (seed, task, space) in small_tasks(600) {
        for group in FiniteTask::new(&task, || true).mutex_groups() {
            for state in &space.states {
                let held = group.iter().filter(|&&fact| state.view().holds(fact));
                assert!(held.count() <= 1, "seed {seed}");
            }
            large_groups += usize::from(group.len() > 3);
        }
    }
    assert!(large_groups > 150, "{large_groups}");
}

#[test]
fn every_state_and_step_of_every_plan_is_kept_however_early_the_analysis_stops() {
    let mut pruned = 0;
    let mut mutexes = 0;
    let mut proofs = 0;
    for (seed, task, space) in small_tasks(600) {
        let mut patience = if seed % 3 == 0 { seed % 40 } else { u64::MAX };
        let finite = FiniteTask::new(&task, || {
            patience = patience.saturating_sub(1);
            patience > 0
        });
        assert!(
            !finite.is_unsolvable() || space.to_goal[0].is_infinite(),
            "seed {seed}"
        );
        proofs += usize::from(finite.is_unsolvable() && !task.goal().is_impossible());
        let values = |number: usize| {
            let mut values = Vec::new();
            finite.read(space.states[number].view(), &mut values);
            values
        };
        for (number, state) in space.alive() {
            let before = values(number);
            let holds = |wanted: &[ValueId]| wanted.iter().all(|value| before.contains(value));
            for &one in &before {
                assert!(
                    finite.fact(one).is_none_or(|fact| state.view().holds(fact)),
                    "seed {seed}"
                );
                assert!(
                    before.iter().all(|&other| finite.can_coexist(one, other)),
                    "seed {seed}"
                );
            }
            let is_goal = task.goal().holds(state.view());
            assert!(
                holds(finite.goal()) == is_goal || !is_goal && !finite.is_exact(),
                "seed {seed}"
            );
            for &(op, _, next) in space.edges[number]
                .iter()
                .filter(|it| space.to_goal[it.2].is_finite())
            {
                let Some(operator) = finite.operators().iter().find(|it| it.source == op) else {
                    assert_eq!(next, number, "seed {seed}: only an idle step may be lost");
                    continue;
                };
                let mut after = before.clone();
                for &value in &operator.sets {
                    after[finite.variable(value).index()] = value;
                }
                assert!(
                    holds(&operator.needs) && after == values(next),
                    "seed {seed}"
                );
            }
            for operator in finite
                .operators()
                .iter()
                .filter(|it| finite.is_exact() && holds(&it.needs))
            {
                assert!(
                    task.operator(operator.source).is_applicable(state.view()),
                    "seed {seed}"
                );
            }
        }
        if !finite.is_unsolvable() {
            pruned += task.operators().len() - finite.operators().len();
            let all = || (0..finite.value_count()).map(ValueId::new);
            let is_news =
                |a, b| finite.variable(a) != finite.variable(b) && !finite.can_coexist(a, b);
            mutexes += all()
                .flat_map(|a| all().filter(move |&b| is_news(a, b)))
                .count();
        }
    }
    assert!(
        pruned > 500 && mutexes > 1_000 && proofs > 20,
        "{pruned} {mutexes} {proofs}"
    );
}
