//! Partial orders, cheapest plans, numbers and rules in HDDL, and stepping through it.

use super::hierarchy::{castle, hierarchy};
use crate::support::Scratch;
use questlab_pddl::hierarchy::Hierarchy;
use questlab_pddl::{HierarchicalPlan, Source, Verdict};
use questlab_search::hierarchy::{Advice, HierarchyOutcome, Stepper, solve, solve_optimally};
use questlab_search::planner::Limits;
use questlab_search::{Generator, Seed};
use rand::RngExt;
use std::collections::HashMap;

const ACTIONS: usize = 5;
const TASKS: usize = 3;
const ARGUMENTS: [&str; 3] = ["?x", "?y", "o0"];

/// A predicate, its argument and its sign. Of the arguments, 0 is the task's own, 1 is a further
/// variable of the method, and 2 is the object `o0`.
type Literal = (usize, usize, bool);

#[derive(Clone)]
struct Method {
    task: usize,
    needs: Option<Literal>,
    /// Each is an action or a lower task, with an argument.
    calls: Vec<(usize, usize)>,
    order: Vec<(usize, usize)>,
}

/// There are two objects and two predicates, and no recursion.
struct World {
    /// A precondition, an effect and a cost each.
    actions: Vec<(Literal, Literal, u32)>,
    methods: Vec<Method>,
    root: Method,
    start: usize,
    goal: Literal,
}

/// What is left to do. A method's precondition is a step of its own, before its subtasks.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Job {
    Call(usize, usize),
    Check(Literal, [usize; 3]),
    Done,
}

/// Each job with the positions of those that it waits for.
type Jobs = Vec<(Job, Vec<usize>)>;

fn text((predicate, argument, is_true): Literal) -> String {
    let atom = format!("(p{predicate} {})", ARGUMENTS[argument]);
    if is_true {
        atom
    } else {
        format!("(not {atom})")
    }
}

fn bit((predicate, argument, _): Literal, objects: [usize; 3]) -> usize {
    1 << (2 * predicate + objects[argument])
}

fn holds(literal: Literal, objects: [usize; 3], state: usize) -> bool {
    (state & bit(literal, objects) != 0) == literal.2
}

impl Method {
    fn random(random: &mut Generator, task: usize, chance_of_order: f64) -> Self {
        let count = if task == ACTIONS + TASKS {
            2
        } else {
            random.random_range(0..3) + usize::from(task == ACTIONS)
        };
        let lowest = if task == ACTIONS + TASKS { ACTIONS } else { 0 };
        let calls = (0..count)
            .map(|_| (random.random_range(lowest..task), random.random_range(0..3)))
            .collect();
        let pairs = (0..count).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        let order = pairs
            .filter(|_| random.random_bool(chance_of_order))
            .collect();
        let needs = (
            random.random_range(0..2),
            random.random_range(0..3),
            random.random(),
        );
        Self {
            task,
            needs: (lowest == 0 && random.random_bool(0.3)).then_some(needs),
            calls,
            order,
        }
    }

    fn network(&self) -> String {
        let call = |(at, &(callee, argument)): (usize, &(usize, usize))| {
            format!("(s{at} (t{callee} {}))", ARGUMENTS[argument])
        };
        let calls: String = self.calls.iter().enumerate().map(call).collect();
        let order: String = self
            .order
            .iter()
            .map(|(earlier, later)| format!("(< s{earlier} s{later})"))
            .collect();
        format!(":subtasks (and {calls}) :ordering (and {order})")
    }

    /// The jobs with this method's in the place of one, which then only waits for those.
    fn opened(&self, jobs: &Jobs, position: usize, objects: [usize; 3]) -> Jobs {
        let mut jobs = jobs.clone();
        let check = jobs.len();
        jobs.push((
            self.needs
                .map_or(Job::Done, |needs| Job::Check(needs, objects)),
            jobs[position].1.clone(),
        ));
        for (at, &(callee, argument)) in self.calls.iter().enumerate() {
            let earlier = self
                .order
                .iter()
                .filter(|pair| pair.1 == at)
                .map(|pair| check + 1 + pair.0);
            jobs.push((
                Job::Call(callee, objects[argument]),
                earlier.chain([check]).collect(),
            ));
        }
        jobs[position] = (Job::Done, (check..jobs.len()).collect());
        jobs
    }
}

fn is_over(jobs: &Jobs, position: usize) -> bool {
    jobs[position].0 == Job::Done
        && jobs[position]
            .1
            .iter()
            .all(|&earlier| is_over(jobs, earlier))
}

impl World {
    fn random(random: &mut Generator, chance_of_order: f64) -> Self {
        let literal = |random: &mut Generator| {
            (
                random.random_range(0..2),
                [0, 0, 2][random.random_range(0..3)],
                random.random(),
            )
        };
        Self {
            actions: (0..ACTIONS)
                .map(|_| (literal(random), literal(random), random.random_range(0..4)))
                .collect(),
            methods: (0..2 * TASKS)
                .map(|number| Method::random(random, ACTIONS + number / 2, chance_of_order))
                .collect(),
            root: Method::random(random, ACTIONS + TASKS, chance_of_order),
            start: random.random_range(0..16),
            goal: (random.random_range(0..2), 2, random.random()),
        }
    }

    fn hierarchy(&self) -> Hierarchy {
        let mut domain = String::from(
            "(define (domain d) (:constants o0 o1) (:predicates (p0 ?x) (p1 ?x)) (:functions (total-cost))",
        );
        for (number, &(needs, effect, cost)) in self.actions.iter().enumerate() {
            let [needs, effect] = [needs, effect].map(text);
            domain += &format!(
                "(:action t{number} :parameters (?x) :precondition {needs} :effect (and {effect} (increase (total-cost) {cost})))"
            );
        }
        domain.extend(
            (ACTIONS..ACTIONS + TASKS).map(|task| format!("(:task t{task} :parameters (?x))")),
        );
        for (number, method) in self.methods.iter().enumerate() {
            let needs = method.needs.map(text).unwrap_or_default();
            domain += &format!(
                "(:method m{number} :parameters (?x ?y) :task (t{} ?x) :precondition (and {needs}) {})",
                method.task,
                method.network()
            );
        }
        let facts: String = (0..4)
            .filter(|bit| self.start >> bit & 1 == 1)
            .map(|bit| format!("(p{} o{})", bit / 2, bit % 2))
            .collect();
        let problem = format!(
            "(define (problem p) (:domain d) (:htn :parameters (?x ?y) {}) (:init {facts} (= (total-cost) 0)) (:goal {}) (:metric minimize (total-cost)))",
            self.root.network(),
            text(self.goal)
        );
        hierarchy(
            &Source::new("domain", domain + ")"),
            &Source::new("problem", problem),
        )
    }

    /// It breaks every task down first, in every way, and then tries every order of the steps.
    fn cheapest_from(
        &self,
        jobs: &Jobs,
        state: usize,
        known: &mut HashMap<(Jobs, usize), Option<u32>>,
    ) -> Option<u32> {
        let key = (jobs.clone(), state);
        if let Some(&cost) = known.get(&key) {
            return cost;
        }
        let mut costs = Vec::new();
        let compound = |(position, job): (usize, &(Job, _))| match job.0 {
            Job::Call(task, object) if task >= ACTIONS => Some((position, task, object)),
            _ => None,
        };
        if let Some((position, task, object)) = jobs.iter().enumerate().find_map(compound) {
            for (method, other) in self
                .methods
                .iter()
                .filter(|it| it.task == task)
                .flat_map(|it| [(it, 0), (it, 1)])
            {
                costs.extend(self.cheapest_from(
                    &method.opened(jobs, position, [object, other, 0]),
                    state,
                    known,
                ));
            }
        } else if jobs.iter().all(|job| job.0 == Job::Done) {
            costs.extend(holds(self.goal, [0; 3], state).then_some(0));
        } else {
            for (position, (job, _)) in jobs
                .iter()
                .enumerate()
                .filter(|(_, job)| job.1.iter().all(|&it| is_over(jobs, it)))
            {
                let (next, cost) = match *job {
                    Job::Check(needs, objects) if holds(needs, objects, state) => (state, 0),
                    Job::Call(action, object)
                        if holds(self.actions[action].0, [object, 0, 0], state) =>
                    {
                        let (_, effect, cost) = self.actions[action];
                        let bit = bit(effect, [object, 0, 0]);
                        (if effect.2 { state | bit } else { state & !bit }, cost)
                    }
                    _ => continue,
                };
                let mut left = jobs.clone();
                left[position].0 = Job::Done;
                costs.extend(
                    self.cheapest_from(&left, next, known)
                        .map(|rest| cost + rest),
                );
            }
        }
        *known.entry(key).or_insert(costs.into_iter().min())
    }

    fn cheapest(&self) -> Option<u32> {
        let mut known = HashMap::new();
        let start = |bits: usize| {
            self.root
                .opened(&vec![(Job::Done, Vec::new())], 0, [bits % 2, bits / 2, 0])
        };
        (0..4)
            .filter_map(|bits| self.cheapest_from(&start(bits), self.start, &mut known))
            .min()
    }

    /// The most actions that a task can come to.
    fn size(&self, method: &Method) -> usize {
        let of_callee = |callee| {
            self.methods
                .iter()
                .filter(|it| it.task == callee)
                .map(|it| 1 + self.size(it))
                .max()
        };
        method
            .calls
            .iter()
            .map(|&(callee, _)| of_callee(callee).unwrap_or(1))
            .sum()
    }
}

fn cost_of(hierarchy: &Hierarchy, outcome: HierarchyOutcome) -> Option<u32> {
    let HierarchyOutcome::Solved(plan) = outcome else {
        assert_eq!(outcome, HierarchyOutcome::Unsolvable);
        return None;
    };
    let text = plan.text(hierarchy);
    match hierarchy
        .evaluate(&HierarchicalPlan::read(&Source::new("plan", &text)).unwrap())
        .verdict
    {
        Verdict::Valid(cost) => Some(cost as u32),
        other => panic!("{other:?}\n{text}\n{}", hierarchy.hddl().concat()),
    }
}

#[test]
fn solvability_and_the_cheapest_cost_agree_with_brute_force() {
    let limits = Limits::default();
    let mut solved = 0;
    let mut unsolvable = 0;
    for seed in 0..900 {
        let world = World::random(
            &mut Seed::new(seed).generator(),
            [0.3, 0.5, 1.0][seed as usize % 3],
        );
        if world.size(&world.root) > 8 {
            continue;
        }
        let hierarchy = world.hierarchy();
        let expected = world.cheapest();
        let any = cost_of(&hierarchy, solve(&hierarchy, &limits).unwrap());
        assert_eq!(any.is_some(), expected.is_some(), "seed {seed}");
        let best = cost_of(
            &hierarchy,
            solve_optimally(&hierarchy, &limits, |_| {}).unwrap(),
        );
        assert_eq!(best, expected, "seed {seed}");

        // The advice at the start comes from the planner, and after a move from progression alone.
        let mut stepper = Stepper::new(&hierarchy).unwrap();
        for most in [1, usize::MAX] {
            let advice = stepper.advise(&limits).unwrap();
            assert_eq!(advice == Advice::Stuck, expected.is_none(), "seed {seed}");
            if let Advice::Moves(moves) = advice {
                for name in moves.iter().take(most) {
                    stepper.take(name).unwrap();
                }
            }
        }
        let played = stepper
            .plan()
            .and_then(|plan| cost_of(&hierarchy, HierarchyOutcome::Solved(plan)));
        assert_eq!(played.is_some(), expected.is_some(), "seed {seed}");
        solved += usize::from(expected.is_some());
        unsolvable += usize::from(expected.is_none());
    }
    assert!(solved > 100 && unsolvable > 40, "{solved} {unsolvable}");
}

fn task(domain: &str, rest: &str) -> Scratch {
    Scratch::with(&[
        ("d", &format!("(define (domain d) {domain})")),
        ("p", &format!("(define (problem p) (:domain d) {rest})")),
    ])
}

#[test]
fn tasks_that_must_take_turns_are_interleaved_and_never_called_unsolvable() {
    let domain = "(:predicates (served)) (:task serves) (:task returns)
      (:method twice :task (serves) :ordered-subtasks (and (serve) (serve)))
      (:method more :task (returns) :ordered-subtasks (and (return) (returns)))
      (:method stop :task (returns) :ordered-subtasks (and))
      (:action serve :precondition (not (served)) :effect (served))
      (:action return :precondition (served) :effect (not (served)))";
    let scratch = task(domain, "(:htn :subtasks (and (serves) (returns)))");
    let found = scratch
        .run("plan d p --preset optimal --plan-file plan --json")
        .expect(0, &[])
        .json();
    assert_eq!(
        (found["plan"].to_string(), &found["optimal"]),
        (r#"["(serve)","(return)","(serve)"]"#.into(), &true.into())
    );
    scratch.run("validate d p plan").expect(0, &[]);
    task(domain, "(:htn :subtasks (and (serves) (serves)))")
        .run("plan d p")
        .expect(11, &["No order of the tasks has a plan"]);
}

#[test]
fn numbers_rules_and_costs_count_in_methods_too() {
    let domain = "(:predicates (lit) (warm) (fed)) (:functions (wood) (effort)) (:derived (warm) (lit))
      (:task camp)
      (:method gather :task (camp) :ordered-subtasks (and (chop) (camp)))
      (:method shop :task (camp) :ordered-subtasks (and (buy) (camp)))
      (:method rest :task (camp) :precondition (and (>= (wood) 3) (> (effort) 0)) :ordered-subtasks (and (light) (cook)))
      (:action chop :effect (and (increase (wood) 1) (increase (effort) 2)))
      (:action buy :effect (and (increase (wood) 2) (increase (effort) 3)))
      (:action light :effect (lit))
      (:action cook :precondition (warm) :effect (fed))";
    let rest =
        "(:htn :subtasks (camp)) (:init (= (wood) 0) (= (effort) 0)) (:metric minimize (effort))";
    let scratch = task(domain, rest);
    assert_eq!(
        scratch
            .run("plan d p --preset optimal --plan-file plan --json")
            .expect(0, &[])
            .json()["cost"],
        5
    );
    scratch.run("validate d p plan").expect(0, &["costs 5"]);
    task(
        &domain.replace("(increase (effort) 3)", "(decrease (effort) 3)"),
        rest,
    )
    .run("plan d p --preset optimal")
    .expect(34, &["`buy` may be less"]);
}

#[test]
fn play_steps_through_a_decomposition() {
    let scratch = castle();
    let script = "fetch key by get\nreach\ntasks\nundo\nsave plan\nhint\n".to_owned()
        + &"next\n".repeat(8)
        + "save mine\n";
    let phrases = [
        "[x] (fetch key) by get",
        "[>] (reach ?1)",
        "2 moves begin with",
        "Try (fetch key) by get",
        "+ (has key)",
    ];
    let ended = scratch
        .run_with_input("play d p --json", &script)
        .expect(0, &phrases)
        .json();
    assert_eq!(ended["goal_reached"], true);
    scratch.run("validate d p mine").expect(0, &[]);
}
