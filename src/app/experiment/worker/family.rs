//! An outside solver and all that it starts, none of which may outlive the worker.
//!
//! They share a process group with a guard: a shell that waits on a pipe from the worker, and kills
//! the group when that ends. So even a worker that is killed takes them along. On Linux the worker
//! also adopts orphans, which finds those that left the group and counts their CPU time.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crossbeam::channel::{self, Receiver};
use rustix::process::{self, Pid, Signal, WaitOptions};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

const GUARD: &str = "trap '' HUP INT TERM USR1; read line; kill -s KILL 0";
const BETWEEN_SWEEPS: Duration = Duration::from_millis(1);
const MAX_SWEEPING: Duration = Duration::from_secs(2);

pub struct Family {
    guard: Child,
    /// How and when the solver itself ended.
    pub ended: Receiver<(io::Result<ExitStatus>, Instant)>,
    pub started: Instant,
}

impl Family {
    pub fn start(solver: &mut Command) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        let _ = process::set_child_subreaper(Some(process::getpid()));
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", GUARD]).process_group(0);
        let guard = guard.stdin(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (sender, ended) = channel::bounded(1);
        let family = Self {
            guard,
            ended,
            started: Instant::now(),
        };
        let mut child = solver.process_group(family.guard.id() as i32).spawn()?;
        std::thread::Builder::new().spawn(move || sender.send((child.wait(), Instant::now())))?;
        Ok(family)
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        let _ = process::kill_process_group(Pid::from_child(&self.guard), Signal::KILL);
        let _ = self.guard.wait();
        let started = Instant::now();
        // Waiting fails once no child is left.
        while let Ok(reaped) = process::wait(WaitOptions::NOHANG) {
            if started.elapsed() > MAX_SWEEPING {
                break;
            }
            if reaped.is_none() {
                kill_children();
                std::thread::sleep(BETWEEN_SWEEPS);
            }
        }
    }
}

fn kill_children() {
    let Ok(mut system) = System::new() else {
        return;
    };
    let details = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, false, details);
    let own = sysinfo::Pid::from_u32(std::process::id());
    for found in system.processes().values() {
        if found.parent() == Some(own) && found.thread_kind().is_none() {
            let _ = found.kill();
        }
    }
}
