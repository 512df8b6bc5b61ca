//! `questlab repair`, and its fixes in the editor.

use super::workbench::village;
use crate::front_ends::editor::applied;
use crate::support::random_task::{DIALECTS, RandomTask};
use crate::support::{Scratch, model, whole_task};
use questlab_analysis::edits::{ActionEdit, Clause, DomainEdit, Vocabulary, patched};
use questlab_analysis::repair::{Example, Expected, repair};
use questlab_pddl::lifted::{ActionId, Atom, Formula, Model};
use questlab_pddl::{PlanText, Source};
use questlab_search::Seed;
use questlab_search::planner::Limits;
use questlab_workbench::Phase;
use questlab_workbench::editor::Workspace;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

const ERRAND: &str = "(walk home village)\n(take bread village)\n(walk village home)";

fn first_repair(scratch: &Scratch, examples: &str) -> Vec<Value> {
    scratch.write("errand", ERRAND);
    let found = scratch
        .run(&format!("repair domain.pddl {examples} --json"))
        .expect(0, &[])
        .json();
    let brief = |edit: &Value| json!([edit["action"], edit["change"], edit["part"], edit["atom"]]);
    found["repairs"][0]["edits"]
        .as_array()
        .unwrap()
        .iter()
        .map(brief)
        .collect()
}

#[test]
fn a_wrong_variable_gets_both_its_edits() {
    let scratch = village("(and (hero-at ?from) (path", "(and (hero-at ?to) (path");
    assert_eq!(
        first_repair(&scratch, "--works problem.pddl errand"),
        [
            json!(["walk", "remove", "precondition", "(hero-at ?to)"]),
            json!(["walk", "add", "precondition", "(hero-at ?from)"])
        ]
    );
    scratch.run("repair domain.pddl").expect(
        0,
        &["+    :precondition (and (hero-at ?from) (path ?from ?to))"],
    );
}

#[test]
fn two_slips_of_opposite_kinds_are_mended_together() {
    let scratch = village("(not (lies ?what ?here)) (has ?what)", "");
    scratch.write(
        "twice",
        "(walk home village)\n(take bread village)\n(take bread village)",
    );
    assert_eq!(
        first_repair(
            &scratch,
            "--works problem.pddl errand --fails problem.pddl twice"
        ),
        [
            json!(["take", "add", "add", "(has ?what)"]),
            json!(["take", "add", "delete", "(lies ?what ?here)"])
        ]
    );
}

#[test]
fn examples_that_are_met_or_cannot_be_are_told_apart() {
    let scratch = village("", "");
    scratch.write("errand", ERRAND);
    scratch.write("start", "(walk home village)");
    scratch.write("typo", "\n(wlak home village)");
    let run = |more: &str| {
        scratch.run(&format!(
            "repair domain.pddl --works problem.pddl errand {more}"
        ))
    };
    run("--fails problem.pddl start").expect(0, &["nothing to repair"]);
    run("--fails problem.pddl errand").expect(1, &["contradict each other"]);
    run("--works problem.pddl typo").expect(31, &["typo:2", "did you mean `walk`"]);
}

fn all_edits(model: &Model) -> Vec<ActionEdit> {
    let vocabulary = Vocabulary::new(model);
    let mut edits = Vec::new();
    for (position, schema) in model.actions.iter().enumerate() {
        let action = ActionId::new(position);
        edits.extend(Clause::all(schema).map(|clause| ActionEdit::removing(action, clause)));
        for atom in vocabulary
            .atoms(action)
            .into_iter()
            .filter(|it| !model.derived_predicates()[it.symbol.index()])
        {
            let clauses = [
                Clause::Add(atom.clone()),
                Clause::Delete(atom.clone()),
                Clause::Precondition(Formula::Atom(atom)),
            ];
            edits.extend(
                clauses
                    .into_iter()
                    .filter(|it| !it.is_in(schema))
                    .map(|it| ActionEdit::adding(action, it)),
            );
        }
    }
    edits
}

/// A random edit to a domain that was read from text, and the text with that edit.
pub(super) fn mutant(model: &Model, seed: u64) -> (Model, String) {
    let edit = all_edits(model)
        .choose(&mut Seed::new(seed).generator())
        .unwrap()
        .clone();
    let mut edited = model.clone();
    edit.apply(&mut edited.actions);
    (
        edited,
        patched(&model.sources()[0], &[DomainEdit::new(model, &edit)])
            .unwrap_or_else(|| model.domain_pddl()),
    )
}

#[test]
fn one_random_edit_is_always_mended_by_one() {
    let mut mended = 0;
    for seed in 0..400 {
        let (domain, problem) = RandomTask::new(seed, DIALECTS[0]).texts();
        let mut sound = model(&domain, &problem);
        sound.goal.clear();
        let ground = whole_task(&sound);
        let mut state = ground.initial_state();
        let mut steps = Vec::new();
        let mut applicable = Vec::new();
        let random = &mut Seed::new(seed).generator();
        for _ in 0..12 {
            ground.applicable(state.view(), &mut applicable);
            if let Some(&op) = applicable.choose(random) {
                ground.apply(&mut state, op);
                steps.push(ground.step(op));
            }
        }
        let mut example = Example {
            model: mutant(&sound, seed).0,
            plan: PlanText::new(steps),
            expected: Expected::Works,
        };
        if !example.is_met() {
            let found = repair(std::slice::from_ref(&example), &|| true).unwrap();
            assert!(
                found.is_complete && found.ranked.iter().any(|it| it.edits.len() == 1),
                "seed {seed}"
            );
            for edit in &found.ranked[0].edits {
                edit.apply(&mut example.model.actions);
            }
            assert!(example.is_met(), "seed {seed}");
            mended += 1;
        }
    }
    assert!(mended > 20, "{mended}");
}

#[test]
fn an_effect_on_a_derived_fact_is_refused_before_any_search() {
    let domain =
        "(define (domain d) (:predicates (p) (q)) (:derived (q) (p)) (:action a :effect (p)))";
    let mut model = model(domain, "(define (problem p) (:domain d) (:goal (q)))");
    let derived = Atom::new(model.predicate_named("q").unwrap(), []);
    ActionEdit::adding(ActionId::new(0), Clause::Add(derived)).apply(&mut model.actions);
    let refusal = questlab_task::Task::ground(&model, &[], &Default::default()).unwrap_err();
    assert_eq!(refusal.diagnostics()[0].code(), "derived-predicate-set");
}

#[test]
fn an_edit_keeps_the_layout_and_the_comments() {
    let problem = "(define (problem p) (:domain d) (:goal (p)))";
    for (before, after) in [
        (
            ":precondition (q) :effect (p)",
            ":precondition (and) :effect (and (p) (q))",
        ),
        (
            ":precondition (and (p) ; why\n (q))",
            ":precondition (and (p) ; why\n ) :effect (q)",
        ),
        (
            ":precondition (AND (and (Q) (p)))\n :effect (and\n  (p))",
            ":precondition (AND (and (p)))\n :effect (and\n  (p)\n  (q))",
        ),
        (
            ":precondition (and (q) (q)) :effect ()",
            ":precondition (and) :effect (q)",
        ),
    ] {
        let text = |action: &str| {
            format!("(define (domain d) (:predicates (p) (q)) (:action a {action}))")
        };
        let model = model(&text(before), problem);
        let q = Atom::new(model.predicate_named("q").unwrap(), []);
        let action = ActionId::new(0);
        let edits = [
            ActionEdit::removing(action, Clause::Precondition(Formula::Atom(q.clone()))),
            ActionEdit::adding(action, Clause::Add(q)),
        ];
        let edits = edits.map(|edit| DomainEdit::new(&model, &edit));
        assert_eq!(
            patched(&Source::new("d", text(before)), &edits),
            Some(text(after))
        );
    }
}

#[test]
fn the_editor_offers_the_repair_of_a_failing_test_and_of_an_unsolvable_task() {
    let sound = village("", "").read("domain.pddl");
    for (slip, code) in [
        ("(not (lies ?what ?here)) ", "test-failed"),
        (" (has ?what))))", "unsolvable"),
    ] {
        let scratch = village(slip, if code == "unsolvable" { ")))" } else { "" });
        let mut workspace = Workspace::default();
        for name in ["domain.pddl", "problem.pddl"] {
            workspace.write(&scratch.path(name), scratch.read(name), None);
        }
        let projects = workspace.projects();
        let mut findings = projects
            .iter()
            .flat_map(|it| it.review(&workspace, Phase::Search, &Limits::default(), |_| {}));
        let fix = findings
            .find_map(|it| {
                workspace
                    .fixes(&it)
                    .into_iter()
                    .next()
                    .filter(|_| it.code == code)
            })
            .unwrap();
        let mended = applied(
            &scratch.read("domain.pddl"),
            &scratch.path("domain.pddl"),
            &fix.edits,
        );
        scratch.write("mended.pddl", &mended);
        scratch.write("sound.pddl", &sound);
        scratch
            .run("diff sound.pddl mended.pddl problem.pddl")
            .expect(0, &[]);
    }
}
