//! `sokodeep solve` and `sokodeep resume`.

mod display;
mod printer;
pub(super) mod result;

use std::path::{Path, PathBuf};

use printer::Printer;

use super::clipboard::Copier;
use super::exit::{Failure, Status};
use super::library::Consulting;
use super::settings::Settings;
use super::signals::Signals;
use super::{input, play, streams, text};
use crate::config::Config;
use crate::job::{Ending, Job, Selection, Stored, export, priority};
use crate::solver::{JobError, machine};

#[derive(clap::Args)]
pub struct SolveArgs {
    #[command(flatten)]
    levels: input::Levels,
    /// Keep the work in this folder; the same command then continues it
    #[arg(long, value_name = "DIR")]
    job: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub struct ResumeArgs {
    /// The job's folder
    dir: PathBuf,
    /// Drop what is damaged and compute it again
    #[arg(long)]
    repair: bool,
    #[command(flatten)]
    reading: input::Reading,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    /// Only these positions in the file, as in 3,7-9
    #[arg(long, value_name = "LIST")]
    level: Option<Selection>,
    /// Print one JSON object for each level
    #[arg(long)]
    json: bool,
    /// Write the levels and their solutions to this SOK file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Put the solution on the clipboard
    #[arg(long)]
    copy: bool,
    /// Start from these moves, or a file of them, and prove them optimal or beat them
    #[arg(long, value_name = "LURD|FILE")]
    initial_solution: Option<PathBuf>,
    /// Start from what the library knows, and store there what is learned
    #[arg(long)]
    library: bool,
    /// Afterwards, replay the solutions in the terminal
    #[arg(long)]
    watch: bool,
    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    settings: Settings,
}

pub fn solve(args: &SolveArgs) -> Result<Status, Failure> {
    let config = args.common.prepare(Config::default())?;
    let source = args.levels.open()?;
    let signals = Signals::install()?;
    streams::start(&signals);
    let job = Job::start(
        source,
        args.common.level.clone(),
        config,
        args.job.as_deref(),
    )?;
    run(job, &args.common, &signals, args.levels.file())
}

pub fn resume(args: &ResumeArgs) -> Result<Status, Failure> {
    // A mistake in the settings must show before a repair changes anything.
    args.common.prepare(Config::default())?;
    let signals = Signals::install()?;
    streams::start(&signals);
    let mut stored = Stored::open(&args.dir, args.repair)?;
    stored.read_in(args.reading.encoding);
    stored.repairs().iter().for_each(text::warning);
    let config = args
        .common
        .settings
        .apply(stored.config()?)
        .map_err(Failure::usage)?;
    let selection = args
        .common
        .level
        .clone()
        .map_or_else(|| stored.selection(), |level| Ok(Some(level)))?;
    let job = stored.resume(selection, config)?;
    let input = PathBuf::from(&job.source.name);
    run(job, &args.common, &signals, Some(&input))
}

impl Common {
    fn prepare(&self, base: Config) -> Result<Config, Failure> {
        let config = self.settings.apply(base).map_err(Failure::usage)?;
        self.output.as_deref().map_or(Ok(()), export::check)?;
        // Without the clipboard or the library that is asked for, no job is begun.
        self.copy.then(Copier::new).transpose()?;
        self.library.then(Consulting::open).transpose()?;
        self.watch.then(play::expect_terminal).transpose()?;
        Ok(config)
    }
}

fn run(
    mut job: Job,
    args: &Common,
    signals: &Signals,
    input: Option<&Path>,
) -> Result<Status, Failure> {
    if let Some(moves) = &args.initial_solution {
        job.start_from(&input::read_moves(moves)?)?;
    }
    input::keep_original(args.output.as_deref(), job.given())?;
    let library = args.library.then(Consulting::open).transpose()?;
    library.iter().for_each(|library| library.attach(&mut job));
    let job = &job;
    priority::apply(job.config.priority)
        .iter()
        .for_each(text::warning);
    machine::return_freed_memory();
    if job.config.choose_best && job.config.preference().is_none() {
        text::warning(
            "choose-best needs a layered search for the fewest pushes or moves, so it does nothing here",
        );
    }
    let copier = args.copy.then(Copier::new).transpose()?;
    let printer = Printer::new(job, args.json, args.quiet)
        .copying(copier)
        .consulting(library)
        .watching(args.watch);
    let export = || {
        args.output.as_deref().map_or(Ok(()), |path| {
            streams::write_in_turn(path, signals, || {
                job.export(
                    path,
                    input.is_some_and(|input| export::is_same_file(path, input)),
                )
            })
        })
    };
    let Ending {
        error,
        folder,
        is_behind,
    } = job.run(&printer, signals.flag(), export);

    let mut status = printer.finish();
    let is_unsaved =
        is_behind && (folder.is_some() || matches!(error, Some(JobError::DiskFull(_))));
    let is_damaged = matches!(error, Some(JobError::Damaged(_)));
    if let Some(error) = error {
        status = status.max(Failure::from(error).report());
    }
    if let Some(signal) = signals.received() {
        status = Status::Signal(signal);
    }
    if is_unsaved {
        text::warning(
            "the latest work could not be saved, so keep the solutions that were printed",
        );
    }
    if let Some(folder) = folder.filter(|_| {
        !is_damaged
            && (is_unsaved
                || printer.has_open_levels()
                || matches!(status, Status::Signal(_) | Status::Fault))
    }) {
        text::note(format_args!(
            "{}; to go on: sokodeep resume {}{}{}",
            if is_unsaved {
                "the last checkpoint stands"
            } else {
                "the work is kept"
            },
            text::shell_word(&folder),
            if args.library { " --library" } else { "" },
            printer.limit_advice()
        ));
    }
    match printer
        .take_watched()
        .filter(|_| signals.received().is_none())
    {
        Some(shelf) => {
            streams::catch_up();
            Ok(status.max(play::watch(shelf, signals)?))
        }
        None => Ok(status),
    }
}
