//! The normal form against brute force on random levels, and on shapes drawn for each rule.

mod disguise;
mod random;
mod shapes;

use crate::level::Level;

/// A level from rows that `|` separates.
fn level(rows: &str) -> Level {
    Level::from_row_iter(rows.split('|')).unwrap()
}

/// For the message of an assertion.
fn shown(level: &Level) -> String {
    format!("\n{}\n{:?}", level.rows().join("\n"), level.numbers)
}
