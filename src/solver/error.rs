//! Why a job could not go on. A limit is not an error: it is an [`Outcome`](super::Outcome).

use crate::config::ConfigError;
use crate::store::StoreError;

/// A fault, or a request that cannot be met.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JobError {
    /// The settings, or the way that they were combined, make no sense.
    #[error("{0}")]
    Usage(String),
    /// A file could not be read or written.
    #[error("{0}")]
    Io(String),
    /// A stored file is not as it was written.
    #[error("{0}")]
    Damaged(String),
    /// The disk had no room for a checkpoint. The one before it stands.
    #[error("{0}")]
    DiskFull(String),
    /// Another process is running the job.
    #[error("{0}")]
    InUse(String),
    /// The solver caught itself in a mistake, and so gives no answer.
    #[error("internal error: {0}")]
    Internal(String),
}

impl From<StoreError> for JobError {
    fn from(error: StoreError) -> Self {
        Self::from(&error)
    }
}

impl From<&StoreError> for JobError {
    fn from(error: &StoreError) -> Self {
        match error {
            StoreError::DiskFull { .. } => Self::DiskFull(error.to_string()),
            StoreError::Damaged { .. } => Self::Damaged(error.to_string()),
            _ => Self::Io(error.to_string()),
        }
    }
}

impl From<ConfigError> for JobError {
    fn from(error: ConfigError) -> Self {
        Self::Usage(error.to_string())
    }
}
