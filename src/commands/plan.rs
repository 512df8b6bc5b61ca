use crate::cli::{
    Exit, ExplainLimit, GroundLimit, Output, PlanFile, SearchFlags, TaskFiles, Watchdog,
    json_number, note, parse_bytes, parse_duration,
};
use questlab::pddl::{Error, Explanation, PlanText, Task};
use questlab::search::planner::{self, Limit, Limits, Outcome};
use serde_json::json;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// Find a plan
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab plan domain.pddl problem.pddl --preset optimal --time-limit 10s\n  \
                        questlab plan domain.pddl problem.pddl --direction backward --heuristic h2 --weight 5"
)]
pub(crate) struct Plan {
    #[command(flatten)]
    task: TaskFiles,
    /// Also write the plan to this file. `anytime` keeps each plan too, as FILE.1, FILE.2 and so on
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
    #[command(flatten)]
    explanation: ExplainLimit,
    #[command(flatten)]
    search: SearchFlags,
}

/// What is known so far. The watchdog reports it if a limit ends the process.
#[derive(Default)]
struct Standing {
    search_start: Option<Instant>,
    /// How long the search took to prove that there is no plan.
    proof_time: Option<Duration>,
    explanation: Option<Explanation>,
    plans: usize,
    best: Option<(Vec<String>, f64, String)>,
}

fn lock(standing: &Mutex<Standing>) -> MutexGuard<'_, Standing> {
    standing.lock().expect("no holder panics")
}

impl Standing {
    fn report(&self, output: Output, outcome: &Outcome, expanded: u64) -> Exit {
        let (exit, status) = match outcome {
            _ if self.best.is_some() => (Exit::Success, "solved"),
            _ if self.proof_time.is_some() => (Exit::Unsolvable, "unsolvable"),
            Outcome::OutOfBudget(Limit::Time) => (Exit::OutOfTime, "out-of-time"),
            Outcome::OutOfBudget(Limit::Memory) => (Exit::OutOfMemory, "out-of-memory"),
            _ => (Exit::GaveUp, "gave-up"),
        };
        let seconds = self
            .proof_time
            .or(self.search_start.map(|start| start.elapsed()))
            .unwrap_or_default()
            .as_secs_f64();
        note(format_args!("Expanded {expanded} states in {seconds:.3} s."));
        let best = self.best.as_ref();
        let json = json!({
            "status": status,
            "cost": best.map(|best| json_number(best.1)),
            "plan": best.map(|best| &best.0),
            "expanded": expanded,
            "search_seconds": seconds, "explanation": self.explanation, });
        // As comments, the output stays a plan file.
        let explanation = self.explanation.as_ref().map(Explanation::to_string).unwrap_or_default();
        let failure = || {
            [status]
                .into_iter()
                .chain(explanation.lines())
                .map(|line| format!("; {line}\n"))
                .collect()
        };
        output.finish(exit, &json, best.map_or_else(failure, |best| best.2.clone()))
    }
}

impl Plan {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let open = |path| PlanFile::new(path, self.search.is_anytime());
        let mut file = self.plan_file.clone().map(open).transpose()?;
        let (limits, standing) = (Limits::default(), Arc::<Mutex<Standing>>::default());
        let (watched, known) = (limits.clone(), Arc::clone(&standing));
        let deadline = self.time_limit.map(|limit| Instant::now() + limit);
        let watchdog = Watchdog::start(deadline, self.memory_limit, move |limit| {
            lock(&known).report(output, &Outcome::OutOfBudget(limit), watched.expanded())
        });
        // Freeing a large task would take a noticeable share of the run, and the process is ending.
        let model = &*Box::leak(Box::new(self.task.model()?));
        let task = &*Box::leak(Box::new(Task::ground(model, &[], &self.ground.options())?));
        let strategy = self.search.strategy(task)?;
        strategy.remark.iter().for_each(note);
        lock(&standing).search_start = Some(Instant::now());
        let mut written = Ok(());
        let report = strategy.run(task, &limits, |plan| {
            if let Err(error) = self.record(task, plan, file.as_mut(), &mut lock(&standing)) {
                written = Err(error);
                limits.cancel();
            }
        })?;
        if report.outcome == Outcome::Unsolvable {
            let proof_time = lock(&standing).search_start.map(|start| start.elapsed());
            lock(&standing).proof_time = proof_time;
            let mut options = self.ground.options();
            // Leaves time to report what there is before the watchdog ends the process.
            options.deadline =
                deadline.map(|end| end - end.saturating_duration_since(Instant::now()) / 5);
            let explanation = self.explanation.explain(model, options);
            lock(&standing).explanation = explanation;
        }
        drop(watchdog);
        written?;
        Ok(lock(&standing).report(output, &report.outcome, report.expanded))
    }

    fn record(
        &self,
        task: &Task,
        plan: &planner::Plan,
        file: Option<&mut PlanFile>,
        standing: &mut Standing,
    ) -> Result<(), Error> {
        let steps = task.operator_names(&plan.steps);
        let text = PlanText::write(&steps, plan.cost, task.has_unit_costs());
        standing.plans += 1;
        if let Some(file) = file {
            file.write(standing.plans, &text)?;
        }
        if self.search.is_anytime() {
            note(format_args!("Plan {} costs {}.", standing.plans, plan.cost));
        }
        standing.best = Some((steps, plan.cost, text));
        Ok(())
    }
}
