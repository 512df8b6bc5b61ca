//! Every configuration against blind search and the validator, and the `plan` command.

use crate::language::core_properties::{random_models, verdict};
use crate::support::{Scratch, model, optimal_cost, task};
use questlab_pddl::{ErrorKind, Model, Verdict};
use questlab_search::Seed;
use questlab_search::planner::{Config, Limits, Outcome, Plan, Preset, Strategy, solve};
use questlab_task::Task;
use rand::RngExt;
use rand::seq::SliceRandom;

const CONFIGS: [&str; 18] = [
    "scp",
    "scp,stubborn(least=0),lifo,optimal",
    "lazy,scp,ff,stubborn,ties=hadd",
    "hmax",
    "lmcut",
    "h2",
    "backward,blind",
    "backward,hmax",
    "backward,h2",
    "backward,hadd,weight=5",
    "hadd,weight=5",
    "greedy,ff",
    "greedy,landmarks,hadd",
    "lazy,backward,hadd,novelty",
    "lazy,ff,landmarks,preferred,novelty,unit-costs",
    "lazy,ff,landmarks,preferred,lookahead",
    "lazy,ff,novelty,lookahead",
    "lazy-astar,ff,preferred,weight=2",
];

/// A STRIPS task with longer plans than the random ADL tasks have.
fn random_strips(seed: u64) -> Model {
    let generator = &mut Seed::new(seed).generator();
    let mut literals = |count: usize, positive: f64| {
        let mut facts: Vec<_> = (0..10).map(|fact| format!("(f{fact})")).collect();
        facts.shuffle(generator);
        let signed = |fact: &String| {
            if generator.random_bool(positive) {
                fact.clone()
            } else {
                format!("(not {fact})")
            }
        };
        facts[..count].iter().map(signed).collect::<String>()
    };
    let action = |number: usize| {
        let needs = literals(2, 0.75);
        let effects = literals(3, 0.6);
        let cost = number % 5;
        format!(
            "(:action a{number} :precondition (and {needs}) :effect (and {effects} (increase (total-cost) {cost})))"
        )
    };
    let actions: String = (0..16).map(action).collect();
    model(
        &format!(
            "(define (domain d) (:predicates {}) (:functions (total-cost)) {actions})",
            literals(10, 1.0)
        ),
        &format!(
            "(define (problem p) (:domain d) (:init {}) (:goal (and {})) (:metric minimize (total-cost)))",
            literals(4, 1.0),
            literals(4, 0.8)
        ),
    )
}

fn tasks() -> impl Iterator<Item = (u64, Model)> {
    random_models(1_000).chain((1_000..1_800).map(|seed| (seed, random_strips(seed))))
}

#[track_caller]
fn valid_cost(model: &Model, task: &Task, outcome: Outcome, case: &str) -> Option<f64> {
    let Outcome::Solved(Plan { steps, cost, .. }) = outcome else {
        assert_eq!(outcome, Outcome::Unsolvable, "{case}");
        return None;
    };
    assert_eq!(
        verdict(model, &task.operator_names(&steps)),
        Verdict::Valid(cost),
        "{case}"
    );
    Some(cost)
}

#[test]
fn every_configuration_is_sound_and_complete_and_the_admissible_ones_are_optimal() {
    let mut long_plans = [0; CONFIGS.len()];
    for (seed, model) in tasks() {
        let task = task(&model);
        let optimum = optimal_cost(&task);
        for (text, long_plans) in CONFIGS.iter().zip(&mut long_plans) {
            let (config, case): (Config, _) =
                (text.parse().unwrap(), format!("seed {seed}, {text}"));
            let cost = match solve(&task, &config, &Limits::default()) {
                Ok(report) => valid_cost(&model, &task, report.outcome, &case),
                Err(error) if error.kind() == ErrorKind::Unsupported => continue,
                Err(error) => panic!("{case}: {error}"),
            };
            assert_eq!(cost.is_some(), optimum.is_some(), "{case}");
            assert!(
                !config.is_optimal() || cost == optimum,
                "{case}: {cost:?} for {optimum:?}"
            );
            *long_plans += usize::from(cost.is_some_and(|cost| cost > 4.0));
        }
    }
    assert!(
        long_plans.iter().all(|&count| count > 100),
        "{long_plans:?}"
    );
}

/// Under a bound just above the optimum, A* drops each state whose `g + h` reaches the bound. So
/// it finds a plan only if the heuristic is at or below the true cost all along one.
#[test]
fn admissible_heuristics_never_pass_the_true_cost() {
    let configs = CONFIGS.map(|text| text.parse::<Config>().unwrap());
    let admissible: Vec<_> = configs.into_iter().filter(Config::is_optimal).collect();
    let mut costly_plans = vec![0; admissible.len()];
    for (seed, model) in tasks() {
        let task = task(&model);
        let Some(optimum) = optimal_cost(&task) else {
            continue;
        };
        for (config, costly_plans) in admissible.iter().zip(&mut costly_plans) {
            let mut config = config.clone();
            config.cost_bound = Some(optimum + 0.001);
            match solve(&task, &config, &Limits::default()) {
                Ok(report) => {
                    assert!(
                        matches!(report.outcome, Outcome::Solved(_)),
                        "seed {seed}, {config}"
                    )
                }
                Err(error) if error.kind() == ErrorKind::Unsupported => continue,
                Err(error) => panic!("seed {seed}, {config}: {error}"),
            }
            *costly_plans += usize::from(optimum > 4.0);
        }
    }
    assert!(
        admissible.len() >= 4 && costly_plans.iter().all(|&count| count > 100),
        "{costly_plans:?}"
    );
}

#[test]
fn presets_are_sound_on_any_threads_and_anytime_improves_to_the_optimum() {
    let mut improved = 0;
    for (seed, model) in tasks().step_by(3) {
        let task = task(&model);
        let optimum = optimal_cost(&task);
        for preset in [
            Preset::First,
            Preset::Optimal,
            Preset::Anytime,
            Preset::Hsp2,
        ] {
            let strategy = Strategy::new(preset, &task, 1 + seed as usize % 4);
            let mut costs = Vec::new();
            let report = strategy
                .run(&task, &Limits::default(), |plan| costs.push(plan.cost))
                .unwrap();
            let cost = valid_cost(
                &model,
                &task,
                report.outcome,
                &format!("seed {seed}, {preset:?}"),
            );
            assert!(costs.is_sorted_by(|a, b| a > b) && costs.last().copied() == cost);
            let is_exact = matches!(preset, Preset::Optimal | Preset::Anytime);
            assert!(
                if is_exact {
                    cost == optimum
                } else {
                    cost.is_some() == optimum.is_some()
                },
                "seed {seed}, {preset:?}"
            );
            improved += usize::from(costs.len() > 1);
        }
    }
    assert!(improved > 20, "{improved}");
}

/// Each action flips two switches, so an odd goal is out of reach, and only search can tell.
pub(crate) fn parity(switches: usize) -> Scratch {
    let flip = |x: &str| format!("(when (on {x}) (not (on {x}))) (when (not (on {x})) (on {x}))");
    let names: Vec<_> = (1..switches).map(|n| format!("s{n}")).collect();
    let domain = format!(
        "(define (domain d) (:predicates (on ?x)) (:action flip :parameters (?x ?y) :precondition (not (= ?x ?y)) :effect (and {} {})))",
        flip("?x"),
        flip("?y")
    );
    let off: String = names
        .iter()
        .map(|name| format!("(not (on {name}))"))
        .collect();
    let problem = format!(
        "(define (problem p) (:domain d) (:objects s0 {}) (:goal (and (on s0) {off})))",
        names.join(" ")
    );
    Scratch::with(&[("d", &domain), ("p", &problem)])
}

#[test]
fn only_a_finished_search_says_unsolvable() {
    parity(5).run("plan d p").expect(11, &["unsolvable"]);
    parity(5)
        .run("plan d p --stage hadd,expansions=2 --stage ff,expansions=2")
        .expect(12, &["gave-up", "Expanded 4"]);
    parity(5)
        .run("plan d p --stage hadd,expansions=2 --stage lazy,ff")
        .expect(11, &[]);
    parity(40)
        .run("plan d p --time-limit 0.2 --json")
        .expect(23, &["out-of-time"]);
    parity(40)
        .run("plan d p --preset blind --memory-limit 30M")
        .expect(22, &["out-of-memory"]);
}

#[test]
fn unsound_combinations_are_refused_with_the_reason() {
    for (flags, code, phrase) in [
        (
            "--direction backward",
            34,
            "regression needs a STRIPS task, and this one has conditional",
        ),
        ("--heuristic h2", 34, "h2 needs a STRIPS task"),
        (
            "--preset optimal --heuristic hadd",
            34,
            "cannot promise an optimal plan",
        ),
        ("--stage lazy,landmark", 2, "did you mean `landmarks`?"),
    ] {
        parity(3)
            .run(&format!("plan d p {flags}"))
            .expect(code, &[phrase]);
    }
}

#[test]
fn anytime_writes_each_plan_as_it_is_found() {
    let scratch = Scratch::with(&[
        (
            "d",
            "(define (domain d) (:predicates (half) (there)) (:functions (total-cost))
           (:action fly :effect (and (there) (increase (total-cost) 9)))
           (:action walk :effect (and (half) (increase (total-cost) 1)))
           (:action swim :precondition (half) :effect (and (there) (increase (total-cost) 1))))",
        ),
        (
            "p",
            "(define (problem p) (:domain d) (:goal (there)) (:metric minimize (total-cost)))",
        ),
    ]);
    scratch
        .run("plan d p --preset anytime --plan-file sas_plan")
        .expect(0, &["Plan 1 costs 9"]);
    assert_eq!(
        scratch.read("sas_plan.1"),
        "(fly)\n; cost = 9 (general cost)\n"
    );
    assert_eq!(
        scratch.read("sas_plan.2"),
        "(walk)\n(swim)\n; cost = 2 (general cost)\n"
    );
    assert_eq!(scratch.read("sas_plan"), scratch.read("sas_plan.2"));
}

/// Forcing a lamp blows the fuse for good, which h2 sees and no relaxation does.
#[test]
fn the_reserves_find_what_h2_shows_and_give_steps_of_the_whole_task() {
    let lamps: String = (0..26).map(|lamp| format!(" l{lamp}")).collect();
    let goals: String = (0..26).map(|lamp| format!("(lit l{lamp})")).collect();
    let domain = "(define (domain d) (:predicates (lit ?l) (wired ?l) (fuse) (left) (right))
      (:action force :parameters (?l) :precondition (and) :effect (and (lit ?l) (not (fuse))))
      (:action wire :parameters (?l) :effect (wired ?l))
      (:action switch :parameters (?l) :precondition (wired ?l) :effect (lit ?l))
      (:action go-left :precondition (right) :effect (and (left) (not (right))))
      (:action go-right :precondition (left) :effect (and (right) (not (left))))
      (:action cheat :precondition (and (left) (right)) :effect (fuse)))";
    let problem = format!(
        "(define (problem p) (:objects {lamps}) (:init (fuse) (left)) (:goal (and {goals} (fuse))))"
    );
    let model = crate::support::model(domain, &problem);
    let task = crate::support::task(&model);
    let mut limits = Limits::default();
    limits.max_work = Some(200_000_000);
    for threads in [1, 2] {
        let mut strategy = Strategy::new(Preset::First, &task, threads);
        // A search with no guidance stands in for one that is misled.
        strategy.schedule = vec!["greedy,blind".parse().unwrap()];
        let Outcome::Solved(plan) = strategy.run(&task, &limits, |_| {}).unwrap().outcome else {
            panic!("{threads} threads");
        };
        assert!(matches!(
            model.validate(&task.plan_text(&plan.steps)),
            questlab_pddl::Verdict::Valid(52.0)
        ));
    }
}

#[test]
fn a_search_that_crowds_the_memory_makes_room_for_the_others() {
    let lamps: String = (0..20).map(|lamp| format!(" l{lamp}")).collect();
    let task = crate::support::task(&crate::support::model(
        "(define (domain d) (:predicates (lit ?l)) (:action light :parameters (?l) :effect (lit ?l)))",
        &format!("(define (problem p) (:objects {lamps}) (:goal (forall (?l) (lit ?l))))"),
    ));
    let mut strategy = Strategy::default();
    strategy.schedule = vec!["greedy,blind".parse().unwrap()];
    strategy.interleaved = vec!["greedy,distance".parse().unwrap()];
    let mut limits = Limits::default();
    limits.crowded_memory = Some(1);
    assert!(matches!(
        strategy.run(&task, &limits, |_| {}).unwrap().outcome,
        Outcome::Solved(_)
    ));
}
