//! Small, large and undefined numbers.

use crate::support::Scratch;

const TASK: &str = "domain.pddl problem.pddl";

#[test]
fn rounding_makes_no_task_unsolvable() {
    for (case, steps) in [("halving", 40), ("tenths", 10)] {
        let scratch = Scratch::of_fault(case);
        scratch
            .run(&format!("validate {TASK} plan.txt"))
            .expect(0, &[]);
        scratch
            .run(&format!("check {TASK}"))
            .expect(0, &["has a plan"]);
        for preset in ["first", "optimal", "hsp2", "blind"] {
            let found = scratch
                .run(&format!("plan {TASK} --json --preset {preset}"))
                .expect(0, &[]);
            assert_eq!(found.json()["cost"], steps, "{case} under {preset}");
        }
    }
}

#[test]
fn a_tiny_gap_is_no_equality() {
    let scratch = Scratch::of_fault("halving");
    scratch.write(
        "problem.pddl",
        &scratch
            .read("problem.pddl")
            .replace("(> (x) 0)", "(<= (x) 0)"),
    );
    scratch
        .run(&format!("validate {TASK} plan.txt"))
        .expect(1, &[]);
    scratch
        .run(&format!("plan {TASK} --no-explain"))
        .expect(11, &[]);
}

#[test]
fn a_preference_on_an_undefined_number_is_violated() {
    let scratch = Scratch::of_fault("undefined-preference");
    assert_eq!(
        scratch
            .run(&format!("validate {TASK} plan.txt --json"))
            .json()["metric"],
        101.5
    );
    let fill = "(:action fill :effect (and (assign (fuel) 1) (increase (spent) 2))) (:action go";
    scratch.write(
        "domain.pddl",
        &scratch.read("domain.pddl").replace("(:action go", fill),
    );
    assert_eq!(
        scratch
            .run(&format!("plan {TASK} --preset optimal --json"))
            .json()["metric"],
        3.5
    );
}

#[test]
fn a_loop_that_changes_only_numbers_makes_a_utility_unbounded() {
    let scratch = Scratch::of_fault("unbounded-missed");
    let is_unbounded = || {
        let played = scratch.run(&format!("playtest {TASK} --personas personas.toml --json"));
        played.json()["personas"][0]["unbounded"].clone()
    };
    assert_eq!(is_unbounded(), true);
    scratch.write(
        "domain.pddl",
        &scratch
            .read("domain.pddl")
            .replace("(increase (ore) 1)", "(increase (ore) 0)"),
    );
    assert_eq!(is_unbounded(), false);
}
