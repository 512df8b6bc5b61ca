//! The `quest-story` kind of manifest: one playthrough, with scripted events.

use crate::experiment::{
    BadSetting, Experiment, FORMAT, Headline, Input, Job, Kind, Progress, Results, anchor_named,
    pretty_json, to_table, within,
};
use crate::report::{Block, Report, Section, Svg};
use crate::snapshot::Snapshot;
use crate::worlds::library_input;
use indexmap::IndexMap;
use questlab_domains::quests;
use questlab_pddl::Error;
use questlab_quests::{Event, Library, Manager, Scores};
use questlab_workbench::hierarchy_svg;
use questlab_workbench::table::Table;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::Path;

/// One playthrough of a quest library, with scripted events.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct StoryManifest {
    format: u32,
    kind: String,
    seed: u64,
    /// A folder or a bundled name.
    library: String,
    /// The quest to start with. The default is the library's root.
    quest: Option<String>,
    /// The most steps to play.
    max_steps: usize,
    /// The player's scores at the start.
    scores: IndexMap<String, f64>,
    /// What happens outside the plan, in order.
    script: Vec<Cue>,
}

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Cue {
    /// The step after which it happens.
    after: String,
    /// A message, as `quest serve` takes it.
    input: questlab_quests::Input,
}

const NAME: &str = "quest-story";

impl Default for StoryManifest {
    fn default() -> Self {
        Self {
            format: FORMAT,
            kind: NAME.into(),
            seed: 1,
            library: "zombie".into(),
            quest: None,
            max_steps: 10_000,
            scores: IndexMap::new(),
            script: Vec::new(),
        }
    }
}

impl StoryManifest {
    fn library(&self, files: &Snapshot) -> Result<Library, Error> {
        let library = quests::open_in(files, self.library.as_ref())?;
        self.quest
            .iter()
            .try_fold(library, |library, quest| library.starting_with(quest))
    }
}

const HEADLINES: &[Headline] = &[Headline {
    label: "replans",
    pointer: "/replans",
}];

pub(crate) const KIND: Kind = Kind::of::<StoryManifest>(NAME, HEADLINES);

impl Experiment for StoryManifest {
    fn settings(&self) -> toml::Table {
        to_table(self)
    }

    fn anchor_paths(&mut self, folder: &Path) {
        anchor_named(
            &mut self.library,
            folder,
            Library::INDEX_FILE,
            quests::BUNDLED,
        );
    }

    fn check(&self) -> Result<(), BadSetting> {
        within("max_steps", self.max_steps, 1..=10_000_000)?;
        Scores::default()
            .with(&self.scores)
            .map(drop)
            .map_err(|fault| BadSetting("scores", format!("be valid: {}", fault.message())))
    }

    fn inputs(&self) -> Vec<Input> {
        vec![library_input(&self.library)]
    }

    fn validate(&self, files: &Snapshot) -> Result<(), Error> {
        self.library(files).map(drop)
    }

    fn run(&self, job: &Job<'_>) -> Result<Results, Error> {
        let library = self.library(job.files())?;
        let (mut manager, mut events) =
            Manager::start(&library, Scores::default().with(&self.scores)?)?;
        let mut cues = self.script.iter().peekable();
        let mut played = Vec::new();
        while let Some(objective) = manager
            .objective()
            .filter(|_| played.len() < self.max_steps)
        {
            let due = std::iter::from_fn(|| {
                cues.next_if(|cue| cue.after.eq_ignore_ascii_case(&objective.action))
            });
            for input in [questlab_quests::Input::Event {
                action: objective.action.clone(),
            }]
            .into_iter()
            .chain(due.map(|cue| cue.input.clone()))
            {
                events.extend(manager.handle(&input)?);
                played.push(input.to_string());
            }
        }
        if let Some(cue) = cues.next() {
            job.warn(&questlab_pddl::Diagnostic::warning(format!(
                "the story never took {}, so the script stopped there",
                cue.after
            )));
        }

        let mut table = Table::new(["quest", "goal", "cause", "events"]);
        let mut plans = Vec::new();
        for event in &events {
            if let Event::Planned {
                quest,
                goal,
                events,
                cause,
                ..
            } = event
            {
                table.push([
                    quest.clone(),
                    goal.clone(),
                    cause.clone().unwrap_or_default(),
                    events.join(" "),
                ]);
                plans.push(
                    json!({ "quest": quest, "goal": goal, "events": events, "cause": cause }),
                );
            }
        }
        let ending = manager.ending().map(|(goal, _)| goal);
        let replans = plans.iter().filter(|plan| !plan["cause"].is_null()).count();
        let result = ending.map_or("has no ending".into(), |goal| format!("ends in \"{goal}\""));
        let mut log = Table::new(["step", "what happened"]);
        for (step, line) in (1..).zip(&played) {
            log.push([format!("{step}"), line.clone()]);
        }
        Ok(Results {
            settings: self.settings(),
            summary: pretty_json(
                &json!({ "format": FORMAT, "kind": self.kind, "plans": plans, "replans": replans, "played": played, "status": manager.status(), "ending": ending }),
            ),
            files: vec![("plans.csv".into(), table.csv())],
            report: Report {
                title: "A story, planned as it is played".into(),
                question: "How does the story go, and where do its plans change, for this \
                player and these events?"
                    .into(),
                finding: format!(
                    "After {} events and {replans} replans, the story {result}.",
                    played.len()
                ),
                sections: vec![
                    Section::main(
                        "Plans",
                        vec![Block::Sequence(
                            "Each plan, in the order in which it was made".into(),
                            table,
                        )],
                    ),
                    Section::detail(
                        "The playthrough",
                        vec![Block::Sequence("Steps and scripted events".into(), log)],
                    ),
                    Section::detail(
                        "The quests",
                        vec![Block::Figure(
                            "Each quest opens those to its right".into(),
                            Svg(hierarchy_svg(&library)),
                        )],
                    ),
                ],
            },
        })
    }
}
