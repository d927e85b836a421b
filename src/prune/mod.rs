//! Rules that drop states, and bounds on what is left. Each says why it is sound.

mod bounds;
mod corral;
mod dead_squares;
mod estimate;
mod freeze;
mod patterns;
#[cfg(test)]
mod tests;
mod wide_board;

pub use bounds::{BoundRules, Bounds, Distances, Estimator, Geometry};
pub use corral::Corrals;
pub use dead_squares::BoxMoves;
pub use estimate::{Distance, NearestTarget};
pub use freeze::{BitFreeze, CellFreeze};
pub use patterns::{Builder, MOST_PATTERN_BOXES, Pattern, Patterns};
use wide_board::WideBoard;

/// Which rules are switched on.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub dead_squares: bool,
    pub freeze: bool,
}
