//! A job's levels and their best solutions as a SOK file.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::config::Config;
use super::{Job, JobError, Result, Source};
use crate::format::{Entry, Format, write_entry, write_file_notes};
use crate::level::Solution;
use crate::store::StoreError;

impl Job {
    /// Writes the selected levels, and any others that the job has worked on.
    pub(super) fn write_solutions(
        &self,
        out: &mut dyn Write,
        path: &Path,
        every_level: bool,
    ) -> Result<()> {
        let mut out = BufWriter::with_capacity(128 << 10, out);
        let selection = self.selection.as_ref().filter(|_| !every_level);
        let last = selection.map_or(usize::MAX, |selection| {
            selection.last().max(self.folder.last_recorded())
        });
        let source = self.given.as_ref().filter(|_| every_level);
        let source = source
            .unwrap_or(&self.source)
            .clone()
            .numbered_by(&Config::default());
        for entry in source.entries(None).take(last) {
            let mut entry = match entry {
                // What follows a fault in the file was never a part of the job.
                Err(JobError::Usage(_)) if !every_level => break,
                entry => entry?,
            };
            let record = self.folder.record(entry.number)?;
            if record.is_some()
                || self
                    .selection
                    .as_ref()
                    .is_none_or(|selection| selection.contains(entry.number))
            {
                entry.renumber(&source.name, &self.config.orders());
            } else if !every_level {
                continue;
            }
            let solution = match (&record, &entry.level) {
                (Some(record), Ok(level)) => record.replayed(level)?,
                _ => None,
            };
            write_with_solutions(&mut out, path, &entry, solution.as_slice())?;
        }
        Ok(out.flush().map_err(StoreError::io("write", path))?)
    }

    /// Writes `path` whole or not at all. `every_level` is for replacing the file that was read.
    pub fn export(&self, path: &Path, every_level: bool) -> Result<()> {
        write_whole(path, |out| {
            write_header(out, path, self.given.as_ref().unwrap_or(&self.source))?;
            self.write_solutions(out, path, every_level)
        })
    }
}

/// Writes what `source` says of itself above its levels. `path` is for errors.
pub fn write_header(out: &mut dyn Write, path: &Path, source: &Source) -> Result<()> {
    Ok(write_file_notes(out, &source.file_notes()?).map_err(StoreError::io("write", path))?)
}

/// `path` is for errors.
pub fn write_with_solutions(
    mut out: &mut dyn Write,
    path: &Path,
    entry: &Entry,
    solutions: &[Solution],
) -> Result<()> {
    let titled = solutions.iter().map(|solution| {
        let metrics = solution.metrics();
        (
            format!("Solution {}/{} (sokodeep)", metrics.moves, metrics.pushes),
            solution,
        )
    });
    Ok(write_entry(&mut out, entry, &titled.collect::<Vec<_>>())
        .map_err(StoreError::io("write", path))?)
}

/// Gives `path` what `write` writes, whole or not at all.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    // A full disk is a limit for a search, but for its output it is a fault.
    replace(path, write).map_err(|error| match error {
        JobError::DiskFull(why) => JobError::Io(why),
        error => error,
    })
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let failed = || StoreError::io("write", path);
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        write(&mut out)?;
        Ok(out.flush().map_err(failed())?)
    };
    let Some(new) = replacement_for(path).map_err(failed())? else {
        return fill(&File::create(path).map_err(failed())?);
    };
    fill(new.as_file())?;
    new.as_file().sync_all().map_err(failed())?;
    let folder = new.path().parent().map(File::open);
    new.persist(fs::canonicalize(path).unwrap_or_else(|_| path.into()))
        .map_err(|error| failed()(error.error))?;
    // A job may be removed next. Not every folder can be read or synced.
    if let Some(Ok(folder)) = folder {
        let _ = folder.sync_all();
    }
    Ok(())
}

/// Finds out before the work, not after it, whether SOK can be written to `path`.
///
/// A file that is SLC or LAB, or would be taken for it, is refused: it may be the input.
pub fn check(path: &Path) -> Result<()> {
    let format = match fs::metadata(path) {
        Ok(found) if found.is_file() => File::open(path).and_then(Format::by_content).ok(),
        Ok(_) => None,
        Err(_) => Format::by_extension(path),
    };
    if let Some(format) = format.filter(|format| !format.is_text()) {
        return Err(JobError::Usage(format!(
            "{}: the output is SOK, since {format} cannot hold solutions; name a .sok file",
            path.display()
        )));
    }
    Ok(replacement_for(path)
        .map(drop)
        .map_err(StoreError::io("write", path))?)
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize()
        .is_ok_and(|one| other.canonicalize().ok() == Some(one))
}

/// A new file beside `path`, or beside what it links to; `None` for a device or a pipe.
fn replacement_for(path: &Path) -> io::Result<Option<tempfile::NamedTempFile>> {
    let permissions = match fs::metadata(path) {
        Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => return Ok(None),
        Ok(found) => found.permissions(),
        Err(_) => Permissions::from_mode(0o666),
    };
    let real = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(".sokodeep-").permissions(permissions);
    builder
        .tempfile_in(real.parent().unwrap_or(&real))
        .map(Some)
}
