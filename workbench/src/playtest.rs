//! Personas playing a world.

use crate::table::Table;
use indexmap::IndexMap;
use questlab_pddl::{Diagnostic, Error, ErrorKind};
use questlab_personas::{Ending, Engine, EngineConfig, PersonaId, World};
use questlab_search::planner::Limits;
use questlab_search::{Seed, parallel};
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

/// Who plays, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlaytestRequest {
    /// The personas, in the order of the report.
    pub personas: Vec<PersonaId>,
    /// Their search.
    pub engine: EngineConfig,
    /// The seed of all random choices.
    pub seed: u64,
    /// Whether to list, at each step, every action that loses no utility.
    pub optimal_actions: bool,
}

impl PlaytestRequest {
    /// With the default engine and seed 1.
    pub fn new(personas: Vec<PersonaId>) -> Self {
        Self {
            personas,
            engine: EngineConfig::new(Engine::Guided),
            seed: 1,
            optimal_actions: false,
        }
    }
}

/// One persona's play.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PersonaReport {
    /// The persona.
    pub name: String,
    /// What the play is worth to it.
    pub utility: f64,
    /// Whether it is proved that no play is worth more.
    pub optimal: bool,
    /// What no play exceeds, as far as that is proved.
    pub bound: Option<f64>,
    /// Its steps.
    pub plan: Vec<String>,
    /// Why it stopped.
    pub ending: Ending,
    /// Whether a loop raises its utility until the step limit.
    pub unbounded: bool,
    /// The total of every measure.
    pub measures: IndexMap<String, f64>,
    /// For each step, the actions that lose nothing. Null unless they were asked for and proved.
    pub optimal_actions: Option<Vec<Vec<String>>>,
}

/// How the personas played. As text it is their steps, and then a table.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PlaytestReport {
    /// The search.
    pub engine: Engine,
    /// The seed.
    pub seed: u64,
    /// The plays.
    pub personas: Vec<PersonaReport>,
    /// The proofs that were asked for, and for which the states ran out.
    #[serde(skip)]
    pub shortfalls: Vec<Diagnostic>,
}

fn play(
    world: &World<'_>,
    persona: PersonaId,
    request: &PlaytestRequest,
    limits: &Limits,
) -> Result<PersonaReport, Error> {
    let task = world.task();
    let mut engine = request.engine.clone();
    engine.accepts_unproved = true;
    engine.cancellation = limits.cancellation.clone();
    let play = world.play(persona, &engine, Seed::new(request.seed))?;
    let mut optimal_actions = None;
    if request.optimal_actions {
        match world.optimal_actions(persona, &engine, &play.plan) {
            Ok(sets) => {
                let sets = sets.iter().take(play.plan.len());
                optimal_actions = Some(sets.map(|set| task.operator_names(set)).collect());
            }
            Err(error) if error.kind() == ErrorKind::GaveUp && !limits.is_cancelled() => {}
            Err(error) => return Err(error),
        }
    }
    Ok(PersonaReport {
        name: world.personas().name(persona).to_owned(),
        utility: play.utility,
        optimal: play.is_optimal,
        bound: play.bound,
        plan: task.operator_names(&play.plan),
        ending: play.ending,
        unbounded: play.is_unbounded,
        measures: play.measures,
        optimal_actions,
    })
}

/// Has the personas play on the current rayon pool, and shows each play to `observe` as it ends.
/// Another thread can cancel it through `limits`.
pub fn playtest(
    world: &World<'_>,
    request: &PlaytestRequest,
    limits: &Limits,
    observe: impl Fn(&PersonaReport) + Sync,
) -> Result<PlaytestReport, Error> {
    let report = |&persona| play(world, persona, request, limits).inspect(&observe);
    let personas = parallel::try_map(request.personas.iter(), report)?;
    let engine = request.engine.engine;
    let lacks_proof = |one: &&PersonaReport| {
        engine == Engine::Exact && !one.optimal
            || request.optimal_actions && one.optimal_actions.is_none()
    };
    let shortfalls = personas
        .iter()
        .filter(lacks_proof)
        .map(|one| request.engine.out_of_states(&one.name));
    Ok(PlaytestReport {
        engine,
        seed: request.seed,
        shortfalls: shortfalls.collect(),
        personas,
    })
}

impl PlaytestReport {
    /// What the author of the personas should look at.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.personas
            .iter()
            .filter(|one| one.unbounded)
            .map(|PersonaReport { name, .. }| {
                Diagnostic::warning(format!(
                    "the utility of `{name}` is unbounded: a loop raises it until `max_steps`"
                ))
                .with_help("count the reward at the end, or charge for steps")
            })
    }

    /// One row for each persona.
    pub fn table(&self) -> Table {
        let measures = self
            .personas
            .iter()
            .take(1)
            .flat_map(|one| one.measures.keys().map(String::as_str));
        let columns = ["persona", "utility", "stopped by"]
            .into_iter()
            .chain(measures);
        let mut table = Table::new(columns.chain(["optimum"]));
        for one in &self.personas {
            let optimum = match one.bound {
                _ if one.optimal => "proved".into(),
                Some(bound) => format!("at most {bound}"),
                None => "unknown".into(),
            };
            let head = [
                one.name.clone(),
                one.utility.to_string(),
                one.ending.to_string(),
            ];
            table.push(
                head.into_iter()
                    .chain(one.measures.values().map(f64::to_string))
                    .chain([optimum]),
            );
        }
        table
    }
}

impl fmt::Display for PlaytestReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for one in &self.personas {
            writeln!(f, "{}", one.name)?;
            for (position, step) in one.plan.iter().enumerate() {
                match &one.optimal_actions {
                    Some(sets) => writeln!(f, "  {step} ; optimal: {}", sets[position].join(" "))?,
                    None => writeln!(f, "  {step}")?,
                }
            }
            writeln!(f)?;
        }
        self.table().fmt(f)
    }
}
