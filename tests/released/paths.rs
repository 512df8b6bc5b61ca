//! The released paths and signatures of items that have moved to another crate.
//! `cargo-semver-checks` cannot follow them there, so `.ci/released` compiles this file.

use questlab::experiments::affect::{Challenge, Tags, emotion_graph, read_challenges, read_log, read_skills};
use questlab::personas::affect::{Forecast, Player, Record, Skills};
use questlab::experiments::{
    AgreementTable, Table, WorldMap, hierarchy_svg, parse_bytes, parse_duration, story_svg,
    write_atomically,
};
use questlab::domains::zelda::{Command, Level};
use questlab::experiments::traces::routes_svg;
use questlab::pddl::{Error, Model, Source};
use questlab::personas::{AgreementConfig, PersonaId, World};
use questlab::search::quest::{CheckReport, Library};
use serde::{Serialize, de::DeserializeOwned};
use std::fmt::{Debug, Display};
use std::path::Path;
use std::time::Duration;

fn is_stored_and_shown<T: Clone + Debug + Display + Serialize + DeserializeOwned + Send + Sync>() {}

fn is_plain_value<T: Default + Eq>() {}

fn main() {
    let _: fn(&str) -> Result<Duration, String> = parse_duration;
    let _: fn(&str) -> Result<u64, String> = parse_bytes;
    let _: fn(&Path, &str) -> Result<(), Error> = write_atomically;
    let _: fn(&Library) -> String = hierarchy_svg;
    let _: fn(&CheckReport) -> String = story_svg;
    let _: fn(&Level, &[(&str, &[Command])]) -> String = routes_svg;

    let _: fn(&Model, &[String], &[String]) -> Result<WorldMap, Error> = WorldMap::new;
    let _: fn(&WorldMap) -> usize = WorldMap::room_count;
    let _: fn(&mut WorldMap, &str, &[String]) -> Result<(), Error> = WorldMap::add_route;
    let _: fn(&WorldMap) -> String = WorldMap::svg;

    let _: fn(&World, &[PersonaId], &AgreementConfig, u64, u64) -> Result<AgreementTable, Error> =
        AgreementTable::measure;
    is_stored_and_shown::<AgreementTable>();

    let _: fn(&Forecast) -> String = emotion_graph;
    let _: fn(&Source) -> Result<Vec<Challenge>, Error> = read_challenges;
    let _: fn(&Source, bool) -> Result<Vec<Record>, Error> = read_log;
    let _: fn(&Source) -> Result<Skills, Error> = read_skills;
    let _: fn() -> String = Tags::schema;
    let _: fn(&Source, Option<&Model>) -> Result<Tags, Error> = Tags::read;
    let _: fn(&Tags, &[String]) -> Vec<Challenge> = Tags::challenges;
    let _: fn(&Tags, &Model, &Player) -> Result<Vec<String>, Error> = Tags::route;
    let Challenge { name, kind, is_disliked, .. } = Challenge::new("first", "gap");
    let _: (String, String, bool) = (name, kind, is_disliked);

    let mut table = Table::new(["name"]);
    table.push([String::new()]);
    let _: String = table.csv();
    is_stored_and_shown::<Table>();
    is_plain_value::<Table>();
}
