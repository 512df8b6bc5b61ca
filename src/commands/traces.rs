use crate::cli::{Exit, Output, Threads, named, note, note_all};
use questlab_domains::zelda::Study;
use questlab_experiments::traces::{ClusterReport, Corpus, Encoding, ReplayReport};
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_personas::traces::Clustering;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(crate) enum Traces {
    /// Replay each trace in the engine, and compare the positions
    #[command(after_help = "Example:\n  questlab traces replay flower-hunter")]
    Replay(Data),
    /// Cluster the traces of one level
    #[command(
        after_help = "Example:\n  questlab traces cluster flower-hunter --level 2 --encoding mixed"
    )]
    Cluster {
        #[command(flatten)]
        data: Data,
        /// How a trace becomes a string
        #[arg(long, default_value = "behaviour", value_parser = named::<Encoding>(&["behaviour", "emotion", "mixed", "pursuits"]))]
        encoding: Encoding,
        /// The most rounds of affinity propagation
        #[arg(long, value_name = "N", default_value_t = Clustering::MAX_ITERATIONS)]
        max_iterations: usize,
        #[command(flatten)]
        threads: Threads,
    },
    /// Print the study's traces as the plain table that `cluster` also reads
    #[command(
        after_help = "Example:\n  questlab traces export flower-hunter --level 1 > traces.csv"
    )]
    Export(Data),
}

#[derive(clap::Args)]
pub(crate) struct Data {
    /// The folder with Maps/ and First_Study/. `cluster` also takes a table of any game
    data: PathBuf,
    /// Only this level
    #[arg(long, value_name = "N")]
    level: Option<u32>,
    /// Name each damaged trace, and go on without it
    #[arg(long)]
    skip_damaged: bool,
}

impl Data {
    fn study(&self) -> Result<Study, Error> {
        let study = Study::read(&self.data, self.level.as_slice())?;
        if !self.skip_damaged {
            Error::check(
                study
                    .damaged
                    .iter()
                    .map(|fault| {
                        fault
                            .clone()
                            .with_help("`--skip-damaged` goes on without this trace")
                    })
                    .collect(),
            )?;
        }
        note_all(&study.damaged);
        Ok(study)
    }

    fn corpus(&self) -> Result<Corpus, Error> {
        if self.data.is_file() {
            return Corpus::read(&Source::read(&self.data)?, self.level);
        }
        let study = self.study()?;
        match study.levels.keys().collect::<Vec<_>>()[..] {
            [&level] => Ok(Corpus::from_study(&study, level)),
            _ => Err(Diagnostic::error("the folder has several levels")
                .with_help("choose one with `--level`")
                .into()),
        }
    }
}

fn cluster(
    corpus: &Corpus,
    encoding: Encoding,
    max_iterations: usize,
    output: Output,
) -> Result<Exit, Error> {
    let found = corpus.cluster(encoding, max_iterations)?;
    note(format_args!(
        "The distances took {:.4} s.",
        found.distance_time.as_secs_f64()
    ));
    note_all(found.warning());
    Ok(output.report(&ClusterReport::of(corpus, encoding, &found)))
}

impl Traces {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        match self {
            Self::Replay(data) => {
                let report = ReplayReport::of(&data.study()?);
                let exit = if report.matching() == report.traces.len() {
                    Exit::Success
                } else {
                    Exit::CheckFailed
                };
                Ok(output.finish(exit, &json!(report), report))
            }
            Self::Cluster {
                data,
                encoding,
                max_iterations,
                threads,
            } => threads.install(|| cluster(&data.corpus()?, encoding, max_iterations, output)),
            Self::Export(data) => {
                let table = Corpus::table(&data.study()?).csv();
                Ok(output.finish(Exit::Success, &json!({ "csv": table }), &table))
            }
        }
    }
}
