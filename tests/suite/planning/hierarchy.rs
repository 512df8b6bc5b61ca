//! HDDL: reading it, checking its plans, and finding them.

use crate::support::Scratch;
use questlab_pddl::hierarchy::{Hierarchy, Problem};
use questlab_pddl::{HierarchicalPlan, ReadOptions, Source, Verdict};
use questlab_search::hierarchy::{HierarchyOutcome, solve};
use questlab_search::planner::Limits;
use questlab_search::{Generator, Seed};
use rand::RngExt;
use rand::seq::IndexedRandom;

/// `Reach` calls itself before any action, which a plain depth-first search never gets out of.
const DOMAIN: &str = "(define (domain castle) (:requirements :hierarchy :typing :method-preconditions)
  (:types room item)
  (:predicates (in ?r - room) (door ?a ?b - room) (at ?i - item ?r - room) (has ?i - item))
  (:task Fetch :parameters (?i - item))
  (:task Reach :parameters (?r - room))
  (:method Got :parameters (?i - item) :task (fetch ?i) :precondition (has ?i) :subtasks ())
  (:method Get :parameters (?i - item ?r - room) :task (fetch ?i)
    :subtasks (and (second (take ?i ?r)) (first (reach ?r))) :ordering (and (< first second)))
  (:method Via :parameters (?a ?b - room) :task (reach ?b) :ordered-subtasks (and (reach ?a) (walk ?a ?b)))
  (:method There :parameters (?r - room) :task (reach ?r) :precondition (in ?r) :ordered-tasks (and))
  (:action Walk :parameters (?a ?b - room) :precondition (and (in ?a) (door ?a ?b)) :effect (and (not (in ?a)) (in ?b)))
  (:action Take :parameters (?i - item ?r - room) :precondition (and (in ?r) (at ?i ?r)) :effect (and (has ?i) (not (at ?i ?r)))))";

const PROBLEM: &str = "(define (problem p) (:domain castle) (:objects Hall Yard Tower - room Key Gem - item)
  (:htn :ordered-subtasks (and (fetch key) (fetch key)))
  (:init (in hall) (door hall yard) (door yard hall) (door tower hall) (at key yard) (at gem tower)))";

const PLAN: &str = "==>
4 Walk Hall Yard
5 Take Key Yard
root 1 6
1 Fetch Key -> Get 2 5
2 Reach Yard -> Via 3 4
3 Reach Hall -> There
6 Fetch Key -> Got
<==
";

pub(super) fn castle() -> Scratch {
    Scratch::with(&[("d", DOMAIN), ("p", PROBLEM), ("plan", PLAN)])
}

pub(crate) fn hierarchy(domain: &Source, problem: &Source) -> Hierarchy {
    match Problem::read(domain, problem, &ReadOptions::default()).unwrap() {
        Problem::Hierarchical(hierarchy) => *hierarchy,
        Problem::Flat(_) => panic!("it has no tasks"),
    }
}

pub(crate) fn is_valid(hierarchy: &Hierarchy, plan: &str) -> bool {
    let plan = HierarchicalPlan::read(&Source::new("plan", plan));
    plan.is_ok_and(|plan| matches!(hierarchy.evaluate(&plan).verdict, Verdict::Valid(_)))
}

#[test]
fn plan_prints_the_competitions_format_as_the_files_spell_it_and_proves_when_there_is_none() {
    let scratch = castle();
    let found = scratch
        .run("plan d p --plan-file plan --json")
        .expect(0, &[])
        .json();
    assert_eq!(
        found["plan"].to_string(),
        r#"["(walk hall yard)","(take key yard)"]"#
    );
    assert_eq!(scratch.read("plan"), PLAN);
    scratch.run("validate d p plan").expect(0, &["costs 2"]);
    scratch
        .run("plan d p --preset hsp2")
        .expect(34, &["only the presets"]);
    scratch
        .run("export d p")
        .expect(34, &["only `plan`, `validate`"]);
    scratch.write(
        "p",
        &PROBLEM.replace("(fetch key) (fetch key)", "(fetch gem)"),
    );
    scratch.run("plan d p").expect(11, &["unsolvable"]);
}

#[test]
fn validate_names_the_line_and_the_cause() {
    let scratch = castle();
    for (old, new, cause) in [
        ("-> Get 2 5", "-> Get 5 2", None),
        ("root 1 6", "root 0\n0 __top -> __top_method 1 6", None),
        (
            "==>\n4 Walk Hall Yard",
            "searching\r\n==>\r\n4 (walk hall yard) ; east",
            None,
        ),
        ("-> Got", "-> Gott", Some("did you mean `got`?")),
        ("-> Got", "-> There", Some("a method of `reach`")),
        ("6 Fetch Key", "6 Fetch Gem", Some("`gem` is not `key`")),
        (
            "6 Fetch Key",
            "6 Fetch Hall",
            Some("does not have type `item`"),
        ),
        (
            "3 Reach Hall",
            "3 Reach Yard",
            Some("cannot be both `yard` and `hall`"),
        ),
        (
            "Via 3 4",
            "Via 3",
            Some("action 4, (walk hall yard): no initial task leads to it"),
        ),
        ("Via 3 4", "Via 3 4 5", Some("is a subtask of task 1")),
        ("Via 3 4", "Via 3 9", Some("no line has the id 9")),
        (
            "4 Walk Hall Yard\n5 Take Key Yard",
            "5 Take Key Yard\n4 Walk Hall Yard",
            Some("out of order"),
        ),
        (
            "Hall",
            "Tower",
            Some("task 3, (reach tower) by `there`: the precondition (in tower) does not hold"),
        ),
    ] {
        scratch.write("plan", &PLAN.replace(old, new));
        let ran = scratch.run("validate d p plan");
        ran.expect(i32::from(cause.is_some()), cause.as_slice());
    }
    scratch.write("plan", "(walk hall yard)");
    scratch.run("validate d p plan").expect(31, &["`==>`"]);
}

#[test]
fn like_subtasks_may_be_listed_as_they_are_done_or_as_they_are_written() {
    let scratch = castle();
    let reversed = ":subtasks (and (b (fetch key)) (a (fetch key))) :ordering (< a b)";
    scratch.write(
        "p",
        &PROBLEM.replace(":ordered-subtasks (and (fetch key) (fetch key))", reversed),
    );
    for root in ["root 1 6", "root 6 1"] {
        scratch.write("plan", &PLAN.replace("root 1 6", root));
        scratch.run("validate d p plan").expect(0, &[]);
    }
}

#[test]
fn a_partial_order_is_solved_and_validated_in_any_listing() {
    let scratch = castle();
    scratch.write("p", &PROBLEM.replace(":ordered-subtasks", ":subtasks"));
    scratch.run("plan d p --plan-file found").expect(0, &[]);
    scratch.run("validate d p found").expect(0, &[]);
    // The key is held only once the other task is done, whichever is listed first.
    scratch.write("plan", &PLAN.replace("root 1 6", "root 6 1"));
    scratch.run("validate d p plan").expect(0, &[]);
}

#[test]
fn slips_in_tasks_and_methods_have_their_place_and_cause() {
    let scratch = castle();
    for (old, new, code, cause) in [
        ("(reach ?a)", "(raech ?a)", 31, "did you mean `reach`?"),
        (
            "(reach ?a)",
            "(reach ?a ?b)",
            31,
            "takes 1 argument, found 2",
        ),
        (
            "(first (reach ?r))",
            "(first (reach ?i))",
            31,
            "is no `room`",
        ),
        (
            "(< first second)",
            "(< first third)",
            31,
            "no subtask is named `third`",
        ),
        (
            "(< first second)",
            "(< first second) (< second first)",
            31,
            "circle",
        ),
        (":task (reach ?b)", "", 31, "needs a `:task`"),
        (":method Via", ":method There", 31, "two methods"),
        (
            ":ordered-subtasks",
            ":ordered-subtask",
            31,
            "did you mean `:ordered-subtasks`?",
        ),
        (
            "(:task Reach",
            "(:task Rest) (:task Reach",
            0,
            "task `rest` has no method",
        ),
        (
            ":ordered-tasks (and)",
            ":tasks (reach ?r)",
            11,
            "method `via` can never be used",
        ),
    ] {
        scratch.write("d", &DOMAIN.replace(old, new));
        scratch.run("plan d p").expect(code, &[cause, "d:"]);
    }
}

/// A task or an action, with one argument. Of the terms, 0 is the task's own, 1 is a further
/// variable of the method, and 2 is the object `o0`.
type Call = (usize, usize);
/// A predicate, its term and its sign.
type Literal = (usize, usize, bool);

/// Actions are 0 to 3, and tasks 4 to 6. There are two objects and three predicates.
struct World {
    /// A precondition and an effect each.
    actions: Vec<[Literal; 2]>,
    methods: Vec<(usize, Option<Literal>, Vec<Call>)>,
    start: usize,
    goal: Literal,
}

fn literal_text((predicate, term, is_true): Literal) -> String {
    let atom = format!("(p{predicate} {})", ["?x", "?y", "o0"][term]);
    if is_true {
        atom
    } else {
        format!("(not {atom})")
    }
}

fn holds((predicate, term, is_true): Literal, objects: [usize; 3], state: usize) -> bool {
    (state >> (2 * predicate + objects[term]) & 1 == 1) == is_true
}

impl World {
    fn random(random: &mut Generator) -> Self {
        let literal = |random: &mut Generator, terms: &[usize]| {
            (
                random.random_range(0..3),
                *terms.choose(random).unwrap(),
                random.random_bool(0.6),
            )
        };
        let method = |random: &mut Generator| {
            let calls = (0..random.random_range(0..4))
                .map(|_| (random.random_range(0..7), random.random_range(0..3)))
                .collect();
            (
                random.random_range(4..7),
                random.random_bool(0.5).then(|| literal(random, &[0, 1, 2])),
                calls,
            )
        };
        Self {
            actions: (0..4)
                .map(|_| [(); 2].map(|()| literal(random, &[0, 0, 2])))
                .collect(),
            methods: (0..9).map(|_| method(random)).collect(),
            start: random.random_range(0..64),
            goal: literal(random, &[2]),
        }
    }

    fn texts(&self) -> [String; 2] {
        let mut domain = String::from(
            "(define (domain d) (:constants o0 o1) (:predicates (p0 ?x) (p1 ?x) (p2 ?x))",
        );
        for (number, action) in self.actions.iter().enumerate() {
            let [needs, effect] = action.map(literal_text);
            domain += &format!(
                "(:action t{number} :parameters (?x) :precondition {needs} :effect {effect})"
            );
        }
        domain.extend((4..7).map(|task| format!("(:task t{task} :parameters (?x))")));
        for (number, (task, needs, calls)) in self.methods.iter().enumerate() {
            let needs = needs.map(literal_text).unwrap_or_default();
            let calls: String = calls
                .iter()
                .map(|&(callee, term)| format!("(t{callee} {})", ["?x", "?y", "o0"][term]))
                .collect();
            domain += &format!(
                "(:method m{number} :parameters (?y ?x) :task (t{task} ?x) :precondition (and {needs}) :ordered-subtasks (and {calls}))"
            );
        }
        let facts: String = (0..6)
            .filter(|bit| self.start >> bit & 1 == 1)
            .map(|bit| format!("(p{} o{})", bit / 2, bit % 2))
            .collect();
        let goal = literal_text(self.goal);
        let network = "(:htn :parameters (?z) :ordered-subtasks (and (t4 ?z) (t5 o1) (t6 ?z)))";
        [
            domain + ")",
            format!("(define (problem p) (:domain d) {network} (:init {facts}) (:goal {goal}))"),
        ]
    }

    /// By the least fixpoint of "this ground task can lead from this state to these", as bitsets.
    fn is_solvable(&self) -> bool {
        let mut ends = [[[0_u64; 64]; 2]; 7];
        let through = |ends: &[[[u64; 64]; 2]; 7], from: u64, callee: usize, object: usize| {
            (0..64)
                .filter(|state| from >> state & 1 == 1)
                .fold(0, |all, state| all | ends[callee][object][state])
        };
        let cases = || (0..2).flat_map(|x| (0..64).map(move |state| (x, state)));
        for (action, &[needs, (predicate, term, is_true)]) in self.actions.iter().enumerate() {
            for (x, state) in cases().filter(|&(x, state)| holds(needs, [x, 0, 0], state)) {
                let bit = 1 << (2 * predicate + [x, 0, 0][term]);
                ends[action][x][state] = 1 << if is_true { state | bit } else { state & !bit };
            }
        }
        let mut known = None;
        while known.replace(ends) != Some(ends) {
            for ((task, needs, calls), y) in self
                .methods
                .iter()
                .flat_map(|method| [(method, 0), (method, 1)])
            {
                for (x, state) in
                    cases().filter(|&(x, state)| needs.is_none_or(|it| holds(it, [x, y, 0], state)))
                {
                    ends[*task][x][state] |=
                        calls.iter().fold(1 << state, |from, &(callee, term)| {
                            through(&ends, from, callee, [x, y, 0][term])
                        });
                }
            }
        }
        (0..2).any(|z| {
            let last = [(4, z), (5, 1), (6, z)]
                .iter()
                .fold(1 << self.start, |from, &(task, object)| {
                    through(&ends, from, task, object)
                });
            (0..64).any(|state| last >> state & 1 == 1 && holds(self.goal, [0; 3], state))
        })
    }
}

#[test]
fn the_search_agrees_with_a_fixpoint_on_random_recursive_tasks() {
    let mut solved = 0;
    for seed in 0..1_500 {
        let world = World::random(&mut Seed::new(seed).generator());
        let [domain, problem] = world.texts().map(|text| Source::new("hddl", text));
        let hierarchy = hierarchy(&domain, &problem);
        let ending = solve(&hierarchy, &Limits::default()).unwrap();
        assert_eq!(
            ending != HierarchyOutcome::Unsolvable,
            world.is_solvable(),
            "seed {seed}"
        );
        if let HierarchyOutcome::Solved(plan) = ending {
            let plan = plan.text(&hierarchy);
            assert!(is_valid(&hierarchy, &plan), "seed {seed}\n{plan}");
            let [domain, problem] = hierarchy.hddl().map(|text| Source::new("printed", text));
            assert!(
                is_valid(&self::hierarchy(&domain, &problem), &plan),
                "seed {seed}"
            );
            solved += 1;
        }
    }
    assert!((150..1_350).contains(&solved), "{solved}");
}

#[test]
fn an_answer_beyond_the_first_few_is_found() {
    let objects: String = (0..400).map(|number| format!(" o{number}")).collect();
    for precondition in ["(not (picked ?x))", "(and)"] {
        let domain = format!(
            "(define (domain d) (:predicates (picked ?x)) (:task choose)
               (:method any :parameters (?x) :task (choose) :precondition {precondition} :subtasks (pick ?x))
               (:action pick :parameters (?x) :effect (picked ?x)))"
        );
        let problem = format!(
            "(define (problem p) (:domain d) (:objects {objects}) (:htn :subtasks (choose)) (:goal (picked o399)))"
        );
        Scratch::with(&[("d", &domain), ("p", &problem)])
            .run("plan d p")
            .expect(0, &["pick o399"]);
    }
}

#[cfg(target_os = "linux")]
/// The methods allow each of 4^20 combinations, and no goal tells a near miss from a far one.
#[test]
fn a_task_that_cannot_be_guessed_is_solved_under_guidance() {
    let domain = "(define (domain safe) (:types wheel digit)
      (:predicates (at ?w - wheel) (next ?w ?v - wheel) (set ?w - wheel ?d - digit) (code ?w - wheel ?d - digit))
      (:task crack)
      (:method more :parameters (?w ?v - wheel ?d - digit) :task (crack) :ordered-subtasks (and (turn ?w ?v ?d) (crack)))
      (:method pull :task (crack) :subtasks (open))
      (:action turn :parameters (?w ?v - wheel ?d - digit) :precondition (and (at ?w) (next ?w ?v))
        :effect (and (not (at ?w)) (at ?v) (set ?w ?d)))
      (:action open :precondition (forall (?w - wheel ?d - digit) (imply (code ?w ?d) (set ?w ?d)))))";
    let wheels: String = (0..=20).map(|wheel| format!("w{wheel} ")).collect();
    let facts: String = (0..20)
        .map(|wheel| {
            format!(
                "(next w{wheel} w{}) (code w{wheel} d{})",
                wheel + 1,
                wheel * 7 % 4
            )
        })
        .collect();
    let problem = format!(
        "(define (problem p) (:domain safe) (:objects {wheels} - wheel d0 d1 d2 d3 - digit)
           (:htn :subtasks (crack)) (:init (at w0) {facts}))"
    );
    let safe = hierarchy(&Source::new("d", domain), &Source::new("p", problem));
    let mut limits = Limits::default();
    limits.max_expansions = Some(1_000_000);
    let HierarchyOutcome::Solved(plan) = solve(&safe, &limits).unwrap() else {
        panic!("no plan")
    };
    assert!(is_valid(&safe, &plan.text(&safe)), "{plan:?}");
}

#[test]
fn a_benchmark_validates_the_decomposition_too() {
    let scratch = castle();
    scratch.write("tasks.csv", "domain,problem\nd,p");
    scratch.write("plan", &PLAN.replace("-> Got", "-> Get"));
    let planners =
        "[{ preset = 'first' }, { name = 'copier', command = ['cp', 'plan', '{plan}'] }]";
    scratch.write(
        "m.toml",
        &format!("kind = 'planners'\ntasks = 'tasks.csv'\nplanners = {planners}"),
    );
    let summary = scratch.run("run m.toml --json").json();
    assert_eq!(
        [0, 1].map(|cell| &summary["cells"][cell]["result"]["status"]),
        ["solved", "invalid"]
    );
}

#[test]
fn check_lints_a_hierarchy_and_looks_for_its_plan() {
    castle()
        .run("check d p --strict")
        .expect(0, &["Warnings: 0. The task has a plan of length 2."]);
    castle()
        .run("check d --strict")
        .expect(0, &["Warnings: 0."]);
    let further = "(:task rest) (:method sleep :task (rest) :subtasks ())
        (:method climb :parameters (?r - room) :task (reach ?r) :precondition (door ?r ?r) :subtasks ())
        (:method both :parameters (?r - room) :task (reach ?r) :precondition (and (in ?r) (not (in ?r))))
        (:method spin :parameters (?r - room) :task (reach ?r) :subtasks (turn ?r))
        (:action turn :parameters (?r - room) :precondition (door ?r ?r))
        (:action Walk";
    let scratch = Scratch::with(&[
        ("d", &DOMAIN.replace("(:action Walk", further)),
        ("p", PROBLEM),
    ]);
    scratch.run("check d p").expect(
        0,
        &[
            "unused task `rest`",
            "method `climb` can never apply: the precondition (door ",
            "d:12:18",
            "the precondition of `both` is contradictory",
            "method `spin` can never be used: `turn` can never apply",
        ],
    );
    scratch.write("p", &PROBLEM.replace("(fetch key))", "(fetch gem))"));
    scratch
        .run("check d p")
        .expect(11, &["The task is unsolvable."]);
    scratch.write("p", &PROBLEM.replace(":ordered-subtasks", ":subtasks"));
    scratch.run("check d p").expect(0, &["has a plan"]);
}

#[test]
fn sortof_narrows_a_methods_parameter_to_a_type() {
    let domain = "(define (domain d) (:types gold - key key) (:predicates (has ?k - key))
      (:task get :parameters (?k - key))
      (:method m :parameters (?k - key) :task (get ?k) :constraints (sortof ?k - gold) :subtasks (take ?k))
      (:action take :parameters (?k - key) :effect (has ?k)))";
    let problem = "(define (problem p) (:domain d) (:objects iron - key bright - gold)
      (:htn :parameters (?k - key) :subtasks (get ?k)))";
    let scratch = Scratch::with(&[("d", domain), ("p", problem)]);
    scratch.run("plan d p --plan-file plan").expect(0, &[]);
    assert!(scratch.read("plan").contains("take bright"));
    scratch.run("validate d p plan").expect(0, &[]);
    scratch.write("plan", &scratch.read("plan").replace("bright", "iron"));
    scratch.run("validate d p plan").expect(1, &[]);
    scratch.write(
        "d",
        &domain.replace("(sortof ?k - gold)", "(not (sortof ?k - gold))"),
    );
    scratch.run("plan d p").expect(0, &["take iron"]);
}
