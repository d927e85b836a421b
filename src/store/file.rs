//! The files that hold segments, and the folder that holds them.
//!
//! A file has a name that no live file has had, and is removed when its last user drops it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::filesystem::FileSystem;
use super::mapping::Mapping;
use super::{Budget, Reservation, Result, StoreError};

/// What a file may take on disk beyond its length, and its entry in the folder.
const FILE_OVERHEAD: u64 = 4096 + 64;

/// Gives the folder for tables. It is asked only when there is a file to write.
pub trait Home: Send + Sync {
    fn prepare(&self) -> Result<PathBuf>;
}

pub struct Folder {
    home: Box<dyn Home>,
    files: Arc<dyn FileSystem>,
    /// Counts segments that are still in memory too, so that there is room to write them.
    pub disk: Arc<Budget>,
    next_number: AtomicU64,
}

impl Folder {
    pub fn new(home: Box<dyn Home>, files: Arc<dyn FileSystem>, disk: Arc<Budget>) -> Arc<Self> {
        Arc::new(Self {
            home,
            files,
            disk,
            next_number: AtomicU64::new(1),
        })
    }

    pub(super) fn create(self: &Arc<Self>) -> Result<NewFile> {
        let room = self
            .disk
            .reserve(FILE_OVERHEAD)
            .ok_or(StoreError::DiskLimit)?;
        let number = self.next_number.fetch_add(1, Relaxed);
        let path = self.home.prepare()?.join(format!("{number:08}.table"));
        self.files
            .create(&path)
            .map_err(StoreError::io("create", &path))?;
        Ok(NewFile(Entry {
            folder: Arc::clone(self),
            path,
            length: 0,
            room,
        }))
    }
}

struct Entry {
    folder: Arc<Folder>,
    path: PathBuf,
    length: u64,
    room: Reservation,
}

impl Drop for Entry {
    fn drop(&mut self) {
        // A file that cannot be removed is only a leftover: nothing names it.
        let _ = self.folder.files.remove(&self.path);
    }
}

/// A file that is still being written.
pub(super) struct NewFile(Entry);

impl NewFile {
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let entry = &mut self.0;
        if !entry.room.try_grow(bytes.len() as u64) {
            return Err(StoreError::DiskLimit);
        }
        entry.length += bytes.len() as u64;
        let written = entry.folder.files.append(&entry.path, bytes);
        written.map_err(StoreError::io("write", &entry.path))
    }

    pub fn finish(self) -> Result<Arc<TableFile>> {
        let mapping = Mapping::open(&self.0.path, self.0.length)?;
        Ok(Arc::new(TableFile {
            mapping,
            entry: self.0,
        }))
    }
}

/// A finished, mapped file.
pub(super) struct TableFile {
    pub mapping: Mapping,
    entry: Entry,
}

impl TableFile {
    pub fn path(&self) -> &Path {
        &self.entry.path
    }
}
