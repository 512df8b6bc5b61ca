//! Live behaviour on five axes in -1..1, from what a player does (Lima, Feijó and Furtado 2018).
//!
//! A game writes [`GameEvent`]s. An [`Extractor`] turns each window of them into [`Features`], a
//! [`BehaviourModel`] maps those to the axes, and a [`Tracker`] keeps the averages.

mod events;
mod features;
mod form;
mod model;
mod network;
mod tracker;

pub use events::{EventKind, GameEvent};
pub use features::{Extractor, FEATURES, Features};
pub use form::{STATEMENTS, score_form};
pub use model::{BehaviourModel, Sample, Scaling, Training};
pub use tracker::{Average, Tracker, check_window_count};
