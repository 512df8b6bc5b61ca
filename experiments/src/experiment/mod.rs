//! The contract between the runner and the kinds of manifest, and the helpers that kinds share.

pub(crate) mod cache;
mod contract;
mod input;
mod job;
mod kind;
mod progress;
mod settings;

pub(crate) use contract::{Experiment, Results};
pub(crate) use input::Input;
pub(crate) use job::{Job, Journal};
pub(crate) use kind::{Headline, Kind};
pub use progress::Progress;
pub(crate) use settings::{
    BadSetting, FORMAT, anchor, anchor_named, each_once, pretty_json, short_name, to_table, within,
};
