//! The records of levels that have no tables, a line of JSON each. A level's last line counts.
//!
//! Lines are only appended, and the manifest says how many bytes are committed. Each line ends
//! with a checksum of what comes before it. Memory holds only where each level's line is.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::layout;
use super::sealed::Replacement;
use crate::job::record::Record;
use crate::store::filesystem::FileSystem;
use crate::store::{Result, StoreError};

/// What a solution's title and the blank lines around a level add to `best.sok`.
const SOLUTION_OVERHEAD: u64 = 64;
const NONE: u64 = u64::MAX;

#[derive(Default)]
pub struct Journal {
    /// By position in the file of levels.
    offsets: Vec<u64>,
    /// What each level's latest line adds to `solution_bytes`.
    charges: Vec<u32>,
    written: u64,
    pending: Vec<u8>,
    solution_bytes: u64,
}

fn ending(start: &[u8]) -> String {
    format!(",\"checksum\":\"{:08x}\"}}\n", crc32fast::hash(start))
}

pub fn parse(line: &[u8]) -> Option<Record> {
    let (start, end) = line.split_at_checked(line.len().checked_sub(ending(&[]).len())?)?;
    (end == ending(start).as_bytes()).then(|| serde_json::from_slice(line).ok())?
}

/// Gives each of the first `length` bytes' lines to `visit`, or its damage.
pub fn each_line(
    job: &Path,
    length: u64,
    mut visit: impl FnMut(Result<(Record, &[u8])>) -> Result<()>,
) -> Result<()> {
    let path = job.join(layout::RECORDS);
    let file = match File::open(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return visit(Err(StoreError::damaged(&path, "the file is missing")));
        }
        file => file.map_err(StoreError::io("open", &path))?,
    };
    let mut reader = BufReader::new(file).take(length);
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        if reader
            .read_until(b'\n', &mut line)
            .map_err(StoreError::io("read", &path))?
            == 0
        {
            break;
        }
        let damage =
            || StoreError::damaged(&path, format!("line {number} does not match its checksum"));
        visit(
            parse(&line)
                .map(|record| (record, line.as_slice()))
                .ok_or_else(damage),
        )?;
    }
    match reader.limit() {
        0 => Ok(()),
        missing => visit(Err(StoreError::damaged(
            &path,
            format!("its last {missing} bytes are missing"),
        ))),
    }
}

impl Journal {
    pub fn read(job: &Path, length: u64) -> Result<Self> {
        let mut journal = Self::default();
        each_line(job, length, |line| {
            line.map(|(record, bytes)| journal.index_written(&record, bytes))
        })?;
        Ok(journal)
    }

    /// Writes the file again without its damaged lines.
    pub fn salvage(files: &dyn FileSystem, job: &Path, length: u64) -> Result<Self> {
        let path = job.join(layout::RECORDS);
        let (mut journal, mut new) = (Self::default(), Replacement::create(files, &path)?);
        each_line(job, length, |line| {
            let Ok((record, bytes)) = line else {
                return Ok(());
            };
            journal.index_written(&record, bytes);
            new.write_all(bytes).map_err(StoreError::io("write", &path))
        })?;
        new.finish().map(|()| journal)
    }

    fn index_written(&mut self, record: &Record, line: &[u8]) {
        self.index(record);
        self.written += line.len() as u64;
    }

    fn index(&mut self, record: &Record) {
        self.offsets
            .resize(self.offsets.len().max(record.level + 1), NONE);
        self.offsets[record.level] = self.len();
        let solution = record.solution.as_ref().map_or(0, String::len) as u64;
        let charge =
            u32::try_from(solution + solution / 32 + SOLUTION_OVERHEAD).unwrap_or(u32::MAX);
        self.charges.resize(self.offsets.len(), 0);
        self.solution_bytes += u64::from(charge);
        self.solution_bytes -=
            u64::from(std::mem::replace(&mut self.charges[record.level], charge));
    }

    pub fn len(&self) -> u64 {
        self.written + self.pending.len() as u64
    }

    pub fn pending_bytes(&self) -> usize {
        self.pending.len()
    }

    pub fn solution_bytes(&self) -> u64 {
        self.solution_bytes
    }

    /// The highest position that has a line.
    pub fn last(&self) -> usize {
        self.offsets.len().saturating_sub(1)
    }

    pub fn add(&mut self, record: &Record) {
        self.index(record);
        let start = self.pending.len();
        serde_json::to_writer(&mut self.pending, record).expect("plain data always encodes");
        self.pending.pop();
        let ending = ending(&self.pending[start..]);
        self.pending.extend(ending.as_bytes());
    }

    pub fn get(&self, job: &Path, number: usize) -> Result<Option<Record>> {
        let Some(&offset) = self.offsets.get(number).filter(|&&offset| offset != NONE) else {
            return Ok(None);
        };
        let path = job.join(layout::RECORDS);
        let mut line = Vec::new();
        let read = match offset.checked_sub(self.written) {
            Some(start) => (&self.pending[start as usize..]).read_until(b'\n', &mut line),
            None => File::open(&path).and_then(|mut file| {
                file.seek(SeekFrom::Start(offset))?;
                BufReader::new(file).read_until(b'\n', &mut line)
            }),
        };
        read.map_err(StoreError::io("read", &path))?;
        parse(&line).map(Some).ok_or_else(|| {
            StoreError::damaged(&path, format!("the line of level {number} has changed"))
        })
    }

    /// Makes every line durable, and returns the length for the manifest.
    pub fn write(&mut self, files: &dyn FileSystem, job: &Path) -> Result<u64> {
        if !self.pending.is_empty() {
            let path = job.join(layout::RECORDS);
            // A crash or a failed write may have left a part of a line.
            files
                .truncate(&path, self.written)
                .map_err(StoreError::io("write", &path))?;
            files
                .append(&path, &self.pending)
                .map_err(StoreError::io("write", &path))?;
            files.sync(&path).map_err(StoreError::io("sync", &path))?;
            self.written += std::mem::take(&mut self.pending).len() as u64;
        }
        Ok(self.written)
    }
}
