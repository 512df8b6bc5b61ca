//! Tests on outside data and against Fast Downward. `.ci/run` runs them.

use crate::games::temple::SHORTEST_PLANS;
use crate::support::{Ran, Scratch};
use std::path::PathBuf;
use std::process::Command;

pub(crate) fn from_environment(variable: &str) -> PathBuf {
    let path = std::env::var_os(variable)
        .unwrap_or_else(|| panic!("set {variable}; see docs/architecture.md"));
    std::fs::canonicalize(&path).unwrap_or_else(|cause| panic!("{variable}={path:?}: {cause}"))
}

/// The domain, problem and third column of each row of a task list.
pub(super) fn tasks(list: &str) -> Vec<(PathBuf, PathBuf, String)> {
    let list = from_environment("QUESTLAB_SHARED").join("data").join(list);
    let row = |line: &str| {
        let cells: Vec<_> = line.split('\t').collect();
        (
            list.with_file_name(cells[0]),
            list.with_file_name(cells[1]),
            cells[2].to_owned(),
        )
    };
    let tasks: Vec<_> = std::fs::read_to_string(&list)
        .unwrap()
        .lines()
        .skip(1)
        .map(row)
        .collect();
    assert!(!tasks.is_empty());
    tasks
}

/// Runs Fast Downward's blind search on the scratch folder's domain.pddl and problem.pddl.
fn fast_downward(scratch: &Scratch) -> Ran {
    fast_downward_on(scratch, &["domain.pddl", "problem.pddl"])
}

fn fast_downward_on(scratch: &Scratch, files: &[&str]) -> Ran {
    let mut command = Command::new("python3");
    command.arg(from_environment("QUESTLAB_FAST_DOWNWARD"));
    scratch.finish(command.args(files).args(["--search", "astar(blind())"]))
}

fn check_optimal_costs(list: &str, preset: &str, flags: &str) {
    for (domain, problem, cost) in tasks(list) {
        let scratch = Scratch::new();
        let found = scratch.run_on(
            &format!("plan --json --plan-file plan --preset {preset} {flags}"),
            &[&domain, &problem],
        );
        assert_eq!(found.json()["cost"].to_string(), cost, "{problem:?}");
        let verdict = scratch.run_on(
            &format!("validate --json {flags}"),
            &[&domain, &problem, "plan".as_ref()],
        );
        assert_eq!(verdict.json()["cost"].to_string(), cost, "{problem:?}");
    }
}

#[test]
#[ignore = "needs the competition tasks"]
fn blind_search_finds_each_optimal_cost() {
    check_optimal_costs("ipc/optimal.tsv", "blind", "");
}

#[test]
#[ignore = "needs the competition tasks"]
fn the_optimal_preset_finds_each_optimal_cost() {
    check_optimal_costs("ipc/optimal.tsv", "optimal", "");
}

#[test]
#[ignore = "needs the competition tasks"]
fn abstractions_alone_find_each_optimal_cost() {
    check_optimal_costs(
        "ipc/optimal.tsv",
        "optimal --heuristic scp --pruning stubborn",
        "",
    );
}

#[test]
#[ignore = "needs the competition tasks and Fast Downward"]
fn fast_downwards_search_finds_each_optimal_cost_in_our_sas_files() {
    for (domain, problem, cost) in tasks("ipc/optimal.tsv") {
        let scratch = Scratch::new();
        scratch
            .run_on("export --format sas --out .", &[&domain, &problem])
            .expect(0, &[]);
        fast_downward_on(&scratch, &["output.sas"]).expect(0, &[&format!("Plan cost: {cost}\n")]);
        scratch
            .run_on("validate", &[&domain, &problem, "sas_plan".as_ref()])
            .expect(0, &[]);
    }
}

#[test]
#[ignore = "needs Fast Downward"]
fn fast_downwards_search_agrees_on_the_sas_files_of_random_tasks() {
    let tokens = (0..60).map(crate::support::random_tokens::random_tokens);
    let mut solved = 0;
    for model in crate::language::core_properties::random_models(240)
        .map(|(_, model)| model)
        .chain(tokens)
    {
        let task = crate::support::task(&model);
        let Ok(sas) = task.sas() else { continue };
        let scratch = Scratch::with(&[("output.sas", &sas)]);
        let ran = fast_downward_on(&scratch, &["output.sas"]);
        let Some(cost) = crate::support::optimal_cost(&task) else {
            assert_eq!(ran.code, 11, "{sas}{ran:?}");
            continue;
        };
        ran.expect(0, &[&format!("Plan cost: {cost}\n")]);
        let steps: Vec<_> = scratch.read("sas_plan").lines().map(String::from).collect();
        assert_eq!(
            crate::language::core_properties::verdict(&model, &steps),
            questlab_pddl::Verdict::Valid(cost),
            "{sas}"
        );
        solved += usize::from(cost > 0.0);
    }
    assert!(solved > 20, "{solved}");
}

#[test]
#[ignore = "needs Fast Downward"]
fn a_benchmark_reads_fast_downwards_statistics() {
    let driver = from_environment("QUESTLAB_FAST_DOWNWARD")
        .display()
        .to_string();
    let manifest = format!(
        "kind = 'planners'\ntasks = 'temple:klr'\nplanners = [{{ name = 'peer', command = \
         ['python3', '{driver}', '{{domain}}', '{{problem}}', '--search', 'astar(blind())'] }}]"
    );
    let summary = Scratch::with(&[("m.toml", &manifest)])
        .run("run m.toml --json")
        .json();
    let statistics = &summary["cells"][0]["result"]["statistics"];
    assert_eq!(statistics.as_object().unwrap().len(), 9, "{statistics}");
    assert_eq!(statistics["initial_h"], 1.0);
}

#[test]
#[ignore = "needs the story domains"]
fn repaired_story_domains_have_their_optimal_costs() {
    check_optimal_costs("narrative/expected.tsv", "optimal", "--lenient");
}

#[test]
#[ignore = "needs Fast Downward"]
fn fast_downward_agrees_on_the_temples_shortest_plans() {
    let all_genes = "!$1234abcdefghijklmnopqrstuvwxyz";
    for (genome, steps) in SHORTEST_PLANS.into_iter().chain([(all_genes, Some(9))]) {
        let scratch = Scratch::new();
        scratch
            .run(&format!("compose temple {genome} --out ."))
            .expect(0, &[]);
        let ran = fast_downward(&scratch);
        match steps {
            Some(steps) => {
                ran.expect(0, &[&format!("Plan cost: {steps}\n")]);
                scratch
                    .run("validate domain.pddl problem.pddl sas_plan")
                    .expect(0, &[]);
            }
            None => assert!(matches!(ran.code, 10 | 11), "{genome}: {ran:?}"),
        }
    }
}

#[test]
#[ignore = "needs the story domains and Fast Downward"]
fn fast_downward_finds_the_same_cost_in_each_exported_story() {
    for (domain, problem, cost) in tasks("narrative/expected.tsv") {
        let scratch = Scratch::new();
        scratch
            .run_on("export --lenient --out .", &[&domain, &problem])
            .expect(0, &[]);
        fast_downward(&scratch).expect(0, &[&format!("Plan cost: {cost}\n")]);
    }
}

#[test]
#[ignore = "needs the competition tasks"]
fn competition_tasks_load_without_repairs() {
    for (domain, problem, _) in tasks("ipc/satisficing.tsv") {
        Scratch::new()
            .run_on("export", &[&domain, &problem])
            .expect(0, &[]);
    }
}

#[test]
#[ignore = "needs Fast Downward"]
fn fast_downward_solves_the_exported_zombie_quests() {
    let exported = Scratch::new();
    let files = exported
        .run("quest export zombie --json")
        .expect(0, &[])
        .json()["files"]
        .clone();
    for pair in files.as_array().unwrap().chunks(2).skip(1) {
        let [domain, problem] = [0, 1].map(|at| exported.read(pair[at].as_str().unwrap()));
        let scratch = Scratch::with(&[("domain.pddl", &domain), ("problem.pddl", &problem)]);
        let cost = scratch
            .run("plan domain.pddl problem.pddl --preset optimal --json")
            .json()["cost"]
            .clone();
        fast_downward(&scratch).expect(0, &[&format!("Plan cost: {cost}\n")]);
    }
}

fn study_rows(table: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(study().join(table)).unwrap();
    text.lines()
        .skip(1)
        .map(|line| line.split('\t').map(String::from).collect())
        .collect()
}

fn study() -> PathBuf {
    from_environment("QUESTLAB_SHARED").join("data/flower-hunter")
}

fn plain(value: &serde_json::Value) -> String {
    value.to_string().replace('"', "")
}

#[test]
#[ignore = "needs the study's traces"]
fn every_trace_replays_to_its_listed_outcome() {
    let replayed = Scratch::new()
        .run_on("traces replay --json", &[&study()])
        .expect(0, &[])
        .json();
    let row = |trace: &serde_json::Value| {
        [
            "level", "player", "ticks", "outcome", "hp", "coins", "kills",
        ]
        .map(|key| plain(&trace[key]))
        .to_vec()
    };
    let found: Vec<_> = replayed["traces"]
        .as_array()
        .unwrap()
        .iter()
        .map(row)
        .collect();
    assert_eq!(
        found,
        study_rows("outcomes.tsv")
            .iter()
            .map(|row| row[..7].to_vec())
            .collect::<Vec<_>>()
    );
}

#[test]
#[ignore = "needs the study's traces"]
fn the_distances_and_clusters_are_the_listed_ones_also_through_a_table() {
    let scratch = Scratch::new();
    let listed = study_rows("clusters.tsv");
    scratch.write(
        "all.csv",
        &scratch.run_on("traces export", &[&study()]).stdout,
    );
    for row in study_rows("distances.tsv") {
        let command = format!(
            "traces cluster --json --level {} --encoding {}",
            row[0], row[1]
        );
        let found = scratch.run_on(&command, &[&study()]).expect(0, &[]).json();
        assert_eq!(
            (found["mean_distance"].as_f64().unwrap() * 4095.0)
                .round()
                .to_string(),
            row[2]
        );
        let clusters = found["clusters"].as_array().unwrap().iter();
        let mut pairs: Vec<_> = clusters
            .flat_map(|one| {
                one["members"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|member| vec![plain(member), plain(&one["exemplar"])])
            })
            .collect();
        pairs.sort();
        assert_eq!(
            pairs,
            listed
                .iter()
                .filter(|entry| entry[..2] == row[..2])
                .map(|entry| entry[2..].to_vec())
                .collect::<Vec<_>>()
        );
        assert_eq!(scratch.run(&format!("{command} all.csv")).json(), found);
    }
}

#[test]
#[ignore = "needs the study's traces"]
fn even_a_short_evolution_brings_the_extended_agents_closer() {
    let line = format!(
        "run persona-agents --json --set encodings=behaviour --set evolution.generations=4 --set data={}",
        study().display()
    );
    assert!(
        Scratch::new().run(&line).expect(0, &[]).json()["extended_closer_by"]
            .as_f64()
            .unwrap()
            >= 0.15
    );
}
