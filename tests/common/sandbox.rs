//! A private working folder and cache folder for one test, with the project's levels in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{Run, command, finish};

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        sandbox.write("starter.xsb", include_str!("../../levels/starter.xsb"));
        sandbox.write("showcase.xsb", include_str!("../../levels/showcase.xsb"));
        sandbox.write("deep.xsb", include_str!("../../levels/deep.xsb"));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The home and cache folder of the commands. It does not exist at first.
    pub fn cache(&self) -> PathBuf {
        self.path("cache")
    }

    /// The data folder of the commands, which holds the library. It does not exist at first.
    pub fn data(&self) -> PathBuf {
        self.path("data")
    }

    /// How many files and jobs' folders the cache holds.
    pub fn left_in_cache(&self) -> usize {
        let jobs = fs::read_dir(self.cache().join("sokodeep/jobs"));
        file_sizes(&self.cache()).len() + jobs.map_or(0, Iterator::count)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn enter(&self, mut command: Command) -> Command {
        command.current_dir(self.0.path()).env_remove("NO_COLOR");
        command.env("XDG_CACHE_HOME", self.cache());
        command.env("XDG_DATA_HOME", self.data());
        command.env("XDG_CONFIG_HOME", self.data());
        command.env("HOME", self.cache());
        command
    }

    /// `sokodeep` with the words of `line` as its arguments.
    pub fn command(&self, line: &str) -> Command {
        self.enter(command(&line.split_whitespace().collect::<Vec<_>>()))
    }

    pub fn run(&self, line: &str) -> Run {
        self.feed(line, "")
    }

    pub fn feed(&self, line: &str, input: &str) -> Run {
        finish(self.command(line), input)
    }
}

/// The size of each file under `folder`, which may change meanwhile.
pub fn file_sizes(folder: &Path) -> Vec<u64> {
    let mut sizes = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        match entry.metadata() {
            Ok(found) if found.is_dir() => sizes.extend(file_sizes(&entry.path())),
            Ok(found) => sizes.push(found.len()),
            Err(_) => {}
        }
    }
    sizes
}
