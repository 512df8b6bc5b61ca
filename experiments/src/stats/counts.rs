//! Agreement counts by world and pair of personas, and their CSV form.

use indexmap::{IndexMap, IndexSet};
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_personas::Ratio;
use questlab_workbench::table::{Table, read_rows};

/// The name of the test of all personas together.
pub(crate) const CUMULATIVE: &str = "cumulative";

const COLUMNS: [&str; 6] = [
    "group",
    "world",
    "reference",
    "comparison",
    "agreed",
    "total",
];
/// Counts are held as a square matrix for each world.
const MAX_PERSONAS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Group {
    Evolved,
    Random,
}

impl Group {
    pub(crate) const BOTH: [Self; 2] = [Self::Evolved, Self::Random];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Evolved => "evolved",
            Self::Random => "random",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct WorldCounts {
    pub(crate) group: Group,
    pub(crate) name: String,
    /// By reference persona, then by comparison persona.
    pub(crate) matrix: Vec<Vec<Ratio>>,
}

/// The counts of a study that compares evolved worlds with random ones.
#[derive(Clone, Debug, PartialEq)]
pub struct AarCounts {
    pub(crate) personas: Vec<String>,
    pub(crate) worlds: Vec<WorldCounts>,
}

/// The paper's average: each persona's ratio is pooled over the worlds, and those are averaged.
/// Each world gives one ratio for each persona.
pub(crate) fn mean_self_agreement(worlds: &[Vec<Ratio>]) -> Option<f64> {
    let pooled = |persona: usize| {
        worlds
            .iter()
            .map(|world| world[persona])
            .sum::<Ratio>()
            .value()
    };
    super::Interval::of((0..worlds.first()?.len()).filter_map(pooled)).mean
}

impl AarCounts {
    /// The counts in the appendix of Robertson, Heiden and Cardona-Rivera (2023).
    pub fn paper() -> Self {
        let source = Source::new("paper", include_str!("../../data/aar-paper-counts.csv"));
        Self::read(&source).expect("the bundled table is valid")
    }

    /// Reads a table with the columns `group` (`evolved` or `random`), `world`, `reference`,
    /// `comparison`, `agreed` and `total`.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let rows = read_rows(source, COLUMNS)?;
        let mut personas = IndexSet::new();
        let mut worlds: IndexMap<_, IndexMap<[usize; 2], _>> = IndexMap::new();
        for [group, world, reference, comparison, agreed, total] in &rows {
            let written = group.text()?;
            let known = Group::BOTH
                .into_iter()
                .find(|known| written.eq_ignore_ascii_case(known.name()));
            let unknown = || group.error(&format!("`{written}` is neither `evolved` nor `random`"));
            let cells = worlds
                .entry((known.ok_or_else(unknown)?, world.text()?))
                .or_default();
            let pair =
                [reference.text()?, comparison.text()?].map(|name| personas.insert_full(name).0);
            if personas.len() > MAX_PERSONAS || personas.contains(CUMULATIVE) {
                let cause =
                    format!("there can be {MAX_PERSONAS} personas, and none named `{CUMULATIVE}`");
                return Err(reference.error(&cause).into());
            }
            let ratio = Ratio {
                agreed: agreed.count()?,
                total: total.count()?,
            };
            if ratio.agreed > ratio.total {
                return Err(agreed
                    .error(&format!(
                        "{} is more than the total, {}",
                        ratio.agreed, ratio.total
                    ))
                    .into());
            }
            if let Some((_, first)) = cells.insert(pair, (ratio, world)) {
                let repeated = world.error("this world has two rows for this pair of personas");
                return Err(repeated
                    .with_related(first.location(), "the first row")
                    .into());
            }
        }
        if let Some(absent) = Group::BOTH
            .into_iter()
            .find(|group| worlds.keys().all(|key| key.0 != *group))
        {
            let message = format!("the table has no rows of group `{}`", absent.name());
            return Err(Diagnostic::error(message).in_file(source.name()).into());
        }
        // A misspelt name, or a world cut short, would otherwise pass as other data.
        let pairs: IndexSet<_> = worlds
            .values()
            .flat_map(IndexMap::keys)
            .filter(|[a, b]| a != b)
            .collect();
        for ((_, name), cells) in &worlds {
            if let Some(&&[reference, comparison]) =
                pairs.iter().find(|pair| !cells.contains_key(**pair))
            {
                let reference = personas[reference];
                let comparison = personas[comparison];
                let cause = format!(
                    "`{name}` has no row for `{reference}` against `{comparison}`, as others do"
                );
                return Err(cells[0].1.error(&cause).into());
            }
        }
        let worlds = worlds.iter().map(|(&(group, name), cells)| {
            let mut matrix = vec![vec![Ratio::default(); personas.len()]; personas.len()];
            for (&[row, column], &(ratio, _)) in cells {
                matrix[row][column] = ratio;
            }
            WorldCounts {
                group,
                name: name.to_owned(),
                matrix,
            }
        });
        Ok(Self {
            worlds: worlds.collect(),
            personas: personas.iter().map(|&name| name.into()).collect(),
        })
    }

    pub(crate) fn of(&self, group: Group) -> impl Iterator<Item = &WorldCounts> {
        self.worlds.iter().filter(move |world| world.group == group)
    }

    /// One cell, pooled over a group.
    pub(crate) fn pooled(&self, group: Group, reference: usize, comparison: usize) -> Ratio {
        self.of(group)
            .map(|world| world.matrix[reference][comparison])
            .sum()
    }

    pub(crate) fn self_agreement(&self, group: Group) -> Option<f64> {
        mean_self_agreement(&[(0..self.personas.len())
            .map(|at| self.pooled(group, at, at))
            .collect()])
    }

    /// The table that [`Self::read`] reads.
    pub(crate) fn table(&self) -> Table {
        let mut table = Table::new(COLUMNS);
        for world in &self.worlds {
            for (reference, row) in self.personas.iter().zip(&world.matrix) {
                for (comparison, ratio) in self.personas.iter().zip(row) {
                    let names =
                        [world.group.name(), &world.name, reference, comparison].map(String::from);
                    table.push(
                        names
                            .into_iter()
                            .chain([ratio.agreed, ratio.total].map(|n| n.to_string())),
                    );
                }
            }
        }
        table
    }
}
