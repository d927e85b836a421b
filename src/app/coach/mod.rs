//! Help for a player: warnings that a position is lost, and hints on how to go on.
//!
//! "Lost" and "optimal" are proofs here as everywhere, and every line has been replayed.

mod known;
mod referee;
mod search;
#[cfg(test)]
mod tests;

pub use known::hint_from_known;
pub use referee::Referee;
pub use search::{hint_by_search, hint_by_search_within};

use crate::level::{Direction, Square};

/// A position that play has reached from a level's start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Situation {
    /// In the order of `Level::boxes`, each followed as it moves, so that it keeps its number.
    pub boxes: Vec<Square>,
    pub player: Square,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hint {
    /// All the steps from the situation to the end; none if it is solved.
    Line {
        steps: Vec<Direction>,
        /// Proved: no way on from here has fewer pushes.
        is_optimal: bool,
    },
    /// Proved to have no solution.
    Lost,
    /// Time ran out, or the search was cancelled.
    Nothing,
}

impl Hint {
    const SOLVED: Self = Self::Line {
        steps: Vec::new(),
        is_optimal: true,
    };
}
