use crate::cli::{Exit, Output, PersonaSearch, TaskFiles, write_new_file};
use questlab_pddl::{Error, PlanText};
use questlab_personas::{Engine, World};
use questlab_workbench::{TileWorld, WorldMap};
use serde_json::json;
use std::path::PathBuf;

/// Draw the map of a world as SVG, with the routes of plans or personas
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  questlab show domain.pddl problem.pddl --connected path \
                        --personas personas.toml --out map.svg"
)]
pub(crate) struct Show {
    #[command(flatten)]
    task: TaskFiles,
    /// The predicates that link two rooms, separated by commas
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        default_value = "connected"
    )]
    connected: Vec<String>,
    /// The predicates that put a thing in a room, separated by commas
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        default_value = "at"
    )]
    at: Vec<String>,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "out")]
    force: bool,
    /// Draw the route of this plan. May be repeated
    #[arg(long, value_name = "FILE")]
    plan: Vec<PathBuf>,
    /// Draw the route of each persona in this file. A tile space has its own
    #[arg(long, value_name = "FILE")]
    personas: Option<PathBuf>,
    #[command(flatten)]
    search: PersonaSearch,
}

/// A world as rooms, or as tiles.
enum Drawing {
    Rooms(Box<WorldMap>),
    Tiles(Box<TileWorld>),
}

impl Show {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let mut model = self.task.model()?;
        let mut drawing = match self.task.tiles()? {
            Some(tiles) => Drawing::Tiles(Box::new(tiles)),
            None => Drawing::Rooms(Box::new(WorldMap::new(&model, &self.connected, &self.at)?)),
        };
        for path in &self.plan {
            let source = self.task.reading.source(path)?;
            let plan = PlanText::read(&source)?;
            match &mut drawing {
                Drawing::Rooms(map) => map.add_route(source.name(), &plan.calls())?,
                Drawing::Tiles(tiles) => tiles.add_route(source.name(), &plan)?,
            }
        }
        let mut shortfalls = Vec::new();
        if self.personas.is_some() || matches!(drawing, Drawing::Tiles(_)) && self.plan.is_empty() {
            let (personas, chosen) = self
                .search
                .read(&self.task.personas(self.personas.as_deref())?, &mut model)?;
            let world = World::new(&model, &personas)?;
            let engine = self.search.engine();
            for persona in chosen {
                let name = personas.name(persona);
                let play = world.play(persona, &engine, self.search.seed())?;
                if engine.engine == Engine::Exact && !play.is_optimal {
                    shortfalls.push(engine.out_of_states(name));
                }
                match &mut drawing {
                    Drawing::Rooms(map) => {
                        map.add_route(&WorldMap::title(name, &play), &world.route(&play.plan))?
                    }
                    Drawing::Tiles(tiles) => tiles.add_play(&world, persona, &play),
                }
            }
        }
        let (rooms, noun, svg) = match drawing {
            Drawing::Rooms(map) => (map.room_count(), "rooms", map.svg()),
            Drawing::Tiles(tiles) => (tiles.map().kinds().count(), "tiles", tiles.svg()),
        };
        let Some(path) = self.out else {
            return Ok(output.finish_short(
                &shortfalls,
                json!({ "rooms": rooms, "svg": svg }),
                &svg,
            ));
        };
        let file = path.display().to_string();
        write_new_file(&path, svg, self.force)?;
        let text = format!("The map of {rooms} {noun} is {file}\n");
        Ok(output.finish_short(&shortfalls, json!({ "rooms": rooms, "file": file }), text))
    }
}
