//! Finds the tasks of a benchmark: in a folder, in a list, among the bundled ones, as worlds of a
//! space, or as quest libraries.

use super::task::{BenchmarkTask, Files};
use crate::experiment::short_name;
use crate::snapshot::{Snapshot, digest};
use questlab_domains::{Space, quests};
use questlab_pddl::{Diagnostic, Error, Files as _};
use questlab_quests::Library;
use questlab_workbench::table::{Cell, read_rows};
use questlab_workbench::writing::refusal;
use std::path::{Path, PathBuf};

/// Before the name of a domain that comes with the program.
pub(super) const BUNDLED: &str = "bundled:";

#[derive(rust_embed::Embed)]
#[folder = "tasks/"]
struct Bundled;

fn bundled(domain: &str) -> Result<Vec<BenchmarkTask>, Diagnostic> {
    let text = |name: &str| {
        Some(String::from_utf8_lossy(&Bundled::get(&format!("{domain}/{name}"))?.data).into_owned())
    };
    let task = |number: usize| {
        let name = format!("p{number}.pddl");
        let files = Files::Composed([text("domain.pddl")?, text(&name)?]);
        Some(BenchmarkTask::new(domain.into(), name, files))
    };
    let tasks: Vec<_> = (1..).map_while(task).collect();
    if tasks.is_empty() {
        let names: Vec<_> = Bundled::iter()
            .filter_map(|path| Some(path.strip_suffix("/domain.pddl")?.to_owned()))
            .chain(quests::BUNDLED.iter().map(|&name| name.into()))
            .collect();
        let unknown = Diagnostic::error(format!("there are no bundled tasks named `{domain}`"));
        return Err(unknown.with_help(format!("there are {}", names.join(", "))));
    }
    Ok(tasks)
}

/// Splits `SPACE:GENOME`.
pub(super) fn as_world(entry: &str) -> Option<(String, String)> {
    let (space, genome) = entry
        .rsplit_once(':')
        .filter(|(_, genome)| !genome.contains(['/', '\\']))?;
    Some((space.into(), genome.into()))
}

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn is_written_in(path: &Path, language: &str) -> bool {
    path.extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case(language))
}

fn is_task_file(path: &Path) -> bool {
    is_written_in(path, "pddl") || is_written_in(path, "hddl")
}

/// The problem files and the quest libraries below a folder.
#[derive(Default)]
struct Paths {
    problems: Vec<PathBuf>,
    libraries: Vec<PathBuf>,
}

/// What some entries of `tasks` name.
#[derive(Default)]
pub(super) struct Found {
    pub(super) tasks: Vec<BenchmarkTask>,
    /// Each with its name.
    pub(super) libraries: Vec<(String, Library)>,
}

/// The competitions have named a problem's domain file in all of these ways.
fn domain_of(files: &Snapshot, problem: &Path) -> Result<PathBuf, Error> {
    let name = file_name(problem);
    let stem = problem.file_stem().unwrap_or_default().to_string_lossy();
    let prefix = stem.split('-').next().unwrap_or_default();
    let language = if is_written_in(problem, "hddl") {
        "hddl"
    } else {
        "pddl"
    };
    let names = [
        format!("{stem}-domain.{language}"),
        format!("{prefix}-domain.{language}"),
        format!("domain_{name}"),
        format!("domain-{name}"),
        format!("domain.{language}"),
        format!("../domain.{language}"),
    ];
    let found = names
        .iter()
        .map(|name| problem.with_file_name(name))
        .find(|path| files.is_file(path));
    found.ok_or_else(|| {
        let cause = format!(
            "this problem has no `domain.{language}` or `NAME-domain.{language}` beside it"
        );
        refusal(problem, &cause).into()
    })
}

fn search_folder(
    files: &Snapshot,
    folder: &Path,
    depth: usize,
    paths: &mut Paths,
) -> Result<(), Error> {
    if files.is_file(&folder.join(Library::INDEX_FILE)) {
        paths.libraries.push(folder.to_owned());
        return Ok(());
    }
    for path in files.entries(folder)? {
        let name = file_name(&path).to_lowercase();
        let is_domain = name
            .split(|c: char| !c.is_alphabetic())
            .any(|word| word == "domain");
        if name.starts_with('.') {
            continue;
        } else if path.is_dir() && depth > 0 {
            search_folder(files, &path, depth - 1, paths)?;
        } else if is_task_file(&path) && !is_domain {
            paths.problems.push(path);
        }
    }
    Ok(())
}

/// The file that a cell of a table names, from that table's folder.
pub(super) fn listed_path(
    files: &Snapshot,
    list: &Path,
    cell: &Cell<'_>,
) -> Result<PathBuf, Diagnostic> {
    let path = list.with_file_name(cell.text()?.replace('\\', "/"));
    files
        .is_file(&path)
        .then_some(path)
        .ok_or_else(|| cell.error("there is no such file"))
}

fn listed(files: &Snapshot, list: &Path) -> Result<Vec<[PathBuf; 2]>, Error> {
    let source = files.read(list)?;
    let path = |cell| listed_path(files, list, cell);
    let rows = read_rows(&source, ["domain", "problem"])?;
    rows.iter()
        .map(|[domain, problem]| Ok([path(domain)?, path(problem)?]))
        .collect()
}

/// Each domain with its problem. Quest libraries are added to `libraries`.
fn on_disk(
    files: &Snapshot,
    path: &Path,
    libraries: &mut Vec<PathBuf>,
) -> Result<Vec<[PathBuf; 2]>, Error> {
    let mut paths = Paths::default();
    let mut pairs = Vec::new();
    if path.is_dir() {
        search_folder(files, path, 4, &mut paths)?;
    } else if files.is_file(path) && is_task_file(path) {
        paths.problems.push(path.to_owned());
    } else if let Some(folder) = path
        .parent()
        .filter(|_| path.ends_with(Library::INDEX_FILE))
    {
        paths.libraries.push(folder.to_owned());
    } else {
        pairs = listed(files, path)?;
    }
    for problem in paths.problems {
        pairs.push([domain_of(files, &problem)?, problem]);
    }
    if pairs.is_empty() && paths.libraries.is_empty() {
        return Err(refusal(path, "there are no tasks here").into());
    }
    libraries.extend(paths.libraries);
    Ok(pairs)
}

pub(super) fn find(files: &Snapshot, entries: &[String]) -> Result<Found, Error> {
    let mut found = Found::default();
    let mut pairs = Vec::new();
    let mut libraries = Vec::new();
    for entry in entries {
        if let Some(name) = entry.strip_prefix(BUNDLED) {
            if quests::BUNDLED.contains(&name) {
                libraries.push(name.into());
            } else {
                found.tasks.extend(bundled(name)?);
            }
        } else if let Some((space, genome)) = as_world(entry).filter(|_| !Path::new(entry).exists())
        {
            let domain = file_name(Path::new(&space));
            let space = Space::open_in(files, space.as_ref())?;
            let genome = space.parse_genome(&genome)?;
            let [(_, domain_text), (_, problem), _] = space.world_files(&genome)?;
            let texts = Files::Composed([domain_text, problem]);
            found.tasks.push(BenchmarkTask::new(
                domain,
                space.genome_text(&genome),
                texts,
            ));
        } else {
            pairs.extend(on_disk(files, Path::new(entry), &mut libraries)?);
        }
    }
    let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
    let mut seen = std::collections::HashSet::new();
    pairs.retain(|pair| seen.insert(pair.iter().map(real).collect()));
    libraries.retain(|folder| seen.insert(vec![real(folder)]));
    let folder =
        |[_, problem]: &[PathBuf; 2]| problem.parent().unwrap_or(problem).display().to_string();
    let folders = pairs
        .iter()
        .map(folder)
        .chain(libraries.iter().map(|path| path.display().to_string()));
    let folders = Vec::from_iter(folders.collect::<indexmap::IndexSet<_>>());
    for pair in pairs {
        let domain = short_name(&folder(&pair), &folders);
        found.tasks.push(BenchmarkTask::new(
            domain,
            file_name(&pair[1]),
            Files::Disk(pair),
        ));
    }
    for path in libraries {
        let name = short_name(&path.display().to_string(), &folders);
        found.libraries.push((name, quests::open_in(files, &path)?));
    }
    Ok(found)
}

/// A hash of the names and the contents of an entry's tasks.
pub(super) fn hash_tasks(files: &Snapshot, entry: &str) -> Result<String, Error> {
    let Found { tasks, libraries } = find(files, &[entry.into()])?;
    let mut hashes = Vec::new();
    for task in tasks {
        let [domain, problem] = task.contents(files)?.map(|bytes| digest([bytes]));
        hashes.push(digest([task.name, domain, problem]));
    }
    for (_, library) in libraries {
        hashes.push(digest(library.sources().iter().map(|source| source.text())));
    }
    Ok(digest(hashes))
}
