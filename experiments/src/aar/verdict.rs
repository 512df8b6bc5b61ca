//! What a comparison shows, and when it shows nothing.
//!
//! The verdict rests on the test by worlds, since the steps of one play are not independent. A
//! search that fails or wavers makes personas differ whatever they want, so the plays must mostly
//! finish, and the gap must remain when that between identical personas is taken off.

use super::Study;
use super::comparison::Comparison;
use crate::stats::{Group, Interval, PermutationTest};
use questlab_personas::{Engine, Ratio};
use questlab_workbench::table::probability;
use std::fmt;

/// The share of the plays in winnable worlds that must reach the end.
const LEAST_FINISH_RATE: f64 = 0.9;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Verdict {
    Supported,
    NotSupported,
    Inconclusive(Doubt),
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(super) struct Doubt {
    pub(super) cause: String,
    pub(super) remedy: String,
}

impl Verdict {
    pub(super) fn doubt(&self) -> Option<&Doubt> {
        match self {
            Self::Inconclusive(doubt) => Some(doubt),
            _ => None,
        }
    }
}

/// As `summary.json` spells it.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Supported => "supported",
            Self::NotSupported => "not-supported",
            Self::Inconclusive(_) => "inconclusive",
        })
    }
}

/// How far different personas fall below identical ones.
#[derive(serde::Serialize)]
pub(super) struct Control {
    /// The mean agreement of identical personas, by worlds.
    pub(super) evolved: Option<f64>,
    pub(super) random: Option<f64>,
    /// In evolved worlds, the agreement of different personas less that of identical ones.
    pub(super) evolved_beyond_noise: Interval,
    /// The test by worlds, on that difference.
    pub(super) permutation: Option<PermutationTest>,
}

impl Control {
    pub(super) fn new(comparison: &Comparison) -> Self {
        // For each world, the agreement of different personas and that of identical ones.
        let pairs = |group| {
            comparison.worlds(group).filter_map(|(world, checks)| {
                let twins: Ratio = checks.twins.iter().copied().sum();
                world.between_personas().value().zip(twins.value())
            })
        };
        let floor = |group| Interval::of(pairs(group).map(|(_, twins)| twins)).mean;
        let [evolved, random]: [Vec<_>; 2] =
            Group::BOTH.map(|group| pairs(group).map(|(between, twins)| between - twins).collect());
        Self {
            evolved: floor(Group::Evolved),
            random: floor(Group::Random),
            permutation: PermutationTest::new(&evolved, &random),
            evolved_beyond_noise: Interval::of(evolved).within(-1.0, 1.0),
        }
    }
}

fn inconclusive(cause: impl Into<String>, remedy: impl Into<String>) -> Verdict {
    Verdict::Inconclusive(Doubt { cause: cause.into(), remedy: remedy.into() })
}

/// The lowest p that a test by worlds can give: one in the number of ways to split them.
fn least_p(evolved: usize, random: usize) -> f64 {
    (1..=evolved).map(|taken| taken as f64 / (random + taken) as f64).product()
}

/// How to make a search more reliable. `section` holds its settings.
fn stronger(engine: Engine, section: &str) -> String {
    match engine {
        Engine::Uct | Engine::Mcts => "use the bundled `study`, which sets `evolution.engine` and \
                                       `agreement.engines` to `guided`"
            .into(),
        _ => format!("raise `{section}.iterations`"),
    }
}

fn too_few_finish(
    rate: Option<f64>,
    engine: Engine,
    plays: &str,
    remedy: String,
) -> Option<Verdict> {
    let rate = rate.filter(|&rate| rate < LEAST_FINISH_RATE)?;
    let percent = (100.0 * rate).floor();
    let cause = format!("only {percent}% of {plays} reach the end under `{engine}`");
    Some(match engine {
        Engine::Uct | Engine::Mcts => inconclusive(cause, remedy),
        _ => inconclusive(cause, format!("give each persona a reward for the end, or {remedy}")),
    })
}

impl Study {
    pub(super) fn verdict(&self, comparison: &Comparison) -> Verdict {
        let Comparison { engine, analysis, .. } = comparison;
        let alpha = self.settings.agreement.alpha;
        let better_search = stronger(*engine, "agreement");
        let scorer = self.settings.evolution.engine().engine;
        let unfinished = too_few_finish(
            comparison.finish_rate(),
            *engine,
            "the plays in winnable worlds",
            better_search.clone(),
        )
        .or_else(|| {
            too_few_finish(
                comparison.scoring_plays.finish_rate(),
                scorer,
                "the plays that scored the best worlds",
                stronger(scorer, "evolution"),
            )
        });
        if comparison.finish_rate().is_none() {
            return inconclusive(
                "none of the worlds can be won",
                "ask `questlab check` why, or raise `max_steps` in the persona file",
            );
        } else if let Some(verdict) = unfinished {
            return verdict;
        } else if self.space.personas().are_alike(&self.agreement_personas) {
            return inconclusive(
                "the personas have the same weights, so any gap is noise",
                "give them different weights",
            );
        }
        let [evolved, random] = Group::BOTH.map(|group| {
            comparison.worlds(group).filter(|(world, _)| world.between_personas().total > 0).count()
        });
        match &analysis.permutation {
            Some(test) if test.p_value < alpha => {}
            Some(_) if least_p(evolved, random) < alpha - 1e-12 => return Verdict::NotSupported,
            _ => {
                return inconclusive(
                    format!("{evolved} and {random} worlds are too few to give p < {alpha}"),
                    "raise `agreement.worlds` and `evolution.mu`",
                );
            }
        }
        let control = Control::new(comparison);
        let p = control.permutation.map(|test| test.p_value);
        let cause = if !p.is_some_and(|p| p < alpha) {
            format!("with the gap between identical personas taken off, p = {}", probability(p))
        } else if !control.evolved_beyond_noise.ci_upper.is_some_and(|upper| upper < 0.0) {
            "in evolved worlds, identical personas differ about as much".to_owned()
        } else {
            return Verdict::Supported;
        };
        inconclusive(
            format!("search noise could explain the gap: {cause}"),
            format!("{better_search}, or raise `agreement.worlds`"),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::super::comparison::Checks;
    use super::*;
    use crate::stats::{AarCounts, WorldCounts};
    use questlab_personas::Ending;

    /// Five worlds in each group. In the first of a group, different personas and identical ones
    /// agree on so many steps of 100, and in each later one on a step more.
    fn verdict(between: [u64; 2], twins: [u64; 2], failures: usize) -> Verdict {
        let mut counts = AarCounts { personas: vec!["A".into(), "B".into()], worlds: Vec::new() };
        let mut checks = Vec::new();
        for (at, group) in Group::BOTH.into_iter().enumerate() {
            for more in 0..5 {
                let ratio = |agreed| Ratio { agreed, total: 100 };
                let matrix = vec![vec![ratio(between[at] + more); 2]; 2];
                counts.worlds.push(WorldCounts { group, name: String::new(), matrix });
                let last = if checks.len() < failures { Ending::DeadEnd } else { Ending::End };
                let twins = vec![ratio(twins[at] + 4 - more); 2];
                checks.push(Checks {
                    is_winnable: true,
                    endings: vec![Ending::End, last],
                    proved: 0,
                    twins,
                });
            }
        }
        let comparison = Comparison {
            engine: Engine::Uct,
            analysis: counts.analyse(),
            winnable: counts.analyse(),
            scoring_plays: [Ending::End].into_iter().collect(),
            counts,
            checks,
            draws: 5,
            is_matched: true,
        };
        Study::new(Default::default(), &questlab_pddl::Disk).unwrap().verdict(&comparison)
    }

    #[track_caller]
    fn assert_doubts(verdict: Verdict, phrase: &str) {
        assert!(verdict.doubt().is_some_and(|doubt| doubt.cause.contains(phrase)), "{verdict:?}");
    }

    #[test]
    fn a_gap_counts_only_if_identical_personas_do_not_show_it_too() {
        assert_eq!(verdict([40, 70], [90, 90], 0), Verdict::Supported);
        assert_eq!(verdict([70, 70], [90, 90], 0), Verdict::NotSupported);
        assert_doubts(verdict([40, 70], [60, 90], 0), "taken off");
        assert_doubts(verdict([40, 90], [40, 60], 0), "differ about as much");
    }

    #[test]
    fn nine_plays_in_ten_must_finish() {
        assert_eq!(verdict([40, 70], [90, 90], 2), Verdict::Supported);
        assert_doubts(verdict([40, 70], [90, 90], 3), "only 85%");
        assert_doubts(verdict([70, 70], [90, 90], 3), "only 85%");
    }

    #[test]
    fn three_worlds_against_three_split_in_twenty_ways() {
        assert!((least_p(3, 3) - 1.0 / 20.0).abs() < 1e-15);
    }
}
