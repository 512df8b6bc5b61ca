//! The agreement of some personas in one world, over several seeds.

use crate::interval::Interval;
use crate::recorded::RecordedPlay;
use crate::table::{ENDING_COLUMNS, Table, ending_cells, range};
use indexmap::IndexMap;
use questlab_pddl::{Diagnostic, Error};
use questlab_personas::{
    Agreement, AgreementConfig, Ending, Endings, Engine, PersonaId, Playthrough, Ratio, Tally,
    World,
};
use questlab_search::planner::Limits;
use questlab_search::{Seed, parallel};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

/// By the persona whose trace it is, and then by the persona that is asked.
type Matrix<T> = IndexMap<String, IndexMap<String, T>>;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[doc(hidden)]
pub struct Cell {
    /// Summed over the seeds.
    #[serde(flatten)]
    pub counts: Ratio,
    #[serde(flatten)]
    pub share: Interval,
    /// The lowest that the mean share can be, whatever the unproved answers are.
    pub lower: Option<f64>,
    /// The highest.
    pub upper: Option<f64>,
}

impl Cell {
    /// From one tally for each seed. Personas who can gain nothing agree on every step, so full
    /// agreement gets no share if a play behind it `has_failed`.
    pub fn of(tallies: &[Tally], has_failed: bool) -> Self {
        let counts = tallies.iter().copied().sum::<Tally>().ratio;
        let is_vacuous = has_failed && counts.agreed == counts.total;
        let shown = if is_vacuous { &[] } else { tallies };
        let over_seeds = |ratio: fn(Tally) -> Ratio| {
            Interval::of_shares(shown.iter().filter_map(|&tally| ratio(tally).value()))
        };
        Self {
            counts,
            share: over_seeds(|tally| tally.ratio),
            lower: over_seeds(|tally| tally.lower).mean,
            upper: over_seeds(|tally| tally.upper).mean,
        }
    }

    /// A sampler proves nothing, so its ranges would all be from 0 to 1.
    pub fn text(&self, engine: Engine) -> String {
        let range = if engine.can_prove() {
            range(self.lower, self.upper)
        } else {
            String::new()
        };
        format!("{}{range}", self.share)
    }
}

/// The personas' answers about one recorded play, by persona. They come from the first seed.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
struct Recorded {
    file: String,
    steps: usize,
    /// The steps that the persona would take too.
    agree: IndexMap<String, u64>,
    agree_lower: IndexMap<String, u64>,
    agree_upper: IndexMap<String, u64>,
}

/// Action Agreement Ratios with 95% confidence intervals over seeds.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AgreementTable {
    #[doc(hidden)]
    pub engine: Engine,
    replicates: usize,
    #[doc(hidden)]
    pub matrix: Matrix<Cell>,
    matrix_lower: Matrix<Option<f64>>,
    matrix_upper: Matrix<Option<f64>>,
    #[doc(hidden)]
    pub between_personas: Cell,
    /// The answers without a proof, over all seeds. Those about an unproved play count too.
    unproved: u64,
    /// The personas whose own play is not proved best.
    unproved_plays: Vec<String>,
    /// How each persona's own plays ended, over the seeds.
    endings: IndexMap<String, Endings>,
    out_of_states: Vec<String>,
    recorded: Vec<Recorded>,
}

/// Whose agreement to measure, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AgreementRequest {
    /// Two or more personas, or one if there are `plays`.
    pub personas: Vec<PersonaId>,
    /// Their search.
    pub config: AgreementConfig,
    /// The first seed.
    pub seed: u64,
    /// The number of seeds. The exact engine needs only one.
    pub replicates: u64,
    /// Recorded plays, about each step of which the personas are asked too.
    pub plays: Vec<RecordedPlay>,
}

impl AgreementRequest {
    /// With the default engine, under seed 1 alone.
    pub fn new(personas: Vec<PersonaId>) -> Self {
        let config = AgreementConfig::new(Engine::Guided);
        Self {
            personas,
            config,
            seed: 1,
            replicates: 1,
            plays: Vec::new(),
        }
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
    let fewest = if request.plays.is_empty() { 2 } else { 1 };
    if personas.len() < fewest || request.replicates == 0 {
        return Err(Diagnostic::error("agreement needs two or more personas, and a seed").into());
    }
    let replicates = if config.engine.engine == Engine::Exact {
        1
    } else {
        request.replicates
    };
    let plays: Vec<_> = request.plays.iter().map(|play| &*play.steps).collect();
    let measure = |offset| {
        let seed = request.seed.wrapping_add(offset);
        let recorded = if offset == 0 { &plays[..] } else { &[] };
        Agreement::measure_with(world, personas, &config, Seed::new(seed), recorded)
            .inspect(|_| observe(seed))
    };
    let runs = parallel::try_map(0..replicates, measure)?;
    Ok(AgreementTable::of(world, request, &runs))
}

fn map_cells<T>(matrix: &Matrix<Cell>, part: fn(&Cell) -> T) -> Matrix<T> {
    let parts = |row: &IndexMap<String, Cell>| {
        row.iter()
            .map(|(name, cell)| (name.clone(), part(cell)))
            .collect()
    };
    matrix
        .iter()
        .map(|(name, row)| (name.clone(), parts(row)))
        .collect()
}

impl AgreementTable {
    /// From one measurement for each seed of the request.
    pub fn of(world: &World<'_>, request: &AgreementRequest, runs: &[Agreement]) -> Self {
        let engine = request.config.engine.engine;
        let name = |&persona| world.personas().name(persona).to_owned();
        let names = || request.personas.iter().map(name).zip(0..);
        let those = |is_so: &dyn Fn(usize) -> bool| {
            names()
                .filter(|&(_, at)| is_so(at))
                .map(|(name, _)| name)
                .collect()
        };
        let plays = |at: usize| runs.iter().map(move |run| &run.traces[at]);
        let fails = |play: &Playthrough| play.ending != Ending::End;
        let cell = |row: usize, column: usize| {
            let tallies: Vec<_> = runs.iter().map(|run| run.tallies[row][column]).collect();
            Cell::of(&tallies, plays(row).any(fails))
        };
        let cells = |row| {
            names()
                .map(|(name, column)| (name, cell(row, column)))
                .collect()
        };
        let matrix = names().map(|(name, row)| (name, cells(row))).collect();
        let between: Vec<_> = runs.iter().map(Agreement::tally_between_personas).collect();
        let recorded = |(play, tallies): (&RecordedPlay, &Vec<Tally>)| {
            let counts = |count: fn(Tally) -> u64| {
                names()
                    .map(|(name, at)| (name, count(tallies[at])))
                    .collect()
            };
            Recorded {
                file: play.file.clone(),
                steps: play.steps.len(),
                agree: counts(|tally| tally.ratio.agreed),
                agree_lower: counts(|tally| tally.lower.agreed),
                agree_upper: counts(|tally| tally.upper.agreed),
            }
        };
        let answers = runs
            .iter()
            .flat_map(|run| run.tallies.iter().chain(&run.recorded))
            .flatten();
        let endings = |at| plays(at).map(|play| play.ending).collect();
        Self {
            engine,
            replicates: runs.len(),
            matrix_lower: map_cells(&matrix, |cell| cell.lower),
            matrix_upper: map_cells(&matrix, |cell| cell.upper),
            matrix,
            between_personas: Cell::of(
                &between,
                runs.iter().flat_map(|run| &run.traces).any(fails),
            ),
            unproved: answers.map(|tally| tally.unproved).sum(),
            unproved_plays: those(&|at| plays(at).any(|play| !play.is_optimal)),
            endings: names().map(|(name, at)| (name, endings(at))).collect(),
            out_of_states: those(&|at| engine == Engine::Exact && !runs[0].is_exact[at]),
            recorded: request
                .plays
                .iter()
                .zip(&runs[0].recorded)
                .map(recorded)
                .collect(),
        }
    }

    /// The personas for which the exact engine ran out of states. Their answers are not proved.
    pub fn out_of_states(&self) -> &[String] {
        &self.out_of_states
    }

    /// How many answers have no proof.
    pub fn unproved(&self) -> u64 {
        self.unproved
    }

    fn plays(&self, count: fn(&Endings) -> usize) -> usize {
        self.endings.values().map(count).sum()
    }

    /// How many of the plays reached the end, in words.
    pub fn finished(&self) -> String {
        format!(
            "{} of {}",
            self.plays(|one| one.end),
            self.plays(|one| one.total())
        )
    }

    /// What a reader must know before they trust the figures, as sentences.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        if self.plays(|one| one.end) < self.plays(|one| one.total()) {
            caveats.push(format!(
                "Only {} plays reach the end. Full agreement on a play that fails means nothing, \
                 and is shown as a dash.",
                self.finished()
            ));
        }
        if !self.engine.can_prove() {
            caveats.push(format!(
                "These are the choices of `{}`, which proves none of them best.",
                self.engine
            ));
            return caveats;
        }
        if self.unproved > 0 {
            caveats.push(format!(
                "{} answers are not proved. The true values lie in the ranges in parentheses.",
                self.unproved
            ));
        }
        caveats.extend(self.unproved_plays.iter().map(|name| {
            format!("The play of {name} is not proved best, so its row could have any values.")
        }));
        caveats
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
        let mut table = Table::new(
            ["trace of"]
                .into_iter()
                .chain(self.matrix.keys().map(String::as_str)),
        );
        for (name, row) in &self.matrix {
            let cells = row.values().map(|cell| cell.text(self.engine));
            table.push([name.clone()].into_iter().chain(cells));
        }
        table
    }

    fn recorded_table(&self) -> Table {
        let names = self.matrix.keys().map(String::as_str);
        let mut table = Table::new(["recorded play", "steps"].into_iter().chain(names));
        for Recorded {
            file,
            steps,
            agree,
            agree_lower,
            agree_upper,
        } in &self.recorded
        {
            let cell = |(name, count): (&String, &u64)| {
                let lowest = agree_lower[name];
                let highest = agree_upper[name];
                if lowest < highest && self.engine.can_prove() {
                    format!("{count} ({lowest} to {highest})")
                } else {
                    count.to_string()
                }
            };
            table.push(
                [file.clone(), steps.to_string()]
                    .into_iter()
                    .chain(agree.iter().map(cell)),
            );
        }
        table
    }
}

impl fmt::Display for AgreementTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n{}", self.table(), self.endings_table())?;
        if !self.recorded.is_empty() {
            writeln!(
                f,
                "The steps that each persona would take too\n{}",
                self.recorded_table()
            )?;
        }
        if self.between_personas.share.mean.is_some() {
            let share = self.between_personas.text(self.engine);
            writeln!(
                f,
                "Under {}, the AAR between different personas is {share}.",
                self.engine
            )?;
        } else if self.matrix.len() > 1 {
            writeln!(f, "There is no AAR between different personas.")?;
        }
        self.caveats()
            .iter()
            .try_for_each(|caveat| writeln!(f, "{caveat}"))
    }
}
