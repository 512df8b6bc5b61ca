use crate::cli::{Exit, Output, ProgressBar, Threads, note};
use questlab::experiments::{Manifest, RunFolder};
use questlab::pddl::Error;
use std::path::{Path, PathBuf};

/// Run an experiment and write its report
#[derive(clap::Args)]
#[command(after_help = "Example:\n  questlab run aar --seed 2 --set evolution.generations=100")]
pub(crate) struct Run {
    /// A TOML file, or the name of a bundled manifest such as `aar`
    manifest: PathBuf,
    /// The folder to write [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace the run in the --out folder
    #[arg(long, requires = "out")]
    force: bool,
    /// Use this seed and not the manifest's
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(0..))]
    seed: Option<i64>,
    /// Change a setting. May be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_setting)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    threads: Threads,
}

fn parse_setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE, such as evolution.mu=20")?;
    Ok((key.trim().into(), value.trim().into()))
}

impl Run {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let mut manifest = Manifest::open(&self.manifest)?;
        self.set.iter().try_for_each(|(key, value)| manifest.set(key, value))?;
        if let Some(seed) = self.seed {
            manifest.set("seed", &seed.to_string())?;
        }
        let folder = match self.out {
            Some(path) => RunFolder::at(path, self.force)?,
            None => RunFolder::fresh(Path::new("runs"), manifest.name())?,
        };
        let findings = self.threads.install(|| manifest.run(&folder, &ProgressBar::new()))?;
        let summary = serde_json::from_str(&findings.summary).expect("a summary is JSON");
        let exit = output.finish(Exit::Success, &summary, findings.text);
        note(format_args!("The report is {}", folder.path().join("report.html").display()));
        Ok(exit)
    }
}
