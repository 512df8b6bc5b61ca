//! The traces of one level, from the study's folder or from a table of any game.

use indexmap::{IndexMap, IndexSet};
use questlab_domains::zelda::{Command, Level, Study};
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_personas::traces::{Clustering, Symbol, Trace, distance_matrix};
use questlab_workbench::table::{Table, read_rows, spelt_alike};
use serde::{Deserialize, Serialize};

/// Clustering holds about 40 bytes for each pair of traces.
const MAX_TRACES: usize = 5_000;

/// How a trace becomes a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    /// The action of each tick.
    Behaviour,
    /// Whether the emotion falls, stays or rises.
    Emotion,
    /// Both, in turn.
    Mixed,
    /// What the player is after in each half second. It needs the Zelda-like game.
    Pursuits,
}

/// Traces, in the bytewise order of their players' names.
#[derive(Clone, Debug, Default)]
pub struct Corpus {
    pub(super) players: Vec<String>,
    pub(super) traces: Vec<Trace>,
    /// The level and each player's commands, from which pursuits are replayed.
    games: Option<(Level, Vec<Vec<Command>>)>,
}

/// The clusters of a corpus under one encoding.
#[derive(Clone, Debug, PartialEq)]
pub struct Clusters {
    /// Over all pairs of traces.
    pub mean_distance: f64,
    /// How long the distances took to compute.
    pub distance_time: std::time::Duration,
    /// The partition.
    pub clustering: Clustering,
}

impl Corpus {
    /// The recordings of one level.
    pub fn from_study(study: &Study, level: u32) -> Self {
        let recordings = || {
            study
                .recordings
                .iter()
                .filter(|recording| recording.level == level)
        };
        let commands = recordings()
            .map(|recording| recording.commands.clone())
            .collect();
        Self {
            players: recordings()
                .map(|recording| recording.player.clone())
                .collect(),
            traces: recordings().map(|recording| recording.trace()).collect(),
            games: study.levels.get(&level).map(|map| (map.clone(), commands)),
        }
    }

    /// Reads one row for each tick, with the columns `player`, `action`, and perhaps `emotion` and
    /// `level`. A row may leave either the action or the emotion empty.
    pub fn read(source: &Source, level: Option<u32>) -> Result<Self, Error> {
        let rows = read_rows(source, ["player", "action", "emotion?", "level?"])?;
        (0..2).try_for_each(|column| spelt_alike(rows.iter().map(|row| &row[column])))?;
        let (mut traces, mut actions, mut levels) = (
            IndexMap::<_, Trace>::new(),
            IndexSet::new(),
            IndexSet::new(),
        );
        for [player, action, emotion, row_level] in &rows {
            let row_level = (!row_level.is_empty())
                .then(|| row_level.count())
                .transpose()?;
            if level
                .zip(row_level)
                .is_some_and(|(wanted, found)| u64::from(wanted) != found)
            {
                continue;
            }
            levels.insert(row_level);
            let trace = traces.entry(player.text()?.to_owned()).or_default();
            if !action.is_empty() || emotion.is_empty() {
                let number = u8::try_from(actions.insert_full(action.text()?).0);
                trace.actions.push(
                    number.map_err(|_| action.error("a game has at most 256 different actions"))?,
                );
            }
            trace.emotions.extend(
                (!emotion.is_empty())
                    .then(|| emotion.decimal(-1e15..=1e15))
                    .transpose()?,
            );
        }
        if levels.len() != 1 {
            let fault = if levels.is_empty() {
                "the table has no traces of this level"
            } else {
                "the table has several levels"
            };
            return Err(Diagnostic::error(fault)
                .in_file(source.name())
                .with_code("level-needed")
                .into());
        }
        traces.sort_keys();
        let (players, traces) = traces.into_iter().unzip();
        Ok(Self {
            players,
            traces,
            games: None,
        })
    }

    /// A study as the table that [`Self::read`] reads.
    pub fn table(study: &Study) -> Table {
        let mut table = Table::new(["player", "level", "action", "emotion"]);
        for recording in &study.recordings {
            let Trace {
                actions, emotions, ..
            } = recording.trace();
            for row in 0..actions.len().max(emotions.len()) {
                let action = actions.get(row).map(|&symbol| {
                    let directions = [
                        "up-left",
                        "up",
                        "up-right",
                        "left",
                        "idle",
                        "right",
                        "down-left",
                        "down",
                        "down-right",
                    ];
                    format!(
                        "{}{}",
                        directions[usize::from(symbol / 2)],
                        if symbol % 2 == 1 { "+attack" } else { "" }
                    )
                });
                table.push([
                    recording.player.clone(),
                    recording.level.to_string(),
                    action.unwrap_or_default(),
                    questlab_workbench::table::plain(emotions.get(row).copied()),
                ]);
            }
        }
        table
    }

    /// The players' names.
    pub fn players(&self) -> &[String] {
        &self.players
    }

    /// Each trace as a string.
    pub fn strings(&self, encoding: Encoding) -> Result<Vec<Vec<Symbol>>, Diagnostic> {
        let unfelt = self
            .traces
            .iter()
            .position(|trace| trace.emotions.is_empty());
        Ok(match (encoding, &self.games, unfelt) {
            (Encoding::Behaviour, ..) => self.traces.iter().map(Trace::behaviour).collect(),
            (Encoding::Pursuits, Some((level, games)), _) => games
                .iter()
                .map(|commands| Trace::new(level.pursuits(commands), Vec::new()).behaviour())
                .collect(),
            (Encoding::Pursuits, None, _) => {
                return Err(Diagnostic::error(
                    "pursuits come from replaying the game, and so need the study's folder",
                ));
            }
            (.., Some(at)) => {
                return Err(Diagnostic::error(format!(
                    "player `{}` has no emotions",
                    self.players[at]
                )));
            }
            (Encoding::Emotion, ..) => self.traces.iter().map(Trace::emotion).collect(),
            (Encoding::Mixed, ..) => self.traces.iter().map(Trace::mixed).collect(),
        })
    }

    /// Clusters the traces by Levenshtein distance and affinity propagation.
    pub fn cluster(
        &self,
        encoding: Encoding,
        max_iterations: usize,
    ) -> Result<Clusters, Diagnostic> {
        if self.traces.len() > MAX_TRACES {
            let message = format!(
                "there are {} traces, and at most {MAX_TRACES} can be clustered",
                self.traces.len()
            );
            return Err(Diagnostic::error(message)
                .with_help("clustering compares every pair: use a sample of them"));
        }
        let strings = self.strings(encoding)?;
        let start = std::time::Instant::now();
        let distances = distance_matrix(&strings.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let pairs = (strings.len() * strings.len().saturating_sub(1)).max(1);
        Ok(Clusters {
            distance_time: start.elapsed(),
            mean_distance: distances.iter().flatten().sum::<usize>() as f64 / pairs as f64,
            clustering: Clustering::new(&distances, max_iterations),
        })
    }
}

impl Clusters {
    /// The warning that is due if the clustering did not converge.
    pub fn warning(&self) -> Option<Diagnostic> {
        let message = format!(
            "affinity propagation did not converge in {} iterations, so these clusters are only a snapshot",
            self.clustering.iterations
        );
        (!self.clustering.converged).then(|| Diagnostic::warning(message))
    }
}
