//! Clusters of traces, by the names of their players.

use super::{Clusters, Corpus, Encoding};
use questlab_personas::traces::Cluster;
use questlab_workbench::table::name_of;
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

/// Players who play alike.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PlayerGroup {
    /// The one who stands for them.
    pub exemplar: String,
    /// All of them.
    pub members: Vec<String>,
}

/// The clusters of one level.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ClusterReport {
    /// The mean edit distance between two traces.
    pub mean_distance: f64,
    /// Whether affinity propagation settled.
    pub converged: bool,
    /// Its rounds.
    pub iterations: usize,
    /// The clusters.
    pub clusters: Vec<PlayerGroup>,
    #[serde(skip)]
    encoding: Encoding,
}

impl ClusterReport {
    /// Names what [`Corpus::cluster`] found.
    pub fn of(corpus: &Corpus, encoding: Encoding, found: &Clusters) -> Self {
        let name = |&member: &usize| corpus.players()[member].clone();
        let group = |cluster: &Cluster| PlayerGroup {
            exemplar: name(&cluster.exemplar),
            members: cluster.members.iter().map(name).collect(),
        };
        Self {
            mean_distance: found.mean_distance,
            converged: found.clustering.converged,
            iterations: found.clustering.iterations,
            clusters: found.clustering.clusters.iter().map(group).collect(),
            encoding,
        }
    }
}

impl fmt::Display for ClusterReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for PlayerGroup { exemplar, members } in &self.clusters {
            writeln!(f, "Around {exemplar}:\n  {}", members.join("\n  "))?;
        }
        let encoding = name_of(&self.encoding);
        writeln!(
            f,
            "{} {encoding} clusters. The mean distance is {:.1}.",
            self.clusters.len(),
            self.mean_distance
        )
    }
}
