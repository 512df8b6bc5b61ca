//! Runs the program as a user would, in a scratch folder.

pub(crate) mod brute_force;
pub(crate) mod random_chance;
pub(crate) mod random_dungeon;
pub(crate) mod random_numbers;
pub(crate) mod random_story;
pub(crate) mod random_task;
pub(crate) mod random_tokens;
pub(crate) mod state_space;
pub(crate) mod suites;

use questlab_pddl::{Model, PlanText, ReadOptions, Source, tidy};
use questlab_personas::{Engine, EngineConfig, Personas, World};
use questlab_search::Seed;
use questlab_task::{GroundOptions, OpId, Task};
use serde_json::Value;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) struct Scratch(tempfile::TempDir);

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Scratch {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self::new();
        for (name, text) in files {
            scratch.write(name, text);
        }
        scratch
    }

    /// With a copy of the files in a folder of `tests/faults`.
    pub(crate) fn of_fault(name: &str) -> Self {
        let scratch = Self::new();
        for entry in repository("tests/faults")
            .join(name)
            .read_dir()
            .unwrap()
            .flatten()
        {
            std::fs::copy(entry.path(), scratch.0.path().join(entry.file_name())).unwrap();
        }
        scratch
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a command line whose arguments are separated by spaces.
    pub(crate) fn run(&self, line: &str) -> Ran {
        self.run_on(line, &[])
    }

    /// The same, with these files as the last arguments.
    pub(crate) fn run_on(&self, line: &str, files: &[&Path]) -> Ran {
        let mut command = Command::new(env!("CARGO_BIN_EXE_questlab"));
        self.finish(command.args(line.split_whitespace()).args(files))
    }

    /// The same, with this text on standard input.
    pub(crate) fn run_with_input(&self, line: &str, input: &str) -> Ran {
        self.write(".input", input);
        let mut command = Command::new(env!("CARGO_BIN_EXE_questlab"));
        self.finish(
            command
                .args(line.split_whitespace())
                .stdin(std::fs::File::open(self.path(".input")).unwrap()),
        )
    }

    pub(crate) fn finish(&self, command: &mut Command) -> Ran {
        let output = command.current_dir(self.0.path()).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran {
            code: output.status.code().unwrap_or(-1),
            stdout,
            stderr,
        }
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    /// Checks the exit code, and that each phrase is in the output or the diagnostics.
    #[track_caller]
    pub(crate) fn expect(self, code: i32, phrases: &[&str]) -> Self {
        let Self { stdout, stderr, .. } = &self;
        assert_eq!(self.code, code, "{stdout}\n{stderr}");
        for phrase in phrases {
            assert!(
                stdout.contains(phrase) || stderr.contains(phrase),
                "no `{phrase}` in\n{stdout}\n{stderr}"
            );
        }
        self
    }
}

pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[track_caller]
pub(crate) fn model(domain: &str, problem: &str) -> Model {
    let domain = Source::new("domain", domain);
    let problem = Source::new("problem", problem);
    Model::read(&domain, &problem, &ReadOptions::default())
        .unwrap_or_else(|error| panic!("{error}\n{}\n{}", domain.text(), problem.text()))
}

/// With all that can happen, whether it matters or not.
pub(crate) fn whole_task(model: &Model) -> Task {
    Task::ground(model, &[], &GroundOptions::default().for_playtesting()).unwrap()
}

pub(crate) fn task(model: &Model) -> Task {
    Task::ground(model, &[], &GroundOptions::default()).unwrap()
}

/// By Dijkstra's algorithm over a scan of the operators, so that it shares nothing with the planner.
/// `None` if there is no plan.
pub(crate) fn optimal_cost(task: &Task) -> Option<f64> {
    // The bits of costs from 0 up are in the order of the costs.
    let mut open = BTreeMap::from([(0_u64, vec![task.initial_state()])]);
    let mut closed = HashSet::new();
    while let Some((cost, states)) = open.pop_first() {
        let cost = f64::from_bits(cost);
        for state in states
            .into_iter()
            .filter(|state| closed.insert(state.clone()))
        {
            if task.goal().holds(state.view()) {
                return Some(cost);
            }
            for (op, operator) in task.operators().iter().enumerate() {
                if operator.is_applicable(state.view()) {
                    let mut next = state.clone();
                    task.apply(&mut next, OpId::new(op));
                    let total = tidy(cost + operator.cost(state.view()));
                    open.entry(total.to_bits()).or_default().push(next);
                }
            }
        }
    }
    None
}

/// Each persona's name and plan, in the world of these three files.
pub(crate) fn persona_plans(
    files: [(&str, String); 3],
    iterations: u32,
) -> Vec<(String, PlanText)> {
    let mut model = model(&files[0].1, &files[1].1);
    let personas = Personas::read(&Source::new("personas", &*files[2].1), &mut model).unwrap();
    let world = World::new(&model, &personas).unwrap();
    let mut engine = EngineConfig::new(Engine::Guided);
    engine.iterations = iterations;
    let plan = |persona| {
        let steps = world
            .task()
            .operator_names(&world.play(persona, &engine, Seed::new(1)).unwrap().plan);
        (
            personas.name(persona).into(),
            PlanText::read(&Source::new("plan", steps.join("\n"))).unwrap(),
        )
    };
    personas
        .select(&[])
        .unwrap()
        .into_iter()
        .map(plan)
        .collect()
}
