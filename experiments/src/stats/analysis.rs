//! The paper's analysis: a test for each reference persona, and one for all together.

use super::{AarCounts, CUMULATIVE, Group, PermutationTest, ProportionTest, WorldCounts};
use indexmap::IndexMap;
use questlab_personas::Ratio;
use questlab_workbench::table::{Table, fixed, probability};
use std::fmt;

/// Whether personas agree less in evolved worlds than in random ones.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct AarAnalysis {
    /// By reference persona, and then `cumulative`. Self-agreement is left out.
    pub tests: IndexMap<String, ProportionTest>,
    /// The test by worlds. `None` if a group has no world with any step.
    pub permutation: Option<PermutationTest>,
}

impl WorldCounts {
    /// One persona's agreement with the others.
    fn row(&self, reference: usize) -> Ratio {
        let cells = self.matrix[reference].iter().enumerate();
        cells
            .filter(|&(comparison, _)| comparison != reference)
            .map(|(_, &ratio)| ratio)
            .sum()
    }

    pub(crate) fn between_personas(&self) -> Ratio {
        (0..self.matrix.len())
            .map(|reference| self.row(reference))
            .sum()
    }
}

impl AarCounts {
    /// Runs the tests.
    pub fn analyse(&self) -> AarAnalysis {
        let test = |ratio: &dyn Fn(&WorldCounts) -> Ratio| {
            let [evolved, random] = Group::BOTH.map(|group| self.of(group).map(ratio).sum());
            ProportionTest::new(evolved, random)
        };
        let personas = self.personas.iter().enumerate();
        let mut tests: IndexMap<_, _> = personas
            .map(|(at, name)| (name.clone(), test(&|world| world.row(at))))
            .collect();
        tests.insert(CUMULATIVE.into(), test(&WorldCounts::between_personas));
        let [evolved, random]: [Vec<f64>; 2] = Group::BOTH.map(|group| {
            self.of(group)
                .filter_map(|w| w.between_personas().value())
                .collect()
        });
        AarAnalysis {
            tests,
            permutation: PermutationTest::new(&evolved, &random),
        }
    }
}

impl AarAnalysis {
    pub(crate) fn cumulative(&self) -> &ProportionTest {
        &self.tests[CUMULATIVE]
    }

    pub(crate) fn table(&self) -> Table {
        let columns = [
            "reference",
            "evolved (p1)",
            "random (p2)",
            "chi-squared",
            "p",
            "upper bound",
            "Cohen's h",
        ];
        let mut table = Table::new(columns);
        let share = |ratio: Ratio| {
            format!(
                "{} = {}/{}",
                fixed(ratio.value(), 3),
                ratio.agreed,
                ratio.total
            )
        };
        for (name, test) in &self.tests {
            table.push([
                name.clone(),
                share(test.evolved),
                share(test.random),
                fixed(test.chi2, 5),
                probability(test.p_value),
                fixed(test.ci_upper, 4),
                fixed(test.cohens_h, 7),
            ]);
        }
        table
    }

    pub(crate) fn permutation_sentence(&self) -> String {
        let Some(test) = &self.permutation else {
            return "A group has no world with any step, so there is no test by worlds.".into();
        };
        format!(
            "By worlds, the mean AAR is {:.3} against {:.3}: p = {} ({} permutation test).",
            test.evolved_mean,
            test.random_mean,
            probability(Some(test.p_value)),
            if test.exact { "exact" } else { "sampled" },
        )
    }
}

impl fmt::Display for AarAnalysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{}", self.table(), self.permutation_sentence())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The paper's Table 3 prints 161/248 here, which counts the Sneaker against itself.
    #[test]
    fn sneaker_row_excludes_self_agreement() {
        assert_eq!(
            AarCounts::paper().analyse().tests["SR"].evolved,
            Ratio {
                agreed: 99,
                total: 186
            }
        );
    }

    #[test]
    fn self_agreement_is_the_papers() {
        let percent = |group| {
            format!(
                "{:.2}",
                100.0 * AarCounts::paper().self_agreement(group).unwrap()
            )
        };
        assert_eq!(Group::BOTH.map(percent), ["99.42", "99.36"]);
    }

    #[test]
    fn counts_without_variance_give_no_test_and_no_nan() {
        let all = Ratio {
            agreed: 4,
            total: 4,
        };
        let test = ProportionTest::new(all, all);
        assert_eq!(
            (test.p1, test.p_value, test.cohens_h),
            (Some(1.0), None, Some(0.0))
        );
        assert_eq!(ProportionTest::new(Ratio::default(), all).ci_upper, None);
    }
}
