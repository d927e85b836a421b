//! A push-optimal Sokoban solver for searches larger than memory.

#[doc(hidden)]
pub mod cli;
mod format;
mod level;

pub use format::{
    Collection, Entry, FormatError, InvalidLevel, MovesError, StoredSolution, parse_lurd,
    write_entry,
};
pub use level::{Direction, Level, LevelError, Metrics, ReplayError, Solution, Square};
