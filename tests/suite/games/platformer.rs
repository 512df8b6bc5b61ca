//! The platformer on tiles: its engine, its reader and its PDDL.

use crate::planning::real_data::from_environment;
use crate::support::{Scratch, persona_plans};
use questlab_domains::Design;
use questlab_domains::platformer::{Input, Level, MAPS, Map, PlatformerGame, TILE, Tile};
use questlab_pddl::Source;
use questlab_search::Seed;
use rand::RngExt;

const RIGHT: Input = Input {
    direction: 1,
    jump: false,
};

pub(crate) fn map(text: &str) -> Map {
    Map::read(&Source::new("map", text)).unwrap()
}

/// Ground with a gap between two runs of 12 tiles.
pub(crate) fn gap(width: usize) -> String {
    format!(
        "{}\n{1}{2}{1}\n",
        "-".repeat(width + 24),
        "X".repeat(12),
        "-".repeat(width)
    )
}

fn after(map: &Map, inputs: impl IntoIterator<Item = Input>) -> PlatformerGame<'_> {
    let mut game = PlatformerGame::new(map);
    for input in inputs {
        game.tick(input);
    }
    game
}

#[test]
fn a_runner_takes_coins_and_wins_at_the_right_edge() {
    // From the middle of the first tile to the edge of the fifth are 84 pixels, at 6 a tick.
    let flat = map("--o--\nXXXXX");
    assert_eq!(
        [13, 14].map(|ticks| after(&flat, vec![RIGHT; ticks]).is_won),
        [false, true]
    );
    assert_eq!(after(&flat, [RIGHT; 14]).coins(), 1);
}

#[test]
fn gaps_spikes_and_enemies_send_the_player_back_to_the_last_checkpoint() {
    for text in [
        "--C------\nXXXXX-XXX",
        "--C--^---\nXXXXXXXXX",
        "--C--E---\nXXXXXXXXX",
    ] {
        let level = map(text);
        let mut game = PlatformerGame::new(&level);
        while game.deaths == 0 && game.ticks < 100 {
            game.tick(RIGHT);
        }
        assert_eq!(
            (game.deaths, game.position()),
            (1, [2 * TILE + TILE / 2, TILE]),
            "{text}"
        );
    }
}

#[test]
fn a_jump_clears_nine_tiles_and_climbs_four() {
    let is_winnable = |text: String| map(&text).network().impasse().is_none();
    assert_eq!([9, 10].map(|width| is_winnable(gap(width))), [true, false]);
    let wall = |height| format!("{}XXXXXXXX", "----X---\n".repeat(height));
    assert_eq!(
        [4, 5].map(|height| is_winnable(wall(height))),
        [true, false]
    );
}

#[test]
fn a_gap_that_is_too_wide_is_proved_unsolvable_and_named() {
    let scratch = Scratch::with(&[("wide.txt", &gap(14))]);
    let compiled = scratch.run("platformer compile wide.txt --out . --json");
    let impasse = &compiled
        .expect(0, &["unsolvable", "Columns 13 to 26"])
        .json()["impasse"];
    assert_eq!(
        impasse.to_string(),
        r#"{"column":12,"row":1,"gap":14,"proved":true}"#
    );
    scratch
        .run("plan domain.pddl problem.pddl")
        .expect(11, &["beyond-column-12"]);
    scratch
        .run("affect simulate wide.txt")
        .expect(31, &["column 12"]);
}

#[test]
fn an_impasse_blames_the_width_of_a_gap_only_if_that_is_the_cause() {
    let cause = |text: &str| {
        map(text)
            .network()
            .impasse()
            .unwrap()
            .warning()
            .message()
            .to_owned()
    };
    let under_a_roof = "XXXXXXXXXXXXXXXX\n----------------\nP---------------\nXXXXX-------XXXX";
    assert!(
        cause(under_a_roof)
            .ends_with("gap of 7, and no jump has the room or the height to cross it")
    );
    assert!(cause("P--^^^^^^^^^^^^^---\nXXXXXXXXXXXXXXXXXXX").contains("of spikes"));
}

#[test]
fn a_move_that_no_pattern_makes_is_found_by_trying_all_keys() {
    // The only way on is to fall past the ledge and steer back under it.
    let hook = map("P---X-\nXXX-X-\nXXX-X-\n----X-\n-XX^X-\n-XXXX-\n------\nXXXXXX");
    for (_, plan) in persona_plans(hook.world_files(), 100) {
        assert!(hook.network().play_plan(&plan).unwrap().game.is_won);
    }
}

#[test]
fn an_enemy_in_a_passage_one_tile_high_can_be_passed() {
    let tunnel = map(&format!(
        "{}P----E-E----\nXXXXXXXXXXXX",
        "--XXXXXXXX--\n".repeat(6)
    ));
    assert!(tunnel.network().play_through().unwrap().game.is_won);
}

#[test]
fn every_plan_of_every_persona_wins_with_its_coins() {
    let bundled = MAPS.iter().map(|(_, text)| map(text));
    let generated = (0..12).map(|seed| Map::generate(&mut Seed::new(seed).generator()));
    let mut played = 0;
    for level in bundled.chain(generated) {
        let network = level.network();
        for (name, plan) in persona_plans(network.world_files(), 100) {
            let play = network.play_plan(&plan).unwrap();
            assert_eq!(
                play.game.is_won,
                network.impasse().is_none(),
                "{name}\n{}",
                level.text()
            );
            assert_eq!(
                (play.game.deaths, play.game.coins()),
                (0, play.predicted_coins)
            );
            played += usize::from(play.game.is_won);
        }
    }
    assert!(played >= 40);
}

/// Random keys share nothing with the search for moves.
#[test]
fn no_keys_get_further_than_an_impasse_says() {
    let mut impasses = 0;
    for seed in 0..40 {
        let random = &mut Seed::new(seed).generator();
        let mut tile = |row: usize| {
            if random.random_bool([0.1, 0.25, 0.45][row / 4]) {
                'X'
            } else {
                '-'
            }
        };
        let rest: String = (1..10)
            .flat_map(|row| (0..14).map(|_| tile(row)).chain(['\n']).collect::<Vec<_>>())
            .collect();
        let level =
            map(&format!("{}\n{rest}", "X".repeat(14))
                .replace('\n', &format!("{}X\n", "-".repeat(14))));
        let Some(impasse) = level.network().impasse() else {
            continue;
        };
        impasses += 1;
        let mut game = PlatformerGame::new(&level);
        for _ in 0..3_000 {
            let input = Input {
                direction: [1, 1, 0, -1][random.random_range(..4_usize)],
                jump: random.random(),
            };
            for _ in 0..random.random_range(1..16) {
                game.tick(input);
            }
        }
        assert!(impasse.proved && !game.is_won, "{}", level.text());
    }
    assert!(impasses >= 3, "{impasses}");
}

#[test]
fn personas_trade_time_coins_and_risk() {
    let scratch = Scratch::new();
    scratch
        .run("platformer compile spire --out .")
        .expect(0, &[]);
    let played = scratch
        .run("playtest domain.pddl problem.pddl --personas personas.toml --json")
        .json();
    let measure = |persona: usize, name: &str| {
        played["personas"][persona]["measures"][name]
            .as_f64()
            .unwrap()
    };
    assert!(measure(0, "ticks") < measure(1, "ticks").min(measure(2, "ticks")));
    assert!(measure(1, "coins") > measure(0, "coins").max(measure(2, "coins")));
    assert!(measure(2, "risk") < measure(0, "risk").min(measure(1, "risk")));
}

#[test]
fn the_commands_play_a_plan_for_a_map_and_for_a_course() {
    for name in ["orchard", "foothills"] {
        let scratch = Scratch::new();
        scratch
            .run(&format!("platformer compile {name} --out ."))
            .expect(0, &[]);
        scratch
            .run("plan domain.pddl problem.pddl --plan-file plan")
            .expect(0, &[]);
        let ran = scratch
            .run(&format!(
                "platformer run {name} plan --json --out route.svg"
            ))
            .expect(0, &[])
            .json();
        assert_eq!(
            (&ran["outcome"], &ran["coins"]),
            (&"win".into(), &ran["predicted"]["coins"])
        );
        assert!(scratch.read("route.svg").contains("<circle") || ran["coins"] == 0);
        scratch.write(
            "plan",
            &scratch
                .read("plan")
                .lines()
                .skip(1)
                .collect::<Vec<_>>()
                .join("\n"),
        );
        scratch
            .run(&format!("platformer run {name} plan"))
            .expect(31, &["plan:1"]);
    }
}

#[test]
fn each_route_of_a_course_is_laid_out_with_its_pickups() {
    let text = r#"course = ["gap-4", [["pickup", "spikes-4"], [[["enemy-4", "pickup"], ["gap-2", "pickup"]]], ["pickup"]]]"#;
    let level = Level::read(&Source::new("course", text))
        .unwrap()
        .laid_out()
        .unwrap();
    assert_eq!(level.grid().cells_of(Tile::Coin).count(), 4);
    let (_, collector) = &persona_plans(level.world_files(), 100)[1];
    let game = level.network().play_plan(collector).unwrap().game;
    assert_eq!((game.is_won, game.coins()), (true, 4));
}

#[test]
fn a_map_is_the_same_however_it_is_saved() {
    let clean = map("--o-\n-E--\nXX-X\n");
    for text in [
        "--o-  \r\n-E--\r\nXX-X\r\n\r\n",
        "  o\n E\nXX X",
        ",,o,\n,E,,\nX,X,,X",
        "\n..o.\n.E..\nXX.X",
    ] {
        assert_eq!(map(text), clean, "{text:?}");
    }
}

#[test]
fn a_slip_in_a_map_has_its_place_and_cause() {
    for (text, place, cause) in [
        ("----\n-#--\nXXXX", "m:2:2", "unknown tile `#`"),
        ("----\n---\nXXXX", "m:2:3", "3 tiles, where most have 4"),
        ("--C-\n----\nXXXX", "m:1:3", "a solid tile under it"),
        ("P-P-\nXXXX", "m:1:3", "a second start"),
        ("----\n----", "m", "no ground"),
        ("", "m", "0 by 0"),
    ] {
        Scratch::with(&[("m", text)])
            .run("platformer compile m --out .")
            .expect(31, &[place, cause]);
    }
}

#[test]
fn the_start_is_the_low_ground_and_not_a_roof_or_a_hollow() {
    assert_eq!(
        map("------\nX--XXX\nX-----\nXXXXXX\nX--XXX\nXXXXXX").start(),
        [1, 2]
    );
}

#[test]
#[ignore = "needs the corpus"]
fn every_level_of_the_corpus_is_won() {
    let corpus = from_environment("QUESTLAB_SHARED").join("data/platformer");
    let paths = std::fs::read_dir(corpus)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let levels: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|ending| ending == "txt"))
        .collect();
    assert_eq!(levels.len(), 15);
    for level in levels {
        let scratch = Scratch::new();
        scratch
            .run_on("platformer compile --out .", &[&level])
            .expect(0, &[]);
        scratch
            .run("plan domain.pddl problem.pddl --plan-file plan")
            .expect(0, &[]);
        scratch
            .run_on("platformer run", &[&level, &scratch.path("plan")])
            .expect(0, &["win"]);
    }
}

/// The goal lies on a ledge at each point of each arc, with no other ground but the start's.
#[test]
#[ignore = "needs the corpus"]
fn a_jump_reaches_each_point_of_the_corpuss_arcs() {
    let path = from_environment("QUESTLAB_SHARED").join("data/platformer/jumps.json");
    let arcs: serde_json::Value =
        serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    let arcs: Vec<Vec<[i32; 2]>> = serde_json::from_value(arcs["jumps"].clone()).unwrap();
    for [across, up] in arcs.concat().into_iter().filter(|point| point[0] > 0) {
        let mut rows = vec![vec!['-'; 30]; 8];
        rows[6][0] = 'P';
        rows[7][0] = 'X';
        rows[(7 + up) as usize][across as usize..].fill('X');
        let text: Vec<String> = rows.into_iter().map(String::from_iter).collect();
        assert_eq!(
            map(&text.join("\n")).network().impasse(),
            None,
            "{across} {up}"
        );
    }
}
