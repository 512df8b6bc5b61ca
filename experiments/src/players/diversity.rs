//! How much players differ (Lima, Feijó and Furtado 2018, Table 4 and Figure 10).

use super::read_answers;
use indexmap::IndexMap;
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_personas::personality::TRAITS;
use questlab_workbench::draw::chart::{Axis, Mark, Series, plot};
use questlab_workbench::table::{Table, fixed};
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

/// One trait over all players.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Spread {
    /// The mean.
    pub mean: f64,
    /// The sample's standard deviation.
    pub deviation: f64,
    /// The deviation over the mean, unless that is 0.
    pub variation: Option<f64>,
}

/// The spread of each trait, and the distances between players.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DiversityReport {
    /// The number of players.
    pub players: usize,
    /// By trait.
    pub traits: IndexMap<String, Spread>,
    /// The least root mean square difference between the traits of two players.
    pub least_distance: f64,
    /// The greatest.
    pub greatest_distance: f64,
    #[serde(skip)]
    scores: Vec<[f64; 5]>,
}

impl Spread {
    fn of(values: &[f64]) -> Self {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values
            .iter()
            .map(|value| (value - mean) * (value - mean))
            .sum();
        let deviation = (squares / (count - 1.0)).sqrt();
        Self {
            mean,
            deviation,
            variation: (mean > 0.0).then(|| deviation / mean),
        }
    }
}

/// The least and the greatest. Many players have few different scores, so each is taken once.
fn distances(scores: &[[f64; 5]]) -> (f64, f64) {
    let mut different = scores.to_vec();
    different.sort_by_key(|traits| traits.map(f64::to_bits));
    different.dedup();
    let mut least = if different.len() < scores.len() {
        0.0
    } else {
        f64::INFINITY
    };
    let mut greatest = 0.0;
    for (position, one) in different.iter().enumerate() {
        for other in &different[..position] {
            let squares: f64 = one.iter().zip(other).map(|(a, b)| (a - b) * (a - b)).sum();
            least = squares.min(least);
            greatest = squares.max(greatest);
        }
    }
    ((least / 5.0).sqrt(), (greatest / 5.0).sqrt())
}

impl DiversityReport {
    /// Scores answers to the BFI-10, and compares the players.
    pub fn read(answers: &Source) -> Result<Self, Error> {
        let scores: Vec<_> = read_answers(answers)?
            .values()
            .map(|one| one.traits())
            .collect();
        if scores.len() < 2 {
            let refusal = Diagnostic::error("diversity takes two players or more");
            return Err(refusal.in_file(answers.name()).into());
        }
        let spread = |(axis, name): (usize, &str)| {
            let values: Vec<_> = scores.iter().map(|traits| traits[axis]).collect();
            (name.to_owned(), Spread::of(&values))
        };
        let (least_distance, greatest_distance) = distances(&scores);
        Ok(Self {
            players: scores.len(),
            traits: TRAITS.into_iter().enumerate().map(spread).collect(),
            least_distance,
            greatest_distance,
            scores,
        })
    }

    /// Each player's score in the trait that varies least, and in the one that varies most, as SVG.
    pub fn charts(&self) -> [String; 2] {
        let variation = |axis: usize| self.traits[axis].variation.unwrap_or(0.0);
        let mut axes = [0, 1, 2, 3, 4];
        axes.sort_by(|&a, &b| variation(a).total_cmp(&variation(b)));
        [axes[0], axes[4]].map(|axis| {
            let scores = self.scores.iter().map(|traits| traits[axis]);
            let series = Series {
                name: format!("{}: V = {:.0}%", TRAITS[axis], 100.0 * variation(axis)),
                mark: Mark::Bars(axis),
                points: (1..).map(f64::from).zip(scores).collect(),
            };
            plot(
                Axis::bars("player", self.players),
                Axis::linear("score", 0.0..1.0),
                &[series],
            )
            .0
        })
    }
}

impl fmt::Display for DiversityReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(["trait", "mean", "deviation", "variation, %"]);
        for (
            name,
            Spread {
                mean,
                deviation,
                variation,
            },
        ) in &self.traits
        {
            let percent = fixed(variation.map(|share| 100.0 * share), 0);
            table.push([
                name.clone(),
                format!("{mean:.3}"),
                format!("{deviation:.3}"),
                percent,
            ]);
        }
        writeln!(
            f,
            "{table}\nThe distances between {} players run from {:.3} to {:.3}.",
            self.players, self.least_distance, self.greatest_distance
        )
    }
}
