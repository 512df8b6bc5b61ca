//! Which files belong together: a problem and its domain, or the files of a space.

use super::{Document, Workspace};
use crate::TestSuite;
use crate::subject::is_toml;
use questlab_domains::Space;
use questlab_pddl::Files;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A domain or a space is sought in a file's folder, and in so many above it.
const LEVELS_UP: usize = 2;
/// A larger file is taken for a domain only if its name says so.
const LARGEST_GUESS: u64 = 1 << 18;

/// What is checked as one.
#[derive(Clone, Debug)]
pub struct Project {
    pub(super) form: Form,
    /// The domain comes before its problem.
    pub(super) files: Vec<Arc<Document>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Form {
    Task,
    Space(PathBuf),
    /// A domain, a file of its tests, and then what that names.
    Tests,
    /// A problem or a fragment that cannot be checked, and why.
    Orphan(String),
}

impl Project {
    /// The documents that it was made of.
    pub fn files(&self) -> &[Arc<Document>] {
        &self.files
    }
}

/// Projects are equal while none of their files has changed.
impl PartialEq for Project {
    fn eq(&self, other: &Self) -> bool {
        self.form == other.form
            && self
                .files
                .iter()
                .map(Arc::as_ptr)
                .eq(other.files.iter().map(Arc::as_ptr))
    }
}

fn is_pddl(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("pddl") || it.eq_ignore_ascii_case("hddl"))
}

fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

fn folders_of(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().skip(1).take(1 + LEVELS_UP)
}

impl Workspace {
    /// The files that may be a problem's domain, likeliest first.
    fn candidates(&self, problem: &Path) -> Vec<PathBuf> {
        let is_named = |path: &Path| stem(path).contains("domain");
        let is_small = |path: &Path| {
            path.metadata()
                .is_ok_and(|about| about.len() <= LARGEST_GUESS)
        };
        let own = stem(problem).replace("problem", "");
        let mut candidates = Vec::new();
        for folder in folders_of(problem) {
            let mut here = self.entries(folder).unwrap_or_default();
            here.retain(|path| {
                is_pddl(path) && (is_named(path) || is_small(path)) && path.is_file()
            });
            here.extend(
                self.open
                    .keys()
                    .filter(|path| path.parent() == Some(folder))
                    .cloned(),
            );
            // Some benchmarks have a domain for each problem, such as p01-domain.pddl.
            here.sort_by_cached_key(|path| {
                let rest = stem(path).replace("domain", "");
                let rest = rest.trim_matches(['-', '_', '.']);
                let is_own = own.split(['-', '_']).any(|part| part == rest) || own == rest;
                (
                    Reverse((is_named(path), is_own && !rest.is_empty())),
                    rest.len(),
                )
            });
            candidates.extend(here);
        }
        candidates.extend(self.open.keys().cloned());
        candidates
    }

    fn domain_of(&self, problem: &Arc<Document>) -> Option<Arc<Document>> {
        let wanted = &problem.head()?.domain;
        let candidates = self.candidates(problem.path());
        let domains = || {
            let documents = candidates
                .iter()
                .filter_map(|path| self.document(path).ok());
            documents.filter(|one| one.head().is_some_and(|head| head.kind == "domain"))
        };
        let is_beside = |one: &Arc<Document>| one.path().parent() == problem.path().parent();
        (domains().find(|one| one.head().is_some_and(|head| head.domain == *wanted)))
            .or_else(|| problem.definition("domain").map(|_| Arc::clone(problem)))
            // Under another name it draws a warning, which says more than finding none.
            .or_else(|| domains().find(is_beside))
    }

    fn space_of(&self, document: &Arc<Document>, is_fragment: bool) -> Option<Project> {
        let folder = folders_of(document.path()).find(|it| self.is_file(&it.join("space.toml")))?;
        let files = match Space::sources_in(self, folder) {
            Ok(sources) => sources
                .iter()
                .filter_map(|one| self.document(one.name().as_ref()).ok())
                .collect(),
            // The check will say what is wrong with the space.
            Err(_) if is_fragment => {
                vec![
                    Arc::clone(document),
                    self.document(&folder.join("space.toml")).ok()?,
                ]
            }
            Err(_) => return None,
        };
        let is_member = files.iter().any(|file| file.path() == document.path());
        is_member.then(|| Project {
            form: Form::Space(folder.into()),
            files,
        })
    }

    /// The files that a document is read with.
    pub(super) fn project(&self, document: &Arc<Document>) -> Project {
        let kind = document.head().map_or("", |head| &head.kind);
        if let Some(space) = self.space_of(document, kind == "fragment") {
            return space;
        }
        let own = Arc::clone(document);
        let orphan = |why: &str| Project {
            form: Form::Orphan(why.into()),
            files: vec![Arc::clone(document)],
        };
        let files = match kind {
            "fragment" => {
                return orphan(
                    "no space.toml lists this fragment, so only its parentheses are checked",
                );
            }
            "problem" => match self.domain_of(document) {
                Some(domain) => vec![domain, own],
                None => {
                    return orphan(
                        "its domain is not in this folder or the two above it, so only its parentheses are checked: open the domain",
                    );
                }
            },
            _ if document.definition("problem").is_some() => vec![Arc::clone(&own), own],
            _ => vec![own],
        };
        Project {
            form: Form::Task,
            files,
        }
    }

    /// Those of the open files, each once. A domain is checked alone only if none of its problems is open.
    pub fn projects(&self) -> Vec<Project> {
        let open = self
            .open
            .values()
            .filter(|document| !is_toml(document.path()));
        let all: Vec<_> = open.map(|document| self.project(document)).collect();
        let is_covered = |project: &Project| {
            let [alone] = &project.files[..] else {
                return false;
            };
            all.iter()
                .any(|other| other.files.len() > 1 && Arc::ptr_eq(&other.files[0], alone))
        };
        let mut projects = Vec::new();
        for project in &all {
            if !is_covered(project) && !projects.contains(project) {
                projects.push(project.clone());
            }
        }
        // The tests come first, and so are run last.
        let mut with_tests = Vec::new();
        for project in projects.iter().filter(|project| project.form == Form::Task) {
            for tests in self.tests_of(&project.files[0]) {
                if !with_tests.contains(&tests) {
                    with_tests.push(tests);
                }
            }
        }
        [with_tests, projects].concat()
    }

    fn tests_of(&self, domain: &Arc<Document>) -> Vec<Project> {
        let project = |path: PathBuf| {
            let mut files = vec![Arc::clone(domain), self.document(&path).ok()?];
            let named = TestSuite::named_in(self, &path).unwrap_or_default();
            files.extend(named.iter().filter_map(|path| self.document(path).ok()));
            Some(Project {
                form: Form::Tests,
                files,
            })
        };
        let paths = TestSuite::beside(self, domain.path()).unwrap_or_default();
        paths.into_iter().filter_map(project).collect()
    }

    /// The problems that are open, or in the domain's folder or the two below, and are read with it.
    pub(super) fn problems_of(&self, domain: &Arc<Document>) -> Vec<Arc<Document>> {
        let mut paths: Vec<_> = self.open.keys().cloned().collect();
        let mut folders = Vec::from_iter(domain.path().parent().map(Path::to_owned));
        for _ in 0..=LEVELS_UP {
            let entries = folders
                .iter()
                .flat_map(|folder| self.entries(folder).unwrap_or_default());
            let (inner, files): (Vec<_>, Vec<_>) = entries.partition(|path| path.is_dir());
            paths.extend(
                files.into_iter().filter(|path| {
                    is_pddl(path) && path.is_file() && !self.open.contains_key(path)
                }),
            );
            folders = inner;
        }
        let is_its_problem = |one: &Arc<Document>| {
            one.head().is_some_and(|head| head.kind == "problem")
                && self
                    .domain_of(one)
                    .is_some_and(|found| found.path() == domain.path())
        };
        paths
            .iter()
            .filter_map(|path| self.document(path).ok())
            .filter(is_its_problem)
            .collect()
    }
}
