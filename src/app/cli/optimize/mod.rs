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
use super::{streams, text};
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
    let as_read = args.brought.open()?;
    as_read.check_memory(args.brought.level.as_ref(), &config)?;
    super::input::keep_original(args.output.as_deref(), &as_read)?;
    let source = as_read.clone().numbered_by(&config);
    let signals = Signals::install()?;
    machine::return_freed_memory();
    streams::start(&signals);
    let (mut status, started, gains) = (Status::Success, Instant::now(), Gains::default());
    let visit = |entry: &Entry, candidates| {
        let gained = |index, solution| {
            if args.output.is_some() {
                gains.note(entry.number, index, solution);
            }
        };
        let improved = improve(entry, candidates, &config, started, &signals, &gained);
        for why in improved
            .results
            .iter()
            .filter_map(|(candidate, _)| candidate.solution.as_ref().err())
        {
            text::error(why);
            status = status.max(Status::Invalid);
        }
        status = status.max(improved.stop.map_or(Status::Success, |_| Status::Limit));
        let results = improved
            .results
            .iter()
            .filter_map(|(_, after)| after.clone());
        results
            .enumerate()
            .for_each(|(index, after)| gained(index, after));
        if let Some(copier) = &mut copier {
            let results = improved
                .results
                .iter()
                .filter_map(|(_, after)| after.as_ref());
            copier.add(entry, results.min_by_key(|after| config.rank_of(after)));
        }
        let mut out = Vec::new();
        if args.json {
            text::write_json(&mut out, &improved.line(entry, &config))?;
        } else {
            improved
                .write_for_person(&mut out, entry)
                .map_err(Failure::output)?;
        }
        streams::print(&out);
        Ok(())
    };
    let has_room = |moves| machine::check_room_for_moves(moves, &config);
    let work = || args.brought.each(&source, has_room, visit);
    let save = |path, kept: &Kept| write_output(path, &as_read, &args.brought, &config, kept);
    let worked = match args
        .output
        .as_deref()
        .filter(|path| !export::is_stream(path))
    {
        Some(path) => {
            gains.saved_during(config.checkpoint_every / 2, |kept| save(path, kept), work)
        }
        None => work(),
    };
    status = status.max(copier.map_or(Status::Success, Copier::finish));
    if let (Some(path), Some(kept)) = (args.output.as_deref(), gains.into_kept()) {
        streams::write_in_turn(path, &signals, || save(path, &kept))?;
    }
    worked?;
    Ok(signals.received().map_or(status, Status::Signal))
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
    let valid = candidates
        .iter()
        .filter_map(|candidate| candidate.solution.as_ref().ok());
    let (improved, stop) = match &entry.level {
        Ok(level) => improve::improve(
            level,
            &valid.collect::<Vec<_>>(),
            config,
            run_started,
            signals.flag(),
            gained,
        ),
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
    fn line<'a>(&'a self, entry: &'a Entry, config: &Config) -> LevelLine<'a> {
        let solutions = self.results.iter().map(|(candidate, after)| SolutionPart {
            title: candidate.title.as_ref(),
            before: candidate.solution.as_ref().ok().map(Solution::metrics),
            after: after.as_ref().map(Solution::metrics),
            solution: after.as_ref().map(Solution::lurd),
            error: candidate.solution.as_ref().err(),
        });
        let solutions: Vec<_> = solutions.collect();
        let valid = self
            .results
            .iter()
            .zip(&solutions)
            .filter_map(|((_, after), part)| Some((after.as_ref()?, part.before)));
        let best = valid.min_by_key(|(after, _)| config.rank_of(after));
        let error = solutions.iter().find_map(|part| part.error.cloned());
        LevelLine {
            best: Line::unproved(
                entry,
                best.map(|(after, _)| after).ok_or(error),
                self.stop,
                self.time,
            ),
            before: best.and_then(|(_, before)| before),
            solutions,
        }
    }

    fn write_for_person(&self, out: &mut impl Write, entry: &Entry) -> io::Result<()> {
        for (candidate, after) in &self.results {
            let (Ok(before), Some(after)) = (&candidate.solution, after) else {
                continue;
            };
            let which = candidate
                .title
                .iter()
                .map(|title| format!(", {}", text::printable(title)));
            let stop = self
                .stop
                .iter()
                .map(|&limit| format!(": stopped by {}", text::limit_name(limit)));
            writeln!(
                out,
                "{}{}",
                text::level_name(entry.number, &entry.title),
                which.chain(stop).collect::<String>()
            )?;
            writeln!(
                out,
                "  before: {}\n  after:  {}\n{}",
                in_words(before),
                in_words(after),
                after.lurd()
            )?;
        }
        Ok(())
    }
}

fn write_output(
    path: &Path,
    source: &Source,
    brought: &Brought,
    config: &Config,
    kept: &Kept,
) -> Result<(), Failure> {
    let selection = brought
        .level
        .as_ref()
        .filter(|_| !brought.levels.are_in(path));
    Ok(export::write_whole(path, |out| {
        export::write_header(out, path, source)?;
        source.entries(selection).try_for_each(|entry| {
            let mut entry = entry?;
            // A level that is only carried over keeps its own numbers.
            if brought
                .level
                .as_ref()
                .is_none_or(|level| level.contains(entry.number))
            {
                entry.renumber(&source.name, &config.orders());
            }
            export::write_with_solutions(out, path, &entry, &kept.of(entry.number))
        })
    })?)
}
