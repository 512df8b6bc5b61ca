//! Finds the tasks of a benchmark: in a folder, in a list, among the bundled ones, or as worlds of a
//! space.

use crate::experiment::short_name;
use crate::snapshot::{Snapshot, digest};
use questlab_domains::Space;
use questlab_pddl::{Diagnostic, Error, Files as _};
use questlab_workbench::table::{Cell, read_rows};
use questlab_workbench::writing::refusal;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub(super) enum Files {
    /// A domain and a problem.
    Disk([PathBuf; 2]),
    /// The texts of a domain and a problem.
    Composed([String; 2]),
}

#[derive(Clone, Debug)]
pub(super) struct BenchmarkTask {
    pub(super) domain: String,
    pub(super) name: String,
    pub(super) files: Files,
}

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
        Some(BenchmarkTask { domain: domain.into(), name, files })
    };
    let tasks: Vec<_> = (1..).map_while(task).collect();
    if tasks.is_empty() {
        let names: Vec<_> = Bundled::iter()
            .filter_map(|path| Some(path.strip_suffix("/domain.pddl")?.to_owned()))
            .collect();
        let unknown = Diagnostic::error(format!("there are no bundled tasks named `{domain}`"));
        return Err(unknown.with_help(format!("there are {}", names.join(" and "))));
    }
    Ok(tasks)
}

/// Splits `SPACE:GENOME`.
pub(super) fn as_world(entry: &str) -> Option<(String, String)> {
    let (space, genome) =
        entry.rsplit_once(':').filter(|(_, genome)| !genome.contains(['/', '\\']))?;
    Some((space.into(), genome.into()))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The competitions have named a problem's domain file in all of these ways.
fn domain_of(files: &Snapshot, problem: &Path) -> Result<PathBuf, Error> {
    let (name, stem) =
        (file_name(problem), problem.file_stem().unwrap_or_default().to_string_lossy());
    let prefix = stem.split('-').next().unwrap_or_default();
    let names = [
        format!("{stem}-domain.pddl"),
        format!("{prefix}-domain.pddl"),
        format!("domain_{name}"),
        format!("domain-{name}"),
        "domain.pddl".into(),
        "../domain.pddl".into(),
    ];
    let found =
        names.iter().map(|name| problem.with_file_name(name)).find(|path| files.is_file(path));
    found.ok_or_else(|| {
        refusal(problem, "this problem has no `domain.pddl` or `NAME-domain.pddl` beside it").into()
    })
}

fn find_problems(
    files: &Snapshot,
    folder: &Path,
    depth: usize,
    problems: &mut Vec<PathBuf>,
) -> Result<(), Error> {
    for path in files.entries(folder)? {
        let name = file_name(&path).to_lowercase();
        let is_domain = name.split(|c: char| !c.is_alphabetic()).any(|word| word == "domain");
        if name.starts_with('.') {
            continue;
        } else if path.is_dir() && depth > 0 {
            find_problems(files, &path, depth - 1, problems)?;
        } else if name.ends_with(".pddl") && !is_domain {
            problems.push(path);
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
    files.is_file(&path).then_some(path).ok_or_else(|| cell.error("there is no such file"))
}

fn listed(files: &Snapshot, list: &Path) -> Result<Vec<[PathBuf; 2]>, Error> {
    let source = files.read(list)?;
    let path = |cell| listed_path(files, list, cell);
    let rows = read_rows(&source, ["domain", "problem"])?;
    rows.iter().map(|[domain, problem]| Ok([path(domain)?, path(problem)?])).collect()
}

fn on_disk(files: &Snapshot, path: &Path) -> Result<Vec<[PathBuf; 2]>, Error> {
    let mut problems = Vec::new();
    if path.is_dir() {
        find_problems(files, path, 4, &mut problems)?;
    } else if files.is_file(path) && file_name(path).to_lowercase().ends_with(".pddl") {
        problems.push(path.to_owned());
    } else {
        return listed(files, path);
    }
    problems.into_iter().map(|problem| Ok([domain_of(files, &problem)?, problem])).collect()
}

pub(super) fn find(files: &Snapshot, entries: &[String]) -> Result<Vec<BenchmarkTask>, Error> {
    let (mut tasks, mut pairs) = (Vec::new(), Vec::new());
    for entry in entries {
        if let Some(name) = entry.strip_prefix(BUNDLED) {
            tasks.extend(bundled(name)?);
        } else if let Some((space, genome)) = as_world(entry).filter(|_| !Path::new(entry).exists())
        {
            let (domain, space) =
                (file_name(Path::new(&space)), Space::open_in(files, space.as_ref())?);
            let genome = space.parse_genome(&genome)?;
            let [(_, domain_text), (_, problem), _] = space.world_files(&genome)?;
            tasks.push(BenchmarkTask {
                domain,
                name: space.genome_text(&genome),
                files: Files::Composed([domain_text, problem]),
            });
        } else {
            let found = on_disk(files, Path::new(entry))?;
            if found.is_empty() {
                return Err(refusal(Path::new(entry), "there are no tasks here").into());
            }
            pairs.extend(found);
        }
    }
    let mut seen = std::collections::HashSet::new();
    pairs.retain(|pair| seen.insert(pair.clone().map(|path| path.canonicalize().unwrap_or(path))));
    let folder =
        |[_, problem]: &[PathBuf; 2]| problem.parent().unwrap_or(problem).display().to_string();
    let folders = Vec::from_iter(pairs.iter().map(folder).collect::<indexmap::IndexSet<_>>());
    tasks.extend(pairs.into_iter().map(|pair| BenchmarkTask {
        domain: short_name(&folder(&pair), &folders),
        name: file_name(&pair[1]),
        files: Files::Disk(pair),
    }));
    Ok(tasks)
}

impl BenchmarkTask {
    /// The domain and the problem, as they were when the run began.
    pub(super) fn contents(&self, files: &Snapshot) -> Result<[Vec<u8>; 2], Error> {
        Ok(match &self.files {
            Files::Composed(texts) => texts.clone().map(String::into_bytes),
            Files::Disk([domain, problem]) => {
                [files.unchanged_bytes(domain)?, files.unchanged_bytes(problem)?]
            }
        })
    }
}

/// A hash of the names and the contents of an entry's tasks.
pub(super) fn hash_tasks(files: &Snapshot, entry: &str) -> Result<String, Error> {
    let hash = |task: BenchmarkTask| {
        let [domain, problem] = task.contents(files)?.map(|bytes| digest([bytes]));
        Ok(digest([task.name, domain, problem]))
    };
    Ok(digest(
        find(files, &[entry.into()])?.into_iter().map(hash).collect::<Result<Vec<_>, Error>>()?,
    ))
}
