//! The space and the personas that a manifest names.

use super::settings::AarManifest;
use crate::stats::CUMULATIVE;
use crate::traces::Agents;
use questlab_domains::{
    Breeding, Design, Levels, Space, TileSpace, WorldSpace, file_or_bundled_in, platformer, zelda,
};
use questlab_pddl::{Diagnostic, Error, Files, Source};
use questlab_personas::{PersonaId, Personas};

/// The games whose levels are spaces.
pub(super) const GAMES: [&str; 2] = ["zelda", "platformer"];

/// Each kind of space that a manifest can name.
pub(super) enum AnySpace {
    Fragments(Box<Space>),
    Tiles(Box<TileSpace>),
    Zelda(Levels<zelda::Level>),
    Platformer(Levels<platformer::Map>),
}

/// A manifest with its space loaded and its personas found.
pub(super) struct Study {
    pub(super) settings: AarManifest,
    pub(super) space: AnySpace,
    pub(super) fitness_personas: Vec<PersonaId>,
    pub(super) agreement_personas: Vec<PersonaId>,
    /// Those of `evolution.agents`.
    pub(super) agents: Option<Agents>,
}

pub(super) fn read_level<D: Design>(files: &dyn Files, path: &str) -> Result<D, Error> {
    D::read(&file_or_bundled_in(files, path.as_ref(), D::BUNDLED)?)
}

fn levels<D: Design>(
    settings: &AarManifest,
    files: &dyn Files,
    personas: Option<&Source>,
) -> Result<Levels<D>, Error> {
    let start = settings
        .start
        .as_ref()
        .map(|path| read_level(files, path))
        .transpose()?;
    let mut levels = Levels::new(start, personas)?;
    levels.crossover_probability = settings.evolution.crossover_probability;
    levels.mutations = settings.evolution.mutations;
    Ok(levels)
}

fn tiles(
    settings: &AarManifest,
    files: &dyn Files,
    personas: Option<&Source>,
) -> Result<TileSpace, Error> {
    let mut space = TileSpace::open_in(files, settings.space.as_ref())?;
    if let Some(source) = personas {
        space = space.with_personas(source)?;
    }
    if let Some(path) = &settings.start {
        let start = space.open_map(files, path.as_ref())?;
        space = space
            .starting_from(start)
            .map_err(|fault| fault.in_file(path))?;
    }
    space.crossover_probability = settings.evolution.crossover_probability;
    space.mutations = settings.evolution.mutations;
    Ok(space)
}

impl AnySpace {
    fn open(settings: &AarManifest, files: &dyn Files) -> Result<Self, Error> {
        let personas = settings
            .personas
            .as_ref()
            .map(|path| files.read(path.as_ref()))
            .transpose()?;
        Ok(match &*settings.space {
            "zelda" => Self::Zelda(levels(settings, files, personas.as_ref())?),
            "platformer" => Self::Platformer(levels(settings, files, personas.as_ref())?),
            path if TileSpace::is_at(files, path.as_ref()) => {
                Self::Tiles(Box::new(tiles(settings, files, personas.as_ref())?))
            }
            path => {
                let space = Space::open_in(files, path.as_ref())?;
                Self::Fragments(Box::new(match &personas {
                    Some(source) => space.with_personas(source)?,
                    None => space,
                }))
            }
        })
    }

    pub(super) fn warnings(&self) -> Vec<Diagnostic> {
        match self {
            Self::Fragments(space) => space.warnings().cloned().collect(),
            Self::Tiles(space) => space.warnings().to_vec(),
            Self::Zelda(levels) => Vec::from_iter(levels.warning()),
            Self::Platformer(levels) => Vec::from_iter(levels.warning()),
        }
    }

    pub(super) fn personas(&self) -> &Personas {
        match self {
            Self::Fragments(space) => space.personas(),
            Self::Tiles(space) => space.personas(),
            Self::Zelda(levels) => levels.personas(),
            Self::Platformer(levels) => levels.personas(),
        }
    }

    pub(super) fn fragments(&self) -> Option<&Space> {
        match self {
            Self::Fragments(space) => Some(space),
            _ => None,
        }
    }
}

/// Refuses the settings that the space cannot use.
fn check_fit(settings: &AarManifest, files: &dyn Files) -> Result<(), Diagnostic> {
    let AarManifest {
        space,
        start,
        evolution,
        ..
    } = settings;
    let message = if start.is_some()
        && !GAMES.contains(&space.as_str())
        && !TileSpace::is_at(files, space.as_ref())
    {
        "`start` is a level, and so needs the space `zelda` or `platformer`, or a tile space"
    } else if evolution.mix.frustration > 0.0 && space != "platformer" {
        "`evolution.mix.frustration` needs the space `platformer`"
    } else if evolution.mix.win_rate > 0.0 && space != "zelda" {
        "`evolution.mix.win_rate` needs the space `zelda`"
    } else if (evolution.mix.win_rate > 0.0) != evolution.agents.is_some() {
        "`evolution.mix.win_rate` and `evolution.agents` need each other. `run persona-agents` writes such agents"
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(message))
}

impl Study {
    pub(super) fn new(mut settings: AarManifest, files: &dyn Files) -> Result<Self, Error> {
        check_fit(&settings, files)?;
        let space = AnySpace::open(&settings, files)?;
        let resolve = |names: &mut Vec<String>, default: Option<&[String]>| {
            if names.is_empty() {
                *names = default.unwrap_or_default().to_vec();
            }
            let chosen = space.personas().select(names)?;
            if names.is_empty() {
                names.extend(
                    chosen
                        .iter()
                        .map(|&persona| space.personas().name(persona).to_owned()),
                );
            }
            Ok::<_, Error>(chosen)
        };
        let fitness_personas = resolve(
            &mut settings.evolution.personas,
            space.fragments().map(Space::fitness_personas),
        )?;
        let agreement_personas = resolve(
            &mut settings.agreement.personas,
            space.fragments().map(Space::agreement_personas),
        )?;
        if agreement_personas.len() < 2
            || settings
                .agreement
                .personas
                .iter()
                .any(|name| name == CUMULATIVE)
        {
            let message =
                format!("`agreement.personas` needs two or more, and none named `{CUMULATIVE}`");
            return Err(Diagnostic::error(message).into());
        }
        settings.evolution.fill_weights()?;
        let read_agents = |path: &String| Agents::read(&files.read(path.as_ref())?);
        let agents = settings
            .evolution
            .agents
            .as_ref()
            .map(read_agents)
            .transpose()?;
        Ok(Self {
            settings,
            space,
            fitness_personas,
            agreement_personas,
            agents,
        })
    }

    pub(super) fn breeding<'s>(&self, space: &'s Space) -> Breeding<'s> {
        let mut breeding = Breeding::new(space);
        let settings = &self.settings.evolution;
        breeding.gene_probability = settings.gene_probability;
        breeding.crossover_probability = settings.crossover_probability;
        breeding.mutations = settings.mutations;
        breeding
    }
}
