//! `sokodeep experiment submit`, and the task that its batch script starts.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use signal_hook::consts::SIGUSR1;

use super::Target;
use super::run::Display as Progress;
use crate::app::cli::exit::{Failure, Status};
use crate::app::cli::signals::Signals;
use crate::app::cli::text::counted;
use crate::app::cli::{streams, text};
use crate::app::experiment::runner::Summary;
use crate::app::experiment::slurm::{Queue, Task};
use crate::app::experiment::{Experiment, RunState, runner, slurm};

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
            Some(script) => io::stdout()
                .write_all(script.as_bytes())
                .map_err(Failure::output)?,
            None => text::note("nothing to submit: every run is finished, running or queued"),
        }
        return Ok(Status::Success);
    }
    let (sent, earlier) = slurm::submit(&experiment)?;
    let what = match sent {
        Some(sent) => format!(
            "submitted {} in {} as array {}, with logs in {}",
            counted(sent.runs as u64, "run", "runs"),
            counted(sent.tasks as u64, "task", "tasks"),
            sent.array,
            sent.folder.display()
        ),
        None => "nothing to submit: every run is finished, running or queued".into(),
    };
    let line = format!("{}: {what}", experiment.name);
    writeln!(io::stdout(), "{}", text::printable(&line)).map_err(Failure::output)?;
    tell_of_earlier(&experiment, &earlier);
    Ok(Status::Success)
}

fn tell_of_earlier(experiment: &Experiment, earlier: &Queue) {
    if earlier.arrays.is_empty() {
        return;
    }
    let arrays = Vec::from_iter(earlier.arrays.iter().map(String::as_str)).join(" ");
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

/// The ids of the runs that Slurm has in hand. A folder can be looked at without Slurm too.
pub fn queued_runs(experiment: &Experiment) -> HashSet<String> {
    let is_finished = |run| matches!(experiment.state(run), RunState::Finished(_));
    if experiment.runs.iter().all(is_finished) {
        return HashSet::new();
    }
    let queue = Queue::ask(&experiment.dir);
    let warn =
        |error: &_| text::warning(format_args!("cannot tell which runs are queued: {error}"));
    queue.inspect_err(warn).unwrap_or_default().runs
}

/// Works for one slot. Only the warning before the wall time leads to another: SIGTERM may come
/// from `scancel`, and after preemption Slurm requeues the task by itself.
pub fn task(folder: &Path) -> Result<Status, Failure> {
    let signals = Signals::install()?;
    streams::start(&signals);
    let task = Task::open(folder)?;
    let log = |message: &dyn Display| {
        text::note(format_args!(
            "task {}_{}, slot {}: {message}",
            task.array, task.index, task.slot
        ));
    };
    let (runs, grant) = (
        Vec::from_iter(0..task.experiment.runs.len()),
        task.grant.clone(),
    );
    log(&format_args!(
        "{} on {} and {}",
        counted(runs.len() as u64, "run", "runs"),
        counted(grant.cores as u64, "core", "cores"),
        text::bytes(grant.memory_bytes)
    ));
    task.warnings.iter().for_each(text::warning);

    let mut display = Progress::new(true);
    let Summary {
        finished,
        failed,
        left,
    } = runner::run(
        &task.experiment,
        &runs,
        grant,
        Task::PATIENCE,
        signals.flag(),
        &mut display,
    )?;
    log(&format_args!(
        "{finished} finished, {failed} failed, {left} left"
    ));
    match signals.received() {
        WARNING if left > 0 => {
            log(&"the slot is over; asking for another");
            task.requeue(
                || signals.received() != WARNING,
                |error| log(&format_args!("{error}; trying again")),
            )?;
            Ok(Status::Success)
        }
        Some(signal) if left > 0 => Ok(Status::Signal(signal)),
        _ if failed + left > 0 => Ok(Status::Fault),
        _ => Ok(Status::Success),
    }
}
