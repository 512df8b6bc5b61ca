//! The `quest-scaling` kind of manifest: the same quests solved flat and as hierarchies.

use crate::experiment::{
    BadSetting, Experiment, FORMAT, Headline, Input, Job, Kind, Progress, Results, each_once,
    pretty_json, to_table, within,
};
use crate::report::chart::{Axis, Mark, Series, plot};
use crate::report::{Block, Report, Section};
use questlab_domains::quests::Hierarchy;
use questlab_pddl::{Diagnostic, Error, GroundOptions, Model, ReadOptions, Source, Task};
use questlab_search::Seed;
use questlab_search::planner::{Config, Limits, Outcome, solve};
use questlab_search::quest::{self, Library, Manager, Scores};
use questlab_workbench::table::{Table, fixed};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::Path;
use std::time::{Duration, Instant};

/// A timing is repeated until it has taken this long, and the least counts.
const TIMING_BUDGET: Duration = Duration::from_millis(50);

/// Generated quests, solved flat and as hierarchies by the same planner.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ScalingManifest {
    format: u32,
    kind: String,
    seed: u64,
    /// The planner's configuration, for both ways.
    search: String,
    /// The limit on one flat search.
    max_seconds: f64,
    /// The quests of the main chart.
    quests: Vec<Hierarchy>,
    /// Further quests, to show the trend.
    larger: Vec<Hierarchy>,
}

const NAME: &str = "quest-scaling";

impl Default for ScalingManifest {
    fn default() -> Self {
        Self {
            format: FORMAT,
            kind: NAME.into(),
            seed: 1,
            search: "astar,hadd,weight=5".into(),
            max_seconds: 10.0,
            quests: Vec::new(),
            larger: Vec::new(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Timing {
    name: String,
    objects: usize,
    operators: usize,
    plan_length: usize,
    /// `None` if the flat search ran out of time.
    flat_plan_length: Option<usize>,
    flat_seconds: f64,
    hierarchical_seconds: f64,
    /// The longest wait for an objective, once the library is loaded.
    longest_pause_seconds: f64,
}

fn least_time<T>(mut work: impl FnMut() -> Result<T, Error>) -> Result<(f64, T), Error> {
    let (begun, mut least) = (Instant::now(), f64::INFINITY);
    loop {
        let start = Instant::now();
        let result = work()?;
        least = least.min(start.elapsed().as_secs_f64());
        if begun.elapsed() >= TIMING_BUDGET {
            return Ok((least, result));
        }
    }
}

/// The steps of the whole story, and the longest pause before one.
fn play_through(library: &Library) -> Result<(usize, f64), Error> {
    let mut start = Instant::now();
    let (mut manager, mut steps, mut longest) =
        (Manager::start(library, Scores::default())?.0, 0, 0.0_f64);
    while let Some(objective) = manager.objective() {
        longest =
            longest.max(std::mem::replace(&mut start, Instant::now()).elapsed().as_secs_f64());
        manager.handle(&quest::Input::Event { action: objective.action })?;
        steps += 1;
    }
    Ok((steps, longest))
}

impl ScalingManifest {
    fn time(&self, name: String, texts: &[(&str, String)]) -> Result<Timing, Error> {
        let read = || {
            Library::read(|wanted| {
                Ok(Source::new(
                    wanted,
                    texts.iter().find(|(name, _)| *name == wanted).map_or("", |(_, text)| text),
                ))
            })
        };
        let (hierarchical_seconds, (plan_length, longest_pause_seconds)) =
            least_time(|| play_through(&read()?))?;

        let [domain, problem] = read()?.flat(Scores::default())?.ok_or_else(|| {
            Diagnostic::gave_up(format!("`{}` finds no plan for {name}", self.search))
        })?;
        let (config, mut limits): (Config, _) = (self.search.parse()?, Limits::default());
        let (flat_seconds, (model, outcome)) = least_time(|| {
            limits.deadline = Some(Instant::now() + Duration::from_secs_f64(self.max_seconds));
            let model = Model::read(
                &Source::new("domain", &domain),
                &Source::new("problem", &problem),
                &ReadOptions::default(),
            )?;
            let outcome =
                solve(&Task::ground(&model, &[], &GroundOptions::default())?, &config, &limits)?
                    .outcome;
            Ok((model, outcome))
        })?;

        Ok(Timing {
            objects: model.object_names().count(),
            operators: model.action_names().count(),
            flat_plan_length: if let Outcome::Solved(plan) = outcome {
                Some(plan.steps.len())
            } else {
                None
            },
            name,
            plan_length,
            flat_seconds,
            hierarchical_seconds,
            longest_pause_seconds,
        })
    }
}

fn chart(
    timings: &[Timing],
    x: Axis<'_>,
    position: impl Fn(usize, &Timing) -> f64,
) -> crate::report::Svg {
    let series = |name: &str, seconds: fn(&Timing) -> f64| Series {
        name: name.into(),
        mark: Mark::Line,
        points: timings
            .iter()
            .enumerate()
            .map(|(index, timing)| (position(index, timing), 1e3 * seconds(timing)))
            .collect(),
    };
    let series = [
        series("flat", |t| t.flat_seconds),
        series("hierarchy, in all", |t| t.hierarchical_seconds),
        series("hierarchy, longest pause", |t| t.longest_pause_seconds),
    ];
    plot(x, Axis::logarithmic("milliseconds", crate::report::chart::span(&series)), &series)
}

fn report(timings: &[Timing], main: usize, table: Table) -> Report {
    let names = |wanted: bool| {
        let names: Vec<_> = timings
            .iter()
            .filter(|t| (t.flat_seconds < t.hierarchical_seconds) == wanted)
            .map(|t| t.objects.to_string())
            .collect();
        if names.is_empty() {
            "at no size".to_owned()
        } else {
            format!("at {} objects", names.join(", "))
        }
    };
    let most = timings.iter().map(|timing| timing.objects).max().unwrap_or(1) as f64;
    let method = "Both times run from the text of the files to the last step, and are the least of several runs. \
        The paper's largest quest took over 12 s flat and 0.48 s as a hierarchy. The quests here have its sizes but are our own.";
    let figures = vec![
        Block::Figure(
            "Time by quest, as in the paper's Figure 11".into(),
            chart(&timings[..main], Axis::numbered("quest", main), |index, _| index as f64 + 1.0),
        ),
        Block::Figure(
            "Time by size. A flat search that ran out of time is at its limit".into(),
            chart(timings, Axis::logarithmic("objects", 10.0..most), |_, timing| {
                timing.objects as f64
            }),
        ),
    ];
    Report {
        title: "Flat and hierarchical quest planning".into(),
        finding: format!(
            "Flat search is faster {}; the hierarchy is faster {}.",
            names(true),
            names(false)
        ),
        sections: vec![
            Section::main(
                "Times",
                vec![Block::table("Milliseconds", table), Block::Text(method.into())],
            ),
            Section::detail("Charts", figures),
        ],
    }
}

const HEADLINES: &[Headline] = &[
    Headline {
        label: "seconds for the first hierarchy",
        pointer: "/quests/0/hierarchical_seconds",
    },
    Headline { label: "flat seconds", pointer: "/quests/0/flat_seconds" },
];

pub(crate) const KIND: Kind =
    Kind { is_benchmark: true, ..Kind::of::<ScalingManifest>(NAME, HEADLINES) };

impl Experiment for ScalingManifest {
    fn settings(&self) -> toml::Table {
        to_table(self)
    }

    fn anchor_paths(&mut self, _: &Path) {}

    fn check(&self) -> Result<(), BadSetting> {
        within("max_seconds", self.max_seconds, 0.001..=1e6)?;
        self.search.parse::<Config>().map_err(|error| {
            BadSetting("search", format!("be valid: {}", error.diagnostics()[0].message()))
        })?;
        each_once("quests", &self.quests)
    }

    fn inputs(&self) -> Vec<Input> {
        Vec::new()
    }

    fn run(&self, job: &Job<'_>) -> Result<Results, Error> {
        job.start("timing quests", self.quests.len() + self.larger.len());
        let (mut timings, mut files) = (Vec::new(), Vec::new());
        let mut table = Table::new([
            "quest",
            "objects",
            "operators",
            "plan length",
            "flat",
            "hierarchy",
            "longest pause",
            "flat search",
        ]);
        for (group, shapes) in [("quest", &self.quests), ("larger", &self.larger)] {
            for (number, shape) in (1..).zip(shapes) {
                let name = format!("{group}-{number}");
                let texts = shape.files(Seed::new(self.seed).named(&name), &self.search)?;
                let timing = job.remember(&name, || self.time(name.clone(), &texts))?;
                files.extend(texts.map(|(file, text)| (format!("libraries/{name}/{file}"), text)));
                let sizes = [timing.objects, timing.operators, timing.plan_length]
                    .map(|size| size.to_string());
                let times = [
                    timing.flat_seconds,
                    timing.hierarchical_seconds,
                    timing.longest_pause_seconds,
                ]
                .map(|seconds| fixed(1e3 * seconds, 3));
                let flat = timing
                    .flat_plan_length
                    .map_or("out of time".into(), |length| format!("plan of {length}"));
                table.push(
                    [timing.name.clone()].into_iter().chain(sizes).chain(times).chain([flat]),
                );
                timings.push(timing);
                job.advance();
            }
        }
        files.push(("times.csv".into(), table.csv()));
        let (quests, larger) = timings.split_at(self.quests.len());
        Ok(Results {
            settings: self.settings(),
            summary: pretty_json(
                &json!({ "format": FORMAT, "kind": self.kind, "quests": quests, "larger": larger }),
            ),
            report: report(&timings, self.quests.len(), table),
            files,
        })
    }
}
