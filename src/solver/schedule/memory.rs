//! How the schedule divides the quarter of the memory that the plan leaves it.
//!
//! Half is for the finders and the optimizer or, in their stead, for building patterns. A quarter
//! is for the patterns, and a quarter for the caches of the bounds.

use super::Shared;
use crate::heuristics::Patterns;

const MAX_PATTERNS: u64 = 400_000;
const MAX_CACHE_BYTES: u64 = 32 << 20;

impl Shared<'_> {
    fn spare_bytes(&self) -> u64 {
        self.store.plan.total_bytes / 3
    }

    pub(super) fn building_bytes(&self) -> u64 {
        self.spare_bytes() / 2
    }

    pub(super) fn beam_bytes(&self) -> u64 {
        self.building_bytes() / 8
    }

    /// The optimizer's part too, until there is a solution.
    pub(super) fn features_bytes(&self, has_solution: bool) -> usize {
        (self.building_bytes() / 8 * if has_solution { 3 } else { 7 }) as usize
    }

    pub(super) fn optimizer_bytes(&self) -> usize {
        (self.building_bytes() / 2) as usize
    }

    /// For each side.
    pub(super) fn max_patterns(&self) -> usize {
        (self.spare_bytes() / 8 / Patterns::BYTES_EACH).min(MAX_PATTERNS) as usize
    }

    /// For each side and thread.
    pub(super) fn cache_bytes(&self) -> usize {
        (self.spare_bytes() / 8 / self.store.plan.threads as u64).min(MAX_CACHE_BYTES) as usize
    }
}
