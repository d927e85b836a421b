//! Why an experiment could not go on. A run that fails is no error: it is a result.

use std::io;
use std::path::Path;

use crate::solver::JobError;

pub type Result<T, E = ExperimentError> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum ExperimentError {
    /// A mistake in the experiment's file, with its line.
    #[error("{0}")]
    Mistake(String),
    #[error("{0}")]
    Fault(String),
}

impl ExperimentError {
    pub fn io<'a>(action: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Self + 'a {
        move |error| Self::Fault(format!("cannot {action} {}: {error}", path.display()))
    }
}

impl From<JobError> for ExperimentError {
    fn from(error: JobError) -> Self {
        Self::Fault(error.to_string())
    }
}
