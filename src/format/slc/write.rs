//! Entries as SLC, by its schema. Each function returns what found no place.

use std::io::{self, Write};

use quick_xml::escape::escape;

use crate::format::board;
use crate::format::entry::Entry;
use crate::format::loss::Loss;
use crate::format::notes::{self, one_line};
use crate::format::shape::Line;

/// Notes for which SLC has no element go into the description.
pub fn begin(out: &mut dyn Write, file_notes: &[String]) -> io::Result<Vec<Loss>> {
    let mut rest: Vec<&str> = file_notes.iter().map(String::as_str).collect();
    let title = take(&mut rest, &["collection", "set", "title"]);
    let author = take_author(&mut rest);
    let email = take(&mut rest, &["email", "e-mail"]);
    let url = take(&mut rest, &["url", "homepage", "web site"]);
    writeln!(out, r#"<?xml version="1.0" encoding="utf-8"?>"#)?;
    writeln!(out, "<SokobanLevels>\n  <Title>{}</Title>", text(title))?;
    for note in &mut rest {
        if let Some(("description", value)) = notes::key_and_value(note) {
            *note = value;
        }
    }
    let description = text(rest.join("\n").trim());
    writeln!(out, "  <Description>{description}</Description>")?;
    for (name, value) in [("Email", email), ("Url", url)] {
        if !value.is_empty() {
            writeln!(out, "  <{name}>{}</{name}>", text(value))?;
        }
    }
    writeln!(out, r#"  <LevelCollection Copyright="{}">"#, text(author))?;
    let is_altered = file_notes.iter().any(|note| note.contains(is_forbidden));
    Ok(Vec::from_iter(is_altered.then_some(Loss::Characters)))
}

pub fn level(out: &mut dyn Write, entry: &Entry) -> io::Result<Vec<Loss>> {
    let mut rest: Vec<&str> = entry.remarks().collect();
    let author = take_author(&mut rest);
    let id = match one_line(&entry.title) {
        title if title.is_empty() => entry.number.to_string(),
        title => title,
    };
    write!(out, r#"    <Level Id="{}""#, text(&id))?;
    if let Ok(level) = &entry.level {
        let (width, height) = (level.width(), level.height());
        write!(out, r#" Width="{width}" Height="{height}""#)?;
    }
    if !author.is_empty() {
        write!(out, r#" Copyright="{}""#, text(author))?;
    }
    writeln!(out, ">")?;
    let rows = rows(entry);
    for row in &rows {
        writeln!(out, "      <L>{}</L>", text(row))?;
    }
    writeln!(out, "    </Level>")?;

    let mut losses = Loss::beyond_the_board(entry);
    losses.extend((!rest.is_empty()).then_some(Loss::Notes));
    losses.extend(rows.is_empty().then_some(Loss::InvalidBoard));
    let is_altered = id.contains(is_forbidden) || author.contains(is_forbidden);
    losses.extend(is_altered.then_some(Loss::Characters));
    Ok(losses)
}

pub fn end(out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "  </LevelCollection>\n</SokobanLevels>")
}

/// None for an invalid level whose rows alone would pass for a valid one.
fn rows(entry: &Entry) -> Vec<String> {
    if let Ok(level) = &entry.level {
        let rows = level.walled().rows();
        return rows.iter().map(|row| row.replace('-', " ")).collect();
    }
    let line = |row: &String| Line::row(0, row.clone());
    let lines: Vec<_> = entry.invalid_text.iter().map(line).collect();
    match board::read_marked(&lines, 0).level {
        Ok(_) => Vec::new(),
        Err(_) => entry.invalid_text.clone(),
    }
}

fn take_author<'a>(notes: &mut Vec<&'a str>) -> &'a str {
    take(notes, &["author", "authors", "copyright"])
}

/// Removes the note with the first of `keys` that any has, and gives its value.
fn take<'a>(notes: &mut Vec<&'a str>, keys: &[&str]) -> &'a str {
    let found = keys.iter().find_map(|wanted| {
        notes.iter().enumerate().find_map(|(index, &note)| {
            let (key, value) = notes::key_and_value(note)?;
            (key == *wanted).then_some((index, value))
        })
    });
    found.map_or("", |(index, value)| {
        notes.remove(index);
        value
    })
}

/// XML has no way to write these.
fn is_forbidden(character: char) -> bool {
    matches!(character, '\0'..='\x1F' | '\u{FFFE}' | '\u{FFFF}') && !"\t\n\r".contains(character)
}

fn text(text: &str) -> String {
    escape(text.replace(is_forbidden, "\u{FFFD}")).into_owned()
}
