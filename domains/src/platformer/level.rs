//! A level: a course of challenges, checkpoints and pickups, with forks.

use super::TYPES;
use crate::file_or_bundled;
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_personas::affect::Player;
use questlab_search::Seed;
use rand::RngExt;
use serde::Deserialize;
use std::path::Path;
use toml::{Spanned, Value};

const FORMAT: u32 = 1;
const CHALLENGES_PER_CHECKPOINT: usize = 5;
/// The bundled levels, by name.
pub const BUNDLED: &[(&str, &str)] = &[
    ("foothills", include_str!("../../platformer/foothills.toml")),
    ("cliffs", include_str!("../../platformer/cliffs.toml")),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Piece {
    /// A position in [`TYPES`].
    Challenge(u8),
    Checkpoint,
    Pickup,
    Fork(Vec<Vec<Piece>>),
}

/// A level.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Level {
    pub(super) course: Vec<Piece>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct LevelText {
    #[serde(rename = "format")]
    _format: Option<u32>,
    /// Types of challenge, "checkpoint", "pickup", and forks: lists of routes, each a course.
    #[schemars(with = "Vec<PieceText>")]
    course: Vec<Spanned<Value>>,
}

/// A name, or a fork.
#[derive(schemars::JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it exists for its schema")]
enum PieceText {
    Name(String),
    Fork(Vec<Vec<PieceText>>),
}

impl Piece {
    fn read(value: &Value) -> Result<Self, Diagnostic> {
        let route = |route: &Value| {
            route
                .as_array()
                .ok_or_else(|| Diagnostic::error("a fork is a list of routes, each a list"))?
                .iter()
                .map(Self::read)
                .collect()
        };
        match (
            value.as_str().map(str::to_lowercase).as_deref(),
            value.as_array(),
        ) {
            (Some("checkpoint"), _) => Ok(Self::Checkpoint),
            (Some("pickup"), _) => Ok(Self::Pickup),
            (Some(name), _) => TYPES
                .iter()
                .position(|&known| known == name)
                .map(|kind| Self::Challenge(kind as u8))
                .ok_or_else(|| {
                    let unknown = Diagnostic::error(format!("unknown piece `{name}`"))
                        .suggesting(name, TYPES.into_iter().chain(["checkpoint", "pickup"]));
                    unknown.with_help(
                        "the pieces are gap-, spikes- and enemy-1 to 4, checkpoint and pickup",
                    )
                }),
            (_, Some(routes)) if !routes.is_empty() => routes
                .iter()
                .map(route)
                .collect::<Result<_, _>>()
                .map(Self::Fork),
            _ => Err(Diagnostic::error("expected a name, or a list of routes")),
        }
    }

    fn value(&self) -> Value {
        match self {
            Self::Challenge(kind) => TYPES[usize::from(*kind)].into(),
            Self::Checkpoint => "checkpoint".into(),
            Self::Pickup => "pickup".into(),
            Self::Fork(routes) => routes
                .iter()
                .map(|route| route.iter().map(Self::value).collect::<Vec<_>>())
                .collect::<Vec<_>>()
                .into(),
        }
    }
}

/// Adds the challenges of the route that the player believes easiest, and returns its effort.
fn choose(
    course: &[Piece],
    player: &Player,
    chosen: &mut Vec<&'static str>,
) -> Result<f64, Diagnostic> {
    let mut effort = 0.0;
    for piece in course {
        if let Piece::Challenge(kind) = piece {
            chosen.push(TYPES[usize::from(*kind)]);
            effort += player.believed_effort(chosen.last().copied())?;
        } else if let Piece::Fork(routes) = piece {
            let weigh = |route: &Vec<Piece>| {
                let mut challenges = Vec::new();
                choose(route, player, &mut challenges).map(|effort| (effort, challenges))
            };
            let routes = routes.iter().map(weigh).collect::<Result<Vec<_>, _>>()?;
            let (least, challenges) = routes
                .into_iter()
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .unwrap_or_default();
            chosen.extend(challenges);
            effort += least;
        }
    }
    Ok(effort)
}

impl Level {
    /// The JSON Schema of a level.
    pub fn schema() -> String {
        format!("{:#}\n", schemars::schema_for!(LevelText).to_value())
    }

    /// Reads a file, or the bundled level of that name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&file_or_bundled(path.as_ref(), BUNDLED)?)
    }

    /// Reads the text of a level.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let text: LevelText = source.parse_toml(FORMAT)?;
        let piece = |value: &Spanned<Value>| {
            Piece::read(value.get_ref()).map_err(|fault| fault.at(source.locate(value.span())))
        };
        Ok(Self {
            course: text.course.iter().map(piece).collect::<Result<_, _>>()?,
        })
    }

    /// A level without forks, from positions in [`TYPES`].
    pub(super) fn straight(kinds: &[u8]) -> Self {
        let stretch = |kinds: &[u8]| {
            kinds
                .iter()
                .copied()
                .map(Piece::Challenge)
                .chain([Piece::Pickup, Piece::Checkpoint])
                .collect::<Vec<_>>()
        };
        Self {
            course: kinds
                .chunks(CHALLENGES_PER_CHECKPOINT)
                .flat_map(stretch)
                .collect(),
        }
    }

    /// A random level with so many challenges on its main route, of which the hardest are rare.
    /// At some of the hard ones, a longer and easier route branches off.
    pub fn generate(challenges: usize, seed: Seed) -> Self {
        let generator = &mut seed.generator();
        let kinds: Vec<_> = (0..challenges)
            .map(|_| {
                4 * generator.random_range(0..3)
                    + [0, 0, 0, 0, 1, 1, 1, 2, 2, 3][generator.random_range(..10_usize)]
            })
            .collect();
        let fork = |piece| match piece {
            Piece::Challenge(kind) if kind % 4 >= 2 && generator.random_bool(0.3) => {
                Piece::Fork(vec![
                    vec![piece],
                    vec![
                        Piece::Challenge(kind - 2),
                        Piece::Challenge(4 * generator.random_range(0..3)),
                    ],
                ])
            }
            piece => piece,
        };
        Self {
            course: Self::straight(&kinds)
                .course
                .into_iter()
                .map(fork)
                .collect(),
        }
    }

    /// The types of the challenges on the route that this player chooses.
    pub fn route(&self, player: &Player) -> Result<Vec<&'static str>, Diagnostic> {
        let mut chosen = Vec::new();
        choose(&self.course, player, &mut chosen).map(|_| chosen)
    }

    /// The text that [`Self::open`] reads.
    pub fn text(&self) -> String {
        let line = |pieces: &[Piece]| {
            format!(
                "  {},\n",
                pieces
                    .iter()
                    .map(|piece| piece.value().to_string())
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        };
        format!(
            "format = {FORMAT}\ncourse = [\n{}]\n",
            self.course
                .split_inclusive(|piece| *piece == Piece::Checkpoint)
                .map(line)
                .collect::<String>()
        )
    }
}
