//! Metrics, constraints, preferences, object fluents and `:vars`: the planner's compilations against
//! the validator, which follows the definitions.

use crate::support::random_numbers::RandomNumbers;
use crate::support::{Scratch, model};
use questlab_pddl::{Evaluation, Model, PlanText, Source, Verdict};
use questlab_search::planner::{Limits, Preset};
use questlab_workbench::{PlanReport, PlanRequest, PlanStatus, Planner};

const DEPTH: usize = 4;

fn evaluate(model: &Model, steps: &[String]) -> Evaluation {
    model.evaluate(&PlanText::read(&Source::new("plan", steps.join("\n"))).unwrap())
}

fn plan(model: &Model, preset: Preset) -> PlanReport {
    let mut request = PlanRequest::default();
    request.search.preset = preset;
    request.explain_for = None;
    Planner::new(model, request)
        .unwrap()
        .run(&Limits::default(), |_| {})
        .unwrap()
}

/// The metric of every valid plan, by trying every sequence of steps.
fn all_metrics(
    model: &Model,
    actions: &[String],
    steps: &mut Vec<String>,
    found: &mut Vec<Option<f64>>,
) {
    match evaluate(model, steps) {
        Evaluation {
            verdict: Verdict::Invalid(failure),
            ..
        } if failure.step.is_some() => return,
        Evaluation {
            verdict: Verdict::Valid(_),
            metric,
            ..
        } => found.push(metric),
        _ => {}
    }
    for action in actions {
        steps.push(action.clone());
        all_metrics(model, actions, steps, found);
        steps.pop();
    }
}

/// Compares the presets with all plans of a task whose fuel allows only a few steps. It says
/// whether there was one.
fn agrees(domain: &str, problem: &str, actions: &[String]) -> bool {
    let model = model(domain, problem);
    let mut metrics = Vec::new();
    all_metrics(&model, actions, &mut Vec::new(), &mut metrics);
    let better = if problem.contains("maximize") {
        f64::max
    } else {
        f64::min
    };
    let best = metrics.iter().flatten().copied().reduce(better);
    let exported = crate::support::model(&model.domain_pddl(), &model.problem_pddl());
    for (model, preset) in [
        (&model, Preset::First),
        (&model, Preset::Optimal),
        (&exported, Preset::Anytime),
    ] {
        let found = plan(model, preset);
        let context =
            format!("{preset:?} gave {found:?}, and the best is {best:?}\n{domain}\n{problem}");
        let Some(steps) = &found.plan else {
            assert!(
                found.status == PlanStatus::Unsolvable && metrics.is_empty(),
                "{context}"
            );
            continue;
        };
        let checked = evaluate(model, steps);
        assert_eq!(
            (checked.verdict, checked.metric),
            (Verdict::Valid(found.cost.unwrap()), found.metric),
            "{context}"
        );
        assert!(
            preset == Preset::First || found.metric == best && found.optimal == best.is_some(),
            "{context}"
        );
    }
    !metrics.is_empty()
}

#[test]
fn the_best_plan_by_any_metric_is_that_of_brute_force() {
    let actions = ["(a)", "(b)", "(c)", "(d)"].map(String::from);
    let mut solvable = 0;
    for seed in 0..250 {
        let mut random = RandomNumbers::new(seed);
        let [direction, sign, extra] = [
            random.pick(&["minimize", "maximize"]),
            random.pick(&["+", "-", "*"]),
            random.pick(&["(total-cost)", "(total-time)", "100"]),
        ];
        let metric = format!("{direction} ({sign} {} {extra})", random.expression());
        let (domain, problem) = random.texts(true, &metric);
        let domain = (domain.replace("(z) (total-cost))", "(z) (total-cost) (fuel))"))
            .replace(":precondition (and", ":precondition (and (> (fuel) 0)")
            .replace(":effect (and", ":effect (and (decrease (fuel) 1)");
        let problem = problem.replace("(:init", &format!("(:init (= (fuel) {DEPTH})"));
        solvable += usize::from(agrees(&domain, &problem, &actions));
    }
    assert!(solvable > 50, "{solvable}");
}

const HALLS: &str = "(define (domain halls) (:types room) (:constants a b c - room)
  (:predicates (lit ?r - room) (in ?r - room)) (:functions (fuel) (total-cost))
  (:action walk :parameters (?to - room) :vars (?from - room)
    :precondition (and (in ?from) (not (= ?from ?to)) (> (fuel) 0)
                       (forall (?r - room) (preference dark (imply (= ?r ?to) (lit ?r)))))
    :effect (and (not (in ?from)) (in ?to) (decrease (fuel) 1) (increase (total-cost) 1)))
  (:action flip :precondition (> (fuel) 0)
    :effect (and (decrease (fuel) 1) (increase (total-cost) 2)
      (forall (?r - room) (when (in ?r) (and (when (lit ?r) (not (lit ?r))) (when (not (lit ?r)) (lit ?r))))))))";

/// The same world with the place as an object fluent.
fn with_object_fluent(text: &str) -> String {
    let text = (text.replace(" (in ?r - room)) (:functions", ") (:functions (here) - room"))
        .replace("(not (in ?from)) (in ?to)", "(assign (here) ?to)")
        .replace("(forall (?r - room) (when (in ?r) (and (when (lit ?r) (not (lit ?r))) (when (not (lit ?r)) (lit ?r)))))", "(when (lit (here)) (not (lit (here)))) (when (not (lit (here))) (lit (here)))");
    text.replace("(in ", "(= (here) ")
}

fn random_constraint(random: &mut RandomNumbers) -> String {
    let modality = random.pick(&[
        "always",
        "sometime",
        "at-most-once",
        "at end",
        "sometime-after",
        "sometime-before",
    ]);
    let mut formula = || {
        let atom = format!(
            "({} {})",
            random.pick(&["in", "lit"]),
            random.pick(&["a", "b", "c", "?r"])
        );
        random.pick(&[&atom, &atom, &format!("(not {atom})"), "(< (fuel) 3)"])
    };
    let first = formula();
    let second = if modality.starts_with("sometime-") {
        formula()
    } else {
        String::new()
    };
    format!("({modality} {first} {second})")
}

#[test]
fn constraints_and_preferences_mean_to_the_planner_what_they_mean_to_the_validator() {
    let actions = ["(walk a)", "(walk b)", "(walk c)", "(flip)"].map(String::from);
    let mut solvable = 0;
    for seed in 0..120 {
        let random = &mut RandomNumbers::new(seed);
        let [hard, each, all] = [(); 3].map(|()| random_constraint(random));
        let problem = format!(
            "(define (problem p) (:domain halls) (:init (in a) (lit b) (= (fuel) {DEPTH}))
             (:goal (and (in {}) (forall (?r - room) (preference tour (lit ?r)))))
             (:constraints (and (forall (?r - room) {hard}) (forall (?r - room) (preference each {each}))
                                (preference all (forall (?r - room) {all}))))
             (:metric minimize (+ (total-cost) (is-violated dark) (* 3 (is-violated tour))
                                  (* {} (is-violated each)) (* 5 (is-violated all)))))",
            random.pick(&["a", "b", "c"]),
            random.pick(&["2", "-2"]),
        );
        solvable += usize::from(agrees(HALLS, &problem, &actions));
        let fluent = [HALLS, &problem].map(with_object_fluent);
        assert_eq!(
            plan(&model(&fluent[0], &fluent[1]), Preset::Optimal).metric,
            plan(&model(HALLS, &problem), Preset::Optimal).metric,
            "seed {seed}"
        );
    }
    assert!((30..110).contains(&solvable), "{solvable}");
}

#[test]
fn each_modality_follows_its_definition() {
    let steps = ["(walk b)", "(walk a)", "(walk c)"].map(String::from);
    for (constraint, holds) in [
        ("(always (not (lit a)))", true),
        ("(always (not (in c)))", false),
        ("(sometime (in b))", true),
        ("(sometime (lit a))", false),
        ("(at end (in a))", false),
        ("(at-most-once (in b))", true),
        ("(at-most-once (in a))", false),
        ("(at-most-once (not (in c)))", true),
        ("(sometime-after (in b) (in a))", true),
        ("(sometime-after (in c) (in c))", true),
        ("(sometime-after (in a) (in b))", false),
        ("(sometime-before (in b) (in a))", true),
        ("(sometime-before (in a) (in b))", false),
        ("(sometime-before (in c) (in c))", false),
    ] {
        let problem = format!(
            "(define (problem p) (:domain halls) (:init (in a) (= (fuel) 9)) (:goal (in c)) (:constraints {constraint}))"
        );
        let verdict = evaluate(&model(HALLS, &problem), &steps).verdict;
        assert_eq!(matches!(verdict, Verdict::Valid(_)), holds, "{constraint}");
    }
}

fn scratch(actions: &str, init: &str, goal: &str, metric: &str) -> Scratch {
    let domain = format!(
        "(define (domain d) (:constants a b) (:predicates (done) (at ?x)) (:functions (gold) - number (held) - object) {actions})"
    );
    Scratch::with(&[
        ("d", &domain),
        (
            "p",
            &format!("(define (problem p) (:domain d) (:init {init}) (:goal {goal}) {metric})"),
        ),
    ])
}

#[test]
fn the_metric_is_the_final_value_and_the_cost_its_rise() {
    let mine = "(:action mine :precondition (not (done)) :effect (and (done) (increase (gold) 6)))";
    for (direction, cost) in [("minimize", 6), ("maximize", -6)] {
        let scratch = scratch(
            mine,
            "(= (gold) 100)",
            "(done)",
            &format!("(:metric {direction} (gold))"),
        );
        let found = scratch.run("plan d p --json").expect(0, &[]).json();
        assert_eq!([&found["metric"], &found["cost"]], [106, cost]);
    }
}

#[test]
fn a_metric_that_can_improve_for_ever_gives_a_plan_and_no_proof() {
    for precondition in ["()", "(>= (gold) 0)"] {
        let mine = format!(
            "(:action mine :precondition {precondition} :effect (and (done) (increase (gold) 6)))"
        );
        let scratch = scratch(&mine, "(= (gold) 0)", "(done)", "(:metric maximize (gold))");
        let found = scratch
            .run("plan d p --json --preset optimal")
            .expect(0, &["no proof"])
            .json();
        assert_eq!(found["optimal"], false);
    }
}

#[test]
fn two_assignments_in_a_step_warn_if_they_agree_and_block_it_if_not() {
    let twice = scratch(
        "(:action set :effect (and (done) (assign (gold) 1) (assign (gold) 1)))",
        "",
        "(done)",
        "",
    );
    twice.write("plan", "(set)");
    twice
        .run("validate d p plan")
        .expect(0, &["assigns (gold) twice", "VAL"]);
    let torn = scratch(
        "(:action set :effect (and (done) (assign (held) a) (assign (held) b)))",
        "",
        "(done)",
        "",
    );
    torn.write("plan", "(set)");
    torn.run("validate d p plan")
        .expect(1, &["the effect on (held) conflicts"]);
    torn.run("plan d p").expect(11, &[]);
}

#[test]
fn an_effect_needs_its_object_fluents_to_have_values() {
    let drop = "(:action drop :effect (and (done) (at (held)) (assign (held) undefined)))";
    scratch(drop, "", "(done)", "")
        .run("plan d p")
        .expect(11, &[]);
    scratch(drop, "(= (held) b)", "(and (at b) (not (= (held) b)))", "")
        .run("plan d p")
        .expect(0, &["(drop)"]);
    scratch(drop, "(= (held) a) (= (held) b)", "(done)", "")
        .run("plan d p")
        .expect(31, &["contradicts itself"]);
}

#[test]
fn a_plan_is_valid_if_some_choice_for_its_vars_works() {
    let scratch = scratch(
        "(:action go :vars (?x) :precondition (not (done)) :effect (and (done) (at ?x)))",
        "",
        "(at b)",
        "",
    );
    scratch
        .run("plan d p --plan-file plan")
        .expect(0, &["(go)\n"]);
    scratch.run("validate d p plan").expect(0, &[]);
    scratch.write("plan", "(go a)");
    scratch.run("validate d p plan").expect(1, &["(at b)"]);
}
