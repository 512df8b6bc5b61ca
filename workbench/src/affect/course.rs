//! The challenges that a player meets, from any of the ways to describe a level.

use super::{Challenge, Tags, read_challenges};
use questlab_domains::{file_or_bundled_in, platformer};
use questlab_pddl::{Error, Files, Model, PlanText, ReadOptions};
use questlab_personas::affect::Player;
use std::path::PathBuf;

/// Where the challenges are written.
#[derive(Clone, Debug)]
pub enum Course {
    /// A platformer level or its bundled name. The player chooses at each fork.
    Platformer(PathBuf),
    /// A table of challenges.
    Table(PathBuf),
    /// The steps of a plan.
    Plan {
        /// The plan.
        plan: PathBuf,
        /// The file that says which actions are challenges.
        tags: PathBuf,
    },
    /// A task, in which the player chooses its own route.
    Task {
        /// The domain.
        domain: PathBuf,
        /// The problem.
        problem: PathBuf,
        /// The file that says which actions are challenges.
        tags: PathBuf,
    },
}

impl Course {
    /// The challenges, in the order that this player meets them.
    pub fn challenges(&self, files: &dyn Files, player: &Player) -> Result<Vec<Challenge>, Error> {
        match self {
            Self::Platformer(path) => {
                let level = platformer::Level::read(&file_or_bundled_in(
                    files,
                    path,
                    platformer::BUNDLED,
                )?)?;
                let numbered = (1_u32..).zip(level.route(player)?);
                Ok(numbered
                    .map(|(number, kind)| Challenge::new(number.to_string(), kind))
                    .collect())
            }
            Self::Table(path) => read_challenges(&files.read(path)?),
            Self::Plan { plan, tags } => {
                let tags = Tags::read(&files.read(tags)?, None)?;
                Ok(tags.challenges(PlanText::read(&files.read(plan)?)?.steps()))
            }
            Self::Task {
                domain,
                problem,
                tags,
            } => {
                let model = Model::read(
                    &files.read(domain)?,
                    &files.read(problem)?,
                    &ReadOptions::default(),
                )?;
                let tags = Tags::read(&files.read(tags)?, Some(&model))?;
                Ok(tags.challenges(&tags.route(&model, player)?))
            }
        }
    }
}
