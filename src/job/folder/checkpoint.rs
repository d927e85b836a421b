//! An open level on disk: its record, and the tables from which its search goes on.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{layout, sealed};
use crate::job::record::Record;
use crate::search::{SavedChooser, SavedProver};
use crate::solver::schedule::{Efforts, Fees, SavedSchedule};
use crate::store::filesystem::FileSystem;
use crate::store::{Result, SavedFiles, SavedTable, StoreError, encoding};

/// Stored by position: add a new kind at the end, and never change an old one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum SavedSearch {
    Proving(SavedProver),
    /// The growing layer has met, and keeps only its meetings.
    Collecting(SavedProver),
    Choosing(SavedChooser),
    /// Only read: it lacks the turns of the finders and the optimizer.
    InRounds(SavedProver, SavedSchedule),
    /// Only read: it lacks the fees of its patterns.
    InTurns(SavedProver, SavedSchedule, Efforts),
    WithFees(SavedProver, SavedSchedule, Efforts, Fees),
}

impl SavedSearch {
    pub fn tables(&self) -> Vec<&SavedTable> {
        match self {
            Self::Proving(prover) | Self::Collecting(prover) => prover.tables().collect(),
            Self::Choosing(chooser) => chooser.tables().collect(),
            Self::InRounds(prover, schedule)
            | Self::InTurns(prover, schedule, _)
            | Self::WithFees(prover, schedule, ..) => {
                prover.tables().chain([&schedule.patterns]).collect()
            }
        }
    }

    fn keep_whole(&mut self, is_whole: &mut dyn FnMut(&SavedTable) -> bool) {
        match self {
            Self::Proving(prover) => drop(prover.keep_whole(is_whole)),
            Self::InRounds(prover, schedule)
            | Self::InTurns(prover, schedule, _)
            | Self::WithFees(prover, schedule, ..) => {
                prover.keep_whole(is_whole);
                schedule.keep_whole(is_whole);
            }
            // A round that has met holds every optimal path, and will meet again without its bound.
            Self::Collecting(prover) => {
                if !prover.keep_whole(is_whole) {
                    *self = Self::Proving(std::mem::take(prover));
                }
            }
            Self::Choosing(chooser) => {
                if !chooser.keep_whole(is_whole) {
                    *self = Self::Proving(SavedProver::default());
                }
            }
        }
    }
}

pub struct Checkpoint {
    pub record: Record,
    /// Of the space whose keys the tables hold.
    pub signature: u32,
    pub files: SavedFiles,
    pub search: SavedSearch,
}

impl Checkpoint {
    pub fn write(&self, files: &dyn FileSystem, job: &Path) -> Result<()> {
        let folder = layout::level_folder(job, self.record.level);
        let record = serde_json::to_string(&self.record).expect("plain data always encodes") + "\n";
        sealed::replace(files, &folder.join(layout::RECORD), record.as_bytes())?;
        let body = encoding::to_bytes(&(record, self.signature, &self.files, &self.search));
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
        let (body, flaw) = sealed::read(&folder, layout::CHECKPOINT)?;
        let (record, signature, files, search): (String, _, _, _) =
            encoding::from_bytes(&body).map_err(damaged)?;
        let record: Record =
            serde_json::from_str(&record).map_err(|why| damaged(why.to_string()))?;
        if record.level != number {
            return Err(damaged(format!("it is of level {}", record.level)));
        }
        Ok((
            Self {
                record,
                signature,
                files,
                search,
            },
            flaw,
        ))
    }

    /// Checks the length of every table file, and its blocks until `is_enough`.
    pub fn check(&self, job: &Path, is_enough: &dyn Fn() -> bool) -> Result<()> {
        let folder = layout::level_folder(job, self.record.level);
        self.files.check_lengths(&folder)?;
        self.search
            .tables()
            .into_iter()
            .try_for_each(|table| self.files.check_blocks(table, &folder, is_enough))
    }

    /// Drops the tables that are damaged, and all that was made from them. Returns the damage.
    pub fn repair(&mut self, job: &Path) -> Result<Vec<StoreError>> {
        let folder = layout::level_folder(job, self.record.level);
        let mut errors = Vec::new();
        let files = &self.files;
        self.search.keep_whole(&mut |table| {
            files
                .check_blocks(table, &folder, &|| false)
                .map_err(|error| errors.push(error))
                .is_ok()
        });
        // A file that cannot be read just now may be whole, and must not be given up.
        if let Some(other) = errors
            .iter()
            .position(|error| !matches!(error, StoreError::Damaged { .. }))
        {
            return Err(errors.swap_remove(other));
        }
        self.files.keep_only(self.search.tables());
        Ok(errors)
    }
}
