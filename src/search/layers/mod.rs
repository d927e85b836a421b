//! Grows one sorted layer from another, within fixed memory and on every core.
//!
//! Workers [expand](expand) parents into sorted runs, which are then [merged](merge) by key range
//! and compared with earlier layers: delayed duplicate detection. [`Growth`] drives both and can
//! pause anywhere between units of work. The layer that results never depends on threads, memory,
//! disk or timing, nor on the ranks that [share](shared) it.

mod expand;
mod frontier;
mod growth;
mod merge;
mod partition;
mod ranges;
mod runs;
mod saved;
mod shared;
mod sink;
mod stretches;
mod workers;

pub use frontier::Frontier;
pub use growth::{Grown, Growth, Recipe};
pub use merge::{MergeRules, Within};
pub use saved::{SavedGrowth, SavedRuns, SavedSearch};
pub use shared::{FollowersPart, Sharing, Tools, followers_part};
pub use sink::{Expander, Flow, Halt, Sink, all_children, collect_children};
pub use workers::{Expanders, Workers};
