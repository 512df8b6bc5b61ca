use crate::cli::{Exit, Output, write_new_files};
use questlab_domains::starter;
use questlab_experiments::Manifest;
use questlab_pddl::Error;
use serde_json::json;
use std::path::PathBuf;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A domain, a problem, tests and personas
    Domain,
    /// A base world with fragments
    Space,
    /// A world whose characters need reasons
    Story,
    /// A dungeon as a text map, with its legend
    Tiles,
    /// A library of quests
    Quests,
    /// A manifest, with every setting spelt out
    Experiment,
}

/// Write a small working starter to edit
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab new domain village\n  questlab new experiment --from planners"
)]
pub(crate) struct New {
    /// What to start
    kind: Kind,
    /// The folder to write
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// For an experiment, the bundled manifest to copy
    #[arg(long, value_name = "NAME", default_value = "aar")]
    from: PathBuf,
    /// Replace files that are already there
    #[arg(long)]
    force: bool,
}

impl New {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let (files, next) = match self.kind {
            Kind::Domain => (
                starter::domain(),
                "check domain.pddl problem.pddl --personas personas.toml",
            ),
            Kind::Quests => (starter::quests(), "quest check ."),
            Kind::Experiment => (
                vec![("experiment.toml".into(), Manifest::open(&self.from)?.text())],
                "run experiment.toml",
            ),
            Kind::Story => (starter::story(), "plan domain.pddl problem.pddl"),
            Kind::Tiles => (starter::tiles()?, "playtest . map.txt"),
            Kind::Space => (starter::space(), "check ."),
        };
        let files = write_new_files(&self.folder, &files, self.force)?;
        let text = format!(
            "{}\nIn that folder, try: questlab {next}\n",
            files.join("\n")
        );
        Ok(output.finish(Exit::Success, &json!({ "files": files }), text))
    }
}
