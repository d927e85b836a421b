//! An open level on disk: its record, and the tables from which its search goes on.

use std::path::Path;

use super::layout;
use super::sealed::{self, Sealed};
use crate::job::record::Record;
use crate::solver::{Snapshot, SnapshotFormat1};
use crate::store::filesystem::FileSystem;
use crate::store::{Result, StoreError, encoding};

pub struct Checkpoint {
    pub record: Record,
    pub snapshot: Snapshot,
}

impl Checkpoint {
    pub fn write(&self, files: &dyn FileSystem, job: &Path) -> Result<()> {
        let folder = layout::level_folder(job, self.record.level);
        let record = serde_json::to_string(&self.record).expect("plain data always encodes") + "\n";
        sealed::replace(files, &folder.join(layout::RECORD), record.as_bytes())?;
        let body = encoding::to_bytes(&(record, &self.snapshot));
        sealed::write(files, &folder, layout::CHECKPOINT, &body)
    }

    pub fn read(job: &Path, number: usize) -> Result<Self> {
        let (checkpoint, flaw) = Self::read_either(job, number)?;
        flaw.map_or(Ok(checkpoint), Err)
    }

    /// The checkpoint, and what is wrong with one of its two copies.
    pub fn read_either(job: &Path, number: usize) -> Result<(Self, Option<StoreError>)> {
        let folder = layout::level_folder(job, number);
        let damaged = |why: String| StoreError::damaged(&folder.join(layout::CHECKPOINT), why);
        let (Sealed { format, body }, flaw) = sealed::read(&folder, layout::CHECKPOINT)?;
        let decoded = match format {
            1 => encoding::from_bytes(&body)
                .map(|(record, old): (_, SnapshotFormat1)| (record, old.into())),
            _ => encoding::from_bytes(&body),
        };
        let (record, snapshot): (String, Snapshot) = decoded.map_err(damaged)?;
        let record: Record =
            serde_json::from_str(&record).map_err(|why| damaged(why.to_string()))?;
        if record.level != number {
            return Err(damaged(format!("it is of level {}", record.level)));
        }
        Ok((Self { record, snapshot }, flaw))
    }

    pub fn check(&self, job: &Path, is_enough: &dyn Fn() -> bool) -> Result<()> {
        let folder = layout::level_folder(job, self.record.level);
        self.snapshot.check(&folder, is_enough)
    }

    pub fn repair(&mut self, job: &Path) -> Result<Vec<StoreError>> {
        let folder = layout::level_folder(job, self.record.level);
        self.snapshot.repair(&folder)
    }
}
