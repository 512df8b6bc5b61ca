//! The small tasks in `tests/pddl-cases`, each with its right answer.

use crate::support::{Scratch, repository};
use serde_json::Value;

fn check(name: &str) {
    let folder = repository("tests/pddl-cases").join(name);
    let expected: Value =
        serde_json::from_slice(&std::fs::read(folder.join("expect.json")).unwrap()).unwrap();
    let scratch = Scratch::new();
    let domain = folder.join("domain.pddl");
    let problem = folder.join("problem.pddl");
    for preset in ["blind", "optimal", "first", "hsp2"] {
        let ran = scratch.run_on(
            &format!("plan --json --plan-file plan --preset {preset}"),
            &[&domain, &problem],
        );
        match expected["status"].as_str().unwrap() {
            "solved" => {
                let cost = &ran.expect(0, &[]).json()["cost"];
                let verdict =
                    scratch.run_on("validate --json", &[&domain, &problem, "plan".as_ref()]);
                assert_eq!(verdict.expect(0, &[]).json()["cost"], *cost);
                assert!(
                    *cost == expected["cost"] || matches!(preset, "first" | "hsp2"),
                    "{preset}: {cost}"
                );
            }
            "unsolvable" => assert_eq!(ran.expect(11, &[]).json()["status"], "unsolvable"),
            status => {
                let found = &ran
                    .expect(if status == "error" { 31 } else { 34 }, &[])
                    .json()["diagnostics"][0];
                let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
                assert!(
                    text(&found["message"]).contains(&text(&expected["mentions"])),
                    "{found}"
                );
                assert!(
                    text(&found["file"]).ends_with(&text(&expected["file"])),
                    "{found}"
                );
                assert!(
                    expected["line"].is_null() || found["line"] == expected["line"],
                    "{found}"
                );
            }
        }
    }
}

macro_rules! cases {
    ($($name:ident)*) => {
        $(#[test]
        fn $name() {
            check(&stringify!($name).replace('_', "-"));
        })*

        #[test]
        fn every_folder_is_listed() {
            let folders = repository("tests/pddl-cases").read_dir().unwrap().count();
            assert_eq!(folders, [$(stringify!($name)),*].len());
        }
    };
}

cases! {
    add_after_delete awkward_comments bom_crlf_tabs constant_repeated_as_object
    cost_from_static_function cost_without_metric cyclic_types dash_touching_type
    derived_recursive disjunctive_goal domain_and_problem_swapped domain_constants
    duplicate_init_fact durative_action either_parameter empty_domain_file
    empty_precondition_and_effect equality forall_when_nesting goal_true_initially
    implicit_parent_is_object mixed_case names_beginning_with_keywords negative_goal
    numeric_decimals_and_bounds numeric_increases_add_up numeric_lone_effect
    numeric_negative_values numeric_resource_too_small numeric_undefined_value object_type_listed
    omitted_parameters omitted_precondition one_name_many_roles or_forall_imply_exists
    requirements_left_out trajectory_constraint type_with_two_parents unbalanced_parentheses
    undeclared_function undeclared_object undeclared_predicate undeclared_type
    when_reads_old_state wrong_argument_type wrong_arity
}
