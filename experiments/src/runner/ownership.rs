//! Which files of a run folder are the runner's own. No others are ever removed or replaced.
//!
//! Results are ours if `run.json` lists them. In `units/` and `slurm/`, ours are those with the
//! names that the runner gives. In `cells/`, each piece lists its own.

use super::lock::LOCK_FILE;
use super::record::RECORD_FILE;
use crate::experiment::Results;
use crate::experiment::cache::{self, CACHE};
use crate::report::FIGURES;
use crate::snapshot::KEY_LENGTH;
use questlab_pddl::Error;
use questlab_workbench::writing::{TEMPORARY_PREFIX, failure};
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

pub(super) const UNITS: &str = "units";
pub(super) const SLURM: &str = "slurm";
pub(super) const ORDER_FILE: &str = "units/order.txt";
/// Every run writes these.
pub(super) const MAIN_RESULTS: [&str; 3] = ["summary.json", "report.html", "manifest.toml"];

fn named(folder: &Path, is_wanted: fn(&str) -> bool) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries
        .filter(move |entry| is_wanted(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
}

fn is_key(name: &str) -> bool {
    name.len() == KEY_LENGTH && name.bytes().all(|digit| digit.is_ascii_hexdigit())
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_digit())
}

fn is_figure(name: &str) -> bool {
    name.strip_prefix("figure-")
        .and_then(|rest| rest.strip_suffix(".svg"))
        .is_some_and(is_number)
}

fn is_temporary(name: &str) -> bool {
    name.starts_with(TEMPORARY_PREFIX)
}

fn is_slurm_file(name: &str) -> bool {
    let is_log = |stem: &str| match stem.split_once('_') {
        Some((job, task)) => is_number(job) && is_number(task),
        None => stem.strip_prefix("collect-").is_some_and(is_number),
    };
    ["pieces.json", "jobs.txt", "job.sh"].contains(&name)
        || name.strip_suffix(".log").is_some_and(is_log)
}

pub(super) fn journal_name(part: Option<usize>) -> String {
    part.map_or("whole".into(), |part| format!("part-{part}"))
}

/// The journals in the folder of one unit.
pub(super) fn journals(unit: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    named(unit, |name| {
        name == "whole" || name.strip_prefix("part-").is_some_and(is_number)
    })
}

pub(super) fn stored_units(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    named(&folder.join(UNITS), |name| {
        name.strip_suffix(".json").is_some_and(is_key)
    })
}

/// The folder of every piece in the cache, whole or not.
pub(super) fn pieces(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    named(&folder.join(CACHE), is_key)
}

/// The files of every whole one.
pub(super) fn cached_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    pieces(folder).flat_map(|piece| cache::files_of(&piece))
}

/// Whether some piece serves only the run that made it.
pub(super) fn has_fleeting_piece(folder: &Path) -> bool {
    pieces(folder).any(|piece| cache::is_fleeting(&piece))
}

/// Every other file that holds or describes work.
pub(super) fn work_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let journals = named(&folder.join(UNITS), is_key).flat_map(|unit| journals(&unit));
    let order = Some(folder.join(ORDER_FILE)).filter(|order| order.is_file());
    stored_units(folder)
        .chain(journals)
        .chain(order)
        .chain(named(&folder.join(SLURM), is_slurm_file))
}

/// Whether a folder has nothing that anyone would miss.
pub(super) fn is_blank(folder: &Path) -> bool {
    named(folder, |name| name != LOCK_FILE && !is_temporary(name))
        .next()
        .is_none()
}

/// Whether a name from a stored file stays within its folder.
pub(super) fn is_inside(name: &str) -> bool {
    Path::new(name)
        .components()
        .all(|part| matches!(part, Component::Normal(_)))
}

/// The results of a run whose record is lost, as far as its units tell. `None` if nothing shows
/// that the folder ever held a run.
pub(super) fn results_without_record(folder: &Path) -> Option<Vec<String>> {
    // A record that was cut short begins as all of them do.
    let opening = "{\n  \"format\": 1,\n  \"version\": \"";
    let is_ours = |text: String| text.starts_with(opening) || opening.starts_with(&text);
    let has_record = folder.join(LOCK_FILE).exists()
        && fs::read_to_string(folder.join(RECORD_FILE)).is_ok_and(is_ours);
    let has_submitted = folder.join(SLURM).join("pieces.json").is_file();
    let has_units = named(&folder.join(UNITS), |name| {
        is_key(name.trim_end_matches(".json"))
    })
    .next()
    .is_some();
    if !folder.join(ORDER_FILE).is_file() {
        // Results are written after that file.
        return (has_record || has_submitted || has_units).then(Vec::new);
    } else if !has_record && !has_units {
        return None;
    }
    let mut names = MAIN_RESULTS.map(String::from).to_vec();
    let figures = named(&folder.join(FIGURES), is_figure);
    names.extend(figures.filter_map(|it| Some(format!("{FIGURES}/{}", it.file_name()?.display()))));
    names.push("sweep.csv".into());
    let mut units = stored_units(folder);
    if let (Some(only), None) = (units.next(), units.next())
        && let Some(results) = fs::read(only)
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Results>(&bytes).ok())
    {
        names.pop();
        names.extend(results.files.into_iter().map(|(name, _)| name));
    }
    Some(names)
}

/// Removes a file, and those of the folders between it and `top` that are then empty.
pub(super) fn remove(file: &Path, top: &Path) -> Result<(), Error> {
    match fs::remove_file(file) {
        // The user may have removed it, or put a folder of their own in its place.
        Err(cause) if cause.kind() != ErrorKind::NotFound && file.is_file() => {
            return Err(failure(file, "remove the file")(cause));
        }
        _ => {}
    }
    for folder in file.ancestors().skip(1).take_while(|&folder| folder != top) {
        if fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(())
}

/// Removes what a crash left half written.
pub(super) fn remove_temporaries(folder: &Path) {
    for path in named(folder, is_temporary).chain(named(&folder.join(UNITS), is_temporary)) {
        let _ = fs::remove_file(path);
    }
}

pub(super) const MANIFEST_FILE: &str = "manifest.toml";
