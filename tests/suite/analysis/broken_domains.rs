//! The competitions' domains with one mistake each. No weight of the ranking was fitted to them.

use crate::planning::real_data::from_environment;
use crate::support::Scratch;
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

struct Case {
    folder: PathBuf,
    original: PathBuf,
    expected: Value,
}

fn data() -> PathBuf {
    from_environment("QUESTLAB_SHARED").join("data")
}

/// The share of the cases of a kind that pass a test.
fn share(kind: &str, what: &str, passes: impl Fn(&Case) -> bool + Sync) -> f64 {
    let root = data().join("broken-domains");
    let case = |folder: PathBuf| {
        let name = folder
            .file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .rsplit_once('-')
            .unwrap()
            .0;
        let expected = std::fs::read_to_string(folder.join("expect.json")).unwrap();
        Case {
            original: root.join(format!("originals/{name}.pddl")),
            expected: expected.parse().unwrap(),
            folder,
        }
    };
    let cases: Vec<_> = root
        .join(kind)
        .read_dir()
        .unwrap()
        .map(|entry| case(entry.unwrap().path()))
        .collect();
    let passed = cases.par_iter().filter(|case| passes(case)).count();
    println!("{kind}, {what}: {passed} of {}", cases.len());
    passed as f64 / cases.len() as f64
}

fn run(line: &str, files: &[&Path]) -> Value {
    Scratch::new()
        .run_on(&format!("{line} --json"), files)
        .json()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl Case {
    fn files(&self) -> [PathBuf; 2] {
        ["domain.pddl", "problem.pddl"].map(|name| self.folder.join(name))
    }

    fn check(&self, flags: &str) -> Value {
        let [domain, problem] = self.files();
        run(&format!("check {flags}"), &[&domain, &problem])
    }

    /// The place of the repair that restores the original's text.
    fn place_of_repair(&self) -> Option<usize> {
        let mut arguments = vec![self.folder.join("domain.pddl")];
        for suffix in ["", "-2", "-3"] {
            let pair = [format!("problem{suffix}.pddl"), format!("plan{suffix}.txt")]
                .map(|it| self.folder.join(it));
            arguments.extend(["--works".into()].into_iter().chain(pair));
        }
        let found = run(
            "repair",
            &arguments.iter().map(PathBuf::as_path).collect::<Vec<_>>(),
        );
        let Value::Object(edit) = &self.expected["edit"] else {
            panic!()
        };
        let brief = |change: &Value, atom: &Value| {
            json!([self.expected["action"], edit["part"], change, atom])
        };
        let wanted = match edit.get("was") {
            Some(was) => vec![
                brief(&json!("remove"), was),
                brief(&json!("add"), &edit["atom"]),
            ],
            None => vec![brief(&edit["change"], &edit["atom"])],
        };
        list(&found["repairs"]).iter().position(|repair| {
            let edits = list(&repair["edits"]).iter();
            edits
                .map(|it| json!([it["action"], it["part"], it["change"], it["atom"]]))
                .eq(wanted.clone())
        })
    }
}

fn broken_invariants(report: &Value) -> impl Iterator<Item = &str> {
    let found = list(&report["diagnostics"])
        .iter()
        .filter(|it| it["code"] == "broken-invariant");
    found.map(|it| it["message"].as_str().unwrap())
}

#[test]
#[ignore = "needs the broken domains"]
fn plans_that_must_work_lead_to_the_original() {
    assert!(
        share("strict", "the first repair", |case| case.place_of_repair()
            == Some(0))
            >= 0.7
    );
    assert!(
        share("strict", "one of three", |case| case
            .place_of_repair()
            .is_some())
            >= 0.9
    );
}

#[test]
#[ignore = "needs the broken domains"]
fn check_names_the_strict_action_and_the_missing_fact() {
    let repairs =
        |case: &Case| list(&case.check("--explain-limit 8s")["explanation"]["repairs"]).to_vec();
    let names_action = |case: &Case| {
        repairs(case)
            .iter()
            .any(|it| it["edits"][0]["action"] == case.expected["action"])
    };
    assert!(share("strict", "without plans", names_action) >= 0.6);
    let is_right = |case: &Case| {
        repairs(case).first().is_some_and(|it| {
            it["add"] == json!([case.expected["fact"]]) && it["remove"] == json!([])
        })
    };
    assert!(share("init", "the first repair", is_right) >= 0.8);
}

#[test]
#[ignore = "needs the broken domains and the competitions' tasks"]
fn check_warns_of_lax_actions_and_seldom_of_sound_ones() {
    let warns = |case: &Case| {
        let action = format!("`{}`", case.expected["action"].as_str().unwrap());
        broken_invariants(&case.check("--no-explain")).any(|message| message.starts_with(&action))
    };
    assert!(share("lax", "a warning", warns) >= 0.6);
    let mut smallest = BTreeMap::new();
    for table in ["optimal.tsv", "optimal-race.tsv", "satisficing.tsv"] {
        for row in std::fs::read_to_string(data().join("ipc").join(table))
            .unwrap()
            .lines()
            .skip(1)
        {
            let files: Vec<_> = row
                .split('\t')
                .take(2)
                .map(|cell| data().join("ipc").join(cell))
                .collect();
            smallest
                .entry(files[0].parent().unwrap().to_owned())
                .or_insert(files);
        }
    }
    let is_warned = |files: &&Vec<PathBuf>| {
        let sources = files
            .iter()
            .map(|file| questlab_pddl::Source::read(file).unwrap())
            .collect::<Vec<_>>();
        let model = crate::support::model(sources[0].text(), sources[1].text());
        questlab_analysis::lints(&model, &[], &Default::default())
            .iter()
            .any(|it| it.code() == "broken-invariant")
    };
    let tasks: Vec<_> = smallest.into_values().collect();
    let warned = tasks.par_iter().filter(is_warned).count();
    println!("sound, a warning: {warned} of {}", tasks.len());
    assert!(tasks.len() > 60 && 10 * warned <= tasks.len());
}

#[test]
#[ignore = "needs the broken domains"]
fn diff_tells_every_mutant_from_its_original_and_no_copy() {
    let is_confirmed = |case: &Case| {
        let [domain, problem] = case.files();
        let witness = &run("diff", &[&case.original, &domain, &problem])["witness"];
        let steps: Vec<_> = list(&witness["plan"])
            .iter()
            .filter_map(Value::as_str)
            .collect();
        let scratch = Scratch::with(&[("witness", &steps.join("\n"))]);
        let verdict = |domain: &Path| {
            let found = run("validate", &[domain, &problem, &scratch.path("witness")]);
            [found["valid"].clone(), found["step"].clone()]
        };
        // Each variable gets another name, and the actions come in reverse.
        let text = std::fs::read_to_string(&domain)
            .unwrap()
            .replace('?', "?new-");
        let mut parts: Vec<_> = text
            .trim_end()
            .strip_suffix(')')
            .unwrap()
            .split("(:action")
            .collect();
        parts[1..].reverse();
        scratch.write("copy", &(parts.join("(:action") + ")"));
        run("diff", &[&domain, &scratch.path("copy"), &problem])["same"] == true
            && verdict(&case.original) != verdict(&domain)
    };
    for kind in ["strict", "lax"] {
        assert_eq!(share(kind, "a witness", is_confirmed), 1.0);
    }
}
