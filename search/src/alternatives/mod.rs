//! Many plans for one task: the cheapest, or those that differ most.
//!
//! As in K* (Aljazzar and Leue 2011; Lee, Katz and Sohrabi 2023), A* keeps every arc that it meets, and from time to time the
//! plans are read off that graph. Those that cost no more than any open state promises are certain to be the cheapest.

mod diverse;
mod explored;
mod top_k;

pub use diverse::{distance, diverse, most_different, without_padding};
pub use top_k::{Alternatives, TopK};
