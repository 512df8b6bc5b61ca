//! The folder of the study by INESC-ID, as it is published: `Maps/` and `First_Study/`.

use super::{Command, Level, ZeldaGame};
use questlab_pddl::{Diagnostic, Disk, Error, Files, Source};
use questlab_personas::traces::Trace;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const DIMENSIONS: [&str; 3] = ["Pleasure", "Arousal", "Dominance"];

/// One player's game on one level.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    /// The level's number.
    pub level: u32,
    /// The player's id.
    pub player: String,
    /// One for each tick.
    pub commands: Vec<Command>,
    /// The recorded position before each tick.
    pub positions: Vec<[i32; 2]>,
    /// The samples of the emotion that the player annotated.
    pub emotions: Vec<f64>,
}

/// Levels and the games played on them.
#[derive(Clone, Debug, Default)]
pub struct Study {
    /// The levels, by number.
    pub levels: BTreeMap<u32, Level>,
    /// By level, and then by player.
    pub recordings: Vec<Recording>,
    /// The fault of each recording that could not be read.
    pub damaged: Vec<Diagnostic>,
}

/// The later of two opposite keys wins, and the earlier takes over again when it is let go.
#[derive(Default)]
struct Keys {
    is_down: [[bool; 2]; 2],
    direction: [i8; 2],
}

impl Keys {
    fn apply(&mut self, event: &str) -> Option<()> {
        let &[key, change @ (b'd' | b'u')] = event.as_bytes() else {
            return None;
        };
        let at = b"adws".iter().position(|&known| known == key)?;
        let axis = at / 2;
        let side = at % 2;
        let sign = [-1, 1][at % 2];
        self.is_down[axis][side] = change == b'd';
        self.direction[axis] = if change == b'd' {
            sign
        } else {
            -sign * i8::from(self.is_down[axis][1 - side])
        };
        Some(())
    }
}

/// Reads each line of a file. `read` also gets its number, from 0, and fails with what it expected.
fn lines<T>(
    source: Source,
    mut read: impl FnMut(usize, &str) -> Result<T, String>,
) -> Result<(Source, Vec<T>), Error> {
    let mut start = 0;
    let line = |(number, line): (usize, &str)| {
        let range = start..start + line.len();
        start = range.end + 1;
        read(number, line.trim()).map_err(|wanted| {
            Diagnostic::error(format!("the trace is damaged: expected {wanted}"))
                .at(source.locate(range))
        })
    };
    let values = source
        .text()
        .trim_end()
        .split('\n')
        .enumerate()
        .map(line)
        .collect::<Result<_, _>>()?;
    Ok((source, values))
}

fn read_command(keys: &mut Keys, tick: usize, line: &str) -> Result<Command, String> {
    let inside = line
        .strip_prefix('[')
        .and_then(|line| line.strip_suffix(']'))
        .ok_or("a list such as [219, 'su', ' ']")?;
    let mut items = inside.split(',').map(str::trim);
    let mut attacks = 0_u8;
    let number = tick
        .checked_sub(1)
        .map(|number| number.to_string())
        .unwrap_or_default();
    // The first line has no number. The study's is empty, but a saved play may begin with a key.
    let is_numberless = tick == 0 && inside.starts_with('\'');
    if !is_numberless && items.next() != Some(&number) {
        return Err(if tick == 0 {
            "[] on the first line".into()
        } else {
            format!("the number {number}, so a line may be missing")
        });
    }
    for item in items {
        match item.trim_matches(['\'', '"']) {
            " " => attacks = attacks.saturating_add(1),
            event => keys
                .apply(event)
                .ok_or_else(|| format!("a key event such as 'wd', 'wu' or ' ', and not {item}"))?,
        }
    }
    Ok(Command {
        direction: keys.direction,
        attacks,
    })
}

impl Recording {
    /// The game's actions and the emotion. The first tick has no input, and is left out.
    pub fn trace(&self) -> Trace {
        Trace::new(
            self.commands
                .iter()
                .skip(1)
                .map(|command| command.symbol())
                .collect(),
            self.emotions.clone(),
        )
    }

    /// `paths` are those of the actions, the positions and the emotion.
    fn read(
        files: &dyn Files,
        level: u32,
        player: String,
        paths: &[Vec<PathBuf>; 3],
    ) -> Result<Self, Error> {
        let [actions, positions, emotions] = [0, 1, 2].map(|kind| match &paths[kind][..] {
            [only] => files.read(only),
            found => {
                let count = found.len();
                let kind = ["actions", "positions", "emotion"][kind];
                let any = paths
                    .iter()
                    .flatten()
                    .next()
                    .map(|path| path.display().to_string());
                Err(Diagnostic::error(format!(
                    "player {player} has {count} files of {kind} for level {level}, and needs one"
                ))
                .in_file(any.unwrap_or_default())
                .into())
            }
        });
        let mut keys = Keys::default();
        let (action_file, commands) =
            lines(actions?, |tick, line| read_command(&mut keys, tick, line))?;
        let position = |line: &str| {
            line.split_once('_')
                .and_then(|(x, y)| Some([x.parse().ok()?, y.parse().ok()?]))
        };
        let (position_file, positions) = lines(positions?, |_, line| {
            position(line).ok_or_else(|| "a position such as 15_-20".into())
        })?;
        let (_, emotions) = lines(emotions?, |_, line| {
            line.parse::<i32>()
                .map(f64::from)
                .map_err(|_| "a whole number".into())
        })?;
        if commands.len() != positions.len() {
            let shorter = if commands.len() < positions.len() {
                action_file
            } else {
                position_file
            };
            let end = shorter.text().trim_end().len();
            let message = format!(
                "the trace is damaged: it has {} actions and {} positions",
                commands.len(),
                positions.len()
            );
            return Err(Diagnostic::error(message)
                .at(shorter.locate(end..end))
                .into());
        }
        Ok(Self {
            level,
            player,
            commands,
            positions,
            emotions,
        })
    }
}

impl Level {
    /// A game as the files of a study with one player. Nobody annotated it, so its emotion is one flat sample.
    pub fn study_files(&self, commands: &[Command]) -> [(String, String); 4] {
        let (positions, game) = ZeldaGame::replay(self, commands);
        let mut actions = String::new();
        let mut held = [0; 2];
        for (tick, command) in game.commands.iter().enumerate() {
            let mut items = Vec::from_iter(tick.checked_sub(1).map(|number| number.to_string()));
            for (axis, keys) in [['a', 'd'], ['w', 's']].into_iter().enumerate() {
                let changes = [(held[axis], 'u'), (command.direction[axis], 'd')];
                for (sign, change) in changes
                    .into_iter()
                    .filter(|_| held[axis] != command.direction[axis])
                {
                    if sign != 0 {
                        let key = if sign > 0 { keys[1] } else { keys[0] };
                        items.push(format!("'{key}{change}'"));
                    }
                }
            }
            items.extend((0..command.attacks).map(|_| "' '".to_owned()));
            actions += &format!("[{}]\n", items.join(", "));
            held = command.direction;
        }
        let trace = |kind| format!("First_Study/Pleasure/Traces_{kind}_Level1_player.txt");
        [
            ("Maps/Level1.csv".into(), self.text()),
            (trace("Actions"), actions),
            (
                trace("Position"),
                positions
                    .iter()
                    .map(|[x, y]| format!("{x}_{y}\n"))
                    .collect(),
            ),
            (trace("Pleasure"), "0\n".into()),
        ]
    }
}

/// The level, the player and the kind of a file that matters.
fn identify(path: &Path) -> Option<(u32, String, usize)> {
    let (kind, rest) = path
        .file_name()?
        .to_str()?
        .strip_prefix("Traces_")?
        .strip_suffix(".txt")?
        .split_once("_Level")?;
    let kind = ["Actions", "Position"]
        .iter()
        .position(|&known| known == kind)
        .or(DIMENSIONS.contains(&kind).then_some(2))?;
    let (level, player) = rest.split_once('_')?;
    Some((level.parse().ok()?, player.to_owned(), kind))
}

/// For each level and player, the files of each kind.
type Paths = BTreeMap<(u32, String), [Vec<PathBuf>; 3]>;

fn find_paths(files: &dyn Files, folder: &Path, levels: &[u32]) -> Result<Paths, Error> {
    let mut paths = Paths::new();
    let dimensions = DIMENSIONS.map(|name| folder.join("First_Study").join(name));
    // Files that stand in for the disk may have a folder that it has not.
    for dimension in dimensions
        .iter()
        .filter(|path| path.exists() || files.entries(path).is_ok())
    {
        for path in files.entries(dimension)? {
            if let Some((level, player, kind)) =
                identify(&path).filter(|found| levels.is_empty() || levels.contains(&found.0))
            {
                paths.entry((level, player)).or_default()[kind].push(path);
            }
        }
    }
    let missing = levels
        .iter()
        .find(|&&level| paths.keys().all(|key| key.0 != level))
        .map(|level| format!(" of level {level}"));
    if let Some(which) = missing.or(paths.is_empty().then(String::new)) {
        return Err(
            Diagnostic::error(format!("the folder has no traces{which}"))
                .in_file(folder.display().to_string())
                .with_help("it should hold Maps/ and First_Study/")
                .into(),
        );
    }
    Ok(paths)
}

fn map_file(folder: &Path, level: u32) -> PathBuf {
    folder.join("Maps").join(format!("Level{level}.csv"))
}

impl Study {
    /// The maps and traces of these levels, read but not checked.
    pub fn sources(folder: &Path, levels: &[u32]) -> Result<Vec<Source>, Error> {
        Self::sources_in(&Disk, folder, levels)
    }

    /// The same among `files`.
    pub fn sources_in(
        files: &dyn Files,
        folder: &Path,
        levels: &[u32],
    ) -> Result<Vec<Source>, Error> {
        let traces = find_paths(files, folder, levels)?
            .into_values()
            .flatten()
            .flatten();
        levels
            .iter()
            .map(|&level| map_file(folder, level))
            .chain(traces)
            .map(|path| files.read(&path))
            .collect()
    }

    /// Reads the traces of these levels, or of all if none is given. Other files are ignored.
    pub fn read(folder: &Path, levels: &[u32]) -> Result<Self, Error> {
        Self::read_in(&Disk, folder, levels)
    }

    /// The same among `files`.
    pub fn read_in(files: &dyn Files, folder: &Path, levels: &[u32]) -> Result<Self, Error> {
        let mut study = Self::default();
        for ((level, player), paths) in find_paths(files, folder, levels)? {
            if let std::collections::btree_map::Entry::Vacant(entry) = study.levels.entry(level) {
                entry.insert(Level::read(&files.read(&map_file(folder, level))?)?);
            }
            match Recording::read(files, level, player, &paths) {
                Ok(recording) => study.recordings.push(recording),
                Err(error) => study.damaged.extend_from_slice(error.diagnostics()),
            }
        }
        Ok(study)
    }
}
