//! Monte Carlo tree search over any [`Game`](crate::simulator::Game).

mod config;
mod rollout;
mod strong;
mod tree;
mod uct;

pub use config::MctsConfig;
pub use strong::Mcts;
pub use uct::Uct;

type WordMap<K, V> = std::collections::HashMap<K, V, questlab_pddl::hash::BuildWordHasher>;
