//! The study of Robertson, Heiden and Cardona-Rivera (2023): evolve worlds that suit several
//! personas, then test whether personas agree less there than in random worlds.

mod comparison;
mod evolve;
mod files;
mod fitness;
mod games;
mod genes;
mod kind;
mod lab;
mod paper;
mod portrait;
mod replicate;
mod report;
mod settings;
mod study;
mod summary;
mod verdict;

pub(crate) use kind::KIND;
use lab::{Lab, Subject};
use replicate::Replicate;
use study::Study;
