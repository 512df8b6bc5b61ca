use crate::cli::{
    Exit, ExplainLimit, GroundLimit, Heartbeat, Output, PlanFile, SearchFlags, TaskFiles, Watchdog,
    explanation_advice, note, note_all, note_unexplained, parse_bytes, parse_duration, peak_bytes,
    share_of_free_memory, write_new_file,
};
use cpu_time::ProcessTime;
use questlab_pddl::hierarchy::Problem;
use questlab_pddl::{Diagnostic, Error, ErrorKind};
use questlab_search::alternatives::TopK;
use questlab_search::planner::{Catalog, Limit, Limits};
use questlab_workbench::{
    PlanReport, PlanRequest, PlanStatus, Planner, PolicyGraph, Wanted, plan_hierarchical,
};
use serde_json::json;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// Find a plan, a story, several of either, or under chance a policy
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab plan domain.pddl problem.pddl --preset optimal --time-limit 10s\n  \
                        questlab plan domain.pddl problem.pddl --direction backward --heuristic h2 --weight 5"
)]
pub(crate) struct Plan {
    #[command(flatten)]
    task: TaskFiles,
    /// Also write the plan to this file. `anytime`, --top-k and --diverse keep each plan too, as FILE.1, FILE.2 and so on
    #[arg(long, value_name = "FILE")]
    plan_file: Option<PathBuf>,
    #[command(flatten)]
    several: Several,
    /// Also give the plan's causal links, and the partial order that protects them
    #[arg(long)]
    partial_order: bool,
    /// Draw that order, or under chance the policy, in this SVG file
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    /// Replace the picture if it exists
    #[arg(long, requires = "picture")]
    force: bool,
    /// Stop after this long, such as 10s or 5m
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time_limit: Option<Duration>,
    /// Stop at this much memory, such as 500M or 4G [default: three quarters of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    memory_limit: Option<u64>,
    /// Print the search's counts on standard error. With --json they are always given
    #[arg(long)]
    statistics: bool,
    #[command(flatten)]
    ground: GroundLimit,
    #[command(flatten)]
    explanation: ExplainLimit,
    #[command(flatten)]
    search: SearchFlags,
}

/// The most plans that can be asked for.
const MAX_PLANS: i64 = 100_000;

#[derive(clap::Args)]
#[command(next_help_heading = "Several plans")]
struct Several {
    /// Give the K cheapest plans
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..=MAX_PLANS))]
    top_k: Option<u32>,
    /// Count each order of the same steps as a plan of its own
    #[arg(long, requires = "top_k")]
    reorderings: bool,
    /// Give K plans that differ much
    #[arg(long, value_name = "K", conflicts_with = "top_k", value_parser = clap::value_parser!(u32).range(1..=MAX_PLANS / 100))]
    diverse: Option<u32>,
    /// They may cost so many times as much as the cheapest [default: 1.5 with --diverse, and else no bound]
    #[arg(long, value_name = "RATIO", value_parser = parse_ratio)]
    cost_ratio: Option<f64>,
}

fn parse_ratio(text: &str) -> Result<f64, String> {
    let ratio = text
        .parse()
        .ok()
        .filter(|it: &f64| it.is_finite() && *it >= 1.0);
    ratio.ok_or_else(|| "expected a number from 1 up, such as 1.5".into())
}

impl Several {
    fn wanted(&self) -> Result<Wanted, Diagnostic> {
        let Some(count) = self.top_k.or(self.diverse) else {
            let alone = || Diagnostic::error("`--cost-ratio` needs `--top-k` or `--diverse`");
            return self.cost_ratio.map_or(Ok(Wanted::One), |_| Err(alone()));
        };
        let mut wanted = TopK::new(count as usize);
        wanted.counts_reorderings = self.reorderings;
        Ok(if self.diverse.is_some() {
            wanted.cost_ratio = self.cost_ratio.unwrap_or(TopK::DIVERSE_RATIO);
            Wanted::Diverse(wanted)
        } else {
            wanted.cost_ratio = self.cost_ratio.unwrap_or(wanted.cost_ratio);
            Wanted::Cheapest(wanted)
        })
    }
}

/// What is known so far. The watchdog reports it if a limit ends the process.
#[derive(Default)]
struct Standing {
    search_start: Option<ProcessTime>,
    report: Option<PlanReport>,
}

fn lock(standing: &Mutex<Standing>) -> MutexGuard<'_, Standing> {
    standing.lock().expect("no holder panics")
}

impl Standing {
    fn progress(&self, limits: &Limits) -> String {
        if self.search_start.is_none() {
            return "reading and grounding".into();
        }
        let best = self.report.as_ref().and_then(|report| report.cost);
        let best = best
            .map(|cost| format!(", and the best plan costs {cost}"))
            .unwrap_or_default();
        format!(
            "{} states are expanded in {} MiB{best}",
            limits.expanded(),
            peak_bytes() >> 20
        )
    }

    fn cut_short(&self, limit: Limit, limits: &Limits) -> PlanReport {
        let mut report = self
            .report
            .clone()
            .unwrap_or_else(|| PlanReport::bare(PlanStatus::GaveUp));
        if report.status == PlanStatus::GaveUp {
            report.status = limit.into();
        }
        if report.status != PlanStatus::Unsolvable {
            report.catch_up(limits);
            report.search_seconds = self
                .search_start
                .map_or(0.0, |start| start.elapsed().as_secs_f64());
        }
        report
    }
}

fn print(mut report: PlanReport, output: Output, with_statistics: bool) -> Exit {
    report.statistics.peak_memory_bytes = Some(peak_bytes());
    let exit = Exit::of_status(report.status);
    if let Some(error) = &report.unexplained {
        note_unexplained(error);
    }
    note_all(report.explanation.iter().filter_map(explanation_advice));
    note(format_args!(
        "Expanded {} states in {:.3} s.",
        report.expanded, report.search_seconds
    ));
    if with_statistics {
        note(report.statistics);
    }
    output.finish(exit, &json!(report), &report)
}

impl Plan {
    pub(crate) fn run(self, catalog: &Catalog, output: Output) -> Result<Exit, Error> {
        let is_anytime = self.search.is_anytime();
        let mut request = PlanRequest::default();
        request.search = self
            .search
            .choice(catalog)
            .unwrap_or_else(|usage| usage.exit());
        request.explain_for = self.explanation.time();
        request.ground = self.ground.options();
        request.wanted = self.several.wanted()?;
        let wants_several = !matches!(request.wanted, Wanted::One);
        request.ground.deadline = self.time_limit.map(|limit| Instant::now() + limit);
        let print = move |report| print(report, output, self.statistics);
        let mut limits = Limits::default();
        limits.max_table_memory = self.memory_limit.map(|most| most / 4);
        let most_memory = self.memory_limit.or_else(share_of_free_memory);
        // Searches count less than they hold.
        limits.crowded_memory = most_memory.map(|most| most / 2);
        let standing = Arc::<Mutex<Standing>>::default();
        let verdict = {
            let limits = limits.clone();
            let standing = Arc::clone(&standing);
            move |limit| print(lock(&standing).cut_short(limit, &limits))
        };
        let watchdog = Watchdog::start(request.ground.deadline, most_memory, verdict);
        let _heartbeat = {
            let limits = limits.clone();
            let standing = Arc::clone(&standing);
            Heartbeat::start(move || lock(&standing).progress(&limits))
        };
        let problem = self.task.problem()?;
        request.wants_partial_order =
            self.partial_order || self.picture.is_some() && !problem.model().has_chance();
        let mut file = self
            .plan_file
            .map(|path| PlanFile::new(path, is_anytime || wants_several, problem.model()))
            .transpose()?;
        // Freeing a large task would take a noticeable share of the run, and the process is ending.
        let model = match problem {
            Problem::Flat(model) => &*Box::leak(model),
            Problem::Hierarchical(hierarchy) => {
                lock(&standing).search_start = Some(ProcessTime::now());
                let mut write =
                    |report: &PlanReport| match file.as_mut().zip(report.decomposition.as_ref()) {
                        Some((file, text)) => file.write(1, text),
                        None => Ok(()),
                    };
                let mut written = Ok(());
                let report = plan_hierarchical(&hierarchy, &request, &limits, |first| {
                    let mut standing = lock(&standing);
                    written = write(first);
                    standing.report = Some(first.clone());
                })?;
                drop(watchdog);
                written?;
                write(&report)?;
                return Ok(print(report));
            }
        };
        let planner = match Planner::new(model, request) {
            Err(error) if error.kind() == ErrorKind::OutOfTime => {
                drop(watchdog);
                return Ok(print(PlanReport::bare(PlanStatus::OutOfTime)));
            }
            planner => &*Box::leak(Box::new(planner?)),
        };
        note_all(planner.remark());
        *lock(&standing) = Standing {
            search_start: Some(ProcessTime::now()),
            report: Some(planner.outset()),
        };
        let mut plans = 0;
        let mut written = Ok(());
        let report = planner.run(&limits, |report| {
            // Held to the end, so that the watchdog never reports a plan that the file lacks.
            let mut standing = lock(&standing);
            if report.plan.is_some() && !wants_several {
                plans += 1;
                if let Some(Err(error)) = file
                    .as_mut()
                    .map(|file| file.write(plans, &report.to_string()))
                {
                    written = Err(error);
                    limits.cancel();
                } else if let Some(cost) = report.cost.filter(|_| is_anytime) {
                    note(format_args!("Plan {plans} costs {cost}."));
                }
            }
            standing.report = Some(report.clone());
        })?;
        drop(watchdog);
        written?;
        // The proof may have come after the last plan.
        let text = report.to_string();
        let is_stale = lock(&standing)
            .report
            .as_ref()
            .is_some_and(|last| last.to_string() != text);
        match (&mut file, &report.plans) {
            // The best is written last, and so stays in the file itself.
            (Some(file), Some(all)) => all
                .iter()
                .enumerate()
                .rev()
                .try_for_each(|(position, plan)| file.write(position + 1, &plan.text))?,
            (Some(file), None) if is_stale && report.plan.is_some() => file.write(plans, &text)?,
            _ => {}
        }
        if let Some(path) = self.picture.filter(|_| report.plan.is_some()) {
            match report.picture() {
                Some(svg) => _ = write_new_file(&path, svg, self.force)?,
                None => note(format_args!(
                    "More than {} rules or steps are not drawn.",
                    PolicyGraph::MAX_RULES
                )),
            }
        }
        Ok(print(report))
    }
}
