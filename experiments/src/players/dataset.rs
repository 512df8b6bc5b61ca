//! Logs and labels, and the labelled windows that they make together.

use indexmap::IndexMap;
use questlab_domains::zombie::Session;
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_personas::behaviour::{
    EventKind, Extractor, Features, GameEvent, Sample, check_window_count, score_form,
};
use questlab_personas::personality::TRAITS;
use questlab_search::{Seed, parallel};
use questlab_workbench::table::{Table, plain, read_rows, spelt_alike};
use rand::RngExt;
use std::ops::Range;

const MAX_SECONDS: f64 = 1e9;
/// The windows of a log are held in memory, at about 300 bytes each.
const MAX_WINDOWS: usize = 1_000_000;
/// The most play that is simulated at once, over all players. A second takes about a kilobyte.
pub(super) const MAX_SIMULATED_SECONDS: usize = 1_000_000;

/// Each player's events, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Log(IndexMap<String, Vec<GameEvent>>);

/// Each player's behaviour in stretches of time: the start, the end and the five axes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels(IndexMap<String, Vec<(f64, f64, [f64; 5])>>);

/// Labelled windows, by player.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    /// The length of a window.
    pub seconds: f64,
    /// Each player's windows.
    pub players: Vec<Vec<Sample>>,
    /// The windows that were left out, because labels cover less than half of them.
    pub unlabelled: usize,
}

impl Log {
    /// Reads the columns `player`, `time`, `event`, `id` and `value`.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let mut log = Self::default();
        let rows = read_rows(source, ["player", "time", "event", "id?", "value?"])?;
        spelt_alike(rows.iter().map(|row| &row[0]))?;
        for [player, time, event, id, value] in rows {
            let value = (!value.is_empty())
                .then(|| value.decimal(0.0..=1e12))
                .transpose()?;
            let read = GameEvent::new(
                time.decimal(0.0..=MAX_SECONDS)?,
                event.choice()?,
                id.text().unwrap_or_default(),
                value,
            );
            let events = log.0.entry(player.text()?.to_owned()).or_default();
            let before = events.last().map_or(0.0, |last| last.time);
            read.check_after(before, 10.0)
                .map_err(|fault| fault.at(event.location()))?;
            events.push(read);
        }
        if log.0.is_empty() {
            return Err(Diagnostic::error("the log has no events")
                .in_file(source.name())
                .into());
        }
        Ok(log)
    }

    /// Each player's name and events.
    pub fn players(&self) -> impl Iterator<Item = (&str, &[GameEvent])> {
        self.0
            .iter()
            .map(|(name, events)| (name.as_str(), &events[..]))
    }

    /// Says whether the log can be cut into windows of so many seconds, without doing it.
    pub fn check_windows(&self, seconds: f64) -> Result<(), Error> {
        let extractor = Extractor::new(seconds)?;
        let counts = self.players().map(|(_, events)| extractor.check(events));
        Ok(check_window_count(
            counts.sum::<Result<_, _>>()?,
            MAX_WINDOWS,
        )?)
    }

    /// Each player's windows. A last one that is not complete is left out.
    pub fn windows(&self, seconds: f64) -> Result<Vec<(&str, Vec<Features>)>, Error> {
        self.check_windows(seconds)?;
        let cut = |(player, events): (_, &[GameEvent])| {
            let mut extractor = Extractor::new(seconds)?;
            let mut windows = Vec::new();
            for event in events {
                windows.extend(extractor.push(event)?);
            }
            Ok((player, windows))
        };
        self.players().map(cut).collect()
    }

    /// As the table that [`Self::read`] reads.
    pub fn table(&self) -> Table {
        let mut table = Table::new(["player", "time", "event", "id", "value"]);
        for (player, event) in self
            .players()
            .flat_map(|(player, events)| events.iter().map(move |event| (player, event)))
        {
            table.push([
                player.into(),
                event.time.to_string(),
                questlab_workbench::table::name_of(&event.event),
                event.id.clone(),
                plain(event.value),
            ]);
        }
        table
    }
}

impl Labels {
    /// Reads `player`, `start` and `end`, with either the five axes by name or the form's `s1` to `s10`.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let columns = [
            "player",
            "start",
            "end",
            "openness?",
            "conscientiousness?",
            "extraversion?",
            "agreeableness?",
            "neuroticism?",
            "s1?",
            "s2?",
            "s3?",
            "s4?",
            "s5?",
            "s6?",
            "s7?",
            "s8?",
            "s9?",
            "s10?",
        ];
        let mut labels = Self::default();
        for [player, start, end, cells @ ..] in read_rows(source, columns)? {
            let mut axes = [0.0; 5];
            let mut ratings = [0.0; 10];
            let is_form = cells[5..].iter().any(|cell| !cell.is_empty());
            let (values, cells, most) = if is_form {
                (&mut ratings[..], &cells[5..], 5.0)
            } else {
                (&mut axes[..], &cells[..5], 1.0)
            };
            values.iter_mut().zip(cells).try_for_each(|(value, cell)| {
                cell.decimal(-most..=most).map(|read| *value = read)
            })?;
            let start = start.decimal(0.0..=MAX_SECONDS)?;
            let stretch = (
                start,
                end.decimal(start..=MAX_SECONDS)?,
                if is_form { score_form(&ratings) } else { axes },
            );
            labels
                .0
                .entry(player.text()?.to_owned())
                .or_default()
                .push(stretch);
        }
        Ok(labels)
    }

    /// The mean over a stretch of time, if at least half of it is labelled.
    fn over(&self, player: &str, from: f64, to: f64) -> Option<[f64; 5]> {
        let overlaps = || {
            self.0
                .get(player)
                .into_iter()
                .flatten()
                .map(|&(start, end, axes)| ((end.min(to) - start.max(from)).max(0.0), axes))
        };
        let covered: f64 = overlaps().map(|(seconds, _)| seconds).sum();
        (2.0 * covered >= to - from).then(|| {
            std::array::from_fn(|axis| {
                overlaps()
                    .map(|(seconds, axes)| seconds * axes[axis])
                    .sum::<f64>()
                    / covered
            })
        })
    }

    /// As the table that [`Self::read`] reads.
    pub fn table(&self) -> Table {
        let mut table = Table::new(["player", "start", "end"].into_iter().chain(TRAITS));
        for (player, stretches) in &self.0 {
            for &(start, end, axes) in stretches {
                table.push(
                    [player.clone()]
                        .into_iter()
                        .chain([start, end].iter().chain(&axes).map(f64::to_string)),
                );
            }
        }
        table
    }
}

impl Dataset {
    /// Cuts the log into windows, and gives each the mean of the labels that cover it.
    pub fn new(log: &Log, labels: &Labels, seconds: f64) -> Result<Self, Error> {
        if let Some(stranger) = labels.0.keys().find(|&player| !log.0.contains_key(player)) {
            let unknown = Diagnostic::error(format!(
                "the labels have a player `{stranger}`, and the log has not"
            ));
            return Err(unknown
                .suggesting(stranger, log.0.keys().map(String::as_str))
                .into());
        }
        let mut dataset = Self {
            seconds,
            players: Vec::new(),
            unlabelled: 0,
        };
        for (player, windows) in log.windows(seconds)? {
            let label = |(at, features): (u32, &Features)| {
                Some((
                    *features,
                    labels.over(player, f64::from(at) * seconds, f64::from(at + 1) * seconds)?,
                ))
            };
            let samples: Vec<_> = (0..).zip(&windows).filter_map(label).collect();
            dataset.unlabelled += windows.len() - samples.len();
            dataset
                .players
                .extend((!samples.is_empty()).then_some(samples));
        }
        if dataset.players.is_empty() {
            return Err(Diagnostic::error(format!("no window of {seconds} s has labels")).into());
        }
        Ok(dataset)
    }
}

/// Synthetic play by scripted players with random traits. The labels are those traits, every 5 s.
pub fn simulate(players: usize, seconds: u32, seed: Seed) -> (Log, Labels) {
    simulate_some(0..players, seconds, seed)
}

/// The same as the texts of the two tables, which take far less memory.
pub fn simulated_tables(players: usize, seconds: u32, seed: Seed) -> Result<[String; 2], Error> {
    if players * seconds as usize > MAX_SIMULATED_SECONDS {
        let message = format!(
            "{players} players for {seconds} s each are over the limit of {MAX_SIMULATED_SECONDS} s in all"
        );
        return Err(Diagnostic::error(message).into());
    }
    let tables = |player: usize| {
        let (log, labels) = simulate_some(player..player + 1, seconds, seed);
        [log.table().csv(), labels.table().csv()]
    };
    let mut texts = [String::new(), String::new()];
    for own in parallel::map(0..players, tables) {
        for (text, table) in texts.iter_mut().zip(own) {
            let header = if text.is_empty() {
                0
            } else {
                table.find('\n').map_or(0, |end| end + 1)
            };
            text.push_str(&table[header..]);
        }
    }
    Ok(texts)
}

fn simulate_some(players: Range<usize>, seconds: u32, seed: Seed) -> (Log, Labels) {
    let play = |number: usize| {
        let seed = seed.at(number);
        let name = format!("synthetic-{}", number + 1);
        let generator = &mut seed.generator();
        let mut session = Session::new(
            std::array::from_fn(|_| generator.random_range(-1.0..1.0)),
            seed,
        );
        let mut events = Vec::new();
        let mut stretches = Vec::new();
        let mut time = 0.0;
        while time < f64::from(seconds) {
            let tick = session.tick();
            events.extend(tick.events);
            time = tick.time;
            stretches.extend((time % 5.0 == 0.0).then(|| {
                (
                    time - 5.0,
                    time,
                    tick.traits.map(|value| (value * 1e3).round() / 1e3),
                )
            }));
        }
        events.push(GameEvent::new(time, EventKind::Tick, "", None));
        ((name.clone(), events), (name, stretches))
    };
    let (log, labels) = parallel::map(players, play).into_iter().unzip();
    (Log(log), Labels(labels))
}
