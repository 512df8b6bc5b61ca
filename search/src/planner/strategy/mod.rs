//! Several configurations together: in turn, in a race, or improving on each other's plans.

pub(crate) mod shorten;
pub(crate) mod turns;

use super::solve::solve;
use super::{Config, Direction, Limit, Limits, Outcome, Plan, Report};
use questlab_pddl::Error;
use questlab_task::Task;
use shorten::shorten;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use turns::take_turns;

/// The ready-made strategies.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Preset {
    /// Any plan, as soon as possible.
    #[default]
    First,
    /// A cheapest plan, by A* with LM-cut or with abstractions, whichever measures better.
    Optimal,
    /// A first plan, and then cheaper ones until the last is proved optimal.
    Anytime,
    /// HSP2: weighted A* forward with hadd and weight 5.
    Hsp2,
    /// A cheapest plan, with no heuristic.
    Blind,
}

/// A way to solve a task.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Strategy {
    /// Tried in turn, until one finds a plan or proves that there is none.
    pub schedule: Vec<Config>,
    /// Forward searches that take turns with the first of the schedule, if that goes forward too.
    pub interleaved: Vec<Config>,
    /// Forward searches that join those if they go on for long, and share half of the work.
    pub reserves: Vec<Config>,
    /// Whether the reserves have a thread of their own instead, from the start.
    pub reserves_race: bool,
    /// Each runs beside the schedule on a thread of its own. The first answer wins, so the plan
    /// can differ from run to run.
    pub parallel: Vec<Config>,
    /// Whether to drop needless steps from each plan.
    pub shortens: bool,
    /// Each in turn looks for a cheaper plan. The last goes on until there is none.
    pub improvers: Vec<Config>,
    /// What the user should know about how it was chosen.
    pub remark: Option<String>,
}

/// Each fails where the others do not: by what it counts, how it breaks ties, or how far it strays.
const RESERVES: [&str; 4] = [
    "lazy,ff,distance,novelty,shuffled,unit-costs",
    "lazy,hadd,types,novelty,shuffled",
    "lazy,ff,landmarks,preferred,novelty,types,lookahead,unit-costs",
    "greedy,hadd,unit-costs",
];

fn configs(texts: &[&str], task: &Task) -> Vec<Config> {
    let all = texts
        .iter()
        .map(|text| text.parse::<Config>().expect("presets are well formed"));
    all.filter(|config| config.check(task).is_ok()).collect()
}

fn compares_numbers(task: &Task) -> bool {
    let mut found = false;
    let preconditions = task
        .operators()
        .iter()
        .map(|operator| operator.precondition());
    for condition in preconditions
        .chain(task.rules().iter().map(|rule| rule.body()))
        .chain([task.goal()])
    {
        condition.for_each_comparison(&mut |_| found = true);
    }
    found
}

/// A cost that has a condition is no such effect.
fn has_conditional_effects(task: &Task) -> bool {
    let mut effects = task
        .operators()
        .iter()
        .flat_map(|operator| operator.effects());
    effects.any(|effect| {
        !(effect.condition().is_trivial()
            || effect.literals().is_empty() && effect.updates().is_empty())
    })
}

impl Strategy {
    /// A preset for a task, with as many parallel searches as the threads allow.
    pub fn new(preset: Preset, task: &Task, threads: usize) -> Self {
        let is_numeric =
            matches!(preset, Preset::First | Preset::Anytime) && compares_numbers(task);
        let mut schedule = configs(
            match preset {
                _ if is_numeric => &[
                    "lazy,supplies,preferred,novelty,jumps,lookahead,unit-costs",
                    "lazy,supplies,distance,preferred,novelty,jumps,unit-costs",
                    "lazy,ff,preferred,novelty,jumps,unit-costs",
                    "lazy,distance,novelty",
                    "greedy,hadd,unit-costs",
                ],
                Preset::First | Preset::Anytime => &[
                    "lazy,ff,landmarks,preferred,novelty,unit-costs",
                    "lazy,ff,landmarks,preferred,novelty,unit-costs,lookahead",
                    "greedy,backward,hadd,unit-costs",
                    "lazy,ff,preferred,novelty",
                    "lazy,landmarks,novelty,unit-costs",
                    "greedy,hadd,unit-costs",
                ],
                Preset::Optimal if threads > 1 => &[
                    "scp,stubborn,portfolio,optimal",
                    "lmcut,hmax,stubborn,portfolio,optimal",
                    "blind",
                    "backward,h2",
                ],
                // LM-cut is often slow and no better than hmax there.
                Preset::Optimal if has_conditional_effects(task) => {
                    &["hmax,lmcut,scp,stubborn,portfolio,optimal"]
                }
                Preset::Optimal => &["lmcut,scp,stubborn,portfolio,optimal"],
                Preset::Hsp2 => &[
                    "hadd,weight=5",
                    "backward,hadd,weight=5",
                    "backward,h2,weight=5",
                    "hmax,weight=5",
                ],
                Preset::Blind => &["blind", "backward,blind"],
            },
            task,
        );
        let has_reserves = matches!(preset, Preset::First | Preset::Anytime) && !is_numeric;
        let reserves_race = has_reserves && threads > 1;
        schedule.truncate(threads.max(1) - usize::from(reserves_race));
        let mut strategy = Self {
            parallel: schedule.split_off(1),
            schedule,
            reserves: configs(if has_reserves { &RESERVES } else { &[] }, task),
            reserves_race,
            ..Self::default()
        };
        if is_numeric {
            strategy.interleaved = configs(
                &[
                    "lazy,supplies,landmarks,preferred,novelty,jumps,unit-costs",
                    "greedy,distance",
                ],
                task,
            );
        }
        strategy.shortens = matches!(preset, Preset::First | Preset::Anytime);
        if preset == Preset::Anytime {
            let weighted = [5, 3, 2]
                .map(|weight| format!("lazy-astar,ff,landmarks,preferred,weight={weight}"));
            strategy.improvers = configs(&weighted.each_ref().map(String::as_str), task);
            strategy
                .improvers
                .extend(Self::new(Preset::Optimal, task, 1).schedule);
        }
        strategy
    }

    /// How many threads it runs on.
    pub fn threads(&self) -> usize {
        1 + self.parallel.len() + usize::from(self.races_reserves())
    }

    fn races_reserves(&self) -> bool {
        self.reserves_race && !self.reserves.is_empty()
    }

    /// Searches, and shows each plan to `observe` as it is found. Each is cheaper than the last.
    /// The report has the last plan, even if a limit then ended the search.
    pub fn run(
        &self,
        task: &Task,
        limits: &Limits,
        mut observe: impl FnMut(&Plan),
    ) -> Result<Report, Error> {
        let all = self
            .schedule
            .iter()
            .chain(&self.interleaved)
            .chain(&self.reserves)
            .chain(&self.parallel)
            .chain(&self.improvers);
        all.into_iter().try_for_each(|config| config.check(task))?;
        let mut report = if self.threads() == 1 {
            in_order(
                task,
                &self.schedule,
                &self.interleaved,
                &self.reserves,
                limits,
            )?
        } else {
            self.race(task, limits)?
        };
        let mut improvers = self
            .improvers
            .iter()
            .chain(self.improvers.last().into_iter().cycle());
        let mut found = report.outcome.clone();
        while let Outcome::Solved(plan) = found {
            let plan = if self.shortens {
                shorten(task, plan)
            } else {
                plan
            };
            observe(&plan);
            let cost_bound = Some(plan.cost);
            report.outcome = Outcome::Solved(plan);
            let Some(config) = improvers.next() else {
                break;
            };
            let better = solve(
                task,
                &Config {
                    cost_bound,
                    ..config.clone()
                },
                limits,
            )?;
            found = better.outcome.clone();
            let is_optimal = report.is_optimal || better.is_optimal || found == Outcome::Unsolvable;
            report = Report {
                outcome: report.outcome.clone(),
                is_optimal,
                ..better.after(&report)
            };
        }
        Ok(report)
    }

    fn race(&self, task: &Task, limits: &Limits) -> Result<Report, Error> {
        let mut limits = limits.clone();
        let is_won = Arc::new(AtomicBool::new(false));
        limits.race = Some(Arc::clone(&is_won));
        limits.crowded_memory = limits
            .crowded_memory
            .map(|most| most / self.threads() as u64);
        let finish = |report: Result<Report, Error>| {
            let is_answer = !matches!(
                report,
                Ok(Report {
                    outcome: Outcome::GaveUp | Outcome::OutOfBudget(_),
                    ..
                })
            );
            (is_answer && !is_won.swap(true, SeqCst), report)
        };
        let mut results = std::thread::scope(|scope| {
            let (finish, limits) = (&finish, &limits);
            let alone =
                |other| scope.spawn(move || finish(in_order(task, other, &[], &[], limits)));
            let mut parallel: Vec<_> = self.parallel.chunks(1).map(alone).collect();
            let mut waiting = &self.reserves[..];
            if self.races_reserves() {
                parallel
                    .push(scope.spawn(|| finish(take_turns(task, &[], &self.reserves, limits))));
                waiting = &[];
            }
            let parallel = parallel
                .into_iter()
                .map(|other| other.join().expect("a search does not panic"));
            [finish(in_order(
                task,
                &self.schedule,
                &self.interleaved,
                waiting,
                limits,
            ))]
            .into_iter()
            .chain(parallel)
            .collect::<Vec<_>>()
        });
        let winner = results
            .iter()
            .position(|&(has_won, _)| has_won)
            .unwrap_or(0);
        let mut report = results.swap_remove(winner).1?;
        // How far the losers got is chance.
        report.statistics.expanded_before_last_layer = None;
        Ok(results
            .iter()
            .flat_map(|(_, other)| other)
            .fold(report, Report::after))
    }
}

fn in_order(
    task: &Task,
    schedule: &[Config],
    interleaved: &[Config],
    reserves: &[Config],
    limits: &Limits,
) -> Result<Report, Error> {
    let mut total = Report::new(Outcome::GaveUp);
    for (position, config) in schedule.iter().enumerate() {
        let group: Vec<_> = [config]
            .into_iter()
            .chain(interleaved)
            .filter(|one| one.direction == Direction::Forward)
            .collect();
        let report = if position == 0
            && group.len() + reserves.len() > 1
            && config.direction == Direction::Forward
        {
            take_turns(task, &group, reserves, limits)?
        } else {
            solve(task, config, limits)?
        };
        total = report.after(&total);
        if !matches!(
            total.outcome,
            Outcome::GaveUp | Outcome::OutOfBudget(Limit::Memory)
        ) {
            break;
        }
    }
    Ok(total)
}
