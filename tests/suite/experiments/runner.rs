//! Sweeps, resuming, run folders and Slurm.

use crate::support::{Scratch, repository};
use questlab_search::Seed;
use rand::RngExt;
use serde_json::json;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const SWEEP: &str = "kind = \"aar\"
runs = 2
evolution = { generations = 6, iterations = 60 }
agreement = { worlds = 2, worlds_per_run = 1, iterations = 60, query_iterations = 10, max_draws = 4 }
sweep = { evolution.mu = [3, 5], seed = { from = 1, to = 8 } }";

fn start(scratch: &Scratch, line: &str) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_questlab"));
    command
        .args(line.split(' '))
        .current_dir(scratch.path(""))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

fn wait_until(mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_so() {
        assert!(Instant::now() < deadline, "it never came to that");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn kill(mut child: Child) {
    child.kill().and_then(|()| child.wait()).unwrap();
}

#[test]
fn a_sweep_killed_twenty_times_gives_the_bytes_of_an_unbroken_one() {
    let scratch = Scratch::with(&[("m.toml", SWEEP)]);
    let began = Instant::now();
    scratch
        .run("run m.toml --out whole --threads 1")
        .expect(0, &["Over 16 units"]);
    let duration = began.elapsed();
    let generator = &mut Seed::new(1).generator();
    for _ in 0..20 {
        let child = start(&scratch, "run m.toml --out broken --threads 2");
        std::thread::sleep(duration.mul_f64(generator.random_range(0.0..0.08)));
        kill(child);
    }
    scratch.run("run m.toml --out broken").expect(0, &[]);
    for file in ["summary.json", "sweep.csv", "report.html"] {
        assert_eq!(
            scratch.read(&format!("broken/{file}")),
            scratch.read(&format!("whole/{file}"))
        );
    }
    scratch.run("report broken --unit 10").expect(0, &[]);
    scratch
        .run("run m.toml --set evolution.mu=5 --seed 2 --out alone")
        .expect(0, &[]);
    assert_eq!(
        scratch.read("broken/unit-10/summary.json"),
        scratch.read("alone/summary.json")
    );
}

#[test]
fn a_killed_study_goes_on_from_its_last_measured_world() {
    let scratch = Scratch::new();
    let line = "run study --set space=temple --set runs=1 --set evolution.generations=1 --set agreement.worlds=150 --threads 1";
    let child = start(&scratch, &format!("{line} --out r"));
    let journal = || {
        Some(
            scratch
                .path("r/units")
                .read_dir()
                .ok()?
                .next()?
                .ok()?
                .path()
                .join("whole"),
        )
    };
    let text = || {
        journal()
            .and_then(|path| std::fs::read_to_string(path).ok())
            .unwrap_or_default()
    };
    wait_until(|| text().matches("Tables(Guided), agreement in").count() > 15);
    kill(child);
    // No world is so large, so a study that shows this size has not measured the world again.
    let (before, after) = text()
        .rsplit_once("\"size\":")
        .map(|(a, b)| (a.to_owned(), b.to_owned()))
        .unwrap();
    std::fs::write(journal().unwrap(), format!("{before}\"size\":99000{after}")).unwrap();
    let summary = scratch
        .run(&format!("{line} --out r --json"))
        .expect(0, &[])
        .json();
    assert!(
        summary["agreement"]["random"]["mean_size"]
            .as_f64()
            .unwrap()
            > 1_000.0
    );
}

#[test]
fn a_busy_or_foreign_folder_is_refused_with_the_reason() {
    let scratch = Scratch::new();
    let long = "run aar --set space=s --set evolution.generations=1000000";
    scratch.run("new space s").expect(0, &[]);
    let child = start(&scratch, long);
    wait_until(|| scratch.path("runs/aar/units").exists());
    scratch.run(long).expect(31, &["in use by another run"]);
    scratch
        .run("status runs/aar")
        .expect(0, &["running, with 0 of 1"]);
    kill(child);
    scratch.run("report runs/aar").expect(12, &["not finished"]);
    scratch
        .run(&format!("{long} --seed 2 --out runs/aar"))
        .expect(31, &["`seed` was 1, and is now 2"]);
    scratch.write("s/fragments/shortcut.pddl", "(define (fragment other))");
    scratch
        .run(&format!("{long} --out runs/aar"))
        .expect(31, &["s has changed"]);
}

/// A limit on the size of files fails a write halfway, as a full disk does.
#[test]
#[cfg(unix)]
fn after_a_full_disk_the_saved_generations_are_used() {
    let scratch = Scratch::new();
    let line = "run frustration --set generated=1 --set generations=60";
    scratch.run(&format!("{line} --out whole")).expect(0, &[]);
    let full = |out: &str| {
        let script = format!("trap '' XFSZ; ulimit -f 16; exec \"$0\" {line} --out {out}");
        scratch
            .finish(Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_questlab")]))
            .expect(31, &["cannot write the file"]);
    };
    for folder in ["resumed", "forged"] {
        full(folder);
    }
    let journal = scratch
        .path("forged/units")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path()
        .join("whole");
    std::fs::write(
        &journal,
        std::fs::read_to_string(&journal)
            .unwrap()
            .replacen("[-", "[", 1),
    )
    .unwrap();
    let summary = |out: &str| {
        scratch
            .run(&format!("{line} --json --out {out}"))
            .expect(0, &[])
            .stdout
    };
    assert_eq!(summary("resumed"), scratch.read("whole/summary.json"));
    assert_ne!(
        summary("forged"),
        scratch.read("whole/summary.json"),
        "a stored score is recalled, not recomputed"
    );
}

#[test]
fn a_bad_sweep_stops_before_any_work() {
    for (sweep, cause) in [
        ("evolution.mu = [3, 0]", "`evolution.mu` must lie"),
        ("evolution.lamda = [3]", "did you mean `lambda`"),
        ("seed = 4", "m.toml:2"),
        ("seed = [1, 1]", "different"),
    ] {
        let scratch =
            Scratch::with(&[("m.toml", &format!("kind = \"aar\"\nsweep = {{ {sweep} }}"))]);
        scratch.run("run m.toml --out r").expect(31, &[cause]);
        assert!(!scratch.path("r").exists());
    }
}

#[test]
fn users_names_stay_text_in_pages_tables_and_scripts() {
    let scratch = Scratch::new();
    let names = ["<script>", "=1+1", "$(x)", "!$acepst"];
    let planners: String = names
        .iter()
        .map(|name| format!("[[planners]]\nname = '{name}'\npreset = 'first'\n"))
        .collect();
    scratch.write(
        "$(x).toml",
        &format!("kind = 'planners'\ntasks = ['temple:!$acepst']\n{planners}"),
    );
    scratch.run("run $(x).toml --out r").expect(0, &names);
    assert!(
        !scratch.read("r/report.html").contains("<script>")
            && scratch.read("r/report.html").contains("&lt;script&gt;")
    );
    assert!(scratch.read("r/cells.csv").contains(",'=1+1,"));

    // With a stand-in for the program, the script shows the words that the shell makes of it.
    let script = scratch
        .run("run $(x).toml --slurm --dry-run --out it's$(x)!$acepst")
        .expect(0, &["--job-name=questlab-x\""])
        .stdout;
    let echo = script.replace(
        &format!("exec '{}'", env!("CARGO_BIN_EXE_questlab")),
        "printf '%s\\n'",
    );
    scratch
        .finish(Command::new("sh").args(["-c", &echo]))
        .expect(0, &["/it's$(x)!$acepst\n"]);
    scratch.write("bad.toml", "kind = 'aar'\nslurm.account = \"a\\nrm x\"");
    scratch
        .run("run bad.toml --slurm --dry-run")
        .expect(31, &["line breaks"]);
}

#[test]
fn ten_thousand_units_fit_the_default_array_limit() {
    let found = Scratch::new().run("run quest-scaling --set replicates=10000 --slurm --dry-run --json --set slurm.partition=7").expect(0, &["--partition=7"]).json();
    assert_eq!(
        json!([found["pieces"], found["tasks"]]),
        json!([10_000, 1_000])
    );
}

#[test]
fn every_listed_manifest_can_be_copied_and_the_published_schemas_are_current() {
    let scratch = Scratch::new();
    for name in scratch.run("list --json").json()["manifests"]
        .as_array()
        .unwrap()
    {
        scratch
            .run(&format!(
                "new experiment --force --from {}",
                name.as_str().unwrap()
            ))
            .expect(0, &[]);
        scratch
            .run("run experiment.toml --slurm --dry-run")
            .expect(0, &["#SBATCH"]);
    }
    for format in [
        "manifest", "space", "personas", "quests", "scenes", "level", "tags", "legend",
    ] {
        let published =
            std::fs::read_to_string(repository(&format!("schemas/{format}.json"))).unwrap();
        assert_eq!(
            scratch.run(&format!("schema {format}")).stdout,
            published,
            "write it again with `questlab schema {format}`"
        );
    }
    scratch
        .run("completions bash")
        .expect(0, &["--explain-limit"]);
}

#[test]
#[ignore = "needs the cluster of .ci/slurm"]
fn on_slurm_a_cancelled_task_is_resubmitted_to_the_same_bytes() {
    let scratch = Scratch::with(&[(
        "m.toml",
        &format!(
            "{SWEEP}\nslurm = {{ max_array_size = 5, time = '5:00', options = ['--comment=two words'] }}"
        ),
    )]);
    scratch.run("run m.toml --out here").expect(0, &[]);
    let (line, slurm) = (
        "run m.toml --slurm --out it's$(x)",
        |program: &str, words: &[&str]| {
            scratch
                .finish(Command::new(program).args(words))
                .expect(0, &[])
        },
    );
    // Held, the jobs cannot finish before one is cancelled.
    let jobs = scratch
        .run(&format!("{line} --json --set slurm.options=--hold"))
        .expect(0, &[])
        .json()["jobs"]
        .clone();
    let [array, collector] = [0, 1].map(|job| jobs[job].as_str().unwrap());
    scratch.run(line).expect(31, &["in use by jobs on Slurm"]);
    slurm("scancel", &[&format!("{array}_2")]);
    slurm(
        "scontrol",
        &["release", &format!("{array}_[0,1,3],{collector}")],
    );
    wait_until(|| scratch.run("status it's$(x) --json").json()["jobs"] == json!([]));
    scratch
        .run("status it's$(x)")
        .expect(0, &["stopped, with 12 of 16"]);
    scratch
        .run(&format!("{line} --wait"))
        .expect(0, &["4 pieces"]);
    assert_eq!(
        scratch.read("it's$(x)/summary.json"),
        scratch.read("here/summary.json")
    );

    let benchmark = scratch
        .run("run planners --slurm --wait --json --set slurm.max_array_size=3 --set tasks=temple:klr,heist:lock")
        .expect(0, &["8 pieces"])
        .json();
    assert_eq!(benchmark["planners"][3]["solved"], 2);
}
