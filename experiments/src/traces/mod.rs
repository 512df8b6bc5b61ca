//! Human traces, their clusters, and agents that learn to play like them.

mod agents;
mod corpus;
mod draw;
mod kind;
mod manifest;
mod report;
mod scores;
mod synthetic;

pub use agents::{Agent, Agents};
pub use corpus::{Clusters, Corpus, Encoding};
pub use draw::routes_svg;
pub(crate) use kind::KIND;
