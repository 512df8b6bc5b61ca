//! Judges the population on players who were left out of its fit, beside simpler predictions.

use super::manifest::Pipeline;
use super::population::{Habits, Player, fit};
use super::{Agent, Outcomes};
use crate::experiment::{Job, Progress};
use crate::report::{Block, Section};
use indexmap::IndexMap;
use questlab_domains::zelda::{Level, POPULATION_PARAMETERS, ZeldaGame};
use questlab_pddl::{Error, tidy};
use questlab_search::evolution::Variation;
use questlab_search::{Seed, parallel};
use questlab_workbench::GameReport;
use questlab_workbench::table::{Table, fixed};
use rand::seq::SliceRandom;
use serde::Serialize;

const RANDOM_AGENTS: usize = 200;

/// Games, each with its weight.
type Games = Vec<(GameReport, f64)>;

/// One way to predict one level.
#[derive(Serialize)]
pub(super) struct Judged {
    level: &'static str,
    by: &'static str,
    /// Over all folds together.
    #[serde(flatten)]
    outcomes: Outcomes,
    /// The mean over the folds of its distance from that fold's players. That of ticks is a share.
    error: Option<Outcomes>,
}

/// The players of the two levels, dealt into folds.
struct Panel {
    /// For each player, their game on each level.
    games: Vec<[Option<(GameReport, Habits)>; 2]>,
    folds: usize,
}

fn outcomes<'g>(
    games: impl IntoIterator<Item = &'g (GameReport, f64), IntoIter: Clone>,
) -> Outcomes {
    Outcomes::of(games.into_iter().map(|(game, weight)| (game, *weight)))
}

impl Panel {
    fn games(&self, side: usize, is_in: impl Fn(usize) -> bool) -> Games {
        let players = self
            .games
            .iter()
            .enumerate()
            .filter(|(at, _)| is_in(at % self.folds));
        players
            .filter_map(|(_, games)| Some((games[side].as_ref()?.0.clone(), 1.0)))
            .collect()
    }

    /// Those outside a fold who played any of these levels.
    fn players(&self, sides: &[usize], without: Option<usize>) -> Vec<Player> {
        let players = self
            .games
            .iter()
            .enumerate()
            .filter(|(at, _)| Some(at % self.folds) != without);
        let habits = players.map(|(_, games)| {
            sides
                .iter()
                .map(|&side| Some(games[side].as_ref()?.1))
                .collect()
        });
        habits
            .filter(|player: &Player| player.iter().any(Option::is_some))
            .collect()
    }

    /// `predictions` has one for each fold.
    fn judge(&self, side: usize, by: &'static str, predictions: &[Games]) -> Judged {
        let real = (0..self.folds).map(|fold| self.games(side, |other| other == fold));
        let pairs = predictions
            .iter()
            .zip(real)
            .filter(|(_, real)| !real.is_empty());
        let pairs: Vec<_> = pairs
            .map(|(predicted, real)| [outcomes(predicted), outcomes(&real)])
            .collect();
        let mean = |gap: fn(&[Outcomes; 2]) -> f64| {
            tidy(pairs.iter().map(|pair| gap(pair).abs()).sum::<f64>() / pairs.len() as f64)
        };
        let error = Outcomes {
            win_rate: mean(|[ours, real]| ours.win_rate - real.win_rate),
            ticks: mean(|[ours, real]| ours.ticks / real.ticks.max(1.0) - 1.0),
            coins: mean(|[ours, real]| ours.coins - real.coins),
            kills: mean(|[ours, real]| ours.kills - real.kills),
        };
        Judged {
            level: ["A", "B"][side],
            by,
            outcomes: outcomes(predictions.iter().flatten()),
            error: Some(error),
        }
    }
}

impl Pipeline<'_> {
    fn level(&self, side: usize) -> &Level {
        &self.study.levels[&self.levels[side]]
    }

    fn panel(&self) -> Panel {
        let mut players = IndexMap::<_, [_; 2]>::new();
        for side in 0..2 {
            for recording in self
                .study
                .recordings
                .iter()
                .filter(|one| one.level == self.levels[side])
            {
                let game = ZeldaGame::replay(self.level(side), &recording.commands).1;
                players.entry(&recording.player).or_default()[side] =
                    Some((GameReport::of(&game), Habits::of(&game)));
            }
        }
        let mut games: Vec<_> = players.into_values().collect();
        games.shuffle(&mut Seed::new(self.settings.seed).named("folds").generator());
        Panel {
            folds: self.settings.folds.min(games.len()),
            games,
        }
    }

    fn games_of(&self, population: &[(Vec<u8>, f64)], side: usize) -> Games {
        let play = |(parameters, weight): &(Vec<u8>, f64)| {
            (
                GameReport::of(&self.settings.play(self.level(side), parameters)),
                *weight,
            )
        };
        parallel::map(population, play)
    }

    /// The population of all players, and how such populations fare.
    pub(super) fn population(&self, job: &Job<'_>) -> Result<(Vec<Agent>, Vec<Judged>), Error> {
        let panel = self.panel();
        job.start("fitting populations", panel.folds + 3);
        let fitted = |sides: &[usize], without| {
            let levels: Vec<_> = sides.iter().map(|&side| self.level(side)).collect();
            let name = format!("population of levels {sides:?} without fold {without:?}");
            let population = fit(
                self.settings,
                &levels,
                &panel.players(sides, without),
                &name,
                job,
            );
            job.advance();
            population
        };
        let left_out = (0..panel.folds)
            .map(|fold| fitted(&[0, 1], Some(fold)))
            .collect::<Result<Vec<_>, _>>()?;
        let space = self
            .settings
            .evolution
            .search(POPULATION_PARAMETERS.len())
            .0;
        let generator = &mut Seed::new(self.settings.seed).named("unfitted").generator();
        let random: Vec<_> = (0..RANDOM_AGENTS)
            .map(|_| (space.random(generator), 1.0))
            .collect();
        let mut rows = Vec::new();
        for side in 0..2 {
            let each_fold =
                |games: &dyn Fn(usize) -> Games| (0..panel.folds).map(games).collect::<Vec<_>>();
            let always = |games: Games| vec![games; panel.folds];
            let people = outcomes(&panel.games(side, |_| true));
            rows.push(Judged {
                level: ["A", "B"][side],
                by: "people",
                outcomes: people,
                error: None,
            });
            for (by, predictions) in [
                (
                    "population",
                    each_fold(&|fold| self.games_of(&left_out[fold], side)),
                ),
                (
                    "the other players",
                    each_fold(&|fold| panel.games(side, |other| other != fold)),
                ),
                (
                    "population of the other level",
                    always(self.games_of(&fitted(&[1 - side], None)?, side)),
                ),
                (
                    "people on the other level",
                    always(panel.games(1 - side, |_| true)),
                ),
                ("random agents", always(self.games_of(&random, side))),
            ] {
                rows.push(panel.judge(side, by, &predictions));
            }
        }
        let agent = |(number, (values, weight)): (usize, (Vec<u8>, f64))| Agent {
            weight,
            ..Agent::new(
                format!("population-{number}"),
                POPULATION_PARAMETERS,
                &values,
                &self.settings.evolution,
            )
        };
        Ok(((1..).zip(fitted(&[0, 1], None)?).map(agent).collect(), rows))
    }
}

pub(super) fn table(rows: &[Judged]) -> Table {
    let columns = ["level", "predicted by", "win", "ticks", "coins", "kills"];
    let mut table =
        Table::new(
            columns
                .into_iter()
                .chain(["error: win", "in ticks", "in coins", "in kills"]),
        );
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    for Judged {
        level,
        by,
        outcomes,
        error,
    } in rows
    {
        let Outcomes {
            win_rate,
            ticks,
            coins,
            kills,
        } = *outcomes;
        let errors = error.map(|error| {
            [
                percent(error.win_rate),
                percent(error.ticks),
                fixed(error.coins, 1),
                fixed(error.kills, 1),
            ]
        });
        let cells = [level.to_string(), by.to_string(), percent(win_rate)].into_iter();
        table.push(
            cells
                .chain([ticks, coins, kills].map(|median| median.to_string()))
                .chain(errors.unwrap_or_default()),
        );
    }
    table
}

/// The pooled win rates of the populations and of the people, on each level.
pub(super) fn finding(rows: &[Judged]) -> String {
    let rates = |by| {
        let rates = rows
            .iter()
            .filter(|row| row.by == by)
            .map(|row| format!("{:.0}%", 100.0 * row.outcomes.win_rate));
        rates.collect::<Vec<_>>().join(" and ")
    };
    format!(
        "For players left out of the fit, the population predicts that {} win, and {} do. Fitted on the other level only, it predicts {}.",
        rates("population"),
        rates("people"),
        rates("population of the other level")
    )
}

pub(super) fn section(rows: &[Judged]) -> Section {
    let key = "The players are dealt into folds, and each fold is predicted without it. The figures are medians over all folds, \
        and each error is the mean over single folds. \"The other players\" shows how much of that is chance, but needs people to \
        have played the level. Only the last three rows of a level do without that.";
    Section::main(
        "The population",
        vec![
            Block::table("Predicting left-out players", table(rows)),
            Block::Text(key.into()),
        ],
    )
}
