use crate::cli::{Exit, Host, Output, ProgressBar, Threads, note};
use questlab_experiments::{Findings, Manifest, Prepared};
use questlab_pddl::{Diagnostic, Error};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Run an experiment and write its report. The same command resumes one that was cut short
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab run aar --seed 2 --set evolution.generations=100\n  \
    questlab run aar --set sweep.evolution.mu=5,10,20 --slurm --set slurm.time=10:00"
)]
pub(crate) struct Run {
    /// A TOML file, or the name of a bundled manifest such as `aar`
    manifest: PathBuf,
    /// The folder to write [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Start afresh in the --out folder
    #[arg(long, requires = "out")]
    force: bool,
    /// Use this seed and not the manifest's
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i64).range(0..))]
    seed: Option<i64>,
    /// Change a setting. May be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_setting)]
    set: Vec<(String, String)>,
    /// Submit the missing work to Slurm as a job array
    #[arg(long)]
    slurm: bool,
    /// Print the batch script, and submit nothing
    #[arg(long, requires = "slurm", conflicts_with = "force")]
    dry_run: bool,
    /// Wait for the jobs, and then report
    #[arg(long, requires = "slurm", conflicts_with = "dry_run")]
    wait: bool,
    #[command(flatten)]
    threads: Threads,
}

fn parse_setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text
        .split_once('=')
        .ok_or("expected KEY=VALUE, such as evolution.mu=20")?;
    Ok((key.trim().into(), value.trim().into()))
}

/// Prints a finished run's findings, or with `--json` its summary, which may be too large to hold.
pub(super) fn show(findings: &Findings, output: Output) -> Exit {
    let exit = if output.json {
        output.copy(&findings.folder.join("summary.json"))
    } else {
        output.finish(Exit::Success, &json!({}), &findings.text)
    };
    note(format_args!(
        "The report is {}",
        findings.folder.join("report.html").display()
    ));
    exit
}

/// A busy Slurm may not answer for a while, which is no reason to stop waiting.
fn wait_for_jobs(folder: &Path) -> Result<(), Error> {
    const POLL: Duration = Duration::from_secs(2);
    const PATIENCE: u32 = 30;
    let mut failures = 0;
    loop {
        match questlab_experiments::Run::status(folder) {
            Ok(status) if status.jobs.is_empty() => return Ok(()),
            Ok(_) => failures = 0,
            Err(error) if failures == PATIENCE => return Err(error),
            Err(_) => failures += 1,
        }
        std::thread::sleep(POLL);
    }
}

impl Run {
    pub(crate) fn run(self, host: Option<&Host>, output: Output) -> Result<Exit, Error> {
        let mut manifest = Manifest::open(&self.manifest)?;
        let seed = self.seed.map(|seed| ("seed".into(), seed.to_string()));
        for (key, value) in seed.iter().chain(&self.set) {
            let at_flag = |error: Error| {
                error.diagnostics()[0]
                    .clone()
                    .in_file(format!("--set {key}={value}"))
            };
            manifest.set(key, value).map_err(at_flag)?;
        }
        if let Some(host) = host {
            manifest.start_through(&host.script, &host.library)?;
        }
        let prepared = self
            .threads
            .install(|| Prepared::new(manifest, &ProgressBar::new()))?;
        let run = match &self.out {
            Some(path) => prepared.at(path, self.force)?,
            None => prepared.under(Path::new("runs"))?,
        };
        if self.slurm {
            return self.submit(run, host, output);
        }
        Ok(show(
            &self.threads.install(|| run.execute(&ProgressBar::new()))?,
            output,
        ))
    }

    fn submit(
        &self,
        run: questlab_experiments::Run,
        host: Option<&Host>,
        output: Output,
    ) -> Result<Exit, Error> {
        let program = host
            .map_or_else(std::env::current_exe, |host| Ok(host.script.clone()))
            .map_err(|cause| Diagnostic::error(format!("cannot find this program: {cause}")))?;
        let folder = run.path().to_owned();
        let submission = run.submit(&program, self.dry_run)?;
        let sent = format!(
            "{} pieces of work are in {} array tasks, as jobs {}. `questlab status {}` follows them.\n",
            submission.pieces,
            submission.tasks,
            submission.jobs.join(" and "),
            folder.display()
        );
        if !self.wait {
            return Ok(output.finish(
                Exit::Success,
                &json!(submission),
                if self.dry_run {
                    &submission.script
                } else {
                    &sent
                },
            ));
        }
        note(sent.trim_end());
        wait_for_jobs(&folder)?;
        Ok(show(
            &questlab_experiments::Run::report(&folder, None)?,
            output,
        ))
    }
}
