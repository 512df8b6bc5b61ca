//! The flags that choose a library and a player.

use crate::cli::{advised, note_all, one_line};
use questlab_domains::quests;
use questlab_pddl::Error;
use questlab_personas::personality::Scenes;
use questlab_quests::{Library, Scores};
use questlab_workbench::scenes_of;
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct LibraryChoice {
    /// A folder with a quests.toml, or the name of a bundled library such as `zombie`
    pub(super) library: PathBuf,
    /// Start with this quest, and not the library's root
    #[arg(long, value_name = "NAME")]
    pub(super) quest: Option<String>,
    /// The seed by which a library with `variety` draws its plans
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

impl LibraryChoice {
    pub(super) fn open(&self) -> Result<Library, Error> {
        let library = quests::open(&self.library)?.with_seed(self.seed);
        note_all(advised(library.warnings()));
        self.quest
            .iter()
            .try_fold(library, |library, quest| library.starting_with(quest))
    }

    pub(super) fn scenes(&self) -> Result<Scenes, Error> {
        scenes_of(&self.library)
    }
}

pub(super) fn parse_score(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text
        .split_once(['=', ' '])
        .ok_or("expected NAME=VALUE, such as agreeableness=0.3")?;
    let name = name.trim();
    let value = value
        .trim()
        .parse()
        .map_err(|_| format!("`{value}` is not a number"))?;
    Scores::default()
        .set(name, value)
        .map_err(|fault| one_line(&fault))?;
    Ok((name.to_owned(), value))
}

#[derive(clap::Args)]
pub(super) struct StartingScores {
    /// A trait or a behaviour of the player, such as agreeableness=0.3. May be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_score)]
    pub(super) score: Vec<(String, f64)>,
}

impl StartingScores {
    pub(super) fn over(&self, scores: Scores) -> Result<Scores, Error> {
        Ok(scores.with(&self.score.iter().cloned().collect())?)
    }
}
