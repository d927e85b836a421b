//! `sokodeep experiment submit`, and the task that its batch script starts.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use itertools::Itertools;
use signal_hook::consts::SIGUSR1;

use super::display::Display;
use super::target::Target;
use crate::app::cli::exit::{Failure, Status};
use crate::app::cli::text::counted;
use crate::app::cli::{streams, text};
use crate::app::experiment::slurm::{Queue, Task};
use crate::app::experiment::{Experiment, runner, slurm};

const NOTHING: &str = "nothing to submit: every run is finished, running or queued";
const WARNING: Option<u8> = Some(SIGUSR1 as u8);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Print the batch script, and send nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args) -> Result<Status, Failure> {
    let experiment = args.target.load()?;
    if args.dry_run {
        match slurm::preview(&experiment)? {
            Some(script) => io::stdout().write_all(script.as_bytes())?,
            None => text::note(NOTHING),
        }
        return Ok(Status::Success);
    }
    let (sent, earlier) = slurm::submit(&experiment)?;
    let what = match sent {
        Some(sent) => format!(
            "submitted {} in {} as array {}, with logs in {}",
            counted(sent.runs, "run"),
            counted(sent.tasks, "task"),
            sent.array,
            sent.folder.display()
        ),
        None => NOTHING.into(),
    };
    let line = format!("{}: {what}", experiment.name);
    writeln!(io::stdout(), "{}", text::printable(&line))?;
    tell_of_earlier(&experiment, &earlier);
    Ok(Status::Success)
}

fn tell_of_earlier(experiment: &Experiment, earlier: &Queue) {
    if earlier.arrays.is_empty() {
        return;
    }
    let arrays = earlier.arrays.iter().join(" ");
    text::note(format_args!(
        "submitted earlier, and still in the queue: {arrays}"
    ));
    let wanted: HashSet<_> = experiment.runs.iter().map(|run| &run.id).collect();
    if earlier.runs.iter().any(|id| !wanted.contains(id)) {
        text::warning(format_args!(
            "some of those runs are of an older file or build; to drop them, `scancel {arrays}` and submit again"
        ));
    }
}

/// Works for one slot. Only the warning before the wall time leads to another: SIGTERM may come
/// from `scancel`, and after preemption Slurm requeues the task by itself.
pub fn task(folder: &Path) -> Result<Status, Failure> {
    let signals = streams::start()?;
    let task = Task::open(folder)?;
    let name = format!("task {}_{}, slot {}", task.array, task.index, task.slot);
    let log = |message: &str| text::note(format_args!("{name}: {message}"));
    let grant = task.grant.clone();
    let runs = counted(task.experiment.runs.len(), "run");
    let cores = counted(grant.cores, "core");
    let memory = text::bytes(grant.memory_bytes);
    log(&format!("{runs} on {cores} and {memory}"));
    task.warnings.iter().for_each(text::warning);
    let (stop, display) = (signals.flag(), &mut Display::new(true));
    let summary = runner::run(&task.experiment, grant, Task::PATIENCE, stop, display)?;
    log(&summary.to_string());
    match signals.received() {
        WARNING if summary.left > 0 => {
            log("the slot is over; asking for another");
            let warn = |error: &_| log(&format!("{error}; trying again"));
            task.requeue(|| signals.received() != WARNING, warn)?;
            Ok(Status::Success)
        }
        Some(signal) if summary.left > 0 => Ok(Status::Signal(signal)),
        _ if summary.failed + summary.left > 0 => Ok(Status::Fault),
        _ => Ok(Status::Success),
    }
}
