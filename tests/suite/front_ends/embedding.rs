//! The workbench as another front end uses it: no disk, no process, and work that can be stopped.

use questlab::pddl::lifted::{Arithmetic, Change, Comparator};
use questlab::pddl::{Diagnostic, Error, Files, GroundOptions, Model, ReadOptions, Source, Task};
use questlab::personas::World;
use questlab::search::planner::{Limits, Preset};
use questlab::workbench::{
    CheckRequest, Hint, Phase, PlanRequest, PlanStatus, Planner, PlaySession, PlaytestRequest,
    Subject, check, playtest,
};
use std::path::{Path, PathBuf};

const DOMAIN: &str = "(define (domain d) (:requirements :action-costs) (:predicates (half) (there)) (:functions (total-cost))
  (:action fly :effect (and (there) (increase (total-cost) 9)))
  (:action walk :effect (and (half) (increase (total-cost) 1)))
  (:action swim :precondition (half) :effect (and (there) (increase (total-cost) 1))))";
const PROBLEM: &str =
    "(define (problem p) (:domain d) (:goal (there)) (:metric minimize (total-cost)))";

/// An editor's buffers.
struct Unsaved<'t>([(&'t str, &'t str); 2]);

impl Files for Unsaved<'_> {
    fn read(&self, path: &Path) -> Result<Source, Error> {
        let found = self.0.iter().find(|(name, _)| path == Path::new(name));
        let (name, text) = found.ok_or_else(|| Diagnostic::error("no such buffer"))?;
        Ok(Source::new(*name, *text))
    }

    fn is_file(&self, path: &Path) -> bool {
        self.read(path).is_ok()
    }

    fn entries(&self, _: &Path) -> Result<Vec<PathBuf>, Error> {
        Ok(Vec::new())
    }
}

#[test]
fn unsaved_text_is_checked_with_ranges_and_a_check_can_be_stopped() {
    let request = CheckRequest::new(Subject::Task("d".into(), Some("p".into())));
    let typo = PROBLEM.replace("(there)", "(thare)");
    let report = check(
        &request,
        &Unsaved([("d", DOMAIN), ("p", &typo)]),
        &Limits::default(),
        |_| {},
    );
    let place = report.diagnostics[0].location().unwrap();
    assert_eq!(&typo[place.column - 1..place.end_column - 1], "thare");

    let files = Unsaved([("d", DOMAIN), ("p", PROBLEM)]);
    let mut phases = Vec::new();
    let report = check(&request, &files, &Limits::default(), |so_far| {
        phases.push(so_far.stopped_in)
    });
    assert_eq!(phases, [Some(Phase::Lints), Some(Phase::Search), None]);
    assert_eq!(report.status, Some(PlanStatus::Solved));
    let limits = Limits::default();
    assert_eq!(
        check(&request, &files, &limits, |_| limits.cancel()).stopped_in,
        Some(Phase::Lints)
    );
}

#[test]
fn an_observer_sees_each_better_plan_and_can_settle_for_the_first() {
    let model = crate::support::model(DOMAIN, PROBLEM);
    let mut request = PlanRequest::default();
    request.search.preset = Preset::Anytime;
    let planner = Planner::new(&model, request).unwrap();
    let mut costs = Vec::new();
    planner
        .run(&Limits::default(), |report| {
            costs.push(report.cost.unwrap())
        })
        .unwrap();
    assert_eq!(costs, [9.0, 2.0]);
    let limits = Limits::default();
    assert_eq!(
        planner.run(&limits, |_| limits.cancel()).unwrap().cost,
        Some(9.0)
    );
}

#[test]
fn a_session_steps_undoes_and_refuses_without_a_prompt() {
    let mut session = PlaySession::new(
        crate::support::model(DOMAIN, PROBLEM),
        GroundOptions::default(),
    )
    .unwrap();
    assert!(session.take("walk\nswim\nsail").is_err() && session.steps().is_empty());
    assert!(
        session
            .take("walk")
            .unwrap()
            .added
            .contains(&"(half)".into())
    );
    assert_eq!(
        session.hint(&Limits::default()).unwrap(),
        Hint::Plan(vec!["(swim)".into()])
    );
    assert!(
        session
            .undo()
            .unwrap()
            .unwrap()
            .removed
            .contains(&"(half)".into())
    );
    assert_eq!(session.undo().unwrap(), None);
    assert_eq!(session.choices(), ["(fly)", "(walk)"]);
}

#[test]
fn a_cancelled_playtest_begins_no_further_play() {
    let temple = &crate::games::temple::TEMPLE;
    let world = World::new(
        &temple.compose(&temple.parse_genome("").unwrap()).unwrap(),
        temple.personas(),
    )
    .unwrap();
    let request = PlaytestRequest::new(temple.personas().select(&[]).unwrap());
    let limits = Limits::default();
    let one_thread = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    let stop = |_: &_| {
        assert!(!limits.is_cancelled());
        limits.cancel();
    };
    assert!(
        one_thread
            .install(|| playtest(&world, &request, &limits, stop))
            .is_err()
    );
}

#[test]
fn a_heuristic_can_read_numeric_conditions_and_tell_an_increase_from_a_decrease() {
    let domain = "(define (domain d) (:predicates (rich)) (:functions (gold))
        (:action earn :effect (increase (gold) 3))
        (:action boast :precondition (> (gold) 7) :effect (and (rich) (decrease (gold) (/ (gold) 2)))))";
    let problem = "(define (problem p) (:domain d) (:init (= (gold) 5)) (:goal (rich)))";
    let [domain, problem] = [domain, problem].map(|text| Source::new("text", text));
    let model = Model::read(&domain, &problem, &ReadOptions::default()).unwrap();
    let task = Task::ground(&model, &[], &GroundOptions::default()).unwrap();
    let start = task.initial_state();
    let mut changes = Vec::new();
    let mut tests = Vec::new();
    for operator in task.operators() {
        for update in operator
            .effects()
            .iter()
            .flat_map(|effect| effect.updates())
        {
            assert_eq!(task.fluent_name(update.fluent()), "(gold)");
            changes.push((update.change(), update.operand().value(start.view())));
        }
        operator.precondition().for_each_comparison(&mut |test| {
            let sides = test.sides().each_ref().map(|side| side.value(start.view()));
            tests.push((test.comparator(), sides));
        });
    }
    assert_eq!(tests, [(Comparator::Greater, [Some(5.0), Some(7.0)])]);
    assert_eq!(changes.len(), 2);
    assert!(changes.contains(&(Change::By(Arithmetic::Add), Some(3.0))));
    assert!(changes.contains(&(Change::By(Arithmetic::Subtract), Some(2.5))));
}

fn diagnostics_of(domain: &str) -> Vec<Diagnostic> {
    let request = CheckRequest::new(Subject::Task("d".into(), Some("p".into())));
    let files = Unsaved([("d", domain), ("p", PROBLEM)]);
    check(&request, &files, &Limits::default(), |_| {}).diagnostics
}

#[test]
fn a_fix_undoes_a_typo() {
    for (right, wrong) in [
        (":precondition (half)", ":precondition (Hlaf)"),
        (":precondition", ":precondtion"),
        ("(increase (total-cost) 9)", "(increase (total-cots) 9)"),
        (":action-costs", ":action-cost"),
    ] {
        let broken = DOMAIN.replace(right, wrong);
        let found = diagnostics_of(&broken);
        let fix = found.iter().find_map(Diagnostic::fix).expect(wrong);
        let mut lines: Vec<_> = broken.lines().map(String::from).collect();
        lines[fix.line - 1].replace_range(fix.column - 1..fix.end_column - 1, &fix.replacement);
        assert_eq!(lines.join("\n"), DOMAIN);
    }
}

#[test]
fn lints_have_codes() {
    let domain = DOMAIN
        .replace("(:predicates", "(:predicates (spare) (wet)")
        .replace(":precondition (half)", ":precondition (wet)");
    let codes: Vec<_> = diagnostics_of(&domain)
        .iter()
        .map(Diagnostic::code)
        .collect();
    assert_eq!(codes, ["unused-symbol", "unreachable-action"]);
}

#[test]
fn errors_have_codes_and_name_no_flag() {
    for (right, wrong, code) in [
        (
            ":precondition (half)",
            ":precondition (whole)",
            "undeclared-symbol",
        ),
        (
            ":precondition (half)",
            ":precondition (half ?x)",
            "wrong-arity",
        ),
        (":precondition (half)", ":precondition (half", "syntax"),
        (":precondition (half)", ":duration (half)", "unsupported"),
    ] {
        let found = diagnostics_of(&DOMAIN.replace(right, wrong));
        assert_eq!(found[0].code(), code);
        assert!(!found[0].to_string().contains("`--"), "{}", found[0]);
    }
}
