//! The tags of an SLC file to entries. Nothing that the schema demands is demanded here but rows.

use super::xml::{Tag, Token, Tokens};
use crate::format::board::{self, Reading};
use crate::format::entry::Entry;
use crate::format::error::{Fatal, Problem};
use crate::format::kind::Format;
use crate::format::lines::{Lines, as_typed};
use crate::format::notes::{self, one_line};
use crate::format::shape::{Line, is_plain};
use crate::format::{Encoding, MAX_ITEM_BYTES, MAX_ITEM_LINES, rle};

pub(in crate::format) struct Reader {
    name: String,
    tokens: Tokens,
    count: usize,
    about: About,
    /// The author of the levels being read, if the file's first collection has another.
    later_author: String,
    /// For the next entry.
    warnings: Vec<String>,
}

/// What stands above the first level.
#[derive(Default)]
struct About {
    title: String,
    author: String,
    email: String,
    url: String,
    description: String,
}

/// All that an element holds.
#[derive(Default)]
struct Content {
    text: String,
    /// The first that is not expanded.
    entity: Option<String>,
}

impl Reader {
    /// `declared` is the name of the encoding that the file declares.
    pub fn new(name: String, lines: Lines, declared: Option<String>) -> Self {
        let unknown = declared.filter(|label| label.parse::<Encoding>().is_err());
        let warning = unknown.map(|label| format!("the unknown encoding {label:?} is ignored"));
        Self {
            name,
            tokens: Tokens::new(lines),
            count: 0,
            about: About::default(),
            later_author: String::new(),
            warnings: Vec::from_iter(warning),
        }
    }

    fn next_entry(&mut self) -> Result<Option<Entry>, Fatal> {
        while let Some(token) = self.tokens.next_token()? {
            let Token::Open(tag) = token else { continue };
            let is_above = self.count == 0;
            match tag.name.as_str() {
                "Level" => return self.level(&tag).map(Some),
                "LevelCollection" if is_above => self.about.author = author(&tag),
                "LevelCollection" => self.later_author = author(&tag),
                "Title" if is_above => self.about.title = self.prose()?,
                "Email" if is_above => self.about.email = self.prose()?,
                "Url" if is_above => self.about.url = self.prose()?,
                "Description" if is_above => self.about.description = self.prose()?,
                _ => {}
            }
        }
        match self.count {
            0 => Err(Fatal::Content(
                "no level found; this is XML, but without the <Level> elements of SLC".to_owned(),
            )),
            _ => Ok(None),
        }
    }

    fn level(&mut self, tag: &Tag) -> Result<Entry, Fatal> {
        let start = self.tokens.line();
        let (rows, reading) = self.board(start)?;
        self.tokens.lines().end_level();
        self.count += 1;
        let line = rows.first().map_or(start, |row| row.number);
        let mut entry = Entry::of_rows(Format::Slc, &self.name, self.count, line, rows, reading);
        entry.title = one_line(tag.attribute("Id"));
        let authors = [author(tag), self.later_author.clone()];
        let author = authors.iter().find_map(|author| note("Author", author));
        entry.notes.extend(author);
        entry.warnings.append(&mut self.warnings);
        entry.file_notes = std::mem::take(&mut self.about).into_notes();
        Ok(entry)
    }

    /// Reads up to the end of the level that starts on line `start`.
    fn board(&mut self, start: usize) -> Result<(Vec<Line>, Reading), Fatal> {
        let (mut rows, mut bytes, mut problem, mut stranger) = (Vec::new(), 0, None, None);
        loop {
            match self.tokens.next_token()? {
                Some(Token::Open(tag)) if tag.name == "L" => {
                    let line = self.tokens.line();
                    let Content { text, entity } = self.content()?;
                    bytes += text.len() as u64;
                    if rows.len() == MAX_ITEM_LINES || bytes > MAX_ITEM_BYTES {
                        return Err(Fatal::level_too_large(line));
                    }
                    problem = problem.or(entity.map(|it| Problem::new(line, unknown(&it))));
                    rows.push(self.row(line, &text)?);
                }
                Some(Token::Open(tag)) => {
                    self.content()?;
                    stranger.get_or_insert(tag.name);
                }
                Some(Token::Text(text) | Token::Entity(text)) if text.trim().is_empty() => {}
                // It may be a row that has lost its tags.
                Some(Token::Text(_) | Token::Entity(_)) => {
                    let cause = "text outside the <L> elements of the level";
                    problem.get_or_insert(Problem::new(self.tokens.line(), cause));
                }
                Some(Token::Close) | None => break,
            }
        }
        let ignored = stranger.map(|name| format!("<{name}> is no part of SLC, and is ignored"));
        self.warnings.extend(ignored);
        let reading = problem.map_or_else(|| board::read_marked(&rows, start), Reading::failed);
        Ok((rows, reading))
    }

    fn row(&mut self, line: usize, text: &str) -> Result<Line, Fatal> {
        let text: String = text.trim_end().chars().filter_map(as_typed).collect();
        if !is_plain(&text) {
            let length = rle::expanded_length(&text).unwrap_or(0);
            self.tokens
                .lines()
                .charge_row(&text, length.min(MAX_ITEM_BYTES))?;
        }
        Ok(Line::row(line, text))
    }

    fn prose(&mut self) -> Result<String, Fatal> {
        let Content { text, entity } = self.content()?;
        if let Some(entity) = entity.filter(|_| self.warnings.is_empty()) {
            self.warnings.push(unknown(&entity));
        }
        Ok(text)
    }

    /// Reads up to the end of the element that has just been opened.
    fn content(&mut self) -> Result<Content, Fatal> {
        let (depth, mut content) = (self.tokens.depth, Content::default());
        while self.tokens.depth >= depth {
            match self.tokens.next_token()? {
                Some(Token::Text(text)) => content.text.push_str(&text),
                Some(Token::Entity(entity)) => {
                    content.text.push_str(&entity);
                    content.entity.get_or_insert(entity);
                }
                Some(Token::Open(_) | Token::Close) => {}
                None => break,
            }
            if content.text.len() as u64 > MAX_ITEM_BYTES {
                return Err(Fatal::level_too_large(self.tokens.line()));
            }
        }
        Ok(content)
    }
}

impl Iterator for Reader {
    type Item = Result<Entry, Fatal>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_entry().transpose()
    }
}

impl About {
    fn into_notes(self) -> Vec<String> {
        let fields = [
            note("Collection", &self.title),
            note("Author", &self.author),
            note("Email", &self.email),
            note("Url", &self.url),
        ];
        let description = self.description.trim().lines().map(one_line);
        notes::paragraphs(fields.into_iter().flatten().chain(description))
    }
}

fn note(key: &str, value: &str) -> Option<String> {
    let value = one_line(value);
    (!value.is_empty()).then(|| format!("{key}: {value}"))
}

fn author(tag: &Tag) -> String {
    tag.attribute("Copyright").to_owned()
}

fn unknown(entity: &str) -> String {
    format!("the entity {entity} is not expanded; only those of XML itself are")
}
