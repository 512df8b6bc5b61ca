//! Frustration in users' logs and levels.

mod course;
mod forecast;
mod graph;
mod inputs;
mod played;
mod replay;
mod tags;
mod worst;

pub use course::Course;
pub use forecast::{Expected, ForecastReport, Method, forecast};
pub use graph::emotion_graph;
pub use inputs::{Challenge, read_challenges, read_log, read_skills};
pub(crate) use played::log_table;
pub use played::{NoisyPlay, forecast_map};
pub use replay::{Felt, ReplayReport, replay_log};
pub use tags::Tags;
pub use worst::WorstParts;
