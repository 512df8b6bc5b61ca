//! One independent run of evolution, measured beside its control. Runs are the unit of the verdict:
//! the worlds of one run are relatives, and the steps of one play follow from each other.

use super::evolve::Archive;
use super::lab::{RunId, Winnability};
use super::measure::{MeasuredWorld, Purpose};
use super::{Lab, Subject};
use crate::experiment::{Job, Progress};
use crate::stats::Interval;
use questlab_pddl::Error;
use questlab_personas::{Ending, Ratio, Tally};
use questlab_search::parallel;
use serde::Serialize;

/// A way to come by worlds.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Arm {
    Evolved,
    /// Bred in the same way, without selection.
    Control,
    /// Drawn at random, with as much content as the evolved worlds.
    SameSize,
}

impl Arm {
    pub(super) const ALL: [Self; 3] = [Self::Evolved, Self::Control, Self::SameSize];

    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Evolved => "evolved",
            Self::Control => "without selection",
            Self::SameSize => "random, same size",
        }
    }
}

/// One arm of one run.
#[derive(Default)]
pub(super) struct Sample {
    /// All can be won.
    pub(super) worlds: Vec<MeasuredWorld>,
    /// Why each of the others was passed over.
    pub(super) left_out: Vec<Winnability>,
}

impl Sample {
    /// The mean over its worlds of the agreement between personas, or of one end of its range.
    pub(super) fn agreement(&self, ratio: fn(&Tally) -> Ratio) -> Option<f64> {
        let played = self
            .worlds
            .iter()
            .filter(|world| world.between_personas.ratio.total > 0);
        Interval::of(played.filter_map(|world| ratio(&world.between_personas).value())).mean
    }

    pub(super) fn has_finished_play(&self) -> bool {
        self.worlds
            .iter()
            .any(|world| world.endings.contains(&Ending::End))
    }
}

pub(super) struct Run {
    pub(super) id: RunId,
    /// In the order of [`Arm::ALL`].
    pub(super) samples: [Sample; 3],
    /// How the plays ended that scored its evolved sample.
    pub(super) scoring_plays: Vec<Ending>,
}

impl Run {
    /// The units of progress after its search.
    pub(super) const UNITS: usize = Arm::ALL.len();

    pub(super) fn sample(&self, arm: Arm) -> &Sample {
        &self.samples[arm as usize]
    }
}

impl<S: Subject> Lab<'_, S> {
    fn sample(&self, genomes: &[S::Genome], run: RunId, job: &Job<'_>) -> Result<Sample, Error> {
        let measure = |genome| self.measure(genome, Purpose::Verdict, run, job);
        let mut sample = Sample::default();
        for measured in parallel::try_map(genomes.iter(), measure)? {
            match measured {
                Ok(world) => sample.worlds.push(world),
                Err(winnability) => sample.left_out.push(winnability),
            }
        }
        job.advance();
        Ok(sample)
    }

    /// Measures the best winnable worlds of a search, and their counterparts.
    pub(super) fn conclude(
        &self,
        archive: &Archive<'_, S>,
        id: RunId,
        job: &Job<'_>,
    ) -> Result<Run, Error> {
        let mut chosen = Vec::new();
        let mut left_out = Vec::new();
        for &member in archive.population() {
            if chosen.len() == self.study.settings.agreement.worlds_per_run {
                break;
            }
            match self.winnability_of_member(archive, member, job)? {
                Winnability::Winnable => chosen.push(member),
                other => left_out.push(other),
            }
        }
        let members = || chosen.iter().map(|&member| &archive.members[member]);
        let evolved: Vec<_> = members().map(|(genome, _)| genome.clone()).collect();
        let of_same_size = |(rank, genome)| {
            let generator = &mut id.stream("same size").at(rank).generator();
            self.random_of_size(self.space.size(genome), generator, job)
        };
        let same_size = parallel::try_map(evolved.iter().enumerate(), of_same_size)?;
        let samples = [
            Sample {
                left_out,
                ..self.sample(&evolved, id, job)?
            },
            self.sample(&self.control(archive, &chosen, id, job)?, id, job)?,
            self.sample(&same_size, id, job)?,
        ];
        let scoring_plays = members()
            .flat_map(|(_, score)| score.endings.clone())
            .collect();
        Ok(Run {
            id,
            samples,
            scoring_plays,
        })
    }
}
