//! What a library's index says, with its names resolved.

use indexmap::{IndexMap, IndexSet};
use questlab_pddl::{Query, Source};
use questlab_search::planner::Config;
use std::ops::Range;

#[derive(Debug)]
pub(crate) struct Goal {
    pub(crate) name: String,
    pub(crate) query: usize,
    pub(crate) ending: String,
}

#[derive(Debug)]
pub(crate) struct Order {
    pub(crate) condition: Option<usize>,
    /// The condition as it is written.
    pub(crate) text: Option<String>,
    pub(crate) goals: Vec<usize>,
}

#[derive(Debug)]
pub(crate) struct Quest {
    pub(crate) operators: IndexSet<usize>,
    /// Empty means all.
    pub(crate) objects: IndexSet<String>,
    pub(crate) goals: Vec<Goal>,
    pub(crate) orders: Vec<Order>,
    pub(crate) span: Range<usize>,
}

#[derive(Debug)]
pub(crate) struct Compound {
    pub(crate) quest: usize,
    /// The positions of the parameters that it passes on.
    pub(crate) arguments: Vec<usize>,
    pub(crate) span: Range<usize>,
}

#[derive(Debug)]
pub(crate) struct Operator {
    pub(crate) parameters: Vec<String>,
    pub(crate) text: Option<String>,
    pub(crate) compound: Option<Compound>,
    pub(crate) is_mishap: bool,
}

#[derive(Debug)]
pub(crate) struct Definitions {
    pub(crate) source: Source,
    pub(crate) quests: IndexMap<String, Quest>,
    pub(crate) operators: IndexMap<String, Operator>,
    pub(crate) queries: Vec<Query>,
    /// The words for some objects.
    pub(crate) names: IndexMap<String, String>,
    pub(crate) search: Config,
    pub(crate) max_expansions: u64,
    pub(crate) player: Option<String>,
    /// How many times as much as the cheapest a plan may cost, if plans are drawn.
    pub(crate) variety: Option<f64>,
}

impl Definitions {
    /// The quests that this one's operators open.
    pub(crate) fn sub_quests(&self, quest: usize) -> IndexSet<usize> {
        let operators = self.quests[quest].operators.iter();
        operators
            .filter_map(|&operator| Some(self.operators[operator].compound.as_ref()?.quest))
            .collect()
    }

    /// Whether a quest can open itself, directly or through others.
    pub(crate) fn is_recursive(&self, quest: usize) -> bool {
        self.quests_from(quest)
            .into_iter()
            .any(|below| self.sub_quests(below).contains(&quest))
    }

    /// This quest and all that can open below it, each once, the nearer first.
    pub(crate) fn quests_from(&self, quest: usize) -> IndexSet<usize> {
        let mut found = IndexSet::from([quest]);
        let mut next = 0;
        while let Some(&quest) = found.get_index(next) {
            found.extend(self.sub_quests(quest));
            next += 1;
        }
        found
    }
}
