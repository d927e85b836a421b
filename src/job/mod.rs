//! Runs searches under a configuration and its limits, and keeps their work safe.
//!
//! A [`Job`] is a file of levels, settings, and a [folder](folder) with all that is known so far.
//! [`solve`] is the same search for one level, with nothing kept.

mod address_space;
mod attempt;
pub mod builds;
pub mod config;
mod error;
pub mod export;
pub mod folder;
mod history;
mod improve;
mod knowledge;
pub mod machine;
mod outcome;
pub mod priority;
mod progress;
mod record;
mod run;
mod schedule;
mod selection;
mod setup;
mod single;
mod source;
mod strategy;
#[cfg(test)]
mod tests;

pub use error::JobError;
pub use history::BoundsAt;
pub use improve::improve;
pub use knowledge::{Bound, Knowledge, Lesson, Prior};
pub use outcome::{Answer, Limit, Outcome};
pub use progress::Progress;
pub use record::{Record, fingerprint};
pub use run::{Ending, Observer};
pub use selection::Selection;
pub use setup::{Job, Stored};
pub use single::{solve, solve_watched};
pub use source::Source;

type Result<T> = std::result::Result<T, JobError>;
