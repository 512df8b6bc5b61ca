//! `legend.toml`: the files of a tile space, and what each character of its maps stands for.

use super::template::{Template, declare_object};
use indexmap::IndexMap;
use questlab_pddl::{Diagnostic, Error, Model, Source};
use serde::Deserialize;
use toml::Spanned;

const FORMAT: u32 = 1;
/// A map keeps a byte for each tile.
const MAX_KINDS: usize = 256;
/// Each direction by its step across and down.
pub(super) const DIRECTIONS: [(&str, [isize; 2]); 4] = [
    ("north", [0, -1]),
    ("west", [-1, 0]),
    ("east", [1, 0]),
    ("south", [0, 1]),
];

type Texts = Vec<Spanned<String>>;

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct IndexText {
    #[serde(rename = "format")]
    _format: Option<u32>,
    domain: Option<String>,
    problem: Option<String>,
    personas: Option<String>,
    map: Option<String>,
    /// The type of the tiles. The default is `tile`.
    #[serde(rename = "type")]
    #[schemars(with = "Option<String>")]
    ty: Option<Spanned<String>>,
    /// The character of an empty tile. The default is `.`.
    #[schemars(with = "Option<char>")]
    floor: Option<Spanned<char>>,
    /// The fact that says where the player is, for drawing routes.
    #[schemars(with = "Option<String>")]
    player: Option<Spanned<String>>,
    /// The facts for each tile and its neighbour: under `any`, `north`, `west`, `east` or `south`.
    #[serde(default)]
    #[schemars(with = "IndexMap<String, Vec<String>>")]
    neighbours: IndexMap<Spanned<String>, Texts>,
    #[schemars(with = "IndexMap<String, KindText>")]
    legend: IndexMap<Spanned<String>, KindText>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct KindText {
    name: Option<String>,
    /// A solid tile is no object, and nobody's neighbour.
    #[serde(default)]
    solid: bool,
    /// Further objects, such as `orc-{tile} - monster`.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    objects: Texts,
    /// Facts and values, such as `(monster {tile})` and `(= (damage {tile}) 2)`.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    facts: Texts,
    /// The fewest and the most that edits may leave. Without it they leave this kind alone.
    #[schemars(with = "Option<[usize; 2]>")]
    count: Option<Spanned<[usize; 2]>>,
    /// Such as `#d95f02`.
    #[schemars(with = "Option<String>")]
    colour: Option<Spanned<String>>,
}

/// What one character of a map stands for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TileKind {
    /// The character.
    pub character: char,
    /// What pictures call it.
    pub name: String,
    /// Whether it is left out of the world, as a wall is.
    pub is_solid: bool,
    /// The fewest and the most that edits may leave, if they may touch it.
    pub count: Option<[usize; 2]>,
    /// As `#rrggbb`.
    pub colour: Option<String>,
    pub(super) objects: Vec<String>,
    pub(super) facts: Vec<Template>,
}

#[derive(Clone, Debug)]
pub(super) struct Legend {
    pub(super) ty: String,
    pub(super) kinds: Vec<TileKind>,
    pub(super) floor: usize,
    pub(super) player: Option<Template>,
    /// For each of [`DIRECTIONS`].
    pub(super) neighbours: [Vec<Template>; 4],
}

impl IndexText {
    pub(super) fn read(source: &Source) -> Result<Self, Error> {
        source.parse_toml(FORMAT)
    }

    /// Of the domain, the problem, the personas and the map.
    pub(super) fn files(&self) -> [&str; 4] {
        let defaults = [
            (&self.domain, "domain.pddl"),
            (&self.problem, "problem.pddl"),
            (&self.personas, "personas.toml"),
            (&self.map, "map.txt"),
        ];
        defaults.map(|(own, default)| own.as_deref().unwrap_or(default))
    }
}

struct Checker<'c> {
    source: &'c Source,
    /// The base, with two tiles and their objects, on which each template is tried.
    probe: Model,
    errors: Vec<Diagnostic>,
}

impl Checker<'_> {
    fn fault<T>(&mut self, value: &Spanned<T>, fault: Diagnostic) {
        self.errors.push(fault.at(self.source.locate(value.span())));
    }

    fn require<T>(&mut self, holds: bool, value: &Spanned<T>, message: &str) {
        if !holds {
            self.fault(value, Diagnostic::error(message));
        }
    }

    fn accept<T, U>(&mut self, value: &Spanned<T>, result: Result<U, Error>) -> Option<U> {
        result
            .map_err(|error| self.fault(value, error.diagnostics()[0].clone()))
            .ok()
    }

    fn templates(&mut self, texts: &[Spanned<String>], has_neighbour: bool) -> Vec<Template> {
        let mut read = |text: &Spanned<String>| {
            let template = Template::read(text.get_ref(), &mut self.probe, has_neighbour);
            self.accept(text, template)
        };
        texts.iter().filter_map(&mut read).collect()
    }

    fn kind(&mut self, key: &Spanned<String>, text: &KindText, is_floor: bool) -> TileKind {
        let character = key.get_ref().chars().next().unwrap_or(' ');
        let is_free = !character.is_whitespace() && !",;\"".contains(character);
        self.require(
            key.get_ref().chars().count() == 1 && is_free,
            key,
            "a tile is one character, and no space, comma, semicolon or double quote",
        );
        self.require(
            !text.solid || text.facts.is_empty() && text.objects.is_empty(),
            key,
            "a solid tile is not in the world, and so has no facts or objects",
        );
        if let Some(count) = &text.count {
            self.require(
                count.get_ref()[0] <= count.get_ref()[1],
                count,
                "`count` gives the fewest first, and then the most",
            );
            self.require(
                !is_floor,
                count,
                "the floor is what the other kinds leave, and so has no `count`",
            );
        }
        if let Some(colour) = &text.colour {
            let is_hex = colour
                .get_ref()
                .strip_prefix('#')
                .is_some_and(|it| it.len() == 6 && it.chars().all(|c| c.is_ascii_hexdigit()));
            self.require(is_hex, colour, "a colour is written as `#rrggbb`");
        }
        let before = self.probe.objects.len();
        for object in &text.objects {
            let declared = declare_object(&mut self.probe, object.get_ref(), Template::PROBES[0]);
            self.accept(object, declared);
        }
        let facts = self.templates(&text.facts, false);
        self.probe.objects.truncate(before);
        TileKind {
            character,
            name: text.name.clone().unwrap_or_else(|| character.to_string()),
            is_solid: text.solid,
            count: text.count.as_ref().map(|count| *count.get_ref()),
            colour: text.colour.as_ref().map(|colour| colour.get_ref().clone()),
            objects: text
                .objects
                .iter()
                .map(|object| object.get_ref().clone())
                .collect(),
            facts,
        }
    }
}

impl Legend {
    /// Checks every fact against the domain.
    pub(super) fn new(text: &IndexText, source: &Source, base: &Model) -> Result<Self, Error> {
        let ty = text.ty.clone().unwrap_or_else(|| {
            Spanned::new(
                0..0,
                if base.types.len() > 1 {
                    "tile"
                } else {
                    "object"
                }
                .into(),
            )
        });
        let mut checker = Checker {
            source,
            probe: base.clone(),
            errors: Vec::new(),
        };
        for name in Template::PROBES {
            let declared = checker.probe.ensure_object(name, ty.get_ref());
            checker.accept(&ty, declared).ok_or_else(|| {
                checker.errors[0]
                    .clone()
                    .with_help("`type` names the type of the tiles")
            })?;
        }
        let floor = text
            .floor
            .clone()
            .unwrap_or_else(|| Spanned::new(0..0, '.'));
        let kind = |(key, own): (&Spanned<String>, _)| {
            checker.kind(key, own, key.get_ref().starts_with(*floor.get_ref()))
        };
        let kinds: Vec<_> = text.legend.iter().map(kind).collect();
        let position = kinds
            .iter()
            .position(|kind| kind.character == *floor.get_ref() && !kind.is_solid);
        checker.require(
            position.is_some(),
            &floor,
            &format!("the legend needs an entry for the floor, `{floor}`, that is not solid"),
        );
        checker.require(
            kinds.len() <= MAX_KINDS,
            &floor,
            &format!("a legend has at most {MAX_KINDS} entries"),
        );
        let mut neighbours = [const { Vec::new() }; 4];
        for (key, texts) in &text.neighbours {
            let templates = checker.templates(texts, true);
            let wanted =
                |&side: &usize| [DIRECTIONS[side].0, "any"].contains(&key.get_ref().as_str());
            checker.require(
                (0..4).any(|side| wanted(&side)),
                key,
                "neighbours lie `north`, `west`, `east` or `south`, or in `any` direction",
            );
            for side in (0..4).filter(wanted) {
                neighbours[side].extend(templates.iter().cloned());
            }
        }
        let player = checker.templates(text.player.as_slice(), false).pop();
        Error::check(checker.errors)?;
        Ok(Self {
            ty: ty.into_inner(),
            kinds,
            floor: position.unwrap_or_default(),
            player,
            neighbours,
        })
    }
}
