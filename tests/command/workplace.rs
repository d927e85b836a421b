//! A private folder in which the built command runs jobs, with its own cache folder.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_sokodeep");
/// Eight levels that take no time.
pub const STARTER: &str = include_str!("../../levels/starter.xsb");
/// One level that takes about a second.
pub const SHOWCASE: &str = include_str!("../../levels/showcase.xsb");
pub const SHOWCASE_PUSHES: u64 = 119;
/// Three levels that no test waits for.
pub const DEEP: &str = include_str!("../../levels/deep.xsb");
/// Only a test that has failed waits this long.
const PATIENCE: Duration = Duration::from_secs(180);

pub struct Workplace(TempDir);

#[derive(Debug)]
pub struct Ended {
    /// Negative for the signal that killed it.
    pub status: i32,
    pub lines: Vec<Value>,
    pub stderr: String,
}

impl Ended {
    #[track_caller]
    pub fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{self:?}");
        self
    }

    /// One field of every line, in the order of the levels.
    pub fn column(&self, field: &str) -> Vec<Value> {
        let mut lines = self.lines.clone();
        lines.sort_by_key(|line| line["level"].as_u64());
        lines.iter().map(|line| line[field].clone()).collect()
    }

    #[track_caller]
    pub fn says(&self, text: &str) {
        assert!(self.stderr.contains(text), "no `{text}` in {self:?}");
    }
}

impl Workplace {
    /// Holds `starter.xsb`, `showcase.xsb` and `deep.xsb`.
    pub fn new() -> Self {
        let place = Self(TempDir::new().unwrap());
        place.write("starter.xsb", STARTER);
        place.write("showcase.xsb", SHOWCASE);
        place.write("deep.xsb", DEEP);
        place
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// Every file below a folder, by its path from there.
    pub fn files(&self, folder: impl AsRef<Path>) -> BTreeMap<PathBuf, Vec<u8>> {
        let folder = self.path(folder);
        let files = below(&folder).into_iter().filter(|path| path.is_file());
        let read = |path: PathBuf| {
            let name = path.strip_prefix(&folder).unwrap().to_owned();
            (name, fs::read(path).unwrap())
        };
        files.map(read).collect()
    }

    pub fn copy(&self, from: impl AsRef<Path>, to: &str) {
        for (name, bytes) in self.files(from) {
            self.write(Path::new(to).join(name), bytes);
        }
    }

    /// What a folder takes in blocks of 4 KiB. Files that went during the count are left out, so
    /// that all those counted were there at one moment.
    pub fn size(&self, folder: &str) -> u64 {
        let folder = self.path(folder);
        let mut paths = below(&folder);
        paths.push(folder);
        let found: Vec<_> = paths.iter().map(fs::metadata).collect();
        let still_there = paths.iter().zip(found).filter_map(|(path, found)| {
            let (found, again) = (found.ok()?, fs::metadata(path).ok()?);
            (found.ino() == again.ino()).then(|| found.len().min(again.len()))
        });
        still_there.map(|bytes| bytes.next_multiple_of(4096)).sum()
    }

    /// The last record of a level that has no tables.
    pub fn record(&self, job: &str, level: u64) -> Value {
        let text = self.read(&format!("{job}/records.jsonl"));
        let mut records = text.lines().map(|line| serde_json::from_str(line).unwrap());
        let record = records.rfind(|record: &Value| record["level"] == level);
        record.expect("the level has a record")
    }

    /// The record of a level's last checkpoint.
    pub fn open_record(&self, job: &str, level: u64) -> Option<Value> {
        let bytes = fs::read(self.path(format!("{job}/level-{level}/record.json"))).ok()?;
        Some(serde_json::from_slice(&bytes).unwrap())
    }

    pub fn wait_for_checkpoint(&self, job: &str) {
        wait_until(|| self.path(job).join("level-1/checkpoint").exists());
    }

    fn spawn(&self, mut command: Command, words: &str) -> Running {
        command.args(words.split(' ')).arg("--json");
        if !words.starts_with("status") {
            command.arg("--quiet");
        }
        // Only the plain search is the same on any memory and after any resume.
        if words.starts_with("solve") && !words.contains("--config") {
            command.args(["--config", "plain-bfs"]);
        }
        command.current_dir(self.0.path());
        command.env("XDG_CACHE_HOME", self.path("cache"));
        command.stdin(Stdio::null());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        Running(command.spawn().unwrap())
    }

    pub fn start(&self, words: &str) -> Running {
        self.spawn(Command::new(PROGRAM), words)
    }

    /// Starts the command in a shell's place, after `setup`.
    pub fn start_after(&self, setup: &str, words: &str) -> Running {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{setup} && exec \"$0\" \"$@\""), PROGRAM]);
        self.spawn(shell, words)
    }

    pub fn run(&self, words: &str) -> Ended {
        self.start(words).end()
    }

    /// Runs the command, and gives the largest size that `folder` was seen to have.
    pub fn run_watching(&self, words: &str, folder: &str) -> (Ended, u64) {
        std::thread::scope(|scope| {
            let run = scope.spawn(|| self.run(words));
            let mut most = 0;
            wait_until(|| {
                let has_ended = run.is_finished();
                most = most.max(self.size(folder));
                has_ended
            });
            (run.join().unwrap(), most)
        })
    }
}

/// Is killed on drop, so that a failed test leaves no search behind.
pub struct Running(pub Child);

impl Running {
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    pub fn end(mut self) -> Ended {
        let (stdout, stderr) = (self.0.stdout.take(), self.0.stderr.take().unwrap());
        let parse = |line: std::io::Result<String>| serde_json::from_str(&line.unwrap()).unwrap();
        std::thread::scope(|scope| {
            let lines = stdout
                .into_iter()
                .flat_map(|out| BufReader::new(out).lines());
            let lines = scope.spawn(|| lines.map(parse).collect());
            let stderr = scope.spawn(|| std::io::read_to_string(stderr).unwrap());
            let status = self.wait();
            Ended {
                status,
                lines: lines.join().unwrap(),
                stderr: stderr.join().unwrap(),
            }
        })
    }

    fn wait(mut self) -> i32 {
        wait_until(|| self.0.try_wait().unwrap().is_some());
        let status = self.0.wait().unwrap();
        status.code().unwrap_or_else(|| -status.signal().unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[track_caller]
pub fn wait_until(mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < PATIENCE, "waited in vain");
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn below(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let with_contents = |entry: fs::DirEntry| [below(&entry.path()), vec![entry.path()]].concat();
    entries.flat_map(with_contents).collect()
}

/// The number of states in each layer of a record, forward and backward.
pub fn layers(record: &Value) -> [Vec<u64>; 2] {
    ["forward", "backward"].map(|side| {
        let layers = record["search"]["sides"][side]["layers"].as_array();
        let states = |layer: &Value| layer["states"].as_u64().unwrap();
        layers.unwrap().iter().map(states).collect()
    })
}

/// All in a record that must not depend on how the job was interrupted.
pub fn findings(record: &Value) -> ([Value; 4], [Vec<u64>; 2]) {
    let fields = ["status", "solution", "lower_bound", "expanded"];
    (fields.map(|field| record[field].clone()), layers(record))
}
