//! One configuration of the search.

/// The order in which states are expanded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Search {
    /// By `g + weight * h`. With weight 1 and an admissible heuristic, plans are optimal.
    AStar,
}

/// The built-in heuristics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HeuristicKind {
    /// The cheapest operator, or 0 in a goal state. Admissible.
    Blind,
    /// The dearest subgoal when deletes are ignored. Admissible.
    Hmax,
    /// The sum of the subgoals when deletes are ignored.
    Hadd,
}

/// How to search.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Config {
    /// The order of expansion.
    pub search: Search,
    /// The heuristics.
    pub heuristics: Vec<HeuristicKind>,
    /// The weight of the heuristic.
    pub weight: f64,
}

impl Config {
    /// Weighted A* with one heuristic.
    pub fn weighted(heuristic: HeuristicKind, weight: f64) -> Self {
        Self { search: Search::AStar, heuristics: vec![heuristic], weight }
    }
}
