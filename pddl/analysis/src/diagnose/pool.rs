//! All the edits that an explanation may try, by where they come from.

use super::causes::Graph;
use super::edit::{Candidate, Edit};
use super::likelihood::Likelihood;
use crate::ranking::Sign;
use questlab_task::GroundOptions;

/// Each list has the likeliest first.
pub(super) struct Pool {
    /// The sets of edits that the graph of causes ends at.
    pub(super) suggested: Vec<Candidate>,
    /// An order of events may stand in the way, which the graph does not see. So these are guessed.
    pub(super) singles: Vec<Candidate>,
    pub(super) replacements: Vec<Candidate>,
    pub(super) in_actions: Vec<Candidate>,
    /// Those that simply state a goal.
    pub(super) last_resort: Vec<Candidate>,
}

/// Likeliest first, and equals as they were.
pub(super) fn sorted(candidates: impl IntoIterator<Item = Candidate>) -> Vec<Candidate> {
    let mut costed: Vec<_> = candidates
        .into_iter()
        .map(|it| (it.signs.cost(), it))
        .collect();
    costed.sort_by(|one, other| one.0.total_cmp(&other.0));
    costed.into_iter().map(|(_, candidate)| candidate).collect()
}

impl Pool {
    pub(super) fn new(
        graph: &Graph<'_, '_>,
        likelihood: &Likelihood<'_>,
        options: &GroundOptions,
    ) -> Self {
        let on_chain = graph.causes(&[]).1;
        let mut last_resort = Vec::new();
        let mut prepare = |candidates: Vec<Candidate>| {
            let mut modest = Vec::new();
            for mut candidate in candidates {
                let is_on_chain = matches!(&candidate.edits[..], [Edit::Value(fluent, _)] if on_chain.contains(fluent));
                candidate.signs.show(Sign::OnChain, is_on_chain);
                if likelihood.grants_goal(&candidate) {
                    last_resort.push(candidate);
                } else {
                    modest.push(candidate);
                }
            }
            sorted(modest)
        };
        let sets = graph.edit_sets().into_iter();
        let suggested = prepare(
            sets.filter_map(|edits| likelihood.candidate(edits))
                .collect(),
        );
        let [singles, replacements] =
            [likelihood.single_edits(), likelihood.replacements()].map(|mut guesses| {
                guesses.retain(|guess| suggested.iter().all(|known| known.edits != guess.edits));
                prepare(guesses)
            });
        Self {
            in_actions: sorted(likelihood.domain_edits(|| !options.is_over())),
            suggested,
            singles,
            replacements,
            last_resort: sorted(last_resort),
        }
    }
}
