//! The paper's tables: agreement in the evolved worlds of one run, and in a random sample matched to them.
//!
//! As in the paper, a random world is rejected if it would take the sample's self-agreement
//! further than the tolerance from the evolved worlds'. The draws are bounded: when they run out,
//! the nearest of the rejected worlds fill the sample.

use super::evolve::Evolved;
use super::lab::{RunId, Winnability};
use super::measure::{MeasuredWorld, Purpose};
use super::{Lab, Subject};
use crate::experiment::{Job, Progress};
use crate::stats::{
    AarAnalysis, AarCounts, Group, Interval, PermutationTest, WorldCounts, mean_self_agreement,
};
use indexmap::IndexSet;
use questlab_pddl::Error;
use questlab_personas::{Ending, Endings, Engine, Ratio};
use questlab_search::parallel;
use questlab_workbench::agreement::Cell;

pub(super) struct Comparison {
    pub(super) engine: Engine,
    pub(super) counts: AarCounts,
    /// One for each world of `counts`.
    pub(super) measured: Vec<MeasuredWorld>,
    pub(super) analysis: AarAnalysis,
    /// The same with only the worlds that are known to be winnable.
    pub(super) winnable: AarAnalysis,
    /// How the plays that scored the winnable evolved worlds ended.
    pub(super) scoring_plays: Endings,
    /// The different random worlds that were measured.
    pub(super) draws: usize,
    /// Whether the two groups' self-agreement lies within the tolerance.
    pub(super) is_matched: bool,
}

/// How far different personas fall below identical ones, which differ only by the noise of search.
#[derive(serde::Serialize)]
pub(super) struct Twins {
    /// The mean agreement of identical personas, by worlds.
    evolved: Option<f64>,
    random: Option<f64>,
    /// In evolved worlds, the agreement of different personas less that of identical ones.
    evolved_beyond_noise: Interval,
    /// The test by worlds, on that difference.
    pub(super) permutation: Option<PermutationTest>,
}

impl Comparison {
    pub(super) fn worlds(&self, group: Group) -> impl Iterator<Item = &MeasuredWorld> {
        let both = self.counts.worlds.iter().zip(&self.measured);
        both.filter(move |(counts, _)| counts.group == group)
            .map(|(_, world)| world)
    }

    pub(super) fn count(&self, group: Group, winnability: Winnability) -> usize {
        self.worlds(group)
            .filter(|world| world.winnability == winnability)
            .count()
    }

    pub(super) fn endings(&self, group: Group, winnability: Winnability) -> Endings {
        let worlds = self
            .worlds(group)
            .filter(|world| world.winnability == winnability);
        worlds
            .flat_map(|world| world.endings.iter().copied())
            .collect()
    }

    /// The share of the plays in winnable worlds that reach the end.
    pub(super) fn finish_rate(&self) -> Option<f64> {
        let winnable = self
            .measured
            .iter()
            .filter(|world| world.winnability == Winnability::Winnable);
        winnable
            .flat_map(|world| world.endings.iter().copied())
            .collect::<Endings>()
            .finish_rate()
    }

    /// Pooled over a group.
    pub(super) fn cell(&self, group: Group, row: usize, column: usize) -> Cell {
        let pooled = self
            .worlds(group)
            .map(|world| world.tallies[row][column])
            .sum();
        Cell::of(
            &[pooled],
            self.worlds(group)
                .all(|world| world.endings[row] != Ending::End),
        )
    }

    /// Agreement with twins, averaged as the paper averages self-agreement.
    pub(super) fn fresh_self_agreement(&self, group: Group) -> Option<f64> {
        mean_self_agreement(
            &self
                .worlds(group)
                .map(|world| world.twins.clone())
                .collect::<Vec<_>>(),
        )
    }

    pub(super) fn twins(&self) -> Twins {
        // For each world, the agreement of different personas and that of identical ones.
        let pairs = |group| {
            self.worlds(group).filter_map(|world| {
                let twins: Ratio = world.twins.iter().copied().sum();
                world.between_personas.ratio.value().zip(twins.value())
            })
        };
        let floor = |group| Interval::of(pairs(group).map(|(_, twins)| twins)).mean;
        let [evolved, random]: [Vec<_>; 2] = Group::BOTH.map(|group| {
            pairs(group)
                .map(|(between, twins)| between - twins)
                .collect()
        });
        Twins {
            evolved: floor(Group::Evolved),
            random: floor(Group::Random),
            permutation: PermutationTest::new(&evolved, &random),
            evolved_beyond_noise: Interval::of(evolved).within(-1.0, 1.0),
        }
    }
}

struct Sampler<'s, S: Subject> {
    lab: &'s Lab<'s, S>,
    engine: Engine,
    run: RunId,
    job: &'s Job<'s>,
}

fn self_agreement<'m>(worlds: impl IntoIterator<Item = &'m MeasuredWorld>) -> Option<f64> {
    let diagonal = |world: &MeasuredWorld| {
        world
            .tallies
            .iter()
            .zip(0..)
            .map(|(row, at)| row[at].ratio)
            .collect()
    };
    mean_self_agreement(&worlds.into_iter().map(diagonal).collect::<Vec<_>>())
}

/// Worlds without any step match only their like.
fn distance(left: Option<f64>, right: Option<f64>) -> f64 {
    left.zip(right)
        .map_or(f64::from(left != right), |(left, right)| {
            (left - right).abs()
        })
}

impl<S: Subject> Sampler<'_, S> {
    /// Those of the worlds that the study admits.
    fn measure(&self, genomes: &[S::Genome]) -> Result<Vec<MeasuredWorld>, Error> {
        let purpose = Purpose::Tables(self.engine);
        let measure = |genome| self.lab.measure(genome, purpose, self.run, self.job);
        Ok(parallel::try_map(genomes.iter(), measure)?
            .into_iter()
            .flatten()
            .collect())
    }

    /// The sample, and the number of worlds measured for it.
    fn random_sample(&self, target: Option<f64>) -> Result<(Vec<MeasuredWorld>, usize), Error> {
        if self.lab.given_random.is_empty() {
            return self.matched_sample(target);
        }
        let given = self.measure(&self.lab.given_random)?;
        let draws = given.len();
        Ok((given, draws))
    }

    fn matched_sample(&self, target: Option<f64>) -> Result<(Vec<MeasuredWorld>, usize), Error> {
        let settings = &self.lab.study.settings.agreement;
        let generator = &mut self.run.comparing().named("sample").generator();
        let mut drawn = IndexSet::new();
        let mut unseen = (0..settings.max_draws)
            .map(|_| self.lab.space.random(generator))
            .filter(|g| drawn.insert(g.clone()));
        let mut sample = Vec::new();
        let mut rejected = Vec::new();
        let miss = |sample: &[MeasuredWorld], with: &MeasuredWorld| {
            distance(self_agreement(sample.iter().chain([with])), target)
        };
        // A batch is only as large as the gap, so it accepts what drawing one by one would.
        while let batch = Vec::from_iter(unseen.by_ref().take(settings.worlds - sample.len()))
            && !batch.is_empty()
        {
            for world in self.measure(&batch)? {
                if miss(&sample, &world) <= settings.tolerance {
                    sample.push(world);
                } else {
                    rejected.push(world);
                }
            }
        }
        let draws = sample.len() + rejected.len();
        while sample.len() < settings.worlds {
            let misses = rejected
                .iter()
                .map(|world| miss(&sample, world))
                .enumerate();
            let Some((nearest, _)) = misses.min_by(|a, b| a.1.total_cmp(&b.1)) else {
                break;
            };
            sample.push(rejected.remove(nearest));
        }
        Ok((sample, draws))
    }
}

/// The units of progress in one comparison.
pub(super) const UNITS: usize = Group::BOTH.len();

/// `best` are the genomes of the evolved sample.
pub(super) fn compare<S: Subject>(
    lab: &Lab<'_, S>,
    engine: Engine,
    evolved: &Evolved,
    best: &[S::Genome],
    run: RunId,
    job: &Job<'_>,
) -> Result<Comparison, Error> {
    let settings = &lab.study.settings.agreement;
    let sampler = Sampler {
        lab,
        engine,
        run,
        job,
    };
    let chosen = sampler.measure(best)?;
    job.advance();
    let target = self_agreement(&chosen);
    let (random, draws) = sampler.random_sample(target)?;
    job.advance();
    let is_matched = distance(self_agreement(&random), target) <= settings.tolerance;
    let is_winnable = |world: &MeasuredWorld| world.winnability == Winnability::Winnable;
    let scored = evolved
        .sample()
        .zip(&chosen)
        .filter(|(_, world)| is_winnable(world));
    let scoring_plays = scored
        .flat_map(|(world, _)| world.endings.iter().copied())
        .collect();
    let mut counts = AarCounts {
        personas: settings.personas.clone(),
        worlds: Vec::new(),
    };
    let mut winnable = counts.clone();
    let mut measured = Vec::new();
    for (group, worlds) in Group::BOTH.into_iter().zip([chosen, random]) {
        for world in worlds {
            let own = WorldCounts {
                group,
                name: world.name.clone(),
                matrix: world.matrix(),
            };
            winnable
                .worlds
                .extend(is_winnable(&world).then(|| own.clone()));
            counts.worlds.push(own);
            measured.push(world);
        }
    }
    Ok(Comparison {
        engine,
        analysis: counts.analyse(),
        winnable: winnable.analyse(),
        scoring_plays,
        counts,
        measured,
        draws,
        is_matched,
    })
}
