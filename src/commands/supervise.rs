//! Runs one planner for the `planners` experiment, and leaves no process behind.
//!
//! It is a process of its own so that it can adopt the planner's orphans, count their time, and
//! clean up even if the experiment is killed, which it learns from the end of its input.

use crate::cli::{Exit, Output, parse_bytes, parse_duration};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::time::TimeValLike;
use nix::unistd::Pid;
use questlab::pddl::{Diagnostic, Error};
use serde_json::json;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
pub(crate) struct Supervise {
    #[arg(long, value_parser = parse_duration)]
    time_limit: Duration,
    #[arg(long, value_parser = parse_bytes)]
    memory_limit: u64,
    #[arg(long)]
    log: PathBuf,
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

/// A field of a process's status, as Linux gives it.
fn status_field(status: &str, name: &str) -> Option<u64> {
    status.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

/// Every process below this one, with its resident bytes. Without `/proc` there are none.
fn descendants() -> Vec<(Pid, u64)> {
    let read = |entry: std::fs::DirEntry| {
        let id: u64 = entry.file_name().to_str()?.parse().ok()?;
        let status = std::fs::read(entry.path().join("status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        Some((
            id,
            status_field(&status, "PPid:")?,
            1024 * status_field(&status, "VmRSS:").unwrap_or(0),
        ))
    };
    let all: Vec<_> =
        std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect();
    let (mut found, mut parents) = (Vec::new(), vec![u64::from(std::process::id())]);
    while let Some(parent) = parents.pop() {
        for &(id, _, bytes) in all.iter().filter(|process| process.1 == parent) {
            found.push((Pid::from_raw(id as i32), bytes));
            parents.push(id);
        }
    }
    found
}

/// Each round's orphans become our children, so this ends only when none is left.
fn kill_all(group: Pid) {
    loop {
        let _ = killpg(group, Signal::SIGKILL);
        descendants().into_iter().for_each(|(process, _)| _ = kill(process, Signal::SIGKILL));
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
        let log = std::fs::File::create(&self.log)?;
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let (start, mut child) = (Instant::now(), command.process_group(0).spawn()?);
        let (group, (sender, events)) = (Pid::from_raw(child.id() as i32), mpsc::channel());
        let on_abandonment = sender.clone();
        std::thread::spawn(move || sender.send(child.wait().ok()));
        std::thread::spawn(move || (io::stdin().read(&mut [0]), on_abandonment.send(None)));
        let mut peak = 0;
        let (status, mut limit) = loop {
            if let Ok(status) =
                events.recv_timeout(POLL.min(self.time_limit.saturating_sub(start.elapsed())))
            {
                break (status, None);
            }
            peak = peak.max(descendants().iter().map(|&(_, bytes)| bytes).sum());
            if start.elapsed() >= self.time_limit || peak > self.memory_limit {
                break (None, Some("out-of-time"));
            }
        };
        let wall_seconds = start.elapsed().as_secs_f64();
        kill_all(group);
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
        let peak = peak.max(unit * usage.max_rss() as u64);
        if peak > self.memory_limit {
            limit = Some("out-of-memory");
        }
        Ok(json!({
            "exit_code": status.and_then(|status| status.code()),
            "limit": limit,
            "cpu_seconds": (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6,
            "wall_seconds": wall_seconds,
            "peak_bytes": peak,
        }))
    }
}
