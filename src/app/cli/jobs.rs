//! `sokodeep jobs`: the folders that runs without `--job` have left in the user's cache folder.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use serde::Serialize;

use super::exit::{Failure, Status};
use super::text::{self, printable};
use crate::job::folder::cache::{self, Kept, Kind};
use crate::solver::{JobError, machine};

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Args {
    /// Remove these jobs, each given by its name in the list or by its folder
    #[arg(long, value_name = "NAME|DIR", num_args = 1..)]
    remove: Vec<PathBuf>,
    /// Remove every listed job that is not running
    #[arg(long)]
    remove_all: bool,
    /// Print one JSON object for each folder
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    name: Cow<'a, str>,
    dir: Cow<'a, str>,
    kind: Kind,
    running: bool,
    holder: Option<&'a str>,
    disk_bytes: u64,
    age: Option<u64>,
    file: Option<&'a str>,
    levels: Option<&'a str>,
    resume: Option<String>,
    error: Option<String>,
}

impl<'a> Line<'a> {
    fn of(kept: &'a Kept) -> Self {
        let resume = || format!("sokodeep resume {}", text::shell_word(&kept.path));
        Self {
            name: kept.path.file_name().unwrap_or_default().to_string_lossy(),
            dir: kept.path.to_string_lossy(),
            kind: kept.kind,
            running: kept.holder.is_some(),
            holder: kept.holder.as_deref(),
            disk_bytes: kept.bytes,
            age: kept.age.map(|age| age.as_secs()),
            file: kept.source.as_deref(),
            levels: kept.selection.as_deref(),
            resume: kept.can_resume().then(resume),
            error: kept.error.as_ref().map(ToString::to_string),
        }
    }
}

pub fn run(args: &Args) -> Result<Status, Failure> {
    if !args.remove.is_empty() {
        let named = args.remove.iter().map(|name| cache::find(name));
        return Ok(remove_each(named));
    }
    let folders = cache::list().map_err(JobError::from)?;
    if args.remove_all {
        let (running, idle): (Vec<_>, Vec<_>) =
            folders.into_iter().partition(|kept| kept.holder.is_some());
        for kept in running {
            let path = kept.path.display();
            text::note(format_args!("{path} is running, so it stays"));
        }
        return Ok(remove_each(idle.into_iter().map(Ok)));
    }
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json {
        for kept in &folders {
            text::write_json(&mut out, &Line::of(kept))?;
        }
    } else {
        write_list(&mut out, &folders)?;
    }
    out.flush()?;
    Ok(Status::Success)
}

/// One that cannot be removed does not keep the others.
fn remove_each(folders: impl Iterator<Item = Result<Kept, JobError>>) -> Status {
    let remove = |kept: Result<Kept, JobError>| -> Result<Status, Failure> {
        let kept = kept?;
        kept.remove()?;
        let path = kept.path.display();
        if kept.path.exists() {
            text::note(format_args!(
                "removed the job in {path}; the folder has other files, and stays"
            ));
        } else {
            text::note(format_args!("removed {path}, {}", text::bytes(kept.bytes)));
        }
        Ok(Status::Success)
    };
    let statuses = folders.map(|kept| remove(kept).unwrap_or_else(text::report));
    statuses.max().unwrap_or_default()
}

fn write_list(out: &mut impl Write, folders: &[Kept]) -> io::Result<()> {
    for kept in folders {
        let line = Line::of(kept);
        let size = text::bytes(kept.bytes);
        let age = kept.age.map_or("-".into(), text::age);
        let subject = subject(kept);
        let row = format!("{:<14}  {size:>10}  {age:>7} old  {subject}", line.name);
        writeln!(out, "{}", printable(&row))?;
        let running = line.holder.map(|holder| format!("running as {holder}"));
        if let Some(next) = running.or(line.error).or(line.resume) {
            writeln!(out, "    {}", printable(&next))?;
        }
    }
    let cache = machine::cache_folder();
    let cache = printable(&cache.to_string_lossy()).into_owned();
    if folders.is_empty() {
        return writeln!(out, "No jobs in {cache}");
    }
    let count = text::counted(folders.len(), "folder");
    let size = text::bytes(folders.iter().map(|kept| kept.bytes).sum());
    writeln!(out, "\n{count} in {cache}, {size}")
}

fn subject(kept: &Kept) -> String {
    match (kept.kind, &kept.source, &kept.selection) {
        (Kind::Scratch, ..) => "tables of a program that uses the crate".into(),
        (Kind::Unfinished, ..) => "a job with nothing saved".into(),
        (Kind::Job, None, _) => "a job that cannot be read".into(),
        (Kind::Job, Some(file), None) => file.clone(),
        (Kind::Job, Some(file), Some(levels)) => format!("{file} --level {levels}"),
    }
}
