//! The settings of the stronger tree search.

/// The parts of the search. Each can be switched off, to measure what it is worth.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MctsConfig {
    /// The exploration constant, for values scaled to the range seen so far.
    pub exploration: f64,
    /// Value a node by its best episode, and not by the mean.
    pub max_backups: bool,
    /// Drop a node whose state has been reached as soon, with as much reward.
    pub transpositions: bool,
    /// In rollouts, prefer actions not yet taken, and look at endings without taking them.
    pub curious_rollouts: bool,
    /// Spend half of the iterations on variations of the best episode.
    pub variations: bool,
}

impl Default for MctsConfig {
    fn default() -> Self {
        Self {
            exploration: 1.0,
            max_backups: true,
            transpositions: true,
            curious_rollouts: true,
            variations: true,
        }
    }
}
