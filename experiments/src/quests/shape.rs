//! A generated library, as a manifest asks for it.

use questlab_domains::quests::{Family, Hierarchy};
use questlab_pddl::Diagnostic;
use questlab_search::Seed;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Member {
    pub(super) family: Family,
    /// Its difficulty, from 1.
    pub(super) size: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub(super) enum Shape {
    Member(Member),
    Errands(Hierarchy),
}

/// By its keys, so that a slip gets the message of the shape that was meant.
impl<'d> Deserialize<'d> for Shape {
    fn deserialize<D: serde::Deserializer<'d>>(input: D) -> Result<Self, D::Error> {
        let table = toml::Table::deserialize(input)?;
        let shape = if table.contains_key("family") || table.contains_key("size") {
            table.try_into().map(Self::Member)
        } else {
            table.try_into().map(Self::Errands)
        };
        shape.map_err(|fault| serde::de::Error::custom(fault.message()))
    }
}

impl Shape {
    pub(super) fn files(
        &self,
        seed: Seed,
        search: &str,
    ) -> Result<[(&'static str, String); 3], Diagnostic> {
        match self {
            Self::Member(Member { family, size }) => family.files(*size, seed, search),
            Self::Errands(hierarchy) => hierarchy.files(seed, search),
        }
    }

    /// Its family, and its place on that family's dial.
    pub(super) fn dial(&self) -> (&'static str, usize) {
        match self {
            Self::Member(Member { family, size }) => (family.name(), *size),
            Self::Errands(hierarchy) => ("errands", hierarchy.objects),
        }
    }
}
