//! `sokodeep experiment`: a file for each of its commands.

mod report;
mod run;
mod status;
mod submit;

use std::path::PathBuf;

use super::exit::{Failure, Status};
use super::signals::Signals;
use super::text;
use crate::app::experiment::{Experiment, ExperimentError, Run, worker};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make the runs that have not finished, on this machine
    Run(run::Args),
    /// Count the runs that are waiting, queued, running, finished and failed
    Status(status::Args),
    /// Write results.csv and report.html, with plots, from the runs so far
    Report(report::Args),
    /// Send the runs that have not finished to Slurm, as a job array
    Submit(submit::Args),
    /// Make the runs of one task, for the batch script of `experiment submit`
    #[command(hide = true)]
    Task { submission: PathBuf },
    /// Make one run, for `experiment run`
    #[command(hide = true)]
    Worker,
}

#[derive(clap::Args)]
pub struct Target {
    /// The experiment's TOML file
    pub file: PathBuf,
    /// The folder of its runs [default: NAME-results, beside NAME.toml]
    #[arg(long, value_name = "DIR")]
    pub dir: Option<PathBuf>,
}

impl Target {
    pub fn load(&self) -> Result<Experiment, Failure> {
        Ok(Experiment::load(&self.file, self.dir.as_deref())?)
    }
}

pub fn run(command: &Command) -> Result<Status, Failure> {
    match command {
        Command::Run(args) => run::run(args),
        Command::Status(args) => status::run(args),
        Command::Report(args) => report::run(args),
        Command::Submit(args) => submit::run(args),
        Command::Task { submission } => submit::task(submission),
        Command::Worker => work(),
    }
}

fn work() -> Result<Status, Failure> {
    let signals: &Signals = Box::leak(Box::new(Signals::install()?));
    worker::run(signals.flag())?;
    Ok(signals.received().map_or(Status::Success, Status::Signal))
}

/// `starter, Level 3 (its title), forward, repeat 2`.
fn run_name(run: &Run) -> String {
    let level = text::level_name(run.level.number, &run.level.title);
    let repeat = if run.repeat > 1 {
        format!(", repeat {}", run.repeat)
    } else {
        String::new()
    };
    text::printable(&format!(
        "{}, {level}, {}{repeat}",
        run.level.set, run.variant.name
    ))
    .into_owned()
}

impl From<ExperimentError> for Failure {
    fn from(error: ExperimentError) -> Self {
        match error {
            ExperimentError::Mistake(_) => Self::usage(error),
            ExperimentError::Fault(_) => Self::fault(error),
        }
    }
}
