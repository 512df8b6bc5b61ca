//! Five values under the names of the Big Five.

use indexmap::IndexMap;
use questlab_personas::personality::TRAITS;

pub(super) fn named(values: [f64; 5]) -> IndexMap<String, f64> {
    TRAITS.into_iter().map(String::from).zip(values).collect()
}

pub(super) fn cells(named: &IndexMap<String, f64>) -> impl Iterator<Item = String> {
    named.values().map(|value| format!("{value:.3}"))
}
