//! The manual's examples. Its Rust runs as doctests, and its Python with the package's tests.

use crate::support::{Scratch, repository};
use std::path::PathBuf;
use std::process::Command;

fn pages() -> Vec<(PathBuf, String)> {
    let docs = repository("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = docs
        .chain([repository("README.md")])
        .filter(|path| path.extension().unwrap() == "md");
    pages
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

/// Each with the words after its opening fence.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap())
}

/// Runs a command, and checks its exit code. The lines after it are part of its output.
fn run(scratch: &Scratch, step: &str, compares_output: bool) {
    let lines: Vec<_> = step.lines().collect();
    let script = format!("questlab() {{ \"$PROGRAM\" \"$@\"; }}; {}", lines[0]);
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &script])
        .env("PROGRAM", env!("CARGO_BIN_EXE_questlab"));
    let codes = [
        ("unsolvable", 11),
        ("error:", 31),
        ("Dead end", 1),
        ("FAILED", 1),
        ("not valid", 1),
        ("versions differ", 1),
    ];
    let code = codes
        .into_iter()
        .find(|(sign, _)| step.contains(sign))
        .map_or(0, |(_, code)| code);
    scratch
        .finish(&mut shell)
        .expect(code, if compares_output { &lines[1..] } else { &[] });
}

/// A block marked `file=NAME` is saved. In a `console` block, a line after `$ ` is a command.
/// Returns the number of commands.
fn follow(page: &str, compares_output: bool) -> usize {
    let scratch = Scratch::new();
    let mut commands = 0;
    for (marks, text) in blocks(page) {
        if let Some((_, name)) = marks.split_once("file=") {
            scratch.write(name, &format!("{text}\n"));
        } else if marks == "console" {
            for step in format!("\n{text}").split("\n$ ").skip(1) {
                run(&scratch, step, compares_output);
                commands += 1;
            }
        }
    }
    commands
}

#[test]
fn each_guide_runs_as_written() {
    let commands: usize = pages().iter().map(|(_, page)| follow(page, true)).sum();
    assert!(commands > 20, "{commands}");
}

#[test]
#[ignore = "needs git, and the commit in QUESTLAB_RELEASE"]
fn the_commands_of_the_released_guides_end_as_they_did() {
    let release = std::env::var("QUESTLAB_RELEASE").unwrap();
    let git = |arguments: &[&str]| {
        let output = Command::new("git")
            .args(arguments)
            .current_dir(repository(""))
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let files = git(&["ls-tree", "--name-only", &release, "README.md", "docs/"]);
    let pages = files.lines().filter(|file| file.ends_with(".md"));
    let commands: usize = pages
        .map(|page| follow(&git(&["show", &format!("{release}:{page}")]), false))
        .sum();
    assert!(commands > 20, "{commands}");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |line: &str| {
        let kept = line
            .trim_start_matches(['#', ' '])
            .chars()
            .filter(|&c| c.is_alphanumeric() || " -".contains(c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for (path, page) in pages() {
        for link in page
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.with_file_name(file)
            };
            let has_heading = || {
                let text = std::fs::read_to_string(&target).unwrap();
                text.lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(
                target.exists() && (heading.is_empty() || has_heading()),
                "{link} in {path:?}"
            );
        }
    }
}
