//! End-to-end and property tests in one binary, grouped by the part that they protect.

mod analysis;
mod chance;
mod experiments;
mod front_ends;
mod games;
mod language;
mod planning;
mod players;
mod quests;
mod releases;
mod stories;
mod support;
