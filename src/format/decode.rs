//! Bytes to UTF-8, for every file that people write: levels, moves, configs and experiments.
//!
//! Compact Encoding Detection recognises the encoding, UTF-16 without a byte order mark included.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::str::FromStr;

use compact_enc_det::{DetectHints, Language, detect_encoding};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};

/// Half of what the detector looks at, which leaves room for the rest of a line.
const SAMPLE_BYTES: u64 = 128 << 10;

/// An encoding, known by any of its names on the web.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub(crate) struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    pub const UTF_8: Self = Self(encoding_rs::UTF_8);
}

impl FromStr for Encoding {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        known.map(Self).ok_or_else(|| {
            format!("unknown encoding {name:?}; try utf-8, latin1, windows-1251, gbk or shift_jis")
        })
    }
}

impl TryFrom<String> for Encoding {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl From<Encoding> for &str {
    fn from(encoding: Encoding) -> Self {
        encoding.0.name()
    }
}

/// A reader of UTF-8. Bytes that mean nothing in their encoding become U+FFFD.
pub(crate) struct Decoder<'a> {
    /// The part of the file whose encoding is known.
    text: Box<dyn Read + Send + 'a>,
    /// The part after it. Plain ASCII settles nothing, so the detector is then asked again.
    rest: Option<Box<dyn BufRead + Send + 'a>>,
    given: Option<Encoding>,
    declared: String,
}

impl<'a> Decoder<'a> {
    /// Without a `given` encoding it is guessed. A byte order mark overrules both.
    pub fn new(bytes: impl Read + Send + 'a, given: Option<Encoding>) -> Self {
        Self {
            text: Box::new(io::empty()),
            rest: Some(Box::new(BufReader::new(bytes))),
            given,
            declared: String::new(),
        }
    }

    /// What a file says of itself is only a hint, since editors save it anew and leave that alone.
    pub fn declared_as(self, name: &str) -> Self {
        let declared = name.to_owned();
        Self { declared, ..self }
    }

    fn recognise(&mut self, mut bytes: Box<dyn BufRead + Send + 'a>) -> io::Result<()> {
        let mut sample = Vec::new();
        (&mut bytes).take(SAMPLE_BYTES).read_to_end(&mut sample)?;
        // Half a character at the end would mislead it.
        (&mut bytes)
            .take(SAMPLE_BYTES)
            .read_until(b'\n', &mut sample)?;
        let hints = DetectHints {
            meta_charset_hint: &self.declared,
            // A title or two is little evidence. This leans to Western Europe's Latin-1.
            language_hint: Some(Language::GERMAN),
            ..DetectHints::default()
        };
        let guess = detect_encoding(&sample, hints);
        let is_ascii = guess.encoding == compact_enc_det::Encoding::ASCII_7BIT && sample.is_ascii();
        if is_ascii && self.given.is_none() {
            self.rest = (sample.len() as u64 >= SAMPLE_BYTES).then_some(bytes);
            self.text = Box::new(Cursor::new(sample));
            return Ok(());
        }
        let encoding = self.given.or(guess.mime_name.parse().ok());
        self.text = Box::new(
            DecodeReaderBytesBuilder::new()
                .encoding(Some(encoding.unwrap_or(Encoding::UTF_8).0))
                .bom_override(true)
                .build(Cursor::new(sample).chain(bytes)),
        );
        Ok(())
    }
}

impl Read for Decoder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.text.read(buffer)?;
            match self.rest.take_if(|_| read == 0 && !buffer.is_empty()) {
                Some(rest) => self.recognise(rest)?,
                None => return Ok(read),
            }
        }
    }
}
