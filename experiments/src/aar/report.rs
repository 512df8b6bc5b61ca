//! The report of an `aar` run, with the paper's figures beside ours where they compare.

use super::comparison::Comparison;
use super::evolve::Evolved;
use super::portrait::Portrait;
use super::{Replicate, Study};
use crate::report::chart::{Axis, Mark, Series, plot};
use crate::report::{Block, Report, Section};
use crate::stats::{AarCounts, Group};
use crate::table::{Table, fixed, probability};
use plotters::chart::SeriesLabelPosition::{LowerRight, UpperLeft};
use questlab_search::evolution::Strategy;

/// The most elites of a MAP-Elites run that the gallery lists.
const GALLERY_SIZE: usize = 60;

pub(super) fn report(study: &Study, replicates: &[Replicate], portrait: &Portrait) -> Report {
    let Replicate { evolved, comparisons, .. } = &replicates[0];
    let comparison = &comparisons[0];
    let paper = Some(AarCounts::paper()).filter(|paper| {
        study.settings.space == "temple" && paper.personas == comparison.counts.personas
    });
    let mut sections = vec![
        evolution(study, evolved),
        portrait.section(study),
        agreement(study, comparison, paper.as_ref()),
        tests(study, comparison),
    ];
    sections.extend(paper.map(|paper| beside_paper(evolved, comparison, &paper)));
    sections.extend(
        (replicates.len() * comparisons.len() > 1).then(|| seeds_and_engines(study, replicates)),
    );
    sections.extend(
        (study.settings.evolution.strategy == Strategy::MapElites).then(|| gallery(study, evolved)),
    );
    Report {
        title: "Action agreement in evolved worlds".into(),
        finding: finding(study, replicates),
        sections,
    }
}

fn finding(study: &Study, replicates: &[Replicate]) -> String {
    let comparisons = &replicates[0].comparisons;
    if replicates.len() > 1 {
        let under = |(engine, comparison): (usize, &Comparison)| {
            format!(
                "{} under {}",
                study.across_seeds(replicates, engine).significant,
                comparison.engine
            )
        };
        let seeds: Vec<_> = comparisons.iter().enumerate().map(under).collect();
        let (count, seeds) = (replicates.len(), seeds.join(", "));
        return format!(
            "Of {count} seeds, personas agree significantly less in evolved worlds on {seeds}."
        );
    }
    let test = comparisons[0].analysis.cumulative();
    let percent = |share: Option<f64>| fixed(share.map(|share| 100.0 * share), 1);
    format!(
        "Personas agree on {}% of steps in evolved worlds and on {}% in random ones, which {} the hypothesis (p = {}).",
        percent(test.p1),
        percent(test.p2),
        if study.is_significant(test) { "supports" } else { "does not support" },
        probability(test.p_value),
    )
}

fn evolution(study: &Study, evolved: &Evolved) -> Section {
    let best = evolved.best();
    let prediction = match study.space.is_predicted(&best.genome) {
        Some(true) => " It is in the predicted set.",
        Some(false) => " It is not in the predicted set.",
        None => "",
    };
    let generations = study.settings.evolution.generations;
    let sentence = format!(
        "{generations} generations evaluated {} worlds. The best is {}, from generation {}.{prediction}",
        evolved.worlds.len(),
        study.space.genome_text(&best.genome),
        best.generation,
    );
    let line = |name: &str, values: Vec<f64>| {
        let points = values.into_iter().enumerate().map(|(at, value)| (at as f64, value)).collect();
        Series { name: name.into(), mark: Mark::Line, points }
    };
    let (highest, means) = evolved.curve.iter().map(|found| (found.best, found.mean)).unzip();
    let lines = [line("best", highest), line("population mean", means)];
    let curve = plot(
        Axis::counting("generation", generations),
        Axis::linear("fitness", 0.0..100.0),
        LowerRight,
        &lines,
    );
    let top = evolved
        .population
        .iter()
        .take(study.settings.agreement.worlds)
        .map(|&at| &evolved.worlds[at]);
    let blocks = vec![
        Block::Text(sentence),
        Block::Figure("Fitness by generation, on the last generation's scale".into(), curve),
        Block::table(
            "The best worlds, with each persona's utility",
            study.world_table(top, |value| fixed(value, 1)),
        ),
    ];
    Section::main("Evolution", blocks)
}

fn gallery(study: &Study, evolved: &Evolved) -> Section {
    let elites = evolved.population.iter().take(GALLERY_SIZE).map(|&at| &evolved.worlds[at]);
    let (shown, all) = (elites.len(), evolved.population.len());
    let caption = format!("The best world of each niche of utilities: the top {shown} of {all}");
    Section::detail(
        "Gallery",
        vec![Block::table(caption, study.world_table(elites, |value| fixed(value, 1)))],
    )
}

fn matrix(counts: &AarCounts, group: Group, paper: Option<&AarCounts>) -> Block {
    let mut table =
        Table::new(["trace of".to_owned()].into_iter().chain(counts.personas.iter().cloned()));
    for (row, name) in counts.personas.iter().enumerate() {
        let cell = |column| {
            let share = |counts: &AarCounts| fixed(counts.pooled(group, row, column).value(), 3);
            share(counts) + &paper.map(|paper| format!(" ({})", share(paper))).unwrap_or_default()
        };
        table.push([name.clone()].into_iter().chain((0..counts.personas.len()).map(cell)));
    }
    let note = if paper.is_some() { " (the paper's in brackets)" } else { "" };
    Block::table(
        format!("AAR in {} {} worlds{note}", counts.of(group).count(), group.name()),
        table,
    )
}

fn agreement(study: &Study, comparison: &Comparison, paper: Option<&AarCounts>) -> Section {
    let Comparison { counts, draws, engine, .. } = comparison;
    let mut blocks = Vec::from(Group::BOTH.map(|group| matrix(counts, group, paper)));
    let mut table = Table::new(["worlds", "same search", "fresh search"]);
    for (group, fresh) in Group::BOTH.into_iter().zip(comparison.fresh_self_agreement) {
        table.push([group.name().into(), fixed(counts.self_agreement(group), 3), fixed(fresh, 3)]);
    }
    blocks
        .push(Block::table(format!("Each persona's agreement with itself under {engine}"), table));
    let tolerance = study.settings.agreement.tolerance;
    blocks.push(Block::Text(if comparison.is_matched {
        format!("{draws} random worlds were drawn to match self-agreement within {tolerance}.")
    } else {
        format!("Warning: {draws} random worlds could not match self-agreement within {tolerance}. The nearest were used.")
    }));
    let dots = Group::BOTH.map(|group| {
        let mut shares: Vec<_> =
            counts.of(group).filter_map(|world| world.between_personas().value()).collect();
        shares.sort_by(f64::total_cmp);
        let points =
            shares.into_iter().zip(1_u32..).map(|(share, rank)| (rank.into(), share)).collect();
        Series { name: group.name().into(), mark: Mark::Dots, points }
    });
    let ranks = Axis::counting("rank within the group", study.settings.agreement.worlds);
    let figure = plot(ranks, Axis::linear("AAR between personas", 0.0..1.0), UpperLeft, &dots);
    blocks.push(Block::Figure("Each world's agreement, lowest first".into(), figure));
    Section::main("Agreement", blocks)
}

fn tests(study: &Study, Comparison { analysis, .. }: &Comparison) -> Section {
    let caption =
        format!("One-sided tests of p1 < p2, significant below p = {:.4}", study.threshold());
    Section::main(
        "Tests",
        vec![Block::table(caption, analysis.table()), Block::Text(analysis.permutation_sentence())],
    )
}

fn beside_paper(evolved: &Evolved, comparison: &Comparison, paper: &AarCounts) -> Section {
    let (ours, theirs) = (&comparison.analysis, paper.analyse());
    let mut table =
        Table::new(["reference", "p1", "paper", "p2", "paper", "p", "paper", "Cohen's h", "paper"]);
    for ((name, ours), theirs) in ours.tests.iter().zip(theirs.tests.values()) {
        let both = [ours, theirs];
        let pairs = [
            both.map(|test| fixed(test.p1, 3)),
            both.map(|test| fixed(test.p2, 3)),
            both.map(|test| probability(test.p_value)),
            both.map(|test| fixed(test.cohens_h, 3)),
        ];
        table.push([name.clone()].into_iter().chain(pairs.into_iter().flatten()));
    }
    let means = [evolved.curve.first(), evolved.curve.last()]
        .map(|found| fixed(found.map(|found| found.mean), 2));
    let sentence = format!(
        "The paper evaluated 274 worlds in 28 generations and 96 hours. Its mean fitness rose from 34.35 to 91.80; \
         here it went from {} to {}, on this run's own ranges.",
        means[0], means[1],
    );
    let caption = "This run beside Robertson, Heiden and Cardona-Rivera (2023), from the counts in their appendix";
    Section::detail("Beside the paper", vec![Block::table(caption, table), Block::Text(sentence)])
}

fn seeds_and_engines(study: &Study, replicates: &[Replicate]) -> Section {
    let mut means = Table::new(["engine", "evolved", "random", "difference", "significant seeds"]);
    let mut seeds = Table::new([
        "engine",
        "seed",
        "best world",
        "evolved",
        "random",
        "p",
        "p by worlds",
        "matched",
    ]);
    for (position, engine) in study.settings.agreement.engines.iter().enumerate() {
        let found = study.across_seeds(replicates, position);
        let intervals =
            [found.evolved, found.random, found.difference].map(|interval| interval.to_string());
        let significant = format!("{}/{}", found.significant, replicates.len());
        means.push([engine.to_string()].into_iter().chain(intervals).chain([significant]));
        for Replicate { seed, evolved, comparisons } in replicates {
            let Comparison { analysis, is_matched, .. } = &comparisons[position];
            seeds.push([
                engine.to_string(),
                seed.to_string(),
                study.space.genome_text(&evolved.best().genome),
                fixed(analysis.cumulative().p1, 3),
                fixed(analysis.cumulative().p2, 3),
                probability(analysis.cumulative().p_value),
                probability(analysis.permutation.as_ref().map(|test| test.p_value)),
                if *is_matched { "yes" } else { "no" }.into(),
            ]);
        }
    }
    let blocks = vec![
        Block::Text("The tables above show the first seed and engine.".into()),
        Block::table("The cumulative test for each seed", seeds),
        Block::table("Cumulative AAR over the seeds, with 95% confidence intervals", means),
    ];
    Section::main("Seeds and engines", blocks)
}
