//! `sokodeep library add`: a line for each solution, written once it is committed.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;

use crate::app::cli::brought::{Brought, Candidate};
use crate::app::cli::exit::{Failure, Status};
use crate::app::cli::input::{Levels, Reading};
use crate::app::cli::metrics::MetricFields;
use crate::app::cli::settings::Settings;
use crate::app::cli::solve::result::size;
use crate::app::cli::text;
use crate::app::cli::text::{counted, printable};
use crate::app::library::{Added, Library};
use crate::config::Config;
use crate::format::Entry;
use crate::job::Selection;

#[derive(clap::Args)]
#[command(mut_args = Settings::only(super::SETTINGS))]
pub struct Args {
    /// Files of levels, or - for standard input
    #[arg(required_unless_present = "clipboard", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Read the levels from the clipboard, in place of FILE
    #[arg(long, conflicts_with_all = ["files", "encoding"])]
    clipboard: bool,
    #[command(flatten)]
    reading: Reading,
    /// Only these positions in each file, as in 3,7-9
    #[arg(long, value_name = "LIST")]
    level: Option<Selection>,
    /// Take these moves, or a file of them, and not the solutions stored with the level
    #[arg(long, value_name = "LURD|FILE")]
    solution: Option<OsString>,
    /// Print one JSON object for each solution
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Serialize)]
struct Record<'a> {
    file: &'a str,
    level: usize,
    title: &'a str,
    solution_title: Option<&'a str>,
    status: &'static str,
    #[serde(flatten)]
    metrics: MetricFields,
    error: Option<&'a String>,
}

struct Import<'a> {
    library: &'a Library,
    args: &'a Args,
    /// Solutions by what became of them.
    tally: BTreeMap<&'static str, u64>,
    status: Status,
}

pub fn run(library: &Library, args: &Args) -> Result<Status, Failure> {
    if args.solution.is_some() && args.files.len() > 1 {
        return Err(Failure::usage("--solution is for one level of one file"));
    }
    let config = args.settings.heed(super::SETTINGS)?;
    let mut import = Import {
        library,
        args,
        tally: BTreeMap::new(),
        status: Status::Success,
    };
    let files = args.files.iter().map(|file| Some(file.as_path()));
    for file in files.chain(args.clipboard.then_some(None)) {
        import.file(Levels::new(file, args.reading), &config)?;
    }
    let total: u64 = import.tally.values().sum();
    if total > 1 && !args.json {
        let counts = import.tally.iter();
        let counts: Vec<_> = counts.map(|(word, n)| format!("{n} {word}")).collect();
        let total = counted(total, "solution", "solutions");
        super::print(format!("\n{total}: {}", counts.join(", ")))?;
    }
    Ok(import.status)
}

impl Import<'_> {
    /// A bad file stops no other. A fault of the library or of the output does.
    fn file(&mut self, levels: Levels, config: &Config) -> Result<(), Failure> {
        let brought = Brought {
            levels,
            level: self.args.level.clone(),
            solution: self.args.solution.clone(),
        };
        let mut is_fatal = false;
        let read = brought.open().and_then(|source| {
            let source = source.numbered_by(config);
            brought.each(
                &source,
                |_| Ok(()),
                |entry, candidates| {
                    let added = self.level(&source.name, entry, &candidates);
                    added.inspect_err(|_| is_fatal = true)
                },
            )
        });
        match read {
            Err(failure) if !is_fatal => self.status = self.status.max(failure.report()),
            read => read?,
        }
        Ok(())
    }

    fn level(
        &mut self,
        file: &str,
        entry: &Entry,
        candidates: &[Candidate],
    ) -> Result<(), Failure> {
        let page = entry
            .level
            .as_ref()
            .ok()
            .map(|level| self.library.page(level));
        for candidate in candidates {
            let added = match (&page, &candidate.solution) {
                (Some(page), Ok(solution)) => Some(page.add(&entry.title, solution)?),
                _ => None,
            };
            if added.is_none() {
                self.status = self.status.max(Status::Invalid);
            }
            let word = added.map_or("invalid", Added::name);
            *self.tally.entry(word).or_default() += 1;
            self.print(file, entry, candidate, word)?;
        }
        if let Some(page) = page {
            super::warn_of(&page.find()?.doubts, file, entry.number);
        }
        Ok(())
    }

    fn print(
        &self,
        file: &str,
        entry: &Entry,
        candidate: &Candidate,
        status: &'static str,
    ) -> Result<(), Failure> {
        let (mut out, Candidate { title, solution }) = (io::stdout().lock(), candidate);
        if self.args.json {
            let record = Record {
                file,
                level: entry.number,
                title: &entry.title,
                solution_title: title.as_deref(),
                status,
                metrics: MetricFields::of(solution.as_ref().ok()),
                error: solution.as_ref().err(),
            };
            return text::write_json(&mut out, &record);
        }
        let verdict = match solution {
            Ok(_) if status == Added::Trivial.name() => "trivial, so it is not stored".into(),
            Ok(solution) => format!("{status}, {}", size(solution)),
            Err(why) => format!("{status}: {why}"),
        };
        let line = format!("{file}: level {}: {verdict}", entry.number);
        writeln!(out, "{}", printable(&line)).map_err(Failure::output)
    }
}
