//! The CSV tables and the best worlds in a run folder.

use super::comparison::Comparison;
use super::evolve::ScoredWorld;
use super::portrait::Portrait;
use super::{Replicate, Study};
use questlab_personas::Endings;
use questlab_workbench::table::{Table, name_of};

impl Study {
    /// One row a world. `number` formats fitness and utilities.
    pub(super) fn world_table<'w>(
        &self,
        worlds: impl Iterator<Item = &'w ScoredWorld>,
        number: fn(f64) -> String,
    ) -> Table {
        let personas = self.settings.evolution.personas.iter().map(String::as_str);
        let columns = ["genome", "generation", "fitness"].into_iter().chain(personas);
        let mut table = Table::new(columns.chain(["plays that finish"]));
        for world in worlds {
            let head = [world.name.clone(), world.generation.to_string(), number(world.fitness)];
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
    for Replicate { seed, comparisons, .. } in replicates {
        for comparison in comparisons {
            for (name, test) in &comparison.analysis.tests {
                let figures =
                    [test.p1, test.p2, test.chi2, test.p_value, test.ci_upper, test.cohens_h];
                let figures = figures
                    .map(|figure| figure.map(|value| format!("{value:?}")).unwrap_or_default());
                table.push(
                    [seed.to_string(), comparison.engine.to_string(), name.clone()]
                        .into_iter()
                        .chain(figures),
                );
            }
        }
    }
    table
}

/// One row for each play that the counts rest on.
fn play_table(Comparison { counts, checks, .. }: &Comparison) -> Table {
    let mut table = Table::new("group world winnable persona ending twin_agreed total".split(' '));
    for (world, checks) in counts.worlds.iter().zip(checks) {
        for (at, persona) in counts.personas.iter().enumerate() {
            table.push([
                world.group.name().into(),
                world.name.clone(),
                checks.is_winnable.to_string(),
                persona.clone(),
                name_of(&checks.endings[at]),
                checks.twins[at].agreed.to_string(),
                checks.twins[at].total.to_string(),
            ]);
        }
    }
    table
}

pub(super) fn files(
    study: &Study,
    replicates: &[Replicate],
    portrait: &Portrait,
) -> Vec<(String, String)> {
    let Replicate { evolved, comparisons, .. } = &replicates[0];
    let mut curve = Table::new(["generation", "best_fitness", "mean_fitness", "worlds_evaluated"]);
    for (number, found) in evolved.curve.iter().enumerate() {
        curve.push(
            [number as f64, found.best, found.mean, found.evaluated as f64]
                .map(|value| value.to_string()),
        );
    }
    let mut files = vec![
        ("counts.csv".to_owned(), comparisons[0].counts.table().csv()),
        ("plays.csv".to_owned(), play_table(&comparisons[0]).csv()),
        ("tests.csv".to_owned(), test_table(replicates).csv()),
        ("generations.csv".to_owned(), curve.csv()),
        (
            "worlds.csv".to_owned(),
            study.world_table(evolved.worlds.iter(), |value| value.to_string()).csv(),
        ),
    ];
    for Replicate { seed, comparisons, .. } in
        replicates.iter().filter(|_| replicates.len() * comparisons.len() > 1)
    {
        let name = |engine| format!("counts/seed-{seed}-{engine}.csv");
        files.extend(
            comparisons.iter().map(|found| (name(found.engine), found.counts.table().csv())),
        );
    }
    let effects = portrait.table(study, |gain| gain.to_string());
    files.extend(effects.map(|table| ("gene-effects.csv".to_owned(), table.csv())));
    files.extend(portrait.maps.first().map(|(_, svg)| ("map.svg".to_owned(), svg.clone())));
    files.extend(portrait.files.iter().cloned());
    files
}
