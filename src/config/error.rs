//! Why a setting was refused, and where it stood.

/// A setting or a config file that cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// No option has this key.
    #[error("unknown key `{key}`; the nearest known key is `{nearest}`")]
    #[non_exhaustive]
    UnknownKey {
        /// The key as it was written.
        key: String,
        /// The known key that is most like it.
        nearest: String,
    },

    /// The value does not suit its key.
    #[error("invalid value `{value}` for `{key}`: {cause}")]
    #[non_exhaustive]
    InvalidValue {
        /// The option's key.
        key: String,
        /// The value as it was written.
        value: String,
        /// What is wrong with it.
        cause: String,
    },

    /// A config file cannot be read.
    #[error("cannot read the config {file}: {cause}")]
    #[non_exhaustive]
    Unreadable {
        /// The name or path that was given.
        file: String,
        /// What went wrong.
        cause: String,
    },

    /// A line of a config file is no valid TOML, or holds a setting that was refused.
    #[error("{file}, line {line}: {cause}")]
    #[non_exhaustive]
    InFile {
        /// The file's name or path.
        file: String,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
}
