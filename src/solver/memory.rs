//! How the memory of one level's search is divided.
//!
//! A plain search has it all for its layers. Any other keeps three quarters for them, and the last
//! quarter is [`Spare`].

use crate::config::{Config, Estimate};
use crate::level::Level;
use crate::store::MemoryPlan;

const MAX_CACHE_BYTES: u64 = 48 << 20;

/// What the layers' [`MemoryPlan`] may divide of `bytes`.
pub fn for_layers(config: &Config, level: &Level, bytes: u64) -> u64 {
    if config.has_schedule(level) || config.estimate == Estimate::Max {
        bytes / 4 * 3
    } else {
        bytes
    }
}

#[derive(Clone, Copy)]
pub struct Spare {
    /// Half: for the finders or, in their stead, for building a heuristic's tables.
    pub working_bytes: u64,
    /// An eighth for each side.
    pub table_bytes: u64,
    /// An eighth for each side, of which this is one thread's part.
    pub cache_bytes: usize,
}

impl Spare {
    pub fn beside(plan: &MemoryPlan) -> Self {
        let bytes = plan.total_bytes / 3;
        Self {
            working_bytes: bytes / 2,
            table_bytes: bytes / 8,
            cache_bytes: (bytes / 8 / plan.threads as u64).min(MAX_CACHE_BYTES) as usize,
        }
    }
}
