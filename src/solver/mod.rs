//! One level: the scheduler, its memory, its proof and its snapshot.

mod address_space;
pub mod attempt;
mod error;
pub mod improve;
pub mod machine;
mod outcome;
pub mod schedule;
mod single;

pub use error::JobError;
pub use outcome::{Answer, Limit, Outcome};
pub use single::{solve, solve_watched};

pub type Result<T> = std::result::Result<T, JobError>;
