//! Personality, the features of behaviour, the network and the closed loop.

use crate::quests::manager::serve;
use crate::support::Scratch;
use questlab_experiments::players::Log;
use questlab_pddl::Source;
use questlab_personas::personality::propose_orders;
use questlab_search::Seed;
use rand::RngExt;
use serde_json::json;

const HEADER: &str = "player,q1,q2,q3,q4,q5,q6,q7,q8,q9,q10\n";

#[test]
fn the_papers_example_scores_and_faults_name_their_cell() {
    let scratch = Scratch::with(&[
        ("a", &format!("{HEADER}Zoë,1,5,2,5,3,4,2,1,4,5\n")),
        ("b", &format!("{HEADER}Zoë,1,5,2,5,3,4,2,1,2,5\n")),
        (
            "bad",
            &format!("{HEADER}x,1,5,6,5,3,4,2,1,4,5\ny,1,5,2,5,3,4,,1,4,5\n"),
        ),
    ]);
    let expected = json!({ "player": "Zoë", "openness": 0.75, "conscientiousness": 0.375, "extraversion": 0.875, "agreeableness": 0.875, "neuroticism": 0.375 });
    assert_eq!(
        scratch.run("profile bfi a --json").json()["players"][0],
        expected
    );
    scratch.run("profile bfi bad").expect(
        31,
        &[
            "row 2, column `q3`",
            "row 3, column `q7`: the value is missing",
        ],
    );
    let apart = scratch.run("profile compare a b --json").json();
    assert_eq!(
        json!([
            apart["questions"][8],
            apart["questions"][0],
            apart["traits"]["neuroticism"]
        ]),
        json!([2.0, 0.0, 0.25])
    );
    scratch.write("ratings", "player,goal,rating\nZoë,flee,2\nZoë,stay,4\n");
    scratch
        .run("profile orders a ratings")
        .expect(0, &["too small", "[\"stay\",\"flee\"]"]);
}

#[test]
fn a_planted_preference_is_proposed_and_noise_is_not() {
    let propose = |strength: f64, seed: u64| {
        let generator = &mut Seed::new(seed).generator();
        let player = |_| {
            let traits: [f64; 5] =
                std::array::from_fn(|_| f64::from(generator.random_range(0..=8)) / 8.0);
            let liking = if traits[3] >= 0.4 {
                strength
            } else {
                -strength
            };
            (
                traits,
                vec![liking + generator.random::<f64>(), generator.random()],
            )
        };
        propose_orders(
            &["save".into(), "flee".into()],
            &(0..27).map(player).collect::<Vec<_>>(),
            Seed::new(1),
        )
        .orders
    };
    let planted = propose(1.0, 1);
    assert_eq!(
        (
            &planted[0].when[..],
            &*planted[0].goals[0],
            &*planted[1].goals[0]
        ),
        (&["(>= (agreeableness) 0.4375)".into()][..], "save", "flee")
    );
    assert!((0..20).filter(|&seed| propose(0.0, seed).len() > 1).count() <= 3);
}

#[test]
fn the_scenes_set_the_traits() {
    let ended = Scratch::new()
        .run_with_input(
            "quest play zombie --json",
            "3\n1\n3\n5\n3\n3\n9\n5\n3\n4\n3\nauto\n",
        )
        .json();
    assert_eq!(
        json!([
            ended["scores"]["neuroticism"],
            ended["scores"]["agreeableness"],
            ended["ending"]
        ]),
        json!([0.375, 0.0, "island-in-mourning"])
    );
}

#[test]
fn each_feature_has_the_value_of_its_definition() {
    let events = "0,see-enemy,z1 0,see-enemy,z2 0,see-enemy,z3 0,see-enemy,z4 0,see-medkit,m1 0,see-medkit,m2 0,see-medkit,m3 \
        0,see-ammo,a1 0,see-ammo,a2 0,see-person,p1 0,see-person,p2 0,see-person,p3 0,see-person,p4 0,see-person,p5 \
        0,see-victim,v1 0,see-victim,v2 0,see-victim,v3 1,walk 1,enter,A 1,shoot 1,hit,z1,2 1,kill,z1,2 1,take-medkit,m1,0.9 \
        2,shoot 2,hit,z2,8 2,talk,p1 2,enter,B 2,take-ammo,a1,0.8 3,turn 3,talk,p1 3,enter,A 3,take-ammo,a2,1 4,turn 4,save,v1 \
        5,shoot 5,hit,z2,8 5,kill,z2,8 5,damage,,7 6,turn 6,take-medkit,m2,0.2 7,collide 7,damage,,4 7,shoot 8,talk,p2 \
        9,save,v2 9,stand 9,lose-sight,z4 12,kill,z3,1 30,tick";
    let text = events
        .split(' ')
        .fold("player,time,event,id,value\n".to_owned(), |text, event| {
            format!("{text}p,{event}\n")
        });
    let log = Log::read(&Source::new("log", text)).unwrap();
    let windows = &log.windows(10.0).unwrap()[0].1;
    let expected = [
        0.2,
        0.6,
        0.2,
        2.0, // F1-4: standing 0-1 and 9-10, walking 1-7, colliding 7-9; areas A and B
        4.0,
        0.75,
        0.25,
        0.5, // F5-8: three of four shots hit; two of four enemies die
        2.0,
        (2.0_f64 / 3.0).sqrt(), // F9-10: intervals 1, 3, 2
        5.0,
        3.0,
        6.0,
        8.0_f64.sqrt(),
        3.0,
        2.0, // F11-16: kills at 2 and 8; hits at 2, 8, 8; after 1 and 5 s
        2.0 / 3.0,
        0.5,
        3.5,
        2.5, // F17-20: medic kits after 1 and 6 s, one needless
        1.0,
        1.0,
        2.5,
        0.5, // F21-24: ammunition after 2 and 3 s, both needless
        0.4,
        5.0,
        3.0, // F25-27: two of five people, first after 2 and 8 s
        2.0 / 3.0,
        6.5,
        2.5,
        11.0,
        3.0, // F28-32: saved after 4 and 9 s; damage; turns
    ];
    for (number, (found, expected)) in (1..).zip(windows[0].iter().zip::<[f64; 32]>(expected)) {
        assert!((found - expected).abs() < 1e-12, "F{number} is {found}");
    }
    // The one enemy that stayed in view counts in the next window, from when it was first seen.
    assert_eq!((windows[1][7], windows[1][14]), (1.0, 12.0));
    assert_eq!(
        windows[2],
        std::array::from_fn(|feature| f64::from(feature == 0))
    );
}

#[test]
fn faults_in_a_log_have_their_line() {
    for (row, cause) in [
        ("p,1,shoot", "backwards"),
        ("p,9,kill,z", "needs a `value`"),
        ("p,9,dance", "unknown value"),
        ("p,1e8,tick", "jumps"),
    ] {
        Scratch::with(&[(
            "log",
            &format!("player,time,event,id,value\np,5,walk\n{row}\n"),
        )])
        .run("behaviour features log")
        .expect(31, &[cause, "log:3"]);
    }
}

#[test]
fn the_network_reads_unseen_players_and_steers_the_story() {
    let found = Scratch::new()
        .run("run behaviour-model --json --set windows=[25] --set folds=3")
        .expect(0, &[])
        .json();
    assert!(
        found["windows"][0]["r"].as_f64().unwrap() >= 0.8,
        "{}",
        found["windows"]
    );
    assert!(found["shuffled"]["r"].as_f64().unwrap().abs() < 0.1);
    let [helpful, hostile] = ["helpful", "hostile"].map(|player| &found["closed_loop"][player]);
    assert_eq!(
        json!([helpful["ending"], hostile["ending"]]),
        json!(["island-together", "island-in-mourning"])
    );
    assert!(
        helpful["events"].to_string().contains("(give oldman")
            && hostile["events"].to_string().contains("(kill john anne")
    );
}

#[test]
fn a_users_log_goes_through_training_prediction_and_serve_alike() {
    let scratch = Scratch::new();
    scratch
        .run("behaviour simulate --players 3 --seconds 40 --out .")
        .expect(0, &[]);
    scratch
        .run("behaviour cross-validate log.csv labels.csv")
        .expect(31, &["3 labelled players"]);
    scratch.write(
        "form.csv",
        "player,start,end,s1,s2,s3,s4,s5,s6,s7,s8,s9,s10\nsynthetic-1,0,40,0,0,0,0,0,0,5,-3,0,0\n",
    );
    scratch
        .run("behaviour train log.csv form.csv --epochs 2000 --out model.json")
        .expect(0, &["8 windows have no label"]);
    let predicted = scratch
        .run("behaviour predict log.csv --model model.json --json")
        .json()["players"][0]["agreeableness"]
        .clone();
    assert!(
        (predicted.as_f64().unwrap() - 0.8).abs() < 0.05,
        "{predicted}"
    );
    let log = Log::read(&Source::new("log", scratch.read("log.csv"))).unwrap();
    let (early, late) = log.players().next().unwrap().1.split_at(100);
    let saved = serve(
        &scratch,
        "zombie --model model.json",
        &[
            json!({ "type": "log", "events": early }),
            json!({ "type": "save" }),
        ],
    )[2]["saved"]
        .clone();
    let replies = serve(
        &scratch,
        "zombie --model model.json",
        &[
            json!({ "type": "restore", "saved": saved }),
            json!({ "type": "log", "events": late }),
        ],
    );
    assert_eq!(replies[2]["scores"]["mean-agreeableness"], predicted);
    let last_window = replies[2]["windows"].as_array().unwrap().last().unwrap();
    assert_eq!(
        replies[2]["scores"]["current-agreeableness"],
        last_window[3]
    );
}

#[test]
fn the_hidden_layer_has_the_size_that_is_asked_for() {
    let scratch = Scratch::new();
    scratch
        .run("behaviour simulate --players 2 --seconds 30 --out .")
        .expect(0, &[]);
    scratch
        .run("behaviour train log.csv labels.csv --hidden 3 --out model.json")
        .expect(0, &[]);
    let model: serde_json::Value = serde_json::from_str(&scratch.read("model.json")).unwrap();
    let weights = |layer: &str| model["network"][layer].as_array().unwrap().len();
    assert_eq!((weights("hidden"), weights("output")), (33 * 3, 4 * 5));
    scratch
        .run("behaviour predict log.csv --model model.json")
        .expect(0, &[]);
    scratch
        .run("run behaviour-model --set training.hidden=0")
        .expect(31, &["training.hidden"]);
}

#[test]
fn a_hit_need_not_kill_so_no_two_features_are_always_the_same() {
    let scratch = Scratch::new();
    scratch
        .run("behaviour simulate --players 10 --seconds 200 --out .")
        .expect(0, &[]);
    let found = scratch.run("behaviour features log.csv --json").json();
    let feature = |number: usize| -> Vec<_> {
        found["windows"]
            .as_array()
            .unwrap()
            .iter()
            .map(|window| &window["features"][number])
            .collect()
    };
    for first in 0..32 {
        for second in 0..first {
            assert_ne!(
                feature(first),
                feature(second),
                "F{} and F{}",
                second + 1,
                first + 1
            );
        }
    }
}

#[test]
fn diversity_has_the_values_of_its_definitions() {
    // Only the answer to question 10 differs, so openness is 0.25, 0.5 and 0.75, and the rest 0.5.
    let rows: String = [1, 3, 5]
        .map(|answer| format!("p{answer},3,3,3,3,3,3,3,3,3,{answer}\n"))
        .concat();
    let scratch = Scratch::with(&[(
        "a",
        &format!("player,q1,q2,q3,q4,q5,q6,q7,q8,q9,q10\n{rows}"),
    )]);
    let found = scratch
        .run("profile diversity a --json --out charts")
        .expect(0, &[])
        .json();
    assert_eq!(
        found["traits"]["openness"],
        json!({ "mean": 0.5, "deviation": 0.25, "variation": 0.5 })
    );
    let distances = ["least_distance", "greatest_distance"].map(|key| found[key].as_f64().unwrap());
    assert_eq!(
        distances,
        [0.25_f64, 0.5].map(|gap| (gap * gap / 5.0).sqrt())
    );
    assert!(
        scratch
            .read("charts/most-varied.svg")
            .contains("openness: V = 50%")
    );
}
