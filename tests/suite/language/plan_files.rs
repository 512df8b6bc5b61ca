//! `--plan-file` replaces only plans, and `validate` reads those of other planners.

use crate::support::Scratch;

const PLAN: &str = "plan domain.pddl problem.pddl --plan-file";

fn village() -> Scratch {
    let scratch = Scratch::new();
    scratch.run("new domain").expect(0, &[]);
    scratch
}

#[test]
fn only_a_plan_or_an_empty_file_is_replaced() {
    let scratch = village();
    for text in [
        "buy milk\n",
        "; my notes\n",
        "see (a) and (b)",
        "(define (domain d))",
        "a = 1",
        "\0\0",
    ] {
        scratch.write("f", text);
        scratch
            .run(&format!("{PLAN} f"))
            .expect(31, &["not a plan"]);
        assert_eq!(scratch.read("f"), text);
    }
    for text in [
        "",
        "(go a b)\n; cost = 1 (unit cost)\n",
        "; cost = 0 (unit cost)\n",
        "0.000: (WALK HOME VILLAGE) [1]",
    ] {
        scratch.write("f", text);
        scratch.run(&format!("{PLAN} f")).expect(0, &[]);
        assert!(scratch.read("f").contains("(take bread village)"));
    }
}

#[test]
fn numbered_plans_spare_other_files_and_leave_no_stale_one() {
    let scratch = village();
    scratch.write("f.1", "chapter one");
    scratch
        .run(&format!("{PLAN} f --preset anytime"))
        .expect(31, &["f.1", "not a plan"]);
    assert_eq!(scratch.read("f.1"), "chapter one");
    for name in ["f.1", "f.7", "f.07", "g.7"] {
        scratch.write(name, "(walk home village)");
    }
    scratch
        .run(&format!("{PLAN} f --preset anytime"))
        .expect(0, &[]);
    assert_eq!(scratch.read("f.1"), scratch.read("f"));
    assert_eq!(
        ["f.7", "f.07", "g.7"].map(|name| scratch.path(name).exists()),
        [false, true, true]
    );
}

#[test]
#[cfg(unix)]
fn a_replaced_file_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = village();
    scratch.write("f", "(walk home village)");
    std::fs::set_permissions(scratch.path("f"), PermissionsExt::from_mode(0o600)).unwrap();
    scratch.run(&format!("{PLAN} f")).expect(0, &[]);
    assert_eq!(
        scratch.path("f").metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
}

fn corridor(plan: &str) -> Scratch {
    let domain = "(define (domain w) (:predicates (at ?r) (rested))
      (:action go :parameters (?a ?b) :precondition (at ?a) :effect (and (not (at ?a)) (at ?b)))
      (:action rest :effect (rested)))";
    let problem = "(define (problem p) (:domain w) (:objects a b c) (:init (at a)) (:goal (at c)))";
    Scratch::with(&[("d", domain), ("p", problem), ("plan", plan)])
}

#[test]
fn steps_that_share_a_time_draw_a_warning_only_if_their_order_matters() {
    let warnings = |plan| {
        let report = corridor(plan)
            .run("validate d p plan --json")
            .expect(0, &[])
            .json();
        report["warnings"].to_string()
    };
    assert!(
        warnings("0: (rest)\n1: (go a b)\n1.0: (go b c)").contains("steps 2 to 3 share a time")
    );
    assert_eq!(warnings("0: (rest)\n0: (go a b)\n1: (go b c)"), "[]");
}

#[test]
fn what_only_looks_like_a_plan_is_not_replaced() {
    let scratch = Scratch::of_fault("looks-like-a-plan");
    scratch.write(
        "remarked.txt",
        "(go hall yard) ; ask Anne\n; cost = 1 (unit cost)\n",
    );
    scratch.write("goals.txt", "(at yard)\n");
    for name in ["facts.txt", "notes.txt", "remarked.txt", "goals.txt"] {
        let before = scratch.read(name);
        scratch
            .run(&format!("plan domain.pddl problem.pddl --plan-file {name}"))
            .expect(31, &[name]);
        assert_eq!(scratch.read(name), before);
    }
}
