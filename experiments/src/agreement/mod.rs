//! The `agreement` kind of manifest: given worlds, by personas, by engines, over seeds.

use crate::experiment::{
    BadSetting, Experiment, FORMAT, Headline, Input, Job, Kind, Progress, Results, anchor,
    each_once, pretty_json, to_table, within,
};
use crate::report::chart::{Axis, Mark, Series, plot};
use crate::report::{Block, Report, Section};
use crate::snapshot::Snapshot;
use crate::worlds::{anchor_space, space_input};
use questlab_domains::Space;
use questlab_pddl::{Diagnostic, Error, Files, Model, ReadOptions};
use questlab_personas::{AgreementConfig, Engine, EngineConfig, PersonaId, Personas, World};
use questlab_search::planner::Limits;
use questlab_workbench::agreement::{AgreementRequest, AgreementTable, Cell, agreement};
use questlab_workbench::table::Table;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::Path;

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AgreementManifest {
    format: u32,
    kind: String,
    seed: u64,
    replicates: u64,
    space: Option<String>,
    genomes: Vec<String>,
    domain: Option<String>,
    problems: Vec<String>,
    personas: Option<String>,
    only: Vec<String>,
    engines: Vec<Engine>,
    iterations: u32,
    query_iterations: u32,
    exploration: f64,
    max_states: usize,
}

const NAME: &str = "agreement";

impl Default for AgreementManifest {
    fn default() -> Self {
        let AgreementConfig {
            engine,
            query_iterations,
            ..
        } = AgreementConfig::new(Engine::Guided);
        Self {
            format: FORMAT,
            kind: NAME.into(),
            seed: 1,
            replicates: 10,
            space: None,
            genomes: Vec::new(),
            domain: None,
            problems: Vec::new(),
            personas: None,
            only: Vec::new(),
            engines: vec![engine.engine],
            iterations: engine.iterations,
            query_iterations,
            exploration: engine.exploration,
            max_states: engine.max_states,
        }
    }
}

struct Measured {
    world: String,
    /// `None` if the planner cannot tell.
    is_winnable: Option<bool>,
    found: AgreementTable,
}

impl AgreementManifest {
    fn measure(
        &self,
        name: &str,
        model: &Model,
        personas: &Personas,
        chosen: &[PersonaId],
        job: &Job<'_>,
    ) -> Result<Vec<Measured>, Error> {
        let world = World::new(model, personas)?;
        let is_winnable = personas.can_win(model)?;
        let under = |&engine| {
            let mut request = AgreementRequest::new(chosen.into());
            request.seed = self.seed;
            request.replicates = self.replicates;
            request.config = AgreementConfig::new(engine);
            request.config.query_iterations = self.query_iterations;
            request.config.engine.iterations = self.iterations;
            request.config.engine.exploration = self.exploration;
            request.config.engine.max_states = self.max_states;
            request.config.engine.accepts_unproved = true;
            let found: AgreementTable = job.remember(&format!("{name} under {engine}"), || {
                agreement(&world, &request, &Limits::default(), |_| {})
            })?;
            job.advance();
            for persona in found.out_of_states() {
                let message = format!("in {name}, the answers of `{persona}` are not proved");
                job.warn(&Diagnostic::warning(message).with_help("raise `max_states`"));
            }
            Ok(Measured {
                world: name.to_owned(),
                is_winnable,
                found,
            })
        };
        self.engines.iter().map(under).collect()
    }

    /// Shows `visit` each world: its name, its model, its personas, and those of them that take part.
    fn for_each_world(
        &self,
        files: &Snapshot,
        mut visit: impl FnMut(&str, &Model, &Personas, &[PersonaId]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let read = |path: &String| files.read(path.as_ref());
        let file = self.personas.as_ref().map(read).transpose()?;
        if let Some(space) = &self.space {
            let space = file
                .iter()
                .try_fold(Space::open_in(files, space.as_ref())?, Space::with_personas)?;
            let only = if self.only.is_empty() {
                space.agreement_personas()
            } else {
                &self.only
            };
            let chosen = space.personas().select(only)?;
            for genome in &self.genomes {
                let genome = space.parse_genome(genome)?;
                visit(
                    &space.genome_text(&genome),
                    &space.compose(&genome)?,
                    space.personas(),
                    &chosen,
                )?;
            }
        } else if let Some((domain, file)) = self.domain.as_ref().zip(file) {
            for problem in &self.problems {
                let mut model =
                    Model::read(&read(domain)?, &read(problem)?, &ReadOptions::default())?;
                let personas = Personas::read(&file, &mut model)?;
                let name = crate::experiment::short_name(problem, &self.problems);
                visit(&name, &model, &personas, &personas.select(&self.only)?)?;
            }
        }
        Ok(())
    }
}

fn finding(measured: &[Measured]) -> String {
    let shares = measured
        .iter()
        .filter_map(|one| Some((one.found.between_personas.share.mean?, one)));
    let Some((share, Measured { world, found, .. })) = shares.min_by(|a, b| a.0.total_cmp(&b.0))
    else {
        return "There is no agreement to report: the plays fail, or have no steps.".into();
    };
    let Cell { lower, upper, .. } = found.between_personas;
    let doubt = match lower.zip(upper) {
        Some((lower, upper)) if lower < upper && found.engine.can_prove() => format!(
            " That is not proved, and may be from {:.1}% to {:.1}%.",
            100.0 * lower,
            100.0 * upper
        ),
        _ => String::new(),
    };
    format!(
        "Personas agree least in {world} under {}: on {:.1}% of steps.{doubt} {} plays there finish.",
        found.engine,
        100.0 * share,
        found.finished(),
    )
}

fn figure(measured: &[Measured]) -> Block {
    let bar = |(row, one): (usize, &Measured)| {
        Some((
            row as f64 + 1.0,
            100.0 * one.found.between_personas.share.mean?,
        ))
    };
    let bars = Series {
        name: "agreement".into(),
        mark: Mark::Bars(0),
        points: measured.iter().enumerate().filter_map(bar).collect(),
    };
    let svg = plot(
        Axis::bars("row of the table of worlds", measured.len()),
        Axis::linear("steps with the same choice, in %", 0.0..100.0),
        &[bars],
    );
    Block::Figure(
        "How often one persona would take another's step".into(),
        svg,
    )
}

fn report(measured: &[Measured]) -> Report {
    let mut overview = Table::new([
        "world",
        "can be won",
        "engine",
        "plays that finish",
        "AAR between personas",
    ]);
    let mut matrices = Vec::new();
    for Measured {
        world,
        is_winnable,
        found,
    } in measured
    {
        overview.push([
            world.clone(),
            is_winnable
                .map_or("unknown", |can| if can { "yes" } else { "no" })
                .into(),
            found.engine.to_string(),
            found.finished(),
            found.between_personas.text(found.engine),
        ]);
        matrices.push(Block::table(
            format!("{world} under {}", found.engine),
            found.table(),
        ));
        matrices.extend(found.caveats().into_iter().map(Block::Text));
        matrices.push(Block::table("How those plays ended", found.endings_table()));
    }
    let caption = "Mean agreement over the seeds, with 95% confidence intervals. Where answers are \
                   not proved, the true value lies in the range in parentheses";
    Report {
        title: "Action agreement".into(),
        question: "In which of these worlds do the personas play most differently? \
                The less they agree, the more the world lets each play in its own \
                way."
            .into(),
        finding: finding(measured),
        sections: vec![
            Section::main(
                "Worlds",
                vec![figure(measured), Block::table(caption, overview)],
            ),
            Section::detail("Matrices", matrices),
        ],
    }
}

fn csv(measured: &[Measured]) -> String {
    let mut table = Table::new(
        "world engine reference comparison agreed total mean ci_lower ci_upper lower upper"
            .split(' '),
    );
    for Measured { world, found, .. } in measured {
        for (reference, row) in &found.matrix {
            for (
                comparison,
                Cell {
                    counts,
                    share,
                    lower,
                    upper,
                },
            ) in row
            {
                let names =
                    [world, &found.engine.to_string(), reference, comparison].map(String::clone);
                let figures = [
                    Some(counts.agreed as f64),
                    Some(counts.total as f64),
                    share.mean,
                    share.ci_lower,
                    share.ci_upper,
                    *lower,
                    *upper,
                ];
                table.push(
                    names
                        .into_iter()
                        .chain(figures.map(questlab_workbench::table::plain)),
                );
            }
        }
    }
    table.csv()
}

const HEADLINES: &[Headline] = &[Headline {
    label: "AAR in the first world",
    pointer: "/worlds/0/agreement/between_personas/mean",
}];

pub(crate) const KIND: Kind = Kind {
    pools_replicates: true,
    upgrade,
    ..Kind::of::<AgreementManifest>(NAME, HEADLINES)
};

/// Results that were stored without ranges counted unproved answers like proved ones.
fn upgrade(results: &mut Results) {
    let summary: Value = serde_json::from_str(&results.summary).unwrap_or_default();
    if summary.pointer("/worlds/0/agreement/unproved").is_none() {
        results.report.finding += " These figures were stored without a count of the unproved answers. \
                                   For their ranges, run `manifest.toml` again.";
    }
}

impl Experiment for AgreementManifest {
    fn settings(&self) -> toml::Table {
        to_table(self)
    }

    fn anchor_paths(&mut self, folder: &Path) {
        if let Some(space) = &mut self.space {
            anchor_space(space, folder);
        }
        let files = self
            .domain
            .iter_mut()
            .chain(&mut self.problems)
            .chain(&mut self.personas);
        for path in files {
            anchor(path, folder);
        }
    }

    fn check(&self) -> Result<(), BadSetting> {
        within("seed", self.seed, 0..=i64::MAX as u64)?;
        within("replicates", self.replicates, 1..=10_000)?;
        within(
            "iterations",
            self.iterations,
            1..=EngineConfig::MAX_ITERATIONS,
        )?;
        within(
            "query_iterations",
            self.query_iterations,
            1..=EngineConfig::MAX_ITERATIONS,
        )?;
        within("exploration", self.exploration, 0.0..=1e12)?;
        each_once("engines", &self.engines)?;
        match (&self.space, &self.domain) {
            (Some(_), None) if self.problems.is_empty() => each_once("genomes", &self.genomes),
            (None, Some(_)) if self.personas.is_none() => {
                Err(BadSetting("domain", "come with `personas`".into()))
            }
            (None, Some(_)) if self.genomes.is_empty() => each_once("problems", &self.problems),
            _ => Err(BadSetting(
                "kind",
                "come with either `space` and `genomes`, or `domain` and `problems`".into(),
            )),
        }
    }

    fn inputs(&self) -> Vec<Input> {
        let files = self
            .domain
            .iter()
            .chain(&self.problems)
            .chain(&self.personas);
        files
            .map(|path| Input::file(path))
            .chain(self.space.as_deref().map(space_input))
            .collect()
    }

    fn validate(&self, files: &Snapshot) -> Result<(), Error> {
        self.for_each_world(files, |_, _, _, _| Ok(()))
    }

    fn run(&self, job: &Job<'_>) -> Result<Results, Error> {
        job.start(
            "measuring agreement",
            (self.genomes.len() + self.problems.len()) * self.engines.len(),
        );
        let mut measured = Vec::new();
        self.for_each_world(job.files(), |name, model, personas, chosen| {
            for warning in model.warnings().iter().filter(|_| self.space.is_none()) {
                job.warn(warning);
            }
            measured.extend(self.measure(name, model, personas, chosen, job)?);
            Ok(())
        })?;
        let worlds: Vec<_> = measured
            .iter()
            .map(|one| json!({ "world": one.world, "winnable": one.is_winnable, "agreement": one.found }))
            .collect();
        Ok(Results {
            settings: self.settings(),
            summary: pretty_json(
                &json!({ "format": FORMAT, "kind": self.kind, "seed": self.seed, "worlds": worlds }),
            ),
            report: report(&measured),
            files: vec![("agreement.csv".into(), csv(&measured))],
        })
    }
}
