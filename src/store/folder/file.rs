//! One file that holds segments, while it is written and when it is finished.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::{Folder, TableKind};
use crate::store::filesystem::FileSystem;
use crate::store::mapping::{Mapping, has_spare_addresses};
use crate::store::{Reservation, Result, StoreError};

/// Bounds what a checkpoint must wait for in a file that is being written.
const MAX_UNSYNCED_IN_FILE: u64 = 16 << 20;
/// Larger writes make the kernel cache, and then map, larger pieces of a file at once.
pub const WRITE_SIZE: usize = 128 << 10;

pub(super) struct Entry {
    pub(super) files: Arc<dyn FileSystem>,
    pub(super) number: u64,
    pub(super) path: PathBuf,
    pub(super) length: Reservation,
    pub(super) room: Reservation,
    pub(super) is_kept: AtomicBool,
}

impl Entry {
    pub(super) fn map(&self) -> Result<Arc<Mapping>> {
        Mapping::open(&self.path, self.length.bytes()).map(Arc::new)
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if !self.is_kept.load(Relaxed) {
            // A file that cannot be removed is only a leftover: nothing names it.
            let _ = self.files.remove(&self.path);
        }
    }
}

/// A file that is still being written.
pub(in crate::store) struct NewFile<'a> {
    pub(super) folder: &'a Folder,
    pub(super) entry: Entry,
    pub(super) kind: TableKind,
    pub(super) is_scratch: bool,
    pub(super) kept_map: Option<Reservation>,
    pub(super) unsynced: Reservation,
}

impl NewFile<'_> {
    pub fn len(&self) -> u64 {
        self.entry.length.bytes()
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let Self { folder, entry, .. } = self;
        let size = bytes.len() as u64;
        folder.take_room(self.kind, &mut entry.room, size)?;
        entry.length.force_grow(size);
        folder.peak_bytes.fetch_max(folder.in_files.used(), Relaxed);
        folder.bytes_written.fetch_add(size, Relaxed);
        let written = entry.files.append(&entry.path, bytes);
        written.map_err(StoreError::io("write", &entry.path))?;
        if !self.is_scratch {
            self.unsynced.force_grow(size);
        }
        if self.unsynced.bytes() > MAX_UNSYNCED_IN_FILE {
            folder.sync(&entry.path)?;
            self.unsynced.release();
        }
        Ok(())
    }

    pub fn append_in_pieces(&mut self, bytes: &[u8]) -> Result<()> {
        let mut pieces = bytes.chunks(WRITE_SIZE);
        pieces.try_for_each(|piece| self.append(piece))
    }

    pub fn finish(self) -> Result<Arc<TableFile>> {
        let (entry, is_scratch) = (self.entry, self.is_scratch);
        let sync_now = !is_scratch && self.folder.unsynced.overdraft() > 0;
        if sync_now {
            self.folder.sync(&entry.path)?;
        }
        let mapping = entry.map()?;
        let keeps_map = is_scratch || has_spare_addresses();
        let kept_map = self.kept_map.filter(|_| keeps_map);
        if is_scratch {
            // The map keeps the bytes, and without a name the file cannot outlive a kill.
            let is_gone = entry.files.remove(&entry.path).is_ok();
            entry.is_kept.store(is_gone, Relaxed);
        }
        Ok(Arc::new(TableFile {
            kept_map: kept_map.map(|place| (mapping, place)),
            entry,
            is_scratch,
            unsynced: Mutex::new((!sync_now).then_some(self.unsynced)),
        }))
    }
}

/// A finished file.
pub(in crate::store) struct TableFile {
    pub(super) kept_map: Option<(Arc<Mapping>, Reservation)>,
    /// No checkpoint can name it.
    pub is_scratch: bool,
    pub(super) entry: Entry,
    pub(super) unsynced: Mutex<Option<Reservation>>,
}

impl TableFile {
    /// To be held only while the file is read.
    pub fn mapping(&self) -> Result<Arc<Mapping>> {
        match &self.kept_map {
            Some((mapping, _)) => Ok(Arc::clone(mapping)),
            None => self.entry.map(),
        }
    }

    pub fn len(&self) -> u64 {
        self.entry.length.bytes()
    }

    pub fn path(&self) -> &Path {
        &self.entry.path
    }

    pub fn number(&self) -> u64 {
        self.entry.number
    }

    /// What it takes on disk, unless it is borrowed, handed over or committed.
    pub fn private_bytes(&self) -> u64 {
        let is_private = self.is_scratch || !self.entry.is_kept.load(Relaxed);
        u64::from(is_private) * self.entry.room.bytes()
    }
}
