//! Glaive's problems, and stories that a language model wrote.

use crate::planning::real_data::from_environment;
use crate::support::Scratch;
use rayon::prelude::*;

#[test]
#[ignore = "needs QUESTLAB_SHARED"]
fn glaives_problems_get_stories_and_its_solutions_need_their_motives() {
    let folder = from_environment("QUESTLAB_SHARED").join("data/stories/glaive");
    let motives = [
        (
            "aladdin",
            Some("(intends ?target (married-to ?target ?lover))"),
        ),
        ("ark", Some("(intends army (has army ark))")),
        ("fantasy", Some("(intends rory (happy rory))")),
        ("heist", Some("(intends sally (has sally blue-dress))")),
        (
            "western",
            Some("(intends ?victim (not (sick ?victim snakebite)))"),
        ),
        // Its solution has only happenings.
        ("space", None),
    ];
    motives.into_par_iter().for_each(|(name, motive)| {
        let read =
            |part| std::fs::read_to_string(folder.join(format!("{name}-{part}.pddl"))).unwrap();
        let scratch = Scratch::with(&[
            ("d", &read("domain")),
            ("p", &read("problem")),
            ("published", &read("solution")),
        ]);
        scratch.run("plan d p --plan-file own").expect(0, &[]);
        scratch.run("validate d p own").expect(0, &[]);
        scratch.run("validate d p published").expect(0, &[]);
        if let Some(motive) = motive {
            for file in ["d", "p"] {
                scratch.write(file, &scratch.read(file).replace(motive, ""));
            }
            scratch
                .run("validate d p published")
                .expect(1, &["has no reason"]);
        }
    });
}

#[test]
#[ignore = "needs QUESTLAB_SHARED"]
fn each_model_written_task_gets_a_story_a_cause_or_an_error() {
    let folder = from_environment("QUESTLAB_SHARED").join("data/stories");
    let table = std::fs::read_to_string(folder.join("tasks.tsv")).unwrap();
    let rows: Vec<Vec<_>> = table
        .lines()
        .skip(1)
        .map(|line| line.split('\t').collect())
        .collect();
    let is_solved = |row: &&Vec<&str>| {
        let scratch = Scratch::new();
        let files = [&*folder.join(row[0]), &folder.join(row[1])];
        let ran = scratch.run_on("plan --json --plan-file story", &files);
        let found = ran.json();
        match ran.code {
            0 => {
                _ = scratch
                    .run_on("validate", &[files[0], files[1], &scratch.path("story")])
                    .expect(0, &[])
            }
            11 => assert!(
                found["missing_motives"].is_array() || found["explanation"].is_object(),
                "{row:?}"
            ),
            _ => assert!(found["diagnostics"][0]["line"].is_number(), "{row:?}"),
        }
        assert!(ran.code == 0 || row[2] != "solved", "{row:?}");
        ran.code == 0
    };
    assert!(rows.par_iter().filter(is_solved).count() > 24);
}
