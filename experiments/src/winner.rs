//! Which is the better way to solve a quest.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Winner {
    Flat,
    Hierarchy,
    #[default]
    Neither,
}

impl Winner {
    /// From the seconds of each way, if it got to the end.
    pub(crate) fn of(flat: Option<f64>, hierarchy: Option<f64>) -> Self {
        match (flat, hierarchy) {
            (None, None) => Self::Neither,
            (Some(flat), Some(hierarchy)) if flat <= hierarchy => Self::Flat,
            (Some(_), None) => Self::Flat,
            (_, Some(_)) => Self::Hierarchy,
        }
    }
}
