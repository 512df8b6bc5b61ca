//! Work that another thread stops while it is under way.

use crate::support::suites;
use questlab_domains::quests;
use questlab_pddl::{Error, ErrorKind, Model, ReadOptions, Source};
use questlab_personas::{Engine, EngineConfig, Personas, World};
use questlab_quests::CheckOptions;
use questlab_search::planner::Limits;
use questlab_workbench::{AgreementRequest, PlaytestRequest, agreement, playtest};
use std::sync::mpsc::channel;
use std::time::Duration;

const ENGINES: [Engine; 4] = [Engine::Uct, Engine::Mcts, Engine::Guided, Engine::Exact];
/// No measure of speed: work that ignores its limits would go on for hours.
const HANG: Duration = Duration::from_secs(120);

fn cancelled_after<T: Send + 'static>(
    delay: Duration,
    work: impl FnOnce(&Limits) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let (limits, (sender, results)) = (Limits::default(), channel());
    let shared = limits.clone();
    std::thread::spawn(move || sender.send(work(&shared)));
    std::thread::sleep(delay);
    limits.cancel();
    results
        .recv_timeout(HANG)
        .expect("it neither panics nor goes on")
}

/// Lamps go on in pairs and their number is odd, so no search ends by itself.
fn lamps() -> (Model, Personas) {
    let domain = "(define (domain d) (:predicates (on ?x))
      (:action both-on :parameters (?x ?y) :precondition (and (not (= ?x ?y)) (not (on ?x)) (not (on ?y)))
        :effect (and (on ?x) (on ?y))))";
    let lamps: String = (0..41).map(|number| format!(" l{number}")).collect();
    let problem =
        format!("(define (problem p) (:domain d) (:objects{lamps}) (:goal (forall (?x) (on ?x))))");
    let personas = r#"
        measures.lit = { counted = "at-end", formula = "(forall (?x) (on ?x))" }
        personas = { A = { lit = 1 }, B = { lit = 2 } }"#;
    let [domain, problem] = [domain, &problem].map(|text| Source::new("pddl", text));
    let mut model = Model::read(&domain, &problem, &ReadOptions::default()).unwrap();
    let personas = Personas::read(&Source::new("toml", personas), &mut model).unwrap();
    (model, personas)
}

fn endless(engine: Engine) -> EngineConfig {
    let mut config = EngineConfig::new(engine);
    config.iterations = EngineConfig::MAX_ITERATIONS;
    config.max_states = 1 << 30;
    config
}

#[test]
fn every_engine_stops_in_the_middle_of_a_play_and_of_a_measurement() {
    for engine in ENGINES {
        for measures in [false, true] {
            let result = cancelled_after(Duration::from_millis(100), move |limits| {
                let (model, personas) = lamps();
                let world = World::new(&model, &personas)?;
                let all = personas.select(&[])?;
                if measures {
                    let mut request = AgreementRequest::new(all);
                    request.config.engine = endless(engine);
                    agreement(&world, &request, limits, |_| {}).map(drop)
                } else {
                    let mut request = PlaytestRequest::new(all);
                    request.engine = endless(engine);
                    playtest(&world, &request, limits, |_| {}).map(drop)
                }
            });
            let error = result.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::GaveUp, "{engine}");
            assert!(error.to_string().contains("cancelled"), "{engine}: {error}");
        }
    }
}

#[test]
fn whenever_a_playtest_is_cancelled_it_gives_the_whole_result_or_none() {
    let play = |limits: &Limits| {
        let case = suites::large_dungeons(1).remove(0);
        let mut request = PlaytestRequest::new(case.personas.select(&[])?);
        request.engine.iterations = 50;
        let world = World::new(&case.model, &case.personas)?;
        playtest(&world, &request, limits, |_| {}).map(|report| report.to_string())
    };
    let whole = play(&Limits::default()).unwrap();
    for milliseconds in (0..14).map(|step| step * step) {
        match cancelled_after(Duration::from_millis(milliseconds), play) {
            Ok(report) => assert_eq!(report, whole),
            Err(error) => assert!(error.to_string().contains("cancelled"), "{error}"),
        }
    }
}

#[test]
fn the_quest_checker_stops() {
    let result = cancelled_after(Duration::from_millis(100), |limits| {
        let mut options = CheckOptions::default();
        (options.mishaps, options.deviations, options.max_states) = (9, Some(9), 1 << 30);
        options.cancellation = limits.cancellation.clone();
        quests::open("zombie")?.check(&options).map(drop)
    });
    assert!(result.unwrap_err().to_string().contains("cancelled"));
}
