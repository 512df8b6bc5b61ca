//! One world: its faults, its plan, steps through it, and its personas.

use super::{Answer, Call, shown};
use questlab_domains::{Space, WorldSpace};
use questlab_pddl::{Diagnostic, Error, Files, Model, PlanText, ReadOptions, Source};
use questlab_personas::{Engine, Personas, World};
use questlab_search::planner::explain;
use questlab_search::{Seed, parallel};
use questlab_workbench::draw::Stage;
use questlab_workbench::{
    CheckRequest, Hint, Phase, PlanRequest, Planner, PlaySession, Subject, TileWorld, WorldMap,
    check, compare,
};
use serde::Deserialize;
use serde_json::json;
use std::path::PathBuf;

/// This keeps the question whether the goal is still in reach to a few seconds.
const DIAGNOSIS_WORK: u64 = 500_000_000;
/// For each persona that is asked whether it would take another's steps.
const DIVERGENCE_STATES: usize = 100_000;

/// Files, or a genome of a space.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Address {
    domain: PathBuf,
    problem: PathBuf,
    personas: Option<PathBuf>,
    /// A persona file that plays in place of the world's own.
    fitted: Option<PathBuf>,
    space: Option<PathBuf>,
    genome: String,
    repair: Repair,
}

/// A change to the start that is tried out, and not saved.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Repair {
    add: Vec<String>,
    remove: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Steps {
    steps: Vec<String>,
    action: String,
    persona: String,
    /// Of the dice.
    seed: u64,
}

pub(super) struct Opened {
    pub(super) model: Model,
    personas: Option<Personas>,
    predicates: Option<[Vec<String>; 2]>,
    /// In place of the predicates, if the domain is a tile space and the problem its map.
    tiles: Option<TileWorld>,
}

/// The fluent and the number of `(= FLUENT NUMBER)`.
fn value_in(statement: &str) -> Option<(&str, f64)> {
    let (fluent, value) = statement
        .strip_prefix("(= ")?
        .strip_suffix(')')?
        .rsplit_once(' ')?;
    Some((fluent, value.parse().ok()?))
}

impl Repair {
    fn apply(&self, model: &mut Model) -> Result<(), Error> {
        for fact in self
            .remove
            .iter()
            .filter(|statement| value_in(statement).is_none())
        {
            model.set_fact(fact, false)?;
        }
        self.add
            .iter()
            .try_for_each(|statement| match value_in(statement) {
                Some((fluent, value)) => model.set_value(fluent, value),
                None => model.set_fact(statement, true),
            })
    }
}

impl Call<'_> {
    /// A fault in the personas does not keep the world from being shown without them.
    pub(super) fn open(&self, with_personas: bool) -> Result<Opened, Error> {
        let address: Address = self.read()?;
        if let Some(tiles) = self
            .tile_world()
            .transpose()
            .filter(|_| address.space.is_none())
        {
            let tiles = tiles?;
            return Ok(Opened {
                model: tiles.model().clone(),
                personas: Some(tiles.space().personas().clone()),
                predicates: None,
                tiles: Some(tiles),
            });
        }
        let mut opened = if let Some(space) = &address.space {
            let space = Space::open_in(self.folder, space)?;
            let model = space.compose(&space.parse_genome(&address.genome)?)?;
            Opened {
                predicates: space.map_predicates(&model),
                personas: Some(space.personas().clone()),
                model,
                tiles: None,
            }
        } else {
            let [domain, problem] =
                [&address.domain, &address.problem].map(|path| self.folder.read(path));
            let mut model = Model::read(&domain?, &problem?, &ReadOptions::default())?;
            let file = address.personas.filter(|_| with_personas);
            let personas = file.map(|path| Personas::read(&self.folder.read(&path)?, &mut model));
            Opened {
                personas: personas.transpose()?,
                model,
                predicates: None,
                tiles: None,
            }
        };
        address.repair.apply(&mut opened.model)?;
        opened.predicates = opened.predicates.or_else(|| WorldMap::guess(&opened.model));
        Ok(opened)
    }

    pub(super) fn lints(&self) -> Answer {
        let address: Address = self.read()?;
        if address.space.is_some() {
            return Ok(shown(self.open(false)?.model.warnings()));
        }
        let mut request = CheckRequest::new(Subject::Task(address.domain, Some(address.problem)));
        request.personas = address.personas;
        request.up_to = Phase::Lints;
        Ok(shown(
            &check(&request, self.folder, self.limits, |_| {}).diagnostics,
        ))
    }

    pub(super) fn plan(&self) -> Answer {
        let mut request = PlanRequest::default();
        request.ground = self.ground();
        let model = self.open(false)?.model;
        request.wants_partial_order = model.is_story();
        let report = Planner::new(&model, request)?.run(&self.search_limits(), |_| {})?;
        let mut answer = json!(report);
        answer["picture"] = json!(report.picture());
        answer["is_story"] = json!(model.is_story());
        Ok(answer)
    }

    /// Whether the goal can still be reached after some steps, and if not, why.
    pub(super) fn diagnosis(&self) -> Answer {
        let session = self.session()?;
        let mut limits = self.search_limits();
        limits.max_work = Some(DIAGNOSIS_WORK);
        let hint = session.hint(&limits)?;
        // The state alone does not say how the constraints stand.
        let explanation = (hint == Hint::Unreachable && !session.now().has_constraints())
            .then(|| explain(session.now(), &self.ground().with_chance()))
            .transpose()?;
        Ok(json!({ "hint": hint, "explanation": explanation }))
    }

    pub(super) fn follow(&self) -> Answer {
        let Opened {
            model,
            predicates,
            tiles,
            ..
        } = self.open(false)?;
        let steps = self.read::<Steps>()?.steps;
        let stage = Stage::new(&model, predicates, &self.ground())?;
        let mut replay = stage.replay(vec![stage.track("Steps", &steps)]);
        if let Some(mut tiles) = tiles {
            // After an edit of the map the steps may no longer fit, and then it is drawn bare.
            _ = tiles.add_route(
                "Steps",
                &PlanText::read(&Source::new("steps", steps.join("\n")))?,
            );
            replay.picture = Some(tiles.svg());
        }
        Ok(json!(replay))
    }

    pub(super) fn session(&self) -> Result<PlaySession, Error> {
        let Steps { steps, seed, .. } = self.read()?;
        let mut session = PlaySession::new(self.open(false)?.model, self.ground())?.with_seed(seed);
        session.take(&steps.join("\n"))?;
        Ok(session)
    }

    pub(super) fn standing(&self) -> Answer {
        let session = self.session()?;
        Ok(
            json!({ "facts": session.state(), "choices": session.outcomes(), "is_goal": session.report().goal_reached }),
        )
    }

    pub(super) fn why_not(&self) -> Answer {
        let action = self.read::<Steps>()?.action;
        Ok(json!(self.session()?.why_not(&format!(
            "({})",
            action.trim().trim_matches(['(', ')'])
        ))?))
    }

    pub(super) fn in_world(
        &self,
        work: impl FnOnce(&Opened, Option<TileWorld>, &World<'_>) -> Answer,
    ) -> Answer {
        let mut opened = self.open(true)?;
        if let Some(path) = self.read::<Address>()?.fitted {
            opened.personas = Some(Personas::read(
                &self.folder.read(&path)?,
                &mut opened.model,
            )?);
        }
        let tiles = opened.tiles.take();
        let lack = || {
            Diagnostic::error("this world has no personas")
                .with_help("the tab Personas can write a first personas.toml")
        };
        work(
            &opened,
            tiles,
            &World::within(
                &opened.model,
                opened.personas.as_ref().ok_or_else(lack)?,
                self.ground(),
            )?,
        )
    }

    pub(super) fn personas(&self) -> Answer {
        self.in_world(|opened, tiles, world| {
            let all = world.personas().select(&[])?;
            let engine = self.engine(Engine::Guided);
            let plays = parallel::try_map(all.iter(), |&persona| {
                world.play(persona, &engine, Seed::new(1))
            })?;
            let mut replay = Stage::new(&opened.model, opened.predicates.clone(), &self.ground())?
                .of_personas(world, &all, &plays)?;
            if let Some(mut tiles) = tiles {
                for (&persona, play) in all.iter().zip(&plays) {
                    tiles.add_play(world, persona, play);
                }
                replay.picture = Some(tiles.svg());
            }
            Ok(json!(replay))
        })
    }

    /// For each other persona, the steps of one's play that would lose it utility, each with what it
    /// would do there. Null where that could not be proved.
    pub(super) fn divergences(&self) -> Answer {
        let reference = self.read::<Steps>()?.persona;
        self.in_world(|_, _, world| {
            let own = world.personas().select(&[reference])?[0];
            let plan = world
                .play(own, &self.engine(Engine::Guided), Seed::new(1))?
                .plan;
            let mut exact = self.engine(Engine::Exact);
            exact.max_states = DIVERGENCE_STATES;
            let others = world
                .personas()
                .select(&[])?
                .into_iter()
                .filter(|&other| other != own);
            Ok(json!(parallel::try_map(others, |other| compare(
                world, other, &exact, &plan
            ))?))
        })
    }
}
