//! `sokodeep optimize`: improves solutions that the user brings.

mod gains;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;

use gains::{Gains, Kept};

use super::brought::{Brought, Candidate};
use super::clipboard::Copier;
use super::exit::{Failure, Status};
use super::metrics::in_words;
use super::settings::Settings;
use super::signals::Signals;
use super::solve::result::Line;
use super::{input, streams, text};
use crate::config::Config;
use crate::format::Entry;
use crate::job::{Source, export};
use crate::level::{Metrics, Solution};
use crate::solver::{Limit, improve, machine};

const SETTINGS: &[&str] = &[
    "objective",
    "optimize-moves",
    "choose-best",
    "best-by",
    "start-with-end-position",
    "box-order",
    "goal-order",
    "time-limit",
    "total-time",
    "checkpoint-every",
    "memory",
    "disk",
    "scratch",
    "threads",
    "priority",
];

#[derive(clap::Args)]
#[command(mut_args = Settings::only(SETTINGS))]
pub struct Args {
    #[command(flatten)]
    levels: input::Levels,
    #[command(flatten)]
    brought: Brought,
    /// Print one JSON object for each level
    #[arg(long)]
    json: bool,
    /// Write the levels, with the improved solutions added, to this SOK file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Put the best solution on the clipboard
    #[arg(long)]
    copy: bool,
    #[command(flatten)]
    settings: Settings,
}

/// One level's solutions, each with what became of it.
struct Improved {
    results: Vec<(Candidate, Option<Solution>)>,
    stop: Option<Limit>,
    time: Duration,
}

#[derive(Serialize)]
struct LevelLine<'a> {
    #[serde(flatten)]
    best: Line<'a>,
    /// Of the solution that the best one came from.
    before: Option<Metrics>,
    solutions: Vec<SolutionPart<'a>>,
}

#[derive(Serialize)]
struct SolutionPart<'a> {
    title: Option<&'a String>,
    before: Option<Metrics>,
    after: Option<Metrics>,
    solution: Option<String>,
    error: Option<&'a String>,
}

pub fn run(args: &Args) -> Result<Status, Failure> {
    let config = args.settings.heed(SETTINGS)?;
    args.output.as_deref().map_or(Ok(()), export::check)?;
    let mut copier = args.copy.then(Copier::new).transpose()?;
    let as_read = args.brought.open(&args.levels)?;
    as_read.check_memory(args.brought.only.selection(), &config)?;
    input::keep_original(args.output.as_deref(), &as_read)?;
    let source = as_read.clone().numbered_by(&config);
    let signals = streams::start()?;
    machine::return_freed_memory();
    let (mut status, started, gains) = (Status::Success, Instant::now(), Gains::default());
    let visit = |entry: &Entry, candidates| {
        let gained = |index, solution| {
            if args.output.is_some() {
                gains.note(entry.number, index, solution);
            }
        };
        let improved = improve(entry, candidates, &config, started, &signals, &gained);
        for (candidate, _) in &improved.results {
            if let Err(why) = &candidate.solution {
                text::error(why);
                status = status.max(Status::Invalid);
            }
        }
        status = status.max(improved.stop.map_or(Status::Success, |_| Status::Limit));
        for (index, (_, after)) in improved.pairs().enumerate() {
            gained(index, after.clone());
        }
        if let Some(copier) = &mut copier {
            copier.add(entry, improved.best(&config).map(|(_, after)| after));
        }
        let mut out = Vec::new();
        if args.json {
            text::write_json(&mut out, &improved.line(entry, &config))?;
        } else {
            improved.write_for_person(&mut out, entry)?;
        }
        streams::print(&out);
        Ok(())
    };
    let work = || args.brought.each(&source, Some(&config), visit);
    let save = |path, kept: &Kept| write_output(path, &as_read, args, &config, kept);
    let gap = config.checkpoint_every / 2;
    let worked = match args.output.as_deref().filter(|it| !export::is_stream(it)) {
        Some(path) => gains.saved_during(gap, |kept| save(path, kept), work),
        None => work(),
    };
    status = status.max(copier.map_or(Status::Success, Copier::finish));
    if let (Some(path), Some(kept)) = (args.output.as_deref(), gains.into_kept()) {
        streams::write_in_turn(path, &signals, || save(path, &kept))?;
    }
    worked?;
    Ok(signals.status_or(status))
}

fn improve(
    entry: &Entry,
    candidates: Vec<Candidate>,
    config: &Config,
    run_started: Instant,
    signals: &Signals,
    gained: &dyn Fn(usize, Solution),
) -> Improved {
    let started = Instant::now();
    let valid = Vec::from_iter(candidates.iter().flat_map(|it| &it.solution));
    let (improved, stop) = match &entry.level {
        Ok(level) => improve::improve(level, &valid, config, run_started, signals.flag(), gained),
        Err(_) => (Vec::new(), None),
    };
    let mut improved = improved.into_iter();
    let results = candidates.into_iter().map(|candidate| {
        let after = candidate.solution.is_ok().then(|| improved.next());
        (candidate, after.flatten())
    });
    Improved {
        results: results.collect(),
        stop,
        time: started.elapsed(),
    }
}

impl Improved {
    /// Each valid solution, before and after.
    fn pairs(&self) -> impl Iterator<Item = (&Solution, &Solution)> {
        let results = self.results.iter();
        results.filter_map(|(before, after)| before.solution.as_ref().ok().zip(after.as_ref()))
    }

    fn best(&self, config: &Config) -> Option<(&Solution, &Solution)> {
        self.pairs().min_by_key(|(_, after)| config.rank_of(after))
    }

    fn line<'a>(&'a self, entry: &'a Entry, config: &Config) -> LevelLine<'a> {
        let solutions = self.results.iter().map(|(candidate, after)| SolutionPart {
            title: candidate.title.as_ref(),
            before: candidate.solution.as_ref().ok().map(Solution::metrics),
            after: after.as_ref().map(Solution::metrics),
            solution: after.as_ref().map(Solution::lurd),
            error: candidate.solution.as_ref().err(),
        });
        let solutions: Vec<_> = solutions.collect();
        let (before, after) = self.best(config).unzip();
        let error = solutions.iter().find_map(|part| part.error.cloned());
        LevelLine {
            best: Line::unproved(
                entry,
                after.ok_or(error),
                self.stop,
                self.time,
                config.objective,
            ),
            before: before.map(Solution::metrics),
            solutions,
        }
    }

    fn write_for_person(&self, out: &mut impl Write, entry: &Entry) -> io::Result<()> {
        for (candidate, after) in &self.results {
            let (Ok(before), Some(after)) = (&candidate.solution, after) else {
                continue;
            };
            write!(out, "{}", text::level_name(entry.number, &entry.title))?;
            if let Some(title) = &candidate.title {
                write!(out, ", {}", text::printable(title))?;
            }
            if let Some(limit) = self.stop {
                write!(out, ": stopped by {}", text::limit_name(limit))?;
            }
            writeln!(out, "\n  before: {}", in_words(before))?;
            writeln!(out, "  after:  {}\n{}", in_words(after), after.lurd())?;
        }
        Ok(())
    }
}

fn write_output(
    path: &Path,
    source: &Source,
    args: &Args,
    config: &Config,
    kept: &Kept,
) -> Result<(), Failure> {
    let worked_on = args.brought.only.selection();
    let selection = worked_on.filter(|_| !args.levels.are_in(path));
    Ok(export::write_whole(path, |out| {
        export::write_header(out, path, source)?;
        source.entries(selection).try_for_each(|entry| {
            let mut entry = entry?;
            // A level that is only carried over keeps its own numbers.
            if worked_on.is_none_or(|level| level.contains(entry.number)) {
                entry.renumber(&source.name, &config.orders());
            }
            export::write_with_solutions(out, path, &entry, &kept.of(entry.number))
        })
    })?)
}
