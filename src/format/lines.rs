//! Text to lines, whatever their ends, within the limits on a file.

use std::io::{self, BufRead, BufReader, Read};

use super::decode::Decoder;
use super::error::Fatal;
use super::{MAX_FILE_BYTES, MAX_ITEM_BYTES, MIB, rle};

pub(super) type Source = Box<dyn Read + Send>;

/// About what a line costs in memory beside its text.
const LINE_OVERHEAD_BYTES: u64 = 16;

pub(super) struct Lines {
    reader: BufReader<Decoder<'static>>,
    after_carriage_return: bool,
    /// The number of the line returned last.
    pub number: usize,
    bytes: u64,
    /// The most that one level, with the text above it, may come to.
    pub level_budget: u64,
    level_bytes: u64,
}

impl Lines {
    pub fn new(text: Decoder<'static>) -> Self {
        Self {
            reader: BufReader::new(text),
            after_carriage_return: false,
            number: 0,
            bytes: 0,
            level_budget: u64::MAX,
            level_bytes: 0,
        }
    }

    /// What is read from now on counts for the next level.
    pub fn end_level(&mut self) {
        self.level_bytes = 0;
    }

    /// Counts bytes towards the limits on the size of a file and of a level.
    fn charge(&mut self, bytes: u64) -> Result<(), Fatal> {
        self.bytes += bytes;
        if self.bytes > MAX_FILE_BYTES {
            return Err(Fatal::too_large());
        }
        self.hold(bytes)
    }

    /// Counts what a row with run lengths or tabs grows by, if it expands to `length` characters.
    pub fn charge_row(&mut self, row: &str, length: u64) -> Result<(), Fatal> {
        self.charge(length.saturating_sub(row.len() as u64))?;
        let more = |character| match character {
            '\t' => 7,
            '|' => LINE_OVERHEAD_BYTES,
            _ => 0,
        };
        self.hold(rle::expanded_sum(row, more).unwrap_or(0))
    }

    fn hold(&mut self, bytes: u64) -> Result<(), Fatal> {
        self.level_bytes = self.level_bytes.saturating_add(bytes);
        if self.level_bytes > self.level_budget {
            return Err(Fatal::OverBudget(self.number.max(1)));
        }
        Ok(())
    }

    /// The next line, without its end or trailing white space.
    pub fn next_line(&mut self) -> Result<Option<String>, Fatal> {
        let Some(bytes) = self.next_raw_line()? else {
            return Ok(None);
        };
        self.number += 1;
        self.hold(LINE_OVERHEAD_BYTES)?;
        let mut text = String::from_utf8(bytes).map_err(io::Error::other)?;
        if !text.is_ascii() {
            text = text.chars().filter_map(as_typed).collect();
        }
        // DOS ended a file with Ctrl-Z.
        let kept = text.trim_end_matches(|c: char| c.is_whitespace() || c == '\x1A');
        text.truncate(kept.len());
        Ok(Some(text))
    }

    fn next_raw_line(&mut self) -> Result<Option<Vec<u8>>, Fatal> {
        let mut line = Vec::new();
        loop {
            let buffer = match self.reader.fill_buf() {
                Ok([]) => return Ok((!line.is_empty()).then_some(line)),
                Ok(buffer) => buffer,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error.into()),
            };
            let skip = usize::from(self.after_carriage_return && buffer[0] == b'\n');
            let buffer = &buffer[skip..];
            let end = memchr::memchr3(b'\n', b'\r', 0, buffer);
            let terminator = end.map(|end| buffer[end]);
            let text = &buffer[..end.unwrap_or(buffer.len())];
            line.extend_from_slice(text);
            let used = skip + text.len() + usize::from(end.is_some());
            self.reader.consume(used);
            self.charge(used as u64)?;
            self.after_carriage_return = terminator == Some(b'\r');
            if line.len() as u64 > MAX_ITEM_BYTES {
                return Err(self.refuse(&format!("is longer than {} MiB", MAX_ITEM_BYTES / MIB)));
            }
            match terminator {
                Some(0) => return Err(self.refuse("holds a NUL byte: this is not a text file")),
                Some(_) => return Ok(Some(line)),
                None => {}
            }
        }
    }

    fn refuse(&self, why: &str) -> Fatal {
        Fatal::Content(format!("line {} {why}", self.number + 1))
    }
}

/// Undoes what web pages and joined files add: invisible marks and special spaces.
pub(super) fn as_typed(character: char) -> Option<char> {
    match character {
        '\u{FEFF}' | '\u{200B}' | '\u{2060}' => None,
        '\u{A0}' | '\u{2000}'..='\u{200A}' | '\u{202F}' => Some(' '),
        _ => Some(character),
    }
}

/// A line without the marks that quote it in an e-mail.
pub(super) fn unquoted(text: &str) -> &str {
    let marks = text.len() - text.trim_start_matches(['>', ' ']).len();
    text[..marks]
        .rfind('>')
        .map_or(text, |last| &text[last + 1..])
}
