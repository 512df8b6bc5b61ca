//! A tile world as a board: its legend, a map as it is painted, and a person's play on it.

use super::{Answer, Call};
use questlab_domains::TileSpace;
use questlab_pddl::{Diagnostic, Error, Model, Source};
use questlab_workbench::TileWorld;
use questlab_workbench::draw::tile_colour;
use serde::Deserialize;
use serde_json::json;
use std::path::PathBuf;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    /// The space, and the map's file.
    domain: PathBuf,
    problem: PathBuf,
    /// The map as it is painted, in place of the file.
    map: Option<String>,
}

fn player_tile(world: &TileWorld, now: &Model) -> Option<usize> {
    let mut places = world.space().player_facts(world.map(), now);
    places
        .find(|(_, fact)| now.init.get(fact).is_some_and(|stated| stated.value))
        .map(|(tile, _)| tile)
}

impl Call<'_> {
    /// `None` unless the request names a tile space.
    pub(super) fn tile_world(&self) -> Result<Option<TileWorld>, Error> {
        let Request {
            domain,
            problem,
            map,
        } = self.read()?;
        let Some(text) = map else {
            return TileWorld::open(self.folder, &domain, &problem);
        };
        let space = TileSpace::open_in(self.folder, &domain)?;
        let map = space.read_map(&Source::new("the painted map", text))?;
        TileWorld::new(space, map).map(Some)
    }

    fn tiles(&self) -> Result<TileWorld, Error> {
        self.tile_world()?
            .ok_or_else(|| Diagnostic::error("this is no tile world").into())
    }

    pub(super) fn legend(&self) -> Answer {
        let world = self.tiles()?;
        let space = world.space();
        let at_start = player_tile(&world, world.model());
        let start = at_start.and_then(|tile| world.map().kinds().nth(tile));
        let kinds = space.legend().iter().enumerate().map(|(position, kind)| {
            json!({ "mark": kind.character, "name": kind.name, "is_solid": kind.is_solid, "colour": tile_colour(space, position) })
        });
        let mark = |kind: usize| space.legend()[kind].character;
        Ok(
            json!({ "text": space.text(world.map()), "kinds": kinds.collect::<Vec<_>>(), "floor": mark(space.floor()), "start": start.map(mark) }),
        )
    }

    /// The dice decide each step that does not name its outcome.
    pub(super) fn tile_play(&self) -> Answer {
        let world = self.tiles()?;
        let session = self.session()?;
        let now = session.now();
        let report = session.report();
        let width = world.map().width();
        Ok(json!({
            "text": world.space().text(&world.space().remaining(world.map(), now)),
            "player": player_tile(&world, now).map(|tile| [tile % width, tile / width]),
            "steps": report.plan,
            "choices": session.choices(),
            "values": now.start().1,
            "goal": questlab_analysis::goal_status(now),
            "is_goal": report.goal_reached,
        }))
    }

    pub(super) fn save_map(&self) -> Answer {
        let world = self.tiles()?;
        self.save_file(&["txt", "csv"], world.space().text(world.map()))
    }
}
