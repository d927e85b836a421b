//! A push-optimal Sokoban solver for searches larger than memory.
//!
//! ```
//! use sokodeep::{BestBy, Config, Level, Outcome};
//!
//! let level = Level::from_rows(&["######", "#@$ .#", "######"])?;
//! match sokodeep::solve(&level, &Config::default())?.outcome {
//!     Outcome::Optimal(solution) => assert_eq!(solution.lurd(), "RR"),
//!     other => panic!("not proved: {other:?}"),
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
#[doc(hidden)]
pub mod cli;
mod coach;
mod experiment;
mod format;
mod generate;
mod job;
mod level;
mod library;
mod optimize;
mod play;
mod prune;
mod search;
mod store;
#[cfg(test)]
mod testing;
mod tui;
mod web;

pub use format::{
    Collection, Entry, FormatError, InvalidLevel, MovesError, StoredSolution, parse_lurd,
    write_entry,
};
pub use job::config::{
    BestBy, Config, ConfigError, Cpu, Estimate, Expansion, Objective, Priority, SearchOrder, Sides,
    Size, TimeLimits,
};
pub use job::{Answer, JobError, Limit, Outcome, solve};
pub use level::{Direction, Level, LevelError, Metrics, ReplayError, Solution, Square};
