//! The study of Robertson, Heiden and Cardona-Rivera (2023): evolve worlds that suit several
//! personas, then test whether personas agree less there than in random worlds. The verdict asks
//! more: whether selection did that, in independent runs that each have a control.

mod comparison;
mod control;
mod effect;
mod evolve;
mod files;
mod fitness;
mod games;
mod genes;
mod kind;
mod lab;
mod measure;
mod opening;
mod paper;
mod portrait;
mod replicate;
mod report;
mod run;
mod settings;
mod study;
mod summary;
mod tiles;
mod uncalibrated;
mod verdict;

pub(crate) use kind::KIND;
use lab::{Lab, Subject};
use replicate::Replicate;
use study::Study;
