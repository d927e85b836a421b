//! A command while it runs, and what it has printed when it ends.

use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

/// Only a test that has failed waits this long.
pub const PATIENCE: Duration = Duration::from_secs(180);

#[derive(Debug)]
pub struct Run {
    /// Negative for the signal that killed it.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{self:?}");
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) {
        assert!(self.stderr.contains(text), "no `{text}` in {self:?}");
    }

    /// Standard output, as one JSON object a line.
    pub fn json(&self) -> Vec<Value> {
        let parse = |line| serde_json::from_str(line).expect("a line of JSON");
        self.stdout.lines().map(parse).collect()
    }

    /// One field of every line.
    pub fn column(&self, field: &str) -> Vec<Value> {
        self.json().iter().map(|line| line[field].clone()).collect()
    }

    /// The result of a run on one level.
    #[track_caller]
    pub fn only(&self) -> Value {
        let mut lines = self.json();
        assert_eq!(lines.len(), 1, "{self:?}");
        lines.remove(0)
    }
}

/// Is killed on drop, so that a failed test leaves no search behind.
pub struct Running(pub Child);

impl Running {
    pub fn start(mut command: Command) -> Self {
        Self(command.spawn().unwrap())
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    pub fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }

    /// The status, as in [`Run`]. Nothing reads the pipes meanwhile.
    pub fn wait(mut self) -> i32 {
        let status = wait_for(|| self.0.try_wait().unwrap());
        status.code().unwrap_or_else(|| -status.signal().unwrap())
    }

    pub fn end(self) -> Run {
        self.end_after("")
    }

    /// Sends the signal, unless the process has ended by itself.
    pub fn end_with(mut self, signal: Signal) -> Run {
        if !self.has_ended() {
            self.signal(signal);
        }
        self.end()
    }

    fn end_after(mut self, input: &str) -> Run {
        let stdin = self.0.stdin.take();
        let stdout = self.0.stdout.take();
        let stderr = self.0.stderr.take();
        std::thread::scope(|scope| {
            // The command may end without reading everything.
            scope.spawn(|| stdin.map(|mut pipe| pipe.write_all(input.as_bytes())));
            let stdout = scope.spawn(|| text_of(stdout));
            let stderr = scope.spawn(|| text_of(stderr));
            Run {
                status: self.wait(),
                stdout: stdout.join().unwrap(),
                stderr: stderr.join().unwrap(),
            }
        })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn text_of(pipe: Option<impl Read>) -> String {
    pipe.map_or_else(String::new, |pipe| std::io::read_to_string(pipe).unwrap())
}

/// Runs a command to its end, with `input` on standard input.
pub fn finish(command: Command, input: &str) -> Run {
    let run = Running::start(command).end_after(input);
    assert!(run.status >= 0, "killed by a signal: {run:?}");
    run
}

#[track_caller]
pub fn wait_for<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "waited in vain");
        // A long wait takes little from the commands that it waits for.
        let pause = started.elapsed() / 50;
        std::thread::sleep(pause.clamp(Duration::from_millis(1), Duration::from_millis(10)));
    }
}

#[track_caller]
pub fn wait_until(mut has_happened: impl FnMut() -> bool) {
    wait_for(|| has_happened().then_some(()));
}
