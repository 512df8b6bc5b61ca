//! A space: its genes, one world with its routes and its agreement, and evolution.

use super::{Answer, Call};
use questlab_domains::{Breeding, Genome, Space};
use questlab_pddl::{Diagnostic, Error, Model};
use questlab_personas::{Agreement, AgreementConfig, Engine, PersonaId, World};
use questlab_search::evolution::{Evolution, EvolutionConfig, Maximise};
use questlab_search::{Seed, parallel};
use questlab_workbench::draw::Stage;
use questlab_workbench::{AgreementRequest, AgreementTable, WorldMap};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::PathBuf;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    space: PathBuf,
    genome: String,
    /// The position of a gene to switch, with any that the rules then demand.
    flip: Option<usize>,
    /// A gene, perhaps with its place, and how many copies it is to have.
    placed: Option<String>,
    count: usize,
    seed: u64,
    /// Those of each generation so far, which are all that an evolution needs to go on.
    scores: Vec<Vec<f64>>,
}

#[derive(Serialize)]
struct Scored {
    genome: String,
    fitness: f64,
}

impl Call<'_> {
    fn space(&self) -> Result<(Space, Request), Error> {
        let request: Request = self.read()?;
        Ok((Space::open_in(self.folder, &request.space)?, request))
    }

    fn measure<'s>(
        &self,
        space: &'s Space,
        model: &Model,
    ) -> Result<(World<'s>, Vec<PersonaId>, Agreement), Error> {
        let world = World::within(model, space.personas(), self.ground())?;
        let personas = space.personas().select(space.agreement_personas())?;
        let mut config = AgreementConfig::new(Engine::Guided);
        config.engine = self.engine(Engine::Guided);
        let agreement = Agreement::measure(&world, &personas, &config, Seed::new(1))?;
        Ok((world, personas, agreement))
    }

    pub(super) fn genes(&self) -> Answer {
        let (space, request) = self.space()?;
        let mut genome = space.parse_genome(&request.genome)?;
        if let Some(gene) = request.flip.filter(|&gene| gene < space.genes().len()) {
            genome = space.flipped(&genome, gene);
        }
        if let Some(placed) = &request.placed {
            let mut words = space.gene_names(&genome);
            words.retain(|word| word.split('*').next() != Some(placed));
            words.push(format!("{placed}*{}", request.count));
            genome = space.parse_genome(&words.join(","))?;
        }
        let genes = space.genes().iter().map(|it| json!({ "name": it.name, "about": it.about, "count": it.count, "places": it.places }));
        Ok(
            json!({ "genes": genes.collect::<Vec<_>>(), "genome": space.genome_text(&genome), "words": space.gene_names(&genome) }),
        )
    }

    pub(super) fn compose(&self) -> Answer {
        let (space, request) = self.space()?;
        let model = space.compose(&space.parse_genome(&request.genome)?)?;
        let (world, personas, agreement) = self.measure(&space, &model)?;
        let predicates = space
            .map_predicates(&model)
            .or_else(|| WorldMap::guess(&model));
        let stage = Stage::new(&model, predicates, &self.ground())?;
        let replay = stage.of_personas(&world, &personas, &agreement.traces)?;
        let table = AgreementTable::of(&world, &AgreementRequest::new(personas), &[agreement]);
        let matrix: Vec<Vec<_>> = table
            .matrix
            .values()
            .map(|row| row.values().collect())
            .collect();
        Ok(json!({
            "replay": replay,
            "matrix": matrix,
            "agreement": table.between_personas,
            "caveats": table.caveats(),
        }))
    }

    /// The new worlds of the next generation. Fitness is proved disagreement, in worlds that every persona finishes.
    pub(super) fn evolve(&self) -> Answer {
        let (space, request) = self.space()?;
        let unused = Maximise(|_: &Genome| f64::NAN);
        let mut evolution = Evolution::new(
            Breeding::new(&space),
            unused,
            EvolutionConfig::default(),
            Seed::new(request.seed),
        );
        for scores in request.scores {
            if scores.len() != evolution.upcoming().len() {
                return Err(
                    Diagnostic::error("the space has changed: start the evolution again").into(),
                );
            }
            evolution.step_with(|_| Ok(scores))?;
        }
        let score = |genome: &Genome| {
            let (.., agreement) = self.measure(&space, &space.compose(genome)?)?;
            let fitness = agreement.proved_disagreement();
            Ok(Scored {
                genome: space.genome_text(genome),
                fitness,
            })
        };
        Ok(json!(parallel::try_map(
            evolution.upcoming().iter(),
            score
        )?))
    }

    pub(super) fn save_world(&self) -> Answer {
        let (space, request) = self.space()?;
        let files = space.world_files(&space.parse_genome(&request.genome)?)?;
        self.save_folder(files.map(|(name, text)| (name.to_owned(), text)).into())
    }
}
