//! Grows one sorted layer from another, within fixed memory and on every core.
//!
//! Workers [expand](expand) parents into sorted runs, which are then [merged](merge) by key range
//! and compared with earlier layers: delayed duplicate detection. [`Growth`] drives both and can
//! pause anywhere between units of work. The layer that results never depends on threads, memory,
//! disk or timing.

mod expand;
mod frontier;
mod growth;
mod merge;
mod ranges;
mod saved;
mod sink;
mod workers;

pub use frontier::Frontier;
pub use growth::{Grown, Growth, Recipe};
pub use merge::{MergeRules, Within};
pub use saved::SavedGrowth;
pub use sink::{Expander, Flow, Halt, Sink, all_children, collect_children};
pub use workers::{Expanders, Workers};

use crate::store::{Reservation, Table};

/// Sorted children, without repeats.
enum Run<K> {
    /// Small enough to be merged at once, without being compressed.
    Held {
        keys: Vec<K>,
        _memory: Reservation,
    },
    Stored(Table<K>),
}
