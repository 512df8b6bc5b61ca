//! Writing users' files without losing any.

use questlab_pddl::{Diagnostic, Error};
use questlab_workbench::write_atomically;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(crate) struct OutFolder {
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace files that are already there
    #[arg(long)]
    force: bool,
}

impl OutFolder {
    /// Writes the files, and lists them as JSON and as text.
    pub(crate) fn write(&self, files: &[(&str, String)]) -> Result<(Value, String), Error> {
        write_new_files(&self.out, files, self.force).map(files_written)
    }
}

/// Writes files into a folder and returns their paths. Unless forced, it writes none if any
/// would replace other contents.
pub(crate) fn write_new_files(
    folder: &Path,
    files: &[(impl AsRef<Path>, String)],
    force: bool,
) -> Result<Vec<String>, Error> {
    let would_lose = |(name, text): &&(_, String)| {
        std::fs::read(folder.join(name)).is_ok_and(|old| old != text.as_bytes())
    };
    if let Some((name, _)) = files.iter().find(would_lose).filter(|_| !force) {
        return Err(
            Diagnostic::error("the file already exists, with other contents")
                .in_file(folder.join(name).display().to_string())
                .with_help("choose another place, or replace it with `--force`")
                .into(),
        );
    }
    let write = |(name, text): &(_, String)| {
        let path = folder.join(name);
        write_atomically(&path, text).map(|()| path.display().to_string())
    };
    files.iter().map(write).collect()
}

/// The same for one file.
pub(crate) fn write_new_file(path: &Path, text: String, force: bool) -> Result<Vec<String>, Error> {
    write_new_files(Path::new(""), &[(path, text)], force)
}

/// The result of a command that only writes files.
pub(crate) fn files_written(files: Vec<String>) -> (Value, String) {
    (json!({ "files": files }), files.join("\n") + "\n")
}

/// Where to draw a route, if anywhere.
#[derive(clap::Args)]
pub(crate) struct OutPicture {
    /// Draw the route in this SVG file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "out")]
    force: bool,
}

impl OutPicture {
    pub(crate) fn write(&self, svg: &str) -> Result<(), Error> {
        self.out.as_ref().map_or(Ok(()), |path| {
            write_new_file(path, svg.into(), self.force).map(drop)
        })
    }
}
