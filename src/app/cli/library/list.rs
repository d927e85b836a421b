//! `sokodeep library list`: a line for each stored level.

use std::io::{self, BufWriter, Write};

use super::find::Record;
use super::lookup::warn_of;
use crate::app::cli::exit::{Failure, Status};
use crate::app::cli::input::PerLevel;
use crate::app::cli::text::{self, counted, printable};
use crate::app::library::{Known, Library};
use crate::format::Entry;
use crate::job::Selection;

#[derive(clap::Args)]
#[command(mut_arg("level", |arg| arg.help("Only these positions in the library, as in 3,7-9")))]
pub struct Args {
    #[command(flatten)]
    each: PerLevel,
}

const HEADING: &str = "level  status      pushes   moves  bound  proved by      solutions  title";

pub fn run(library: &Library, Args { each: args }: &Args) -> Result<Status, Failure> {
    let (name, count) = (library.path().display().to_string(), library.count()?);
    check(args.only.selection(), count)?;
    let mut out = BufWriter::new(io::stdout().lock());
    if !args.json && count > 0 {
        writeln!(out, "{HEADING}")?;
    }
    library.each(args.only.selection(), |entry, known| {
        warn_of(&known.doubts, &name, entry.number);
        if args.json {
            text::write_json(&mut out, &Record::of(entry, Some(&known)))?;
        } else {
            write_row(&mut out, entry, &known)?;
        }
        Ok::<_, Failure>(())
    })?;
    out.flush()?;
    if !args.json {
        let levels = counted(count, "level");
        text::note(format_args!("{name} has {levels}"));
    }
    Ok(Status::Success)
}

/// Refuses positions past the last of the library's `count` levels.
pub(super) fn check(selection: Option<&Selection>, count: usize) -> Result<(), Failure> {
    match selection.map(Selection::last) {
        Some(last) if last > count => Err(Failure::usage(format!(
            "there is no level {last}: the library has {}",
            counted(count, "level")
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
