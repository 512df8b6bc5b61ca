//! Names for what an encoding adds to a model.

use questlab_pddl::lifted::{Model, TypeId, Variable};
use std::collections::HashSet;

/// The names in use, of all kinds, since some readers keep them in one table.
#[derive(Clone, Debug, Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    pub(super) fn of(model: &Model) -> Self {
        let symbols = model.predicates.keys().chain(model.functions.keys());
        let declared = model
            .types
            .keys()
            .chain(model.objects.keys())
            .chain(symbols);
        Self(
            declared
                .map(|name| &**name)
                .chain(model.action_names())
                .map(String::from)
                .collect(),
        )
    }

    /// A word like `wanted` that is not in use, and from now on is.
    pub(super) fn fresh(&mut self, wanted: &str) -> String {
        let stem = wanted
            .to_lowercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        let mut candidates = [stem.clone()].into_iter().chain(numbered);
        candidates
            .find(|name| self.0.insert(name.clone()))
            .expect("the numbers do not end")
    }
}

/// A variable with a name like `wanted` that none of `taken` has.
pub(super) fn fresh_variable(wanted: &str, ty: TypeId, taken: &[Variable]) -> Variable {
    let mut name = wanted.to_owned();
    while taken.iter().any(|other| *other.name == name) {
        name.push('2');
    }
    Variable::new(&name, ty)
}
