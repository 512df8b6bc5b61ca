//! Seeded families of quest libraries, for benchmarks.
//!
//! Every task has a plan by construction. No quest is told which objects it needs, so a hierarchy knows
//! nothing of a world that the flat task does not.

mod crafting;
mod draft;
mod locks;
mod supplies;
mod vaults;

use questlab_pddl::Diagnostic;
use questlab_search::Seed;
use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// A kind of quest whose difficulty has a dial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    /// Locks and keys that force returns.
    Locks,
    /// Goods that sub-quests compete for.
    Supplies,
    /// Tiers of recipes.
    Crafting,
    /// Alternative goals, with dead ends.
    Vaults,
}

impl Family {
    /// All of them.
    pub const ALL: &[Self] = &[Self::Locks, Self::Supplies, Self::Crafting, Self::Vaults];

    /// Its name in commands and manifests.
    pub fn name(self) -> &'static str {
        match self {
            Self::Locks => "locks",
            Self::Supplies => "supplies",
            Self::Crafting => "crafting",
            Self::Vaults => "vaults",
        }
    }

    /// The end of its dial, which starts at 1.
    pub fn largest_size(self) -> usize {
        match self {
            Self::Locks | Self::Supplies => 500,
            Self::Crafting => 16,
            Self::Vaults => 40,
        }
    }

    /// The names and texts of a library's files. `search` is the planner that it asks for.
    pub fn files(
        self,
        size: usize,
        seed: Seed,
        search: &str,
    ) -> Result<[(&'static str, String); 3], Diagnostic> {
        if !(1..=self.largest_size()).contains(&size) {
            return Err(Diagnostic::error(format!(
                "the size of `{}` is 1 to {}, and not {size}",
                self.name(),
                self.largest_size()
            )));
        }
        let draft = match self {
            Self::Locks => locks::draft,
            Self::Supplies => supplies::draft,
            Self::Crafting => crafting::draft,
            Self::Vaults => vaults::draft,
        };
        Ok(draft(size, &mut seed.generator()).files(self.name(), search))
    }
}

impl FromStr for Family {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL
            .iter()
            .copied()
            .find(|family| family.name() == name);
        found.ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|family| family.name()).collect();
            format!("the families are {}", names.join(", "))
        })
    }
}
