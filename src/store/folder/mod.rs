//! The folder of a search's [files](file): their numbers, their room on disk, and their commit.
//!
//! A file has a number that no checkpoint has used. It is removed when its last user drops it,
//! unless the last checkpoint names it.
//!
//! A long search makes more files than a process may map. So only some keep their map, and the
//! others are mapped while they are read.

mod file;
mod sharing;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use file::Entry;
pub(super) use file::{NewFile, TableFile, WRITE_SIZE};
pub use sharing::Files;

use super::filesystem::FileSystem;
use super::mapping::has_spare_addresses;
use super::{Budget, Reservation, Result, StoreError};

/// What a file may take on disk beyond its length, and its entry in the folder.
const FILE_OVERHEAD: u64 = 4096 + 64;
/// Bounds what a checkpoint must wait for, in all files together.
const MAX_UNSYNCED: u64 = 64 << 20;
/// How many files of layers stay mapped, and how many of runs.
pub(super) const MAX_KEPT_MAPS: u64 = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TableKind {
    /// Kept, and read many times.
    Layer,
    /// Read once, along with many others.
    Run,
    /// For bytes that the disk budget counts already, so no limit refuses them.
    Checkpoint,
}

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

/// A folder that exists, and has no room to give.
impl Home for PathBuf {
    fn prepare(&self) -> Result<PathBuf> {
        Ok(self.clone())
    }
}

pub struct Folder {
    home: Box<dyn Home>,
    files: Arc<dyn FileSystem>,
    /// Counts segments that are still in memory too, so that there is room to write them.
    pub disk: Arc<Budget>,
    unsynced: Arc<Budget>,
    /// Counted apart, since old layers would leave none for runs, and scratch files need theirs.
    layer_maps: Arc<Budget>,
    run_maps: Arc<Budget>,
    /// What the files hold now, the most that they have, and what was written to them.
    in_files: Arc<Budget>,
    peak_bytes: AtomicU64,
    bytes_written: AtomicU64,
    scratch: OnceLock<PathBuf>,
    /// The work in hand is not worth any of the home's other tables.
    spares_home: AtomicBool,
    pub(super) next_number: AtomicU64,
    /// The files that the last checkpoint names.
    committed: Mutex<Vec<Arc<TableFile>>>,
    /// The files that this process has [handed over](sharing), and must still sync.
    handed_over: Mutex<Vec<PathBuf>>,
}

pub fn table_name(number: u64) -> String {
    format!("{number:08}.table")
}

/// The number in a name of [`table_name`]'s making.
pub fn table_number(name: &str) -> Option<u64> {
    let number = name.strip_suffix(".table")?.parse().ok()?;
    (table_name(number) == name).then_some(number)
}

impl Folder {
    pub fn new(home: Box<dyn Home>, files: Arc<dyn FileSystem>, disk: Arc<Budget>) -> Arc<Self> {
        Arc::new(Self {
            home,
            files,
            disk,
            unsynced: Budget::new(MAX_UNSYNCED),
            layer_maps: Budget::new(MAX_KEPT_MAPS),
            run_maps: Budget::new(MAX_KEPT_MAPS),
            in_files: Budget::new(u64::MAX),
            peak_bytes: AtomicU64::new(0),
            bytes_written: AtomicU64::new(0),
            scratch: OnceLock::new(),
            spares_home: AtomicBool::new(false),
            next_number: AtomicU64::new(1),
            committed: Mutex::default(),
            handed_over: Mutex::default(),
        })
    }

    /// Has short-lived files go to `folder`, if there is one.
    pub fn use_scratch(&self, folder: Option<&str>) {
        if let Some(folder) = folder {
            self.scratch.get_or_init(|| folder.into());
        }
    }

    /// Does `work` within the room that is free, without asking the home for more.
    pub fn sparing_home<T>(&self, work: impl FnOnce() -> T) -> T {
        self.spares_home.store(true, Relaxed);
        let outcome = work();
        self.spares_home.store(false, Relaxed);
        outcome
    }

    pub fn peak_bytes(&self) -> u64 {
        self.peak_bytes.load(Relaxed)
    }

    /// What was written since the last call.
    pub fn take_bytes_written(&self) -> u64 {
        self.bytes_written.swap(0, Relaxed)
    }

    /// What may still be written, if the home gives back all that it can.
    pub fn free_bytes(&self) -> u64 {
        let spare = (!self.spares_home.load(Relaxed)).then(|| self.home.spare_bytes());
        self.disk.free().saturating_add(spare.unwrap_or(0))
    }

    pub(super) fn has_files(&self) -> bool {
        self.next_number.load(Relaxed) > 1
    }

    /// The size of the files that only the last checkpoint needs. The next one frees them.
    pub fn stale_bytes(&self) -> u64 {
        let committed = self.committed();
        let stale = committed.iter().filter(|file| Arc::strong_count(file) == 1);
        stale.map(|file| file.len()).sum()
    }

    fn committed(&self) -> MutexGuard<'_, Vec<Arc<TableFile>>> {
        self.committed.lock().expect("no writer panics")
    }

    /// Has the home give back some of the disk budget; false if it has none to give.
    pub fn make_room(&self) -> Result<bool> {
        Ok(!self.spares_home.load(Relaxed) && self.home.make_room()?)
    }

    pub(super) fn take_room(
        &self,
        kind: TableKind,
        room: &mut Reservation,
        bytes: u64,
    ) -> Result<()> {
        if kind == TableKind::Checkpoint {
            room.force_grow(bytes);
            return Ok(());
        }
        while !room.try_grow(bytes) {
            if !self.make_room()? {
                // Another thread may have made the last of the room.
                let fits = room.try_grow(bytes);
                return fits.then_some(()).ok_or(StoreError::DiskLimit);
            }
        }
        Ok(())
    }

    /// Has the home pay for what was forced on the budget; false if too much is still owed.
    pub(super) fn settle(&self, tolerated: u64) -> Result<bool> {
        while self.disk.overdraft() > tolerated && self.home.make_room()? {}
        Ok(self.disk.overdraft() <= tolerated)
    }

    pub(super) fn create(&self, kind: TableKind) -> Result<NewFile<'_>> {
        let mut room = self.disk.empty();
        self.take_room(kind, &mut room, FILE_OVERHEAD)?;
        let number = self.next_number.fetch_add(1, Relaxed);
        let kept_map = match kind {
            TableKind::Run => self.run_maps.reserve(1),
            TableKind::Layer | TableKind::Checkpoint => self.layer_maps.reserve(1),
        };
        let may_be_scratch = kind == TableKind::Run && kept_map.is_some();
        let scratch = may_be_scratch.then(|| self.create_in_scratch()).flatten();
        let is_scratch = scratch.is_some();
        let path = match scratch {
            Some(path) => path,
            None => {
                let path = self.home.prepare()?.join(table_name(number));
                self.files
                    .create(&path)
                    .map_err(StoreError::io("create", &path))?;
                path
            }
        };
        let entry = self.entry(number, path, 0, room);
        entry.is_kept.store(false, Relaxed);
        Ok(NewFile {
            folder: self,
            entry,
            kind,
            is_scratch,
            kept_map,
            unsynced: self.unsynced.empty(),
        })
    }

    /// A job may have moved to a machine without that folder, and then uses its own.
    fn create_in_scratch(&self) -> Option<PathBuf> {
        let folder = self.scratch.get()?;
        self.files.create_folder(folder).ok()?;
        let file = tempfile::Builder::new()
            .prefix("sokodeep-")
            .suffix(".run")
            .tempfile_in(folder)
            .ok()?;
        file.into_temp_path().keep().ok()
    }

    /// Opens a file that the last checkpoint names.
    pub(super) fn reopen(&self, number: u64, length: u64) -> Result<Arc<TableFile>> {
        let file = self.open(number, length, self.disk.charge(length + FILE_OVERHEAD))?;
        self.committed().push(Arc::clone(&file));
        Ok(file)
    }

    /// Opens a file that exists. Dropping it leaves it there.
    fn open(&self, number: u64, length: u64, room: Reservation) -> Result<Arc<TableFile>> {
        let path = self.home.prepare()?.join(table_name(number));
        let entry = self.entry(number, path, length, room);
        let mapping = entry.map()?;
        let place = self.layer_maps.reserve(1).filter(|_| has_spare_addresses());
        Ok(Arc::new(TableFile {
            kept_map: place.map(|place| (mapping, place)),
            entry,
            is_scratch: false,
            unsynced: Mutex::new(None),
        }))
    }

    fn entry(&self, number: u64, path: PathBuf, length: u64, room: Reservation) -> Entry {
        Entry {
            files: Arc::clone(&self.files),
            number,
            path,
            length: self.in_files.charge(length),
            room,
            is_kept: AtomicBool::new(true),
        }
    }

    /// Makes `files` durable, has `write_manifest` name them, and only then lets go of the files
    /// of the checkpoint before. After an error, both sets stay.
    pub(super) fn commit(
        &self,
        files: Vec<Arc<TableFile>>,
        write_manifest: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        for file in &files {
            let unsynced = file.unsynced.lock().expect("no writer panics").take();
            if unsynced.is_some() {
                self.sync(file.path())?;
            }
        }
        self.sync(&self.home.prepare()?)?;
        let keep = |files: &[Arc<TableFile>], is_kept| {
            for file in files {
                file.entry.is_kept.store(is_kept, Relaxed);
            }
        };
        keep(&files, true);
        write_manifest()?;

        let mut committed = self.committed();
        keep(&committed, false);
        keep(&files, true);
        *committed = files;
        Ok(())
    }

    fn sync(&self, path: &Path) -> Result<()> {
        self.files.sync(path).map_err(StoreError::io("sync", path))
    }
}
