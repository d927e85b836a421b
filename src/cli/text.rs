//! Text for the user: safe on a terminal, and never a panic when nobody reads it.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use serde::Serialize;

use super::exit::Failure;

const RED: &str = "\x1b[1;31m";
const YELLOW: &str = "\x1b[1;33m";
const RESET: &str = "\x1b[0m";

/// Text from a file or a path, with the characters that steer a terminal shown as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(steers_terminal) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::new();
    for character in text.chars() {
        if steers_terminal(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    Cow::Owned(safe)
}

fn steers_terminal(character: char) -> bool {
    let reorders = matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    character.is_control() || reorders
}

/// A count with its noun: `1 level`, `2 levels`.
pub fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// Whether to colour what goes to a stream.
pub fn wants_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

pub fn error(message: impl Display) {
    tell(RED, "error", &message.to_string());
}

pub fn warning(message: impl Display) {
    tell(YELLOW, "warning", &message.to_string());
}

fn tell(colour: &str, label: &str, message: &str) {
    let mut stderr = io::stderr();
    let line = if wants_colour(&stderr) {
        format!("{colour}{label}:{RESET} {}\n", printable(message))
    } else {
        format!("{label}: {}\n", printable(message))
    };
    // There is nowhere left to report a failure of standard error.
    let _ = stderr.write_all(line.as_bytes());
}

/// Writes one object on a line of its own.
pub fn write_json(out: &mut impl Write, record: &impl Serialize) -> Result<(), Failure> {
    serde_json::to_writer(&mut *out, record).map_err(|error| Failure::output(error.into()))?;
    out.write_all(b"\n").map_err(Failure::output)
}

#[cfg(test)]
mod tests {
    use super::printable;

    #[test]
    fn only_what_steers_a_terminal_is_escaped() {
        assert_eq!(printable("Café \\ 'x'"), "Café \\ 'x'");
        assert_eq!(printable("a\x1b[2J\n\u{9b}"), r"a\u{1b}[2J\n\u{9b}");
    }
}
