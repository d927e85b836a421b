//! An experiment's runs as a Slurm job array, on a folder that the nodes share.
//!
//! Slurm alone knows what is queued, and the runs' folders alone know what has finished. A
//! [submission] records only which runs each task was given, so no crash leaves a stale state.

mod commands;
mod log;
mod pinned;
mod queue;
mod request;
mod scratch;
mod script;
mod settings;
mod submission;
mod task;

pub use queue::{Queue, preview, submit};
pub use settings::Settings;
pub use task::Task;

use super::{ExperimentError, Result};
use request::Request;
use submission::Submission;
