use crate::cli::{Exit, OutFolder, Output, files_written, note, write_new_file};
use clap::value_parser;
use questlab_experiments::players::{
    Dataset, Labels, Log, PredictionReport, Validation, simulated_tables,
};
use questlab_pddl::{Diagnostic, Error, Source, tidy};
use questlab_personas::behaviour::{
    Average, BehaviourModel, FEATURES, Features, STATEMENTS, Training,
};
use questlab_search::Seed;
use questlab_workbench::Table;
use serde::Serialize;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(crate) enum Behaviour {
    /// Write a synthetic log and labels from scripted players
    #[command(after_help = "Example:\n  questlab behaviour simulate --out play")]
    Simulate {
        /// The number of players
        #[arg(long, value_name = "N", default_value_t = 50, value_parser = value_parser!(u16).range(1..=10_000))]
        players: u16,
        /// How long each plays
        #[arg(long, value_name = "N", default_value_t = 300, value_parser = value_parser!(u32).range(5..=36_000))]
        seconds: u32,
        /// The seed of all random choices
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
        #[command(flatten)]
        folder: OutFolder,
    },
    /// Print the ten statements by which an observer labels play
    #[command(after_help = "Example:\n  questlab behaviour form")]
    Form,
    /// Print the 32 features of each window as CSV
    #[command(after_help = "Example:\n  questlab behaviour features play/log.csv --window 10")]
    Features {
        /// A table of game events
        log: PathBuf,
        /// The length of a window
        #[arg(long, value_name = "SECONDS", default_value_t = 10.0)]
        window: f64,
    },
    /// Train a model
    #[command(
        after_help = "Example:\n  questlab behaviour train play/log.csv play/labels.csv --out model.json"
    )]
    Train {
        #[command(flatten)]
        data: Labelled,
        /// The file to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
    },
    /// Measure accuracy on unseen players
    #[command(
        after_help = "Example:\n  questlab behaviour cross-validate play/log.csv play/labels.csv --window 20"
    )]
    CrossValidate {
        #[command(flatten)]
        data: Labelled,
        /// The number of folds
        #[arg(long, value_name = "N", default_value_t = 10)]
        folds: usize,
    },
    /// Predict each window, and each player's average
    #[command(
        after_help = "Example:\n  questlab behaviour predict play/log.csv --model model.json"
    )]
    Predict {
        /// A table of game events
        log: PathBuf,
        /// A model that `train` wrote
        #[arg(long, value_name = "FILE")]
        model: PathBuf,
        /// Average by the median, and not the mean
        #[arg(long)]
        median: bool,
    },
}

#[derive(clap::Args)]
pub(crate) struct Labelled {
    /// A table of game events
    log: PathBuf,
    /// A table with player, start, end, and the five axes or the form's s1 to s10
    labels: PathBuf,
    /// The length of a window
    #[arg(long, value_name = "SECONDS", default_value_t = 10.0)]
    window: f64,
    /// The passes over the samples
    #[arg(long, value_name = "N", default_value_t = Training::default().epochs, value_parser = value_parser!(u32).range(1..=100_000))]
    epochs: u32,
    /// The units of the hidden layer
    #[arg(long, value_name = "N", default_value_t = Training::default().hidden, value_parser = value_parser!(u16).range(1..=i64::from(Training::MAX_HIDDEN)))]
    hidden: u16,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

impl Labelled {
    fn read(&self) -> Result<(Dataset, Training, Seed), Error> {
        let dataset = Dataset::new(
            &Log::read(&Source::read(&self.log)?)?,
            &Labels::read(&Source::read(&self.labels)?)?,
            self.window,
        )?;
        if dataset.unlabelled > 0 {
            note(Diagnostic::warning(format!(
                "{} windows have no label, and are left out",
                dataset.unlabelled
            )));
        }
        let training = Training {
            epochs: self.epochs,
            hidden: self.hidden,
            ..Training::default()
        };
        Ok((dataset, training, Seed::new(self.seed)))
    }
}

#[derive(Serialize)]
struct WindowRow<'w> {
    player: &'w str,
    start: f64,
    features: &'w Features,
}

#[derive(Serialize)]
struct WindowRows<'w> {
    names: [&'static str; 32],
    windows: Vec<WindowRow<'w>>,
}

/// Prints as it goes, since the text of a window is many times its size.
fn print_features(log: &Log, seconds: f64, output: Output) -> Result<Exit, Error> {
    let players = log.windows(seconds)?;
    let mut windows = Vec::new();
    for (player, own) in &players {
        let starts = (0_u32..).map(|at| f64::from(at) * seconds);
        windows.extend(starts.zip(own).map(|(start, features)| WindowRow {
            player,
            start,
            features,
        }));
    }
    Ok(output.stream(|out| {
        if output.json {
            serde_json::to_writer_pretty(
                &mut *out,
                &WindowRows {
                    names: FEATURES,
                    windows,
                },
            )?;
            return writeln!(out);
        }
        write!(
            out,
            "{}",
            Table::new(["player", "start"].into_iter().chain(FEATURES)).csv()
        )?;
        for WindowRow {
            player,
            start,
            features,
        } in windows
        {
            let numbers = [start]
                .into_iter()
                .chain(*features)
                .map(|value| tidy(value).to_string());
            write!(
                out,
                "{}",
                Table::new([player.to_owned()].into_iter().chain(numbers)).csv()
            )?;
        }
        Ok(())
    }))
}

impl Behaviour {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let (json, text) = match self {
            Self::Simulate {
                players,
                seconds,
                seed,
                folder,
            } => {
                let [log, labels] = simulated_tables(players.into(), seconds, Seed::new(seed))?;
                if log.len() as u64 > Source::DEFAULT_MAX_BYTES {
                    note(Diagnostic::warning(
                        "this log is over the 64 MiB that questlab reads",
                    ));
                }
                folder.write(&[("log.csv", log), ("labels.csv", labels)])?
            }
            Self::Form => {
                let lines: String = (1..)
                    .zip(STATEMENTS)
                    .map(|(number, statement)| format!("s{number:<3}{statement}\n"))
                    .collect();
                (
                    json!({ "statements": STATEMENTS }),
                    format!("Rate each from -5 (not even a little) to 5 (a lot).\n{lines}"),
                )
            }
            Self::Features { log, window } => {
                return print_features(&Log::read(&Source::read(log)?)?, window, output);
            }
            Self::Train { data, out, force } => {
                let (dataset, training, seed) = data.read()?;
                let model = BehaviourModel::train(
                    &dataset.players.concat(),
                    dataset.seconds,
                    &training,
                    seed,
                );
                files_written(write_new_file(&out, json!(model).to_string(), force)?)
            }
            Self::CrossValidate { data, folds } => {
                let (dataset, training, seed) = data.read()?;
                let found = dataset.cross_validate(folds, &training, seed)?;
                (json!(found), Validation::table(&[found]).to_string())
            }
            Self::Predict { log, model, median } => {
                let model = BehaviourModel::read(&Source::read(model)?)?;
                let average = if median {
                    Average::Median
                } else {
                    Average::Mean
                };
                let log = Log::read(&Source::read(log)?)?;
                return Ok(output.report(&PredictionReport::of(&log, &model, average)?));
            }
        };
        Ok(output.finish(Exit::Success, &json, text))
    }
}
