//! Both games as a screen shows them. A play is its *keys*, one letter for each tick.
//!
//! The engines are deterministic and fast, so a frame is made by playing all the keys from the start.

use crate::affect::log_table;
use questlab_domains::platformer::{self, Input, Map, Network, Profile};
use questlab_domains::zelda::{self, Command, ZeldaOutcome};
use questlab_domains::{Design, Levels, WorldSpace};
use questlab_pddl::{Cancellation, Diagnostic, Error, Model, PlanText, ReadOptions, Source};
use questlab_personas::affect::{Hurdles, Outlook};
use questlab_personas::{Engine, EngineConfig, Personas, World};
use questlab_search::Seed;
use questlab_task::GroundOptions;
use serde::Serialize;

/// The plays behind a forecast, and the LOT-R score of their player.
const PLAYS: u32 = 300;
const LOT_R: u8 = 12;
/// A challenge that is failed less often than this is no trouble.
const LEAST_CHANCE: f64 = 0.005;

/// A level of either game.
pub enum Board {
    /// Of the Zelda-like game, with its text. A level itself forgets the floor around it.
    Zelda(zelda::Level, String),
    /// Of the platformer.
    Platformer(Map),
}

/// Something to draw, in pixels from the map's corner.
#[derive(Serialize)]
pub struct Sprite {
    kind: &'static str,
    corner: [i32; 2],
    size: [i32; 2],
}

/// How a game stands. The player is the last sprite.
#[derive(Serialize)]
pub struct Frame {
    sprites: Vec<Sprite>,
    facing: [i8; 2],
    ticks: usize,
    outcome: ZeldaOutcome,
    counts: Vec<(&'static str, i64)>,
}

/// A tile at which players come to grief.
#[derive(Serialize)]
pub struct Trouble {
    /// Its column and row, from 0.
    pub tile: [i32; 2],
    /// How bad it is: the share who die there, or its frustrating failures in a play.
    pub weight: f64,
    /// What happens there.
    pub words: String,
}

/// From `a`, by the position of the direction among the nine, twice, and one more with the sword or the jump.
fn key(command: Command) -> char {
    char::from(b'a' + command.symbol())
}

/// The keys of these commands.
pub fn keys_of(commands: &[Command]) -> String {
    // A key has at most one swing, and a person's trace may have several in a tick.
    commands
        .iter()
        .flat_map(|&it| {
            std::iter::repeat_n('+', usize::from(it.attacks.saturating_sub(1))).chain([key(it)])
        })
        .collect()
}

fn commands(keys: &str) -> Vec<Command> {
    let mut commands = Vec::new();
    let mut further = 0_u8;
    for key in keys.bytes() {
        if let b'a'..=b'r' = key {
            let place = (key - b'a') as i8 / 2;
            let acts = (key - b'a') % 2;
            commands.push(Command {
                direction: [place % 3 - 1, place / 3 - 1],
                attacks: acts.saturating_add(further),
            });
        }
        further = if key == b'+' {
            further.saturating_add(1)
        } else {
            0
        };
    }
    commands
}

fn inputs(keys: &str) -> Vec<Input> {
    commands(keys)
        .iter()
        .map(|it| Input {
            direction: it.direction[0],
            jump: it.attacks > 0,
        })
        .collect()
}

/// The column and row of the start in a level's text.
fn start_of(text: &str) -> [i32; 2] {
    let found = text
        .lines()
        .enumerate()
        .find_map(|(row, line)| Some([line.find('p')?, row]));
    found.unwrap_or_default().map(|at| at as i32)
}

fn zelda_frame(level: &zelda::Level, text: &str, keys: &str) -> Frame {
    let game = zelda::ZeldaGame::replay(level, &commands(keys)).1;
    let start = start_of(text);
    let sprite = |kind, corner: [i32; 2], size| Sprite {
        kind,
        corner: [0, 1].map(|axis| corner[axis] + zelda::TILE * start[axis]),
        size,
    };
    let things = game.things().map(|(kind, corner, size)| {
        sprite(
            ["goal", "ghost", "coin", "health"][kind as usize],
            corner,
            size,
        )
    });
    let swords = game
        .swords()
        .map(|(corner, size)| sprite("sword", corner, size));
    Frame {
        sprites: things
            .chain(swords)
            .chain([sprite("player", game.position, [30, 30])])
            .collect(),
        facing: game.facing(),
        ticks: game.commands.len(),
        outcome: game.outcome,
        counts: vec![
            ("health", game.hp.max(0).into()),
            ("coins", game.coins.into()),
            ("kills", game.kills.into()),
        ],
    }
}

fn platformer_frame(map: &Map, keys: &str) -> Frame {
    let inputs = inputs(keys);
    let mut game = platformer::PlatformerGame::new(map);
    for &input in &inputs {
        game.tick(input);
    }
    let standing = |kind, [x, y]: [i32; 2], size: [i32; 2]| Sprite {
        kind,
        corner: [x - size[0] / 2, y - size[1]],
        size,
    };
    let coins = map
        .grid()
        .cells_of(platformer::Tile::Coin)
        .filter(|cell| !game.taken().contains(cell));
    let coins = coins.map(|cell| Sprite {
        kind: "coin",
        corner: cell.map(|at| at * platformer::TILE + 4),
        size: [16, 16],
    });
    let enemies = game.enemies().map(|feet| standing("enemy", feet, [16, 8]));
    Frame {
        sprites: coins
            .chain(enemies)
            .chain([standing("player", game.position(), [18, 14])])
            .collect(),
        facing: [
            inputs
                .iter()
                .map(|it| it.direction)
                .rfind(|&it| it != 0)
                .unwrap_or(1),
            0,
        ],
        ticks: game.ticks as usize,
        outcome: if game.is_won {
            ZeldaOutcome::Win
        } else {
            ZeldaOutcome::Unfinished
        },
        counts: vec![
            ("coins", game.coins().into()),
            ("deaths", game.deaths.into()),
        ],
    }
}

fn plan_of(
    files: [(&str, String); 3],
    persona: &str,
    cancellation: &Cancellation,
) -> Result<PlanText, Error> {
    let [domain, problem, personas] = files.map(|(name, text)| Source::new(name, text));
    let mut model = Model::read(&domain, &problem, &ReadOptions::default())?;
    let personas = Personas::read(&personas, &mut model)?;
    let mut ground = GroundOptions::default();
    ground.cancellation = cancellation.clone();
    let world = World::within(&model, &personas, ground)?;
    let mut engine = EngineConfig::new(Engine::Guided);
    engine.cancellation = cancellation.clone();
    let play = world.play(
        personas.select(&[persona.into()])?[0],
        &engine,
        Seed::new(1),
    )?;
    Ok(world.task().plan_text(&play.plan))
}

fn personas_of<D: Design>() -> Result<Vec<String>, Error> {
    let levels = Levels::<D>::new(None, None)?;
    let personas = levels.personas();
    Ok(personas
        .select(&[])?
        .into_iter()
        .map(|one| personas.name(one).into())
        .collect())
}

impl Board {
    /// Reads a level of the Zelda-like game.
    pub fn zelda(source: &Source) -> Result<Self, Error> {
        Ok(Self::Zelda(
            zelda::Level::read(source)?,
            zelda::Level::drawing(source)?,
        ))
    }

    /// Its file, with rows of one length.
    pub fn text(&self) -> String {
        match self {
            Self::Zelda(_, text) => text.clone(),
            Self::Platformer(map) => map.grid().text(),
        }
    }

    /// The names of its game's personas.
    pub fn personas(&self) -> Result<Vec<String>, Error> {
        match self {
            Self::Zelda(..) => personas_of::<zelda::Level>(),
            Self::Platformer(_) => personas_of::<Map>(),
        }
    }

    /// The game after these keys.
    pub fn frame(&self, keys: &str) -> Frame {
        match self {
            Self::Zelda(level, text) => zelda_frame(level, text, keys),
            Self::Platformer(map) => platformer_frame(map, keys),
        }
    }

    /// The keys with which a persona plays it.
    pub fn keys_for(&self, persona: &str, cancellation: &Cancellation) -> Result<String, Error> {
        match self {
            Self::Zelda(level, _) => Ok(keys_of(
                &level
                    .play_plan(&plan_of(level.world_files(), persona, cancellation)?)?
                    .commands,
            )),
            Self::Platformer(map) => {
                let network = map.network_unless(cancellation)?;
                let play =
                    network.play_plan(&plan_of(network.world_files(), persona, cancellation)?)?;
                Ok(play
                    .inputs
                    .iter()
                    .map(|it| {
                        key(Command {
                            direction: [it.direction, 0],
                            attacks: it.jump.into(),
                        })
                    })
                    .collect())
            }
        }
    }

    /// A person's play as the files that the commands read: a study's traces, or `log.csv`.
    pub fn files_of(&self, keys: &str) -> Result<Vec<(String, String)>, Error> {
        match self {
            Self::Zelda(level, _) => Ok(level.study_files(&commands(keys)).into()),
            Self::Platformer(map) => {
                let log = map
                    .network()
                    .challenges(Profile::Casual.noise())?
                    .log_of(map, &inputs(keys));
                if log.is_empty() {
                    return Err(Diagnostic::error(
                        "this level has no challenge, so there is nothing to log",
                    )
                    .into());
                }
                Ok(vec![
                    ("log.csv".into(), log_table(&log).csv()),
                    ("level.txt".into(), self.text()),
                ])
            }
        }
    }
}

/// A tile of a Zelda level's text, from its offset to the start.
pub fn tile_of(text: &str, [x, y]: [i32; 2]) -> [i32; 2] {
    let [column, row] = start_of(text);
    [column + x, row + y]
}

/// The share of casual players who give up on a map, and its challenges. An error says where it cannot be won.
pub fn troubles(network: &Network<'_>) -> Result<(f64, Vec<Trouble>), Error> {
    let route = network.challenges(Profile::Casual.noise())?;
    let forecast =
        Profile::Casual
            .player(Outlook::new(LOT_R)?)
            .play_often(&route, PLAYS, Seed::new(1));
    let trouble = |position: usize| {
        let weight = forecast.parts[position].frustration();
        let words = format!(
            "{}: {weight:.2} frustrating failures a play, and {:.0}% of attempts fail",
            route.hurdles()[position].kind,
            100.0 * route.chance_of_failing(position),
        );
        Trouble {
            tile: route.take_off(position),
            weight,
            words,
        }
    };
    Ok((
        forecast.quit(),
        (0..route.hurdles().len())
            .filter(|&at| route.chance_of_failing(at) >= LEAST_CHANCE)
            .map(trouble)
            .collect(),
    ))
}

#[test]
fn keys_keep_every_command() {
    let all = (0..27).map(|n| Command {
        direction: [n % 3 - 1, n / 3 % 3 - 1],
        attacks: n as u8 / 9,
    });
    let all: Vec<_> = all.collect();
    assert_eq!(commands(&keys_of(&all)), all);
}
