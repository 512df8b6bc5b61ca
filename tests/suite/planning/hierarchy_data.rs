//! The tasks and the judged plans of the 2020 hierarchical competition.

use crate::planning::hierarchy::{hierarchy, is_valid};
use crate::planning::real_data::from_environment;
use crate::support::Scratch;
use questlab_pddl::Source;
use questlab_search::Seed;
use questlab_search::hierarchy::{HierarchyOutcome, solve};
use questlab_search::planner::Limits;
use rand::seq::IndexedRandom;
use std::path::PathBuf;

fn folder() -> PathBuf {
    from_environment("QUESTLAB_SHARED").join("data/htn")
}

fn rows(table: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(folder().join(table)).unwrap();
    text.lines()
        .skip(1)
        .map(|line| line.split('\t').map(String::from).collect())
        .collect()
}

#[test]
#[ignore = "needs the hierarchical tasks"]
fn each_plan_gets_the_verdict_of_the_competitions_verifier() {
    for row in rows("plans.tsv") {
        let files = [0, 1, 2].map(|column| folder().join(&row[column]));
        let verdict = Scratch::new()
            .run_on("validate --json", &files.each_ref().map(PathBuf::as_path))
            .json();
        assert_eq!(verdict["valid"].to_string(), row[3], "{row:?}");
    }
}

#[test]
#[ignore = "needs the hierarchical tasks"]
fn a_mutant_of_any_decomposition_is_rejected() {
    let random = &mut Seed::new(1).generator();
    let mut mutants = 0;
    for row in rows("plans.tsv").iter().filter(|row| row[3] == "true") {
        let [domain, problem, plan] =
            [0, 1, 2].map(|column| Source::read(folder().join(&row[column])).unwrap());
        let hierarchy = hierarchy(&domain, &problem);
        let parts = |line: &'_ str| -> Option<[Vec<String>; 2]> {
            let (task, method) = line.split_once("->")?;
            Some([task, method].map(|text| text.split_whitespace().map(String::from).collect()))
        };
        let decompositions: Vec<_> = plan
            .text()
            .lines()
            .filter_map(|line| Some((line, parts(line)?)))
            .collect();
        for (line, [task, method]) in decompositions
            .iter()
            .filter(|(line, _)| !line.contains("__top"))
        {
            let strangers: Vec<_> = decompositions
                .iter()
                .filter(|(_, [other, _])| other[1] != task[1])
                .collect();
            let Some((_, [other_task, other_method])) = strangers.choose(random) else {
                continue;
            };
            let id = &task[..1];
            let children = &method[1..];
            let mut changed = vec![
                [Vec::new(), Vec::new()],
                [task.clone(), [&other_method[..1], children].concat()],
                [[id, &other_task[1..]].concat(), method.clone()],
                [task.clone(), [method, &other_task[..1]].concat()],
                [task[..task.len() - 1].to_vec(), method.clone()],
            ];
            changed.extend(
                (!children.is_empty()).then(|| [task.clone(), method[..method.len() - 1].to_vec()]),
            );
            for [task, method] in changed {
                let new = if task.is_empty() {
                    String::new()
                } else {
                    format!("{} -> {}", task.join(" "), method.join(" "))
                };
                let mutant = plan
                    .text()
                    .replace(&format!("\n{line}\n"), &format!("\n{new}\n"));
                assert!(
                    !is_valid(&hierarchy, &mutant),
                    "{row:?}: `{line}` as `{new}`"
                );
                mutants += 1;
            }
        }
    }
    assert!(mutants > 1_000, "{mutants}");
}

#[test]
#[ignore = "needs the hierarchical tasks"]
fn each_task_with_a_judged_plan_gets_a_valid_one() {
    for row in rows("plans.tsv").iter().filter(|row| row[3] == "true") {
        let [domain, problem] = [0, 1].map(|column| folder().join(&row[column]));
        let scratch = Scratch::new();
        scratch
            .run_on("plan --plan-file plan", &[&domain, &problem])
            .expect(0, &[]);
        scratch
            .run_on("validate", &[&domain, &problem, "plan".as_ref()])
            .expect(0, &[]);
    }
}

#[test]
#[ignore = "needs the hierarchical tasks"]
fn most_partially_ordered_tasks_get_a_valid_plan_within_a_fixed_amount_of_work() {
    let table = folder().with_file_name("htn-partial").join("tasks.tsv");
    let text = std::fs::read_to_string(&table).unwrap();
    let is_solved = |row: &&str| {
        let files: Vec<_> = row
            .split('\t')
            .take(2)
            .map(|cell| Source::read(table.with_file_name(cell)).unwrap())
            .collect();
        let hierarchy = hierarchy(&files[0], &files[1]);
        let mut limits = Limits::default();
        limits.max_work = Some(400_000_000);
        match solve(&hierarchy, &limits).unwrap() {
            HierarchyOutcome::Solved(plan) => {
                assert!(is_valid(&hierarchy, &plan.text(&hierarchy)), "{row}");
                true
            }
            outcome => {
                assert_ne!(outcome, HierarchyOutcome::Unsolvable, "{row}");
                false
            }
        }
    };
    let solved = text.lines().skip(1).filter(is_solved).count();
    assert!(solved >= 30, "{solved}");
}
