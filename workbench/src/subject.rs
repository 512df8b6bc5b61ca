//! What the paths that a person names stand for.

use questlab_domains::TileSpace;
use questlab_pddl::Files;
use std::path::Path;

/// Whether a file holds settings, and not PDDL or a table.
pub fn is_toml(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// The space that a path is, or is a file of.
pub(crate) fn space_at<'p>(files: &dyn Files, path: &'p Path) -> Option<&'p Path> {
    // A pipe is no file, and reading it here would leave nothing for the check.
    let is_fragment = || {
        files.is_file(path)
            && files
                .read(path)
                .is_ok_and(|source| source.text().to_lowercase().contains("(fragment "))
    };
    let may_be_bundled =
        || path.extension().is_none() && path.iter().count() == 1 && !files.is_file(path);
    if files.entries(path).is_ok() || may_be_bundled() {
        Some(path)
    } else if is_toml(path) || is_fragment() {
        let folder = path.ancestors().skip(1).find(|folder| {
            ["space.toml", TileSpace::INDEX_FILE]
                .iter()
                .any(|it| files.is_file(&folder.join(it)))
        });
        folder.map(|folder| {
            if folder.as_os_str().is_empty() {
                Path::new(".")
            } else {
                folder
            }
        })
    } else {
        None
    }
}
