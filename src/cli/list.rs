//! `sokodeep list`: a line for each level of a file.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use super::exit::{Failure, Status};
use super::input;
use super::text::{self, printable};
use crate::format::Entry;
use crate::job::Selection;
use crate::level::Level;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    levels: input::Levels,
    /// Only these positions in the file, as in 3,7-9
    #[arg(long, value_name = "LIST")]
    level: Option<Selection>,
    /// Print one JSON object for each level
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Record<'a> {
    level: usize,
    title: &'a str,
    width: Option<usize>,
    height: Option<usize>,
    boxes: Option<usize>,
    error: Option<String>,
}

impl<'a> Record<'a> {
    fn of(entry: &'a Entry) -> Self {
        let level = entry.level.as_ref().ok();
        Self {
            level: entry.number,
            title: &entry.title,
            width: level.map(Level::width),
            height: level.map(Level::height),
            boxes: level.map(|level| level.boxes().len()),
            error: entry.level.as_ref().err().map(ToString::to_string),
        }
    }
}

pub fn run(args: &Args) -> Result<Status, Failure> {
    let source = args.levels.open()?;
    source.check(args.level.as_ref())?;
    let mut out = BufWriter::new(io::stdout().lock());
    let mut status = Status::Success;
    for (index, entry) in source.entries(args.level.as_ref()).enumerate() {
        let entry = entry?;
        if args.json {
            text::write_json(&mut out, &Record::of(&entry))?;
        } else {
            write_row(&mut out, &entry, index == 0).map_err(Failure::output)?;
        }
        if entry.level.is_err() || !entry.warnings.is_empty() {
            // On a terminal, a message then follows the row that it is about.
            out.flush().map_err(Failure::output)?;
            input::print_warnings(&source.name, &entry);
        }
        if let Err(invalid) = &entry.level {
            text::error(invalid);
            status = Status::Invalid;
        }
    }
    out.flush().map_err(Failure::output)?;
    Ok(status)
}

fn write_row(out: &mut impl Write, entry: &Entry, is_first: bool) -> io::Result<()> {
    if is_first {
        writeln!(out, "level       size  boxes  title")?;
    }
    let (size, boxes) = match &entry.level {
        Ok(level) => (
            format!("{} x {}", level.width(), level.height()),
            level.boxes().len().to_string(),
        ),
        Err(_) => ("invalid".to_owned(), "-".to_owned()),
    };
    let (number, title) = (entry.number, printable(&entry.title));
    let row = format!("{number:>5}  {size:>9}  {boxes:>5}  {title}");
    writeln!(out, "{}", row.trim_end())
}
