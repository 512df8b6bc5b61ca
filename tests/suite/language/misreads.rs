//! Inputs that once gave a wrong result and no error.

use crate::support::{Scratch, repository};
use questlab_domains::zelda::{Level, TILE};
use questlab_experiments::{Manifest, Run};
use questlab_pddl::Source;

#[test]
fn a_quote_that_is_never_closed_is_refused_with_its_line() {
    for (command, file, place) in [
        (
            "stats aar",
            "open-quote-counts.csv",
            "open-quote-counts.csv:13",
        ),
        (
            "profile bfi",
            "open-quote-answers.csv",
            "open-quote-answers.csv:2",
        ),
    ] {
        let file = repository("tests/faults").join(file);
        Scratch::new()
            .run_on(command, &[&file])
            .expect(31, &[place, "quote"]);
    }
}

#[test]
fn a_map_from_a_spreadsheet_keeps_its_shape() {
    let shape = |level: Level| {
        (
            level.walls().collect::<Vec<_>>(),
            level.goals().collect::<Vec<_>>(),
        )
    };
    let open = |name: &str| shape(Level::open(repository("tests/faults").join(name)).unwrap());
    let (walls, goals) = open("map-with-empty-cells.csv");
    // The start is in column 1 of row 1, and the goal in column 9 of row 2.
    assert_eq!(goals, [[8 * TILE, TILE]]);
    assert!((-1..4).all(|row| walls.contains(&[10 * TILE, row * TILE])));
    let spaced =
        std::fs::read_to_string(repository("tests/faults/map-with-comma-space.csv")).unwrap();
    let plain = Level::read(&Source::new("map", spaced.replace(", ", ""))).unwrap();
    assert_eq!(open("map-with-comma-space.csv"), shape(plain));
}

#[test]
fn a_run_works_from_the_inputs_that_it_hashed() {
    for (starter, manifest, file, from, to) in [
        (
            "quests",
            "kind = 'quest-story'\nlibrary = 'in'",
            "in/quests.toml",
            "(asleep)",
            "(fed)",
        ),
        (
            "space",
            "kind = 'agreement'\nspace = 'in'\ngenomes = ['coin@forest']\nreplicates = 1",
            "in/personas.toml",
            "items = 1",
            "items = 0",
        ),
        (
            "space",
            "kind = 'aar'\nspace = 'in'\nevolution.generations = 1",
            "in/personas.toml",
            "-0.1",
            "-0.2",
        ),
    ] {
        let scratch = Scratch::with(&[("m.toml", manifest)]);
        scratch.run(&format!("new {starter} in")).expect(0, &[]);
        scratch.run("run m.toml --out before").expect(0, &[]);
        let claimed = Run::at(
            Manifest::open(scratch.path("m.toml")).unwrap(),
            scratch.path("during"),
            false,
        );
        scratch.write(file, &scratch.read(file).replace(from, to));
        claimed.unwrap().execute(&()).unwrap();
        scratch.run("run m.toml --out after").expect(0, &[]);
        assert_eq!(
            scratch.read("during/summary.json"),
            scratch.read("before/summary.json")
        );
        assert_ne!(
            scratch.read("after/summary.json"),
            scratch.read("before/summary.json"),
            "{manifest}"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_benchmark_stores_no_cell_of_a_task_that_changed_under_it() {
    let manifest = "kind = 'planners'\ntasks = ['problem.pddl']
        planners = [{ name = 'meddler', command = ['sh', '-c', 'echo >> \"$0\"', '{problem}'] }]";
    let scratch = Scratch::with(&[("m.toml", manifest)]);
    scratch.run("new domain").expect(0, &[]);
    scratch
        .run("run m.toml --out r")
        .expect(31, &["problem.pddl", "has changed during the run"]);
    assert!(!scratch.path("r").exists());
}

#[test]
fn inf_and_nan_are_refused_before_the_work() {
    let scratch = Scratch::with(&[("m.toml", "kind = 'frustration'\n[spike]\nratio = nan")]);
    scratch
        .run("run m.toml")
        .expect(31, &["m.toml:3", "`nan` is not a finite number"]);
    for setting in [
        "spike.least=inf",
        "spike.ratio=-inf",
        "sweep.spike.least=1,nan",
    ] {
        scratch
            .run(&format!("run frustration --set {setting}"))
            .expect(31, &["is not a finite number"]);
    }
    assert!(!scratch.path("runs").exists());
    scratch
        .run("affect simulate cliffs --spike-least nan")
        .expect(2, &["a finite number"]);
}
