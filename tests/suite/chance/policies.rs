//! Strong cyclic policies, their values, and their validation.

use super::{assert_close, river};
use crate::support::model;
use crate::support::random_chance::ChanceTask;
use questlab_pddl::{PolicyRules, PolicyVerdict, Source};
use questlab_search::nondeterministic::{
    PolicyOutcome, cheapest, expected_cost, goal_probability, solve,
};
use questlab_search::planner::Limits;
use questlab_task::{GroundOptions, Task};

const TASKS: u64 = 300;

#[test]
fn verdicts_and_values_agree_with_value_iteration() {
    let limits = Limits::default();
    let mut verdicts = [0; 3];
    for seed in 0..TASKS {
        let twin = ChanceTask::new(seed);
        let least_cost = twin.least_cost();
        let probability = twin.goal_probability();
        for has_probabilities in [false, true] {
            let text = twin.domain(has_probabilities) + &twin.problem();
            let mut model = model(&twin.domain(has_probabilities), &twin.problem());
            let task = Task::ground(&model, &[], &GroundOptions::default().with_chance()).unwrap();
            if has_probabilities {
                assert_close(
                    goal_probability(&task, &limits).unwrap().value,
                    probability,
                    &text,
                );
            }
            let policy = match solve(&task, &limits).unwrap() {
                PolicyOutcome::Solved(policy) => policy,
                outcome => {
                    let is_hopeless = matches!(outcome, PolicyOutcome::Unreachable);
                    assert!(is_hopeless || matches!(outcome, PolicyOutcome::Unsafe(_)));
                    assert_eq!(
                        (least_cost, probability == 0.0),
                        (None, is_hopeless),
                        "{text}"
                    );
                    verdicts[usize::from(is_hopeless)] += 1;
                    continue;
                }
            };
            verdicts[2] += 1;
            let least_cost = least_cost.expect(&text);
            let mut policies = vec![policy];
            if has_probabilities {
                let (best, cost) = cheapest(&task, &limits).expect(&text);
                assert_close(cost, least_cost, &text);
                assert_close(
                    expected_cost(&task, &best, &limits).unwrap().value,
                    least_cost,
                    &text,
                );
                assert!(
                    expected_cost(&task, &policies[0], &limits).unwrap().value > least_cost - 1e-6
                );
                policies.push(best);
            }
            for policy in policies {
                let file = Source::new("policy", policy.lifted(&task).lines(&model).join("\n"));
                let rules = PolicyRules::read(&file, &mut model).unwrap();
                assert_eq!(
                    model.validate_policy(&rules),
                    PolicyVerdict::Valid,
                    "{text}"
                );
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 40), "{verdicts:?}");
}

#[test]
fn the_policy_avoids_the_ford_and_is_written_validated_and_drawn() {
    let scratch = river("(near) (has-bridge)");
    let found = scratch
        .run("plan domain.pddl problem.pddl --json --plan-file safe --picture safe.svg")
        .expect(0, &[])
        .json();
    assert_eq!(found["status"], "solved");
    assert_eq!(found["goal_probability"]["value"], 1.0);
    // Three to climb, and two pushes on average.
    assert_eq!(found["expected_cost"]["value"], 5.0);
    scratch
        .run("validate domain.pddl problem.pddl safe")
        .expect(0, &["The policy is valid"]);
    assert!(scratch.read("safe.svg").contains("push-gate"));
    // A policy that a planner wrote is no loss.
    scratch
        .run("plan domain.pddl problem.pddl --plan-file safe")
        .expect(0, &[]);
}

#[test]
fn without_a_policy_it_gives_the_dead_end_and_the_best_chance() {
    let ran = river("(near)").run("plan domain.pddl problem.pddl");
    ran.expect(11, &["unsolvable", "goal probability = 0.75", "(ford #2)"]);
}

#[test]
fn validation_names_the_state_in_which_a_policy_fails() {
    let scratch = river("(near) (has-bridge)");
    for (policy, phrases) in [
        ("(if (near) (climb))", &["no rule", "(on-bridge)"][..]),
        ("(if (near) (ford))", &["no rule", "after 1 step: (ford)"]),
        ("(if (and) (climb))", &["(climb)", "(near)"]),
    ] {
        scratch.write("policy", policy);
        scratch
            .run("validate domain.pddl problem.pddl policy")
            .expect(1, phrases);
    }
    scratch.write(
        "policy",
        "(if (on-bridge) (push-gate))\r\n(IF (AND) (CLIMB))",
    );
    scratch
        .run("validate domain.pddl problem.pddl policy")
        .expect(0, &[]);
}

#[test]
fn a_policy_that_circles_for_ever_is_invalid() {
    let domain = "(define (domain d) (:predicates (heads) (done))
      (:action toss :effect (oneof (heads) (not (heads))))
      (:action stop :precondition (heads) :effect (done)))";
    let mut model = model(
        domain,
        "(define (problem p) (:domain d) (:init) (:goal (done)))",
    );
    let mut verdict = |text| {
        let rules = PolicyRules::read(&Source::new("policy", text), &mut model).unwrap();
        model.validate_policy(&rules)
    };
    assert_eq!(
        verdict("(if (heads) (stop)) (if (and) (toss))"),
        PolicyVerdict::Valid
    );
    assert!(matches!(
        verdict("(if (and) (toss)) (if (heads) (stop))"),
        PolicyVerdict::Invalid(_)
    ));
}

#[test]
fn a_plan_that_needs_luck_is_not_valid() {
    let scratch = river("(near)");
    scratch.write("plan", "(ford)");
    assert_ne!(
        scratch.run("validate domain.pddl problem.pddl plan").code,
        0
    );
}
