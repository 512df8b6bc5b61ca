//! A run on the temple, beside the figures of Robertson, Heiden and Cardona-Rivera (2023).

use super::Study;
use super::comparison::Comparison;
use super::evolve::Evolved;
use super::lab::Winnability;
use crate::report::{Block, Section};
use crate::stats::AarCounts;
use questlab_personas::Ratio;
use questlab_workbench::table::{Table, fixed, probability, range};

/// The paper's counts, if they compare with these.
pub(super) fn counts(study: &Study, comparison: &Comparison) -> Option<AarCounts> {
    let paper = AarCounts::paper();
    (study.settings.space == "temple" && paper.personas == comparison.counts.personas)
        .then_some(paper)
}

pub(super) fn section(
    study: &Study,
    evolved: &Evolved,
    comparison: &Comparison,
    paper: &AarCounts,
) -> Section {
    let caption = "This run beside Robertson, Heiden and Cardona-Rivera (2023), from the counts in their appendix";
    let tests = Block::table(caption, tests(comparison, paper));
    if study.settings.worlds.evolved.is_empty() {
        return Section::detail(
            "Beside the paper",
            vec![tests, Block::Text(search(evolved))],
        );
    }
    let caption =
        "The steps on which different personas agree, in each world that the appendix has too";
    Section::main(
        "Beside the paper",
        vec![
            tests,
            Block::table(caption, worlds(study, comparison, paper)),
        ],
    )
}

fn tests(comparison: &Comparison, paper: &AarCounts) -> Table {
    let ours = &comparison.analysis;
    let theirs = paper.analyse();
    let mut table = Table::new([
        "reference",
        "p1",
        "paper",
        "p2",
        "paper",
        "p",
        "paper",
        "Cohen's h",
        "paper",
    ]);
    for ((name, ours), theirs) in ours.tests.iter().zip(theirs.tests.values()) {
        let both = [ours, theirs];
        let pairs = [
            both.map(|test| fixed(test.p1, 3)),
            both.map(|test| fixed(test.p2, 3)),
            both.map(|test| probability(test.p_value)),
            both.map(|test| fixed(test.cohens_h, 3)),
        ];
        table.push(
            [name.clone()]
                .into_iter()
                .chain(pairs.into_iter().flatten()),
        );
    }
    table
}

fn search(evolved: &Evolved) -> String {
    let [first, last] = [evolved.curve.first(), evolved.curve.last()]
        .map(|found| fixed(found.map(|found| found.mean), 2));
    format!(
        "The paper evaluated 274 worlds in 28 generations and 96 hours. Its mean fitness rose from 34.35 to 91.80; \
         here it went from {first} to {last}, on this run's own ranges."
    )
}

fn worlds(study: &Study, comparison: &Comparison, paper: &AarCounts) -> Table {
    let genome = |name: &str| study.space.fragments()?.parse_genome(name).ok();
    let share = |ratio: Ratio| {
        format!(
            "{} = {}/{}",
            fixed(ratio.value(), 3),
            ratio.agreed,
            ratio.total
        )
    };
    let mut table = Table::new(["group", "world", "can be won", "AAR", "paper"]);
    for theirs in &paper.worlds {
        let mut ours = comparison.worlds(theirs.group);
        if let Some(world) = ours.find(|world| genome(&world.name) == genome(&theirs.name)) {
            let can_be_won = match world.winnability {
                Winnability::Winnable => "yes",
                Winnability::Unwinnable => "no",
                Winnability::Unsettled => "unsettled",
            };
            let between = world.between_personas;
            let mut own = share(between.ratio);
            if comparison.engine.can_prove() {
                own += &range(between.lower.value(), between.upper.value());
            }
            table.push([
                theirs.group.name().into(),
                theirs.name.clone(),
                can_be_won.into(),
                own,
                share(theirs.between_personas()),
            ]);
        }
    }
    table
}
