//! The agreement of some personas in one world, over several seeds.

use crate::interval::Interval;
use crate::table::{ENDING_COLUMNS, Table, ending_cells};
use indexmap::IndexMap;
use questlab_pddl::{Diagnostic, Error};
use questlab_personas::{Agreement, AgreementConfig, Endings, Engine, PersonaId, Ratio, World};
use questlab_search::planner::Limits;
use questlab_search::{Seed, in_order};
use rayon::prelude::*;
use std::fmt;

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[doc(hidden)]
pub struct Cell {
    /// Summed over the seeds.
    #[serde(flatten)]
    pub counts: Ratio,
    #[serde(flatten)]
    pub share: Interval,
}

impl Cell {
    fn of(ratios: impl Iterator<Item = Ratio> + Clone) -> Self {
        Self {
            counts: ratios.clone().sum(),
            share: Interval::of_shares(ratios.filter_map(Ratio::value)),
        }
    }
}

/// Action Agreement Ratios with 95% confidence intervals over seeds.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct AgreementTable {
    #[doc(hidden)]
    pub engine: Engine,
    replicates: usize,
    /// By the persona whose trace it is, and then by the persona that is asked.
    #[doc(hidden)]
    pub matrix: IndexMap<String, IndexMap<String, Cell>>,
    #[doc(hidden)]
    pub between_personas: Cell,
    /// How each persona's own plays ended, over the seeds.
    #[serde(default)]
    endings: IndexMap<String, Endings>,
    #[serde(default)]
    out_of_states: Vec<String>,
}

/// Whose agreement to measure, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AgreementRequest {
    /// Two or more personas.
    pub personas: Vec<PersonaId>,
    /// Their search.
    pub config: AgreementConfig,
    /// The first seed.
    pub seed: u64,
    /// The number of seeds. The exact engine needs only one.
    pub replicates: u64,
}

impl AgreementRequest {
    /// With the default engine, under seed 1 alone.
    pub fn new(personas: Vec<PersonaId>) -> Self {
        Self { personas, config: AgreementConfig::new(Engine::Guided), seed: 1, replicates: 1 }
    }
}

/// Measures on the current rayon pool, and tells `observe` each seed that is done. Another
/// thread can cancel it through `limits`.
pub fn agreement(
    world: &World<'_>,
    request: &AgreementRequest,
    limits: &Limits,
    observe: impl Fn(u64) + Sync,
) -> Result<AgreementTable, Error> {
    let personas = &request.personas;
    let mut config = request.config.clone();
    config.engine.cancellation = limits.cancellation.clone();
    if personas.len() < 2 || request.replicates == 0 {
        return Err(Diagnostic::error("agreement needs two or more personas, and a seed").into());
    }
    let engine = config.engine.engine;
    let replicates = if engine == Engine::Exact { 1 } else { request.replicates };
    let measure = |offset| {
        let seed = request.seed.wrapping_add(offset);
        Agreement::measure(world, personas, &config, Seed::new(seed)).inspect(|_| observe(seed))
    };
    let runs = in_order((0..replicates).into_par_iter().map(measure))?;
    Ok(AgreementTable::of(world, personas, engine, &runs))
}

impl AgreementTable {
    /// Measures under `replicates` seeds from `seed` up. The exact engine needs only one.
    pub fn measure(
        world: &World<'_>,
        personas: &[PersonaId],
        config: &AgreementConfig,
        seed: u64,
        replicates: u64,
    ) -> Result<Self, Error> {
        let request = AgreementRequest {
            personas: personas.into(),
            config: config.clone(),
            seed,
            replicates,
        };
        agreement(world, &request, &Limits::default(), |_| {})
    }

    fn of(world: &World<'_>, personas: &[PersonaId], engine: Engine, runs: &[Agreement]) -> Self {
        let names =
            || personas.iter().map(|&persona| world.personas().name(persona).to_owned()).zip(0..);
        let cell =
            |row: usize, column: usize| Cell::of(runs.iter().map(|run| run.matrix[row][column]));
        let cells = |row| names().map(|(name, column)| (name, cell(row, column))).collect();
        let endings = |at: usize| runs.iter().map(|run| run.traces[at].ending).collect();
        let gave_up = |&(_, at): &(String, usize)| engine == Engine::Exact && !runs[0].is_exact[at];
        Self {
            endings: names().map(|(name, at)| (name, endings(at))).collect(),
            out_of_states: names().filter(gave_up).map(|(name, _)| name).collect(),
            engine,
            replicates: runs.len(),
            matrix: names().map(|(name, row)| (name, cells(row))).collect(),
            between_personas: Cell::of(runs.iter().map(Agreement::between_personas)),
        }
    }

    /// The personas for which the exact engine ran out of states. Their answers are not proved.
    pub fn out_of_states(&self) -> &[String] {
        &self.out_of_states
    }

    /// How many of the plays reached the end, in words.
    #[doc(hidden)]
    pub fn finished(&self) -> String {
        let total = |count: fn(&Endings) -> usize| self.endings.values().map(count).sum::<usize>();
        format!("{} of {}", total(|one| one.end), total(|one| one.total()))
    }

    #[doc(hidden)]
    pub fn endings_table(&self) -> Table {
        let mut table = Table::new(["plays of"].into_iter().chain(ENDING_COLUMNS));
        for (name, &endings) in &self.endings {
            table.push([name.clone()].into_iter().chain(ending_cells(endings)));
        }
        table
    }

    #[doc(hidden)]
    pub fn table(&self) -> Table {
        let mut table =
            Table::new(["trace of"].into_iter().chain(self.matrix.keys().map(String::as_str)));
        for (name, row) in &self.matrix {
            table.push(
                [name.clone()].into_iter().chain(row.values().map(|cell| cell.share.to_string())),
            );
        }
        table
    }
}

impl fmt::Display for AgreementTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{}", self.table(), self.endings_table())?;
        let share = self.between_personas.share;
        writeln!(f, "Under {}, the AAR between different personas is {share}.", self.engine)
    }
}
