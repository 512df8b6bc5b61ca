//! Each expectation as a question for the planner or the validator.

use super::file::{Expectation, Plan, Test, TestSuite};
use super::report::{TestReport, TestResult, TestStatus};
use crate::hierarchy::plan_hierarchical;
use crate::plan_report::{PlanReport, PlanStatus};
use crate::question::{Answer, Asker, Budget, shortfall};
use crate::request::{EXPLAIN_FOR, PlanRequest};
use questlab_analysis::repair::Expected;
use questlab_pddl::hierarchy::Problem;
use questlab_pddl::lifted::{
    ActionId, Atom, Axiom, Comparator, Effect, Formula, Signature, Span, SymbolId,
};
use questlab_pddl::{Model, Step, Verdict};
use questlab_search::planner::{Limits, Preset};
use std::time::Instant;

/// The verdict of one test.
enum Outcome {
    Passed,
    /// With the reason, and any steps that show it.
    Failed(String, Option<Vec<String>>),
    Unknown(String),
}

/// Runs the tests in order. `observe` sees each result as it comes.
pub fn test(
    suites: &[TestSuite],
    budget: &Budget,
    limits: &Limits,
    mut observe: impl FnMut(&TestResult),
) -> TestReport {
    let asker = Asker { budget, limits };
    let mut tests = Vec::new();
    for test in suites.iter().flat_map(|suite| &suite.tests) {
        let started = Instant::now();
        let (status, reason, counterexample) = match outcome(test, &asker) {
            Outcome::Passed => (TestStatus::Passed, None, None),
            Outcome::Failed(reason, steps) => (TestStatus::Failed, Some(reason), steps),
            Outcome::Unknown(reason) => (TestStatus::Unknown, Some(reason), None),
        };
        let result = TestResult {
            name: test.name.clone(),
            status,
            reason,
            counterexample,
            problem: test
                .problem
                .model()
                .sources()
                .get(1)
                .map(|source| source.name().to_owned()),
            file: test.place.file.clone(),
            line: test.place.line,
            seconds: started.elapsed().as_secs_f64(),
        };
        observe(&result);
        tests.push(result);
    }
    TestReport { tests }
}

fn outcome(test: &Test, asker: &Asker<'_>) -> Outcome {
    match (&test.expectation, &*test.problem) {
        (Expectation::Solvable(false), Problem::Flat(model)) if !model.has_chance() => {
            refuted(asker.shortest(model), "the problem has a plan")
        }
        (&Expectation::Solvable(wanted), problem) => {
            solvable(solve(asker, problem, Preset::First), wanted)
        }
        (&Expectation::Cost(wanted), problem) => {
            costs(solve(asker, problem, Preset::Optimal), wanted)
        }
        (Expectation::Plan(Plan::Flat(plan), expected), problem) => {
            judged(problem.model().validate(plan), *expected, plan.steps())
        }
        (
            Expectation::Plan(Plan::Hierarchical(plan), expected),
            Problem::Hierarchical(hierarchy),
        ) => judged(
            hierarchy.evaluate(plan).verdict,
            *expected,
            plan.steps().steps(),
        ),
        (Expectation::Always(formula), Problem::Flat(model)) => refuted(
            asker.shortest(&violating(model, formula)),
            "it does not hold after these steps",
        ),
        (Expectation::Reachable(formula), Problem::Flat(model)) => confirmed(
            asker.any(&reaching(model, formula.clone())),
            "no steps make it hold",
        ),
        (Expectation::Uses(actions), Problem::Flat(model)) => {
            confirmed(asker.any(&using(model, actions)), "no plan uses it")
        }
        _ => Outcome::Unknown(
            "a hierarchical task takes only `solvable`, `cost`, `works` and `fails`".into(),
        ),
    }
}

fn solve(asker: &Asker<'_>, problem: &Problem, preset: Preset) -> Result<PlanReport, String> {
    match problem {
        Problem::Flat(model) => asker.plan(model, preset, Some(EXPLAIN_FOR)),
        Problem::Hierarchical(hierarchy) => {
            let mut request = PlanRequest::default();
            request.search.preset = preset;
            plan_hierarchical(hierarchy, &request, &asker.limits(), |_| {})
                .map_err(|it| it.diagnostics()[0].message().into())
        }
    }
}

fn unsolvable(report: &PlanReport) -> Outcome {
    let why = report
        .explanation
        .as_ref()
        .map_or(String::new(), |it| format!("\n{it}"));
    Outcome::Failed(format!("the problem has no plan{}", why.trim_end()), None)
}

fn solvable(found: Result<PlanReport, String>, wanted: bool) -> Outcome {
    let report = match found {
        Ok(report) => report,
        Err(reason) => return Outcome::Unknown(reason),
    };
    match (report.status, wanted) {
        (PlanStatus::Solved, true) | (PlanStatus::Unsolvable, false) => Outcome::Passed,
        (PlanStatus::Solved, false) => {
            Outcome::Failed("the problem has a plan".into(), report.plan)
        }
        (PlanStatus::Unsolvable, true) => unsolvable(&report),
        (status, _) => Outcome::Unknown(shortfall(status)),
    }
}

fn costs(found: Result<PlanReport, String>, wanted: f64) -> Outcome {
    match found {
        Ok(report) if report.status == PlanStatus::Unsolvable => unsolvable(&report),
        Ok(PlanReport {
            optimal: true,
            metric: Some(best),
            plan,
            ..
        }) => match Comparator::Equal.holds(best, wanted) {
            true => Outcome::Passed,
            false => Outcome::Failed(format!("a best plan costs {best}, and not {wanted}"), plan),
        },
        Ok(report) if report.plan.is_some() => {
            Outcome::Unknown("no plan was proved to be the best".into())
        }
        Ok(report) => Outcome::Unknown(shortfall(report.status)),
        Err(reason) => Outcome::Unknown(reason),
    }
}

fn calls(steps: &[Step]) -> Option<Vec<String>> {
    Some(steps.iter().map(Step::to_string).collect())
}

fn judged(verdict: Verdict, expected: Expected, steps: &[Step]) -> Outcome {
    if expected.is_met_by(&verdict) == Some(true) {
        return Outcome::Passed;
    }
    match (verdict, expected) {
        (Verdict::Unknown(reason), _) => Outcome::Unknown(reason.message().into()),
        (Verdict::Invalid(failure), Expected::FailsAt(step))
            if failure.step.is_some_and(|it| it < step) =>
        {
            let reason = format!(
                "it fails before step {step}, at {}",
                failure.diagnostic.message()
            );
            Outcome::Failed(reason, calls(&steps[..failure.step.unwrap_or(step)]))
        }
        (_, Expected::FailsAt(step)) => {
            Outcome::Failed(format!("step {step} can be taken"), calls(&steps[..step]))
        }
        (Verdict::Invalid(failure), _) => Outcome::Failed(
            failure.diagnostic.message().into(),
            calls(&steps[..failure.step.unwrap_or(steps.len())]),
        ),
        (Verdict::Valid(_), _) => Outcome::Failed("the plan is valid".into(), calls(steps)),
    }
}

/// For a test that steps would refute.
fn refuted(answer: Answer, reason: &str) -> Outcome {
    match answer {
        Answer::Yes {
            steps,
            is_shortest: true,
        } => Outcome::Failed(reason.into(), calls(&steps)),
        Answer::Yes { steps, .. } => Outcome::Failed(
            format!("{reason}; fewer steps may show it too"),
            calls(&steps),
        ),
        Answer::No => Outcome::Passed,
        Answer::Unknown(reason) => Outcome::Unknown(reason),
    }
}

/// For a test that steps would confirm.
fn confirmed(answer: Answer, reason: &str) -> Outcome {
    match answer {
        Answer::Yes { .. } => Outcome::Passed,
        Answer::No => Outcome::Failed(reason.into(), None),
        Answer::Unknown(reason) => Outcome::Unknown(reason),
    }
}

/// A new fact. No name that was read has a space.
fn marker(model: &mut Model) -> Atom {
    let position = model
        .predicates
        .insert_full("of the test".into(), Signature::new(Vec::new()))
        .0;
    Atom::new(SymbolId::new(position), [])
}

/// Constraints judge whole plans, so they do not limit which states steps can reach.
fn reaching(model: &Model, goal: Formula) -> Model {
    let mut model = model.clone();
    model.goal = goal.into_conjuncts();
    model.constraints.clear();
    model.preferences.clear();
    model.metric = None;
    model
}

fn violating(model: &Model, formula: &Formula) -> Model {
    if !formula.has_comparison() {
        return reaching(model, formula.clone().negated());
    }
    // A comparison of an undefined value fails, and so does its negation. A rule's does not.
    let mut model = model.clone();
    let holds = marker(&mut model);
    model.axioms.push(Axiom {
        predicate: holds.symbol,
        parameters: Vec::new(),
        body: formula.clone(),
        span: Span::default(),
    });
    reaching(&model, Formula::Atom(holds).negated())
}

fn using(model: &Model, actions: &[ActionId]) -> Model {
    let mut model = model.clone();
    let is_used = marker(&mut model);
    for action in actions {
        model.actions[action.index()]
            .effects
            .push(Effect::Add(is_used.clone()));
    }
    model.goal.push(Formula::Atom(is_used));
    model
}
