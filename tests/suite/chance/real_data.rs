//! The field's tasks with chance, against its tables.

use super::assert_close;
use crate::planning::real_data::from_environment;
use crate::support::Scratch;
use rayon::prelude::*;
use std::path::PathBuf;

/// A folder of the shared data, and the rows of a table in it.
fn table(folder: &str, file: &str) -> (PathBuf, Vec<Vec<String>>) {
    let folder = from_environment("QUESTLAB_SHARED")
        .join("data")
        .join(folder);
    let text = std::fs::read_to_string(folder.join(file)).unwrap();
    let rows = text
        .lines()
        .skip(1)
        .map(|line| line.split('\t').map(String::from).collect());
    (folder, rows.collect())
}

#[test]
#[ignore = "needs QUESTLAB_SHARED"]
fn most_fond_tasks_are_settled_as_the_table_has_them() {
    let (folder, rows) = table("fond", "tasks.tsv");
    let is_settled = |row: &&Vec<String>| {
        let scratch = Scratch::new();
        let files = [&*folder.join(&row[0]), &folder.join(&row[1])];
        let found = scratch
            .run_on("plan --json --time-limit 3 --plan-file policy", &files)
            .json();
        let status = found["status"].as_str().unwrap();
        if status == "solved" {
            scratch
                .run_on("validate", &[files[0], files[1], &scratch.path("policy")])
                .expect(0, &[]);
        }
        let is_settled = ["solved", "unsolvable"].contains(&status);
        assert!(
            !is_settled || [status, "-"].contains(&&*row[2]),
            "{row:?}: {status}"
        );
        is_settled
    };
    let settled = rows.par_iter().filter(is_settled).count();
    assert!(settled >= 40, "{settled} of {}", rows.len());
}

#[test]
#[ignore = "needs QUESTLAB_SHARED"]
fn expected_utilities_in_minidungeons_are_those_of_dynamic_programming() {
    let (folder, rows) = table("minidungeons", "expected.tsv");
    // The full table takes minutes, and `docs/performance.md` has it.
    let proved = |rows: &[Vec<String>]| {
        let files = ["personas.toml", "random.pddl", &rows[0][0]].map(|file| folder.join(file));
        let found = Scratch::new()
            .run_on(
                "playtest --json --personas",
                &files.each_ref().map(|it| &**it),
            )
            .json();
        let personas = found["personas"].as_array().unwrap();
        for row in rows {
            let own = personas.iter().find(|one| one["name"] == row[1]).unwrap();
            let expected = row[3].parse().unwrap();
            assert_close(own["utility"].as_f64().unwrap(), expected, &row.join(" "));
            assert!(own["bound"].as_f64().unwrap() > expected - 1e-6);
        }
        personas.iter().filter(|one| one["optimal"] == true).count()
    };
    let maps: Vec<_> = rows
        .chunk_by(|one, other| one[0] == other[0])
        .take(2)
        .collect();
    assert!(maps.into_par_iter().map(proved).sum::<usize>() >= 7);
}
