//! The report on frustration.

use super::manifest::{Assessed, Design, FrustrationManifest, Visit};
use crate::report::chart::{Axis, Mark, Series, plot, span};
use crate::report::{Block, Report, Section};
use questlab_domains::platformer::Target;
use questlab_pddl::Diagnostic;
use questlab_workbench::affect::emotion_graph;
use questlab_workbench::table::{Table, fixed, name_of};

/// More graphs than this would make the page too heavy to open.
const MAX_GRAPHS: usize = 60;

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub(super) fn ranking(ranked: &[Assessed]) -> Table {
    let players = ranked[0].players.iter().map(|visit| visit.player.as_str());
    let mut table = Table::new(
        ["level", "frustration", "give up"]
            .into_iter()
            .chain(players),
    );
    for level in ranked {
        let each = level
            .players
            .iter()
            .map(|visit| fixed(visit.frustration, 1));
        table.push(
            [
                level.name.clone(),
                fixed(level.frustration, 1),
                percent(level.quit),
            ]
            .into_iter()
            .chain(each),
        );
    }
    table
}

fn most_frustrated(level: &Assessed) -> &Visit {
    let visits = level.players.iter();
    visits
        .max_by(|a, b| a.frustration.total_cmp(&b.frustration))
        .expect("there is a player")
}

/// A sentence on the challenge that frustrates a level's most frustrated player most.
fn worst_part(level: &Assessed) -> Option<String> {
    let visit = most_frustrated(level);
    let felt = visit
        .forecast
        .parts
        .iter()
        .map(|part| part.frustration())
        .enumerate();
    let (at, felt) = felt
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .filter(|&(_, felt)| felt > 0.0)?;
    Some(format!(
        " The worst part of {} is its challenge {}, a {}, with {felt:.1} frustrating failures a visit.",
        level.name,
        at + 1,
        visit.route[at]
    ))
}

fn graph(level: &Assessed) -> Block {
    let visit = most_frustrated(level);
    let spikes: Vec<_> = visit
        .worst
        .iter()
        .map(|&at| format!("{at} ({})", visit.route[at - 1]))
        .collect();
    let spikes = if spikes.is_empty() {
        "No spike".into()
    } else {
        format!("Spikes at {}", spikes.join(", "))
    };
    Block::Figure(
        format!(
            "{}, for its most frustrated player: {}. {spikes}",
            level.name, visit.player
        ),
        crate::report::Svg(emotion_graph(&visit.forecast)),
    )
}

impl FrustrationManifest {
    fn evolution_blocks(&self, designs: &[Design]) -> Result<Vec<Block>, Diagnostic> {
        let mut table = Table::new(["level", "gap to the curve", "give up"]);
        let players = self.players()?.1;
        let count = designs[0].challenges.len();
        for design in designs {
            table.push([
                design.name.into(),
                fixed(design.gap, 3),
                percent(design.quit),
            ])
        }
        let line = |name: &str, value: &dyn Fn(usize) -> Option<f64>| Series {
            name: name.into(),
            mark: Mark::Line,
            points: (0..count)
                .filter_map(|at| Some((at as f64 + 1.0, value(at)?)))
                .collect(),
        };
        let [start, evolved] = [&designs[0], &designs[1]].map(|design| {
            line(design.name, &|at| {
                Some(Target::difficulty(design.challenges[at], &players))
            })
        });
        let mut difficulties = vec![
            start,
            evolved,
            line("target", &|at| self.target.wanted(at, count)),
        ];
        let mut sensations = Vec::new();
        for design in &designs[..2] {
            let forecasts = players
                .iter()
                .map(|player| player.forecast(&design.challenges));
            let forecasts = forecasts.collect::<Result<Vec<_>, _>>()?;
            sensations.push(line(design.name, &|at| Some(Target::felt(at, &forecasts))));
        }
        sensations.push(line("target", &|at| {
            self.target.wanted_frustration(at, count)
        }));
        let figure = |lines: &mut Vec<Series>, label, top| {
            lines.retain(|line| !line.points.is_empty());
            plot(
                Axis::numbered("challenge", count),
                Axis::linear(label, 0.0..top),
                lines,
            )
        };
        let top = 1.2 * span(&sensations).end;
        let felt = figure(&mut sensations, "Expected Punishment in one visit", top);
        let curves = figure(&mut difficulties, "chance of failing an attempt", 1.0);
        let caption = format!(
            "Towards the target, with at most {} giving up. Both searches tried as many levels",
            percent(self.target.max_quit)
        );
        let graphs = designs[..2].iter().map(|design| {
            self.assess(design.name, &design.level)
                .map(|level| graph(&level))
        });
        [
            Ok(Block::table(caption, table)),
            Ok(Block::Figure("Frustration along the level".into(), felt)),
            Ok(Block::Figure("Difficulty along the level".into(), curves)),
        ]
        .into_iter()
        .chain(graphs)
        .collect()
    }

    pub(super) fn report(
        &self,
        ranked: &[Assessed],
        sweep: &[Vec<f64>],
        designs: &[Design],
    ) -> Result<Report, Diagnostic> {
        let series = |(profile, means): (_, &Vec<f64>)| Series {
            name: name_of(profile),
            mark: Mark::Line,
            points: (0..).map(f64::from).zip(means.iter().copied()).collect(),
        };
        let curves: Vec<_> = self.profiles.iter().zip(sweep).map(series).collect();
        let figure = plot(
            Axis::counting("LOT-R, from pessimist to optimist", 24),
            Axis::linear("frustration in one play", 0.0..1.2 * span(&curves).end),
            &curves,
        );
        let note = "The players' profiles are assumed, and were not measured on people. Frustration is how often Expected Punishment is felt in one play. \
            All figures are exact, and each player chooses its own route.";
        let calmest = &ranked[0];
        let worst = &ranked[ranked.len() - 1];
        Ok(Report {
            title: "Frustration in a platformer".into(),
            question: "Which levels frustrate players most, where in them, and can \
                evolution make one that follows a wanted curve?"
                .into(),
            finding: format!(
                "For the assumed players, {} is the most frustrating of {} levels and {} the least, and an evolved level comes within {:.2} of the target curve with {} giving up.{}",
                worst.name,
                ranked.len(),
                calmest.name,
                designs[1].gap,
                percent(designs[1].quit),
                worst_part(worst).unwrap_or_default()
            ),
            sections: vec![
                Section::detail("The worst level", vec![graph(worst)]),
                Section::main(
                    "The levels, ranked",
                    vec![
                        Block::Text(note.into()),
                        Block::table(
                            "Frustration by level and player, calmest first",
                            ranking(ranked),
                        ),
                    ],
                ),
                Section::detail(
                    "Outlook",
                    vec![Block::Figure("The mean over all levels".into(), figure)],
                ),
                Section::main("An evolved level", self.evolution_blocks(designs)?),
                Section::detail(
                    "Emotion graphs, worst level first",
                    ranked.iter().rev().take(MAX_GRAPHS).map(graph).collect(),
                ),
            ],
        })
    }
}
