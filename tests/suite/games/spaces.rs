//! Users' own fragment spaces.

use crate::support::Scratch;
use questlab_domains::{Breeding, Space};
use questlab_search::Seed;
use questlab_search::evolution::Variation;
use std::collections::HashSet;

/// A space whose genes are `(name, further index keys, sections of the fragment)`.
fn space(genes: &[(&str, &str, &str)]) -> Scratch {
    let domain = "(define (domain cave) (:types room thing) (:functions (gold))
        (:predicates (in ?r - room) (at ?t - thing ?r - room))
        (:action go :parameters (?from ?to - room) :precondition (in ?from)
          :effect (and (not (in ?from)) (in ?to))))";
    let problem = "(define (problem p) (:domain cave) (:objects mouth den - room) (:init (in mouth)) (:goal (in den)))";
    let personas = "measures.steps.counted = 'per-step'\npersonas.Quick.steps = -1";
    let scratch = Scratch::with(&[
        ("s/domain.pddl", domain),
        ("s/problem.pddl", problem),
        ("s/personas.toml", personas),
    ]);
    let mut index = String::new();
    for (name, keys, sections) in genes {
        index += &format!("[[gene]]\nname = '{name}'\n{keys}\n");
        scratch.write(
            &format!("s/fragments/{name}.pddl"),
            &format!("(define (fragment f) {sections})"),
        );
    }
    scratch.write("s/space.toml", &index);
    scratch
}

#[test]
fn actions_merge_by_union_in_any_order() {
    let mut genes = [
        (
            "dark",
            "",
            "(:predicates (lit)) (:action go :parameters (?a ?b - room) :precondition (and (in ?a) (lit)))",
        ),
        (
            "tired",
            "",
            "(:predicates (worn ?r)) (:action go :parameters (?from ?to - room) :effect (worn ?to))",
        ),
    ];
    let one = space(&genes);
    genes.reverse();
    let other = space(&genes);
    one.run("compose s dark,tired --out w").expect(0, &[]);
    other.run("compose s tired,dark --out w").expect(0, &[]);
    assert_eq!(one.read("w/domain.pddl"), other.read("w/domain.pddl"));
    let words = one
        .read("w/domain.pddl")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let union =
        ":precondition (and (in ?from) (lit)) :effect (and (not (in ?from)) (in ?to) (worn ?to))";
    assert!(words.contains(union), "{words}");
}

#[test]
fn a_conflict_names_both_files() {
    for (left, right, subject) in [
        (
            "(:objects rock - thing)",
            "(:objects rock - room)",
            "the type of `rock`",
        ),
        (
            "(:predicates (wet ?r))",
            "(:predicates (wet))",
            "the parameters of `wet`",
        ),
        (
            "(:init (= (gold) 1))",
            "(:init (= (gold) 2))",
            "the value of (gold)",
        ),
        (
            "(:init (in den))",
            "(:init (not (in den)))",
            "whether (in den) holds",
        ),
        (
            "(:action dig :parameters (?r - room))",
            "(:action dig)",
            "action `dig`",
        ),
        (
            "(:action dig :parameters (?a ?b))",
            "(:action dig :parameters (?b ?a))",
            "action `dig`",
        ),
    ] {
        let scratch = space(&[("left", "", left), ("right", "", right)]);
        scratch.run("compose s left --out w").expect(0, &[]);
        scratch
            .run("compose s left,right --out x")
            .expect(31, &["left.pddl", "right.pddl", subject]);
    }
}

#[test]
fn compose_takes_letters_or_names_and_loses_nothing() {
    let scratch = Scratch::new();
    scratch
        .run("compose temple dc --out w")
        .expect(0, &["with coffin, dog"]);
    scratch
        .run("compose temple coffin,dog --out w")
        .expect(0, &[]);
    scratch
        .run("compose temple dog --out w")
        .expect(31, &["already exists", "--force"]);
    scratch
        .run("compose temple dog --out w --force")
        .expect(0, &["with dog:"]);
    scratch
        .run("compose temple cofin --out x")
        .expect(31, &["did you mean `coffin`?"]);
    scratch
        .run("compose temple a7 --out x")
        .expect(31, &["the letter `7`"]);
    scratch
        .run("compose tempel a --out x")
        .expect(31, &["did you mean `temple`?"]);
}

fn ruled_space() -> Scratch {
    space(&[
        ("key", "requires = ['chest']", "(:init (locked chest))"),
        (
            "chest",
            "",
            "(:objects chest - thing) (:predicates (locked ?t - thing))",
        ),
        ("flood", "excludes = ['chest']", ""),
        (
            "bat",
            "count = 2\nplaces = ['mouth', 'den']",
            "(:objects bat{n} - thing) (:init (at bat{n} {place}))",
        ),
    ])
}

#[test]
fn counts_places_and_rules_shape_a_world() {
    let scratch = ruled_space();
    scratch
        .run("compose s bat@den,key,chest,bat@mouth --out w")
        .expect(0, &[]);
    assert!(
        ["(at bat1 mouth)", "(at bat2 den)", "(locked chest)"]
            .iter()
            .all(|fact| scratch.read("w/problem.pddl").contains(fact))
    );
    scratch
        .run("compose s key --out x")
        .expect(31, &["`key` requires `chest`"]);
    scratch
        .run("compose s flood,chest --out x")
        .expect(31, &["excludes"]);
    scratch
        .run("compose s bat@den*3 --out x")
        .expect(31, &["the most is 2"]);
    scratch
        .run("compose s bat --out x")
        .expect(31, &["bat@PLACE", "mouth, den"]);
    space(&[("a", "requires = ['b']", ""), ("b", "excludes = ['a']", "")])
        .run("compose s - --out x")
        .expect(31, &["space.toml:2", "exclude each other"]);
}

#[test]
fn mutation_reaches_every_world_that_the_rules_allow_and_no_other() {
    let space = Space::open(ruled_space().path("s")).unwrap();
    let breeding = Breeding::new(&space);
    let mut generator = Seed::new(1).generator();
    let mut genome = breeding.random(&mut generator);
    let mut seen = HashSet::new();
    for _ in 0..2_000 {
        genome = breeding.breed([&genome; 2], &mut generator);
        assert_eq!(
            space.parse_genome(&space.genome_text(&genome)).unwrap(),
            genome
        );
        seen.insert(genome.clone());
    }
    // Nothing, chest, chest and key, or flood; times no bat, two ways for one and three for two.
    assert_eq!(seen.len(), 4 * 6);
}

#[test]
fn a_space_can_have_hundreds_of_genes() {
    let genes: Vec<_> = (0..300)
        .map(|n| (format!("g{n}"), format!("(:objects o{n} - thing)")))
        .collect();
    let scratch = space(
        &genes
            .iter()
            .map(|(name, text)| (&**name, "", &**text))
            .collect::<Vec<_>>(),
    );
    scratch.run("compose s g0,g299 --out w").expect(0, &[]);
    assert!(scratch.read("w/problem.pddl").contains("o299 - thing"));
}

#[test]
fn personas_may_use_what_only_a_fragment_declares() {
    let scratch = space(&[(
        "moss",
        "",
        "(:predicates (soft ?r - room)) (:init (soft den))",
    )]);
    let personas = "measures.comfort = { counted = 'at-end', formula = '(soft den)' }\npersonas.Lazy.comfort = 2";
    scratch.write("s/personas.toml", personas);
    for (genome, utility) in [("-", 0.0), ("moss", 2.0)] {
        scratch
            .run(&format!("compose s {genome} --out w --force"))
            .expect(0, &[]);
        let played =
            scratch.run("playtest w/domain.pddl w/problem.pddl --personas w/personas.toml --json");
        assert_eq!(played.json()["personas"][0]["utility"], utility);
    }
}

#[test]
fn a_composed_world_takes_personas_that_name_the_action_of_an_absent_gene() {
    let stroke = "(:types pet) (:objects tom - pet) (:predicates (calm ?p - pet))
        (:action stroke :parameters (?p - pet) :precondition (not (calm ?p)) :effect (calm ?p))";
    let scratch = space(&[("cat", "", stroke), ("gold", "", "(:init (= (gold) 1))")]);
    let personas = "[measures]
        strokes = { counted = 'per-step', action = 'Stroke' }
        calm = { counted = 'at-end', formula = '(calm tom)' }
        [personas]
        Fond = { strokes = 1, calm = 1 }";
    for head in [
        "",
        "optional_actions = []\noptional_objects = 'ghost - thing'\n",
    ] {
        scratch.write("s/personas.toml", &format!("{head}{personas}"));
        for (genome, utility) in [("gold", 0.0), ("cat", 2.0)] {
            scratch
                .run(&format!("compose s {genome} --out w --force"))
                .expect(0, &[]);
            let played = scratch
                .run("playtest w/domain.pddl w/problem.pddl --personas w/personas.toml --json");
            assert_eq!(
                played.expect(0, &[]).json()["personas"][0]["utility"],
                utility
            );
        }
    }
}

#[test]
fn a_persona_may_name_an_object_that_only_a_gene_declares() {
    let scratch = space(&[
        (
            "cat",
            "",
            "(:types pet - thing) (:objects jones - pet) (:init (at jones den))",
        ),
        (
            "rat",
            "count = 2",
            "(:objects rat{n} - thing) (:init (at rat{n} mouth))",
        ),
    ]);
    scratch.write(
        "s/personas.toml",
        "[measures]
         cat = { counted = 'at-end', formula = '(at jones den)' }
         no-cat = { counted = 'at-end', formula = '(not (at jones den))' }
         second-rat = { counted = 'at-end', formula = '(at rat2 mouth)' }
         things = { counted = 'at-end', for = '?any - thing' }
         [personas]
         Fond = { cat = 1 }
         Wary = { second-rat = -1 }",
    );
    let warnings = scratch.run("check s").expect(0, &[]).stderr;
    assert!(
        !warnings.contains("jones") && !warnings.contains("never hold"),
        "{warnings}"
    );
    for (genome, expected) in [
        ("rat", [0, 1, 0, 1]),
        ("cat", [1, 0, 0, 1]),
        ("cat,rat*2", [1, 0, 1, 3]),
    ] {
        scratch
            .run(&format!("compose s {genome} --out w --force"))
            .expect(0, &[]);
        assert_eq!(
            scratch.read("w/problem.pddl").contains("jones"),
            genome.contains("cat")
        );
        let played =
            scratch.run("playtest w/domain.pddl w/problem.pddl --personas w/personas.toml --json");
        let measures = played.expect(0, &[]).json()["personas"][0]["measures"].clone();
        let totals: Vec<_> = measures
            .as_object()
            .unwrap()
            .values()
            .map(|n| n.as_f64().unwrap())
            .collect();
        assert_eq!(totals, expected.map(f64::from), "{genome}");
    }
    let summary = scratch
        .run("run study --set space=s --json")
        .expect(0, &[])
        .json();
    assert_eq!(summary["evolution"]["gene_effects"]["cat"]["Fond"], 1.0);
    scratch.write(
        "s/personas.toml",
        &scratch.read("s/personas.toml").replace("jones", "jonse"),
    );
    scratch
        .run("check s")
        .expect(31, &["object `jonse` is not declared"]);
}
