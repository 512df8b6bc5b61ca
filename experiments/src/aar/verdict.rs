//! Whether selection for the personas made them agree less, and when a study cannot say.

use super::Study;
use super::effect::{ArmTotals, Effect, worlds};
use super::run::{Arm, Run};
use crate::stats::{Sensitivity, fewest_pairs};
use questlab_personas::{Endings, Engine};
use std::fmt;

/// The share of the plays in winnable worlds that must reach the end.
const LEAST_FINISH_RATE: f64 = 0.9;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Verdict {
    Supported,
    /// With what the study could have seen, unless all its runs gave one difference.
    NotSupported(Option<Sensitivity>),
    Inconclusive(Doubt),
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(super) struct Doubt {
    pub(super) cause: String,
    pub(super) remedy: String,
}

impl Doubt {
    pub(super) fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            remedy: remedy.into(),
        }
    }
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
            Self::NotSupported(_) => "not-supported",
            Self::Inconclusive(_) => "inconclusive",
        })
    }
}

/// The answer of a study, and what it rests on.
pub(super) struct Conclusion {
    pub(super) runs: Vec<Run>,
    pub(super) effect: Effect,
    pub(super) same_size: Effect,
    pub(super) verdict: Verdict,
}

/// `section` holds the settings of the engine.
fn unfinished(endings: Endings, plays: &str, engine: Engine, section: &str) -> Option<Doubt> {
    let rate = endings
        .finish_rate()
        .filter(|&rate| rate < LEAST_FINISH_RATE)?;
    let percent = (100.0 * rate).floor();
    let remedy = if engine.can_prove() {
        format!("give each persona a reward for the end, or raise `{section}.iterations`")
    } else {
        format!("use the bundled `study`, which sets `{section}.engine` to `guided`")
    };
    Some(Doubt::new(
        format!("only {percent}% of {plays} reach the end under `{engine}`"),
        remedy,
    ))
}

fn no_worlds(runs: &[Run]) -> Option<Doubt> {
    let evolved = ArmTotals::new(runs, Arm::Evolved);
    let claim = if evolved.unsettled == 0 {
        "can be won"
    } else {
        "is known to be winnable"
    };
    let remedy = "ask `questlab check` why, or raise `max_steps` in the persona file";
    (evolved.worlds == 0).then(|| Doubt::new(format!("none of the best worlds {claim}"), remedy))
}

impl Study {
    pub(super) fn conclude(&self, runs: Vec<Run>) -> Conclusion {
        let alpha = self.settings.agreement.alpha;
        let effect = Effect::new(&runs, Arm::Control, alpha);
        let doubt = (self.flaw_of_design())
            .or_else(|| no_worlds(&runs))
            .or_else(|| self.flaw_of_plays(&runs))
            .or_else(|| self.too_few_runs(&effect));
        let verdict = match doubt {
            Some(doubt) => Verdict::Inconclusive(doubt),
            None if effect.at_worst.is_positive() => Verdict::Supported,
            None if effect.at_best.is_positive() => Verdict::Inconclusive(Doubt::new(
                "the answers that are not proved could decide it either way",
                "raise `agreement.iterations` and `agreement.query_iterations`, or set \
                 `agreement.engines` to `exact`",
            )),
            None => Verdict::NotSupported(Sensitivity::new(&effect.differences, alpha)),
        };
        Conclusion {
            same_size: Effect::new(&runs, Arm::SameSize, alpha),
            runs,
            effect,
            verdict,
        }
    }

    fn flaw_of_design(&self) -> Option<Doubt> {
        if !self.settings.worlds.evolved.is_empty() {
            Some(Doubt::new(
                "hand-picked worlds are no evidence of what selection does",
                "leave `worlds.evolved` out",
            ))
        } else if self.settings.evolution.mix().disagreement > 0.0 {
            Some(Doubt::new(
                "the fitness rewards disagreement, so the test is circular and no evidence",
                "take `disagreement` out of `evolution.objective` and `evolution.mix`",
            ))
        } else if self.space.personas().are_alike(&self.agreement_personas) {
            Some(Doubt::new(
                "the personas have the same weights, so any gap is noise",
                "give them different weights",
            ))
        } else {
            None
        }
    }

    /// A search that fails makes personas differ, or agree, whatever they want.
    fn flaw_of_plays(&self, runs: &[Run]) -> Option<Doubt> {
        let prover = self.settings.agreement.prover();
        let in_arm = |arm, plays| {
            let endings = worlds(runs, arm).flat_map(|world| world.endings.iter().copied());
            unfinished(endings.collect(), plays, prover, "agreement")
        };
        let scoring = runs
            .iter()
            .flat_map(|run| run.scoring_plays.iter().copied())
            .collect();
        let scorer = self.settings.evolution.engine().engine;
        in_arm(Arm::Evolved, "the plays in evolved worlds")
            .or_else(|| in_arm(Arm::Control, "the plays in the control's worlds"))
            .or_else(|| {
                unfinished(
                    scoring,
                    "the plays that scored the best worlds",
                    scorer,
                    "evolution",
                )
            })
    }

    fn too_few_runs(&self, effect: &Effect) -> Option<Doubt> {
        let alpha = self.settings.agreement.alpha;
        let runs = effect.differences.len();
        let remedy = match fewest_pairs(alpha) {
            Some(fewest) => format!("raise `runs` until {fewest} or more have worlds to compare"),
            None => "raise `agreement.alpha`".into(),
        };
        let are = if runs == 1 { "run is" } else { "runs are" };
        let cause = format!("{runs} {are} too few to give p < {alpha}");
        effect
            .test
            .ci_lower
            .is_none()
            .then(|| Doubt::new(cause, remedy))
    }
}

#[cfg(test)]
mod tests {
    use super::super::lab::{RunId, Winnability};
    use super::super::measure::MeasuredWorld;
    use super::super::run::Sample;
    use super::*;
    use questlab_personas::{Ending, Ratio, Tally};

    /// One world, in which personas agree on so many steps of 100, give or take `unproved`.
    fn sample(agreed: u64, unproved: u64, ending: Ending) -> Sample {
        let of_100 = |agreed| Ratio { agreed, total: 100 };
        let mut between_personas = Tally::default();
        between_personas.ratio = of_100(agreed);
        between_personas.lower = of_100(agreed - unproved);
        between_personas.upper = of_100(agreed + unproved);
        let world = MeasuredWorld {
            name: String::new(),
            size: 1,
            winnability: Winnability::Winnable,
            tallies: Vec::new(),
            between_personas,
            endings: vec![ending],
            proved: 0,
            twins: Vec::new(),
        };
        Sample {
            worlds: vec![world],
            left_out: Vec::new(),
        }
    }

    /// The control of each run agrees on 60 steps, and the evolved world of the first `failures` fails.
    fn verdict(evolved: &[u64], unproved: u64, failures: usize) -> Verdict {
        let run = |(number, &agreed): (usize, &u64)| {
            let ending = if number < failures {
                Ending::DeadEnd
            } else {
                Ending::End
            };
            let control = sample(60, 0, Ending::End);
            Run {
                id: RunId { seed: 1, number },
                samples: [sample(agreed, unproved, ending), control, Sample::default()],
                scoring_plays: vec![Ending::End],
            }
        };
        let study = Study::new(Default::default(), &questlab_pddl::Disk).unwrap();
        study
            .conclude(evolved.iter().enumerate().map(run).collect())
            .verdict
    }

    #[track_caller]
    fn assert_doubts(verdict: Verdict, phrase: &str) {
        assert!(
            verdict
                .doubt()
                .is_some_and(|doubt| doubt.cause.contains(phrase)),
            "{verdict:?}"
        );
    }

    const LOWER: [u64; 10] = [50, 52, 48, 51, 49, 50, 53, 47, 50, 50];
    const LEVEL: [u64; 10] = [60, 62, 58, 61, 59, 60, 63, 57, 60, 60];

    #[test]
    fn a_verdict_stands_only_if_it_holds_at_both_ends_of_the_range() {
        assert_eq!(verdict(&LOWER, 5, 0), Verdict::Supported);
        assert_doubts(verdict(&LOWER, 10, 0), "not proved");
        assert!(matches!(
            verdict(&LEVEL, 0, 0),
            Verdict::NotSupported(Some(_))
        ));
        assert_doubts(verdict(&LEVEL, 10, 0), "not proved");
    }

    #[test]
    fn nine_plays_in_ten_must_finish() {
        assert_eq!(verdict(&LOWER, 0, 1), Verdict::Supported);
        assert_doubts(verdict(&LOWER, 0, 2), "only 80%");
        assert_doubts(verdict(&LEVEL, 0, 2), "only 80%");
    }

    #[test]
    fn five_runs_show_nothing_either_way() {
        assert_doubts(verdict(&LOWER[..5], 0, 0), "5 runs are too few");
        assert_doubts(verdict(&LEVEL[..5], 0, 0), "5 runs are too few");
    }
}
