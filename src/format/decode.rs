//! Bytes to lines of text, whatever the encoding and the line ends.
//!
//! UTF-16 is known by its first bytes. Anything else is UTF-8 where a line is valid as such, and
//! Windows-1252 (which includes Latin-1) where it is not, so one bad byte spoils one title at most.
//! An encoding that the file declares takes the place of Windows-1252 only, since editors save a
//! file as UTF-8 and leave its declaration alone.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::Fatal;
use super::{MAX_FILE_BYTES, MAX_ITEM_BYTES, MIB};

pub(super) type Source = Box<dyn Read + Send>;

/// Files that are mistaken for level text, by their first bytes.
const SIGNATURES: [(&[u8], &str); 7] = [
    (b"\xFF\xFE\0\0", "UTF-32"),
    (b"\0\0\xFE\xFF", "UTF-32"),
    (b"\x1F\x8B", "gzip"),
    (b"PK\x03\x04", "ZIP"),
    (b"\x28\xB5\x2F\xFD", "zstd"),
    (b"%PDF", "PDF"),
    (b"{\\rt", "RTF"),
];

pub(super) struct Lines {
    reader: BufReader<Source>,
    sniffed: bool,
    /// Of lines that are not UTF-8.
    fallback: &'static Encoding,
    after_carriage_return: bool,
    /// The number of the line returned last.
    pub number: usize,
    bytes: u64,
}

impl Lines {
    pub fn new(source: Source) -> Self {
        Self {
            reader: BufReader::new(source),
            sniffed: false,
            fallback: WINDOWS_1252,
            after_carriage_return: false,
            number: 0,
            bytes: 0,
        }
    }

    /// Takes note of the encoding that the file declares.
    pub fn expect(&mut self, declared: &'static Encoding) {
        if declared.is_ascii_compatible() && declared != UTF_8 {
            self.fallback = declared;
        }
    }

    /// Counts bytes towards the limit on the size of a file.
    pub fn charge(&mut self, bytes: u64) -> Result<(), Fatal> {
        self.bytes += bytes;
        if self.bytes > MAX_FILE_BYTES {
            return Err(Fatal::too_large());
        }
        Ok(())
    }

    /// The next line, without its end or trailing white space.
    pub fn next_line(&mut self) -> Result<Option<String>, Fatal> {
        if !self.sniffed {
            self.sniff()?;
        }
        let Some(bytes) = self.next_raw_line()? else {
            return Ok(None);
        };
        self.number += 1;
        let mut text = String::from_utf8(bytes).unwrap_or_else(|error| {
            let bytes = error.as_bytes();
            let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
            self.fallback.decode_without_bom_handling(bytes).0.into()
        });
        if !text.is_ascii() {
            text = text.chars().filter_map(as_typed).collect();
        }
        // DOS ended a file with Ctrl-Z.
        let kept = text.trim_end_matches(|c: char| c.is_whitespace() || c == '\x1A');
        text.truncate(kept.len());
        Ok(Some(text))
    }

    fn sniff(&mut self) -> Result<(), Fatal> {
        self.sniffed = true;
        let mut source = std::mem::replace(self.reader.get_mut(), Box::new(io::empty()));
        let mut start = Vec::new();
        source.by_ref().take(4).read_to_end(&mut start)?;
        if let Some((_, name)) = SIGNATURES
            .iter()
            .find(|(bytes, _)| start.starts_with(bytes))
        {
            return Err(Fatal::unsupported(name));
        }
        let encoding = utf16_order(&start);
        let whole = Cursor::new(start).chain(source);
        *self.reader.get_mut() = match encoding {
            None => Box::new(whole),
            Some(_) => Box::new(
                DecodeReaderBytesBuilder::new()
                    .encoding(encoding)
                    .build(whole),
            ),
        };
        Ok(())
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

fn utf16_order(start: &[u8]) -> Option<&'static Encoding> {
    match start {
        [0xFF, 0xFE, ..] | [1..=0xFF, 0, 1..=0xFF, 0] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] | [0, 1..=0xFF, 0, 1..=0xFF] => Some(UTF_16BE),
        _ => None,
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
