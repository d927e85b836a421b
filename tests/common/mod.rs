//! Runs the built command, as a script would.

// Each test file uses only a part of this.
#![allow(dead_code)]

pub mod levels;
pub mod sandbox;
pub mod terminal;
pub mod usage;

use std::io::Write;
use std::process::{Command, Stdio};

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Standard output, as one JSON object a line.
    pub fn json(&self) -> Vec<serde_json::Value> {
        let parse = |line| serde_json::from_str(line).expect("a line of JSON");
        self.stdout.lines().map(parse).collect()
    }

    /// One field of every line.
    pub fn column(&self, field: &str) -> Vec<serde_json::Value> {
        self.json().iter().map(|line| line[field].clone()).collect()
    }

    /// The result of a run on one level.
    pub fn only(&self) -> serde_json::Value {
        let mut lines = self.json();
        assert_eq!(lines.len(), 1, "{}{}", self.stdout, self.stderr);
        lines.remove(0)
    }
}

/// The command with its three streams piped.
pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sokodeep"));
    command.args(args).stdin(Stdio::piped());
    // No folder can be made here, so outside a sandbox there is no library, least of all the user's.
    command.env("XDG_DATA_HOME", "/dev/null/data");
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Runs the command to its end, with `input` on standard input.
pub fn sokodeep(args: &[&str], input: &str) -> Run {
    finish(command(args), input)
}

/// Runs a command whose streams are piped.
pub fn finish(mut command: Command, input: &str) -> Run {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The command may end without reading everything.
        scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
        child.wait_with_output().unwrap()
    });
    Run {
        status: output.status.code().expect("not killed by a signal"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}
