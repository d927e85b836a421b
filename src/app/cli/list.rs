//! `sokodeep list`: a line for each level of a file.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use super::exit::{Failure, Status};
use super::text::{self, printable};
use super::{input, library};
use crate::app::library::{Library, Standing};
use crate::format::Entry;
use crate::level::Level;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    levels: input::Levels,
    #[command(flatten)]
    each: input::PerLevel,
    /// Mark what the library has solved
    #[arg(long)]
    library: bool,
}

#[derive(Serialize)]
struct Record<'a> {
    level: usize,
    title: &'a str,
    width: Option<usize>,
    height: Option<usize>,
    boxes: Option<usize>,
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    library: Mark,
}

/// With `--library`, how a level stands there, unless it is invalid.
type Mark = Option<Option<&'static str>>;

impl<'a> Record<'a> {
    fn of(entry: &'a Entry, library: Mark) -> Self {
        let level = entry.valid();
        Self {
            level: entry.number,
            title: &entry.title,
            width: level.map(Level::width),
            height: level.map(Level::height),
            boxes: level.map(|level| level.boxes().len()),
            error: entry.error(),
            library,
        }
    }
}

pub fn run(args: &Args) -> Result<Status, Failure> {
    let source = args.levels.open()?;
    source.check(args.each.only.selection())?;
    let library = args.library.then(Library::open).transpose()?;
    let mut out = BufWriter::new(io::stdout().lock());
    let mut status = Status::Success;
    for (index, entry) in source.entries(args.each.only.selection()).enumerate() {
        let entry = entry?;
        let look_up = |library| library::look_up(library, &source.name, &entry);
        let known = library.as_ref().map(look_up).transpose()?;
        let mark = known.map(|known| known.map(|known| known.standing().name()));
        if args.each.json {
            text::write_json(&mut out, &Record::of(&entry, mark))?;
        } else {
            write_row(&mut out, &entry, mark, index == 0)?;
        }
        if entry.level.is_err() || !entry.warnings.is_empty() {
            // On a terminal, a message then follows the row that it is about.
            out.flush()?;
            status = status.max(input::print_remarks(&source.name, &entry));
        }
    }
    out.flush()?;
    Ok(status)
}

fn write_row(out: &mut impl Write, entry: &Entry, mark: Mark, is_first: bool) -> io::Result<()> {
    let column = |word: &str| mark.map_or_else(String::new, |_| format!("{word:<12}"));
    if is_first {
        writeln!(out, "level       size  boxes  {}title", column("library"))?;
    }
    let level = entry.valid();
    let size = level.map_or("invalid".into(), |it| {
        format!("{} x {}", it.width(), it.height())
    });
    let boxes = level.map_or("-".into(), |level| level.boxes().len().to_string());
    let (number, title) = (entry.number, printable(&entry.title));
    let unsolved = Standing::Unsolved.name();
    let standing = mark.flatten().filter(|&word| word != unsolved);
    let mark = column(standing.unwrap_or("-"));
    let row = format!("{number:>5}  {size:>9}  {boxes:>5}  {mark}{title}");
    writeln!(out, "{}", row.trim_end())
}
