//! One report of several finished benchmarks, or of a part of one. It runs nothing.

use super::benchmark::{Benchmark, Cell, Row};
use super::settings::{DomainTable, NAME, PlannersManifest};
use super::task::{BenchmarkTask, Files};
use super::verdict::{CellResult, Status};
use crate::experiment::FORMAT;
use indexmap::{IndexMap, IndexSet};
use questlab_pddl::{Diagnostic, Error, Source};
use serde::Deserialize;
use std::path::{Path, PathBuf};

/// Which benchmarks to report on, and how. An empty filter keeps all, and in a name `*` stands for any text.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MergeRequest {
    /// The run folders.
    pub folders: Vec<PathBuf>,
    /// The domains to keep.
    pub domains: Vec<String>,
    /// The tasks to keep.
    pub tasks: Vec<String>,
    /// The planners to keep, in this order.
    pub planners: Vec<String>,
    /// Further tables by domain.
    pub tables: Vec<DomainTable>,
    /// Pairs of planners to compare, the earlier first. Without any, each that two runs share is compared with itself.
    pub comparisons: Vec<[String; 2]>,
}

/// A merged report, ready to write.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Merged {
    /// The finding and the main tables, as plain text.
    pub text: String,
    /// The names and texts of its files. `summary.json` is the first.
    pub files: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct Summary {
    kind: String,
    cells: Option<Vec<Entry>>,
}

#[derive(Deserialize)]
struct Entry {
    domain: String,
    task: String,
    planner: String,
    result: Cell,
}

struct Finished {
    /// What tells it from the others.
    name: String,
    settings: PlannersManifest,
    entries: Vec<Entry>,
}

fn is_match(pattern: &str, name: &str) -> bool {
    let parts: Vec<_> = pattern.split('*').map(regex::escape).collect();
    regex::Regex::new(&format!("^{}$", parts.join(".*"))).is_ok_and(|it| it.is_match(name))
}

/// Those of the names that some pattern matches, in the order of the patterns.
fn kept<'n>(
    noun: &str,
    patterns: &[String],
    names: IndexSet<&'n String>,
) -> Result<IndexSet<&'n String>, Diagnostic> {
    let mut kept = IndexSet::new();
    for pattern in patterns {
        let matching: Vec<_> = names
            .iter()
            .copied()
            .filter(|name| is_match(pattern, name))
            .collect();
        if matching.is_empty() {
            let none = Diagnostic::error(format!("the runs have no {noun} `{pattern}`"));
            return Err(none.suggesting(pattern, names.iter().map(|name| name.as_str())));
        }
        kept.extend(matching);
    }
    Ok(if patterns.is_empty() { names } else { kept })
}

impl Finished {
    fn read(folder: &Path, name: String) -> Result<Self, Error> {
        let refusal = |cause: &str| Diagnostic::error(cause).in_file(folder.display().to_string());
        if !folder.join("summary.json").is_file() {
            return Err(refusal("this folder has no finished run").into());
        }
        let summary = Source::read_at_most(folder.join("summary.json"), u64::MAX)?
            .parse_json::<Summary>(FORMAT)?;
        let Some(mut entries) = summary.cells.filter(|_| summary.kind == NAME) else {
            return Err(refusal(
                "only single runs of the kind `planners` can be merged or filtered",
            )
            .into());
        };
        for entry in &mut entries {
            entry.result.folder = folder.join(&entry.result.folder).display().to_string();
        }
        let settings = Source::read(folder.join("manifest.toml"))?
            .parse_toml_without(FORMAT, &["slurm", "sweep", "replicates"])?;
        Ok(Self {
            name,
            settings,
            entries,
        })
    }
}

/// Each by the last part of its path, unless two share that.
fn read_all(folders: &[PathBuf]) -> Result<Vec<Finished>, Error> {
    let last = |folder: &PathBuf| {
        folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let are_distinct = folders.iter().map(last).collect::<IndexSet<_>>().len() == folders.len();
    let mut runs: Vec<Finished> = Vec::new();
    for folder in folders {
        let run = Finished::read(
            folder,
            if are_distinct {
                last(folder)
            } else {
                folder.display().to_string()
            },
        )?;
        let limits = |it: &Finished| {
            format!(
                "{} s and {} MiB",
                it.settings.seconds(),
                it.settings.mebibytes()
            )
        };
        if runs.iter().any(|known| known.name == run.name) {
            return Err(Diagnostic::error("this run is named twice")
                .in_file(run.name)
                .into());
        } else if let Some(first) = runs.first().filter(|first| limits(first) != limits(&run)) {
            let message = format!(
                "`{}` ran at {}, and `{}` at {}",
                first.name,
                limits(first),
                run.name,
                limits(&run)
            );
            return Err(Diagnostic::error(message)
                .with_help("planners can be compared only under the same limits")
                .into());
        }
        runs.push(run);
    }
    Ok(runs)
}

/// Gives its run's name to each planner that has one task in two runs. Returns those that follow each other.
fn tell_revisions_apart(runs: &mut [Finished]) -> Vec<[String; 2]> {
    let mut seen = IndexSet::new();
    let mut repeated = IndexSet::new();
    for entry in runs.iter().flat_map(|run| &run.entries) {
        if !seen.insert([&entry.planner, &entry.domain, &entry.task]) {
            repeated.insert(entry.planner.clone());
        }
    }
    let mut revisions = IndexMap::<_, IndexSet<_>>::new();
    for run in runs {
        for entry in run
            .entries
            .iter_mut()
            .filter(|entry| repeated.contains(&entry.planner))
        {
            let name = format!("{}@{}", entry.planner, run.name);
            let old = std::mem::replace(&mut entry.planner, name.clone());
            revisions.entry(old).or_default().insert(name);
        }
    }
    let neighbours = |names: &IndexSet<String>| -> Vec<_> {
        names
            .iter()
            .zip(names.iter().skip(1))
            .map(|(old, new)| [old.clone(), new.clone()])
            .collect()
    };
    revisions.values().flat_map(neighbours).collect()
}

fn rows(entries: &[&Entry], planners: &IndexSet<&String>) -> Vec<Row> {
    let mut outcome = CellResult::of_other_form();
    outcome.status = Status::NotRun;
    let not_run = Cell {
        outcome,
        statistics: IndexMap::new(),
        folder: String::new(),
        claims_optimal: false,
    };
    let mut rows = IndexMap::new();
    for entry in entries {
        let Some(planner) = planners.get_index_of(&entry.planner) else {
            continue;
        };
        let row = rows
            .entry([&entry.domain, &entry.task])
            .or_insert_with(|| Row {
                task: BenchmarkTask::new(
                    entry.domain.clone(),
                    entry.task.clone(),
                    Files::Composed(Default::default()),
                ),
                reference_cost: None,
                cells: vec![not_run.clone(); planners.len()],
            });
        row.cells[planner] = entry.result.clone();
    }
    let names: Vec<_> = planners.iter().copied().cloned().collect();
    for row in rows.values_mut() {
        row.cross_check(&names);
    }
    rows.into_values().collect()
}

/// Tasks are matched by their domains and names. It refuses runs under different limits.
pub fn merge(request: &MergeRequest) -> Result<Merged, Error> {
    let mut runs = read_all(&request.folders)?;
    let revisions = tell_revisions_apart(&mut runs);
    let first = runs
        .first()
        .ok_or_else(|| Diagnostic::error("there is no run to report on"))?;
    let mut entries: Vec<_> = runs.iter().flat_map(|run| &run.entries).collect();
    let domains = kept(
        "domain",
        &request.domains,
        entries.iter().map(|it| &it.domain).collect(),
    )?;
    entries.retain(|entry| domains.contains(&entry.domain));
    let tasks = kept(
        "task",
        &request.tasks,
        entries.iter().map(|it| &it.task).collect(),
    )?;
    entries.retain(|entry| tasks.contains(&entry.task));
    let planners = kept(
        "planner",
        &request.planners,
        entries.iter().map(|it| &it.planner).collect(),
    )?;

    let mut comparisons = Vec::new();
    for pair in &request.comparisons {
        let [before, after] = pair.each_ref().map(|name| {
            let none = || Diagnostic::error(format!("the report has no planner `{name}`"));
            planners
                .get_index_of(name)
                .ok_or_else(|| none().suggesting(name, planners.iter().map(|it| it.as_str())))
        });
        comparisons.push([before?, after?]);
    }
    if comparisons.is_empty() {
        let positions = |[old, new]: &[String; 2]| {
            Some([planners.get_index_of(old)?, planners.get_index_of(new)?])
        };
        comparisons.extend(revisions.iter().filter_map(positions));
    }
    let settings = PlannersManifest {
        time_limit: first.settings.time_limit.clone(),
        memory_limit: first.settings.memory_limit.clone(),
        tables: request.tables.clone(),
        ..PlannersManifest::default()
    };
    let statistics: IndexSet<_> = entries
        .iter()
        .flat_map(|entry| entry.result.statistics.keys().cloned())
        .collect();
    let benchmark = Benchmark {
        settings: &settings,
        rows: rows(&entries, &planners),
        planners: planners.into_iter().cloned().collect(),
        statistics: statistics.into_iter().collect(),
        comparisons,
    };
    let known = benchmark.attributes();
    if let Some(DomainTable { attribute, .. }) = request
        .tables
        .iter()
        .find(|it| !known.contains(&&*it.attribute))
    {
        let none = Diagnostic::error(format!("the runs have no column `{attribute}`"))
            .suggesting(attribute, known.clone());
        return Err(none
            .with_help(format!("the columns are {}", known.join(", ")))
            .into());
    }
    let results = benchmark.results(&benchmark.scores());
    let sources: String = request
        .folders
        .iter()
        .map(|folder| format!("# From {}\n", folder.display()))
        .collect();
    let page = results.report.html(&sources, env!("CARGO_PKG_VERSION"));
    let main = [
        ("summary.json".into(), results.summary),
        ("report.html".into(), page),
    ];
    Ok(Merged {
        text: results.report.text(),
        files: main.into_iter().chain(results.files).collect(),
    })
}
