//! Abstractions, stubborn sets and the portfolio against brute force.

use crate::support::random_numbers::RandomNumbers;
use crate::support::state_space::{StateSpace, small_tasks};
use crate::support::{model, task};
use questlab_search::planner::{
    Catalog, Config, Heuristic, Limits, Node, Outcome, Preset, Report, Strategy, solve, solve_with,
};
use questlab_task::finite::FiniteTask;
use questlab_task::{StateRef, Task};

fn run(task: &Task, text: &str) -> Report {
    run_within(task, text, &Limits::default())
}

fn cost(report: &Report) -> f64 {
    match &report.outcome {
        Outcome::Solved(plan) if report.is_optimal => plan.cost,
        Outcome::Unsolvable => f64::INFINITY,
        other => panic!("{other:?}"),
    }
}

fn made<'t>(task: &'t Task, text: &str) -> Box<dyn Heuristic + 't> {
    let config = Config::parse(text, &Catalog::default()).unwrap();
    config
        .parts(task, &Limits::default())
        .unwrap()
        .heuristics
        .remove(0)
}

#[test]
fn abstractions_never_pass_the_true_cost_of_any_state_as_they_grow() {
    for (text, least_exact) in [
        ("scp", 0.9),
        ("scp(cartesian=false)", 0.9),
        ("scp(patterns=false)", 0.3),
    ] {
        let mut exact = 0.0;
        let mut all = 0.0;
        for (seed, task, space) in small_tasks(250) {
            let mut heuristic = made(&task, text);
            for (number, state) in space
                .states
                .iter()
                .enumerate()
                .cycle()
                .take(2 * space.states.len())
            {
                let node = Node::start(state.view());
                heuristic.grow(&node, &Limits::default());
                let estimate = heuristic.estimate(&node).unwrap_or(f64::INFINITY);
                assert!(estimate <= space.to_goal[number], "seed {seed}, {text}");
                if seed >= 250 && space.to_goal[number].is_finite() {
                    exact += f64::from(estimate == space.to_goal[number]);
                    all += 1.0;
                }
            }
        }
        assert!(exact > least_exact * all, "{text}: {exact} of {all}");
    }
}

#[test]
fn listed_projections_are_admissible_and_see_what_the_others_leave_out() {
    let numeric = (0..300).filter_map(|seed| {
        let (domain, problem) = RandomNumbers::new(seed).texts(true, "minimize (total-cost)");
        let task = task(&model(&domain, &problem));
        StateSpace::of(&task).map(|space| (seed, task, space))
    });
    let mut exact = [0, 0];
    let mut all = 0;
    for (seed, task, space) in small_tasks(600).chain(numeric) {
        if FiniteTask::new(&task, || true).is_exact() {
            continue;
        }
        all += space.alive().count();
        for (text, exact) in ["scp", "scp(explicit=false)"].into_iter().zip(&mut exact) {
            let mut heuristic = made(&task, text);
            for (state, &truth) in space.states.iter().zip(&space.to_goal) {
                let node = Node::start(state.view());
                heuristic.grow(&node, &Limits::default());
                let estimate = heuristic.estimate(&node).unwrap_or(f64::INFINITY);
                assert!(estimate <= truth, "seed {seed}, {text}");
                *exact += usize::from(estimate == truth && truth.is_finite());
            }
        }
    }
    // Even before they have grown, they make a quarter of the inexact estimates exact.
    assert!(
        4 * (all - exact[0]) < 3 * (all - exact[1]),
        "{exact:?} of {all}"
    );
}

#[test]
fn the_cases_of_the_operators_make_just_the_same_steps() {
    let mut added = 0;
    for (seed, task, space) in small_tasks(600) {
        let Some((split, sources)) = task.in_cases() else {
            continue;
        };
        added += split
            .operators()
            .len()
            .saturating_sub(task.operators().len());
        let mut applicable = Vec::new();
        for (state, edges) in space.states.iter().zip(&space.edges) {
            split.applicable(state.view(), &mut applicable);
            assert_eq!(applicable.len(), edges.len(), "seed {seed}");
            for (&case, &(op, cost, next)) in applicable.iter().zip(edges) {
                let mut after = state.clone();
                split.apply(&mut after, case);
                let found = (
                    sources[case.index()],
                    split.operator(case).cost(state.view()),
                    &after,
                );
                assert_eq!(found, (op, cost, &space.states[next]), "seed {seed}");
            }
        }
    }
    assert!(added > 100, "{added}");
}

#[test]
fn a_projection_sees_that_fuel_must_be_bought_though_money_is_endless() {
    let task = task(&model(
        "(define (domain d) (:predicates (at ?p) (road ?p ?q) (pump ?p) (arrived)) (:functions (fuel) (money))
           (:derived (arrived) (exists (?p) (and (at ?p) (not (exists (?q) (road ?p ?q))))))
           (:action work :effect (increase (money) 1))
           (:action buy :parameters (?p) :precondition (and (at ?p) (>= (money) 1))
             :effect (and (decrease (money) 1) (when (pump ?p) (increase (fuel) 1))))
           (:action drive :parameters (?p ?q) :precondition (and (at ?p) (road ?p ?q) (>= (fuel) 1))
             :effect (and (not (at ?p)) (at ?q) (decrease (fuel) 1))))",
        "(define (problem p) (:objects a b c d) (:init (at a) (pump a) (road a b) (road b c) (road c d) (= (fuel) 0) (= (money) 0))
           (:goal (arrived)))",
    ));
    let start = task.initial_state();
    let estimate = |text| made(&task, text).estimate(&Node::start(start.view()));
    // Three drives, each with a purchase and a day's work.
    assert_eq!(
        ["scp(explicit=false)", "lmcut", "scp"].map(estimate),
        [0.0, 5.0, 9.0].map(Some)
    );
}

#[test]
fn a_listed_state_space_has_the_distances_of_the_slow_twin() {
    for (seed, task, twin) in small_tasks(100) {
        let space =
            questlab_search::state_space::StateSpace::list(&task, usize::MAX, &Limits::default())
                .unwrap();
        assert_eq!(space.distances().len(), twin.states.len(), "seed {seed}");
        assert_eq!(
            space.transitions().len(),
            twin.edges.iter().map(Vec::len).sum::<usize>()
        );
        for (state, &truth) in twin.states.iter().zip(&twin.to_goal) {
            let id = space.find(&task, state.view()).unwrap();
            assert_eq!(
                (space.distances()[id.index()], &space.state(&task, id)),
                (truth, state),
                "seed {seed}"
            );
        }
    }
}

/// Half the true distance, of which it must have been told beforehand for all but the start.
struct Batched<'s> {
    space: &'s StateSpace,
    size: usize,
    announced: usize,
}

impl Heuristic for Batched<'_> {
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        self.announced = self.announced.checked_sub(1).unwrap();
        let number = self
            .space
            .states
            .iter()
            .position(|it| it.view() == node.state)
            .unwrap();
        Some(self.space.to_goal[number] / 2.0).filter(|it| it.is_finite())
    }

    fn is_admissible(&self) -> bool {
        true
    }

    fn batch_size(&self) -> usize {
        self.size
    }

    fn prepare(&mut self, states: &[StateRef<'_>]) {
        assert_eq!(std::mem::replace(&mut self.announced, states.len()), 0);
    }
}

#[test]
fn astar_stays_optimal_when_states_are_estimated_in_batches() {
    for (seed, task, space) in small_tasks(300) {
        for size in [1, 7, 1000] {
            let heuristic = Box::new(Batched {
                space: &space,
                size,
                announced: 1,
            });
            let report = solve_with(
                &task,
                &"astar".parse().unwrap(),
                vec![heuristic],
                &Limits::default(),
            );
            assert_eq!(
                cost(&report.unwrap()),
                space.to_goal[0],
                "seed {seed}, {size}"
            );
        }
    }
}

#[test]
fn stubborn_sets_keep_a_cheapest_plan_from_every_state() {
    let mut dropped = 0;
    for (seed, task, space) in small_tasks(500) {
        let config: Config = "blind,stubborn(least=0)".parse().unwrap();
        let mut rule = config
            .parts(&task, &Limits::default())
            .unwrap()
            .pruning
            .remove(0);
        for (number, state) in space
            .alive()
            .filter(|(_, state)| !task.goal().holds(state.view()))
        {
            let edges = &space.edges[number];
            let mut kept: Vec<_> = edges.iter().map(|edge| edge.0).collect();
            rule.prune(&Node::start(state.view()), &mut kept);
            let is_best = |&(op, cost, next): &(_, f64, usize)| {
                kept.contains(&op)
                    && next != number
                    && cost + space.to_goal[next] == space.to_goal[number]
            };
            assert!(edges.iter().any(is_best), "seed {seed}");
            dropped += edges.len() - kept.len();
        }
        assert_eq!(
            cost(&run(&task, "blind,stubborn(least=0)")),
            space.to_goal[0],
            "seed {seed}"
        );
    }
    assert!(dropped > 10_000, "{dropped}");
}

/// Balls to carry next door, one at a time. The optimum is 4 steps for each, less the last walk.
fn porter(balls: usize) -> Task {
    let each = |text: &str| {
        (0..balls)
            .map(|ball| text.replace('#', &ball.to_string()))
            .collect::<String>()
    };
    task(&model(
        "(define (domain d) (:types room ball) (:predicates (in ?r - room) (at ?b - ball ?r - room) (has ?b - ball) (free))
           (:action walk :parameters (?a ?b - room) :precondition (in ?a) :effect (and (not (in ?a)) (in ?b)))
           (:action take :parameters (?b - ball ?r - room) :precondition (and (in ?r) (at ?b ?r) (free))
             :effect (and (has ?b) (not (at ?b ?r)) (not (free))))
           (:action drop :parameters (?b - ball ?r - room) :precondition (and (in ?r) (has ?b))
             :effect (and (not (has ?b)) (at ?b ?r) (free))))",
        &format!(
            "(define (problem p) (:domain d) (:objects left right - room {} - ball)
               (:init (free) (in left) {}) (:goal (and {})))",
            each(" b#"),
            each("(at b# left)"),
            each("(at b# right)")
        ),
    ))
}

#[test]
fn a_task_that_outlasts_the_head_start_is_solved_optimally_and_always_alike() {
    let task = porter(11);
    let solve = || {
        Strategy::new(Preset::Optimal, &task, 1)
            .run(&task, &Limits::default(), |_| {})
            .unwrap()
    };
    let report = solve();
    assert_eq!(cost(&report), 43.0);
    assert_eq!(report, solve());
    assert!(report.expanded > 1_000, "{}", report.expanded);
    let Outcome::Solved(plan) = report.outcome else {
        unreachable!()
    };
    assert!(task.goal().holds(task.replay(&plan.steps).0.view()));
}

#[test]
fn a_contest_keeps_within_its_expansions_and_stops_when_cancelled() {
    let task = porter(60);
    let strategy = Strategy::new(Preset::Optimal, &task, 1);
    let mut limits = Limits::default();
    limits.max_expansions = Some(40);
    let report = strategy.run(&task, &limits, |_| {}).unwrap();
    assert!(
        matches!(report.outcome, Outcome::OutOfBudget(_)) && report.expanded == 40,
        "{report:?}"
    );
    limits.cancel();
    assert_eq!(run_within(&task, "scp,stubborn", &limits).expanded, 0);
}

fn run_within(task: &Task, text: &str, limits: &Limits) -> Report {
    solve(task, &text.parse().unwrap(), limits).unwrap()
}

#[test]
fn the_counts_of_a_search_are_those_of_its_state_space() {
    for (seed, task, space) in small_tasks(150).filter(|(_, task, _)| !task.goal().is_impossible())
    {
        let report = run(&task, "scaled(blind,by=0)");
        let counts = report.statistics;
        assert_eq!(counts.initial_h, Some(0.0));
        if space.to_goal[0].is_infinite() {
            assert_eq!(report.expanded, space.states.len() as u64, "seed {seed}");
            assert_eq!(
                counts.generated,
                space.edges.iter().flatten().count() as u64,
                "seed {seed}"
            );
            assert!(counts.evaluated >= report.expanded);
            continue;
        }
        let mut from_start = vec![f64::INFINITY; space.states.len()];
        from_start[0] = 0.0;
        for _ in 0..30 {
            for (from, edges) in space.edges.iter().enumerate() {
                for &(_, cost, to) in edges {
                    from_start[to] = from_start[to].min(from_start[from] + cost);
                }
            }
        }
        let cheaper = from_start.iter().filter(|&&g| g < space.to_goal[0]).count();
        assert_eq!(
            counts.expanded_before_last_layer,
            Some(cheaper as u64),
            "seed {seed}"
        );
    }
}

/// A token that walks down a long corridor has many facts, and one variable to pack them in.
#[test]
fn packed_states_give_the_same_search() {
    let rooms: String = (0..=400).map(|room| format!(" r{room}")).collect();
    let doors: String = (0..400)
        .map(|room| format!("(door r{room} r{0}) (door r{0} r{room})", room + 1))
        .collect();
    let task = task(&model(
        "(define (domain d) (:predicates (in ?r) (door ?a ?b) (lamp ?r) (lit ?r))
           (:action walk :parameters (?a ?b) :precondition (and (in ?a) (door ?a ?b)) :effect (and (not (in ?a)) (in ?b)))
           (:action light :parameters (?r) :precondition (and (in ?r) (lamp ?r)) :effect (lit ?r))
           (:action dim :parameters (?r) :precondition (lamp ?r) :effect (not (lit ?r))))",
        &format!(
            "(define (problem p) (:domain d) (:objects {rooms})
               (:init (in r100) {doors} (lamp r0) (lamp r1) (lamp r2) (lamp r3) (lamp r50) (lamp r150) (lamp r200) (lamp r400))
               (:goal (and (lit r0) (lit r1) (lit r2) (lit r3) (lit r50) (lit r150) (lit r200) (lit r400))))"
        ),
    ));
    let plain = run(&task, "blind");
    let portfolio = run(&task, "blind,portfolio");
    assert_eq!(
        (cost(&plain), &plain.outcome),
        (100.0 + 400.0 + 8.0, &portfolio.outcome)
    );
    // The head start is lost, and the search then begins again with packed states.
    assert!(portfolio.expanded > plain.expanded);
}

#[test]
fn a_contest_gives_up_at_its_own_time_limit_although_each_turn_is_shorter() {
    assert_eq!(
        run(&porter(30), "blind,contest,seconds=0.3").outcome,
        Outcome::GaveUp
    );
}
