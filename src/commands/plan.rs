use crate::cli::{
    Exit, GroundLimit, Output, TaskFiles, Watchdog, json_number, note, parse_bytes, parse_duration,
};
use questlab::experiments::write_atomically;
use questlab::pddl::{Error, PlanText, Task};
use questlab::search::planner::{Config, HeuristicKind, Limit, Limits, Outcome, solve};
use serde_json::json;
use std::path::PathBuf;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Preset {
    First,
    Optimal,
    Hsp2,
    Blind,
}

/// Find a plan
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  questlab plan domain.pddl problem.pddl --preset optimal --time-limit 10s"
)]
pub(crate) struct Plan {
    #[command(flatten)]
    task: TaskFiles,
    /// How to search
    #[arg(long, value_enum, default_value = "first")]
    preset: Preset,
    /// Also write the plan to this file
    #[arg(long, value_name = "FILE")]
    plan_file: Option<PathBuf>,
    /// Stop after this long, such as 10s or 5m
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time_limit: Option<Duration>,
    /// Stop at this much memory, such as 500M or 4G
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    memory_limit: Option<u64>,
    #[command(flatten)]
    ground: GroundLimit,
}

impl Plan {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let limits = Limits::default();
        let watched = limits.clone();
        let unsolved = move |exit, status: &str, seconds: f64| {
            let json = json!({ "status": status, "cost": null, "plan": null, "expanded": watched.expanded(), "search_seconds": seconds });
            output.finish(exit, &json, format_args!("; {status}\n"))
        };
        let (start, stopped) = (Instant::now(), unsolved.clone());
        let watchdog = Watchdog::start(
            self.time_limit.map(|limit| start + limit),
            self.memory_limit,
            move |limit| {
                let (exit, status) = if limit == Limit::Time {
                    (Exit::OutOfTime, "out-of-time")
                } else {
                    (Exit::OutOfMemory, "out-of-memory")
                };
                stopped(exit, status, start.elapsed().as_secs_f64())
            },
        );
        let task = Task::ground(&self.task.model()?, &[], &self.ground.options())?;
        let config = match self.preset {
            Preset::First | Preset::Hsp2 => Config::weighted(HeuristicKind::Hadd, 5.0),
            Preset::Optimal => Config::weighted(HeuristicKind::Hmax, 1.0),
            Preset::Blind => Config::weighted(HeuristicKind::Blind, 1.0),
        };
        let start = Instant::now();
        let report = solve(&task, &config, &limits)?;
        let seconds = start.elapsed().as_secs_f64();
        drop(watchdog);
        note(format_args!("Expanded {} states in {seconds:.3} s.", report.expanded));
        let plan = match report.outcome {
            Outcome::Solved(plan) => plan,
            Outcome::Unsolvable => return Ok(unsolved(Exit::Unsolvable, "unsolvable", seconds)),
            _ => return Ok(unsolved(Exit::GaveUp, "gave-up", seconds)),
        };
        let steps: Vec<_> = plan.steps.iter().map(|&op| task.operator_name(op)).collect();
        let text = PlanText::write(&steps, plan.cost, task.has_unit_costs());
        self.plan_file.iter().try_for_each(|path| write_atomically(path, &text))?;
        let json = json!({ "status": "solved", "cost": json_number(plan.cost), "plan": steps, "expanded": report.expanded, "search_seconds": seconds });
        Ok(output.finish(Exit::Success, &json, text))
    }
}
