//! The commands that print what comes with the program.

use crate::cli::{Exit, Output};
use questlab_domains::{Space, TileSpace, platformer, quests, zelda};
use questlab_experiments::Manifest;
use questlab_personas::Personas;
use questlab_personas::personality::Scenes;
use questlab_quests::Library;
use questlab_workbench::affect::Tags;
use questlab_workbench::{Table, TestSuite};
use serde_json::{Value, json};

/// Show all that is bundled
#[derive(clap::Args)]
#[command(after_help = "Example:\n  questlab list")]
pub(crate) struct List;

impl List {
    pub(crate) fn run(self, output: Output) -> Exit {
        let names = |bundled: &[(&'static str, &str)]| {
            bundled.iter().map(|&(name, _)| name).collect::<Vec<_>>()
        };
        let groups = [
            ("manifests", "run", names(Manifest::BUNDLED)),
            ("spaces", "compose", Space::bundled().into()),
            ("tile_spaces", "check", TileSpace::BUNDLED.into()),
            ("libraries", "quest play", quests::BUNDLED.into()),
            ("zelda_levels", "zelda compile", names(zelda::BUNDLED)),
            (
                "platformer_levels",
                "platformer compile",
                names(platformer::BUNDLED),
            ),
            (
                "platformer_maps",
                "platformer compile",
                names(platformer::MAPS),
            ),
        ];
        let mut table = Table::new(["name", "try it with", "about"]);
        let mut json = json!({});
        for (key, command, names) in groups {
            for &name in &names {
                let comment = Manifest::BUNDLED
                    .iter()
                    .find(|bundled| key == "manifests" && bundled.0 == name)
                    .and_then(|(_, text)| text.lines().next()?.strip_prefix("# "));
                table.push([
                    name.into(),
                    command.into(),
                    comment.unwrap_or_default().into(),
                ]);
            }
            json[key] = json!(names);
        }
        output.finish(Exit::Success, &json, table)
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Manifest,
    Space,
    Legend,
    Personas,
    Quests,
    Scenes,
    Level,
    Tags,
    Tests,
}

/// Print the JSON Schema of a TOML format, for editors
#[derive(clap::Args)]
#[command(after_help = "Example:\n  questlab schema manifest > manifest.schema.json")]
pub(crate) struct Schema {
    /// The format
    format: Format,
}

impl Schema {
    pub(crate) fn run(self, output: Output) -> Exit {
        let text = match self.format {
            Format::Manifest => Manifest::schema(),
            Format::Space => Space::schema(),
            Format::Legend => TileSpace::schema(),
            Format::Personas => Personas::schema(),
            Format::Quests => Library::schema(),
            Format::Scenes => Scenes::schema(),
            Format::Level => platformer::Level::schema(),
            Format::Tags => Tags::schema(),
            Format::Tests => TestSuite::schema(),
        };
        output.finish(
            Exit::Success,
            &text.parse::<Value>().expect("a schema is JSON"),
            text,
        )
    }
}

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(questlab completions bash)")]
pub(crate) struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub(crate) fn run(self, mut program: clap::Command, output: Output) -> Exit {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "questlab", &mut script);
        let script = String::from_utf8_lossy(&script);
        output.finish(Exit::Success, &json!({ "script": script }), &script)
    }
}
