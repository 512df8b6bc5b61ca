//! The `persona-agents` kind of manifest.

use super::scores::{Coverage, batch, behaviour};
use super::{Agent, Clusters, Corpus, Encoding};
use crate::experiment::{FORMAT, Job, Progress};
use questlab_domains::zelda::{EXTENDED_PARAMETERS, Level, PAPER_PARAMETERS, Study, ZeldaGame};
use questlab_pddl::Error;
use questlab_personas::agent::Fitting;
use questlab_personas::traces::{Cluster, Clustering};
use questlab_search::Seed;
use questlab_search::evolution::{Evolution, Maximise, Variation};
use questlab_workbench::table::name_of;
use serde::{Deserialize, Serialize};

/// The random agents are drawn this many times, and their scores averaged.
const RANDOM_DRAWS: usize = 20;
pub(super) const DESIGNS: [(&str, &[&str]); 2] = [
    ("paper", PAPER_PARAMETERS),
    ("extended", EXTENDED_PARAMETERS),
];

/// Clusters human traces, and evolves an agent for each cluster.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AgentsManifest {
    format: u32,
    pub(super) kind: String,
    pub(super) seed: u64,
    /// The folder with Maps/ and First_Study/. The default is synthetic traces.
    pub(super) data: Option<String>,
    /// The level that the agents learn on.
    pub(super) level_a: u32,
    /// The level that they have not seen.
    pub(super) level_b: u32,
    pub(super) encodings: Vec<Encoding>,
    /// The longest that an agent plays.
    pub(super) max_ticks: usize,
    pub(super) evolution: Fitting,
    /// The population is judged on each of so many groups of players, when fitted to the others.
    pub(super) folds: usize,
}

pub(super) const NAME: &str = "persona-agents";

impl Default for AgentsManifest {
    fn default() -> Self {
        let encodings = vec![Encoding::Behaviour, Encoding::Emotion, Encoding::Mixed];
        Self {
            format: FORMAT,
            kind: NAME.into(),
            seed: 1,
            data: None,
            level_a: 2,
            level_b: 1,
            encodings,
            max_ticks: 4_000,
            evolution: Fitting::default(),
            folds: 4,
        }
    }
}

impl AgentsManifest {
    pub(super) fn play<'l>(&self, level: &'l Level, parameters: &[u8]) -> ZeldaGame<'l> {
        level.play_agent_exploring(parameters, self.evolution.exploration_value, self.max_ticks)
    }
}

/// One row of Table 1.
#[derive(Serialize)]
pub(super) struct Row {
    pub(super) level: &'static str,
    pub(super) encoding: Encoding,
    pub(super) agents: &'static str,
    #[serde(flatten)]
    pub(super) all: Coverage,
    /// The same without single-member clusters, and without the agents made for those of level A.
    pub(super) without_singles: Coverage,
}

/// All that is found under one encoding.
pub(super) struct Trial {
    pub(super) encoding: Encoding,
    /// On levels A and B.
    pub(super) clusters: [Clusters; 2],
    /// For each of [`DESIGNS`], an agent for each cluster of level A.
    pub(super) agents: Vec<Vec<Vec<u8>>>,
}

pub(super) struct Pipeline<'m> {
    pub(super) settings: &'m AgentsManifest,
    pub(super) study: Study,
    pub(super) levels: [u32; 2],
    pub(super) corpora: [Corpus; 2],
}

impl Pipeline<'_> {
    fn evolve(
        &self,
        cluster: &Cluster,
        (design, names): (&str, &[&str]),
        job: &Job<'_>,
    ) -> Result<Vec<u8>, Error> {
        let AgentsManifest {
            evolution, seed, ..
        } = self.settings;
        let members = batch(&self.corpora[0], cluster);
        let level = &self.study.levels[&self.levels[0]];
        let name = format!("{design} {:?}", cluster.members);
        let fitness = Maximise(|parameters: &Vec<u8>| {
            -members.mean_distance(&behaviour(&self.settings.play(level, parameters)))
        });
        let (space, config) = evolution.search(names.len());
        let (best, _) = job.evolve(
            &name,
            evolution.generations,
            Evolution::new(space, fitness, config, Seed::new(*seed).named(&name)),
        )?;
        job.advance();
        Ok(best)
    }

    pub(super) fn trial(
        &self,
        encoding: Encoding,
        earlier: &[Trial],
        job: &Job<'_>,
    ) -> Result<Trial, Error> {
        let [a, b] = self
            .corpora
            .each_ref()
            .map(|corpus| corpus.cluster(encoding, Clustering::MAX_ITERATIONS));
        let mut trial = Trial {
            encoding,
            clusters: [a?, b?],
            agents: Vec::new(),
        };
        for warning in trial.clusters.iter().filter_map(Clusters::warning) {
            job.warn(&warning);
        }
        job.start(
            &format!("evolving agents for the {} clusters", name_of(&encoding)),
            DESIGNS.len() * trial.homes().len(),
        );
        for (position, design) in DESIGNS.into_iter().enumerate() {
            // An agent depends on its cluster's members alone, and encodings share some clusters.
            let known = || {
                earlier
                    .iter()
                    .flat_map(|trial| trial.homes().iter().zip(&trial.agents[position]))
            };
            let agent = |cluster: &Cluster| match known()
                .find(|(other, _)| other.members == cluster.members)
            {
                Some((_, agent)) => Ok(agent.clone()),
                None => self.evolve(cluster, design, job),
            };
            trial
                .agents
                .push(trial.homes().iter().map(agent).collect::<Result<_, _>>()?);
        }
        Ok(trial)
    }

    /// With and without single-member clusters.
    fn coverage(&self, trial: &Trial, side: usize, agents: &[Vec<u8>]) -> [Coverage; 2] {
        let clusters = &trial.clusters[side].clustering.clusters;
        let level = &self.study.levels[&self.levels[side]];
        let batches: Vec<_> = clusters
            .iter()
            .map(|cluster| batch(&self.corpora[side], cluster))
            .collect();
        let strings: Vec<_> = agents
            .iter()
            .map(|agent| behaviour(&self.settings.play(level, agent)))
            .collect();
        [1, 2].map(|least| {
            let kept = || {
                clusters
                    .iter()
                    .zip(&batches)
                    .filter(|(cluster, _)| cluster.members.len() >= least)
            };
            let strings = strings
                .iter()
                .zip(trial.homes())
                .filter(|(_, home)| home.members.len() >= least);
            let distances: Vec<_> = strings
                .map(|(string, _)| {
                    kept()
                        .map(|(_, batch)| batch.mean_distance(string))
                        .collect()
                })
                .collect();
            Coverage::new(&distances, kept().count(), side == 0)
        })
    }

    pub(super) fn rows(&self, trial: &Trial, side: usize) -> Vec<Row> {
        let space = self.settings.evolution.search(PAPER_PARAMETERS.len()).0;
        let generator = &mut Seed::new(self.settings.seed).named("random").generator();
        let draws: Vec<_> = (0..RANDOM_DRAWS)
            .map(|_| {
                self.coverage(
                    trial,
                    side,
                    &trial
                        .homes()
                        .iter()
                        .map(|_| space.random(generator))
                        .collect::<Vec<_>>(),
                )
            })
            .collect();
        let random = [0, 1]
            .map(|part| Coverage::mean(&draws.iter().map(|draw| draw[part]).collect::<Vec<_>>()));
        let evolved = DESIGNS
            .iter()
            .zip(&trial.agents)
            .map(|(design, agents)| (design.0, self.coverage(trial, side, agents)));
        let row = |(agents, [all, without_singles]): (_, [Coverage; 2])| Row {
            level: ["A", "B"][side],
            encoding: trial.encoding,
            agents,
            all,
            without_singles,
        };
        [("random", random)]
            .into_iter()
            .chain(evolved)
            .map(row)
            .collect()
    }
}

impl Trial {
    /// The clusters of level A.
    pub(super) fn homes(&self) -> &[Cluster] {
        &self.clusters[0].clustering.clusters
    }

    pub(super) fn saved(&self, fitting: &Fitting) -> impl Iterator<Item = Agent> {
        DESIGNS
            .iter()
            .zip(&self.agents)
            .flat_map(move |((design, names), agents)| {
                (1..).zip(agents).map(move |(number, values)| {
                    Agent::new(
                        format!("{design}/{}-{number}", name_of(&self.encoding)),
                        names,
                        values,
                        fitting,
                    )
                })
            })
    }
}
