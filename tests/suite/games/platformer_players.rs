//! Frustration from play on tiles.

use crate::games::platformer::{gap, map};
use crate::support::Scratch;
use questlab_domains::platformer::{Level, Noise, TYPES};
use questlab_pddl::Source;
use questlab_personas::affect::{Hurdle, Hurdles, Outlook, Player, Skills, learn_skills};
use questlab_search::{Generator, Seed};
use rand::RngExt;
use std::cell::RefCell;

fn chance_of_failing(width: usize, noise: Noise) -> f64 {
    map(&gap(width))
        .network()
        .challenges(noise)
        .unwrap()
        .chance_of_failing(0)
}

#[test]
fn a_wider_gap_and_a_noisier_player_each_fail_more_often() {
    let by_width: Vec<_> = (1..=9)
        .map(|width| chance_of_failing(width, Noise::ORDINARY))
        .collect();
    assert!(by_width.is_sorted_by(|a, b| a < b), "{by_width:?}");
    let by_noise = [0.0, 1.0, 3.0, 6.0].map(|timing| chance_of_failing(6, Noise::new(timing, 0.0)));
    assert!(
        by_noise[0] == 0.0 && by_noise.is_sorted_by(|a, b| a < b),
        "{by_noise:?}"
    );
}

#[test]
fn a_slow_reaction_runs_off_a_narrow_pillar() {
    let pillar = map(&format!("{}\nXXXX------X--------XXXX", "-".repeat(23)));
    let network = pillar.network();
    let fails = |reaction| {
        network
            .challenges(Noise::new(0.0, reaction))
            .unwrap()
            .chance_of_failing(0)
    };
    assert!(fails(0.0) == 0.0 && fails(1.0) > 0.0 && fails(3.0) > fails(1.0));
}

#[test]
fn sampled_attempts_fail_as_often_as_computed_and_score_by_how_near_they_came() {
    let route = map(&gap(7)).network().challenges(Noise::ORDINARY).unwrap();
    let generator = &mut Seed::new(1).generator();
    let scores: Vec<_> = (0..20_000).map(|_| route.attempt(0, generator)).collect();
    let failed = scores.iter().filter(|&&score| score < 50.0).count() as f64 / 20_000.0;
    assert!(
        (failed - route.chance_of_failing(0)).abs() < 0.01,
        "{failed}"
    );
    let count = |wanted| scores.iter().filter(|&&score| score == wanted).count();
    assert!(count(45.0) > count(25.0) && count(25.0) > 0 && count(50.0) == 0);
}

#[test]
fn each_type_of_challenge_is_found_again_in_its_tiles() {
    let course = Level::read(&Source::new("course", format!("course = {TYPES:?}"))).unwrap();
    let route = course
        .laid_out()
        .unwrap()
        .network()
        .challenges(Noise::ORDINARY)
        .unwrap();
    let kinds: Vec<_> = route.hurdles().iter().map(|hurdle| &hurdle.kind).collect();
    assert_eq!(kinds[..11], TYPES[..11]);
    // Four enemies are safer in two jumps, with a stomp between them.
    assert_eq!(kinds[11..], ["enemy-3", "enemy-1"]);
}

#[test]
fn a_checkpoint_before_a_hard_stretch_lowers_quitting() {
    let quit = |mark: &str| {
        let ground = format!("{0}---{0}---{0}---------XXXXXX--------XXXX", "X".repeat(30));
        let air = format!("{}{mark}{}", "-".repeat(90), "-".repeat(ground.len() - 91));
        let scratch = Scratch::with(&[("level.txt", &format!("{air}\n{ground}"))]);
        let ran = scratch.run("affect simulate level.txt --profile hardcore --plays 2000 --json");
        ran.expect(0, &[]).json()["quit"].as_f64().unwrap()
    };
    assert!(quit("C") + 0.05 < quit("-"), "{} {}", quit("C"), quit("-"));
}

#[test]
fn a_play_writes_a_log_that_replay_reads() {
    let scratch = Scratch::new();
    let play = scratch
        .run("platformer play spire --timing 8 --seed 2 --log log.csv --json")
        .expect(0, &[])
        .json();
    assert!(play["deaths"].as_u64().unwrap() > 0 && scratch.read("log.csv").contains("yes"));
    let replayed = scratch
        .run("affect replay log.csv --graded --json")
        .expect(0, &[])
        .json();
    assert_eq!(
        replayed["challenges"]
            .to_string()
            .matches("punishment")
            .count(),
        play["deaths"]
    );
    scratch
        .run("affect simulate spire")
        .expect(0, &["assumed", "not measured on people"]);
    scratch
        .run("affect simulate spire --exact")
        .expect(31, &["the engine plays each attempt"]);
    scratch
        .run("affect simulate foothills --timing 3")
        .expect(0, &["an attempt fails"]);
}

#[test]
fn the_weights_say_which_attempts_count() {
    let scratch = Scratch::with(&[("log.csv", "challenge,type,failures\n1,gap,1\n")]);
    let last = |weights: &str| {
        let ran = scratch.run(&format!("affect replay log.csv --json --weights {weights}"));
        ran.json()["challenges"][0]["sensations"][1].clone()
    };
    // After one failure the expectation is 0 by the last attempt alone, and still 50 by the oldest.
    assert_eq!(
        [last("0,0,0,0,1"), last("7,0,0,0,0")],
        ["stronger-reward", "unexpected-reward"]
    );
    scratch
        .run("affect replay log.csv --weights 1,2")
        .expect(31, &["five weights"]);
}

/// Two hurdles of one type. A death at either goes back to the first.
struct Pair<F>(Vec<Hurdle>, F);

impl<F: Fn(&mut Generator) -> bool> Hurdles for Pair<F> {
    fn hurdles(&self) -> &[Hurdle] {
        &self.0
    }

    fn attempt(&self, _: usize, generator: &mut Generator) -> f64 {
        100.0 * f64::from(self.1(generator))
    }
}

fn hurdle(name: &str, back_to: usize, setback: f64) -> Hurdle {
    Hurdle::new(name.into(), "gap".into(), back_to, setback)
}

#[test]
fn a_death_replays_the_way_back_and_its_failures_count_towards_one_skill() {
    let script = RefCell::new([true, false, true, false, true, true].into_iter());
    let route = Pair(
        vec![hurdle("a", 0, 0.0), hurdle("b", 0, 1.5)],
        |_: &mut Generator| script.borrow_mut().next().unwrap(),
    );
    let player = Player::new(Skills::new(), Outlook::new(12).unwrap());
    let log = player.play(&route, Seed::new(1));
    assert_eq!(
        log.iter()
            .map(|record| &*record.challenge)
            .collect::<String>(),
        "ababab"
    );
    // Three passes of `a`, and one of `b` after two failures.
    assert_eq!(learn_skills(&log)["gap"], (3.0 * 100.0 + 50.0) / 4.0);
}

#[test]
fn with_no_way_back_play_agrees_with_the_exact_forecast() {
    let mut player = Player::new([("gap".into(), 30.0)].into(), Outlook::new(8).unwrap());
    player.patience = 4;
    let route = Pair(
        vec![hurdle("a", 0, 0.0), hurdle("b", 1, 0.0)],
        |generator: &mut Generator| generator.random_bool(0.3),
    );
    let played = player.play_often(&route, 20_000, Seed::new(1));
    let exact = player.forecast(&["gap", "gap"]).unwrap();
    assert!((played.quit() - exact.quit()).abs() < 0.01);
    assert!((played.frustration() - exact.frustration()).abs() < 0.04);
}
