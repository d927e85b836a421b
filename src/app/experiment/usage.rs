//! What a run takes of its machine, and what machine that is.

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, System};

use super::result::Machine;

const MAXRSS_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    pub peak_memory_bytes: u64,
    pub resumes: u32,
}

impl Usage {
    /// With what this process has used, in `wall_seconds`.
    pub fn plus_own(self, wall_seconds: f64) -> Self {
        let (cpu_seconds, peak) = measure(libc::RUSAGE_SELF);
        let peak = peak_since_exec().unwrap_or(peak);
        Self {
            wall_seconds: self.wall_seconds + wall_seconds,
            cpu_seconds: self.cpu_seconds + cpu_seconds,
            peak_memory_bytes: self.peak_memory_bytes.max(peak),
            ..self
        }
    }

    /// Of the processes that have been waited for. The memory is that of the largest.
    pub fn of_children(wall_seconds: f64) -> Self {
        let (cpu_seconds, peak_memory_bytes) = measure(libc::RUSAGE_CHILDREN);
        Self {
            wall_seconds,
            cpu_seconds,
            peak_memory_bytes,
            resumes: 0,
        }
    }
}

/// CPU seconds and peak resident bytes.
#[allow(unsafe_code)]
fn measure(who: libc::c_int) -> (f64, u64) {
    // SAFETY: `rusage` is plain numbers, and `getrusage` only fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(who, &mut usage);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    (
        seconds(usage.ru_utime) + seconds(usage.ru_stime),
        usage.ru_maxrss as u64 * MAXRSS_UNIT,
    )
}

/// Linux starts a child's `ru_maxrss` at the size of its parent, which may hold a large plan.
fn peak_since_exec() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

pub fn this_machine() -> Machine {
    let mut machine = Machine {
        host: System::host_name().unwrap_or_default(),
        system: System::long_os_version().unwrap_or_default(),
        ..Machine::default()
    };
    if let Ok(mut system) = System::new() {
        system.refresh_cpu_list(CpuRefreshKind::nothing());
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let cpu = system.cpus().first();
        machine.cpu = cpu.map_or("", |cpu| cpu.brand()).trim().into();
        (machine.cores, machine.memory_bytes) = (system.cpus().len(), system.total_memory());
    }
    machine
}
