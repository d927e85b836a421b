//! How the memory of one level's search is divided.
//!
//! A plain search has it all for its layers. Any other keeps two thirds for them, and the last
//! third is [`Spare`].

use crate::config::{Config, Estimate};
use crate::level::Level;
use crate::store::MemoryPlan;

const MAX_CACHE_BYTES: u64 = 48 << 20;
/// About the least that layers can do with. The relaxation has no part of it.
const MIN_LAYER_BYTES: u64 = 8 << 20;
const MIN_RELAXATION_BYTES: u64 = 256 << 10;

/// What the layers' [`MemoryPlan`] may divide of `bytes`.
pub fn for_layers(config: &Config, level: &Level, bytes: u64) -> u64 {
    if config.has_schedule(level) || config.estimate == Estimate::Max {
        (bytes / 4 * 3).min((bytes / 3 * 2) + MIN_LAYER_BYTES / 9)
    } else {
        bytes
    }
}

#[derive(Clone, Copy)]
pub struct Spare {
    /// A third: for the finders or, in their stead, for building a heuristic's tables.
    pub working_bytes: u64,
    /// Up to a third.
    pub relaxation_bytes: u64,
    /// A twelfth for each side.
    pub table_bytes: u64,
    /// A twelfth for each side, of which this is one thread's part.
    pub cache_bytes: usize,
}

impl Spare {
    pub fn beside(plan: &MemoryPlan) -> Self {
        let bytes = plan.total_bytes / 2;
        Self {
            working_bytes: bytes / 3,
            relaxation_bytes: (plan.total_bytes.saturating_sub(MIN_LAYER_BYTES) / 6)
                .max(MIN_RELAXATION_BYTES),
            table_bytes: bytes / 12,
            cache_bytes: (bytes / 12 / plan.threads as u64).min(MAX_CACHE_BYTES) as usize,
        }
    }
}
