//! One level's result, as JSON and for a person.

use std::io::{self, Write};

use serde::Serialize;

use crate::cli::exit::Status;
use crate::cli::text::{self, counted};
use crate::format::Entry;
use crate::job::{Answer, Limit, Outcome};
use crate::level::{Metrics, Solution};

#[derive(Serialize)]
pub struct Line<'a> {
    level: usize,
    title: &'a str,
    pub status: &'static str,
    solution: Option<String>,
    pushes: Option<u64>,
    moves: Option<u64>,
    box_lines: Option<u64>,
    box_changes: Option<u64>,
    pushing_sessions: Option<u64>,
    player_lines: Option<u64>,
    lower_bound: u64,
    pub stop: Option<Limit>,
    error: Option<String>,
    seconds: f64,
    expanded: u64,
    stored: u64,
    table_bytes: u64,
}

/// The word for a result, and its exit status. Without an answer, the level is invalid.
pub fn classify(answer: Option<&Answer>) -> (&'static str, Status) {
    match answer.map(|answer| &answer.outcome) {
        Some(Outcome::Optimal(_)) => ("optimal", Status::Success),
        Some(Outcome::Unsolvable) => ("unsolvable", Status::Unsolvable),
        Some(Outcome::Stopped(_)) => ("stopped", Status::Limit),
        None => ("invalid", Status::Invalid),
    }
}

impl<'a> Line<'a> {
    pub fn new(entry: &'a Entry, answer: Option<&Answer>) -> Self {
        let solution = answer.and_then(|answer| answer.outcome.solution());
        let metric = |pick: fn(Metrics) -> u64| solution.map(Solution::metrics).map(pick);
        let count = |pick: fn(&Answer) -> u64| answer.map_or(0, pick);
        Self {
            level: entry.number,
            title: &entry.title,
            status: classify(answer).0,
            solution: solution.map(Solution::lurd),
            pushes: metric(|metrics| metrics.pushes),
            moves: metric(|metrics| metrics.moves),
            box_lines: metric(|metrics| metrics.box_lines),
            box_changes: metric(|metrics| metrics.box_changes),
            pushing_sessions: metric(|metrics| metrics.pushing_sessions),
            player_lines: metric(|metrics| metrics.player_lines),
            lower_bound: count(|answer| answer.lower_bound),
            stop: answer.and_then(|answer| answer.outcome.limit()),
            error: entry.level.as_ref().err().map(ToString::to_string),
            seconds: answer.map_or(0.0, |answer| answer.time.as_micros() as f64 / 1e6),
            expanded: count(|answer| answer.expanded),
            stored: count(|answer| answer.stored),
            table_bytes: count(|answer| answer.table_bytes),
        }
    }
}

pub fn write_for_person(out: &mut impl Write, entry: &Entry, answer: &Answer) -> io::Result<()> {
    let name = text::level_name(entry.number, &entry.title);
    let time = text::duration(answer.time.as_secs_f64());
    let bound = counted(answer.lower_bound, "push", "pushes");
    match &answer.outcome {
        Outcome::Optimal(solution) if solution.metrics().moves == 0 => {
            writeln!(out, "{name}: optimal, 0 pushes: it starts solved")
        }
        Outcome::Optimal(solution) => {
            writeln!(
                out,
                "{name}: optimal, {}, in {time}\n{}",
                size(solution),
                solution.lurd()
            )
        }
        Outcome::Unsolvable => writeln!(out, "{name}: unsolvable, proved in {time}"),
        Outcome::Stopped(limit) => {
            writeln!(
                out,
                "{name}: stopped by {} after {time}; it needs at least {bound}",
                text::limit_name(*limit)
            )
        }
    }
}

pub fn size(solution: &Solution) -> String {
    let Metrics { pushes, moves, .. } = solution.metrics();
    format!(
        "{}, {}",
        counted(pushes, "push", "pushes"),
        counted(moves, "move", "moves")
    )
}
