//! Why the library cannot be used.

use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

pub type Result<T, E = LibraryError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum LibraryError {
    #[error("there is no data folder for the library: set HOME or XDG_DATA_HOME")]
    NoDataFolder,
    #[error(
        "{path}: the library is damaged: {why}; it is left as it is, so restore it, or move it away to start a new one"
    )]
    Damaged { path: PathBuf, why: String },
    #[error(
        "{path}: the library has schema {found}, and this program reads only up to {known}: use a newer sokodeep",
        known = super::queries::SCHEMA_VERSION
    )]
    Newer { path: PathBuf, found: i64 },
    #[error("{path}: cannot use the library: {why}")]
    Unusable { path: PathBuf, why: String },
    #[error("internal error: a solution does not carry over to the level's normal form")]
    NotCarried,
}

/// What ends a transaction. SQLite's errors do not know their file.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Library(#[from] LibraryError),
}

impl Fault {
    pub fn in_file(self, path: &Path) -> LibraryError {
        let error = match self {
            Self::Sqlite(error) => error,
            Self::Library(error) => return error,
        };
        let (path, why) = (path.into(), error.to_string());
        match error.sqlite_error_code() {
            // With no code, or with the general one, a table or a value is not as the schema says.
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt | ErrorCode::Unknown)
            | None => LibraryError::Damaged { path, why },
            Some(ErrorCode::DatabaseBusy) => LibraryError::Unusable {
                path,
                why: "another program keeps it locked".into(),
            },
            Some(_) => LibraryError::Unusable { path, why },
        }
    }
}
