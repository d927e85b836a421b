//! A folder in which the built command runs with a cache folder of its own.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

use crate::common::{self, Run};

/// No level of it is solved while a test runs.
pub const DEEP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/levels/deep.xsb");

pub struct Sandbox(TempDir);

/// A search in the background, which does not outlive its test.
pub struct Running(pub Child);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = common::command(args);
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command.env("XDG_CACHE_HOME", self.path("cache"));
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        let output = self.command(args).output().unwrap();
        Run {
            status: output.status.code().expect("not killed by a signal"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Starts on the first level of [`DEEP`], with frequent checkpoints.
    pub fn start(&self, more: &[&str]) -> Running {
        let mut command = self.command(&[
            "solve",
            DEEP,
            "--level",
            "1",
            "--quiet",
            "--config",
            "plain-bfs",
        ]);
        command.args(["--memory", "48M", "--disk", "1G", "--total-time", "2m"]);
        command.args(["--threads", "2", "--checkpoint-every", "20ms"]);
        Running(command.args(more).spawn().unwrap())
    }

    /// Repeats a command until it prints a line of JSON that `is_ready`.
    pub fn wait_for(&self, args: &[&str], is_ready: impl Fn(&Value) -> bool) -> Value {
        let started = Instant::now();
        loop {
            let run = self.run(args);
            if let Some(line) = run.json().into_iter().find(&is_ready) {
                return line;
            }
            let is_patient = started.elapsed() < Duration::from_secs(60);
            assert!(is_patient, "{}{}", run.stdout, run.stderr);
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Running {
    /// Returns the exit status, unless the signal itself ended the process.
    pub fn end_with(mut self, signal: Signal) -> Option<i32> {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail harmlessly if the process has been waited for.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
