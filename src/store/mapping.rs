//! A read-only map of a finished file, whose pages can be given back.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::{Mmap, UncheckedAdvice};

use super::{Result, StoreError};

/// One fault may map every cached page of the aligned window around it, so whole windows are
/// released, and a reader is charged for the two that one block can touch.
pub const WINDOW: usize = 2 << 20;

/// Of the whole process, as its address space is.
static MAPPED_BYTES: AtomicU64 = AtomicU64::new(0);
static MAX_MAPPED_BYTES: AtomicU64 = AtomicU64::new(u64::MAX);

pub fn limit_mapped_bytes(bytes: u64) {
    MAX_MAPPED_BYTES.store(bytes, Relaxed);
}

/// Whether a map may be held for long. Half of the addresses are for those of a moment.
pub fn has_spare_addresses() -> bool {
    MAPPED_BYTES.load(Relaxed) <= MAX_MAPPED_BYTES.load(Relaxed) / 2
}

pub struct Mapping(Mmap);

impl Drop for Mapping {
    fn drop(&mut self) {
        MAPPED_BYTES.fetch_sub(self.0.len() as u64, Relaxed);
    }
}

impl Mapping {
    /// Checks the length first: touching a page past the end of a short file would be SIGBUS.
    pub fn open(path: &Path, length: u64) -> Result<Self> {
        let file = File::open(path).map_err(|error| match error.kind() {
            ErrorKind::NotFound => StoreError::damaged(path, "the file is missing"),
            _ => StoreError::io("open", path)(error),
        })?;
        let found = file.metadata().map_err(StoreError::io("read", path))?.len();
        if found != length {
            return Err(StoreError::damaged(
                path,
                format!("it has {found} bytes, not {length}"),
            ));
        }
        if MAPPED_BYTES.load(Relaxed).saturating_add(length) > MAX_MAPPED_BYTES.load(Relaxed) {
            return Err(StoreError::MemoryLimit);
        }
        // SAFETY: table files are finished before they are mapped, and are never written again.
        match unsafe { Mmap::map(&file) } {
            Ok(map) => {
                MAPPED_BYTES.fetch_add(length, Relaxed);
                Ok(Self(map))
            }
            Err(error) if error.kind() == ErrorKind::OutOfMemory => Err(StoreError::MemoryLimit),
            Err(error) => Err(StoreError::io("map", path)(error)),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Takes the windows around `range` out of the resident set. They stay in the page cache.
    pub fn release(&self, range: Range<usize>) {
        // Windows are aligned in memory, where the file may start anywhere within one.
        let base = self.0.as_ptr() as usize;
        let start = ((base + range.start) / WINDOW * WINDOW).saturating_sub(base);
        let end = ((base + range.end).next_multiple_of(WINDOW) - base).min(self.0.len());
        if start < end {
            // SAFETY: the range lies in a shared, read-only map of a file that does not change,
            // so a later read brings back the same bytes.
            let advice = unsafe {
                self.0
                    .unchecked_advise_range(UncheckedAdvice::DontNeed, start, end - start)
            };
            // Refused advice costs memory but no data.
            drop(advice);
        }
    }
}
