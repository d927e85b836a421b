//! Passes that improve a solution. They prove nothing, and their results are replayed.

mod distances;
mod replan;
mod sweep;
#[cfg(test)]
mod tests;
mod window;

pub use sweep::{Effort, keep_pushing_same_box, keep_pushing_same_box_watched};

use crate::level::Solution;

/// What a pass lowers first. The number of pushes stays, and box changes never rise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    BoxChangesThenMoves,
    MovesThenBoxChanges,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    box_changes: u32,
    moves: u32,
}

impl Order {
    /// Less is better, among solutions with as many pushes.
    pub fn rank_of(self, solution: &Solution) -> [u64; 2] {
        let metrics = solution.metrics();
        match self {
            Self::BoxChangesThenMoves => [metrics.box_changes, metrics.moves],
            Self::MovesThenBoxChanges => [metrics.moves, metrics.box_changes],
        }
    }

    /// Less is better.
    fn rank(self, cost: Cost) -> u64 {
        let (first, second) = match self {
            Self::BoxChangesThenMoves => (cost.box_changes, cost.moves),
            Self::MovesThenBoxChanges => (cost.moves, cost.box_changes),
        };
        u64::from(first) << 32 | u64::from(second)
    }

    fn improves(self, new: Cost, old: Cost) -> bool {
        new.box_changes <= old.box_changes && self.rank(new) < self.rank(old)
    }
}
