//! Table files that several processes use, in a folder that all of them see.
//!
//! One process owns the folder, and only it removes a file that others can name. Another process
//! *borrows* the files that it reads, and *hands over* those that it has written for others. The
//! owner then *adopts* them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{FILE_OVERHEAD, Folder, TableFile};
use crate::store::{Result, SavedFiles, SavedTable, Store, StoreError};

/// More files than one process makes in a run.
const NUMBERS_PER_PROCESS: u64 = 10_000_000_000;

/// By their numbers.
#[derive(Clone, Default)]
pub struct Files(pub(in crate::store) BTreeMap<u64, Arc<TableFile>>);

impl Files {
    /// What another process needs in order to open them.
    pub fn listing(&self) -> SavedFiles {
        SavedFiles::listing(self.0.values().map(|file| (file.number(), file.len())))
    }

    pub fn borrow(store: &Store, listing: &SavedFiles) -> Result<Self> {
        let borrow = |(&number, &length)| Ok((number, store.folder.borrow(number, length)?));
        let files = listing.lengths.iter().map(borrow);
        files.collect::<Result<_>>().map(Self)
    }

    /// This process will leave them in place.
    pub fn hand_over(&self, store: &Store) -> SavedFiles {
        (self.0.values()).for_each(|file| store.folder.hand_over(file));
        self.listing()
    }

    /// Adds the listed files that it lacks. They are removed when their last user drops them.
    pub fn adopt(&mut self, store: &Store, listing: &SavedFiles) -> Result<()> {
        for (&number, &length) in &listing.lengths {
            if let Entry::Vacant(place) = self.0.entry(number) {
                place.insert(store.folder.adopt(number, length)?);
            }
        }
        Ok(())
    }

    pub fn used_by<'t>(&self, tables: impl IntoIterator<Item = &'t SavedTable>) -> Self {
        let used = self.listing().used_by(tables).lengths.into_keys();
        Self(
            used.map(|number| (number, Arc::clone(&self.0[&number])))
                .collect(),
        )
    }
}

impl Folder {
    /// It is made if it does not exist.
    pub fn path(&self) -> Result<PathBuf> {
        self.home.prepare()
    }

    /// Sets numbers aside for another process, and gives the first. It is random, so that a process
    /// which has outlived an earlier run can touch no file of this one.
    pub fn lease_numbers(&self) -> u64 {
        let first = self.next_number.fetch_add(2 * NUMBERS_PER_PROCESS, Relaxed);
        first + RandomState::new().hash_one(first) % NUMBERS_PER_PROCESS
    }

    pub fn number_from(&self, first: u64) {
        self.next_number.store(first, Relaxed);
    }

    /// Counts what other processes have written since the last call, and what they now hold.
    pub fn note_others(&self, written: u64, held: u64) {
        self.bytes_written.fetch_add(written, Relaxed);
        let in_all = self.in_files.used() + held;
        self.peak_bytes.fetch_max(in_all, Relaxed);
    }

    fn borrow(&self, number: u64, length: u64) -> Result<Arc<TableFile>> {
        self.open(number, length, self.disk.empty())
    }

    fn adopt(&self, number: u64, length: u64) -> Result<Arc<TableFile>> {
        let file = self.open(number, length, self.disk.charge(length + FILE_OVERHEAD))?;
        file.entry.is_kept.store(false, Relaxed);
        Ok(file)
    }

    fn hand_over(&self, file: &TableFile) {
        if !file.entry.is_kept.swap(true, Relaxed) {
            let unsynced = &mut self.handed_over.lock().expect("no writer panics");
            unsynced.push(file.path().into());
        }
    }

    /// A sync on another machine would leave out what this one still has in its cache.
    pub fn sync_handed_over(&self) -> Result<()> {
        let mut unsynced = self.handed_over.lock().expect("no writer panics");
        for path in unsynced.iter() {
            match self.files.sync(path) {
                // Its owner is done with it.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                synced => synced.map_err(StoreError::io("sync", path))?,
            }
        }
        if !unsynced.is_empty() {
            self.sync(&self.home.prepare()?)?;
        }
        unsynced.clear();
        Ok(())
    }
}
