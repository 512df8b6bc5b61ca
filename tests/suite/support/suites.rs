//! Sets of worlds with personas, for the tests and the benchmark of the engines.

use questlab_domains::{Breeding, Space};
use questlab_pddl::{Model, ReadOptions, Source};
use questlab_personas::Personas;
use questlab_search::evolution::Variation;
use questlab_search::{Generator, Seed};
use questlab_task::{GroundOptions, Task};
use rand::RngExt;
use std::path::Path;

pub(crate) struct Case {
    pub(crate) model: Model,
    pub(crate) personas: Personas,
    /// A utility for each persona, from an outside source. Empty if there is none.
    pub(crate) best_known: Vec<f64>,
}

impl Case {
    fn new(mut model: Model, personas: &Source, best_known: Vec<f64>) -> Self {
        Self {
            personas: Personas::read(personas, &mut model).unwrap(),
            model,
            best_known,
        }
    }
}

fn read(domain: &Path, problem: &Path) -> Model {
    let [domain, problem] = [domain, problem].map(|path| Source::read(path).unwrap());
    Model::read(&domain, &problem, &ReadOptions::default()).unwrap()
}

fn rows(table: &Path) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(table).unwrap();
    text.lines()
        .skip(1)
        .map(|line| line.split('\t').map(String::from).collect())
        .collect()
}

/// Seeded worlds, from nearly bare to nearly full.
pub(crate) fn station(count: usize) -> Vec<Case> {
    let space = Space::open("station").unwrap();
    let case = |number: usize| {
        let mut breeding = Breeding::new(&space);
        breeding.gene_probability = [0.9, 0.5, 0.25][number % 3];
        let genome = breeding.random(&mut Seed::new(1).at(number).generator());
        let model = space.compose(&genome).unwrap();
        Case {
            model,
            personas: space.personas().clone(),
            best_known: Vec::new(),
        }
    };
    (0..count).map(case).collect()
}

pub(crate) fn dungeons(shared: &Path) -> Vec<Case> {
    let folder = shared.join("data/dungeons");
    let personas = Source::read(folder.join("personas.toml")).unwrap();
    let case = |row: Vec<String>| {
        let best_known = row[2..]
            .iter()
            .map(|utility| utility.parse().unwrap())
            .collect();
        Case::new(
            read(&folder.join("domain.pddl"), &folder.join(&row[0])),
            &personas,
            best_known,
        )
    };
    rows(&folder.join("best-known.tsv"))
        .into_iter()
        .map(case)
        .collect()
}

/// The text of a problem's goal, from the printed form, which has no comments.
fn goal_of(model: &Model) -> String {
    let problem = model.problem_pddl();
    let goal = problem.split_once("(:goal").unwrap().1;
    let mut depth = 1;
    let is_inside = |character: &char| {
        depth += i32::from(*character == '(') - i32::from(*character == ')');
        depth > 0
    };
    goal.chars().take_while(is_inside).collect()
}

/// The unit-cost tasks of the optimal suite, each with a speedrunner.
pub(crate) fn competition(shared: &Path) -> Vec<Case> {
    let folder = shared.join("data/ipc");
    let case = |row: Vec<String>| {
        let model = read(&folder.join(&row[0]), &folder.join(&row[1]));
        let task = Task::ground(&model, &[], &GroundOptions::default()).unwrap();
        let personas = format!(
            "measures.won = {{ counted = 'at-end', formula = '''{}''' }}
             measures.steps.counted = 'per-step'
             personas.Speedrunner = {{ won = 1000, steps = -1 }}",
            goal_of(&model)
        );
        let best = vec![1000.0 - row[2].parse::<f64>().unwrap()];
        task.has_unit_costs()
            .then(|| Case::new(model, &Source::new("personas", personas), best))
    };
    rows(&folder.join("optimal.tsv"))
        .into_iter()
        .filter_map(case)
        .collect()
}

const LARGE_DOMAIN: &str = "(define (domain dungeon) (:functions (keys))
  (:predicates (at ?r) (door ?a ?b) (locked ?a ?b) (key ?r) (foe ?r) (chest ?r) (exit ?r) (won))
  (:action move :parameters (?a ?b) :precondition (and (at ?a) (door ?a ?b) (not (locked ?a ?b)))
    :effect (and (not (at ?a)) (at ?b)))
  (:action unlock :parameters (?a ?b) :precondition (and (at ?a) (locked ?a ?b) (>= (keys) 1))
    :effect (and (not (locked ?a ?b)) (not (locked ?b ?a)) (decrease (keys) 1)))
  (:action take :parameters (?r) :precondition (and (at ?r) (key ?r))
    :effect (and (not (key ?r)) (increase (keys) 1)))
  (:action fight :parameters (?r) :precondition (and (at ?r) (foe ?r)) :effect (not (foe ?r)))
  (:action loot :parameters (?r) :precondition (and (at ?r) (chest ?r)) :effect (not (chest ?r)))
  (:action finish :parameters (?r) :precondition (and (at ?r) (exit ?r)) :effect (won)))";

const LARGE_PERSONAS: &str = "max_steps = 300
  [measures]
  won = { counted = 'at-end', formula = '(won)' }
  steps = { counted = 'per-step' }
  kills = { counted = 'per-step', action = 'fight' }
  chests = { counted = 'per-step', action = 'loot' }
  meetings = { counted = 'each-state', for = '?r', formula = '(and (at ?r) (foe ?r))' }
  [personas]
  Speedrunner = { won = 50, steps = -0.1 }
  Warrior = { won = 50, kills = 1, steps = -0.1 }
  Collector = { won = 50, chests = 1, steps = -0.1 }
  Sneaker = { won = 50, meetings = -0.5, steps = -0.1 }";

/// A maze of 8 by 8 rooms with some further doors, and about ten keys and ten locks.
fn large_problem(generator: &mut Generator) -> String {
    let mut facts = "(at r0) (exit r63) (= (keys) 0)".to_owned();
    for room in 1..64 {
        let mut neighbours = Vec::from_iter((room % 8 > 0).then(|| room - 1));
        neighbours.extend((room >= 8).then(|| room - 8));
        if neighbours.len() == 2 && generator.random_bool(0.8) {
            neighbours.remove(generator.random_range(0..2));
        }
        for other in neighbours {
            facts += &format!(" (door r{room} r{other}) (door r{other} r{room})");
            if generator.random_bool(0.14) {
                facts += &format!(" (locked r{room} r{other}) (locked r{other} r{room})");
            }
        }
        for (thing, chance) in [("key", 0.16), ("foe", 0.6), ("chest", 0.15)] {
            if generator.random_bool(chance) {
                facts += &format!(" ({thing} r{room})");
            }
        }
    }
    let rooms: String = (0..64).map(|room| format!(" r{room}")).collect();
    format!("(define (problem p) (:objects{rooms}) (:init {facts}) (:goal (won)))")
}

/// Seeded dungeons that can be won. Their keys and locks are too many for a complete abstraction.
pub(crate) fn large_dungeons(count: usize) -> Vec<Case> {
    let case = |number| {
        let problem = Source::new(
            "problem",
            large_problem(&mut Seed::new(1).at(number).generator()),
        );
        let model = Model::read(
            &Source::new("domain", LARGE_DOMAIN),
            &problem,
            &ReadOptions::default(),
        );
        Case::new(
            model.unwrap(),
            &Source::new("personas", LARGE_PERSONAS),
            Vec::new(),
        )
    };
    let can_be_won = |case: &Case| case.personas.can_win(&case.model).unwrap() == Some(true);
    (0..).map(case).filter(can_be_won).take(count).collect()
}
