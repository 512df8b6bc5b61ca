//! Runs one planner for the `planners` experiment, and leaves no process behind.
//!
//! It is a process of its own so that it can adopt the planner's orphans, count their time, and
//! clean up even if the experiment is killed, which it learns from the end of its input.

use crate::cli::{Exit, Output, parse_bytes, parse_duration};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::time::TimeValLike;
use nix::unistd::Pid;
use questlab_pddl::{Diagnostic, Error};
use serde_json::json;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const POLL: Duration = Duration::from_millis(50);
/// The limit counts CPU time. A planner that only waits is stopped at so many times as much.
const WALL_FACTOR: u32 = 10;
/// The time that a planner has for its last words.
const GRACE: Duration = Duration::from_secs(1);
/// If all processes but the largest hold less than this, it does not matter what they share.
const NEGLIGIBLE_BYTES: u64 = 16 << 20;

#[derive(clap::Args)]
pub(crate) struct Supervise {
    #[arg(long, value_parser = parse_duration)]
    time_limit: Duration,
    #[arg(long, value_parser = parse_bytes)]
    memory_limit: u64,
    #[arg(long)]
    log: PathBuf,
    /// At a limit, signal the planner and give it a moment to print its counts
    #[arg(long)]
    signal_first: bool,
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

struct Descendant {
    pid: Pid,
    resident_bytes: u64,
    cpu: Duration,
}

/// The CPU time of the children that a process has waited for. Only Linux tells, in hundredths of a
/// second.
fn cpu_of_past_children(pid: Pid) -> Option<Duration> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let times = stat.rsplit_once(')')?.1.split_whitespace().skip(13).take(2);
    Some(Duration::from_millis(
        10 * times
            .map(|ticks| ticks.parse::<u64>().ok())
            .sum::<Option<u64>>()?,
    ))
}

/// A process's resident memory, with each shared page divided among those who share it. Only Linux tells.
fn proportional_bytes(pid: Pid) -> Option<u64> {
    let rollup = std::fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
    let kibibytes = rollup
        .lines()
        .find_map(|line| line.strip_prefix("Pss:")?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<u64>().ok()? << 10)
}

/// The memory that these processes hold together, with each page counted once.
fn memory_of(processes: &[Descendant]) -> u64 {
    let resident = || processes.iter().map(|process| process.resident_bytes);
    let sum = resident().sum();
    // Dividing the pages walks all of them, which slows a large planner.
    if sum - resident().max().unwrap_or(0) < NEGLIGIBLE_BYTES {
        return sum;
    }
    let share = |process: &Descendant| match proportional_bytes(process.pid) {
        Some(bytes) => bytes,
        None if cfg!(target_os = "linux") => 0,
        None => process.resident_bytes,
    };
    // A process that ends during a pass leaves its share to be counted again.
    let pass = || processes.iter().map(share).sum::<u64>();
    pass().min(pass())
}

/// Whether the planner has begun a plan in its folder, which is ours too.
fn has_plan() -> bool {
    let is_plan = |entry: std::fs::DirEntry| {
        entry.file_name().to_string_lossy().starts_with("sas_plan")
            && entry.metadata().is_ok_and(|file| file.len() > 0)
    };
    std::fs::read_dir(".")
        .into_iter()
        .flatten()
        .flatten()
        .any(is_plan)
}

/// Every process below this one.
fn descendants(system: &mut System) -> Vec<Descendant> {
    let wanted = ProcessRefreshKind::nothing()
        .with_memory()
        .with_cpu()
        .without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let mut found = Vec::new();
    let mut parents = vec![sysinfo::Pid::from_u32(std::process::id())];
    while let Some(parent) = parents.pop() {
        for process in system
            .processes()
            .values()
            .filter(|process| process.parent() == Some(parent))
        {
            let pid = Pid::from_raw(process.pid().as_u32() as i32);
            let cpu = Duration::from_millis(process.accumulated_cpu_time())
                + cpu_of_past_children(pid).unwrap_or_default();
            found.push(Descendant {
                pid,
                resident_bytes: process.memory(),
                cpu,
            });
            parents.push(process.pid());
        }
    }
    found
}

/// Each round's orphans become our children, so this ends only when none is left.
fn kill_all(group: Pid, system: &mut System) {
    loop {
        let _ = killpg(group, Signal::SIGKILL);
        for process in descendants(system) {
            let _ = kill(process.pid, Signal::SIGKILL);
        }
        if nix::sys::wait::wait() == Err(nix::errno::Errno::ECHILD) {
            return;
        }
    }
}

impl Supervise {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let failed =
            |cause| Diagnostic::error(format!("cannot start `{}`: {cause}", self.command[0]));
        Ok(output.finish(Exit::Success, &self.watch().map_err(failed)?, ""))
    }

    fn watch(&self) -> io::Result<serde_json::Value> {
        #[cfg(target_os = "linux")]
        nix::sys::prctl::set_child_subreaper(true)?;
        let mut system = System::new().map_err(io::Error::other)?;
        let log = std::fs::File::create(&self.log)?;
        let mut command = Command::new(&self.command[0]);
        command
            .args(&self.command[1..])
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log);
        let start = Instant::now();
        let mut child = command.process_group(0).spawn()?;
        let (group, (sender, events)) = (Pid::from_raw(child.id() as i32), mpsc::channel());
        let on_abandonment = sender.clone();
        std::thread::spawn(move || sender.send(child.wait().ok()));
        std::thread::spawn(move || (io::stdin().read(&mut [0]), on_abandonment.send(None)));
        let mut peak = 0;
        let mut cpu = Duration::ZERO;
        let mut first_plan = None;
        let (status, mut limit) = loop {
            if let Ok(status) = events.recv_timeout(POLL) {
                break (status, None);
            }
            let processes = descendants(&mut system);
            peak = peak.max(memory_of(&processes));
            cpu = cpu.max(processes.iter().map(|process| process.cpu).sum());
            first_plan = first_plan.or_else(|| has_plan().then_some(cpu.as_secs_f64()));
            let is_stuck = start.elapsed() >= self.time_limit.saturating_mul(WALL_FACTOR);
            if cpu >= self.time_limit || is_stuck || peak > self.memory_limit {
                break (None, Some("out-of-time"));
            }
        };
        let wall_seconds = start.elapsed().as_secs_f64();
        if limit.is_some() && self.signal_first && killpg(group, Signal::SIGXCPU).is_ok() {
            let _ = events.recv_timeout(GRACE);
        }
        kill_all(group, &mut system);
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
        let peak = peak.max(unit * usage.max_rss() as u64);
        if peak > self.memory_limit {
            limit = Some("out-of-memory");
        }
        let cpu_seconds = (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6;
        Ok(json!({
            "exit_code": status.and_then(|status| status.code()),
            "limit": limit,
            "cpu_seconds": cpu_seconds,
            "first_plan_seconds": first_plan.or_else(|| has_plan().then_some(cpu_seconds)),
            "wall_seconds": wall_seconds,
            "peak_bytes": peak,
        }))
    }
}
