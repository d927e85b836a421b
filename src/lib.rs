//! A push-optimal Sokoban solver for searches larger than memory.

mod level;

pub use level::{Direction, Level, LevelError, Metrics, ReplayError, Solution, Square};
