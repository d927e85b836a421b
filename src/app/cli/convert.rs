//! `sokodeep convert`: writes levels in another format, and says what that leaves out.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::exit::{Failure, Status};
use super::{input, text};
use crate::format::{Affected, Entry, Format, Loss, WriteError, Writer};
use crate::job::{Source, export};
use crate::solver::JobError;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    levels: input::Levels,
    /// The file to write, or - for standard output; its extension gives the format
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The format to write, whatever the extension [default without one: sok]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = ["xsb", "sok", "slc", "lab"])]
    to: Option<String>,
    #[command(flatten)]
    only: input::Only,
    /// Write each level's normal form, with its solutions carried over
    #[arg(long)]
    normalize: bool,
}

struct Conversion<'a> {
    args: &'a Args,
    source: Source,
    format: Format,
    status: Status,
    has_lost: bool,
}

pub fn run(args: &Args) -> Result<Status, Failure> {
    let mut conversion = Conversion {
        args,
        format: args.format()?,
        source: args.levels.open()?,
        status: Status::Success,
        has_lost: false,
    };
    conversion.check_input()?;
    if input::is_standard_input(&args.output) {
        let mut out = BufWriter::new(io::stdout().lock());
        conversion.write(&mut out, &Failure::from)?;
    } else {
        conversion.write_file()?;
    }
    Ok(conversion.status)
}

impl Args {
    fn format(&self) -> Result<Format, Failure> {
        let named = match &self.to {
            Some(name) => Format::named(name),
            None if self.output.extension().is_none() => Some(Format::Sok),
            None => Format::by_extension(&self.output),
        };
        named.ok_or_else(|| {
            Failure::usage(format_args!(
                "{}: the extension names no format; use .xsb, .sok, .slc or .lab, or give --to",
                self.output.display()
            ))
        })
    }
}

impl Conversion<'_> {
    /// Reads everything once, since what has gone into a pipe cannot be taken back.
    fn check_input(&self) -> Result<(), Failure> {
        let selection = self.args.only.selection();
        self.source.check(selection)?;
        let mut entries = self.source.entries(selection);
        let count = entries.try_fold(0, |count, entry| entry.map(|_| count + 1))?;
        if self.format == Format::Lab && count > 1 {
            return Err(Failure::usage(format_args!(
                "LAB cannot hold {count} levels, only one: say with --level which of {} to write",
                self.source.name
            )));
        }
        Ok(())
    }

    fn write_file(&mut self) -> Result<(), Failure> {
        let args = self.args;
        let output = &args.output;
        let name = output.display();
        let failed = |error| Failure::fault(format_args!("cannot write {name}: {error}"));
        Ok(export::write_whole(output, |out| {
            self.write(out, &failed)
                .map_err(|failure| match failure.status {
                    Status::Invalid => JobError::Usage(failure.message),
                    _ => JobError::Io(failure.message),
                })?;
            let is_lossy = self.has_lost || args.only.selection().is_some() || args.normalize;
            if is_lossy && args.levels.are_in(output) {
                return Err(JobError::Usage(format!(
                    "{name} is the input, and a part of it would be lost; name another file"
                )));
            }
            input::keep_original(Some(output), &self.source)
        })?)
    }

    fn write(
        &mut self,
        out: &mut dyn Write,
        failed: &dyn Fn(io::Error) -> Failure,
    ) -> Result<(), Failure> {
        let notes = self.source.file_notes()?;
        let mut writer = Writer::begin(out, self.format, &notes).map_err(failed)?;
        for entry in self.source.entries(self.args.only.selection()) {
            let mut entry = entry?;
            let status = input::print_remarks(&self.source.name, &entry);
            self.status = self.status.max(status);
            if self.args.normalize {
                self.normalize(&mut entry);
            }
            writer.add(&entry).map_err(|error| match error {
                WriteError::Io(error) => failed(error),
                error => Failure::usage(format_args!("{}: {error}", self.source.name)),
            })?;
        }
        for (loss, affected) in writer.end().map_err(failed)? {
            self.report(loss, affected);
        }
        out.flush().map_err(failed)
    }

    fn normalize(&mut self, entry: &mut Entry) {
        let Ok(level) = &entry.level else { return };
        let form = level.normal_form();
        let place = format!("{}: level {}", self.source.name, entry.number);
        let Some(normal) = form.level() else {
            return text::warning(format_args!(
                "{place} is trivial, so it has no normal form and is written as it is"
            ));
        };
        for stored in entry.redraw(normal, |level, solution| form.to_normal(level, solution)) {
            self.has_lost = true;
            text::warning(format_args!(
                "{place}, line {}: these moves give no solution of the normal form, and are left out",
                stored.line
            ));
        }
    }

    fn report(&mut self, loss: Loss, Affected { first, count }: Affected) {
        self.has_lost = true;
        let levels = match (first, count) {
            (None, _) => String::new(),
            (Some(first), 1) => format!(" (level {first})"),
            (Some(first), _) => format!(" (level {first} and {} more)", count - 1),
        };
        let (format, what) = (self.format, loss.in_words());
        text::warning(format_args!("{format} cannot hold {what}{levels}"));
    }
}
