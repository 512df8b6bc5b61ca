//! Tables by domain, filters, merged benchmarks and comparisons.
#![cfg(target_os = "linux")]

use crate::support::Scratch;

/// Two revisions of a mock planner, on two domains of two tasks. Each problem says in a comment how
/// many states the planner claims, and the second revision needs twice as many and fails on one.
fn revisions() -> Scratch {
    let scratch = Scratch::new();
    for (domain, counts) in [("lamps", [2, 8]), ("torches", [10, 1000])] {
        scratch.write(
            &format!("ipc/{domain}/domain.pddl"),
            "(define (domain d) (:predicates (lit)) (:action light :effect (lit)))",
        );
        for (number, count) in counts.into_iter().enumerate() {
            scratch.write(
                &format!("ipc/{domain}/p{number}.pddl"),
                &format!("; {count}\n(define (problem p) (:domain d) (:goal (lit)))"),
            );
        }
    }
    scratch.write(
        "m.toml",
        "kind = 'planners'\ntasks = 'ipc'\ntables = [{ attribute = 'expanded' }]
         [[planners]]\nname = 'mock'\ncommand = ['sh', 'mock.sh', '{problem}', '{plan}']",
    );
    for (run, factor) in [("old", 1), ("new", 2)] {
        let script = format!(
            "n=$(( {factor} * $(head -1 $1 | cut -c3-) )); echo Expanded $n states; [ $n = 2000 ] || echo '(light)' > $2"
        );
        scratch.write("mock.sh", &script);
        scratch
            .run(&format!("run m.toml --out {run}"))
            .expect(0, &[]);
    }
    scratch
}

#[test]
fn runs_are_merged_filtered_and_compared() {
    let scratch = revisions();
    assert_eq!(
        scratch.read("old/tables/expanded-sum.csv"),
        "domain,tasks,mock\nlamps,2,10\ntorches,2,1010\nall,4,1020\n"
    );
    scratch.run("status old").expect(0, &["4 of 4 cells"]);

    scratch
        .run("report old new --table expanded --table expanded:geometric-mean --out both")
        .expect(0, &["From mock@old to mock@new"]);
    let table = |name: &str| scratch.read(&format!("both/tables/{name}.csv"));
    assert!(table("expanded-sum").ends_with("lamps,2,10,20\ntorches,1,10,20\nall,3,20,40\n"));
    assert!(table("expanded-geometric-mean").contains("lamps,2,4,8\n"));
    assert!(table("comparison").contains("\nall,4,0,1,3,"));
    assert!(table("changes").ends_with("after\ntorches,p1.pddl,1,gave-up\n"));

    let part = scratch
        .run("report old new --domains lam* --tasks p1.pddl --planners *new --json")
        .expect(0, &[])
        .json();
    assert_eq!(
        (
            part["cells"].as_array().unwrap().len(),
            &part["cells"][0]["result"]["statistics"]["expanded"]
        ),
        (1, &16.0.into())
    );
    for (flags, phrase) in [
        ("--domains lamp", "did you mean `lamps`"),
        ("--table expandd", "did you mean `expanded`"),
        ("--compare mock mock@new", "no planner `mock`"),
        ("--out old", "a run folder"),
        ("--out both", "already exists"),
        ("ipc", "no finished run"),
    ] {
        scratch
            .run(&format!("report old new {flags}"))
            .expect(31, &[phrase]);
    }
}

#[test]
fn runs_on_other_tasks_add_up_and_runs_under_other_limits_do_not() {
    let scratch = revisions();
    for domain in ["lamps", "torches"] {
        scratch
            .run(&format!(
                "run m.toml --set tasks=ipc/{domain} --out {domain}"
            ))
            .expect(0, &[]);
    }
    scratch
        .run("report lamps torches")
        .expect(0, &["Of 4 tasks", "mock solves 3"]);
    scratch
        .run("run m.toml --set time_limit=3s --out short")
        .expect(0, &[]);
    scratch
        .run("report old short")
        .expect(31, &["the same limits"]);
}
