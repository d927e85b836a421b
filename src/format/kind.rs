//! The formats of level files, and how a file's first bytes tell them apart.

use std::fmt;
use std::io::{self, Cursor, Read};
use std::path::Path;

use super::decode::{Decoder, Encoding};
use super::lines::{Lines, unquoted};
use super::shape::Shape;
use super::{lab, slc};

const HEAD_BYTES: u64 = 4096;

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

    pub fn by_content(mut reader: impl Read) -> io::Result<Self> {
        Ok(Head::read(&mut reader, None)?.format())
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

/// The start of a file.
pub(super) struct Head {
    pub bytes: Vec<u8>,
    /// Its lines that are not blank, trimmed.
    pub lines: Vec<String>,
}

impl Head {
    pub fn read(reader: &mut impl Read, encoding: Option<Encoding>) -> io::Result<Self> {
        let mut bytes = Vec::new();
        reader.take(HEAD_BYTES).read_to_end(&mut bytes)?;
        // What is wrong with the bytes is reported by the reader that meets it.
        let mut text = Lines::new(Decoder::new(Cursor::new(bytes.clone()), encoding));
        let lines = std::iter::from_fn(|| text.next_line().ok().flatten())
            .skip_while(|line| Shape::of(line) == Shape::Blank)
            .filter(|line| !line.is_empty())
            .map(|line| line.trim().to_owned())
            .collect();
        Ok(Self { bytes, lines })
    }

    /// Whether the first board is quoted, as in the answer to an e-mail.
    pub fn is_quoted(&self) -> bool {
        let is_row = |line: &&String| line.contains('#') && Shape::of(unquoted(line)) == Shape::Row;
        let mut rows = self.lines.iter().filter(is_row);
        let first = rows.find(|row| row.contains(['@', '+', '$', '*', '.']));
        first.is_some_and(|row| row.starts_with('>'))
    }

    pub fn format(&self) -> Format {
        if slc::starts(&self.lines) {
            Format::Slc
        } else if lab::starts(&self.lines) {
            Format::Lab
        } else {
            Format::Sok
        }
    }
}
