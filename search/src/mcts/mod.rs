//! Monte Carlo tree search over any [`Game`](crate::simulator::Game).

mod rollout;
mod strong;
mod tree;
mod uct;

pub use strong::{Mcts, MctsConfig};
pub use uct::Uct;

type WordMap<K, V> = std::collections::HashMap<K, V, questlab_pddl::hash::BuildWordHasher>;
