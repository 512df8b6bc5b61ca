//! `questlab diff`.

use super::repairs::mutant;
use super::workbench::village;
use crate::support::random_task::{DIALECTS, RandomTask};
use crate::support::{Scratch, model};
use questlab_analysis::difference::DivergenceKind;
use questlab_pddl::Source;
use questlab_pddl::lifted::Model;
use questlab_pddl::successors::{LiftedState, Successors};
use questlab_search::planner::Limits;
use questlab_workbench::{DiffRequest, diff};
use serde_json::json;
use std::collections::{BTreeSet, HashSet, VecDeque};

fn versions(from: &str, to: &str) -> Scratch {
    let scratch = village("", "");
    scratch.write("new.pddl", &scratch.read("domain.pddl").replace(from, to));
    scratch
}

const DIFF: &str = "diff domain.pddl new.pddl problem.pddl";

#[test]
fn a_witness_is_a_plan_file_that_validate_confirms() {
    let scratch = versions("(not (lies ?what ?here))", "");
    let ran = scratch.run(DIFF).expect(
        1,
        &[
            "After step 2, (lies bread village) is false in the first",
            "Only the second version allows step 3",
        ],
    );
    scratch.write("witness", &ran.stdout);
    let failing_step = |domain| {
        scratch
            .run(&format!("validate {domain} problem.pddl witness --json"))
            .json()["step"]
            .clone()
    };
    assert_eq!(
        ["domain.pddl", "new.pddl"].map(failing_step),
        [json!(3), json!(null)]
    );
}

#[test]
fn names_order_and_needless_conditions_make_no_difference() {
    for (from, to) in [
        ("?from", "?start"),
        (
            "(and (hero-at ?from) (path ?from ?to))",
            "(and (path ?from ?to) (hero-at ?from))",
        ),
        (
            "(hero-at ?here) (lies",
            "(not (has ?what)) (hero-at ?here) (lies",
        ),
        ("(has ?what))))", "(when (hero-at ?here) (has ?what)))))"),
    ] {
        versions(from, to).run(DIFF).expect(0, &["It is proved"]);
    }
}

#[test]
fn a_type_an_action_and_a_goal_can_each_differ() {
    for (from, to, steps, kind) in [
        (
            "(?from ?to - place)",
            "(?from - place ?to - item)",
            1,
            "step",
        ),
        ("(:action take", "(:action grab", 2, "step"),
        ("(has ?what))))", ")))", 3, "goal"),
    ] {
        let found = versions(from, to)
            .run(&format!("{DIFF} --lenient --json"))
            .expect(1, &[])
            .json();
        assert_eq!(
            (
                found["witness"]["plan"].as_array().unwrap().len(),
                &found["witness"]["kind"]
            ),
            (steps, &json!(kind)),
            "{to}"
        );
    }
}

#[test]
fn costs_differ_as_states_and_an_endless_search_is_no_proof() {
    let domain = |guard: &str, cost: u32| {
        format!(
            "(define (domain d) (:functions (x) (total-cost)) (:action down :effect (decrease (x) 2))
               (:action up :precondition (and {guard}) :effect (and (increase (x) 2) (increase (total-cost) {cost}))))"
        )
    };
    let problem = "(define (problem p) (:domain d) (:init (= (x) 0) (= (total-cost) 0)) (:goal (and)) (:metric minimize (total-cost)))";
    let scratch = Scratch::with(&[
        ("a", &domain("", 1)),
        ("b", &domain("", 2)),
        ("c", &domain("(not (= (x) 1))", 1)),
        ("p", problem),
    ]);
    scratch.run("diff a b p").expect(
        1,
        &["(up)\n; After step 1, (total-cost) is 1 in the first version, and 2"],
    );
    assert!(
        scratch
            .run("diff a c p --time-limit 0.2s --json")
            .expect(12, &[])
            .json()["same"]
            .is_null()
    );
}

/// By breadth-first search through pairs of states: the fewest steps that only one version allows
/// or takes for a plan, and whether the facts ever differ. `None` if there are too many pairs.
fn twin(versions: [&Model; 2]) -> Option<(Option<usize>, bool)> {
    let mut generators = versions.map(|model| Successors::new(model).unwrap());
    let start = generators.each_ref().map(Successors::initial_state);
    let mut seen: HashSet<[LiftedState; 2]> = HashSet::from([start.clone()]);
    let mut open = VecDeque::from([(start, 0)]);
    let mut fewest = None;
    let mut facts_differ = false;
    while let Some((states, depth)) = open
        .pop_front()
        .filter(|&(_, depth)| fewest.is_none_or(|it| depth < it))
    {
        let facts = [0, 1].map(|own| {
            generators[own]
                .facts()
                .of(&states[own])
                .cloned()
                .collect::<BTreeSet<_>>()
        });
        facts_differ |= facts[0] != facts[1];
        if (generators[0].open_goals(&states[0]) == 0)
            != (generators[1].open_goals(&states[1]) == 0)
        {
            return Some((Some(depth), true));
        }
        let [first, second] = [0, 1].map(|own| generators[own].of(&states[own]));
        if !first
            .iter()
            .map(|it| &it.action)
            .eq(second.iter().map(|it| &it.action))
        {
            fewest = fewest.or(Some(depth + 1));
        }
        for pair in first
            .into_iter()
            .zip(second)
            .map(|(one, other)| [one.state, other.state])
            .filter(|_| fewest.is_none())
        {
            if seen.insert(pair.clone()) {
                open.push_back((pair, depth + 1));
            }
        }
        if seen.len() > 300 {
            return None;
        }
    }
    Some((fewest, facts_differ))
}

#[test]
fn verdicts_and_lengths_agree_with_a_search_through_pairs_of_states() {
    let mut verdicts = [0; 3];
    for seed in 0..240 {
        let (domain, problem) = RandomTask::new(seed, DIALECTS[seed as usize % 4]).texts();
        let first = model(&domain, &problem);
        let (second, text) = mutant(&first, seed);
        let Some((fewest, facts_differ)) =
            twin([&first, &second]).filter(|_| text != first.domain_pddl())
        else {
            continue;
        };
        let request = DiffRequest::new(
            [Source::new("a", domain), Source::new("b", text)],
            vec![Source::new("p", problem)],
        );
        let found = diff(&request, &Limits::default()).unwrap();
        let shown = found
            .witness
            .filter(|it| it.divergence.kind != DivergenceKind::State);
        // No probe sees a step that an undefined effect forbids.
        if seed % 4 == 3 && fewest.is_some() && shown.as_ref().is_none_or(|it| !it.shortest) {
            assert_ne!(found.same, Some(true), "seed {seed}");
            continue;
        }
        assert_eq!(shown.map(|it| it.plan.len()), fewest, "seed {seed}");
        // Only with numbers may a difference be one of values, or stay unknown.
        if seed % 4 != 3 || fewest.is_some() || facts_differ {
            assert_eq!(
                found.same,
                Some(fewest.is_none() && !facts_differ),
                "seed {seed}"
            );
        }
        verdicts[if fewest.is_some() {
            0
        } else {
            1 + usize::from(facts_differ)
        }] += 1;
    }
    assert!(verdicts.iter().all(|&count| count >= 5), "{verdicts:?}");
}
