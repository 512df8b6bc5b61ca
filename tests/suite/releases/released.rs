//! The first promise: scripts that were written against a release keep working.

use crate::support::{Scratch, repository};
use questlab_pddl::Source;
use serde_json::Value;
use std::collections::HashSet;

#[derive(serde::Deserialize)]
struct Released {
    command: Vec<Answer>,
}

#[derive(serde::Deserialize)]
struct Answer {
    line: String,
    exit: i32,
    keys: Vec<String>,
}

/// Every path into a value, such as `personas[].plan`.
fn collect_paths(value: &Value, path: String, paths: &mut HashSet<String>) {
    let dot = if path.is_empty() { "" } else { "." };
    for (key, inner) in value.as_object().into_iter().flatten() {
        collect_paths(inner, format!("{path}{dot}{key}"), paths);
    }
    for item in value.as_array().into_iter().flatten() {
        collect_paths(item, format!("{path}[]"), paths);
    }
    paths.insert(path);
}

#[test]
fn each_command_keeps_its_released_exit_code_and_json_keys() {
    let file = Source::read(repository("tests/released/commands.toml")).unwrap();
    let released: Released = file.parse_toml(1).unwrap();
    let scratch = Scratch::new();
    let inputs = repository("tests/released/inputs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for input in inputs.chain([repository("tests/stored/1/agents.json")]) {
        std::fs::copy(&input, scratch.path("").join(input.file_name().unwrap())).unwrap();
    }
    assert!(released.command.len() > 50);
    for Answer { line, exit, keys } in released.command {
        let ran = scratch.run(&format!("{line} --json"));
        assert_eq!(ran.code, exit, "{line}: {}", ran.stderr);
        let mut paths = HashSet::new();
        collect_paths(&ran.json(), String::new(), &mut paths);
        let lost: Vec<_> = keys.iter().filter(|key| !paths.contains(*key)).collect();
        assert!(lost.is_empty(), "{line} has lost {lost:?}");
    }
}
