//! Rules that drop states or moves. Each says why it is sound.

mod dead_squares;
mod freeze;
mod pi_corrals;
#[cfg(test)]
mod tests;
mod tunnels;

pub use dead_squares::BoxMoves;
pub use freeze::{BitFreeze, CellFreeze};
pub use pi_corrals::Corrals;
pub use tunnels::Tunnels;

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
