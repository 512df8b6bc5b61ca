//! The top of the report: the question, the answer and a picture of the effect, in plain words.

use super::effect::{ArmTotals, Effect};
use super::run::Arm;
use super::verdict::{Conclusion, Doubt, Verdict};
use super::{Replicate, Study};
use crate::report::chart::{Axis, Mark, Series, plot};
use crate::report::{Block, Section};
use crate::stats::{PairedTest, Sensitivity};
use questlab_pddl::tidy;
use questlab_workbench::table::{Table, fixed, range};

pub(super) const QUESTION: &str =
    "Do worlds that evolved for these personas make them play more differently?";

fn points(share: impl Into<Option<f64>>) -> String {
    fixed(share.into().map(|share| 100.0 * share), 1)
}

impl Study {
    /// Such as "a gap of 12.0 points (95% interval: 8.1 to 15.9)".
    fn gap(&self, test: PairedTest) -> String {
        let level = tidy(100.0 * (1.0 - self.settings.agreement.alpha));
        let interval = test.ci_lower.zip(test.ci_upper).map(|(lower, upper)| {
            format!(
                " ({level}% interval: {} to {})",
                points(lower),
                points(upper)
            )
        });
        format!(
            "a gap of {} points{}",
            points(test.difference),
            interval.unwrap_or_default()
        )
    }

    /// `None` if there is nothing to compare, or only plays that fail.
    fn measurement(&self, conclusion: &Conclusion, replicates: &[Replicate]) -> Option<String> {
        let Effect {
            test,
            means,
            differences,
            ..
        } = &conclusion.effect;
        let ([ours, theirs], evolved, others, test) = if self.settings.worlds.evolved.is_empty() {
            let evolved = ArmTotals::new(&conclusion.runs, Arm::Evolved);
            evolved.endings.finish_rate().filter(|&rate| rate > 0.0)?;
            let runs = if differences.len() == 1 {
                "run"
            } else {
                "independent runs"
            };
            let evolved = format!(
                "the best worlds of {} {runs} of evolution",
                differences.len()
            );
            (
                *means,
                evolved,
                "worlds bred in the same way without selection",
                *test,
            )
        } else {
            replicates[0].comparisons[0]
                .finish_rate()
                .filter(|&rate| rate > 0.0)?;
            let (means, test) = given_difference(replicates);
            (means, "the given worlds".into(), "random ones", test)
        };
        Some(format!(
            "Personas make the same choice on {}% of steps in {evolved}, and on {}% in {others}: {}.",
            points(ours?),
            points(theirs?),
            self.gap(test),
        ))
    }

    pub(super) fn answer(&self, conclusion: &Conclusion, replicates: &[Replicate]) -> String {
        let (headline, remark) = match &conclusion.verdict {
            Verdict::Supported => ("Yes, the study supports the hypothesis.", None),
            Verdict::NotSupported(sensitivity) => (
                "The study does not support the hypothesis.",
                Some(reach(*sensitivity)),
            ),
            Verdict::Inconclusive(Doubt { cause, remedy }) => (
                "The study is inconclusive.",
                Some(format!(
                    "There is no verdict, since {cause}. To mend that, {remedy}."
                )),
            ),
        };
        let sentences = [
            Some(headline.into()),
            self.measurement(conclusion, replicates),
            remark,
        ];
        sentences
            .into_iter()
            .flatten()
            .collect::<Vec<String>>()
            .join(" ")
    }

    fn content_or_choice(&self, same_size: &Effect) -> Option<String> {
        let reading = if same_size.at_worst.is_positive() {
            "So it matters which content evolution chose, and not only how much."
        } else {
            "So the study does not show that evolution chose better content than chance would."
        };
        Some(format!(
            "In random worlds with as much content as the evolved ones, personas make the same choice on \
             {}% of steps: {}. {reading}",
            points(same_size.means[1]?),
            self.gap(same_size.test),
        ))
    }

    pub(super) fn opening(&self, conclusion: &Conclusion) -> Option<Section> {
        let Conclusion {
            effect,
            same_size,
            runs,
            ..
        } = conclusion;
        effect.test.difference?;
        let mut table = Table::new([
            "worlds",
            "count",
            "mean size",
            "agreement",
            "plays that finish",
            "cannot be won",
            "unsettled",
        ]);
        for arm in Arm::ALL {
            let totals = ArmTotals::new(runs, arm);
            let range = range(totals.agreement_lower, totals.agreement_upper);
            let agreement = totals.agreement.filter(|_| totals.endings.end > 0);
            table.push([
                arm.label().into(),
                totals.worlds.to_string(),
                fixed(totals.mean_size, 1),
                fixed(agreement, 3) + &range,
                format!("{} of {}", totals.endings.end, totals.endings.total()),
                totals.unwinnable.to_string(),
                totals.unsettled.to_string(),
            ]);
        }
        let caption = format!(
            "The worlds behind the verdict, under {}. The last two columns count those left out",
            self.settings.agreement.prover()
        );
        let mut blocks = Vec::from_iter(picture(conclusion));
        blocks.push(Block::table(caption, table));
        blocks.extend(self.content_or_choice(same_size).map(Block::Text));
        if effect.at_worst != effect.at_best {
            blocks.push(Block::Text(format!(
                "Some answers are not proved, so the true agreement lies in the range in parentheses. \
                 Selection makes at the least {}, and at the most {}.",
                self.gap(effect.at_worst),
                self.gap(effect.at_best),
            )));
        }
        Some(Section::main("The effect of selection", blocks))
    }
}

/// The mean agreement in the winnable worlds that the manifest gives and in the random ones, and
/// their difference. It has no interval, since nobody knows how the worlds were picked.
pub(super) fn given_difference(replicates: &[Replicate]) -> ([Option<f64>; 2], PairedTest) {
    let test = replicates[0].comparisons[0].winnable.permutation.as_ref();
    let difference = test.map(|test| tidy(test.random_mean - test.evolved_mean));
    let means = [
        test.map(|test| test.evolved_mean),
        test.map(|test| test.random_mean),
    ];
    (
        means,
        PairedTest {
            difference,
            ..PairedTest::default()
        },
    )
}

fn reach(sensitivity: Option<Sensitivity>) -> String {
    match sensitivity {
        Some(Sensitivity {
            smallest_effect,
            pairs_to_halve,
        }) => format!(
            "The smallest gap that it could have seen is {} points, and {pairs_to_halve} runs would halve that.",
            points(smallest_effect)
        ),
        None => "Every run gave the same gap, so no noise hides a larger one.".into(),
    }
}

fn picture(Conclusion { runs, .. }: &Conclusion) -> Option<Block> {
    let point = |arm: Arm, position: usize| {
        let sample = runs[position].sample(arm);
        let share = sample
            .agreement(|tally| tally.ratio)
            .filter(|_| sample.has_finished_play())?;
        Some((position as f64 + 1.0, 100.0 * share))
    };
    let pair = |position| {
        Some([
            point(Arm::Evolved, position)?,
            point(Arm::Control, position)?,
        ])
    };
    let pairs: Vec<_> = (0..runs.len()).filter_map(pair).collect();
    pairs.first()?;
    let dots = |arm: Arm| Series {
        name: arm.label().into(),
        mark: Mark::Dots,
        points: pairs.iter().map(|pair| pair[arm as usize]).collect(),
    };
    let gaps = Series {
        name: "the gap".into(),
        mark: Mark::Links,
        points: pairs.concat(),
    };
    let figure = plot(
        Axis::bars("run of evolution", runs.len()),
        Axis::linear("steps with the same choice, in %", 0.0..100.0),
        &[dots(Arm::Evolved), dots(Arm::Control), gaps],
    );
    let caption = "How often one persona would take another's step. The lower a dot, the more the \
                   personas differ. If selection makes them differ, blue lies below orange";
    Some(Block::Figure(caption.into(), figure))
}
