//! Text for the user: safe on a terminal, and never a panic when nobody reads it.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use super::exit::Failure;
use super::streams;
use crate::config::Size;
pub use crate::format::printable;
use crate::solver::Limit;

const RED: &str = "\x1b[1;31m";
const YELLOW: &str = "\x1b[1;33m";
const BOLD: &str = "\x1b[1m";
const RESET: &str = "\x1b[0m";

/// A count with its noun: `1 level`, `2 levels`.
pub fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// `1,234,567`.
pub fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// A timer: `0:07`, `12:07`, `3:12:07`.
pub fn clock(seconds: f64) -> String {
    let whole = seconds as u64;
    match (whole / 3600, whole / 60 % 60, whole % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

/// A time taken: `0.4 ms`, `2.51 s`, `12:07`.
pub fn duration(seconds: f64) -> String {
    match seconds {
        ..0.1 => format!("{:.1} ms", seconds * 1e3),
        ..60.0 => format!("{seconds:.2} s"),
        _ => clock(seconds),
    }
}

/// How long ago, roughly: `7 s`, `12 min`, `5 h`, `3 days`.
pub fn age(age: Duration) -> String {
    match age.as_secs() {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    }
}

/// `12.3 MiB`.
pub fn bytes(count: u64) -> String {
    Size::from_bytes(count).approximate()
}

/// `Level 3 (its title)`.
pub fn level_name(number: usize, title: &str) -> String {
    if title.is_empty() || title == number.to_string() {
        format!("Level {number}")
    } else {
        format!("Level {number} ({})", printable(title))
    }
}

pub fn limit_name(limit: Limit) -> &'static str {
    match limit {
        Limit::Time => "the time limit",
        Limit::Memory => "the memory limit",
        Limit::Disk => "the disk limit",
        Limit::Work => "the work limit",
        Limit::Signal => "a signal",
    }
}

/// A path as one word that a shell takes literally.
pub fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let prefix = if text.starts_with('-') { "./" } else { "" };
    if text
        .chars()
        .all(|character| character.is_ascii_alphanumeric() || "/._-+:,".contains(character))
    {
        format!("{prefix}{text}")
    } else {
        format!("'{prefix}{}'", text.replace('\'', r"'\''"))
    }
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

pub fn note(message: impl Display) {
    tell(BOLD, "note", &message.to_string());
}

fn tell(colour: &str, label: &str, message: &str) {
    let line = if wants_colour(&io::stderr()) {
        format!("{colour}{label}:{RESET} {}\n", printable(message))
    } else {
        format!("{label}: {}\n", printable(message))
    };
    streams::tell(line.as_bytes());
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
