//! The released paths and signatures of items that have moved to another crate.
//! `cargo-semver-checks` cannot follow them there, so `.ci/released` compiles this file.

use questlab::experiments::{
    AgreementTable, Table, WorldMap, hierarchy_svg, parse_bytes, parse_duration, story_svg,
    write_atomically,
};
use questlab::pddl::{Error, Model};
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

    let _: fn(&Model, &[String], &[String]) -> Result<WorldMap, Error> = WorldMap::new;
    let _: fn(&WorldMap) -> usize = WorldMap::room_count;
    let _: fn(&mut WorldMap, &str, &[String]) -> Result<(), Error> = WorldMap::add_route;
    let _: fn(&WorldMap) -> String = WorldMap::svg;

    let _: fn(&World, &[PersonaId], &AgreementConfig, u64, u64) -> Result<AgreementTable, Error> =
        AgreementTable::measure;
    is_stored_and_shown::<AgreementTable>();

    let mut table = Table::new(["name"]);
    table.push([String::new()]);
    let _: String = table.csv();
    is_stored_and_shown::<Table>();
    is_plain_value::<Table>();
}
