//! Spaces whose worlds are maps.

use crate::support::Scratch;
use questlab_domains::TileSpace;
use questlab_search::Seed;
use questlab_search::evolution::Variation;
use std::collections::BTreeSet;

fn own_space() -> Scratch {
    let scratch = Scratch::new();
    scratch.run("new tiles crypt").expect(0, &[]);
    scratch
}

#[test]
fn edits_keep_the_counts_and_the_fixed_tiles() {
    let space = TileSpace::open("dungeon").unwrap();
    let generator = &mut Seed::new(1).generator();
    let mut parents = [space.start().clone(), space.random(generator)];
    let mut counts = BTreeSet::new();
    for round in 0..1_000 {
        let child = space.breed([&parents[0], &parents[1]], generator);
        for (position, kind) in space.legend().iter().enumerate() {
            let tiles = child.tiles_of(position);
            if let Some([least, most]) = kind.count {
                assert!(
                    (least..=most).contains(&tiles.len()),
                    "{}",
                    space.text(&child)
                );
                counts.insert((kind.character, tiles.len()));
            } else if position != space.floor() {
                assert_eq!(tiles, space.start().tiles_of(position));
            }
        }
        parents[round % 2] = child;
    }
    assert_eq!(
        counts.len(),
        3 + 3 + 2 + 2,
        "every count that is allowed comes up"
    );
}

#[test]
fn a_corridor_is_worth_what_a_hand_count_gives() {
    let scratch = own_space();
    scratch.write("corridor.txt", "@^g>");
    let found = scratch
        .run("playtest crypt corridor.txt --json")
        .expect(0, &[])
        .json();
    // Only the trap and then two or three wounds kill: 1/4 times 1/2.
    let runner = &found["personas"][0];
    assert_eq!(runner["win_rate"], 0.875);
    super::assert_close(
        runner["utility"].as_f64().unwrap(),
        0.875 * 2.85 - 0.125 * 3.1,
        "the Runner",
    );
    let planned = scratch.run("plan crypt corridor.txt --json").json();
    assert_eq!(planned["goal_probability"]["value"], 0.875);
}

#[test]
fn a_map_as_people_save_it_is_the_same_map() {
    let scratch = own_space();
    let problem = |map: &str| {
        scratch.write("own.txt", map);
        scratch
            .run("compose crypt own.txt --out world --force")
            .expect(0, &[]);
        scratch.read("world/problem.pddl")
    };
    let clean = problem("@.g\n#$>\n");
    for saved in [
        "\u{feff}@.g\r\n#$>\r\n",
        "\n@.g  \n#$>\n\n",
        "@,.,g\n#,$,>",
        "@\t.\tg\n#\t$\t>",
    ] {
        assert_eq!(problem(saved), clean, "{saved:?}");
    }
}

#[test]
fn a_fault_in_a_map_or_a_legend_is_located() {
    let scratch = own_space();
    for (map, phrases) in [
        ("@.g\n#X>", ["own.txt:2:2", "no tile 'X'"]),
        ("@.g\n#>", ["own.txt:2", "row"]),
        ("", ["own.txt", "this has 0"]),
    ] {
        scratch.write("own.txt", map);
        scratch.run("plan crypt own.txt").expect(31, &phrases);
    }
    let legend = scratch.read("crypt/legend.toml");
    for (right, wrong, phrases) in [
        (
            "(goblin {tile})",
            "(gobiln {tile})",
            ["legend.toml:10", "gobiln"],
        ),
        (
            "(gem {tile})",
            "(gem {neighbour})",
            ["legend.toml:11", "neighbours"],
        ),
        ("[1, 3]", "[3, 1]", ["legend.toml:10", "fewest first"]),
        ("[1, 3]", "[30, 30]", ["map.txt", "room for"]),
        ("#e6756b", "red'/><script>", ["legend.toml:10", "#rrggbb"]),
    ] {
        scratch.write("crypt/legend.toml", &legend.replace(right, wrong));
        scratch.run("check crypt").expect(31, &phrases);
    }
}

#[test]
fn a_picture_has_the_tiles_the_routes_and_the_names_as_text() {
    let scratch = own_space();
    let legend = scratch.read("crypt/legend.toml");
    scratch.write(
        "crypt/legend.toml",
        &legend.replace("\"goblin\"", "\"<goblin>\""),
    );
    scratch
        .run("show crypt map.txt --out map.svg")
        .expect(0, &[]);
    let picture = scratch.read("map.svg");
    assert!(picture.contains("goblin") && !picture.contains("<goblin>"));
    assert!(
        ["Runner", "Slayer", "Hoarder", "#f5d442"]
            .iter()
            .all(|it| picture.contains(it))
    );
}

#[test]
fn a_study_runs_on_a_tile_space_and_one_seed_gives_one_result() {
    let scratch = own_space();
    scratch.write("crypt/map.txt", "@..g\n.#.$\n...>\n");
    let study = |threads| {
        let settings = "--set space=crypt --set runs=2 --set evolution.generations=2 --set evolution.mu=5 --set evolution.lambda=4";
        let ran = scratch.run(&format!(
            "run dungeon {settings} --threads {threads} --out run{threads} --json"
        ));
        ran.expect(0, &[]).json()["effect"].clone()
    };
    let effect = study(1);
    assert_eq!(effect["runs"], 2);
    assert_eq!(effect, study(2));
}
