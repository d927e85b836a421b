//! The files that hold segments, and the folder that holds them.
//!
//! A file has a number that no checkpoint has used. It is removed when its last user drops it,
//! unless the last checkpoint names it.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::filesystem::FileSystem;
use super::mapping::Mapping;
use super::{Budget, Reservation, Result, StoreError};

/// What a file may take on disk beyond its length, and its entry in the folder.
const FILE_OVERHEAD: u64 = 4096 + 64;
/// Bounds what a checkpoint must wait for: in all files, and in one that is being written.
const MOST_UNSYNCED: u64 = 64 << 20;
const MOST_UNSYNCED_IN_FILE: u64 = 16 << 20;

/// The owner of the folder for tables.
pub trait Home: Send + Sync {
    /// Gives the folder. It is asked only when there is a file to write or read.
    fn prepare(&self) -> Result<PathBuf>;

    /// How much of the disk budget [`Self::make_room`] could give back.
    fn spare_bytes(&self) -> u64 {
        0
    }

    /// Gives back some of the disk budget; false if there is nothing left to give.
    fn make_room(&self) -> Result<bool> {
        Ok(false)
    }
}

pub struct Folder {
    home: Box<dyn Home>,
    files: Arc<dyn FileSystem>,
    /// Counts segments that are still in memory too, so that there is room to write them.
    pub disk: Arc<Budget>,
    unsynced: Arc<Budget>,
    pub(super) next_number: AtomicU64,
    /// The files that the last checkpoint names.
    committed: Mutex<Vec<Arc<TableFile>>>,
}

pub fn table_name(number: u64) -> String {
    format!("{number:08}.table")
}

/// The number in a name of [`table_name`]'s making.
pub fn table_number(name: &str) -> Option<u64> {
    name.strip_suffix(".table")?
        .parse()
        .ok()
        .filter(|&number| table_name(number) == name)
}

impl Folder {
    pub fn new(home: Box<dyn Home>, files: Arc<dyn FileSystem>, disk: Arc<Budget>) -> Arc<Self> {
        Arc::new(Self {
            home,
            files,
            disk,
            unsynced: Budget::new(MOST_UNSYNCED),
            next_number: AtomicU64::new(1),
            committed: Mutex::default(),
        })
    }

    /// What may still be written, if the home gives back all that it can.
    pub fn free_bytes(&self) -> u64 {
        self.disk.free().saturating_add(self.home.spare_bytes())
    }

    pub(super) fn has_files(&self) -> bool {
        self.next_number.load(Relaxed) > 1
    }

    /// The size of the files that only the last checkpoint needs. The next one frees them.
    pub fn stale_bytes(&self) -> u64 {
        let committed = self.committed.lock().expect("no writer panics");
        committed
            .iter()
            .filter(|file| Arc::strong_count(file) == 1)
            .map(|file| file.entry.length)
            .sum()
    }

    pub(super) fn take_room(&self, room: &mut Reservation, bytes: u64) -> Result<()> {
        while !room.try_grow(bytes) {
            if !self.home.make_room()? {
                // Another thread may have made the last of the room.
                return room
                    .try_grow(bytes)
                    .then_some(())
                    .ok_or(StoreError::DiskLimit);
            }
        }
        Ok(())
    }

    /// Has the home pay for what was forced on the budget; false if too much is still owed.
    pub(super) fn settle(&self, tolerated: u64) -> Result<bool> {
        while self.disk.overdraft() > tolerated && self.home.make_room()? {}
        Ok(self.disk.overdraft() <= tolerated)
    }

    /// With `prepaid`, the bytes are counted elsewhere already, and no limit refuses them.
    pub(super) fn create(&self, prepaid: bool) -> Result<NewFile<'_>> {
        let mut room = self.disk.empty();
        if prepaid {
            room.force_grow(FILE_OVERHEAD);
        } else {
            self.take_room(&mut room, FILE_OVERHEAD)?;
        }
        let entry = self.entry(self.next_number.fetch_add(1, Relaxed), 0, room)?;
        // Until it is known to be ours, the file must not be removed.
        self.files
            .create(&entry.path)
            .map_err(StoreError::io("create", &entry.path))?;
        entry.is_kept.store(false, Relaxed);
        Ok(NewFile {
            folder: self,
            entry,
            prepaid,
            unsynced: self.unsynced.empty(),
        })
    }

    /// Maps a file that the last checkpoint names.
    pub(super) fn reopen(&self, number: u64, length: u64) -> Result<Arc<TableFile>> {
        let entry = self.entry(number, length, self.disk.charge(length + FILE_OVERHEAD))?;
        let mapping = Mapping::open(&entry.path, length)?;
        let file = Arc::new(TableFile {
            mapping,
            entry,
            unsynced: Mutex::new(None),
        });
        self.committed
            .lock()
            .expect("no writer panics")
            .push(Arc::clone(&file));
        Ok(file)
    }

    fn entry(&self, number: u64, length: u64, room: Reservation) -> Result<Entry> {
        let path = self.home.prepare()?.join(table_name(number));
        Ok(Entry {
            files: Arc::clone(&self.files),
            number,
            path,
            length,
            room,
            is_kept: AtomicBool::new(true),
        })
    }

    /// Makes `files` durable, has `write_manifest` name them, and only then lets go of the files
    /// of the checkpoint before. After an error, both sets stay.
    pub(super) fn commit(
        &self,
        files: Vec<Arc<TableFile>>,
        write_manifest: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        for file in &files {
            if file
                .unsynced
                .lock()
                .expect("no writer panics")
                .take()
                .is_some()
            {
                self.sync(file.path())?;
            }
        }
        self.sync(&self.home.prepare()?)?;
        files
            .iter()
            .for_each(|file| file.entry.is_kept.store(true, Relaxed));
        write_manifest()?;

        let mut committed = self.committed.lock().expect("no writer panics");
        committed
            .iter()
            .for_each(|file| file.entry.is_kept.store(false, Relaxed));
        files
            .iter()
            .for_each(|file| file.entry.is_kept.store(true, Relaxed));
        *committed = files;
        Ok(())
    }

    fn sync(&self, path: &Path) -> Result<()> {
        self.files.sync(path).map_err(StoreError::io("sync", path))
    }
}

struct Entry {
    files: Arc<dyn FileSystem>,
    number: u64,
    path: PathBuf,
    length: u64,
    room: Reservation,
    is_kept: AtomicBool,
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
pub(super) struct NewFile<'a> {
    folder: &'a Folder,
    entry: Entry,
    prepaid: bool,
    unsynced: Reservation,
}

impl NewFile<'_> {
    pub fn len(&self) -> u64 {
        self.entry.length
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let (entry, size) = (&mut self.entry, bytes.len() as u64);
        if self.prepaid {
            entry.room.force_grow(size);
        } else {
            self.folder.take_room(&mut entry.room, size)?;
        }
        entry.length += size;
        entry
            .files
            .append(&entry.path, bytes)
            .map_err(StoreError::io("write", &entry.path))?;
        self.unsynced.force_grow(size);
        if self.unsynced.bytes() > MOST_UNSYNCED_IN_FILE {
            self.folder.sync(&entry.path)?;
            self.unsynced.release();
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Arc<TableFile>> {
        let Self {
            folder,
            entry,
            unsynced,
            ..
        } = self;
        let sync_now = folder.unsynced.overdraft() > 0;
        if sync_now {
            folder.sync(&entry.path)?;
        }
        let mapping = Mapping::open(&entry.path, entry.length)?;
        Ok(Arc::new(TableFile {
            mapping,
            entry,
            unsynced: Mutex::new((!sync_now).then_some(unsynced)),
        }))
    }
}

/// A finished, mapped file.
pub(super) struct TableFile {
    pub mapping: Mapping,
    entry: Entry,
    unsynced: Mutex<Option<Reservation>>,
}

impl TableFile {
    pub fn path(&self) -> &Path {
        &self.entry.path
    }

    pub fn number(&self) -> u64 {
        self.entry.number
    }
}
