//! A file system that reports a full quota late, and cannot sync folders.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

mod common;

use std::process::Command;

use common::sandbox::Sandbox;
use common::{Run, finish};

const SOLVE: &str = "solve showcase.xsb --job job --config plain-bfs --json --max-expanded";
const EXPERIMENT: &str = "[[set]]\nfile = 'starter.xsb'\nlevels = '1'\n[[variant]]\nname = 'a'\n";

struct Disk(Sandbox);

impl Disk {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("lab.toml", EXPERIMENT);
        sandbox.write("disk.c", include_str!("network_disk.c"));
        let build = "cc -shared -fPIC -o disk.so disk.c && mkdir bin && ln -s /bin/true bin/sbatch";
        let mut shell = sandbox.enter(Command::new("sh"));
        assert!(shell.args(["-c", build]).status().unwrap().success());
        Self(sandbox)
    }

    fn run(&self, line: &str, fault: Option<(&str, &str)>) -> Run {
        let mut command = self.0.command(line);
        command.env("LD_PRELOAD", self.0.path("disk.so"));
        command.env("PATH", self.0.path("bin")).envs(fault);
        finish(command, "")
    }
}

#[test]
fn folders_that_cannot_be_synced_stop_nothing() {
    let disk = Disk::new();
    for (line, status) in [
        (format!("{SOLVE} 100").as_str(), 4),
        ("resume job --max-expanded 200", 4),
        ("status job --check", 0),
        ("solve starter.xsb --level 3 --library --output out.sok", 0),
        ("experiment run lab.toml", 0),
        ("experiment submit lab.toml --dir other", 0),
    ] {
        let run = disk.run(line, None);
        assert_eq!(run.status, status, "{line}: {}", run.stderr);
    }
}

#[test]
fn a_full_quota_at_close_stops_a_job_for_disk_and_leaves_it_whole() {
    let disk = Disk::new();
    assert_eq!(disk.run(&format!("{SOLVE} 100"), None).status, 4);
    for (ending, work) in [
        (".table", 200),
        ("checkpoint.new", 300),
        ("checkpoint.copy.new", 400),
    ] {
        let run = disk.run(&format!("{SOLVE} {work}"), Some(("OVER_QUOTA", ending)));
        assert_eq!(run.status, 4, "{ending}: {}", run.stderr);
        assert!(run.stderr.contains("quota"), "{ending}: {}", run.stderr);
        let checked = disk.run("status job --check", None);
        assert_eq!(checked.status, 0, "{ending}: {}", checked.stderr);
    }
}

#[test]
fn a_full_quota_at_close_fails_an_experiment() {
    let disk = Disk::new();
    for (command, ending) in [
        ("run", "result.json.new"),
        ("submit", "/sokodeep"),
        ("submit", "plan.json"),
    ] {
        let line = format!("experiment {command} lab.toml");
        let run = disk.run(&line, Some(("OVER_QUOTA", ending)));
        assert_eq!(run.status, 1, "{ending}: {}", run.stderr);
        assert!(run.stderr.contains("quota"), "{ending}: {}", run.stderr);
    }
}

#[test]
fn a_library_whose_log_finds_no_room_says_so() {
    for line in ["library keep 5", "solve starter.xsb --level 3 --library"] {
        let run = Disk::new().run(line, Some(("UNSYNCED", "-wal")));
        assert_eq!(run.status, 1, "{line}");
        assert!(run.stderr.contains("library.sqlite"), "{}", run.stderr);
    }
}
