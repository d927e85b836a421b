//! `sokodeep library list`: a line for each stored level.

use std::io::{self, BufWriter, Write};

use super::find::Record;
use crate::app::cli::exit::{Failure, Status};
use crate::app::cli::text;
use crate::app::cli::text::{counted, printable};
use crate::app::library::{Known, Library};
use crate::format::Entry;
use crate::job::Selection;

#[derive(clap::Args)]
pub struct Args {
    /// Only these positions in the library, as in 3,7-9
    #[arg(long, value_name = "LIST")]
    level: Option<Selection>,
    /// Print one JSON object for each level
    #[arg(long)]
    json: bool,
}

const HEADING: &str = "level  status      pushes   moves  bound  proved by      solutions  title";

pub fn run(library: &Library, args: &Args) -> Result<Status, Failure> {
    let (name, count) = (library.path().display().to_string(), library.count()?);
    check(args.level.as_ref(), count)?;
    let mut out = BufWriter::new(io::stdout().lock());
    if !args.json && count > 0 {
        writeln!(out, "{HEADING}").map_err(Failure::output)?;
    }
    library.each(args.level.as_ref(), |entry, known| {
        super::warn_of(&known.doubts, &name, entry.number);
        if args.json {
            text::write_json(&mut out, &Record::of(entry, Some(&known)))
        } else {
            write_row(&mut out, entry, &known).map_err(Failure::output)
        }
    })?;
    out.flush().map_err(Failure::output)?;
    if !args.json {
        let levels = counted(count as u64, "level", "levels");
        text::note(format_args!("{name} has {levels}"));
    }
    Ok(Status::Success)
}

/// Refuses positions past the last of the library's `count` levels.
pub(super) fn check(selection: Option<&Selection>, count: usize) -> Result<(), Failure> {
    match selection.map(Selection::last) {
        Some(last) if last > count => Err(Failure::usage(format!(
            "there is no level {last}: the library has {}",
            counted(count as u64, "level", "levels")
        ))),
        _ => Ok(()),
    }
}

fn write_row(out: &mut impl Write, entry: &Entry, known: &Known) -> io::Result<()> {
    let cell = |count: Option<u64>| count.map_or("-".into(), |count| count.to_string());
    let (best, proof) = (known.solutions.first(), known.proof.as_ref());
    let row = format!(
        "{:>5}  {:<10}  {:>6}  {:>6}  {:>5}  {:<13}  {:>9}  {}",
        entry.number,
        known.standing().name(),
        cell(best.map(|best| best.metrics().pushes)),
        cell(best.map(|best| best.metrics().moves)),
        cell(proof.and_then(|proof| proof.bound.pushes())),
        proof.map_or("-".into(), |proof| proof.builds.to_string()),
        known.solutions.len(),
        entry.title,
    );
    writeln!(out, "{}", printable(row.trim_end()))
}
