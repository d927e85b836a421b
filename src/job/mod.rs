//! Runs searches under a configuration and its limits.

mod attempt;
pub mod config;
mod error;
mod machine;
mod outcome;
mod single;

pub use error::JobError;
pub use outcome::{Answer, Limit, Outcome};
pub use single::solve;
