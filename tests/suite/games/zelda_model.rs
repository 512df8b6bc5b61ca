//! The PDDL model of the Zelda-like game, against its engine.

use crate::planning::real_data::from_environment;
use crate::support::{Scratch, persona_plans, repository};
use questlab_domains::Design;
use questlab_domains::zelda::{BUNDLED, Kind, Level, ZeldaOutcome};
use questlab_pddl::Source;
use questlab_search::Seed;
use rayon::prelude::*;

fn level(map: &str) -> Level {
    Level::read(&Source::new("map", map)).unwrap()
}

/// For each persona, the share of its plays that win as predicted.
fn shares_as_predicted(levels: &[Level]) -> Vec<f64> {
    let judge = |level: &Level| {
        let ways = level.ways();
        let is_as_predicted = |(_, plan)| {
            let play = ways.play_plan(&plan).unwrap();
            let predicted = play.predicted;
            (play.game.outcome, play.game.coins, play.game.kills)
                == (ZeldaOutcome::Win, predicted.coins, predicted.kills)
                && play.game.hp.abs_diff(predicted.hp) <= 10
        };
        persona_plans(ways.world_files(), 300)
            .into_iter()
            .map(is_as_predicted)
            .collect::<Vec<_>>()
    };
    let verdicts: Vec<_> = levels.par_iter().map(judge).collect();
    let share = |persona| {
        verdicts
            .iter()
            .filter(|all: &&Vec<bool>| all[persona])
            .count() as f64
            / levels.len() as f64
    };
    (0..4).map(share).collect()
}

fn generated(seeds: std::ops::Range<u64>) -> Vec<Level> {
    seeds
        .map(|seed| Level::generate(&mut Seed::new(seed).generator()))
        .collect()
}

#[test]
fn the_model_predicts_the_engine_on_generated_levels() {
    let shares = shares_as_predicted(&generated(0..10));
    assert!(shares.iter().all(|&share| share >= 0.9), "{shares:?}");
}

#[test]
#[ignore = "needs the study's levels"]
fn the_model_predicts_the_engine_on_the_bundled_the_studys_and_fifty_generated_levels() {
    let maps = from_environment("QUESTLAB_SHARED").join("data/flower-hunter/Maps");
    let mut levels = generated(1_000..1_050);
    levels.extend(BUNDLED.iter().map(|(_, text)| level(text)));
    levels.extend(["Level1.csv", "Level2.csv"].map(|name| Level::open(maps.join(name)).unwrap()));
    let shares = shares_as_predicted(&levels);
    println!("as predicted: {shares:?}");
    assert!(shares.iter().all(|&share| share >= 0.9), "{shares:?}");
}

#[test]
fn in_the_gauntlet_the_speedrunner_pays_in_health_for_what_the_warrior_pays_in_time() {
    let gauntlet = Level::open(repository("tests/faults/gauntlet.txt")).unwrap();
    let plans = persona_plans(gauntlet.world_files(), 300);
    let [runner, warrior] = [0, 2].map(|persona| gauntlet.play_plan(&plans[persona].1).unwrap());
    assert_eq!(
        (runner.outcome, warrior.outcome, warrior.kills),
        (ZeldaOutcome::Win, ZeldaOutcome::Win, 12)
    );
    assert!(runner.kills < 12 && runner.hp < warrior.hp);
    assert!(2 * runner.commands.len() < warrior.commands.len());
}

#[test]
fn the_controller_dashes_keeps_away_or_fights_as_the_plan_says() {
    let row = |middle: &str| format!("x{middle:.<38}x\n");
    let hall = [
        &*"x".repeat(40),
        "\n",
        &row(""),
        &row("..................f"),
        &row(".p.................................0"),
        &row("").repeat(3),
        &"x".repeat(40),
    ];
    let scratch = Scratch::with(&[("hall.txt", &hall.concat())]);
    scratch.run("zelda compile hall.txt --out .").expect(0, &[]);
    let problem = scratch.read("problem.pddl");
    let play = |action: &str, ty: &str| {
        let ways = problem
            .lines()
            .filter_map(|line| line.trim().trim_end_matches(')').strip_suffix(ty));
        let way = ways
            .into_iter()
            .find(|way| problem.contains(&format!("(leads {way} start goal)")))
            .unwrap();
        scratch.write("plan", &format!("({action} start goal {way}) (finish)"));
        let ran = scratch
            .run("zelda run hall.txt plan --json")
            .expect(0, &[])
            .json();
        assert_eq!(
            (&ran["hp"], &ran["kills"]),
            (&ran["predicted"]["hp"], &ran["predicted"]["kills"])
        );
        (ran["hp"] == 100, ran["kills"] == 1)
    };
    assert_eq!(play("dash", " - dashing"), (false, false));
    assert_eq!(play("avoid", " - avoiding"), (true, false));
    assert_eq!(play("fight", " - fighting"), (true, true));
}

#[test]
fn a_detour_out_of_a_ghosts_range_wakes_nobody() {
    let open = level(&format!(
        "p{0}f{0}0\n{1}x",
        ".".repeat(20),
        "..\n".repeat(16)
    ));
    let problem = &open.world_files()[1].1;
    let moves = problem
        .lines()
        .filter_map(|line| line.trim().strip_suffix(" - moving"));
    let to_goal: Vec<_> = moves
        .filter(|way| problem.contains(&format!("(leads {way} start goal)")))
        .collect();
    let wakes: Vec<_> = to_goal
        .iter()
        .map(|way| problem.contains(&format!("(wakes {way} ghost1)")))
        .collect();
    assert_eq!(wakes, [false, true]);
}

#[test]
fn edited_levels_load_as_they_were_written_and_stay_within_their_limits() {
    let generator = &mut Seed::new(1).generator();
    let mut child = Level::open("meadow").unwrap();
    for other in generated(0..20) {
        child = (0..20).fold(child.mixed(&other, generator), |child, _| {
            child.edited(generator)
        });
        assert_eq!(level(&child.text()), child, "{}", child.text());
        assert!(child.corners_of(Kind::Coin).count() <= 8 && child.goals().count() == 1);
    }
}

#[test]
fn a_step_that_names_no_way_is_refused() {
    let scratch = Scratch::with(&[("plan", "(move start coin1)")]);
    scratch
        .run("zelda run meadow plan")
        .expect(31, &["`move` takes 3 arguments, found 2"]);
}

#[test]
fn a_door_that_is_too_narrow_draws_a_warning() {
    let map = |lower| format!("xxxxxxxxx\nxp..x...x\nx.......x\nx...{lower}..0x\nxxxxxxxxx");
    assert!(level(&map('.')).impasse().is_none());
    let scratch = Scratch::with(&[("narrow.txt", &map('x'))]);
    scratch
        .run("zelda compile narrow.txt --out .")
        .expect(0, &["no way leads", "two tiles"]);
}
