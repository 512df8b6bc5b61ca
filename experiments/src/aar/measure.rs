//! The agreement in one world. Each measurement is journalled, so a study resumes from its last world.

use super::lab::{RunId, Winnability, ground};
use super::{Lab, Subject};
use crate::experiment::Job;
use questlab_pddl::Error;
use questlab_personas::{Agreement, Ending, Engine, Ratio, Tally};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct MeasuredWorld {
    pub(super) name: String,
    pub(super) size: usize,
    pub(super) winnability: Winnability,
    /// By the persona whose trace it is, and then by the persona that is asked.
    pub(super) tallies: Vec<Vec<Tally>>,
    pub(super) between_personas: Tally,
    /// Of each persona's play.
    pub(super) endings: Vec<Ending>,
    /// The personas whose play and answers are all proved.
    pub(super) proved: usize,
    /// For the paper's tables: each persona's agreement with its twin on another random stream.
    pub(super) twins: Vec<Ratio>,
}

impl MeasuredWorld {
    pub(super) fn matrix(&self) -> Vec<Vec<Ratio>> {
        self.tallies
            .iter()
            .map(|row| row.iter().map(|tally| tally.ratio).collect())
            .collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Verdict,
    Tables(Engine),
}

impl<S: Subject> Lab<'_, S> {
    /// Nobody plays a world that the purpose leaves out, which gives its winnability instead.
    pub(super) fn measure(
        &self,
        genome: &S::Genome,
        purpose: Purpose,
        run: RunId,
        job: &Job<'_>,
    ) -> Result<Result<MeasuredWorld, Winnability>, Error> {
        let settings = &self.study.settings;
        let personas = &self.study.agreement_personas;
        let (engine, winnable_only) = match purpose {
            Purpose::Verdict => (settings.agreement.prover(), true),
            Purpose::Tables(engine) => (engine, settings.winnable_only),
        };
        let name = self.space.name(genome);
        job.remember(&format!("{run}, {purpose:?}, agreement in {name}"), || {
            let built = self.space.build(genome)?;
            let winnability = Winnability::of(&built)?;
            if winnable_only && winnability != Winnability::Winnable {
                return Ok(Err(winnability));
            }
            let world = ground(&built)?;
            let config = settings.agreement.config(engine);
            let seed = self.seed_for(genome, run.comparing());
            let agreement = Agreement::measure(&world, personas, &config, seed)?;
            let twins = match purpose {
                Purpose::Verdict => Vec::new(),
                Purpose::Tables(_) => {
                    agreement.with_fresh_search(&world, personas, &config, seed)?
                }
            };
            Ok(Ok(MeasuredWorld {
                name,
                size: self.space.size(genome),
                winnability,
                between_personas: agreement.tally_between_personas(),
                endings: agreement.traces.iter().map(|play| play.ending).collect(),
                proved: agreement
                    .is_exact
                    .iter()
                    .filter(|&&is_exact| is_exact)
                    .count(),
                tallies: agreement.tallies,
                twins,
            }))
        })
    }
}
