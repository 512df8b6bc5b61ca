//! How well a set of agents covers the clusters of a level: the paper's Table 1.

use super::Corpus;
use questlab_domains::zelda::ZeldaGame;
use questlab_personas::traces::{Batch, Cluster, Symbol, Trace};
use serde::Serialize;

/// The behaviour of one cluster's members.
pub(super) fn batch(corpus: &Corpus, cluster: &Cluster) -> Batch {
    let strings: Vec<_> = cluster
        .members
        .iter()
        .map(|&member| corpus.traces[member].behaviour())
        .collect();
    Batch::new(&strings.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

pub(super) fn behaviour(game: &ZeldaGame<'_>) -> Vec<Symbol> {
    let symbols = game.commands.iter().skip(1).map(|command| command.symbol());
    Trace::new(symbols.collect(), Vec::new()).behaviour()
}

/// Each agent is assigned to the cluster whose members are nearest on average.
#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Coverage {
    pub(super) clusters: usize,
    /// The clusters that get an agent.
    pub(super) represented: f64,
    /// From each agent to the cluster that it is assigned to.
    pub(super) mean_distance: f64,
    /// The share of agents that are assigned to the cluster they were made for. Level A only.
    pub(super) at_home: Option<f64>,
    /// From each agent to that cluster.
    pub(super) own_distance: Option<f64>,
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<_> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

impl Coverage {
    /// `distances` has a row for each agent. `is_home` says that row and column `n` belong together.
    pub(super) fn new(distances: &[Vec<f64>], clusters: usize, is_home: bool) -> Self {
        let nearest: Vec<_> = distances
            .iter()
            .filter_map(|row| (0..row.len()).min_by(|&a, &b| row[a].total_cmp(&row[b])))
            .collect();
        Self {
            clusters,
            represented: (0..clusters)
                .filter(|cluster| nearest.contains(cluster))
                .count() as f64,
            mean_distance: mean(
                distances
                    .iter()
                    .zip(&nearest)
                    .map(|(row, &cluster)| row[cluster]),
            ),
            at_home: is_home.then(|| {
                mean(
                    nearest
                        .iter()
                        .enumerate()
                        .map(|(agent, &cluster)| f64::from(agent == cluster)),
                )
            }),
            own_distance: is_home
                .then(|| mean(distances.iter().enumerate().map(|(agent, row)| row[agent]))),
        }
    }

    pub(super) fn mean(all: &[Self]) -> Self {
        let of = |value: fn(&Self) -> Option<f64>| {
            all.iter().map(value).collect::<Option<Vec<_>>>().map(mean)
        };
        Self {
            clusters: all.first().map_or(0, |first| first.clusters),
            represented: mean(all.iter().map(|one| one.represented)),
            mean_distance: mean(all.iter().map(|one| one.mean_distance)),
            at_home: of(|one| one.at_home),
            own_distance: of(|one| one.own_distance),
        }
    }

    pub(super) fn share(&self) -> f64 {
        self.represented / self.clusters.max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_agents_in_one_cluster_cover_it_once() {
        let found = Coverage::new(
            &[
                vec![1.0, 5.0, 9.0],
                vec![2.0, 4.0, 9.0],
                vec![9.0, 9.0, 3.0],
            ],
            3,
            true,
        );
        assert_eq!(
            (
                found.represented,
                found.mean_distance,
                found.at_home,
                found.own_distance
            ),
            (2.0, 2.0, Some(2.0 / 3.0), Some(8.0 / 3.0))
        );
    }
}
