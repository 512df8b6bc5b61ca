//! A game's levels as the subject of a study.

use super::lab::{Cast, RunId, ground};
use super::portrait::Portrait;
use super::study::read_level;
use super::{Lab, Study, Subject};
use questlab_domains::platformer::{Map, Profile, Tile};
use questlab_domains::{Design, Levels, WorldSpace, zelda};
use questlab_pddl::{Error, Files, PlanText, tidy};
use questlab_personas::Engine;
use questlab_personas::affect::Outlook;
use questlab_search::{Generator, Seed, parallel};
use questlab_workbench::{GameReport, draw};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// The report draws so many of the best levels.
const LEVELS_DRAWN: usize = 3;
/// So many edits of one kind of tile show whether fitness ignores it, out of so many of any kind.
const MUTANTS: usize = 3;
const EDITS_TRIED: usize = 100;
/// The longest that an agent of the population plays.
const MAX_TICKS: usize = 4_000;
/// The plays behind a forecast of frustration, and the LOT-R score of their player.
const PLAYS: u32 = 200;
const LOT_R: u8 = 12;

/// A persona's name, and its plan.
type Route<'p> = (&'p str, PlanText);

/// Some plans in the engine.
pub(super) struct Played {
    are_won: bool,
    picture: String,
}

/// A level with an engine.
pub(super) trait Playable: Design {
    /// What its pictures show.
    const KEY: &str;

    /// The places of each kind of pickup, enemy and checkpoint.
    fn things(&self) -> [Vec<[i32; 2]>; 3];

    /// The places of each other kind of tile that an edit can change.
    fn terrain(&self) -> [Vec<[i32; 2]>; 2];

    fn play(&self, routes: &[Route<'_>]) -> Result<Played, Error>;

    /// As [`Subject::closeness`].
    fn closeness(&self, study: &Study) -> Result<(f64, Vec<f64>), Error>;
}

impl Playable for zelda::Level {
    const KEY: &str = draw::zelda::KEY;

    fn things(&self) -> [Vec<[i32; 2]>; 3] {
        [zelda::Kind::Coin, zelda::Kind::Ghost, zelda::Kind::Health]
            .map(|kind| self.corners_of(kind).collect())
    }

    fn terrain(&self) -> [Vec<[i32; 2]>; 2] {
        [self.walls().collect(), self.goals().collect()]
    }

    fn play(&self, routes: &[Route<'_>]) -> Result<Played, Error> {
        let ways = self.ways();
        let games = routes
            .iter()
            .map(|(_, plan)| Ok(ways.play_plan(plan)?.game));
        let games = games.collect::<Result<Vec<_>, Error>>()?;
        let title = |((name, _), game): (&Route<'_>, _)| {
            let [ticks, outcome, hp, coins, kills] = GameReport::of(game).cells();
            format!("{name}: {outcome}, {ticks} ticks, {hp} hp, {coins} coins, {kills} kills")
        };
        let titles: Vec<_> = routes.iter().zip(&games).map(title).collect();
        let panels: Vec<_> = titles
            .iter()
            .zip(&games)
            .map(|(title, game)| (&**title, &game.commands[..]))
            .collect();
        Ok(Played {
            are_won: games
                .iter()
                .all(|game| game.outcome == zelda::ZeldaOutcome::Win),
            picture: draw::zelda::routes_svg(self, &panels),
        })
    }

    fn closeness(&self, study: &Study) -> Result<(f64, Vec<f64>), Error> {
        let Some(agents) = &study.agents else {
            return Ok((0.0, Vec::new()));
        };
        let win_rate = agents
            .predict(self, MAX_TICKS, &Default::default())?
            .outcomes
            .win_rate;
        Ok((
            1.0 - (win_rate - study.settings.evolution.target_win_rate).abs(),
            vec![win_rate],
        ))
    }
}

impl Playable for Map {
    const KEY: &str = draw::platformer::KEY;

    fn things(&self) -> [Vec<[i32; 2]>; 3] {
        [Tile::Coin, Tile::Enemy, Tile::Checkpoint].map(|tile| self.grid().cells_of(tile).collect())
    }

    fn terrain(&self) -> [Vec<[i32; 2]>; 2] {
        [Tile::Solid, Tile::Spikes].map(|tile| self.grid().cells_of(tile).collect())
    }

    fn play(&self, routes: &[Route<'_>]) -> Result<Played, Error> {
        let network = self.network();
        let plays = routes
            .iter()
            .map(|(_, plan)| network.play_plan(plan))
            .collect::<Result<Vec<_>, _>>()?;
        let titles: Vec<_> = (routes.iter().zip(&plays))
            .map(|((name, _), play)| {
                format!(
                    "{name}: {} ticks, {} coins",
                    play.game.ticks,
                    play.game.coins()
                )
            })
            .collect();
        let panels: Vec<_> = titles
            .iter()
            .zip(&plays)
            .map(|(title, play)| (&**title, &play.trail[..]))
            .collect();
        Ok(Played {
            are_won: plays.iter().all(|play| play.game.is_won),
            picture: draw::platformer::routes_svg(self, &panels),
        })
    }

    fn closeness(&self, study: &Study) -> Result<(f64, Vec<f64>), Error> {
        let network = self.network();
        if network.impasse().is_some() {
            return Ok((0.0, Vec::new()));
        }
        let route = network.challenges(Profile::Casual.noise())?;
        let forecast =
            Profile::Casual
                .player(Outlook::new(LOT_R)?)
                .play_often(&route, PLAYS, Seed::new(0));
        let wanted = &study.settings.evolution.target_frustration;
        let mut felt = vec![0.0; wanted.len()];
        for (position, part) in forecast.parts.iter().enumerate() {
            let stretch =
                route.column(position) as usize * wanted.len() / self.grid().size()[0] as usize;
            felt[stretch] = tidy(felt[stretch] + part.frustration());
        }
        let squares: f64 = felt
            .iter()
            .zip(wanted)
            .map(|(felt, wanted)| (felt - wanted) * (felt - wanted))
            .sum();
        // Those who give up feel nothing of the rest, and that is no way to meet a curve.
        Ok((
            (1.0 - forecast.quit()) / (1.0 + (squares / wanted.len() as f64).sqrt()),
            felt,
        ))
    }
}

impl<D: Playable> Lab<'_, Levels<D>> {
    /// The plays that scored a level. Results depend on the seed alone, so playing again gives them.
    fn played(&self, level: &D, seed: u64) -> Result<Played, Error> {
        let engine = self.study.settings.evolution.engine();
        let cast = Cast {
            personas: &self.study.fitness_personas,
            engine: &engine,
            seed: RunId::first(seed).scoring(),
        };
        let built = self.space.build(level)?;
        let world = ground(&built)?;
        let mut routes = Vec::new();
        for (&persona, play) in cast.personas.iter().zip(self.play(cast, level, &world)?) {
            routes.push((
                built.personas.name(persona),
                world.task().plan_text(&play.plan),
            ));
        }
        level.play(&routes)
    }
}

impl<D: Playable> Subject for Levels<D> {
    const HAS_BASELINE: bool = true;

    fn given(&self, path: &str, files: &dyn Files) -> Result<D, Error> {
        read_level(files, path)
    }

    fn size(&self, level: &D) -> usize {
        level.things().iter().map(Vec::len).sum()
    }

    fn alleles(&self, level: &D) -> Vec<u64> {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        level
            .things()
            .iter()
            .chain(&level.terrain())
            .map(|places| hasher.hash_one(places))
            .collect()
    }

    fn mutants(&self, level: &D, gene: usize) -> Vec<D> {
        let own = self.alleles(level);
        let differs_there_alone = |mutant: &D| {
            let changes = own
                .iter()
                .zip(self.alleles(mutant))
                .map(|(&own, other)| own != other);
            changes
                .enumerate()
                .all(|(changed, is_changed)| is_changed == (changed == gene))
        };
        let generator = &mut Seed::new(0).at(gene).generator();
        let edits = (0..EDITS_TRIED).map(|_| level.edited(generator));
        edits.filter(differs_there_alone).take(MUTANTS).collect()
    }

    fn edited(&self, level: &D, generator: &mut Generator) -> D {
        level.edited(generator)
    }

    fn closeness(&self, level: &D, study: &Study) -> Result<(f64, Vec<f64>), Error> {
        level.closeness(study)
    }

    fn picture(lab: &Lab<'_, Self>, level: &D, seed: u64) -> Result<Option<String>, Error> {
        Ok(Some(lab.played(level, seed)?.picture))
    }

    fn is_won(lab: &Lab<'_, Self>, level: &D, seed: u64) -> Result<Option<bool>, Error> {
        Ok(Some(lab.played(level, seed)?.are_won))
    }

    fn portrait(lab: &Lab<'_, Self>, best: &[D], seed: u64, _: Engine) -> Result<Portrait, Error> {
        let path = |position: usize| format!("levels/{:02}.txt", position + 1);
        let figure = |(position, level): (usize, &D)| {
            let caption = format!(
                "{}, with each persona's route in the engine. {}",
                path(position),
                D::KEY
            );
            Ok::<_, Error>((caption, lab.played(level, seed)?.picture))
        };
        Ok(Portrait {
            maps: parallel::try_map(best.iter().enumerate().take(LEVELS_DRAWN), figure)?,
            files: best
                .iter()
                .enumerate()
                .map(|(position, level)| (path(position), level.text()))
                .collect(),
            ..Portrait::default()
        })
    }
}
