use crate::cli::{
    Exit, GroundLimit, Output, ProgressBar, Reading, Threads, note, note_all, write_new_file,
};
use clap::value_parser;
use questlab_experiments::Progress;
use questlab_pddl::{Diagnostic, Error, Model, Source};
use questlab_personas::{AgreementConfig, Demonstration, Engine, EngineConfig, Personas, World};
use questlab_search::Seed;
use questlab_workbench::{FitReport, RecordedPlay};
use serde_json::json;
use std::path::{Path, PathBuf};

/// Find the persona that explains recorded plays best
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  questlab fit domain.pddl problem.pddl --personas personas.toml \
                        --plays plays/*.txt --out fitted.toml"
)]
pub(crate) struct Fit {
    /// The PDDL domain file
    domain: PathBuf,
    /// The PDDL problem files
    #[arg(required = true, value_name = "PROBLEM")]
    problems: Vec<PathBuf>,
    /// The TOML file with the measures to weigh, and the personas to compare with
    #[arg(long, value_name = "FILE")]
    personas: PathBuf,
    /// The plan files. Each belongs to the problem in which it can be played
    #[arg(long, value_name = "FILE", num_args = 1.., required_unless_present = "plays_of")]
    plays: Vec<PathBuf>,
    /// One of the problems, and then its plan files, for plays that fit several. It may be repeated
    #[arg(long, value_names = ["PROBLEM", "FILE"], num_args = 2..)]
    plays_of: Vec<PathBuf>,
    /// The persona file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace it if it exists
    #[arg(long)]
    force: bool,
    /// The episodes that the planner may try for each question, or as much other work
    #[arg(long, value_name = "N", default_value_t = AgreementConfig::new(Engine::Guided).query_iterations,
          value_parser = value_parser!(u32).range(1..=i64::from(EngineConfig::MAX_ITERATIONS)))]
    query_iterations: u32,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    ground: GroundLimit,
}

/// A problem, ready to play.
struct Level<'p> {
    path: &'p Path,
    model: &'p Model,
    world: World<'p>,
}

/// A play, and the position of its level.
type Placed = (usize, RecordedPlay);

/// In the one level where it can be played, or else the one where it also reaches the end.
fn place(source: &Source, levels: &[Level<'_>]) -> Result<Placed, Error> {
    let read = |level: &Level<'_>| RecordedPlay::read(source, level.model, &level.world);
    let mut fitting: Vec<_> = levels
        .iter()
        .map(read)
        .enumerate()
        .filter_map(|(at, play)| Some((at, play.ok()?)))
        .collect();
    let finishes = |(level, play): &Placed| levels[*level].world.is_finished_by(&play.steps);
    if fitting.iter().any(finishes) {
        fitting.retain(finishes);
    }
    let name = |level: usize| levels[level].path.display();
    let (message, help) = match &fitting[..] {
        [_] => return Ok(fitting.remove(0)),
        [] if levels.len() == 1 => return read(&levels[0]).map(|play| (0, play)),
        [] => (
            "the play fits none of the problems".into(),
            "to see why it fails in one",
        ),
        [(one, _), (other, _), ..] => (
            format!("the play fits both {} and {}", name(*one), name(*other)),
            "to say which it is of",
        ),
    };
    let help = format!("{help}, write `--plays-of PROBLEM {}`", source.name());
    Err(Diagnostic::error(message)
        .in_file(source.name())
        .with_help(help)
        .into())
}

impl Fit {
    fn read_plays(&self, levels: &[Level<'_>]) -> Result<Vec<Placed>, Error> {
        let mut plays = Vec::new();
        for path in &self.plays {
            plays.push(place(&self.reading.source(path)?, levels)?);
        }
        let mut current = None;
        for path in &self.plays_of {
            if let Some(named) = levels.iter().position(|level| level.path == path) {
                current = Some(named);
                continue;
            }
            let stray = || {
                Diagnostic::error("`--plays-of` must begin with one of the problems")
                    .in_file(path.display().to_string())
            };
            let at = current.ok_or_else(stray)?;
            plays.push((
                at,
                RecordedPlay::read(
                    &self.reading.source(path)?,
                    levels[at].model,
                    &levels[at].world,
                )?,
            ));
        }
        Ok(plays)
    }

    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let domain = self.reading.source(&self.domain)?;
        let persona_file = Source::read(&self.personas)?;
        let mut models = Vec::new();
        for path in &self.problems {
            let mut model = Model::read(
                &domain,
                &self.reading.source(path)?,
                &self.reading.options(),
            )?;
            note_all(model.warnings());
            let personas = Personas::read(&persona_file, &mut model)?;
            models.push((model, personas));
        }
        let mut levels = Vec::new();
        for (path, (model, personas)) in self.problems.iter().zip(&models) {
            levels.push(Level {
                path,
                model,
                world: World::within(model, personas, self.ground.options())?,
            });
        }
        let mut plays = self.read_plays(&levels)?;
        note_all(plays.iter().flat_map(|(_, play)| &play.warnings));
        // The plays of one level share their searches.
        plays.sort_by_key(|&(level, _)| level);
        let plays: Vec<_> = plays
            .iter()
            .map(|(level, play)| Demonstration {
                world: &levels[*level].world,
                steps: &play.steps,
            })
            .collect();
        let personas = &models[0].1;
        let progress = ProgressBar::new();
        progress.start(
            "fitting",
            questlab_personas::Fit::stages(plays.len(), personas),
        );
        let seed = Seed::new(self.seed);
        let fit = self.threads.install(|| {
            questlab_personas::Fit::new(&plays, self.query_iterations, seed, &|| progress.advance())
        })?;
        drop(progress);
        let report = FitReport::from(&fit);
        // The weights took long to find, so they are shown even if they cannot be written.
        write_new_file(&self.out, fit.persona_file(personas), self.force)
            .inspect_err(|_| note(&report))?;
        let text = format!(
            "{report}The persona `{}` is in {}.\n",
            questlab_personas::Fit::NAME,
            self.out.display()
        );
        Ok(output.finish(Exit::Success, &json!(report), text))
    }
}
