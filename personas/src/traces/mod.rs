//! Play traces of any game as strings, the distances between them, and their clusters
//! (Fernandes, Lopes and Prada 2023).

mod clusters;
mod distance;

pub use clusters::{Cluster, Clustering};
pub use distance::{Batch, distance_matrix};

/// One letter of an encoded trace.
pub type Symbol = u16;

/// The symbols 0, 1 and 2 are a falling, flat and rising emotion. Actions come after them.
const EMOTIONS: Symbol = 3;

/// What a player did and felt.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Trace {
    /// One number for each tick. Equal numbers are equal actions.
    pub actions: Vec<u8>,
    /// An emotion's level, sampled evenly over the same time.
    pub emotions: Vec<f64>,
}

impl Trace {
    /// A trace.
    pub fn new(actions: Vec<u8>, emotions: Vec<f64>) -> Self {
        Self { actions, emotions }
    }

    /// One symbol for each action.
    pub fn behaviour(&self) -> Vec<Symbol> {
        self.actions
            .iter()
            .map(|&action| EMOTIONS + Symbol::from(action))
            .collect()
    }

    /// One symbol for each change between samples.
    pub fn emotion(&self) -> Vec<Symbol> {
        self.emotions
            .windows(2)
            .map(|pair| Symbol::from(pair[1] >= pair[0]) + Symbol::from(pair[1] > pair[0]))
            .collect()
    }

    /// Each action, followed by the change of emotion at that time.
    pub fn mixed(&self) -> Vec<Symbol> {
        let actions = self.behaviour();
        let emotions = self.emotion();
        let felt = |tick: usize| {
            emotions
                .get(tick * emotions.len() / actions.len())
                .copied()
                .unwrap_or(1)
        };
        actions
            .iter()
            .enumerate()
            .flat_map(|(tick, &action)| [action, felt(tick)])
            .collect()
    }
}
