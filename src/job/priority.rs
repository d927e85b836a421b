//! How the process competes with others for the processor and the disk.

use std::io;

use rustix::process::{getpriority_process, setpriority_process};

use crate::config::Priority;

const LOW_NICENESS: i32 = 19;
const HIGH_NICENESS: i32 = -10;
/// Both are in the best-effort class. The idle class could hold a checkpoint back for ever, and
/// the real-time class could do that to the rest of the machine.
const LOW_DISK_LEVEL: i32 = 7;
const HIGH_DISK_LEVEL: i32 = 0;

/// Returns what the system refused, a line each.
///
/// Linux keeps priorities for each thread, and a new thread inherits them: call this before any
/// other starts.
pub fn apply(priority: Priority) -> Vec<String> {
    let inherited = getpriority_process(None).unwrap_or(0);
    let (niceness, disk_level) = match priority {
        Priority::Normal => return Vec::new(),
        Priority::Low => (inherited.max(LOW_NICENESS), LOW_DISK_LEVEL),
        Priority::High => (inherited.min(HIGH_NICENESS), HIGH_DISK_LEVEL),
    };
    let results = [
        (
            "the CPU",
            setpriority_process(None, niceness).map_err(Into::into),
        ),
        ("input and output", set_disk_level(disk_level)),
    ];
    let refusal = |(what, result): (&str, io::Result<()>)| {
        let why = result.err()?;
        Some(format!(
            "cannot set {priority} priority for {what}: {why}; going on without it"
        ))
    };
    results.into_iter().filter_map(refusal).collect()
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn set_disk_level(level: i32) -> io::Result<()> {
    const ONE_THREAD: libc::c_long = 1;
    const THIS_THREAD: libc::c_long = 0;
    const BEST_EFFORT: libc::c_long = 2 << 13;
    let value = BEST_EFFORT | libc::c_long::from(level);
    // SAFETY: `ioprio_set` takes three numbers and touches no memory.
    match unsafe { libc::syscall(libc::SYS_ioprio_set, ONE_THREAD, THIS_THREAD, value) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(not(target_os = "linux"))]
fn set_disk_level(_: i32) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
