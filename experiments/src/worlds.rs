//! Spaces and quest libraries as the inputs of an experiment. Several kinds take them.

use crate::experiment::{Input, anchor_named};
use questlab_domains::{Space, quests};
use std::path::Path;

pub(crate) fn anchor_space(space: &mut String, folder: &Path) {
    anchor_named(space, folder, "space.toml", Space::bundled());
}

pub(crate) fn space_input(space: &str) -> Input {
    Input::texts(space, Space::sources_in)
}

pub(crate) fn library_input(library: &str) -> Input {
    Input::texts(library, |files, path| {
        Ok(quests::open_in(files, path)?.sources())
    })
}
