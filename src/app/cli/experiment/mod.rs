//! `sokodeep experiment`: a file for each of its commands.

mod display;
mod report;
mod run;
mod status;
mod submit;
mod target;

use std::path::PathBuf;

use super::exit::{Failure, Status};
use super::signals::Signals;
use crate::app::experiment::worker;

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
    Ok(signals.status_or(Status::Success))
}
