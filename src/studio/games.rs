//! Both games: their levels, frames of play, others' plays, and a verdict on a level as it is painted.

use super::{Answer, Call};
use questlab_domains::file_or_bundled_in;
use questlab_domains::platformer::Map;
use questlab_domains::zelda::{self, Study};
use questlab_experiments::traces::{Agent, Agents, DeathPlace};
use questlab_pddl::{Diagnostic, Error, Files, Source};
use questlab_workbench::platformer::AnyLevel;
use questlab_workbench::screen::{Board, Trouble, keys_of, tile_of, troubles};
use serde::Deserialize;
use serde_json::json;
use std::path::PathBuf;

const MAX_TICKS: usize = 4_000;
const ASSUMED_AGENTS: usize = 60;

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum GameName {
    #[default]
    Zelda,
    Platformer,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    game: GameName,
    level: PathBuf,
    /// The level as it is painted, in place of the file.
    text: Option<String>,
    keys: String,
    /// A file of agents, or a folder of traces.
    agents: Option<PathBuf>,
    study: Option<PathBuf>,
    /// A persona, an agent or a player.
    name: String,
}

impl Call<'_> {
    fn board(&self) -> Result<(Board, Request), Error> {
        let request: Request = self.read()?;
        let painted = request
            .text
            .as_ref()
            .map(|text| Source::new("the painted level", text));
        let board = match (request.game, painted) {
            (GameName::Zelda, Some(source)) => Board::zelda(&source)?,
            (GameName::Zelda, None) => Board::zelda(&file_or_bundled_in(
                self.folder,
                &request.level,
                zelda::BUNDLED,
            )?)?,
            (GameName::Platformer, Some(source)) => Board::Platformer(Map::read(&source)?),
            (GameName::Platformer, None) => {
                Board::Platformer(AnyLevel::open(self.folder, &request.level)?.into_map()?)
            }
        };
        Ok((board, request))
    }

    fn agents(&self, request: &Request) -> Result<Agents, Error> {
        request.agents.as_ref().map_or_else(
            || Ok(Agents::assumed(ASSUMED_AGENTS)),
            |path| Agents::read(&self.folder.read(path)?),
        )
    }

    pub(super) fn level(&self) -> Answer {
        let (board, _) = self.board()?;
        Ok(json!({ "text": board.text(), "personas": board.personas()? }))
    }

    pub(super) fn frame(&self) -> Answer {
        let (board, request) = self.board()?;
        Ok(json!(board.frame(&request.keys)))
    }

    pub(super) fn judge(&self) -> Answer {
        let cancellation = &self.limits.cancellation;
        let lost = |why: &Diagnostic, is_proved: bool| {
            Ok(
                json!({ "can_be_won": is_proved.then_some(false), "words": why.message(), "troubles": [] }),
            )
        };
        let (words, found) = match self.board()? {
            (Board::Platformer(map), _) => {
                let network = map.network_unless(cancellation)?;
                if let Some(impasse) = network.impasse() {
                    return lost(&impasse.warning(), impasse.proved);
                }
                let (quit, found) = troubles(&network)?;
                let words = format!(
                    "{:.0}% of casual players give up. Their noise is assumed, and was not measured on people.",
                    100.0 * quit.abs()
                );
                (words, found)
            }
            (Board::Zelda(level, text), request) => {
                if let Some(warning) = level.impasse() {
                    return lost(&warning, true);
                }
                let outlook = self
                    .agents(&request)?
                    .predict(&level, MAX_TICKS, cancellation)?;
                let who = if outlook.fitted {
                    "the fitted population"
                } else {
                    "these agents, which were not fitted to people,"
                };
                let trouble = |&DeathPlace { x, y, share, .. }: &DeathPlace| Trouble {
                    tile: tile_of(&text, [x, y]),
                    weight: share,
                    words: format!("{:.0}% die here", 100.0 * share),
                };
                let deadly = outlook.deaths.iter().filter(|place| place.share >= 0.01);
                (
                    format!("Of {who} {:.0}% win.", 100.0 * outlook.outcomes.win_rate),
                    deadly.map(trouble).collect(),
                )
            }
        };
        Ok(json!({ "can_be_won": true, "words": words, "troubles": found }))
    }

    /// Each trace of a study that was played on this very level, or each agent.
    fn others(&self, board: &Board, request: &Request) -> Result<Vec<(String, String)>, Error> {
        let Board::Zelda(level, _) = board else {
            return Ok(Vec::new());
        };
        if let Some(folder) = &request.study {
            let study = Study::read_in(self.folder, folder, &[])?;
            let played_here = study
                .recordings
                .iter()
                .filter(|one| study.levels[&one.level] == *level);
            return Ok(played_here
                .map(|one| (one.player.clone(), keys_of(&one.commands)))
                .collect());
        }
        let agents = self.agents(request)?.agents;
        let play = |agent: &Agent| {
            self.limits.cancellation.check()?;
            Ok((
                agent.name.clone(),
                keys_of(&agent.play_level(level, MAX_TICKS)?.commands),
            ))
        };
        agents.iter().map(play).collect()
    }

    /// Each with its keys.
    pub(super) fn players(&self) -> Answer {
        let (board, request) = self.board()?;
        Ok(json!(self.others(&board, &request)?))
    }

    pub(super) fn watch(&self) -> Answer {
        let (board, request) = self.board()?;
        Ok(json!(
            board.keys_for(&request.name, &self.limits.cancellation)?
        ))
    }

    pub(super) fn save_level(&self) -> Answer {
        let (board, _) = self.board()?;
        self.save_file(&["txt", "csv"], board.text())
    }

    pub(super) fn save_play(&self) -> Answer {
        let (board, request) = self.board()?;
        self.save_folder(board.files_of(&request.keys)?)
    }
}
