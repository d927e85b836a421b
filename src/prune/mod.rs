//! Rules that drop states, and bounds on what is left. Each says why it is sound.

mod bounds;
mod corrals;
mod dead_squares;
mod estimate;
mod freeze;
mod patterns;
#[cfg(test)]
mod tests;
mod tunnel;
mod wide_board;

pub use bounds::{BoundRules, Bounds, Distances, Estimator, Geometry};
pub use corrals::Corrals;
pub use dead_squares::BoxMoves;
pub use estimate::{Distance, NearestTarget};
pub use freeze::{BitFreeze, CellFreeze};
pub use patterns::{Builder, MOST_PATTERN_BOXES, Pattern, Patterns};
pub use tunnel::Tunnels;
use wide_board::WideBoard;

/// Which rules are switched on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    pub dead_squares: bool,
    pub freeze: bool,
    /// These two reorder pushes, and so hold only for an expander that asks for that.
    pub pi_corrals: bool,
    pub tunnels: bool,
    pub symmetry: bool,
}
