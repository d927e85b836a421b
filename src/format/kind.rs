//! The formats of level files, and their names.

use std::fmt;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// Read as SOK, of which it is a part.
    Xsb,
    Sok,
    Slc,
    Lab,
}

impl Format {
    /// The format that a name or an extension stands for, in either case.
    pub fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "xsb" | "txt" => Some(Self::Xsb),
            "sok" => Some(Self::Sok),
            "slc" | "xml" => Some(Self::Slc),
            "lab" => Some(Self::Lab),
            _ => None,
        }
    }

    pub fn by_extension(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }

    /// Whether it is plain text, which holds all that an entry can have.
    pub fn is_text(self) -> bool {
        matches!(self, Self::Xsb | Self::Sok)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Xsb => "XSB",
            Self::Sok => "SOK",
            Self::Slc => "SLC",
            Self::Lab => "LAB",
        })
    }
}
