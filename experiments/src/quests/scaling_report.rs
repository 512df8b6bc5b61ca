//! The report of `quest-scaling`.

use super::timing::Timing;
use crate::report::chart::{Axis, Mark, Series, plot, span, stacked_bars};
use crate::report::{Block, Report, Section, Svg};
use crate::winner::Winner;
use indexmap::IndexMap;
use questlab_workbench::table::{Table, fixed, name_of};

/// The quests that have a layer of their own in a bar, so that each has a colour.
const LAYERS: usize = 6;

const METHOD: &str = "Both times run from the text of the files to the last step, and are the least of several runs. \
    Both ways have the same objects, primitive operators and search. The paper's largest quest took over 12 s flat \
    and 0.48 s as a hierarchy. The quests here are generated, and are not the paper's.";

/// The timings under one configuration of the planner.
#[derive(serde::Serialize)]
pub(super) struct Trial {
    pub(super) search: String,
    pub(super) quests: Vec<Timing>,
    pub(super) larger: Vec<Timing>,
}

impl Trial {
    fn timings(&self) -> impl Iterator<Item = &Timing> {
        self.quests.iter().chain(&self.larger)
    }

    /// Each family's timings, by size.
    fn families(&self) -> IndexMap<&str, Vec<&Timing>> {
        let mut families = IndexMap::<_, Vec<_>>::new();
        for timing in self.timings() {
            families.entry(&*timing.family).or_default().push(timing);
        }
        for timings in families.values_mut() {
            timings.sort_by_key(|timing| timing.size);
        }
        families
    }

    fn wins(&self, winner: Winner) -> usize {
        self.timings()
            .filter(|timing| timing.winner == winner)
            .count()
    }
}

pub(super) fn times(trials: &[Trial]) -> Table {
    let mut table = Table::new([
        "quest",
        "objects",
        "operators",
        "plan length",
        "flat",
        "hierarchy",
        "longest pause",
        "flat search",
        "family",
        "size",
        "story",
        "winner",
        "search",
    ]);
    for trial in trials {
        for timing in trial.timings() {
            let sizes = [timing.objects, timing.operators, timing.plan_length];
            let times = [
                timing.flat_seconds,
                timing.hierarchical_seconds,
                timing.longest_pause_seconds,
            ];
            let mut row = vec![timing.name.clone()];
            row.extend(sizes.map(|size| size.to_string()));
            row.extend(times.map(|seconds| fixed(1e3 * seconds, 3)));
            row.extend([
                timing
                    .flat_plan_length
                    .map_or("out of time".into(), |length| format!("plan of {length}")),
                timing.family.clone(),
                timing.size.to_string(),
                if timing.story_ends { "ends" } else { "fails" }.into(),
                name_of(&timing.winner),
                trial.search.clone(),
            ]);
            table.push(row);
        }
    }
    table
}

fn winners(trials: &[Trial]) -> Table {
    let mut table = Table::new([
        "family",
        "search",
        "flat wins",
        "the hierarchy wins",
        "neither ends",
    ]);
    for trial in trials {
        for (family, timings) in trial.families() {
            let sizes = |winner| {
                let won = timings.iter().filter(|timing| timing.winner == winner);
                let sizes: Vec<_> = won.map(|timing| timing.size.to_string()).collect();
                if sizes.is_empty() {
                    "-".into()
                } else {
                    sizes.join(", ")
                }
            };
            let won = [Winner::Flat, Winner::Hierarchy, Winner::Neither].map(sizes);
            table.push([family.into(), trial.search.clone()].into_iter().chain(won));
        }
    }
    table
}

/// A way that failed has no point.
fn lines(timings: &[&Timing], x: Axis<'_>, position: impl Fn(usize) -> f64) -> Svg {
    let series = |name: &str, seconds: fn(&Timing) -> Option<f64>| {
        let point = |index: usize| Some((position(index), 1e3 * seconds(timings[index])?));
        Series {
            name: name.into(),
            mark: Mark::Line,
            points: (0..timings.len()).filter_map(point).collect(),
        }
    };
    let series = [
        series("flat", |t| t.flat_plan_length.map(|_| t.flat_seconds)),
        series("hierarchy, in all", |t| {
            t.story_ends.then_some(t.hierarchical_seconds)
        }),
        series("hierarchy, longest pause", |t| {
            t.story_ends.then_some(t.longest_pause_seconds)
        }),
    ];
    let range = span(&series);
    plot(
        x,
        Axis::logarithmic("milliseconds", range.start.max(1e-3)..range.end),
        &series,
    )
}

fn bars(timings: &[Timing]) -> Svg {
    let mut totals = IndexMap::<&str, f64>::new();
    for (quest, seconds) in timings.iter().flat_map(|timing| &timing.seconds_by_quest) {
        *totals.entry(quest).or_default() += seconds;
    }
    totals.sort_by(|_, a, _, b| b.total_cmp(a));
    totals.truncate(LAYERS);
    let own =
        |timing: &Timing, quest: &str| 1e3 * timing.seconds_by_quest.get(quest).unwrap_or(&0.0);
    let layer = |(colour, &quest): (usize, &&str)| {
        (
            quest.to_owned(),
            colour,
            timings.iter().map(|timing| own(timing, quest)).collect(),
        )
    };
    let mut layers: Vec<_> = totals.keys().enumerate().map(layer).collect();
    let rest = |timing: &Timing| {
        1e3 * timing.hierarchical_seconds
            - totals.keys().map(|quest| own(timing, quest)).sum::<f64>()
    };
    layers.push((
        "reading, grounding and the rest".into(),
        LAYERS,
        timings.iter().map(rest).collect(),
    ));
    stacked_bars("quest", "milliseconds", &layers)
}

fn charts(trial: &Trial) -> Section {
    let main: Vec<_> = trial.quests.iter().collect();
    let mut figures = vec![
        Block::Figure(
            "Time by quest, as in the paper's Figure 11. A way that fails has no point".into(),
            lines(&main, Axis::numbered("quest", main.len()), |index| {
                index as f64 + 1.0
            }),
        ),
        Block::Figure(
            "The hierarchy's time, by the quest that is searched".into(),
            bars(&trial.quests),
        ),
    ];
    for (family, timings) in trial.families() {
        let size = |index: usize| timings[index].size as f64;
        let axis = Axis::logarithmic("size", size(0)..size(timings.len() - 1));
        figures.push(Block::Figure(
            format!("Time by size: {family}"),
            lines(&timings, axis, size),
        ));
    }
    figures.insert(0, Block::Text(format!("The search is {}.", trial.search)));
    Section::detail("Charts", figures)
}

pub(super) fn report(trials: &[Trial]) -> Report {
    let finding = |trial: &Trial| {
        format!(
            "With {}, the hierarchy wins {} of {} quests and flat search {}.",
            trial.search,
            trial.wins(Winner::Hierarchy),
            trial.timings().count(),
            trial.wins(Winner::Flat)
        )
    };
    let overview = Block::table(
        "The sizes at which each way is the faster to get to the end",
        winners(trials),
    );
    let mut sections = vec![
        Section::main(
            "Where a hierarchy wins",
            vec![overview, Block::Text(METHOD.into())],
        ),
        Section::detail("Times", vec![Block::table("Milliseconds", times(trials))]),
    ];
    sections.extend(trials.iter().map(charts));
    Report {
        title: "Flat and hierarchical quest planning".into(),
        question: "Is it faster to plan a quest as a whole, or one sub-quest at a time?".into(),
        finding: trials.iter().map(finding).collect::<Vec<_>>().join(" "),
        sections,
    }
}
