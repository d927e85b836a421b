//! `sokodeep verify`: replays given or stored solutions, and prints a line for each.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::exit::{Failure, Status};
use super::input::{self, Entries};
use super::text::{self, counted, printable};
use crate::format::{Entry, StoredSolution, moves_in_file, parse_lurd};
use crate::job::Selection;
use crate::level::{Level, Metrics, ReplayError};

#[derive(clap::Args)]
pub struct Args {
    /// An XSB or SOK file, or - for standard input
    file: PathBuf,
    /// Only these positions in the file, as in 3,7-9
    #[arg(long, value_name = "LIST")]
    level: Option<Selection>,
    /// Check these moves, or a file of them, and not the solutions stored with the level
    #[arg(long, value_name = "LURD|FILE")]
    solution: Option<OsString>,
    /// Print one JSON object for each solution
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Record<'a> {
    level: usize,
    title: &'a str,
    /// The title of a stored solution.
    solution_title: Option<&'a str>,
    valid: bool,
    moves: Option<u64>,
    pushes: Option<u64>,
    box_lines: Option<u64>,
    box_changes: Option<u64>,
    pushing_sessions: Option<u64>,
    player_lines: Option<u64>,
    error: Option<&'a str>,
}

/// The metrics of a solution, or why it is none.
type Verdict = Result<Metrics, String>;

pub fn run(args: &Args) -> Result<Status, Failure> {
    let entries = Entries::open(&args.file, args.level.as_ref())?;
    let mut report = Report {
        file_name: entries.name().to_owned(),
        json: args.json,
        lines: 0,
        status: Status::Success,
    };
    match args.solution.as_ref().map(Path::new) {
        Some(solution) => {
            if input::is_standard_input(solution) && input::is_standard_input(&args.file) {
                let message = "the level and the solution cannot both come from standard input";
                return Err(Failure::usage(message));
            }
            let bytes = input::read_moves_argument(solution)?;
            let moves = moves_in_file(&solution.display().to_string(), bytes)?;
            verify_given(entries, &moves, args.level.is_some(), &mut report)?;
        }
        None => verify_stored(entries, args.level.is_some(), &mut report)?,
    }
    Ok(report.status)
}

fn verify_given(
    mut entries: Entries,
    moves: &str,
    selected: bool,
    report: &mut Report,
) -> Result<(), Failure> {
    while let Some(entry) = entries.next().transpose()? {
        if !selected && entries.next().transpose()?.is_some() {
            let name = entries.name();
            return Err(Failure::usage(format!(
                "{name} has several levels: say with --level which one the solution is for"
            )));
        }
        input::print_warnings(&report.file_name, &entry);
        let verdict = match &entry.level {
            Ok(level) => replay(level, moves),
            Err(invalid) => Err(invalid.to_string()),
        };
        report.add(&entry, None, &verdict)?;
    }
    Ok(())
}

fn verify_stored(entries: Entries, selected: bool, report: &mut Report) -> Result<(), Failure> {
    let mut without_solution = 0;
    for entry in entries {
        let entry = entry?;
        input::print_warnings(&report.file_name, &entry);
        let lines_before = report.lines;
        match &entry.level {
            Ok(level) => verify_entry(&entry, level, report)?,
            Err(invalid) => report.add(&entry, None, &Err(invalid.to_string()))?,
        }
        without_solution += u64::from(report.lines == lines_before);
    }
    let name = &report.file_name;
    if report.lines == 0 {
        return Err(Failure::usage(format!(
            "{name}: no stored solution to verify; give one with --solution"
        )));
    }
    if without_solution > 0 {
        let levels = counted(without_solution, "level has", "levels have");
        let message = format!("{name}: {levels} no stored solution");
        // A level that was asked for by number has not got what was asked.
        if selected {
            return Err(Failure::usage(message));
        }
        text::warning(message);
    }
    Ok(())
}

fn verify_entry(entry: &Entry, level: &Level, report: &mut Report) -> Result<(), Failure> {
    for stored in &entry.solutions {
        let place = format!(
            "{}: level {}, line {}",
            report.file_name, entry.number, stored.line
        );
        if stored.is_reverse() {
            text::warning(format_args!("{place}: a reverse game is not checked"));
        } else if is_unfinished_game(level, stored) {
            text::warning(format_args!("{place}: a saved game, not a solution"));
        } else {
            let verdict = replay(level, &stored.moves).map_err(|why| format!("{place}: {why}"));
            report.add(entry, Some(&stored.title), &verdict)?;
        }
    }
    Ok(())
}

/// Whether legal moves stop short under a title that does not claim a solution.
fn is_unfinished_game(level: &Level, stored: &StoredSolution) -> bool {
    let title = stored.title.to_lowercase();
    let stops_short = |steps| matches!(level.replay(steps), Err(ReplayError::Unsolved(_)));
    ["snapshot", "savegame", "saved game"]
        .iter()
        .any(|word| title.contains(word))
        && stored.directions().is_ok_and(stops_short)
}

fn replay(level: &Level, moves: &str) -> Verdict {
    let directions = parse_lurd(moves).map_err(|error| error.to_string())?;
    let solution = level
        .replay(directions)
        .map_err(|error| error.to_string())?;
    Ok(solution.metrics())
}

struct Report {
    file_name: String,
    json: bool,
    lines: usize,
    status: Status,
}

impl Report {
    fn add(
        &mut self,
        entry: &Entry,
        title: Option<&str>,
        verdict: &Verdict,
    ) -> Result<(), Failure> {
        self.lines += 1;
        if verdict.is_err() {
            self.status = Status::Invalid;
        }
        let mut out = io::stdout().lock();
        if self.json {
            return text::write_json(&mut out, &record(entry, title, verdict));
        }
        let which = title.map(|title| format!(", {title}")).unwrap_or_default();
        let line = format!("level {}{which}: {}", entry.number, describe(verdict));
        writeln!(out, "{}", printable(&line)).map_err(Failure::output)
    }
}

fn record<'a>(
    entry: &'a Entry,
    solution_title: Option<&'a str>,
    verdict: &'a Verdict,
) -> Record<'a> {
    let metrics = verdict.as_ref().ok();
    Record {
        level: entry.number,
        title: &entry.title,
        solution_title,
        valid: verdict.is_ok(),
        moves: metrics.map(|m| m.moves),
        pushes: metrics.map(|m| m.pushes),
        box_lines: metrics.map(|m| m.box_lines),
        box_changes: metrics.map(|m| m.box_changes),
        pushing_sessions: metrics.map(|m| m.pushing_sessions),
        player_lines: metrics.map(|m| m.player_lines),
        error: verdict.as_ref().err().map(String::as_str),
    }
}

fn describe(verdict: &Verdict) -> String {
    match verdict {
        Err(why) => format!("invalid: {why}"),
        Ok(metrics) => {
            let counts = [
                counted(metrics.moves, "move", "moves"),
                counted(metrics.pushes, "push", "pushes"),
                counted(metrics.box_lines, "box line", "box lines"),
                counted(metrics.box_changes, "box change", "box changes"),
                counted(
                    metrics.pushing_sessions,
                    "pushing session",
                    "pushing sessions",
                ),
                counted(metrics.player_lines, "player line", "player lines"),
            ];
            format!("valid: {}", counts.join(", "))
        }
    }
}
