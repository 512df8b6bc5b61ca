//! Monte Carlo tree search over any [`Game`](crate::simulator::Game).

mod uct;

pub use uct::Uct;
