//! Bitsets, hashing and typed indices, for all the crates.

pub mod bits;
pub mod hash;
mod id;
