//! Run folders: users' files stay, and damage is named.

use crate::support::Scratch;
use questlab_search::Seed;
use rand::RngExt;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const SMALL: &str = "kind = 'aar'\nspace = 'heist'\nruns = 1
evolution = { generations = 1, iterations = 20 }
agreement = { worlds = 1, iterations = 20, query_iterations = 5, max_draws = 2 }";
const SWEEP: &str = "kind = 'quest-story'\nsweep.max_steps = [1, 2, 3]";

/// Every file under a folder, by its path from there.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let name = Path::new(path.file_name().unwrap());
        if path.is_dir() {
            files.extend(
                contents(&path)
                    .into_iter()
                    .map(|(inner, bytes)| (name.join(inner), bytes)),
            );
        } else {
            files.insert(name.to_owned(), std::fs::read(&path).unwrap());
        }
    }
    files
}

fn finished(manifest: &str) -> Scratch {
    let scratch = Scratch::with(&[("m.toml", manifest)]);
    scratch.run("run m.toml --out u").expect(0, &[]);
    scratch
}

#[test]
fn a_forced_run_that_fails_leaves_the_earlier_one_whole() {
    let scratch = finished(SMALL);
    let before = contents(&scratch.path("u"));
    scratch.write(
        "late.toml",
        "kind = 'quest-story'\nscript = [{ after = '(load-gun)', input = { type = 'event', action = '(fly)' } }]",
    );
    for bad in [
        "u/manifest.toml --set agreement.personas=Magpie,Nobody",
        "u/manifest.toml --set sweep.agreement.personas=[['Magpie','Ghost'],['Magpie','Nobody']]",
        "u/manifest.toml --set worlds.evolved=unknown",
        "late.toml",
    ] {
        scratch
            .run(&format!("run {bad} --out u --force"))
            .expect(31, &[]);
        assert!(contents(&scratch.path("u")) == before, "{bad}");
    }
}

#[test]
fn an_input_inside_the_folder_is_read_and_kept() {
    let scratch = finished(SMALL);
    let world = "u/worlds/01";
    let manifest = format!(
        "kind = 'agreement'\ndomain = '{world}/domain.pddl'\nproblems = ['{world}/problem.pddl']
         personas = '{world}/personas.toml'\nreplicates = 1"
    );
    scratch.write("next.toml", &manifest);
    scratch
        .run("run next.toml --out u --force")
        .expect(0, &["Personas agree least"]);
    assert!(
        scratch.path("u/worlds/01/domain.pddl").exists() && !scratch.path("u/counts.csv").exists()
    );
}

#[test]
fn force_replaces_nothing_that_no_run_wrote() {
    for name in [
        "manifest.toml",
        "report.html",
        "summary.json",
        "run.json",
        "counts.csv",
        "units/a.txt",
    ] {
        let scratch = Scratch::with(&[("m.toml", SMALL), (&format!("u/{name}"), "mine")]);
        scratch
            .run("run m.toml --out u --force")
            .expect(31, &[name.split('/').next().unwrap(), "move"]);
        assert_eq!(scratch.read(&format!("u/{name}")), "mine");
    }
    let scratch = finished(SMALL);
    let mine = [
        ".tmp-notes",
        "units/notes.json",
        "units/.tmp1",
        "slurm/mine.sh",
        "worlds/01/notes.txt",
    ];
    for name in mine {
        scratch.write(&format!("u/{name}"), "mine");
    }
    for flags in ["", "--force", "--force --seed 2"] {
        scratch
            .run(&format!("run m.toml --out u {flags}"))
            .expect(0, &[]);
        assert_eq!(
            mine.map(|name| scratch.read(&format!("u/{name}"))),
            ["mine"; 5]
        );
    }
    scratch.run("status u").expect(0, &["1 of 1"]);
}

#[test]
fn a_folder_from_before_a_setting_was_added_is_still_the_same_run() {
    let scratch = finished(SMALL);
    let summary = scratch.read("u/summary.json");
    let older = scratch
        .read("u/run.json")
        .replace("winnable_only = false\\n", "")
        .replace("\"key\": \"", "\"key\": \"0");
    scratch.write("u/run.json", &older);
    scratch
        .run("run m.toml --out u --seed 2")
        .expect(31, &["holds another run"]);
    assert_eq!(
        scratch
            .run("run m.toml --out u --json")
            .expect(0, &[])
            .stdout,
        summary
    );
}

/// Does what a message about a damaged folder advises.
fn follow_advice(scratch: &Scratch, message: &str, file: &Path) {
    let name = file.file_name().unwrap().to_str().unwrap();
    assert!(message.contains(name), "{message}");
    if message.contains("remove this file") || message.contains("rename or remove it") {
        std::fs::remove_file(file).unwrap();
    }
    let flags = if message.contains("--force") {
        "--force"
    } else {
        ""
    };
    scratch
        .run(&format!("run m.toml --out u {flags}"))
        .expect(0, &[]);
}

#[test]
fn no_cut_or_missing_file_gives_a_wrong_result_and_each_way_out_works() {
    let generator = &mut Seed::new(1).generator();
    let mut refusals = 0;
    for manifest in [SMALL, SWEEP] {
        let whole = contents(&finished(manifest).path("u"));
        for (name, bytes) in &whole {
            let first_line = bytes
                .iter()
                .position(|&byte| byte == b'\n')
                .map_or(0, |end| end + 1);
            let lengths = [
                None,
                Some(0),
                Some(first_line),
                Some(generator.random_range(0..=bytes.len())),
            ];
            for (length, command) in lengths.into_iter().flat_map(|length| {
                ["report u --json", "run m.toml --out u --json"].map(|command| (length, command))
            }) {
                let scratch = Scratch::with(&[("m.toml", manifest)]);
                for (other, bytes) in &whole {
                    scratch.write(
                        &format!("u/{}", other.display()),
                        str::from_utf8(bytes).unwrap(),
                    );
                }
                let file = scratch.path("u").join(name);
                match length {
                    Some(length) => std::fs::write(&file, &bytes[..length]).unwrap(),
                    None => std::fs::remove_file(&file).unwrap(),
                }
                let ran = scratch.run(command);
                if ran.code == 0 {
                    assert_eq!(ran.stdout.as_bytes(), whole[Path::new("summary.json")]);
                } else {
                    follow_advice(&scratch, &ran.expect(31, &[]).stderr, &file);
                    refusals += 1;
                }
                let mut now = contents(&scratch.path("u"));
                // Losing only the last line end changes nothing that the file says.
                now.entry(name.clone()).and_modify(|own| {
                    if own.trim_ascii_end() == bytes.trim_ascii_end() {
                        own.clone_from(bytes);
                    }
                });
                assert!(now == whole, "{command} with {name:?} at {length:?}");
            }
        }
    }
    assert!(refusals > 30, "{refusals}");
}
