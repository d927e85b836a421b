//! Lines of XML to tags and text.
//!
//! A document type is skipped, and only XML's own five entities and numbered characters are
//! expanded. So no other file is ever opened, and no text is longer than it is in the file.

use std::error::Error;
use std::io::{self, BufRead, Read};

use quick_xml::XmlVersion;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};

use crate::format::error::Fatal;
use crate::format::lines::Lines;
use crate::format::{MAX_ITEM_BYTES, MIB};

/// SLC nests four deep.
const MAX_DEPTH: usize = 64;

pub(super) enum Token {
    Open(Tag),
    Close,
    Text(String),
    /// An entity that is not expanded, as it is written.
    Entity(String),
}

pub(super) struct Tag {
    pub name: String,
    attributes: Vec<(String, String)>,
}

impl Tag {
    /// Empty if the tag has none of that name.
    pub fn attribute(&self, name: &str) -> &str {
        let found = self.attributes.iter().find(|(key, _)| key == name);
        found.map_or("", |(_, value)| value)
    }
}

pub(super) struct Tokens {
    reader: quick_xml::Reader<Feed>,
    buffer: Vec<u8>,
    /// The number of elements that are open.
    pub depth: usize,
}

impl Tokens {
    pub fn new(lines: Lines) -> Self {
        let mut reader = quick_xml::Reader::from_reader(Feed {
            lines,
            line: Vec::new(),
            used: 0,
            event_bytes: 0,
            failure: None,
        });
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        Self {
            reader,
            buffer: Vec::new(),
            depth: 0,
        }
    }

    /// The line on which the last token ends.
    pub fn line(&self) -> usize {
        self.reader.get_ref().lines.number
    }

    pub fn lines(&mut self) -> &mut Lines {
        &mut self.reader.get_mut().lines
    }

    /// The file may end only where no element is open.
    pub fn next_token(&mut self) -> Result<Option<Token>, Fatal> {
        let token = loop {
            self.buffer.clear();
            self.reader.get_mut().event_bytes = 0;
            match self.reader.read_event_into(&mut self.buffer) {
                Ok(Event::Start(start)) => break tag(&start).map(Token::Open),
                Ok(Event::End(_)) => break Ok(Token::Close),
                Ok(Event::Text(text)) => break Ok(Token::Text(text.xml10_content().into())),
                Ok(Event::CData(text)) => break Ok(Token::Text(text.xml10_content().into())),
                Ok(Event::GeneralRef(entity)) => break Ok(expand(&entity)),
                Ok(Event::Eof) if self.depth == 0 => return Ok(None),
                Ok(Event::Eof) => break Err("the file ends before its closing tags".into()),
                Ok(_) => {}
                Err(error) => break Err(error.source().unwrap_or(&error).to_string()),
            }
        };
        match token {
            Ok(Token::Open(_)) if self.depth == MAX_DEPTH => {
                return Err(self.broken(&format!("elements nested more than {MAX_DEPTH} deep")));
            }
            Ok(Token::Open(_)) => self.depth += 1,
            Ok(Token::Close) => self.depth -= 1,
            _ => {}
        }
        token.map(Some).map_err(|cause| self.broken(&cause))
    }

    fn broken(&mut self, cause: &str) -> Fatal {
        let failure = self.reader.get_mut().failure.take();
        failure.unwrap_or_else(|| {
            Fatal::Content(format!("line {}: broken SLC (XML): {cause}", self.line()))
        })
    }
}

fn tag(start: &BytesStart) -> Result<Tag, String> {
    let mut attributes = Vec::new();
    for attribute in start.attributes() {
        let attribute = attribute.map_err(|error| error.to_string())?;
        // A value with a bare `&` or an unknown entity stays as it is written.
        let value = attribute.normalized_value(XmlVersion::Implicit1_0);
        let value = value.unwrap_or_else(|_| attribute.value.clone());
        attributes.push((attribute.key.0.to_owned(), value.into_owned()));
    }
    let name = start.local_name().as_ref().to_owned();
    Ok(Tag { name, attributes })
}

fn expand(entity: &BytesRef) -> Token {
    let name: &str = entity;
    match (entity.resolve_char_ref(), resolve_xml_entity(name)) {
        (Ok(Some(character)), _) => Token::Text(character.into()),
        (_, Some(text)) => Token::Text(text.to_owned()),
        _ => Token::Entity(format!("&{name};")),
    }
}

/// Decoded lines as bytes again, one line at a time, so that the line being read is known.
struct Feed {
    lines: Lines,
    line: Vec<u8>,
    used: usize,
    /// The parser holds a whole tag, comment or text, so its size is bounded here.
    event_bytes: u64,
    /// The parser passes on only `io::Error`.
    failure: Option<Fatal>,
}

impl Feed {
    fn refill(&mut self) -> Result<(), Fatal> {
        if self.event_bytes > MAX_ITEM_BYTES {
            let (line, limit) = (self.lines.number, MAX_ITEM_BYTES / MIB);
            let cause = format!("line {line}: a tag or text of more than {limit} MiB");
            return Err(Fatal::Content(cause));
        }
        let line = self.lines.next_line()?;
        self.line = line.map_or_else(Vec::new, |line| (line + "\n").into_bytes());
        self.used = 0;
        Ok(())
    }
}

impl BufRead for Feed {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.used == self.line.len()
            && let Err(fatal) = self.refill()
        {
            self.failure = Some(fatal);
            return Err(io::ErrorKind::Other.into());
        }
        Ok(&self.line[self.used..])
    }

    fn consume(&mut self, amount: usize) {
        self.used += amount;
        self.event_bytes += amount as u64;
    }
}

impl Read for Feed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}
