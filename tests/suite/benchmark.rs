//! The `planners` experiment, with mock planners that misbehave.
#![cfg(target_os = "linux")]

use crate::support::Scratch;
use serde_json::Value;

fn outcomes(summary: &Value) -> Vec<String> {
    let outcome = |cell: &Value| {
        format!("{} {}", cell["result"]["status"].as_str().unwrap(), cell["result"]["cost"])
    };
    summary["cells"].as_array().unwrap().iter().map(outcome).collect()
}

fn lamp() -> Scratch {
    let domain =
        "(define (domain lamp) (:predicates (lit)) (:action light :effect (lit)) (:action wait))";
    let problem = "(define (problem p) (:domain lamp) (:goal (lit)))";
    Scratch::with(&[("ipc/$(x) y/p01-domain.pddl", domain), ("ipc/$(x) y/p01-dark.pddl", problem)])
}

#[test]
fn a_planner_that_lies_crashes_or_hangs_costs_one_cell_and_leaves_no_process() {
    let scratch = lamp();
    let pid_file = scratch.path("pid").display().to_string();
    let scripts = [
        "echo '(wait)(light)' > $1.1; echo '(light)' > $1.2; exit 23".to_owned(),
        "echo '(wait)' > $1".into(),
        "echo oops; kill -SEGV $$".into(),
        format!("setsid sleep 600 & echo $! > {pid_file}; sleep 600"),
        "exit 0".into(),
    ];
    let mut manifest =
        "kind = 'planners'\ntasks = 'ipc'\ntime_limit = 2\n[[planners]]\npreset = 'first'\n"
            .to_owned();
    for (number, script) in scripts.iter().enumerate() {
        scratch.write(&format!("{number}.sh"), script);
        manifest += &format!(
            "[[planners]]\nname = 'mock{number}'\ncommand = ['sh', '{number}.sh', '{{plan}}']\n"
        );
    }
    scratch
        .write("m.toml", &(manifest + "[[planners]]\nname = '<script>'\ncommand = ['./absent']"));
    let summary = scratch.run("run m.toml --out r --json").json();
    let expected = [
        "solved 1.0",
        "solved 1.0",
        "invalid null",
        "crashed null",
        "out-of-time null",
        "gave-up null",
        "crashed null",
    ];
    assert_eq!(outcomes(&summary), expected);
    assert!(!std::path::Path::new(&format!("/proc/{}", scratch.read("pid").trim())).exists());
    assert!(summary["cells"][0]["result"]["peak_bytes"].as_u64().unwrap() > 1 << 20);
    let report = scratch.read("r/report.html");
    assert!(
        report.contains("oops") && report.contains("cannot start") && !report.contains("<script>")
    );
    assert!(scratch.read("r/cells.csv").contains("$(x) y,p01-dark.pddl,first,solved,1,"));
}

#[test]
fn a_planner_that_fills_the_memory_is_stopped() {
    let scratch = crate::planner::parity(40);
    scratch.write("tasks.csv", "problem;domain\np;d");
    scratch.write("m.toml", "kind = 'planners'\ntasks = ['tasks.csv']\ntime_limit = '2m'\nmemory_limit = '40M'\nplanners = [{ preset = 'blind' }]");
    assert_eq!(outcomes(&scratch.run("run m.toml --json").json()), ["out-of-memory null"]);
    scratch.write("tasks.csv", "problem;domain\nq;d");
    scratch.run("run m.toml").expect(31, &["tasks.csv:2", "no such file"]);
}

#[test]
fn the_bundled_benchmark_needs_nothing_else() {
    let summary =
        Scratch::new().run("run planners --set tasks=temple:klr,heist:lock --json").json();
    assert_eq!(outcomes(&summary)[2..4], ["solved 7.0", "solved 7.0"]);
    assert!(summary["planners"].as_array().unwrap().iter().all(|score| score["solved"] == 2));
}
