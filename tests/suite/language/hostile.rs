//! Damaged and oversized input.

#[path = "../../../fuzz/exercise.rs"]
mod exercise;

use crate::support::Scratch;
use crate::support::random_task::{DIALECTS, RandomTask};
use questlab_search::Seed;
use rand::RngExt;

#[test]
fn no_mutation_of_a_task_causes_a_panic() {
    let mut tasks_read = 0;
    for seed in 0..1_500 {
        let (domain, problem) = RandomTask::new(seed, DIALECTS[seed as usize % 4]).texts();
        let text = format!("{domain}\u{c}{problem}\u{c}1: (b k)")
            .replace('(', " ( ")
            .replace(')', " ) ");
        let mut words: Vec<_> = text.split(' ').filter(|word| !word.is_empty()).collect();
        let mut generator = Seed::new(seed).generator();
        for _ in 0..generator.random_range(1..3) {
            let [here, there] = [(); 2].map(|()| generator.random_range(..words.len()));
            match generator.random_range(0..5) {
                0 => _ = words.remove(here),
                1 => words.insert(here, words[there]),
                2 => words[here] = ["1e999", "-", "é", "?", "either", "-0"][there % 6],
                _ => words[here] = words[there],
            }
        }
        tasks_read += usize::from(exercise::exercise(words.join(" ").as_bytes()));
    }
    assert!(
        tasks_read > 20,
        "only {tasks_read} mutants got past the reader"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn monsters_are_refused_under_a_memory_cap() {
    let objects: String = (0..100).map(|number| format!(" o{number}")).collect();
    let scratch = Scratch::with(&[
        ("deep", &"(".repeat(100_000)),
        ("huge", ""),
        (
            "wide",
            "(define (domain d) (:predicates (p ?a ?b ?c ?d ?e ?f))
           (:action boom :parameters (?a ?b ?c ?d ?e ?f) :effect (p ?a ?b ?c ?d ?e ?f)))",
        ),
        (
            "problem",
            &format!(
                "(define (problem p) (:domain d) (:objects{objects}) (:goal (p o1 o2 o3 o4 o5 o6)))"
            ),
        ),
    ]);
    std::fs::File::create(scratch.path("huge"))
        .unwrap()
        .set_len(1 << 30)
        .unwrap();
    let capped = |words: &[&str]| {
        let mut command = std::process::Command::new("sh");
        command.args([
            "-c",
            "ulimit -v 1048576; exec \"$@\"",
            "sh",
            env!("CARGO_BIN_EXE_questlab"),
        ]);
        scratch.finish(command.args(words))
    };
    for command in ["plan", "check"] {
        capped(&[command, "deep", "problem"]).expect(31, &["nest"]);
        capped(&[command, "huge", "problem"]).expect(31, &["over the limit"]);
        // Lifted search needs no ground task.
        capped(&[command, "wide", "problem"]).expect(0, &[]);
    }
    capped(&["plan", "wide", "problem", "--top-k", "2"])
        .expect(34, &["action `boom` has too many"]);
}
