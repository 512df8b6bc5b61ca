//! The sound tasks that the slips are made in.

use questlab_domains::Space;
use questlab_pddl::{Model, ReadOptions, Source};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Tasks that share a domain, or nearly so. A test of the weights leaves whole families out.
pub(crate) struct Family {
    pub(crate) name: String,
    /// Smallest first.
    pub(crate) tasks: Vec<Model>,
    pub(crate) is_game: bool,
}

fn read(domain: &Path, problem: &Path) -> Option<Model> {
    Model::read(
        &Source::read(domain).ok()?,
        &Source::read(problem).ok()?,
        &ReadOptions::default(),
    )
    .ok()
}

pub(crate) fn games(repository: &Path) -> Vec<Family> {
    let mut families = Vec::new();
    for (name, genomes) in [
        ("temple", &["klr", "uv", "!$acepst"][..]),
        ("heist", &["", "lock,vent,guard@vault,fuse-box"]),
        ("station", &[""]),
    ] {
        let space = Space::open(name).unwrap();
        let compose = |genome: &&str| space.compose(&space.parse_genome(genome).unwrap()).unwrap();
        families.push(Family {
            name: name.into(),
            tasks: genomes.iter().map(compose).collect(),
            is_game: true,
        });
    }
    for folder in [
        "tests/mistakes/no-mistake-circuit",
        "tests/mistakes/no-mistake-survival",
        "domains/starters/domain",
    ] {
        let files = ["domain.pddl", "problem.pddl"].map(|name| repository.join(folder).join(name));
        families.push(Family {
            name: folder.into(),
            tasks: vec![read(&files[0], &files[1]).unwrap()],
            is_game: true,
        });
    }
    families
}

/// The competitions' tasks, but for the domains that `broken-domains` tests the weights on.
pub(crate) fn competitions(data: &Path) -> Vec<Family> {
    let held_out: Vec<_> = (data.join("broken-domains/originals").read_dir().unwrap())
        .map(|entry| {
            entry
                .unwrap()
                .path()
                .file_stem()
                .unwrap()
                .to_string_lossy()
                .into_owned()
        })
        .collect();
    let mut families = BTreeMap::<String, Vec<[PathBuf; 2]>>::new();
    for table in [
        "ipc/optimal.tsv",
        "ipc/optimal-race.tsv",
        "numeric/tasks.tsv",
    ]
    .map(|it| data.join(it))
    {
        for line in std::fs::read_to_string(&table).unwrap().lines().skip(1) {
            let cells: Vec<_> = line.split('\t').collect();
            let name = cells[0].split(['/', '-']).next().unwrap();
            if !held_out
                .iter()
                .any(|other| name.starts_with(other) || other.starts_with(name))
            {
                families
                    .entry(name.into())
                    .or_default()
                    .push([0, 1].map(|at| table.with_file_name(cells[at])));
            }
        }
    }
    let family = |(name, mut files): (String, Vec<[PathBuf; 2]>)| {
        files.sort_by_key(|pair| {
            pair.iter()
                .map(|file| file.metadata().unwrap().len())
                .sum::<u64>()
        });
        let tasks = files
            .iter()
            .take(2)
            .filter_map(|[domain, problem]| read(domain, problem))
            .collect();
        Family {
            name,
            tasks,
            is_game: false,
        }
    };
    families.into_iter().map(family).collect()
}
