//! Affinity propagation (Frey and Dueck 2007), with ties broken by position and not by noise.

const DAMPING: f64 = 0.6;
const TIE_BREAK: f64 = 1e-6;
const STABLE_ITERATIONS: usize = 30;

/// Traces that are alike, by their positions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cluster {
    /// The member that stands for all.
    pub exemplar: usize,
    /// The members, the exemplar included, in order.
    pub members: Vec<usize>,
}

/// A partition of traces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clustering {
    /// The clusters, in the order of their exemplars.
    pub clusters: Vec<Cluster>,
    /// The rounds of messages.
    pub iterations: usize,
    /// False if the exemplars were still changing, so that the clusters are only a snapshot.
    pub converged: bool,
}

type Matrix = Vec<Vec<f64>>;

/// The first of the candidates with the highest value.
fn best(candidates: impl IntoIterator<Item = usize>, value: impl Fn(usize) -> f64) -> usize {
    candidates
        .into_iter()
        .min_by(|&a, &b| value(b).total_cmp(&value(a)))
        .unwrap_or(0)
}

fn similarities(distances: &[Vec<usize>]) -> Matrix {
    let mut all = distances.concat();
    all.sort_unstable();
    let median = (all[(all.len() - 1) / 2] + all[all.len() / 2]) as f64 / 2.0;
    let similarity = |i: usize, k: usize| {
        -(if i == k {
            median
        } else {
            distances[i][k] as f64
        }) - TIE_BREAK * k as f64
    };
    (0..distances.len())
        .map(|i| (0..distances.len()).map(|k| similarity(i, k)).collect())
        .collect()
}

fn pass_messages(similar: &Matrix, responsible: &mut Matrix, available: &mut Matrix) {
    let (count, damp) = (similar.len(), |old: &mut f64, new: f64| {
        *old = DAMPING * *old + (1.0 - DAMPING) * new
    });
    for i in 0..count {
        let appeal = |k: usize| available[i][k] + similar[i][k];
        let first = best(0..count, appeal);
        let second = best((0..count).filter(|&k| k != first), appeal);
        for k in 0..count {
            damp(
                &mut responsible[i][k],
                similar[i][k] - appeal(if k == first { second } else { first }),
            )
        }
    }
    for k in 0..count {
        let support = |i: usize| {
            if i == k {
                responsible[k][k]
            } else {
                responsible[i][k].max(0.0)
            }
        };
        let total: f64 = (0..count).map(support).sum();
        for (i, row) in available.iter_mut().enumerate() {
            let others = total - support(i);
            damp(&mut row[k], if i == k { others } else { others.min(0.0) })
        }
    }
}

fn assign(similar: &Matrix, exemplars: &[usize]) -> Vec<Cluster> {
    let chosen: Vec<_> = (0..similar.len())
        .map(|i| {
            if exemplars.contains(&i) {
                i
            } else {
                best(exemplars.iter().copied(), |k| similar[i][k])
            }
        })
        .collect();
    exemplars
        .iter()
        .map(|&exemplar| Cluster {
            exemplar,
            members: (0..similar.len())
                .filter(|&i| chosen[i] == exemplar)
                .collect(),
        })
        .collect()
}

impl Clustering {
    /// The usual limit on the rounds of messages.
    pub const MAX_ITERATIONS: usize = 500;

    /// Clusters by a square matrix of distances. Each trace's preference is the median of all entries.
    pub fn new(distances: &[Vec<usize>], max_iterations: usize) -> Self {
        let count = distances.len();
        if distances.iter().flatten().all(|&distance| distance == 0) {
            let clusters = (count > 0).then(|| Cluster {
                exemplar: 0,
                members: (0..count).collect(),
            });
            return Self {
                clusters: clusters.into_iter().collect(),
                iterations: 0,
                converged: true,
            };
        }
        let similar = similarities(distances);
        let [mut responsible, mut available] = [(); 2].map(|()| vec![vec![0.0; count]; count]);
        let mut exemplars = Vec::new();
        let mut stable = 0;
        let mut iterations = 0;
        let mut converged = false;
        while !converged && iterations < max_iterations {
            pass_messages(&similar, &mut responsible, &mut available);
            let now: Vec<_> = (0..count)
                .filter(|&k| available[k][k] + responsible[k][k] > 0.0)
                .collect();
            (stable, iterations) = (
                if now == exemplars { stable + 1 } else { 1 },
                iterations + 1,
            );
            converged =
                !now.is_empty() && stable >= STABLE_ITERATIONS && iterations > STABLE_ITERATIONS;
            exemplars = now;
        }
        exemplars.extend(exemplars.is_empty().then_some(0));
        let centre = |Cluster { members, .. }| {
            best(members.iter().copied(), |k| {
                members.iter().map(|&i| similar[i][k]).sum()
            })
        };
        let mut exemplars: Vec<_> = assign(&similar, &exemplars)
            .into_iter()
            .map(centre)
            .collect();
        exemplars.sort_unstable();
        Self {
            clusters: assign(&similar, &exemplars),
            iterations,
            converged,
        }
    }
}
