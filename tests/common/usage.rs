//! What a command takes of the machine, as seen from outside it.

use std::fs::File;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::sandbox::{Sandbox, file_sizes};
use super::{PATIENCE, Run};

const BETWEEN_SAMPLES: Duration = Duration::from_millis(5);
const MAXRSS_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

/// Peaks. Those of the cache folder are sampled, so they may be too low. The resident size is never
/// below that of the test process, which grows when another test prints a backtrace.
#[derive(Debug, Default)]
pub struct Usage {
    pub resident_bytes: u64,
    pub cache_bytes: u64,
    pub cache_files: usize,
    pub time: Duration,
}

#[expect(clippy::zombie_processes, reason = "`reap` waits for the child")]
pub fn measure(sandbox: &Sandbox, mut command: Command) -> (Run, Usage) {
    let file = |name| File::create(sandbox.path(name)).unwrap();
    command.stdin(Stdio::null());
    command.stdout(file("stdout")).stderr(file("stderr"));
    let (started, mut usage) = (Instant::now(), Usage::default());
    let mut child = command.spawn().unwrap();
    let (status, resident_bytes) = loop {
        if let Some(ending) = reap(&child) {
            break ending;
        }
        if started.elapsed() > PATIENCE {
            child.kill().unwrap();
        }
        let sizes = file_sizes(&sandbox.cache());
        usage.cache_bytes = usage.cache_bytes.max(sizes.iter().sum());
        usage.cache_files = usage.cache_files.max(sizes.len());
        std::thread::sleep(BETWEEN_SAMPLES);
    };
    (usage.resident_bytes, usage.time) = (resident_bytes, started.elapsed());
    let run = Run {
        status,
        stdout: sandbox.read("stdout"),
        stderr: sandbox.read("stderr"),
    };
    (run, usage)
}

/// The exit status and the peak resident size, once the child has ended.
#[allow(unsafe_code)]
fn reap(child: &Child) -> Option<(i32, u64)> {
    let (pid, mut status) = (child.id() as libc::pid_t, 0);
    // SAFETY: `rusage` is plain numbers, and `wait4` writes only to the two locals.
    let (reaped, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        let reaped = libc::wait4(pid, &mut status, libc::WNOHANG, &mut usage);
        (reaped, usage)
    };
    assert!(reaped >= 0, "{}", std::io::Error::last_os_error());
    (reaped == pid).then(|| {
        assert!(libc::WIFEXITED(status), "killed by a signal");
        let resident_bytes = usage.ru_maxrss as u64 * MAXRSS_UNIT;
        (libc::WEXITSTATUS(status), resident_bytes)
    })
}
