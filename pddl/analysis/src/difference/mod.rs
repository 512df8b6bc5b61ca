//! Whether two versions of a domain behave alike on a problem.
//!
//! 1. `translate` writes both in one vocabulary, and `alike` compares their parts.
//! 2. `product` runs them side by side in one model, whose goal is that they differ. So a planner
//!    finds a shortest witness, or proves that there is none.
//! 3. `divergence` replays a witness in the versions themselves, and says what it shows.

mod alike;
mod divergence;
mod product;
mod translate;

pub use divergence::{Divergence, DivergenceKind};
pub use product::{Product, Question};
