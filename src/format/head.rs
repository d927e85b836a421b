//! How a file's first bytes tell its format.

use std::io::{self, Cursor, Read};

use super::decode::{Decoder, Encoding};
use super::kind::Format;
use super::lines::{Lines, unquoted};
use super::shape::Shape;
use super::{lab, slc};

const HEAD_BYTES: u64 = 4096;

impl Format {
    pub fn by_content(mut reader: impl Read) -> io::Result<Self> {
        Ok(Head::read(&mut reader, None)?.format())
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
