//! A job's status for a person: a heading, a line for each level, and the sides of the open ones.

use std::io::{self, Write};
use std::path::Path;

use itertools::Itertools;

use crate::app::cli::metrics::size;
use crate::app::cli::solve::result;
use crate::app::cli::text::{self, bytes, grouped, printable};
use crate::board::Side;
use crate::config::Config;
use crate::job::folder::inspect::{Forecast, JobFacts, LevelView, RoundForecast, Stage};
use crate::search::Report;
use crate::solver::Answer;

/// The JSON has them all.
const LAYERS_SHOWN: usize = 6;

pub fn write_job(out: &mut impl Write, dir: &Path, job: &JobFacts) -> io::Result<()> {
    let state = match &job.holder {
        Some(holder) => format!("running as {holder}"),
        None => "not running".into(),
    };
    let heading = format!("{}: a job on {}, {state}", dir.display(), job.source);
    writeln!(out, "{}", printable(&heading))?;
    let of =
        |limit: Option<u64>| limit.map_or(String::new(), |limit| format!(" of {}", bytes(limit)));
    match (job.memory_bytes, job.memory_limit) {
        (Some(used), limit) => write!(out, "memory {}{}, ", bytes(used), of(limit))?,
        (None, Some(limit)) => write!(out, "memory limit {}, ", bytes(limit))?,
        (None, None) => {}
    }
    write!(out, "disk {}{}", bytes(job.disk_bytes), of(job.disk_limit))?;
    if let Some(age) = job.checkpoint_age {
        write!(out, ", last checkpoint {} ago", text::age(age))?;
    }
    writeln!(out, "\n")
}

/// The word under which a level is counted.
pub fn word(level: &LevelView) -> &'static str {
    match level.stage {
        Stage::Searching => "being searched",
        Stage::Unrecorded if level.answer.is_some() => "without a record",
        _ => result::classify(level.answer.as_ref()).0,
    }
}

/// A level that `is_alone` is shown in full, with its solution.
pub fn write_level(
    out: &mut impl Write,
    level: &LevelView,
    config: &Config,
    is_alone: bool,
) -> io::Result<()> {
    let name = text::level_name(level.entry.number, &level.entry.title);
    let Some(answer) = &level.answer else {
        let why = level.entry.error().unwrap_or_default();
        return writeln!(out, "{name}: invalid: {}", printable(&why));
    };
    if level.stage == Stage::Unrecorded {
        return writeln!(out, "{name}: no record yet");
    }
    let mut lines = Vec::new();
    if level.is_open() && level.stop.is_none() {
        write_unfinished(&mut lines, &name, answer, config, level.stage)?;
    } else {
        result::write_for_person(&mut lines, &level.entry, answer, config)?;
    }
    let lines = lines.split_inclusive(|&byte| byte == b'\n');
    lines
        .take(if is_alone { usize::MAX } else { 1 })
        .try_for_each(|line| out.write_all(line))?;

    if let Some(forecast) = &level.round {
        write_round(out, forecast)?;
    }
    if level.is_open() || is_alone {
        for side in Side::BOTH {
            write_side(out, &level.search, side, level.is_open())?;
        }
    }
    if level.is_open() && level.stage == Stage::Recorded {
        writeln!(
            out,
            "  its tables were not kept, so its search would start again"
        )?;
    }
    Ok(())
}

/// A level that no limit has stopped: it is being searched, or its process died.
fn write_unfinished(
    out: &mut impl Write,
    name: &str,
    answer: &Answer,
    config: &Config,
    stage: Stage,
) -> io::Result<()> {
    let state = match stage {
        Stage::Searching => "being searched, for",
        _ => "last saved after",
    };
    let time = text::duration(answer.time.as_secs_f64());
    let bound = result::bound(answer, config);
    write!(out, "{name}: {state} {time}; it needs at least {bound}")?;
    if let Some(best) = answer.outcome.solution() {
        write!(out, "; the best so far has {}\n{}", size(best), best.lurd())?;
    }
    writeln!(out)
}

fn write_round(out: &mut impl Write, forecast: &RoundForecast) -> io::Result<()> {
    let round = forecast.round;
    let bound = round.bound.map_or("without a bound".into(), |bound| {
        format!("at {bound} pushes")
    });
    write!(out, "  round {bound}: {} expanded", grouped(round.expanded))?;
    match round.expected.zip(forecast.seconds_left) {
        Some((expected, seconds)) => writeln!(
            out,
            " of about {}; about {} to go",
            grouped(expected),
            text::duration(seconds)
        ),
        None => writeln!(out, "; no forecast from the rounds before"),
    }
}

fn write_side(out: &mut impl Write, search: &Report, side: Side, is_open: bool) -> io::Result<()> {
    let report = &search.sides[side];
    if report.layers.is_empty() {
        return Ok(());
    }
    let is_growing = is_open && search.growing == Some(side);
    let mark = if is_growing { '>' } else { ' ' };
    writeln!(
        out,
        "{mark} {:<8}  depth {}, {} states, {}, {} expanded a second",
        side.name(),
        report.depth(),
        grouped(report.states()),
        bytes(report.bytes()),
        grouped(report.rate() as u64)
    )?;
    let hidden = report.layers.len().saturating_sub(LAYERS_SHOWN);
    let shown = report.layers[hidden..].iter();
    let sizes = shown.map(|layer| grouped(layer.states)).join("  ");
    writeln!(out, "{:12}layers from depth {hidden}: {sizes}", "")?;
    match Forecast::of(search, side).filter(|_| is_open) {
        Some(next) => writeln!(
            out,
            "{:12}next layer: about {} states, {}, in {}",
            "",
            grouped(next.states),
            bytes(next.bytes),
            text::duration(next.seconds)
        ),
        None => Ok(()),
    }
}
