//! Experiments: many runs from one file, on this machine or a cluster, and their report.
//!
//! Planning, running and reporting are separate stages that share only the experiment's
//! [folder]. The plan is made again from the file each time, and finds its runs there by their
//! [identity].

mod error;
mod file;
mod folder;
mod identity;
mod outside;
mod plan;
pub mod report;
pub mod result;
pub mod runner;
pub mod slurm;
mod usage;
pub mod worker;

use std::path::PathBuf;

pub use error::ExperimentError;
pub use folder::{finished_runs, holds_experiment};
pub use plan::Run;

use folder::{LastRun, RunFolder};
use result::{Results, Row, RunStatus};

type Result<T> = std::result::Result<T, ExperimentError>;

pub struct Experiment {
    pub file: PathBuf,
    pub dir: PathBuf,
    pub name: String,
    /// As this binary would make them. Runs that would do the same work have the same `id`.
    pub runs: Vec<Run>,
    pub slurm: slurm::Settings,
    pub variants: Vec<String>,
    /// How many runs go at once, if the file says.
    pub parallel: Option<usize>,
    /// What the folder remembers, and what it will remember once this process starts a run.
    last_run: LastRun,
    this_run: LastRun,
    /// An outside solver that has gone: its runs can still be reported, but not made.
    missing_solver: Option<ExperimentError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunState {
    Waiting,
    /// Interrupted, with work to go on from.
    Partial,
    Running,
    Finished(RunStatus),
    Failed,
}

impl Experiment {
    pub fn state(&self, run: &Run) -> RunState {
        RunFolder::new(&self.dir, &run.id).state()
    }

    /// Why a run failed, if it did.
    pub fn failure(&self, run: &Run) -> Option<String> {
        RunFolder::new(&self.dir, &run.id).result()?.error
    }

    /// The same experiment, with the runs of the binaries that last worked in its folder.
    pub fn into_last_run(mut self) -> Self {
        for run in &mut self.runs {
            run.id = run.id_in(&self.last_run);
        }
        self
    }

    /// The results of the binaries that last worked in the folder.
    pub fn results(&self) -> Result<Results> {
        let last_run = LastRun::read(&self.dir)?;
        let row = |run: &Run| {
            let id = run.id_in(&last_run);
            Row {
                result: RunFolder::new(&self.dir, &id).result(),
                id,
                set: run.level.set.clone(),
                level: run.level.number,
                title: run.level.title.clone(),
                fingerprint: run.level.fingerprint.clone(),
                variant: run.variant.name.clone(),
                repeat: run.repeat,
            }
        };
        Ok(Results {
            name: self.name.clone(),
            variants: self.variants.clone(),
            rows: self.runs.iter().map(row).collect(),
        })
    }

    /// Refuses an experiment whose runs cannot all be started.
    pub fn check_runnable(&self) -> Result<()> {
        self.missing_solver.clone().map_or(Ok(()), Err)
    }

    /// Makes the folder, and notes in it that the runs of this binary are now the ones to report.
    pub fn prepare_folder(&self) -> Result<()> {
        self.check_runnable()?;
        self.this_run.write(&self.dir)
    }
}
