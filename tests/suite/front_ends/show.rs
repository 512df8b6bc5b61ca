//! Maps.

use crate::support::Scratch;

#[test]
fn a_map_has_each_room_and_thing_and_the_steps_of_a_route() {
    let scratch = Scratch::with(&[(
        "<b>&.plan",
        "(pull illinois lever1 entrance secret-passage)\n(move illinois entrance secret-passage)",
    )]);
    scratch.run("compose temple dt --out .").expect(0, &[]);
    let show = "show domain.pddl problem.pddl --plan <b>&.plan";
    let ran = scratch.run(show).expect(
        0,
        &[">secret-passage<", ">spot<", ">1 pull<", ">2<", "dasharray"],
    );
    assert!(!ran.stdout.contains("<b>"));
    scratch
        .run(&format!("{show} --personas personas.toml --out m.svg"))
        .expect(0, &["6 rooms"]);
    assert!(scratch.read("m.svg").contains("Speedrunner: utility 2.6"));
    scratch
        .run(&format!("{show} --out m.svg"))
        .expect(31, &["--force"]);
    scratch
        .run(&format!("{show} --connected conected"))
        .expect(31, &["did you mean `connected`?"]);
    scratch.write("<b>&.plan", "(move illinois entrance exit)");
    scratch.run(show).expect(31, &["step 1", "cannot be taken"]);
}

#[test]
fn the_rooms_are_found_among_any_arguments() {
    let scratch = Scratch::with(&[
        (
            "d",
            "(define (domain d) (:predicates (way ?door ?a ?b) (holds ?room ?thing)))",
        ),
        (
            "p",
            "(define (problem p) (:domain d) (:objects x y z d1 d2 cat) (:init (way d1 x y) (way d2 y z) (holds z cat)) (:goal (and)))",
        ),
    ]);
    assert_eq!(
        scratch
            .run("show d p --connected way --at holds --json")
            .json()["rooms"],
        3
    );
}
