//! What a library's index says, with its names resolved.

use crate::planner::Config;
use indexmap::{IndexMap, IndexSet};
use questlab_pddl::{Query, Source};
use std::ops::Range;

#[derive(Debug)]
pub(super) struct Goal {
    pub(super) name: String,
    pub(super) query: usize,
    pub(super) ending: String,
}

#[derive(Debug)]
pub(super) struct Order {
    pub(super) condition: Option<usize>,
    /// The condition as it is written.
    pub(super) text: Option<String>,
    pub(super) goals: Vec<usize>,
}

#[derive(Debug)]
pub(super) struct Quest {
    pub(super) operators: IndexSet<usize>,
    /// Empty means all.
    pub(super) objects: IndexSet<String>,
    pub(super) goals: Vec<Goal>,
    pub(super) orders: Vec<Order>,
    pub(super) span: Range<usize>,
}

#[derive(Debug)]
pub(super) struct Compound {
    pub(super) quest: usize,
    /// The positions of the parameters that it passes on.
    pub(super) arguments: Vec<usize>,
    pub(super) span: Range<usize>,
}

#[derive(Debug)]
pub(super) struct Operator {
    pub(super) parameters: Vec<String>,
    pub(super) text: Option<String>,
    pub(super) compound: Option<Compound>,
    pub(super) is_mishap: bool,
}

#[derive(Debug)]
pub(super) struct Definitions {
    pub(super) source: Source,
    pub(super) quests: IndexMap<String, Quest>,
    pub(super) operators: IndexMap<String, Operator>,
    pub(super) queries: Vec<Query>,
    /// The words for some objects.
    pub(super) names: IndexMap<String, String>,
    pub(super) search: Config,
    pub(super) max_expansions: u64,
}

impl Definitions {
    /// The quests that this one's operators open.
    pub(super) fn sub_quests(&self, quest: usize) -> IndexSet<usize> {
        let operators = self.quests[quest].operators.iter();
        operators
            .filter_map(|&operator| Some(self.operators[operator].compound.as_ref()?.quest))
            .collect()
    }

    /// This quest and all that can open below it, each once, the nearer first.
    pub(super) fn quests_from(&self, quest: usize) -> IndexSet<usize> {
        let mut found = IndexSet::from([quest]);
        let mut next = 0;
        while let Some(&quest) = found.get_index(next) {
            found.extend(self.sub_quests(quest));
            next += 1;
        }
        found
    }
}
