//! The `behaviour-model` kind of manifest.

use super::closed_loop::{Playthrough, play};
use super::{Dataset, Labels, Log, MAX_SIMULATED_SECONDS, Validation, simulate};
use crate::experiment::{
    BadSetting, Experiment, FORMAT, Headline, Input, Job, Kind, Progress, Results, anchor,
    anchor_named, each_once, pretty_json, to_table, within,
};
use crate::report::chart::{Axis, Mark, Series, plot};
use crate::report::{Block, Report, Section};
use crate::snapshot::Snapshot;
use crate::worlds::library_input;
use indexmap::IndexMap;
use questlab_domains::quests;
use questlab_pddl::{Diagnostic, Error, Files};
use questlab_personas::behaviour::{BehaviourModel, Training};
use questlab_quests::Library;
use questlab_search::Seed;
use questlab_workbench::table::{Table, fixed};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::Path;

/// Trains and tests the network that reads a player's behaviour.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BehaviourManifest {
    format: u32,
    kind: String,
    seed: u64,
    /// Your own log of game events. The default is synthetic play.
    log: Option<String>,
    /// The labels for that log.
    labels: Option<String>,
    /// The number of synthetic players.
    players: usize,
    /// How long each of them plays.
    seconds: u32,
    /// The lengths of window to compare, in seconds.
    windows: Vec<f64>,
    /// The folds of the cross-validation.
    folds: usize,
    training: Training,
    /// The quests of the closed loop, which runs on synthetic play only.
    library: String,
    /// What befalls every player in it.
    mishaps: Vec<String>,
    /// Its players, with their five hidden traits.
    closed_loop: IndexMap<String, [f64; 5]>,
}

const NAME: &str = "behaviour-model";

impl Default for BehaviourManifest {
    fn default() -> Self {
        Self {
            format: FORMAT,
            kind: NAME.into(),
            seed: 1,
            log: None,
            labels: None,
            players: 100,
            seconds: 300,
            windows: vec![5.0, 10.0, 15.0, 20.0, 25.0],
            folds: 10,
            training: Training::default(),
            library: "zombie".into(),
            mishaps: Vec::new(),
            closed_loop: IndexMap::new(),
        }
    }
}

impl BehaviourManifest {
    fn report(
        &self,
        windows: &[Validation],
        best: &Validation,
        control: &Validation,
        stories: &IndexMap<&String, Playthrough>,
    ) -> Report {
        let (whose, caveat) = match self.log {
            Some(_) => ("", "The log and the labels are your own."),
            None => (
                " synthetic",
                "The players are synthetic: scripts that act on hidden traits. These figures say nothing about \
                accuracy on people, where the paper reports r = 0.97 at 10 s.",
            ),
        };
        let method = format!(
            "{caveat} The {} folds are split by player, and the inputs are scaled on the training folds only. With shuffled labels, r is {:.2}.",
            self.folds, control.network.r
        );
        let series = |name: &str, r: fn(&Validation) -> f64| Series {
            name: name.into(),
            mark: Mark::Line,
            points: windows.iter().map(|one| (one.seconds, r(one))).collect(),
        };
        let longest = self.windows.iter().copied().fold(1.0, f64::max);
        let curves = [
            series("network", |one| one.network.r),
            series("linear baseline", |one| one.linear.r),
        ];
        let figure = plot(
            Axis::linear("seconds in a window", 0.0..longest),
            Axis::linear("mean r", 0.0..1.0),
            &curves,
        );
        let mut sections = vec![Section::main(
            "Accuracy",
            vec![
                Block::Text(method),
                Block::table(
                    "Accuracy on unseen players, in the layout of the paper's Table 3",
                    Validation::table(windows),
                ),
                Block::Figure(
                    "Correlation with the labels, by the length of a window".into(),
                    figure,
                ),
            ],
        )];
        if !stories.is_empty() {
            sections.push(closed_loop_section(stories));
        }
        let finding = format!(
            "On unseen{whose} players, the network does best with windows of {} s: mean r = {:.2}, against {:.2} for a linear model.",
            best.seconds, best.network.r, best.linear.r
        );
        Report {
            title: "The behaviour model".into(),
            question: "How well can a player's traits be told from a short stretch of play?".into(),
            finding,
            sections,
        }
    }
}

fn closed_loop_section(stories: &IndexMap<&String, Playthrough>) -> Section {
    let mut table = Table::new([
        "player",
        "mean agreeableness",
        "ending",
        "actions that no other player met",
    ]);
    let verb = |event: &String| {
        event
            .trim_matches(['(', ')'])
            .split(' ')
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    for (&name, story) in stories {
        let others: Vec<_> = stories
            .iter()
            .filter(|(other, _)| **other != name)
            .flat_map(|(_, other)| &other.events)
            .map(verb)
            .collect();
        let own: indexmap::IndexSet<_> = story
            .events
            .iter()
            .map(verb)
            .filter(|event| !others.contains(event))
            .collect();
        table.push([
            name.clone(),
            fixed(story.means[3], 2),
            story.ending.clone().unwrap_or("none".into()),
            Vec::from_iter(own).join(", "),
        ]);
    }
    let curves: Vec<_> = stories
        .iter()
        .map(|(&name, story)| Series {
            name: name.clone(),
            mark: Mark::Line,
            points: story.curve.clone(),
        })
        .collect();
    let end = curves
        .iter()
        .flat_map(|series| &series.points)
        .fold(1.0, |end: f64, point| end.max(point.0));
    let figure = plot(
        Axis::linear("seconds of play", 0.0..end),
        Axis::linear("mean agreeableness", -1.0..1.0),
        &curves,
    );
    Section::main(
        "The closed loop",
        vec![
            Block::table(
                "Scripted players in the same quests, which hear only the network's predictions",
                table,
            ),
            Block::Figure("What the quests are told".into(), figure),
        ],
    )
}

impl BehaviourManifest {
    fn own_play(&self, files: &Snapshot) -> Result<Option<(Log, Labels)>, Error> {
        let read = |path: &String| files.read(path.as_ref());
        match (&self.log, &self.labels) {
            (Some(log), Some(labels)) => Ok(Some((
                Log::read(&read(log)?)?,
                Labels::read(&read(labels)?)?,
            ))),
            (None, None) => Ok(None),
            _ => Err(Diagnostic::error("`log` and `labels` come together").into()),
        }
    }
}

const HEADLINES: &[Headline] = &[Headline {
    label: "r in the first window",
    pointer: "/windows/0/r",
}];

pub(crate) const KIND: Kind = Kind::of::<BehaviourManifest>(NAME, HEADLINES);

impl Experiment for BehaviourManifest {
    fn settings(&self) -> toml::Table {
        to_table(self)
    }

    fn anchor_paths(&mut self, folder: &Path) {
        for path in self.log.iter_mut().chain(&mut self.labels) {
            anchor(path, folder);
        }
        anchor_named(
            &mut self.library,
            folder,
            Library::INDEX_FILE,
            quests::BUNDLED,
        );
    }

    fn check(&self) -> Result<(), BadSetting> {
        within("players", self.players, 2..=10_000)?;
        within("seconds", self.seconds, 5..=36_000)?;
        if self.players * self.seconds as usize > MAX_SIMULATED_SECONDS {
            let wanted = format!("be at most {MAX_SIMULATED_SECONDS} when multiplied by `seconds`");
            return Err(BadSetting("players", wanted));
        }
        within("training.epochs", self.training.epochs, 1..=100_000)?;
        within(
            "training.hidden",
            self.training.hidden,
            1..=Training::MAX_HIDDEN,
        )?;
        within("training.rate", self.training.rate, 0.0..=10.0)?;
        self.windows
            .iter()
            .try_for_each(|&seconds| within("windows", seconds, 0.1..=1e6))?;
        self.closed_loop
            .values()
            .flatten()
            .try_for_each(|&value| within("closed_loop", value, -1.0..=1.0))?;
        each_once("windows", &self.windows)
    }

    fn inputs(&self) -> Vec<Input> {
        let tables = self.log.iter().chain(&self.labels);
        tables
            .map(|path| Input::file(path))
            .chain([library_input(&self.library)])
            .collect()
    }

    fn validate(&self, files: &Snapshot) -> Result<(), Error> {
        self.own_play(files).map(drop)
    }

    fn run(&self, job: &Job<'_>) -> Result<Results, Error> {
        let seed = Seed::new(self.seed);
        let synthetic = || simulate(self.players, self.seconds, seed.named("play"));
        let (log, labels) = self.own_play(job.files())?.unwrap_or_else(synthetic);
        job.start("cross-validating", self.windows.len() + 1);
        let validate = |name: &str, dataset: &Dataset| {
            job.remember(name, || {
                dataset.cross_validate(self.folds, &self.training, seed.named("folds"))
            })
            .inspect(|_| job.advance())
        };
        let windows = self
            .windows
            .iter()
            .map(|&seconds| validate(&seconds.to_string(), &Dataset::new(&log, &labels, seconds)?))
            .collect::<Result<Vec<_>, _>>()?;
        let best = windows
            .iter()
            .max_by(|a, b| a.network.r.total_cmp(&b.network.r))
            .expect("there is a window");
        let dataset = Dataset::new(&log, &labels, best.seconds)?;
        let control = validate("shuffled", &dataset.shuffled(seed.named("shuffle")))?;
        let model = BehaviourModel::train(
            &dataset.players.concat(),
            best.seconds,
            &self.training,
            seed.named("model"),
        );

        let library = quests::open_in(job.files(), self.library.as_ref())?;
        let mut stories = IndexMap::new();
        for (name, &traits) in self.closed_loop.iter().filter(|_| self.log.is_none()) {
            stories.insert(
                name,
                play(
                    &library,
                    &model,
                    traits,
                    &self.mishaps,
                    seed.named("closed loop"),
                )?,
            );
        }
        let summary = json!({
            "format": FORMAT, "kind": self.kind, "seed": self.seed, "synthetic": self.log.is_none(), "windows": windows,
            "best_seconds": best.seconds, "shuffled": control, "closed_loop": stories,
        });
        Ok(Results {
            settings: self.settings(),
            summary: pretty_json(&summary),
            report: self.report(&windows, best, &control, &stories),
            files: vec![
                ("accuracy.csv".into(), Validation::table(&windows).csv()),
                ("model.json".into(), json!(model).to_string()),
            ],
        })
    }
}
