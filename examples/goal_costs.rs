//! A heuristic of your own, by name, in a program that has every `questlab` command.
//!
//! The idea: each open goal needs a step that achieves it. If a step's cost is split evenly among
//! the goals that it achieves, the cheapest shares can be added without counting anything twice.
//!
//! `cargo run --release --example goal_costs -- run examples/goal_costs.toml`

use questlab::pddl::Task;
use questlab::pddl::task::Literal;
use questlab::search::planner::{Catalog, Heuristic, Node};

/// Each goal that counts, with the cheapest share of a step that achieves it.
struct GoalCosts(Vec<(Literal, f64)>);

impl GoalCosts {
    fn new(task: &Task, most_goals: usize) -> Self {
        let goals = task
            .goal()
            .literals()
            .iter()
            .filter(|goal| !task.is_derived(goal.fact()));
        let mut shares: Vec<_> = goals
            .take(most_goals)
            .map(|&goal| (goal, f64::INFINITY))
            .collect();
        for operator in task.operators() {
            let may_achieve = |goal: &Literal| {
                operator.literals().contains(goal)
                    || operator
                        .effects()
                        .iter()
                        .any(|it| it.literals().contains(goal))
            };
            let achieved = shares.iter().filter(|(goal, _)| may_achieve(goal)).count();
            for (_, share) in shares.iter_mut().filter(|(goal, _)| may_achieve(goal)) {
                *share = share.min(operator.least_cost() / achieved as f64);
            }
        }
        Self(shares)
    }
}

impl Heuristic for GoalCosts {
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        let open = self
            .0
            .iter()
            .filter(|(goal, _)| !node.state.satisfies(*goal));
        Some(open.map(|(_, share)| share).sum::<f64>()).filter(|total| total.is_finite())
    }

    fn is_admissible(&self) -> bool {
        true
    }
}

fn catalog() -> Catalog {
    Catalog::default().heuristic("goal-costs", |task, arguments| {
        Ok(Box::new(GoalCosts::new(
            task,
            arguments.value("most", usize::MAX)?,
        )))
    })
}

fn main() -> std::process::ExitCode {
    questlab::main_with(&catalog())
}

#[test]
fn its_name_works_in_a_configuration_and_its_plan_is_proved_cheapest()
-> Result<(), questlab::pddl::Error> {
    use questlab::search::planner::{Config, Limits, Outcome, solve};
    let temple = questlab::domains::Space::open("temple")?;
    let task = Task::ground(
        &temple.compose(&temple.parse_genome("klr")?)?,
        &[],
        &Default::default(),
    )?;
    let config = Config::parse("max(goal-costs(most=2),lmcut),optimal", &catalog())?;
    let report = solve(&task, &config, &Limits::default())?;
    assert!(
        report.is_optimal && matches!(report.outcome, Outcome::Solved(plan) if plan.cost == 7.0)
    );
    Ok(())
}
