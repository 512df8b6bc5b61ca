//! Looks for dead ends: first in the stories that the author foresaw, and then one step off the plan.

pub(crate) mod chronicle;
pub(crate) mod explorer;
pub(crate) mod findings;
mod luck;
pub(crate) mod situation;

use crate::check::explorer::{Bounds, Explorer, PAGE};
use crate::{CheckOptions, CheckReport, Library};
use questlab_pddl::Error;

impl Library {
    /// Explores every region of the player's scores, every outcome of every sub-quest, and every
    /// way for a few mishaps to happen. It runs on the current rayon pool.
    pub fn check(&self, options: &CheckOptions) -> Result<CheckReport, Error> {
        let (regions, reads) = self.readings();
        let cancellation = &options.cancellation;
        let explore = |bounds| {
            Explorer {
                library: self,
                regions: &regions,
                reads: &reads,
                bounds,
                cancellation,
            }
            .run()
        };
        let bounds = Bounds {
            mishaps: options.mishaps,
            deviations: options.deviations.unwrap_or(0),
            states: options.max_states,
            // Moves that lead nowhere new take time too, so each state pays for a page of them.
            moves: options.max_states.saturating_mul(PAGE),
        };
        let mut report = explore(bounds)?;
        report.seed = self.seed();
        let model = &self.grounding.model;
        if model.has_chance() && model.first_without_probabilities().is_none() {
            report.strandings = luck::strandings(self, options)?;
        }
        if options.deviations.is_none() {
            let astray = explore(Bounds {
                deviations: 1,
                moves: options.max_states,
                ..bounds
            })?;
            report.coverage.risks_complete = astray.coverage.complete;
            report.risks = astray.dead_ends;
            report.risks.retain(|risk| {
                !risk.deviations.is_empty()
                    && !report.dead_ends.iter().any(|known| known.covers(risk))
            });
        }
        Ok(report)
    }
}
