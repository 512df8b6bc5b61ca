//! Personas playing a world.

use crate::table::{Table, fixed};
use indexmap::IndexMap;
use questlab_pddl::{Diagnostic, Error, ErrorKind};
use questlab_personas::{CharacterStep, Ending, Engine, EngineConfig, PersonaId, World};
use questlab_search::expected::Forecast;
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
    /// Under chance, the share of its plays at whose end the problem's goal holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub win_rate: Option<f64>,
    /// Under chance, how its utility varies. `utility` and `measures` are then expected values, and `plan` is one play.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spread: Option<Spread>,
    /// In a world with characters, their steps after each of the plan's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub acts: Vec<Vec<CharacterStep>>,
    /// For each step, the actions that lose nothing. Null unless they were asked for and proved.
    pub optimal_actions: Option<Vec<Vec<String>>>,
}

/// How a persona's utility varies from play to play.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Spread {
    /// The standard deviation.
    pub deviation: f64,
    /// The worst play's.
    pub lowest: f64,
    /// The best play's.
    pub highest: f64,
    /// The lower end of the expected utility's 95% interval. It is that utility where that is exact.
    pub ci_lower: f64,
    /// The upper end.
    pub ci_upper: f64,
    /// The plays that were drawn for these figures. Null if they are exact.
    pub plays: Option<usize>,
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
                optimal_actions = Some(
                    sets.map(|set| set.iter().map(|&op| task.choice(op).to_string()).collect())
                        .collect(),
                );
            }
            Err(error) if error.kind() == ErrorKind::GaveUp && !limits.is_cancelled() => {}
            Err(error) => return Err(error),
        }
    }
    let spread = |it: &Forecast| Spread {
        deviation: it.deviation,
        lowest: it.range[0],
        highest: it.range[1],
        ci_lower: it.utility.lower,
        ci_upper: it.utility.upper,
        plays: it.plays,
    };
    let acts: Vec<_> = play
        .plan
        .iter()
        .map(|&op| world.acts_after(op).to_vec())
        .collect();
    Ok(PersonaReport {
        acts: if acts.iter().all(Vec::is_empty) {
            Vec::new()
        } else {
            acts
        },
        win_rate: play.forecast.as_ref().map(|it| it.win_rate),
        spread: play.forecast.as_ref().map(spread),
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
        let has_chance = self.personas.iter().any(|one| one.spread.is_some());
        let columns: &[_] = if has_chance {
            &[
                "persona",
                "expected utility",
                "deviation",
                "range",
                "win rate",
            ]
        } else {
            &["persona", "utility", "stopped by"]
        };
        let columns = columns.iter().copied().chain(measures);
        let number = |value: f64| {
            if has_chance {
                fixed(value, 3)
            } else {
                value.to_string()
            }
        };
        let mut table = Table::new(columns.chain(["optimum"]));
        for one in &self.personas {
            let optimum = match one.bound {
                _ if one.optimal => "proved".into(),
                Some(bound) => format!("at most {bound}"),
                None => "unknown".into(),
            };
            let mut head = vec![one.name.clone(), number(one.utility)];
            match one.spread {
                Some(Spread {
                    deviation,
                    lowest,
                    highest,
                    ci_lower,
                    ci_upper,
                    ..
                }) => {
                    if ci_lower < ci_upper {
                        head[1] += &format!(" ({} to {})", number(ci_lower), number(ci_upper));
                    }
                    head.extend([
                        number(deviation),
                        format!("{} to {}", number(lowest), number(highest)),
                        fixed(one.win_rate, 5),
                    ]);
                }
                None => head.push(one.ending.to_string()),
            }
            table.push(
                head.into_iter()
                    .chain(one.measures.values().copied().map(number))
                    .chain([optimum]),
            );
        }
        table
    }
}

impl fmt::Display for PlaytestReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for one in &self.personas {
            writeln!(
                f,
                "{}{}",
                one.name,
                if one.spread.is_some() {
                    ", in one play"
                } else {
                    ""
                }
            )?;
            for (position, step) in one.plan.iter().enumerate() {
                match &one.optimal_actions {
                    Some(sets) => writeln!(f, "  {step} ; optimal: {}", sets[position].join(" "))?,
                    None => writeln!(f, "  {step}")?,
                }
                for CharacterStep {
                    character,
                    action,
                    goal,
                    ..
                } in one.acts.get(position).into_iter().flatten()
                {
                    writeln!(f, "    ; {action} because {character} intends {goal}")?;
                }
            }
            writeln!(f)?;
        }
        self.table().fmt(f)
    }
}
