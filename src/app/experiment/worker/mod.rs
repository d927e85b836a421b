//! The process of one run.
//!
//! Its runner sends an [`Order`] on standard input, and keeps the pipe open. Another byte asks for
//! a checkpoint. The end of the pipe says that the runner has died, in whatever way, and the
//! worker then follows it within a second.

mod family;
mod outside;
mod search;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::folder::{FORMAT, RunFolder};
use super::outside::Outside;
use super::result::{Machine, RunResult, RunStatus};
use super::usage::Usage;
use super::{ExperimentError, Result};
use crate::board::PerSide;
use crate::config::{Config, Objective};
use crate::job::{Source, builds};
use crate::level::Solution;
use crate::solver::JobError;

/// The arguments that make this program a worker.
pub const ARGUMENTS: [&str; 2] = ["experiment", "worker"];
/// How long an orphan may take over its checkpoint.
pub(super) const LAST_RITES: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub folder: PathBuf,
    /// The level's file, or why it is invalid.
    pub level: std::result::Result<String, String>,
    /// As TOML, with the threads and memory that were granted.
    pub config: String,
    pub outside: Option<Outside>,
    pub claim: String,
    pub settings: BTreeMap<String, String>,
    pub machine: Machine,
    /// The last try failed, so its job may need a repair.
    pub has_failed: bool,
}

/// Makes the run that standard input orders. Once `stop` is set, it saves its work and returns.
pub fn run(stop: &'static AtomicBool) -> Result<()> {
    // Started as `/proc/self/exe`, it would show in `top` as `exe`.
    let _ = std::fs::write("/proc/self/comm", "sokodeep");
    let fault = |error: &dyn std::error::Error| {
        ExperimentError::Fault(format!("cannot take an order: {error}"))
    };
    let mut line = String::new();
    io::stdin()
        .read_line(&mut line)
        .map_err(|error| fault(&error))?;
    let order: Order = serde_json::from_str(&line).map_err(|error| fault(&error))?;
    std::thread::Builder::new()
        .spawn(move || follow_runner(stop))
        .map_err(|error| fault(&error))?;

    let folder = RunFolder {
        path: order.folder.clone(),
    };
    let mut config = Config::default();
    config
        .apply_toml("the order", &order.config)
        .map_err(JobError::from)?;
    match (&order.level, &order.outside) {
        (Err(why), _) => {
            folder.write_result(&order.refusal(RunStatus::Invalid, Usage::default(), why.clone()))
        }
        (Ok(text), Some(solver)) => outside::run(&order, solver, text, &config, &folder, stop),
        (Ok(text), None) => search::run(&order, source(text)?, config, &folder, stop),
    }
}

fn follow_runner(stop: &AtomicBool) {
    while io::stdin().read_exact(&mut [0]).is_ok() {
        stop.store(true, Relaxed);
    }
    stop.store(true, Relaxed);
    std::thread::sleep(LAST_RITES);
    std::process::exit(1);
}

fn source(text: &str) -> Result<Source> {
    Ok(Source::read(
        super::outside::LEVEL_FILE.into(),
        text.as_bytes(),
    )?)
}

impl Order {
    /// A result that says nothing of the level yet.
    fn result(&self, status: RunStatus, usage: Usage) -> RunResult {
        RunResult {
            format: FORMAT,
            status,
            claim: self.claim.clone(),
            solution: None,
            pushes: None,
            moves: None,
            length: None,
            lower_bound: 0,
            stop: None,
            error: None,
            version: builds::VERSION.into(),
            commit: builds::commit(),
            settings: self.settings.clone(),
            machine: self.machine.clone(),
            wall_seconds: usage.wall_seconds,
            cpu_seconds: usage.cpu_seconds,
            expanded: None,
            stored: None,
            table_bytes: None,
            peak_memory_bytes: usage.peak_memory_bytes,
            peak_disk_bytes: None,
            bytes_written: None,
            resumes: usage.resumes,
            layers: PerSide::default(),
            bounds: Vec::new(),
        }
    }

    pub fn refusal(&self, status: RunStatus, usage: Usage, why: String) -> RunResult {
        RunResult {
            error: Some(why),
            ..self.result(status, usage)
        }
    }
}

fn note_solution(result: &mut RunResult, solution: &Solution, objective: Objective) {
    result.solution = Some(solution.lurd());
    result.pushes = Some(solution.metrics().pushes);
    result.moves = Some(solution.metrics().moves);
    result.length = Some(objective.count(solution));
}
