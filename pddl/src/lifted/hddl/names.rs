//! Names for what an encoding adds to a model.

use std::collections::HashSet;

/// The names in use, of all kinds, since some readers keep them in one table.
#[derive(Clone, Debug, Default)]
pub struct Names(pub(super) HashSet<String>);

impl Names {
    /// A word like `wanted` that is not in use, and from now on is.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let stem = wanted.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        let mut candidates = [stem.clone()].into_iter().chain(numbered);
        candidates.find(|name| self.0.insert(name.clone())).expect("the numbers do not end")
    }
}

/// A variable like `wanted` that is not among `taken`.
pub fn fresh_variable<'t>(wanted: &str, taken: impl Iterator<Item = &'t str> + Clone) -> String {
    let mut name = wanted.to_owned();
    while taken.clone().any(|other| other == name) {
        name.push('2');
    }
    name
}
