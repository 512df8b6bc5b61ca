//! A spent budget is never reported as an answer.

use crate::support::Scratch;
use questlab_pddl::hierarchy::Problem;
use questlab_pddl::{HierarchicalPlan, ReadOptions, Source, Verdict};
use questlab_search::Seed;
use rand::RngExt;
use rand::seq::SliceRandom;
use serde_json::Value;

const VALIDATE_HDDL: &str = "validate domain.hddl problem.hddl plan.txt";
const VALIDATE: &str = "validate domain.pddl problem.pddl plan.txt";

fn numbered(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect::<Vec<_>>().join(" ")
}

#[test]
fn alike_subtasks_are_matched_in_whichever_way_works() {
    for case in ["ten-alike-subtasks", "two-alike-subtasks"] {
        Scratch::of_fault(case).run(VALIDATE_HDDL).expect(0, &[]);
    }
    let scratch = Scratch::of_fault("two-alike-subtasks");
    scratch.write(
        "problem.hddl",
        &scratch.read("problem.hddl").replace("(guarded vault)", ""),
    );
    scratch
        .run(VALIDATE_HDDL)
        .expect(1, &["(guarded hall) does not hold"]);
}

/// One method visits so many rooms in any order, under a precondition on them.
fn patrol(rooms: usize, precondition: &str, init: &str) -> Scratch {
    let domain = format!(
        "(define (domain d) (:predicates (next ?a ?b) (red ?a)) (:task patrol) (:action visit :parameters (?r))
           (:method round :parameters ({}) :task (patrol) :precondition (and {precondition}) :subtasks (and {})))",
        numbered(rooms, |room| format!("?r{room}")),
        numbered(rooms, |room| format!("(visit ?r{room})")),
    );
    let objects = numbered(rooms, |room| format!("r{room}"));
    let problem = format!(
        "(define (problem p) (:domain d) (:objects {objects}) (:htn :subtasks (patrol)) (:init {init}))"
    );
    let actions = numbered(rooms, |room| format!("{room} visit r{room}\n"));
    let plan = format!(
        "==>\n{actions}root 99\n99 patrol -> round {}\n<==",
        numbered(rooms, |id| id.to_string())
    );
    Scratch::with(&[
        ("domain.hddl", &domain),
        ("problem.hddl", &problem),
        ("plan.txt", &plan),
    ])
}

#[test]
fn a_precondition_picks_one_order_of_thirty_subtasks() {
    let chain = numbered(29, |room| format!("(next ?r{room} ?r{})", room + 1));
    let backwards = numbered(29, |room| format!("(next r{} r{room})", room + 1));
    patrol(30, &chain, &backwards)
        .run(VALIDATE_HDDL)
        .expect(0, &[]);
    patrol(30, &chain, "(next r1 r0)")
        .run(VALIDATE_HDDL)
        .expect(1, &[]);
}

#[test]
#[ignore = "it spends the whole budget"]
fn a_match_that_is_too_hard_is_not_known() {
    let all_red = numbered(15, |room| format!("(red ?r{room})"));
    let scratch = patrol(20, &all_red, &numbered(14, |room| format!("(red r{room})")));
    assert_eq!(
        scratch
            .run(&format!("{VALIDATE_HDDL} --json"))
            .expect(12, &[])
            .json()["valid"],
        Value::Null
    );
}

/// A task of four subtasks in a random partial order. Each is `set`, which turns the lamp on or off, or `see`,
/// which has no action and needs the lamp on or off.
#[test]
fn validity_is_that_of_trying_every_match_and_every_moment() {
    const PERMUTED: usize = 4;
    let mut verdicts = [0; 2];
    for seed in 0..300 {
        let generator = &mut Seed::new(seed).generator();
        let is_set: Vec<bool> = (0..PERMUTED).map(|_| generator.random()).collect();
        let pairs = (0..PERMUTED).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        let order: Vec<_> = pairs.filter(|_| generator.random_bool(0.6)).collect();
        let mut lines: Vec<_> = is_set
            .iter()
            .map(|&is_set| (is_set, generator.random::<bool>()))
            .collect();
        lines.shuffle(generator);
        lines.sort_by_key(|&(is_set, _)| !is_set);
        let actions = lines.iter().filter(|line| line.0).count();
        let is_on = |time: usize| time > 0 && lines[time - 1].1;

        let is_possible = |code: usize| {
            let line_of = |subtask: usize| code / PERMUTED.pow(subtask as u32) % PERMUTED;
            let mut ends: Vec<usize> = Vec::new();
            (0..PERMUTED).all(|subtask| {
                let line = line_of(subtask);
                let before = order
                    .iter()
                    .filter(|pair| pair.1 == subtask)
                    .map(|pair| ends[pair.0]);
                let earliest = before.max().unwrap_or(0);
                let end = match lines[line] {
                    (true, _) => (line >= earliest).then_some(line + 1),
                    (false, wanted) => (earliest..=actions).find(|&time| is_on(time) == wanted),
                };
                ends.extend(end);
                end.is_some()
                    && lines[line].0 == is_set[subtask]
                    && (0..subtask).all(|other| line_of(other) != line)
            })
        };
        let expected = (0..PERMUTED.pow(PERMUTED as u32)).any(is_possible);

        let name = |is_set| if is_set { "set" } else { "see" };
        let domain = format!(
            "(define (domain d) (:constants on off) (:predicates (lamp ?x)) (:task all) (:task see :parameters (?x))
               (:action set :parameters (?x) :effect (and (not (lamp on)) (not (lamp off)) (lamp ?x)))
               (:method look :parameters (?x) :task (see ?x) :precondition (lamp ?x))
               (:method m :parameters ({}) :task (all) :subtasks (and {}) :ordering (and {})))",
            numbered(PERMUTED, |at| format!("?x{at}")),
            numbered(PERMUTED, |at| format!("(s{at} ({} ?x{at}))", name(is_set[at]))),
            numbered(order.len(), |at| format!("(< s{} s{})", order[at].0, order[at].1)),
        );
        let problem = "(define (problem p) (:domain d) (:htn :subtasks (all)) (:init (lamp off)))";
        let line = |id: usize| {
            let (is_set, is_on) = lines[id];
            format!(
                "{id} {} {}{}\n",
                name(is_set),
                if is_on { "on" } else { "off" },
                if is_set { "" } else { " -> look" }
            )
        };
        let plan = format!(
            "==>\n{}root 9\n9 all -> m 0 1 2 3\n<==",
            numbered(PERMUTED, line)
        );
        let read = Problem::read(
            &Source::new("d", &domain),
            &Source::new("p", problem),
            &ReadOptions::default(),
        );
        let Ok(Problem::Hierarchical(hierarchy)) = read else {
            panic!("{read:?}")
        };
        match hierarchy
            .evaluate(&HierarchicalPlan::read(&Source::new("plan", &plan)).unwrap())
            .verdict
        {
            Verdict::Valid(_) if expected => verdicts[0] += 1,
            Verdict::Invalid(_) if !expected => verdicts[1] += 1,
            verdict => panic!("seed {seed}: {verdict:?}\n{domain}\n{plan}"),
        }
    }
    assert!(verdicts.iter().all(|&count| count > 30), "{verdicts:?}");
}

#[test]
fn a_choice_for_vars_is_found_behind_many_that_do_not_matter() {
    let scratch = Scratch::of_fault("vars-choices");
    scratch.write("plan.txt", &format!("(choose){}", "(look)".repeat(40)));
    scratch.run(VALIDATE).expect(0, &[]);
    scratch.write("plan.txt", &"(look)".repeat(40));
    scratch.run(VALIDATE).expect(1, &["(chosen g)"]);
}

#[test]
#[ignore = "it spends the whole budget"]
fn too_many_choices_for_vars_are_not_known() {
    let scratch = Scratch::of_fault("vars-choices");
    let objects = numbered(40, |object| format!("o{object}"));
    let goal = "(forall (?x) (seen ?x))";
    scratch.write(
        "problem.pddl",
        &format!("(define (problem p) (:domain choices) (:objects {objects}) (:goal {goal}))"),
    );
    scratch.write("plan.txt", &"(look)".repeat(39));
    scratch
        .run(VALIDATE)
        .expect(12, &["is not known", "`:vars`"]);
}

#[test]
fn a_step_watches_a_constraint_only_for_the_objects_that_it_touches() {
    let scratch = Scratch::of_fault("at-most-once");
    let line = "plan domain.pddl problem.pddl --max-ground-size 20000 --json";
    assert_eq!(scratch.run(line).expect(0, &[]).json()["cost"], 199);
}

#[test]
fn check_refutes_goals_that_exclude_each_other_in_a_world_too_large_to_search() {
    Scratch::of_fault("exclusive-goals")
        .run("check --strict --explain-limit 0.2s domain.pddl problem.pddl")
        .expect(11, &[]);
}

#[test]
fn check_fails_when_its_time_runs_out() {
    let line = "check domain.pddl problem.pddl --time-limit 0.5s";
    Scratch::of_fault("check-out-of-time")
        .run(line)
        .expect(23, &[]);
}

#[test]
#[ignore = "it spends the whole budget"]
fn check_fails_when_its_work_runs_out() {
    let checked =
        Scratch::of_fault("check-out-of-time").run("check domain.pddl problem.pddl --json");
    assert_eq!(checked.expect(12, &[]).json()["status"], "gave-up");
}

#[test]
fn a_quest_over_its_budget_is_no_dead_end_and_is_not_left_out_in_silence() {
    let scratch = Scratch::of_fault("quest-over-budget");
    for format in ["pddl", "hddl"] {
        scratch
            .run(&format!("quest export . --format {format} --out {format}"))
            .expect(12, &["`vigil`"]);
    }
    assert_eq!(
        scratch.run_with_input("quest serve .", "").json()["status"],
        "unknown"
    );
    let checked = scratch.run("quest check . --json").expect(12, &[]).json();
    assert_eq!(checked["dead_ends"], serde_json::json!([]));
}

#[test]
fn a_sub_quest_that_failed_is_tried_again_when_the_world_changes() {
    let scratch = Scratch::of_fault("ban-never-lifts");
    let served = scratch.run_with_input("quest serve .", &scratch.read("messages.jsonl"));
    let replies: Vec<Value> = served
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(replies[1]["status"], "dead-end");
    assert_eq!(replies[2]["objective"]["action"], "(buy)");
}

#[test]
fn a_quest_opens_itself_for_other_objects_but_never_in_a_circle() {
    let scratch = Scratch::of_fault("quest-opens-itself");
    scratch.run("quest check . --out pictures").expect(0, &[]);
    scratch.run("quest export . --format hddl").expect(0, &[]);
    scratch.write(
        "world.pddl",
        &scratch
            .read("world.pddl")
            .replace("(lies-about fish)", "(costs fish sword)"),
    );
    scratch.run("quest check .").expect(1, &["Dead end"]);
    let scratch = Scratch::of_fault("ban-never-lifts");
    scratch.write(
        "quests.toml",
        &scratch
            .read("quests.toml")
            .replace("[\"buy\"]", "[\"get-ticket\"]"),
    );
    scratch
        .run("quest check .")
        .expect(1, &["Dead end: no goal is left for ticket"]);
}

#[test]
fn a_coin_that_takes_an_unusual_jump_is_in_the_model() {
    let scratch = Scratch::of_fault("coin-on-the-roof");
    scratch
        .run("platformer compile level.txt --out w")
        .expect(0, &[]);
    let line =
        "playtest w/domain.pddl w/problem.pddl --personas w/personas.toml --only Collector --json";
    let play = scratch.run(line).json()["personas"][0]["plan"].clone();
    let steps: Vec<_> = play
        .as_array()
        .unwrap()
        .iter()
        .filter_map(Value::as_str)
        .collect();
    scratch.write("plan.txt", &steps.join("\n"));
    assert_eq!(
        scratch
            .run("platformer run level.txt plan.txt --json")
            .expect(0, &[])
            .json()["coins"],
        1
    );
}

#[test]
fn long_work_takes_a_time_limit() {
    let scratch = Scratch::of_fault("check-out-of-time");
    scratch.write(
        "personas.toml",
        "measures.steps = { counted = 'per-step' }\npersonas.Brisk = { steps = -1 }",
    );
    scratch.write(
        "wide.txt",
        &format!("{0}\n{0}\n{1}", "-".repeat(3_999), "XX-".repeat(1_333)),
    );
    for line in [
        "playtest domain.pddl problem.pddl --personas personas.toml --iterations 1000000",
        "platformer compile wide.txt --out world",
        "quest export zombie",
    ] {
        let stopped = scratch
            .run(&format!("{line} --time-limit 0.001s --json"))
            .expect(23, &["the time limit was reached"]);
        assert_eq!(stopped.json()["error"], "out-of-time");
    }
}

#[test]
#[cfg(unix)]
#[ignore = "it waits for the first sign of life"]
fn a_long_search_shows_progress_and_keeps_its_counts_when_its_cpu_time_is_up() {
    let script = format!(
        "ulimit -St 6; exec {} plan domain.pddl problem.pddl --json",
        env!("CARGO_BIN_EXE_questlab")
    );
    let ran = Scratch::of_fault("check-out-of-time")
        .finish(std::process::Command::new("bash").args(["-c", &script]));
    assert!(ran.expect(23, &["After 5 s: "]).json()["expanded"].as_u64() > Some(0));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a mount namespace of its own"]
fn a_search_with_no_memory_limit_stops_short_of_the_free_memory() {
    let scratch = Scratch::of_fault("check-out-of-time");
    scratch.write("meminfo", "MemTotal: 200000 kB\nMemAvailable: 100000 kB\n");
    let script = format!(
        "mount --bind meminfo /proc/meminfo && exec {} plan domain.pddl problem.pddl --time-limit 120s --json",
        env!("CARGO_BIN_EXE_questlab")
    );
    let mut small_machine = std::process::Command::new("unshare");
    small_machine.args(["--map-root-user", "--mount", "sh", "-c", &script]);
    let report = scratch.finish(&mut small_machine).expect(22, &[]).json();
    assert_eq!(report["status"], "out-of-memory");
}

#[test]
fn a_zelda_map_has_at_most_2000_tiles_each_way() {
    let map = |width: usize| Source::new("map", format!("p0{}x", ".".repeat(width - 3)));
    assert!(questlab_domains::zelda::Level::read(&map(2_000)).is_ok());
    assert!(questlab_domains::zelda::Level::read(&map(2_001)).is_err());
}

#[test]
fn sub_quests_that_make_headway_while_they_undo_each_other_are_no_dead_end() {
    let domain = "(define (domain d) (:predicates (rested) (fed)) (:functions (days))
        (:action rest :effect (rested)) (:action eat :effect (fed))
        (:action sleep :effect (and (rested) (increase (days) 1) (when (< (days) 50) (not (fed)))))
        (:action cook :effect (and (fed) (not (rested)))))";
    let quests = "root = 'life'\ncompounds = { rest = 'night', eat = 'meal' }\n\
        quests.life = { operators = ['rest', 'eat'], goals.well = '(and (rested) (fed))' }\n\
        quests.night = { operators = ['sleep'], goals.slept = '(rested)' }\n\
        quests.meal = { operators = ['cook'], goals.eaten = '(fed)' }";
    let world = "(define (problem p) (:domain d) (:init (= (days) 0)) (:goal (and)))";
    let scratch = Scratch::with(&[
        ("domain.pddl", domain),
        ("world.pddl", world),
        ("quests.toml", quests),
    ]);
    scratch.run("quest check .").expect(12, &["Dead ends: 0"]);
}
