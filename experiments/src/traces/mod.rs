//! Human traces, their clusters, and agents that learn to play like them.

mod agents;
mod corpus;
mod groups;
mod judging;
mod kind;
mod manifest;
mod outlook;
mod plays;
mod population;
mod replay;
mod report;
mod scores;
mod synthetic;

pub use agents::{Agent, Agents};
pub use corpus::{Clusters, Corpus, Encoding};
pub use groups::{ClusterReport, PlayerGroup};
pub(crate) use kind::KIND;
pub use outlook::{DeathPlace, Outcomes, PopulationReport};
pub use plays::{LevelPlay, LevelReport, WorldPlay, WorldReport};
pub use replay::{ReplayReport, Replayed};
