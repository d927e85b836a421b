//! Sorted, compressed tables of keys, in memory while they are small and memory-mapped after.
//!
//! A [`Table`] is a list of segments, a segment a list of blocks and their index. Segments are
//! written once and never changed. The store knows nothing of Sokoban.

mod beside;
mod block;
mod budget;
pub mod encoding;
mod error;
pub mod filesystem;
mod folder;
mod key;
pub mod lock;
mod mapping;
mod parcel;
mod plan;
mod saved;
mod sections;
mod segment;
pub mod sorted;
mod table;
#[cfg(test)]
pub mod tests;
mod writer;

use std::sync::Arc;

pub use beside::file_beside;
pub use block::Codec;
pub use budget::{Budget, Reservation};
pub use error::{Result, StoreError};
pub use folder::{Files, Folder, Home, TableKind, table_number};
pub use key::{Key, KeyRange, KeyTask, SavedRange, with_key};
#[cfg(test)]
pub use key::{MAX_KEY_BITS, Wide};
pub use mapping::limit_mapped_bytes;
pub use parcel::Parcel;
pub use plan::MemoryPlan;
pub use saved::{Loader, SavedFiles, SavedTable, Saver, TOLERATED_OVERDRAFT};
pub use sections::Sections;
pub use table::{AnyTable, Table};
pub use writer::TableWriter;

/// Where one search keeps its tables, and how much it may keep.
pub struct Store {
    pub plan: MemoryPlan,
    pub folder: Arc<Folder>,
    /// Compressed segments that have no file yet.
    resident: Arc<Budget>,
    /// Decoded copies of small layers, which a deep search reads again and again.
    decoded: Arc<Budget>,
    /// Sorted runs that are merged without ever being compressed.
    pub held: Arc<Budget>,
    pub indexes: Arc<Budget>,
}

impl Store {
    pub fn new(plan: MemoryPlan, folder: Arc<Folder>) -> Self {
        Self {
            resident: Budget::new(plan.resident_bytes),
            decoded: Budget::new(plan.decoded_bytes),
            held: Budget::new(plan.held_bytes),
            indexes: Budget::new(plan.index_bytes),
            plan,
            folder,
        }
    }
}
