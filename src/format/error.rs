//! What can be wrong with a whole file, and with one level in it.

use std::{fmt, io};

use super::{MAX_FILE_BYTES, MAX_ITEM_BYTES, MAX_ITEM_LINES, MIB};

/// Why a file cannot be read any further.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The system could not open or read it.
    #[error("{file}: {error}")]
    #[non_exhaustive]
    Io {
        /// The name of the file.
        file: String,
        /// What the system said.
        error: io::Error,
    },
    /// It holds no level, is of another format, or is too large.
    #[error("{file}: {cause}")]
    #[non_exhaustive]
    Content {
        /// The name of the file.
        file: String,
        /// What is wrong with it.
        cause: String,
    },
}

/// A [`FormatError`] that does not know the name of its file yet.
#[derive(Debug)]
pub(super) enum Fatal {
    Io(io::Error),
    Content(String),
    /// At this line a level has outgrown the memory that it was given.
    OverBudget(usize),
}

impl Fatal {
    pub fn too_large() -> Self {
        let limit = MAX_FILE_BYTES / MIB;
        Self::Content(format!(
            "larger than the limit of {limit} MiB, with run lengths expanded"
        ))
    }

    pub fn level_too_large(line: usize) -> Self {
        let limit = MAX_ITEM_BYTES / MIB;
        Self::Content(format!(
            "line {line}: a level or text of more than {limit} MiB or {MAX_ITEM_LINES} lines"
        ))
    }

    pub fn unsupported(format: &str) -> Self {
        Self::Content(format!(
            "{format} files are not supported; give the levels as XSB, SOK, SLC or LAB"
        ))
    }

    pub fn in_file(self, file: &str) -> FormatError {
        let file = file.to_owned();
        match self {
            Self::Io(error) => FormatError::Io { file, error },
            Self::Content(cause) => FormatError::Content { file, cause },
            Self::OverBudget(line) => {
                let cause = format!(
                    "line {line}: the level here, with its notes and its run lengths expanded, \
                     is too large for the memory limit; raise --memory"
                );
                FormatError::Content { file, cause }
            }
        }
    }
}

impl From<io::Error> for Fatal {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// What is wrong with a level, and where in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Problem {
    pub line: usize,
    pub column: Option<usize>,
    pub cause: String,
}

impl Problem {
    pub fn new(line: usize, cause: impl fmt::Display) -> Self {
        Self {
            line,
            column: None,
            cause: cause.to_string(),
        }
    }

    pub fn at_column(self, column: Option<usize>) -> Self {
        Self { column, ..self }
    }
}

/// Why one board of a file is not a level. It prints as file, level, line, column and cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidLevel {
    pub(super) file: String,
    pub(super) number: usize,
    pub(super) problem: Problem,
}

impl InvalidLevel {
    /// What is wrong, without the place.
    pub fn cause(&self) -> &str {
        &self.problem.cause
    }
}

impl fmt::Display for InvalidLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.problem.line;
        write!(f, "{}: level {}, line {line}", self.file, self.number)?;
        if let Some(column) = self.problem.column {
            write!(f, ", column {column}")?;
        }
        write!(f, ": {}", self.cause())
    }
}

impl std::error::Error for InvalidLevel {}
