//! `sokodeep experiment run` and `status`.

#[path = "../common/mod.rs"]
mod common;
mod file;
mod interruptions;
mod outside;
mod runs;

use std::fs;
use std::path::PathBuf;

use common::sandbox::Sandbox;
use common::wait_for;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

const RUN: &str = "experiment run e.toml";

/// A sandbox with `levels` in `set.xsb`, and an experiment on them in `e.toml`.
fn experiment(levels: &str, text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("set.xsb", levels);
    rewrite(&sandbox, text);
    sandbox
}

fn rewrite(sandbox: &Sandbox, text: &str) {
    sandbox.write("e.toml", &format!("{text}\n[[set]]\nfile = 'set.xsb'\n"));
}

/// Runs the experiment, which must end with `status`, and gives its last line.
fn run(sandbox: &Sandbox, status: i32) -> String {
    let run = sandbox.run(RUN);
    assert_eq!(run.status, status, "{}{}", run.stdout, run.stderr);
    run.stdout
}

/// One field of every run's status.
fn status(sandbox: &Sandbox, field: &str) -> Vec<Value> {
    sandbox.run("experiment status e.toml --json").column(field)
}

/// The states once no run is locked. A lock may last a moment longer than its process seems to.
fn settled_states(sandbox: &Sandbox) -> Vec<Value> {
    let is_settled = |states: &Vec<Value>| states.iter().all(|state| state != "running");
    wait_for(|| Some(status(sandbox, "state")).filter(is_settled))
}

fn run_folders(sandbox: &Sandbox) -> Vec<PathBuf> {
    let folder = |id: &Value| sandbox.path("e-results/runs").join(id.as_str().unwrap());
    status(sandbox, "id").iter().map(folder).collect()
}

fn results(sandbox: &Sandbox) -> Vec<Value> {
    let read = |folder: &PathBuf| fs::read(folder.join("result.json")).unwrap_or("null".into());
    run_folders(sandbox)
        .iter()
        .map(|folder| serde_json::from_slice(&read(folder)).unwrap())
        .collect()
}

fn signal(process: u32, signal: Signal) {
    kill_process(Pid::from_raw(process as i32).unwrap(), signal).unwrap();
}

fn wait_for_end_of(process: u32) {
    let id = sysinfo::Pid::from_u32(process);
    wait_for(|| {
        let mut system = sysinfo::System::new().unwrap();
        system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[id]), true);
        let is_gone = system
            .process(id)
            .is_none_or(|found| found.status() == sysinfo::ProcessStatus::Zombie);
        is_gone.then_some(())
    });
}
