//! Parts of a search from outside, as values and by name.

use crate::support::Scratch;
use crate::support::state_space::small_tasks;
use questlab::pddl::{OpId, State};
use questlab::search::planner::{
    Combined, Config, Heuristic, HeuristicKind, Limits, Node, OpenList, Outcome, Parts, Pruning,
    Waiting, solve_with_parts,
};

#[test]
fn a_combination_is_its_parts_combined_and_knows_if_it_is_admissible() {
    for (_, task, space) in small_tasks(60) {
        let parts =
            || [HeuristicKind::Hmax, HeuristicKind::Blind].map(|kind| kind.build(&task).unwrap());
        let [mut hmax, mut blind] = parts();
        let scaled = |factor| Combined::scaled(HeuristicKind::Hmax.build(&task).unwrap(), factor);
        let mut all = [
            Combined::max(parts().into()),
            Combined::sum(parts().into()),
            scaled(0.5),
            scaled(2.0),
        ];
        assert_eq!(
            all.each_ref().map(Heuristic::is_admissible),
            [true, false, true, false]
        );
        for node in space.states.iter().map(|state| Node::start(state.view())) {
            let expected = hmax
                .estimate(&node)
                .zip(blind.estimate(&node))
                .map(|(a, b)| [a.max(b), a + b, a / 2.0, 2.0 * a]);
            let found = all.each_mut().map(|heuristic| heuristic.estimate(&node));
            assert_eq!(found, expected.map_or([None; 4], |values| values.map(Some)));
        }
    }
}

/// Checks that each node is its parent after its operator, at its cost.
struct Witness<'t>(&'t questlab::pddl::Task, Vec<(State, f64)>);

impl Heuristic for Witness<'_> {
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        let mut state = self.0.initial_state();
        let mut g = 0.0;
        if let Some((parent, op)) = node.parent.zip(node.op) {
            (state, g) = self.1[parent.index()].clone();
            g += self.0.operator(op).cost(state.view());
            self.0.apply(&mut state, op);
        }
        assert_eq!((node.state, node.g), (state.view(), g));
        self.1
            .resize(self.1.len().max(node.id.index() + 1), (state.clone(), g));
        self.1[node.id.index()] = (state, g);
        Some(0.0)
    }
}

struct FirstOnly;

impl Pruning for FirstOnly {
    fn prune(&mut self, _: &Node<'_>, operators: &mut Vec<OpId>) {
        operators.truncate(1);
    }
}

/// Depth first, with room for so many.
struct Stack(Vec<Waiting>, usize);

impl OpenList for Stack {
    fn push(&mut self, waiting: Waiting) {
        self.0.extend((self.0.len() < self.1).then_some(waiting));
    }

    fn pop(&mut self) -> Option<Waiting> {
        self.0.pop()
    }
}

#[test]
fn parts_that_promise_nothing_prove_nothing() {
    let mut lost_plans = [0, 0];
    for (seed, task, space) in small_tasks(150) {
        let solve = |search: &str, add: fn(&mut Parts<'_>)| {
            let mut parts = Parts::default();
            parts
                .heuristics
                .push(HeuristicKind::Blind.build(&task).unwrap());
            parts.tie_breaker =
                (search == "astar").then(|| Box::new(Witness(&task, Vec::new())) as _);
            add(&mut parts);
            solve_with_parts(
                &task,
                &search.parse::<Config>().unwrap(),
                parts,
                &Limits::default(),
            )
            .unwrap()
        };
        let has_plan = space.to_goal[0].is_finite();
        assert_eq!(solve("astar", |_| {}).is_optimal, has_plan, "seed {seed}");
        for search in ["greedy", "lazy"] {
            let whole = solve(search, |parts| {
                parts.open_list = Some(Box::new(Stack(Vec::new(), usize::MAX)))
            });
            assert_eq!(
                whole.outcome == Outcome::Unsolvable,
                !has_plan,
                "seed {seed}"
            );
        }
        let narrow = solve("astar", |parts| {
            parts.open_list = Some(Box::new(Stack(Vec::new(), 1)))
        });
        let pruned = solve("astar", |parts| parts.pruning.push(Box::new(FirstOnly)));
        for (report, lost) in [narrow, pruned].iter().zip(&mut lost_plans) {
            assert!(
                !(report.is_optimal || has_plan && report.outcome == Outcome::Unsolvable),
                "seed {seed}"
            );
            *lost += usize::from(has_plan && report.outcome == Outcome::GaveUp);
        }
    }
    assert!(lost_plans.iter().all(|&count| count > 10), "{lost_plans:?}");
}

fn temple() -> Scratch {
    let scratch = Scratch::new();
    scratch.run("compose temple klr --out .").expect(0, &[]);
    scratch
}

#[test]
fn the_plan_command_takes_parts_by_name_and_says_what_is_wrong_with_one() {
    let scratch = temple();
    let plan = |flags: &str| scratch.run(&format!("plan domain.pddl problem.pddl {flags}"));
    let flags = "--preset optimal --heuristic max(scaled(hmax,by=0.5),scp(cartesian=false)) --pruning stubborn --ties ff --open-list lifo";
    let found = plan(&format!("{flags} --json")).json();
    assert_eq!(
        (&found["cost"], &found["optimal"]),
        (&7.into(), &true.into())
    );
    assert_eq!(found["statistics"]["expanded"], found["expanded"]);
    assert!(found["statistics"]["peak_memory_bytes"].as_u64().unwrap() > 1 << 20);
    plan("--preset blind --statistics")
        .expect(0, &["initial_h: 1", "\nexpanded_before_last_layer: "]);
    for (flags, code, cause) in [
        ("--heuristic max(lmcat,hmax)", 2, "`lmcut`"),
        ("--heuristic max(hmax", 2, "`)` is missing"),
        ("--heuristic max(hmax)ff", 2, "comma is missing"),
        ("--heuristic stubborn", 2, "unknown heuristic"),
        ("--heuristic max", 31, "takes a heuristic"),
        ("--heuristic scaled(hmax,by=-1)", 31, "lies between"),
        ("--heuristic scp(patern=false)", 31, "`patterns`"),
        ("--heuristic scp(patterns=3)", 31, "cannot take"),
        ("--heuristic hmax(ff)", 31, "takes no heuristic"),
        (
            "--preset optimal --heuristic sum(hmax,lmcut)",
            34,
            "admissible",
        ),
        ("--stage portfolio,lmcut,ff", 34, "a portfolio takes"),
        ("--stage backward,hmax,stubborn", 34, "not stubborn"),
    ] {
        plan(flags).expect(code, &[cause]);
    }
}

#[test]
fn export_writes_sas_or_says_what_that_cannot_hold() {
    let scratch = temple();
    scratch
        .run("export domain.pddl problem.pddl --format sas --out s")
        .expect(0, &["output.sas"]);
    assert!(
        scratch
            .read("s/output.sas")
            .starts_with("begin_version\n3\n")
    );
    scratch.write(
        "d",
        "(define (domain d) (:functions (x)) (:action a :effect (increase (x) 1)))",
    );
    scratch.write(
        "p",
        "(define (problem p) (:domain d) (:init (= (x) 0)) (:goal (> (x) 2)))",
    );
    scratch
        .run("export d p --format sas")
        .expect(34, &["numeric fluents, such as (x)"]);
}
