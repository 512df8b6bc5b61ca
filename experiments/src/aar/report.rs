//! The report of an `aar` run, with the paper's figures beside ours where they compare.

use super::comparison::Comparison;
use super::evolve::Evolved;
use super::lab::Winnability;
use super::opening::QUESTION;
use super::portrait::Portrait;
use super::replicate::GALLERY_SIZE;
use super::settings::Mix;
use super::verdict::Conclusion;
use super::{Replicate, Study, paper};
use crate::report::chart::{Axis, Mark, Series, plot};
use crate::report::{Block, Report, Section};
use crate::stats::{AarAnalysis, AarCounts, Group, Interval};
use questlab_search::evolution::Strategy;
use questlab_workbench::table::{ENDING_COLUMNS, Table, ending_cells, fixed, probability};

pub(super) fn report(
    study: &Study,
    conclusion: &Conclusion,
    replicates: &[Replicate],
    portrait: &Portrait,
) -> Report {
    let Replicate {
        evolved,
        comparisons,
        ..
    } = &replicates[0];
    let comparison = &comparisons[0];
    let paper = paper::counts(study, comparison);
    let mut sections = vec![
        evolution(study, evolved),
        portrait.section(study),
        plays(comparison),
        agreement(study, comparison, paper.as_ref()),
        tests(study, comparison),
    ];
    sections.splice(1..1, levels(study, replicates));
    sections.extend(paper.map(|paper| paper::section(study, evolved, comparison, &paper)));
    sections.extend(
        (replicates.len() * comparisons.len() > 1).then(|| seeds_and_engines(study, replicates)),
    );
    sections.extend(
        (study.settings.evolution.strategy == Strategy::MapElites).then(|| gallery(study, evolved)),
    );
    sections.splice(0..0, study.opening(conclusion));
    Report {
        title: QUESTION.into(),
        question: "The hypothesis is that they do: that personas, which are models of \
                kinds of player, choose the same step less often in worlds that \
                were selected for them than in worlds bred without selection."
            .into(),
        finding: study.answer(conclusion, replicates),
        sections,
    }
}

fn p_by_worlds(analysis: &AarAnalysis) -> String {
    probability(analysis.permutation.as_ref().map(|test| test.p_value))
}

fn plays(comparison: &Comparison) -> Section {
    let mut table = Table::new(["plays in", "worlds"].into_iter().chain(ENDING_COLUMNS));
    for group in Group::BOTH {
        for winnability in Winnability::ALL {
            let count = comparison.count(group, winnability);
            if count > 0 || winnability != Winnability::Unsettled {
                let label = format!("{} worlds that {}", group.name(), winnability.phrase());
                let endings = ending_cells(comparison.endings(group, winnability));
                table.push([label, count.to_string()].into_iter().chain(endings));
            }
        }
    }
    let Comparison {
        engine,
        measured,
        counts,
        ..
    } = comparison;
    let caption = format!("How the plays that are compared ended, under {engine}");
    let mut blocks = vec![Block::table(caption, table)];
    if engine.can_prove() {
        let proved: usize = measured.iter().map(|world| world.proved).sum();
        let all = measured.len() * counts.personas.len();
        blocks.push(Block::Text(format!(
            "For {proved} of {all} plays, the play and all of that persona's answers are proved."
        )));
    } else {
        blocks.push(Block::Text(format!(
            "The tables below count the choices of {engine}, which proves none of them best."
        )));
    }
    Section::main("Plays", blocks)
}

fn evolution(study: &Study, evolved: &Evolved) -> Section {
    let best = evolved.best();
    let prediction = match best.is_predicted {
        Some(true) => " It is in the predicted set.",
        Some(false) => " It is not in the predicted set.",
        None => "",
    };
    let caption = format!(
        "The best worlds, with each persona's utility under {}",
        study.settings.evolution.engine().engine
    );
    let table = Block::table(
        caption,
        study
            .world_table(evolved.sample(), |value| fixed(value, 1))
            .with_first_column_last(),
    );
    if !study.settings.worlds.evolved.is_empty() {
        let sentence = "The manifest gives the evolved worlds, so there was no search.";
        return Section::main("Evolution", vec![Block::Text(sentence.into()), table]);
    }
    let generations = study.settings.evolution.generations;
    let sentence = format!(
        "The rest is the paper's method, on the first run alone. Its {generations} generations evaluated {} worlds. The best is {}, from generation {}.{prediction}",
        evolved.worlds.len(),
        best.name,
        best.generation,
    );
    let line = |name: &str, values: Vec<f64>| {
        let points = values
            .into_iter()
            .enumerate()
            .map(|(at, value)| (at as f64, value))
            .collect();
        Series {
            name: name.into(),
            mark: Mark::Line,
            points,
        }
    };
    let (highest, means) = evolved
        .curve
        .iter()
        .map(|found| (found.best, found.mean))
        .unzip();
    let lines = [line("best", highest), line("population mean", means)];
    let curve = plot(
        Axis::counting("generation", generations),
        Axis::linear("fitness", 0.0..100.0),
        &lines,
    );
    let blocks = vec![
        Block::Text(sentence),
        Block::Figure(
            "Fitness by generation, on the last generation's scale".into(),
            curve,
        ),
        table,
    ];
    Section::main("Evolution", blocks)
}

/// For a game, how each seed's best level fares.
fn levels(study: &Study, replicates: &[Replicate]) -> Option<Section> {
    let settings = &study.settings.evolution;
    let figures = |figures: &[f64]| {
        figures
            .iter()
            .map(|&one| fixed(one, 2))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let target = match settings.mix {
        Mix {
            win_rate: 0.0,
            frustration: 0.0,
            ..
        } => None,
        Mix {
            frustration: 0.0, ..
        } => Some(format!("win rate, aiming at {}", settings.target_win_rate)),
        _ => Some(format!(
            "frustration, aiming at {}",
            figures(&settings.target_frustration)
        )),
    };
    let columns = [
        "seed",
        "won in the engine",
        "fitness",
        "of the best random level",
    ];
    let mut table = Table::new(columns.into_iter().chain(target.as_deref()));
    for Replicate {
        seed,
        evolved,
        is_won,
        ..
    } in replicates
    {
        let cells = [
            seed.to_string(),
            if (*is_won)? { "yes" } else { "no" }.into(),
            fixed(
                evolved
                    .baseline
                    .map_or(evolved.best().fitness, |baseline| baseline.evolved),
                1,
            ),
            fixed(evolved.baseline.map(|baseline| baseline.random), 1),
        ];
        table.push(
            cells
                .into_iter()
                .chain(evolved.best().measured.as_deref().map(figures)),
        );
    }
    let caption = "The best level beside the best of as many random ones, on one scale";
    Some(Section::main("Levels", vec![Block::table(caption, table)]))
}

fn gallery(study: &Study, evolved: &Evolved) -> Section {
    let elites = evolved
        .population
        .iter()
        .take(GALLERY_SIZE)
        .map(|&at| &evolved.worlds[at]);
    let shown = elites.len();
    let all = evolved.population.len();
    let caption = format!("The best world of each niche of utilities: the top {shown} of {all}");
    Section::detail(
        "Gallery",
        vec![Block::table(
            caption,
            study
                .world_table(elites, |value| fixed(value, 1))
                .with_first_column_last(),
        )],
    )
}

fn matrix(comparison: &Comparison, group: Group, paper: Option<&AarCounts>) -> Block {
    let counts = &comparison.counts;
    let mut table = Table::new(
        ["trace of".to_owned()]
            .into_iter()
            .chain(counts.personas.iter().cloned()),
    );
    for (row, name) in counts.personas.iter().enumerate() {
        let cell = |column| {
            let theirs = paper.map(|paper| fixed(paper.pooled(group, row, column).value(), 3));
            comparison.cell(group, row, column).text(comparison.engine)
                + &theirs
                    .map(|share| format!(" [{share}]"))
                    .unwrap_or_default()
        };
        table.push(
            [name.clone()]
                .into_iter()
                .chain((0..counts.personas.len()).map(cell)),
        );
    }
    let note = if paper.is_some() {
        " (the paper's in brackets)"
    } else {
        ""
    };
    let sizes = Interval::of(comparison.worlds(group).map(|world| world.size as f64));
    let worlds = format!("{} {} worlds", counts.of(group).count(), group.name());
    Block::table(
        format!(
            "AAR in {worlds} of mean size {}{note}",
            fixed(sizes.mean, 1)
        ),
        table,
    )
}

fn agreement(study: &Study, comparison: &Comparison, paper: Option<&AarCounts>) -> Section {
    let Comparison {
        counts,
        draws,
        engine,
        ..
    } = comparison;
    let mut blocks = Vec::from(Group::BOTH.map(|group| matrix(comparison, group, paper)));
    let mut table = Table::new(["worlds", "with itself", "with its twin"]);
    for group in Group::BOTH {
        let shares = [
            counts.self_agreement(group),
            comparison.fresh_self_agreement(group),
        ];
        table.push(
            [group.name().into()]
                .into_iter()
                .chain(shares.map(|share| fixed(share, 3))),
        );
    }
    let caption = format!(
        "The floor of noise under {engine}: a persona's agreement with itself, and with an identical \
         one on another random stream"
    );
    blocks.push(Block::table(caption, table));
    let tolerance = study.settings.agreement.tolerance;
    blocks.push(Block::Text(if !study.settings.worlds.random.is_empty() {
        "The manifest gives the random worlds, so none was drawn.".into()
    } else if comparison.is_matched {
        format!("{draws} random worlds were drawn to match self-agreement within {tolerance}.")
    } else {
        format!("Warning: {draws} random worlds could not match self-agreement within {tolerance}. The nearest were used.")
    }));
    let dots = Group::BOTH.map(|group| {
        let mut shares: Vec<_> = counts
            .of(group)
            .filter_map(|world| world.between_personas().value())
            .collect();
        shares.sort_by(f64::total_cmp);
        let points = shares
            .into_iter()
            .zip(1_u32..)
            .map(|(share, rank)| (rank.into(), share))
            .collect();
        Series {
            name: group.name().into(),
            mark: Mark::Dots,
            points,
        }
    });
    let ranks = Axis::counting(
        "rank within the group",
        dots[0].points.len().max(dots[1].points.len()),
    );
    let figure = plot(ranks, Axis::linear("AAR between personas", 0.0..1.0), &dots);
    blocks.push(Block::Figure(
        "Each world's agreement, lowest first".into(),
        figure,
    ));
    Section::main("Agreement", blocks)
}

fn tests(study: &Study, comparison: &Comparison) -> Section {
    let Comparison {
        analysis, winnable, ..
    } = comparison;
    let mut by_worlds = Table::new(["mean AAR of", "evolved", "random", "p"]);
    let twins = comparison.twins();
    for (name, test) in [
        ("all worlds", &analysis.permutation),
        ("the worlds that can be won", &winnable.permutation),
        (
            "all worlds, less that of identical personas",
            &twins.permutation,
        ),
    ] {
        let test = test.as_ref();
        by_worlds.push([
            name.into(),
            fixed(test.map(|test| test.evolved_mean), 3),
            fixed(test.map(|test| test.random_mean), 3),
            probability(test.map(|test| test.p_value)),
        ]);
    }
    let by_worlds_caption = "Permutation tests by worlds. They take relatives to be independent, \
                             and leave differences in size in, so the verdict does not rest on them";
    let pooled_caption = format!(
        "The paper's tests of p1 < p2, significant below p = {:.4}. They take steps to be independent",
        study.threshold()
    );
    let mut blocks = vec![
        Block::table(by_worlds_caption, by_worlds),
        Block::table(pooled_caption, analysis.table()),
    ];
    if analysis != winnable {
        blocks.push(Block::table(
            "The same with only the worlds that can be won",
            winnable.table(),
        ));
    }
    Section::main("Tests", blocks)
}

fn seeds_and_engines(study: &Study, replicates: &[Replicate]) -> Section {
    let mut means = Table::new([
        "engine",
        "evolved",
        "random",
        "difference",
        "significant by steps",
    ]);
    let mut seeds = Table::new([
        "engine",
        "seed",
        "best world",
        "evolved",
        "random",
        "p",
        "p by worlds",
        "winnable only",
        "less noise",
        "finish",
        "matched",
    ]);
    for (position, engine) in study.settings.agreement.engines.iter().enumerate() {
        let found = study.across_seeds(replicates, position);
        let intervals =
            [found.evolved, found.random, found.difference].map(|interval| interval.to_string());
        let significant = format!("{}/{}", found.significant, replicates.len());
        means.push(
            [engine.to_string()]
                .into_iter()
                .chain(intervals)
                .chain([significant]),
        );
        for Replicate {
            seed,
            evolved,
            comparisons,
            ..
        } in replicates
        {
            let comparison @ Comparison {
                analysis,
                winnable,
                is_matched,
                ..
            } = &comparisons[position];
            seeds.push([
                engine.to_string(),
                seed.to_string(),
                evolved.best().name.clone(),
                fixed(analysis.cumulative().p1, 3),
                fixed(analysis.cumulative().p2, 3),
                probability(analysis.cumulative().p_value),
                p_by_worlds(analysis),
                p_by_worlds(winnable),
                probability(comparison.twins().permutation.map(|test| test.p_value)),
                fixed(comparison.finish_rate(), 3),
                if *is_matched { "yes" } else { "no" }.into(),
            ]);
        }
    }
    let blocks = vec![
        Block::Text("The paper's tables above show the first seed and engine. These show the first run of each seed.".into()),
        Block::table("The cumulative test for each seed", seeds),
        Block::table("Cumulative AAR over the seeds, with 95% confidence intervals", means),
    ];
    Section::main("Seeds and engines", blocks)
}
