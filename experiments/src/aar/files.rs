//! The CSV tables and the best worlds in a run folder.

use super::comparison::Comparison;
use super::evolve::ScoredWorld;
use super::lab::Winnability;
use super::portrait::Portrait;
use super::run::{Arm, Run};
use super::verdict::Conclusion;
use super::{Replicate, Study};
use questlab_personas::Endings;
use questlab_workbench::table::{Table, name_of, plain};

impl Study {
    /// One row a world. `number` formats fitness and utilities.
    pub(super) fn world_table<'w>(
        &self,
        worlds: impl Iterator<Item = &'w ScoredWorld>,
        number: fn(f64) -> String,
    ) -> Table {
        let personas = self.settings.evolution.personas.iter().map(String::as_str);
        let columns = ["genome", "generation", "fitness"]
            .into_iter()
            .chain(personas);
        let mut table = Table::new(columns.chain(["plays that finish"]));
        for world in worlds {
            let head = [
                world.name.clone(),
                world.generation.to_string(),
                number(world.fitness),
            ];
            let finished = world.endings.iter().copied().collect::<Endings>().end;
            let finished = (!world.endings.is_empty()).then(|| finished.to_string());
            let utilities = world.utilities.iter().copied().map(number);
            table.push(head.into_iter().chain(utilities).chain(finished));
        }
        table
    }
}

fn test_table(replicates: &[Replicate]) -> Table {
    let mut table =
        Table::new("seed engine reference p1 p2 chi2 p_value ci_upper cohens_h".split(' '));
    for Replicate {
        seed, comparisons, ..
    } in replicates
    {
        for comparison in comparisons {
            for (name, test) in &comparison.analysis.tests {
                let figures = [
                    test.p1,
                    test.p2,
                    test.chi2,
                    test.p_value,
                    test.ci_upper,
                    test.cohens_h,
                ];
                let figures = figures
                    .map(|figure| figure.map(|value| format!("{value:?}")).unwrap_or_default());
                table.push(
                    [
                        seed.to_string(),
                        comparison.engine.to_string(),
                        name.clone(),
                    ]
                    .into_iter()
                    .chain(figures),
                );
            }
        }
    }
    table
}

/// One row for each play that the counts rest on.
fn play_table(
    Comparison {
        counts, measured, ..
    }: &Comparison,
) -> Table {
    let mut table = Table::new("group world winnable persona ending twin_agreed total".split(' '));
    for (own, world) in counts.worlds.iter().zip(measured) {
        let is_winnable = match world.winnability {
            Winnability::Winnable => "true",
            Winnability::Unwinnable => "false",
            Winnability::Unsettled => "unsettled",
        };
        for (at, persona) in counts.personas.iter().enumerate() {
            table.push([
                own.group.name().into(),
                world.name.clone(),
                is_winnable.into(),
                persona.clone(),
                name_of(&world.endings[at]),
                world.twins[at].agreed.to_string(),
                world.twins[at].total.to_string(),
            ]);
        }
    }
    table
}

/// One row for each world behind the verdict.
fn run_table(runs: &[Run]) -> Table {
    let mut table = Table::new("seed run arm world size agreed total lower upper".split(' '));
    for (run, arm) in runs.iter().flat_map(|run| Arm::ALL.map(|arm| (run, arm))) {
        for world in &run.sample(arm).worlds {
            let between = world.between_personas;
            table.push([
                run.id.seed.to_string(),
                run.id.number.to_string(),
                name_of(&arm),
                world.name.clone(),
                world.size.to_string(),
                between.ratio.agreed.to_string(),
                between.ratio.total.to_string(),
                plain(between.lower.value()),
                plain(between.upper.value()),
            ]);
        }
    }
    table
}

pub(super) fn files(
    study: &Study,
    conclusion: &Conclusion,
    replicates: &[Replicate],
    portrait: &Portrait,
) -> Vec<(String, String)> {
    let Replicate {
        evolved,
        comparisons,
        ..
    } = &replicates[0];
    let mut curve = Table::new([
        "generation",
        "best_fitness",
        "mean_fitness",
        "worlds_evaluated",
    ]);
    for (number, found) in evolved.curve.iter().enumerate() {
        curve.push(
            [
                number as f64,
                found.best,
                found.mean,
                found.evaluated as f64,
            ]
            .map(|value| value.to_string()),
        );
    }
    let mut files = vec![
        ("counts.csv".to_owned(), comparisons[0].counts.table().csv()),
        ("plays.csv".to_owned(), play_table(&comparisons[0]).csv()),
        ("runs.csv".to_owned(), run_table(&conclusion.runs).csv()),
        ("tests.csv".to_owned(), test_table(replicates).csv()),
        ("generations.csv".to_owned(), curve.csv()),
        (
            "worlds.csv".to_owned(),
            study
                .world_table(evolved.worlds.iter(), |value| value.to_string())
                .csv(),
        ),
    ];
    for Replicate {
        seed, comparisons, ..
    } in replicates
        .iter()
        .filter(|_| replicates.len() * comparisons.len() > 1)
    {
        let name = |engine| format!("counts/seed-{seed}-{engine}.csv");
        files.extend(
            comparisons
                .iter()
                .map(|found| (name(found.engine), found.counts.table().csv())),
        );
    }
    let effects = portrait.table(study, |gain| gain.to_string());
    files.extend(effects.map(|table| ("gene-effects.csv".to_owned(), table.csv())));
    files.extend(
        portrait
            .maps
            .first()
            .map(|(_, svg)| ("map.svg".to_owned(), svg.clone())),
    );
    files.extend(portrait.files.iter().cloned());
    files
}
