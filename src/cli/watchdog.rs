//! Holds the whole process to its time and memory limits, whatever phase it is in.
//!
//! A thread watches the clock and the resident memory. Whichever of it and the work comes first
//! gives the verdict, so there is exactly one.

use super::Exit;
#[cfg(unix)]
use nix::sys::resource;
use questlab_search::planner::Limit;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_millis(2);

pub(crate) struct Watchdog {
    has_verdict: Arc<AtomicBool>,
}

/// Under `ulimit -v` a failed allocation would abort. Vectors reserve up to twice what they
/// hold, so the resident memory has to stay under half of the cap.
fn implied_limit() -> Option<u64> {
    #[cfg(unix)]
    if let Ok((cap, _)) = resource::getrlimit(resource::Resource::RLIMIT_AS)
        && cap != resource::RLIM_INFINITY
    {
        return Some(cap.saturating_sub(160 << 20).max(cap / 4) / 5 * 2);
    }
    None
}

/// Three quarters of the memory that is free for this process, on the machine and in its container.
pub(crate) fn share_of_free_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    // Unlike a container's free memory, this counts the page cache as free.
    let in_container = system
        .cgroup_limits()
        .map(|limits| limits.total_memory.saturating_sub(limits.rss));
    let free = in_container
        .into_iter()
        .chain([system.available_memory()])
        .filter(|&bytes| bytes > 0)
        .min()?;
    Some(free / 4 * 3)
}

/// Set once the process is told that its CPU time is up, as `ulimit -t` and benchmarks do.
fn cpu_time_signal() -> Arc<AtomicBool> {
    let is_up = Arc::default();
    // Without the handler, the signal just ends the process.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXCPU, Arc::clone(&is_up));
    is_up
}

impl Watchdog {
    /// When a limit is passed, calls `verdict` and ends the process with its code.
    pub(crate) fn start(
        deadline: Option<Instant>,
        max_bytes: Option<u64>,
        verdict: impl FnOnce(Limit) -> Exit + Send + 'static,
    ) -> Self {
        Self::watch(
            deadline,
            max_bytes.into_iter().chain(implied_limit()).min(),
            cpu_time_signal(),
            verdict,
        )
    }

    /// The same for the cap of `ulimit -v` alone.
    pub(crate) fn under_cap(verdict: impl FnOnce() -> Exit + Send + 'static) -> Self {
        Self::watch(None, implied_limit(), Arc::default(), |_| verdict())
    }

    /// The same for the time alone, beside one that watches the memory.
    pub(crate) fn timer(
        deadline: Option<Instant>,
        verdict: impl FnOnce() -> Exit + Send + 'static,
    ) -> Self {
        Self::watch(deadline, None, Arc::default(), |_| verdict())
    }

    fn watch(
        deadline: Option<Instant>,
        max_bytes: Option<u64>,
        is_time_up: Arc<AtomicBool>,
        verdict: impl FnOnce(Limit) -> Exit + Send + 'static,
    ) -> Self {
        let has_verdict = Arc::new(AtomicBool::new(false));
        let claim = Arc::clone(&has_verdict);
        let is_full = move || max_bytes.is_some_and(|most| resident_bytes() > most);
        let interval = if deadline.is_some() || max_bytes < Some(1 << 30) {
            INTERVAL
        } else {
            5 * INTERVAL
        };
        let watch = move || {
            let limit = loop {
                std::thread::sleep(interval);
                if deadline.is_some_and(|deadline| Instant::now() >= deadline)
                    || is_time_up.load(Ordering::SeqCst)
                {
                    break Limit::Time;
                } else if is_full() {
                    break Limit::Memory;
                }
            };
            if !claim.swap(true, Ordering::SeqCst) {
                std::process::exit(verdict(limit) as i32);
            }
        };
        if deadline.is_some() || max_bytes.is_some() {
            std::thread::spawn(watch);
        }
        Self { has_verdict }
    }
}

/// Claims the verdict for the work, or waits for the watchdog's to end the process.
impl Drop for Watchdog {
    fn drop(&mut self) {
        if self.has_verdict.swap(true, Ordering::SeqCst) {
            loop {
                std::thread::park();
            }
        }
    }
}

fn resident_bytes() -> u64 {
    memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem as u64)
}

/// The most resident memory so far. Only Linux keeps that apart from the parent process's, so
/// elsewhere it is the memory of the moment.
pub(crate) fn peak_bytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?
            .strip_suffix("kB")?
            .trim()
            .parse::<u64>()
            .ok()
    });
    kibibytes.map_or_else(resident_bytes, |peak| peak << 10)
}
