//! A fitted persona, for people and as JSON.

use crate::table::{Table, fixed, range};
use indexmap::IndexMap;
use questlab_personas::{Fit, Prediction, WeightRange};
use serde::Serialize;
use std::fmt;

#[derive(Clone, Debug, Serialize)]
struct Shares {
    /// The steps that are among the persona's best.
    agreed: u64,
    agreement: Option<f64>,
    lower: Option<f64>,
    upper: Option<f64>,
    /// The share that it would take, if it broke ties at random.
    ties_split: f64,
}

impl Shares {
    fn of(prediction: &Prediction) -> Self {
        let tally = prediction.tally;
        Self {
            agreed: tally.ratio.agreed,
            agreement: tally.ratio.value(),
            lower: tally.lower.value(),
            upper: tally.upper.value(),
            ties_split: prediction.expected_matches / tally.ratio.total as f64,
        }
    }

    fn row(&self, name: &str) -> [String; 3] {
        let agreement = fixed(self.agreement, 3) + &range(self.lower, self.upper);
        [name.into(), agreement, fixed(self.ties_split, 3)]
    }
}

/// What a [`Fit`] found.
#[derive(Clone, Debug, Serialize)]
pub struct FitReport {
    weights: IndexMap<String, f64>,
    ranges: IndexMap<String, WeightRange>,
    undetermined: Vec<String>,
    steps: u64,
    left_out: Option<Shares>,
    in_sample: Shares,
    personas: IndexMap<String, Shares>,
    random: f64,
}

impl From<&Fit> for FitReport {
    fn from(fit: &Fit) -> Self {
        let steps = fit.in_sample.tally.ratio.total;
        Self {
            weights: fit.weights.clone(),
            ranges: fit.ranges.clone(),
            undetermined: fit.undetermined.clone(),
            steps,
            left_out: fit.left_out.as_ref().map(Shares::of),
            in_sample: Shares::of(&fit.in_sample),
            personas: fit
                .personas
                .iter()
                .map(|(name, own)| (name.clone(), Shares::of(own)))
                .collect(),
            random: fit.random_matches / steps as f64,
        }
    }
}

impl FitReport {
    fn weight_table(&self) -> Table {
        let mut table = Table::new(["measure", "weight", "the plays allow"]);
        for (name, weight) in &self.weights {
            let WeightRange { lower, upper, .. } = self.ranges[name];
            let allowed = match (lower, upper) {
                (Some(lower), Some(upper)) if lower == upper => format!("only {lower}"),
                (Some(lower), Some(upper)) => format!("{lower} to {upper}"),
                (Some(lower), None) => format!("{lower} or more"),
                (None, Some(upper)) => format!("{upper} or less"),
                (None, None) => "anything".into(),
            };
            table.push([name.clone(), weight.to_string(), allowed]);
        }
        table
    }

    fn agreement_table(&self) -> Table {
        let mut table = Table::new([
            &format!("on {} steps", self.steps),
            "agreement",
            "with ties split",
        ]);
        if let Some(left_out) = &self.left_out {
            table.push(left_out.row("fitted, on plays left out"));
        }
        table.push(self.in_sample.row("fitted, on its own plays"));
        for (name, shares) in &self.personas {
            table.push(shares.row(name));
        }
        table.push([
            "a random player".into(),
            fixed(self.random, 3),
            fixed(self.random, 3),
        ]);
        table
    }
}

impl fmt::Display for FitReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{}", self.weight_table(), self.agreement_table())?;
        writeln!(
            f,
            "Only the ratios of weights matter. Each range holds while the other weights stay as they are."
        )?;
        if self.weights.values().all(|&weight| weight == 0.0) {
            writeln!(
                f,
                "No weight explains the plays better than chance, so this persona values nothing. Longer or more plays tell more."
            )?;
        }
        if !self.undetermined.is_empty() {
            writeln!(
                f,
                "The plays do not determine the weight of: {}.",
                self.undetermined.join(", ")
            )?;
        }
        if self.left_out.is_none() {
            writeln!(
                f,
                "With one play, none can be left out, so nothing shows that the fit predicts another."
            )?;
        }
        let mut all = self
            .left_out
            .iter()
            .chain([&self.in_sample])
            .chain(self.personas.values());
        if all.any(|shares| shares.lower != shares.upper) {
            writeln!(
                f,
                "Some answers are not proved. The true values lie in the ranges in parentheses."
            )?;
        }
        Ok(())
    }
}
