//! A heuristic of your own, in one file: the number of goal literals that do not hold yet.
//!
//! `cargo run --release --example goal_count DOMAIN PROBLEM`

use questlab::pddl::{Error, GroundOptions, Model, ReadOptions, Source, Task};
use questlab::search::planner::{Config, Heuristic, Limits, Node, Outcome, solve_with};

struct GoalCount<'t>(&'t Task);

impl Heuristic for GoalCount<'_> {
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        let goals = self.0.goal().literals().iter();
        Some(goals.filter(|&&goal| !node.state.satisfies(goal)).count() as f64)
    }
}

fn plan(model: &Model) -> Result<Option<Vec<String>>, Error> {
    let task = Task::ground(model, &[], &GroundOptions::default())?;
    let config: Config = "lazy,novelty".parse()?;
    let report = solve_with(
        &task,
        &config,
        vec![Box::new(GoalCount(&task))],
        &Limits::default(),
    )?;
    Ok(match report.outcome {
        Outcome::Solved(plan) => Some(task.operator_names(&plan.steps)),
        _ => None,
    })
}

fn main() -> Result<(), Error> {
    let read = |position| Source::read(std::env::args().nth(position).unwrap_or_default());
    let model = Model::read(&read(1)?, &read(2)?, &ReadOptions::default())?;
    println!(
        "{}",
        plan(&model)?.map_or("no plan".into(), |steps| steps.join("\n"))
    );
    Ok(())
}

#[test]
fn it_finds_a_valid_plan() -> Result<(), Error> {
    use questlab::pddl::{PlanText, Verdict};
    let temple = questlab::domains::Space::open("temple")?;
    let model = temple.compose(&temple.parse_genome("klr")?)?;
    let text = Source::new("plan", plan(&model)?.unwrap().concat());
    assert!(matches!(
        model.validate(&PlanText::read(&text)?),
        Verdict::Valid(7.0..)
    ));
    Ok(())
}
