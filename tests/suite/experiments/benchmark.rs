//! The `planners` experiment, with mock planners that misbehave.
#![cfg(target_os = "linux")]

use crate::support::Scratch;
use serde_json::Value;

fn outcomes(summary: &Value) -> Vec<String> {
    let outcome = |cell: &Value| {
        format!(
            "{} {}",
            cell["result"]["status"].as_str().unwrap(),
            cell["result"]["cost"]
        )
    };
    summary["cells"]
        .as_array()
        .unwrap()
        .iter()
        .map(outcome)
        .collect()
}

fn lamp() -> Scratch {
    let domain =
        "(define (domain lamp) (:predicates (lit)) (:action light :effect (lit)) (:action wait))";
    let problem = "(define (problem p) (:domain lamp) (:goal (lit)))";
    Scratch::with(&[
        ("ipc/$(x) y/p01-domain.pddl", domain),
        ("ipc/$(x) y/p01-dark.pddl", problem),
    ])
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
        "kind = 'planners'\ntasks = 'ipc'\ntime_limit = 0.4\n[[planners]]\npreset = 'first'\n"
            .to_owned();
    for (number, script) in scripts.iter().enumerate() {
        scratch.write(&format!("{number}.sh"), script);
        manifest += &format!(
            "[[planners]]\nname = 'mock{number}'\ncommand = ['sh', '{number}.sh', '{{plan}}']\n"
        );
    }
    scratch.write(
        "m.toml",
        &(manifest + "[[planners]]\nname = '<script>'\ncommand = ['./absent']"),
    );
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
    assert!(
        summary["cells"][4]["result"]["wall_seconds"]
            .as_f64()
            .unwrap()
            >= 4.0
    );
    assert!(
        summary["cells"][0]["result"]["peak_bytes"]
            .as_u64()
            .unwrap()
            > 1 << 20
    );
    let report = scratch.read("r/report.html");
    assert!(
        report.contains("oops") && report.contains("cannot start") && !report.contains("<script>")
    );
    assert!(
        scratch
            .read("r/cells.csv")
            .contains("$(x) y,p01-dark.pddl,first,solved,1,")
    );
}

#[test]
fn a_planner_that_fills_the_memory_is_stopped() {
    let scratch = crate::planning::planner::parity(40);
    scratch.write("tasks.csv", "problem;domain\np;d");
    scratch.write("m.toml", "kind = 'planners'\ntasks = ['tasks.csv']\ntime_limit = '2m'\nmemory_limit = '40M'\nplanners = [{ preset = 'blind' }]");
    assert_eq!(
        outcomes(&scratch.run("run m.toml --json").json()),
        ["out-of-memory null"]
    );
    scratch.write("tasks.csv", "problem;domain\nq;d");
    scratch
        .run("run m.toml")
        .expect(31, &["tasks.csv:2", "no such file"]);
}

#[test]
fn the_bundled_benchmark_needs_nothing_else() {
    let summary = Scratch::new()
        .run("run planners --set tasks=temple:klr,heist:lock --json")
        .json();
    assert_eq!(outcomes(&summary)[2..4], ["solved 7.0", "solved 7.0"]);
    assert!(
        summary["planners"]
            .as_array()
            .unwrap()
            .iter()
            .all(|score| score["solved"] == 2)
    );
}

/// A manifest over the lamp, with a planner for each script. `$1` is the plan file.
fn with_scripts(scratch: &Scratch, settings: &str, scripts: &[(&str, &str)]) {
    let mut manifest = format!("kind = 'planners'\ntasks = 'ipc'\n{settings}\n");
    for (name, script) in scripts {
        scratch.write(&format!("{name}.sh"), script);
        let is_optimal = name.starts_with("optimal");
        manifest += &format!(
            "[[planners]]\nname = '{name}'\noptimal = {is_optimal}\ncommand = ['sh', '{name}.sh', '{{plan}}']\ndepends = ['{name}.sh']\n"
        );
    }
    scratch.write("m.toml", &manifest);
}

fn add_task(scratch: &Scratch) {
    scratch.write(
        "ipc/$(x) y/p01-more.pddl",
        "(define (problem q) (:domain lamp) (:goal (lit)))",
    );
}

#[test]
fn the_limit_counts_cpu_time_also_of_many_short_processes() {
    let scratch = lamp();
    let busy = "while :; do sh -c 'i=0; while [ $i -lt 3000 ]; do i=$((i+1)); done'; done";
    with_scripts(
        &scratch,
        "time_limit = 0.5",
        &[("patient", "sleep 1; echo '(light)' > $1"), ("busy", busy)],
    );
    let summary = scratch.run("run m.toml --json").json();
    assert_eq!(outcomes(&summary), ["solved 1.0", "out-of-time null"]);
    assert!(
        summary["cells"][1]["result"]["cpu_seconds"]
            .as_f64()
            .unwrap()
            < 1.0
    );
}

#[test]
fn claims_are_checked_against_other_plans_and_a_bad_plan_voids_its_domain() {
    let scratch = lamp();
    add_task(&scratch);
    let once = scratch.path("once").display().to_string();
    let flaky = format!("[ -e {once} ] && echo '(light)' > $1 || echo '(wait)' > $1; touch {once}");
    let scripts = [
        ("honest", "echo '(wait)(light)' > $1"),
        ("denier", "exit 11"),
        ("optimal", "echo '(wait)(wait)(light)' > $1"),
        ("bounded", "exit 13"),
        ("flaky", &flaky),
    ];
    scratch.write(
        "best.csv",
        "problem,cost\nipc/$(x) y/p01-dark.pddl,1\nipc/$(x) y/p01-more.pddl,-",
    );
    with_scripts(&scratch, "reference_costs = 'best.csv'", &scripts);
    let summary = scratch.run("run m.toml --out r --json").json();
    assert_eq!(
        outcomes(&summary)[..5],
        [
            "solved 2.0",
            "wrong null",
            "wrong 3.0",
            "gave-up null",
            "invalid null"
        ]
    );
    assert_eq!(outcomes(&summary)[9], "solved 1.0");
    let scores = |key: &str| {
        Value::from_iter(
            summary["planners"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it[key].clone()),
        )
    };
    assert_eq!(scores("solved").to_string(), "[2,0,0,0,0]");
    // 1/2 by the reference, and 1/2 by the flaky planner's plan.
    assert_eq!(scores("quality").to_string(), "[1.0,0.0,0.0,0.0,0.0]");
    assert!(
        scratch
            .read("r/tables/faults.csv")
            .contains("but honest has a plan of cost 2")
    );
    assert!(
        scratch
            .read("r/tables/causes.tex")
            .contains(r"wrong & 0 & 2 & 2 & 0 & 0 \\")
    );
}

#[test]
fn only_a_last_plan_that_was_cut_off_is_dropped() {
    let scratch = lamp();
    let nine =
        "for n in 1 2 3 4 5 6 7 8 9; do printf '(wait)(light)\\n; cost = 2\\n' > $1.$n; done";
    let scripts = [
        ("torn", format!("{nine}; printf '(wai' > $1.10; exit 2")),
        (
            "short",
            format!("{nine}; echo '(wait)' > $1.10; kill -9 $$"),
        ),
        (
            "closed",
            format!("{nine}; printf '(wait)\\n; cost = 1\\n' > $1.10; exit 23"),
        ),
        ("early", format!("{nine}; echo '(wait)' > $1.3; exit 23")),
        ("whole", format!("{nine}; echo '(wait)' > $1.10")),
        ("alone", "printf '(li' > $1; exit 23".into()),
    ];
    with_scripts(
        &scratch,
        "",
        &scripts
            .each_ref()
            .map(|(name, script)| (*name, script.as_str())),
    );
    let expected = [
        "solved 2.0",
        "solved 2.0",
        "invalid null",
        "invalid null",
        "invalid null",
        "out-of-time null",
    ];
    assert_eq!(outcomes(&scratch.run("run m.toml --json").json()), expected);
}

#[test]
fn the_agile_score_counts_the_time_to_the_first_plan() {
    let scratch = lamp();
    with_scripts(
        &scratch,
        "time_limit = 1.5",
        &[("anytime", "echo '(light)' > $1.1; while :; do :; done")],
    );
    let summary = scratch.run("run m.toml --json").json();
    assert!(
        summary["cells"][0]["result"]["cpu_seconds"]
            .as_f64()
            .unwrap()
            >= 1.4
    );
    assert_eq!(summary["planners"][0]["agile"], 1.0);
}

#[test]
fn on_the_same_folder_only_the_cells_that_changed_run_again() {
    let scratch = lamp();
    let calls = scratch.path("calls").display().to_string();
    let script =
        |mark: &str| format!("printf {mark} >> {calls}; echo 'Tried 7 doors'; echo '(light)' > $1");
    let run = |flags: &str| {
        scratch.write("calls", "");
        scratch
            .run(&format!("run m.toml --out r {flags}"))
            .expect(0, &[]);
        scratch.read("calls")
    };
    with_scripts(&scratch, "", &[("a", &script("a")), ("b", &script("b"))]);
    assert_eq!([run(""), run("")], ["ab", ""]);
    scratch.write("b.sh", &script("B"));
    assert_eq!(run(""), "B");
    let all = [
        ("c", &*script("c")),
        ("a", &script("a")),
        ("b", &script("B")),
    ];
    with_scripts(&scratch, "", &all);
    assert_eq!(run(""), "c");
    add_task(&scratch);
    assert_eq!(run(""), "caB");
    let further = "patterns = { doors = 'Tried (\\d+)' }\nplots = [{ attribute = 'doors', x = 'a', y = 'b' }]";
    with_scripts(&scratch, further, &all);
    assert_eq!(run(""), "");
    let table = scratch.read("r/cells.csv");
    let (rest, folder) = table.trim_end().rsplit_once(',').unwrap();
    assert!(rest.ends_with(",7") && table.lines().next().unwrap().ends_with(",doors,folder"));
    assert_eq!(scratch.read(&format!("r/{folder}/sas_plan")), "(light)\n");
    assert_eq!(
        scratch.read(&format!("r/{folder}/planner.log")),
        "Tried 7 doors\n"
    );
    assert!(
        scratch
            .read("r/figures/doors-b-against-a.svg")
            .contains("doors of b")
    );
    assert!(
        !scratch
            .path("r/figures/cpu-seconds-a-against-c.svg")
            .exists()
    );
    assert_eq!(
        [run("--set time_limit=9"), run(""), run("--force")],
        ["caBcaB", "", "caBcaB"]
    );
}

#[test]
fn flags_are_swept_and_our_statistics_are_columns() {
    let manifest = "kind = 'planners'\ntasks = 'temple:klr'\n[[planners]]\nname = 'a'\npreset = 'hsp2'\n\
        flags = ['--heuristic', '{h}']\nsweep = { h = ['hmax', 'hadd'], weight = [1, 2.5] }";
    let scratch = Scratch::with(&[("m.toml", manifest)]);
    let summary = scratch.run("run m.toml --out r --json").json();
    assert_eq!(summary["cells"][1]["planner"], "a h=hmax weight=2.5");
    scratch.run("compose temple klr --out w").expect(0, &[]);
    let alone = scratch
        .run("plan w/domain.pddl w/problem.pddl --preset hsp2 --heuristic hmax --weight 2.5 --json")
        .json();
    for name in [
        "expanded",
        "evaluated",
        "generated",
        "initial_h",
        "facts",
        "operators",
    ] {
        assert_eq!(
            summary["cells"][1]["result"]["statistics"][name],
            alone["statistics"][name].as_f64().unwrap()
        );
    }
    for (setting, cause) in [
        ("patterns.x='('", "unclosed group"),
        ("patterns.x='none'", "one group"),
        ("patterns.cost='(1)'", "a column already"),
        ("plots=[{attribute='expnded',x='a',y='a'}]", "not `expnded`"),
        ("plots=[{attribute='cost',x='a',y='a'}]", "not `a`"),
        ("tasks=bundled:maze", "courier, sliding, zombie"),
    ] {
        scratch
            .run(&format!("run m.toml --set {setting}"))
            .expect(31, &[cause]);
    }
}

#[test]
fn a_wrapped_script_is_part_of_the_key_and_a_passing_edit_stops_the_run() {
    let scratch = lamp();
    let tasks = "tasks = ['ipc', 'ipc/$(x) y/p01-dark.pddl']";
    scratch.write("m.toml", &format!("kind = 'planners'\n{tasks}\nplanners = [{{ name = 'a', command = ['env', 'A=1', 'sh', 'bare'] }}]"));
    for (line, outcome) in [
        ("echo '(light)' > sas_plan", "solved 1.0"),
        ("exit 12", "gave-up null"),
    ] {
        scratch.write("bare", &format!("#!/bin/sh\n{line}"));
        assert_eq!(
            outcomes(&scratch.run("run m.toml --out r --json").json()),
            [outcome]
        );
    }
    scratch.write("bare", "#!/bin/sh\ntouch -t 200001010000 \"$0\"");
    scratch
        .run("run m.toml --out r")
        .expect(31, &["changed during the run"]);
}

#[test]
fn plans_are_ranked_by_a_metric_that_does_not_follow_from_their_cost() {
    let domain = "(define (domain d) (:predicates (done) (tidy)) (:functions (total-cost))
      (:action finish :effect (and (done) (increase (total-cost) 1)))
      (:action sweep :effect (and (tidy) (increase (total-cost) 2))))";
    let manifest = "kind = 'planners'\ntasks = ['tasks.csv']
        [[planners]]\nname = 'hasty'\ncommand = ['cp', 'hasty', '{plan}']
        [[planners]]\nname = 'boastful'\noptimal = true\ncommand = ['cp', 'hasty', '{plan}']
        [[planners]]\npreset = 'anytime'\n[[planners]]\npreset = 'optimal'";
    // Without sweeping they come to 6 and 4, and with it to 3 and 7.
    let penalty = "(+ (total-cost) (* 5 (is-violated neat)))";
    for (metric, hasty) in [
        (format!("minimize {penalty}"), 3.0 / 6.0),
        (format!("maximize (- 10 {penalty})"), 4.0 / 7.0),
    ] {
        let problem = format!(
            "(define (problem p) (:domain d) (:goal (and (done) (preference neat (tidy)))) (:metric {metric}))"
        );
        let scratch = Scratch::with(&[
            ("d", domain),
            ("p", &problem),
            ("hasty", "(finish)"),
            ("tasks.csv", "domain,problem\nd,p"),
            ("m.toml", manifest),
        ]);
        let summary = scratch.run("run m.toml --json").json();
        assert_eq!(
            outcomes(&summary),
            ["solved 1.0", "wrong 1.0", "solved 3.0", "solved 3.0"]
        );
        let quality = |planner: usize| summary["planners"][planner]["quality"].as_f64().unwrap();
        assert_eq!([0, 2, 3].map(quality), [hasty, 1.0, 1.0]);
        scratch
            .run("plan d p --preset optimal")
            .expect(0, &["cost = 3 (general cost)"]);
    }
}
