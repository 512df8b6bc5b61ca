use crate::cli::{Exit, Output, Threads, name_of, named, note};
use questlab::domains::zelda::{Game, Study};
use questlab::experiments::traces::{Corpus, Encoding};
use questlab::pddl::{Diagnostic, Error, Source};
use questlab::personas::traces::{Cluster, Clustering};
use questlab::workbench::Table;
use serde_json::{Value, json};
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
                        fault.clone().with_help("`--skip-damaged` goes on without this trace")
                    })
                    .collect(),
            )?;
        }
        study.damaged.iter().for_each(note);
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

/// The outcome of a game, after the keys of `head`, as JSON and as the cells of a row.
pub(super) fn outcome_of(game: &Game<'_>, mut head: Value) -> (Value, [String; 5]) {
    let values = [
        json!(game.commands.len()),
        json!(game.outcome),
        json!(game.hp),
        json!(game.coins),
        json!(game.kills),
    ];
    OUTCOME.iter().zip(&values).for_each(|(key, value)| head[key] = value.clone());
    (head, values.map(|value| value.to_string().replace('"', "")))
}

pub(super) const OUTCOME: [&str; 5] = ["ticks", "outcome", "hp", "coins", "kills"];

fn replay(study: &Study, output: Output) -> Exit {
    let mut table = Table::new(["level", "player"].into_iter().chain(OUTCOME).chain(["positions"]));
    let (mut traces, mut matching) = (Vec::new(), 0);
    for recording in &study.recordings {
        let (positions, game) = Game::replay(&study.levels[&recording.level], &recording.commands);
        let mismatch = (0..recording.positions.len())
            .find(|&tick| positions.get(tick) != Some(&recording.positions[tick]));
        let head = json!({ "level": recording.level, "player": recording.player, "positions_match": mismatch.is_none(), "first_mismatch": mismatch });
        let (trace, cells) = outcome_of(&game, head);
        let verdict = mismatch.map_or("match".into(), |tick| format!("differ from tick {tick}"));
        table.push(
            [recording.level.to_string(), recording.player.clone()]
                .into_iter()
                .chain(cells)
                .chain([verdict]),
        );
        traces.push(trace);
        matching += usize::from(mismatch.is_none());
    }
    let exit = if matching == traces.len() { Exit::Success } else { Exit::CheckFailed };
    output.finish(
        exit,
        &json!({ "traces": traces, "damaged": study.damaged }),
        format_args!("{table}\n{matching} of {} traces match on every tick.\n", traces.len()),
    )
}

fn cluster(
    corpus: &Corpus,
    encoding: Encoding,
    max_iterations: usize,
    output: Output,
) -> Result<Exit, Error> {
    let found = corpus.cluster(encoding, max_iterations)?;
    note(format_args!("The distances took {:.4} s.", found.distance_time.as_secs_f64()));
    found.warning().iter().for_each(note);
    let (mut clusters, mut text) = (Vec::new(), String::new());
    for Cluster { exemplar, members, .. } in &found.clustering.clusters {
        let (exemplar, members): (_, Vec<_>) = (
            &corpus.players()[*exemplar],
            members.iter().map(|&member| corpus.players()[member].as_str()).collect(),
        );
        text += &format!("Around {exemplar}:\n  {}\n", members.join("\n  "));
        clusters.push(json!({ "exemplar": exemplar, "members": members }));
    }
    text += &format!(
        "{} {} clusters. The mean distance is {:.1}.\n",
        clusters.len(),
        name_of(&encoding),
        found.mean_distance
    );
    let Clustering { converged, iterations, .. } = found.clustering;
    Ok(output.finish(Exit::Success, &json!({ "mean_distance": found.mean_distance, "converged": converged, "iterations": iterations, "clusters": clusters }), text))
}

impl Traces {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        match self {
            Self::Replay(data) => Ok(replay(&data.study()?, output)),
            Self::Cluster { data, encoding, max_iterations, threads } => {
                threads.install(|| cluster(&data.corpus()?, encoding, max_iterations, output))
            }
            Self::Export(data) => {
                let table = Corpus::table(&data.study()?).csv();
                Ok(output.finish(Exit::Success, &json!({ "csv": table }), &table))
            }
        }
    }
}
