//! The generated families of quests.

use crate::quests::plans::story;
use crate::support::{Scratch, model, optimal_cost, task};
use questlab_domains::quests::Family;
use questlab_pddl::{PlanText, Source, Verdict};
use questlab_quests::{Library, Scores};
use questlab_search::Seed;
use questlab_search::planner::{Limits, Outcome, solve};
use std::collections::HashSet;

pub(crate) fn generated(family: Family, size: usize, seed: u64) -> Library {
    let files = family
        .files(size, Seed::new(seed), "astar,hadd,weight=5")
        .unwrap();
    Library::read(|name| {
        Ok(Source::new(
            name,
            &files.iter().find(|file| file.0 == name).unwrap().1,
        ))
    })
    .unwrap()
}

#[test]
fn every_story_is_a_plan_of_the_flat_task_and_seeds_give_different_ones() {
    for &family in Family::ALL {
        let mut lengths = HashSet::new();
        for (size, seed) in (1..=4).flat_map(|size| (1..=6).map(move |seed| (size, seed))) {
            let library = generated(family, size, seed);
            assert_eq!(library.warnings(), []);
            let steps: Vec<_> = story(&library, Scores::default())
                .iter()
                .map(|step| format!("({step})"))
                .collect();
            let [domain, problem] = library.flat(Scores::default()).unwrap().unwrap();
            let plan = PlanText::read(&Source::new("story", steps.concat())).unwrap();
            let verdict = model(&domain, &problem).validate(&plan);
            assert!(
                matches!(verdict, Verdict::Valid(_)),
                "{family:?} {size} {seed}"
            );
            lengths.extend((size == 4).then_some(steps.len()));
        }
        assert!(lengths.len() >= 3, "{family:?}: {lengths:?}");
    }
}

#[test]
fn no_operator_can_be_left_out_and_no_object_is_idle() {
    for &family in Family::ALL {
        let [domain, problem] = generated(family, 2, 1)
            .flat(Scores::default())
            .unwrap()
            .unwrap();
        let model = model(&domain, &problem);
        let whole = task(&model);
        let steps = || (0..whole.operators().len()).map(questlab_task::OpId::new);
        for action in model.action_names() {
            let others: Vec<_> = steps()
                .filter(|&step| whole.action_name(step) != action)
                .collect();
            let without = whole.part(&others, whole.initial_state().view(), whole.goal());
            assert_eq!(optimal_cost(&without), None, "{family:?} without {action}");
        }
        // The forge is no argument of the crafting that happens there, but of the walks to it.
        let used: HashSet<_> = steps()
            .flat_map(|step| whole.operator_arguments(step))
            .collect();
        assert_eq!(
            model.object_names().find(|object| !used.contains(object)),
            None,
            "{family:?}"
        );
    }
}

#[test]
fn a_vault_has_a_way_out_that_only_search_refutes() {
    for seed in 1..=5 {
        let library = generated(Family::Vaults, 1, seed);
        let [domain, problem] = library.flat(Scores::default()).unwrap().unwrap();
        let is_dead_end = |way: &&str| {
            let task = task(&model(
                &domain,
                &problem.replace("(at outside)", &format!("(left vault1 {way})")),
            ));
            let report = solve(&task, &"astar,hadd".parse().unwrap(), &Limits::default()).unwrap();
            matches!(report.outcome, Outcome::Unsolvable) && !task.goal().is_impossible()
        };
        assert!(
            (1..=2).contains(
                &["gate", "stair", "well"]
                    .into_iter()
                    .filter(is_dead_end)
                    .count()
            )
        );
    }
}

#[test]
fn the_generator_takes_a_family_or_the_shape_of_errands() {
    let scratch = Scratch::new();
    scratch
        .run("quest generate --family locks --size 3 --out castle")
        .expect(0, &[]);
    scratch
        .run("quest check castle --mishaps 0")
        .expect(0, &["Dead ends: 0"]);
    scratch
        .run("quest generate --family crafting --size 99 --out x")
        .expect(31, &["1 to 16"]);
    scratch
        .run("quest generate --depth 1 --branching 3 --objects 20 --out errands")
        .expect(0, &[]);
    scratch
        .run("quest export errands --out tasks")
        .expect(0, &["4 quests"]);
}

#[test]
fn a_task_that_is_beyond_the_managers_budget_is_still_exported() {
    let scratch = Scratch::new();
    scratch
        .run("quest generate --family supplies --out .")
        .expect(0, &[]);
    scratch.write(
        "quests.toml",
        &scratch.read("quests.toml").replace("500000", "1"),
    );
    scratch
        .run("quest export . --out tasks")
        .expect(12, &["0 quests", "`main`"]);
    scratch
        .run("plan tasks/flat/domain.pddl tasks/flat/problem.pddl")
        .expect(0, &["(pay "]);
    scratch
        .run("quest export . --format hddl --out tasks")
        .expect(12, &["problem.hddl"]);
}

#[test]
fn the_scaling_report_splits_the_hierarchys_time_under_both_searches() {
    let scratch = Scratch::new();
    let summary = scratch
        .run("run quest-scaling --json --set larger=[] --out run")
        .expect(0, &[])
        .json();
    for trial in [&summary, &summary["other_searches"][0]] {
        let timing = &trial["quests"][0];
        let parts = timing["seconds_by_quest"].as_object().unwrap();
        assert_eq!(Vec::from_iter(parts.keys()), ["main", "room"]);
        let searching: f64 = parts
            .values()
            .map(|seconds| seconds.as_f64().unwrap())
            .sum();
        assert!(
            searching < timing["hierarchical_seconds"].as_f64().unwrap()
                && timing["story_ends"] == true
        );
    }
    assert!(
        scratch
            .read("run/report.html")
            .contains("reading, grounding and the rest")
    );
    scratch
        .run("run quest-scaling --set quests=[{family='lock',size=1}]")
        .expect(31, &["`locks`"]);
}

#[test]
fn a_manifest_of_errands_still_gives_its_sizes() {
    let manifest = "format = 1\nkind = 'quest-scaling'
        quests = [{ depth = 1, branching = 3, objects = 20, operators = 8, plan_length = 17 }]";
    let scratch = Scratch::with(&[("old.toml", manifest)]);
    let timing = &scratch
        .run("run old.toml --json --out run")
        .expect(0, &[])
        .json()["quests"][0];
    assert_eq!(
        ["objects", "operators", "plan_length"].map(|key| &timing[key]),
        [20, 8, 17]
    );
    scratch
        .run("quest export run/libraries/quest-1 --out tasks")
        .expect(0, &["4 quests"]);
    let best =
        scratch.run("plan tasks/flat/domain.pddl tasks/flat/problem.pddl --preset optimal --json");
    assert_eq!(best.json()["cost"], 17);
    assert_eq!(
        scratch.run("run planners --set tasks=tasks --json").json()["planners"][0]["solved"],
        5
    );
}
