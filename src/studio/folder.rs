//! The only files that the studio touches. Paths start from the folder, and no link leads out of it.

use questlab_pddl::{Diagnostic, Disk, Error, Files, Source};
use questlab_workbench::write_atomically;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Component, Path, PathBuf};

/// The listing goes so many folders deep, and stops at so many files.
const MAX_DEPTH: usize = 4;
const MAX_FILES: usize = 5_000;
/// These hold no user's worlds, and may hold very many files.
const SKIPPED: [&str; 5] = ["target", "node_modules", "units", "cells", "First_Study"];

/// Without a root there are only the bundled examples.
pub(crate) struct Folder(Option<PathBuf>);

fn refusal(path: &Path, why: &str) -> Error {
    Diagnostic::error(why)
        .in_file(path.display().to_string())
        .into()
}

fn is_shown(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    !name.starts_with('.') && !SKIPPED.contains(&&*name)
}

impl Folder {
    pub(crate) fn new(root: Option<&Path>) -> Result<Self, Error> {
        let Some(root) = root else {
            return Ok(Self(None));
        };
        Disk.entries(root)?;
        root.canonicalize()
            .map(|root| Self(Some(root)))
            .map_err(|cause| refusal(root, &cause.to_string()))
    }

    pub(super) fn name(&self) -> Option<String> {
        Some(self.0.as_ref()?.file_name()?.to_string_lossy().into())
    }

    /// Where a path really leads, if that exists and is inside.
    fn resolve(&self, path: &Path) -> Result<PathBuf, Error> {
        let inside = self.0.as_ref().and_then(|root| {
            root.join(path)
                .canonicalize()
                .ok()
                .filter(|real| real.starts_with(root))
        });
        inside.ok_or_else(|| refusal(path, "there is no such file in the studio's folder"))
    }

    /// All files, the shallow ones first. It enters no linked folder.
    pub(super) fn listing(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        let mut folders = vec![PathBuf::new()];
        for _ in 0..=MAX_DEPTH {
            let entries = folders
                .iter()
                .flat_map(|folder| self.entries(folder).unwrap_or_default());
            let is_folder = |path: &PathBuf| {
                self.0.iter().any(|root| {
                    root.join(path)
                        .symlink_metadata()
                        .is_ok_and(|it| it.is_dir())
                })
            };
            let (inner, plain): (Vec<_>, Vec<_>) = entries
                .filter(|path| is_shown(path))
                .take(MAX_FILES - files.len())
                .partition(is_folder);
            files.extend(plain.into_iter().filter(|path| self.is_file(path)));
            folders = inner;
        }
        files
    }

    pub(super) fn is_cut_short(listing: &[PathBuf]) -> bool {
        listing.len() >= MAX_FILES
    }

    /// Refuses a file that the listing would pass over.
    pub(super) fn check_listed(&self, path: &Path) -> Result<(), Error> {
        self.target(path)?;
        if path.ancestors().all(is_shown) && path.components().count() <= MAX_DEPTH + 1 {
            return Ok(());
        }
        let why = format!(
            "the list would not show this: give a name at most {MAX_DEPTH} folders deep, that starts with no dot and is none of {}",
            SKIPPED.join(", ")
        );
        Err(refusal(path, &why))
    }

    pub(super) fn size_of(&self, path: &Path) -> Option<u64> {
        Some(self.resolve(path).ok()?.metadata().ok()?.len())
    }

    /// It changes whenever a listed file does.
    pub(super) fn stamp(&self) -> String {
        let mut hasher = DefaultHasher::new();
        for path in self.listing() {
            let about = self
                .resolve(&path)
                .ok()
                .and_then(|real| real.metadata().ok());
            (
                path,
                about.map(|about| (about.len(), about.modified().ok())),
            )
                .hash(&mut hasher);
        }
        format!("{:x}", hasher.finish())
    }

    fn target(&self, path: &Path) -> Result<PathBuf, Error> {
        let Some(root) = &self.0 else {
            return Err(Diagnostic::error("there is no folder to save in")
                .with_help("start it as `questlab studio DIR`")
                .into());
        };
        let is_plain = path
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        let is_link = |part: &Path| root.join(part).is_symlink();
        if !is_plain || path.as_os_str().is_empty() || path.ancestors().any(is_link) {
            return Err(refusal(
                path,
                "give a name inside the studio's folder, with no link or `..` in it",
            ));
        }
        let target = root.join(path);
        if target.exists() && !target.is_file() {
            return Err(refusal(path, "this exists already, and is not a file"));
        }
        Ok(target)
    }

    /// Writes none unless all can be. Without `replace`, the error names every file that exists.
    pub(super) fn save(&self, files: &[(PathBuf, String)], replace: bool) -> Result<(), Error> {
        let targets = files
            .iter()
            .map(|(path, _)| self.target(path))
            .collect::<Result<Vec<_>, _>>()?;
        let existing = targets
            .iter()
            .zip(files)
            .filter(|(target, _)| target.exists());
        let names: Vec<_> = existing
            .map(|(_, (path, _))| format!("`{}`", path.display()))
            .collect();
        if !names.is_empty() && !replace {
            let exist = if names.len() == 1 { "exists" } else { "exist" };
            let question = Diagnostic::error(format!("{} {exist} already", names.join(" and ")));
            return Err(question.with_code("file-exists").into());
        }
        targets
            .iter()
            .zip(files)
            .try_for_each(|(target, (_, text))| write_atomically(target, text))
    }
}

impl Files for Folder {
    fn read(&self, path: &Path) -> Result<Source, Error> {
        let real = self.resolve(path)?;
        if !real.is_file() {
            return Err(refusal(path, "this is not a file"));
        }
        Ok(Source::new(
            path.display().to_string(),
            Source::read(real)?.text(),
        ))
    }

    fn is_file(&self, path: &Path) -> bool {
        self.resolve(path).is_ok_and(|real| real.is_file())
    }

    fn entries(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let entries = Disk.entries(&self.resolve(folder)?)?;
        Ok(entries
            .iter()
            .filter_map(|entry| Some(folder.join(entry.file_name()?)))
            .collect())
    }
}
