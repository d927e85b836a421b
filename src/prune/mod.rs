//! Rules that drop states which lie on no solution. Each says why it is sound.

mod dead_squares;
mod estimate;
mod freeze;
#[cfg(test)]
mod tests;

pub use dead_squares::BoxMoves;
pub use estimate::{Distance, NearestTarget};
pub use freeze::{BitFreeze, CellFreeze};

/// Which rules are switched on.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub dead_squares: bool,
    pub freeze: bool,
}
