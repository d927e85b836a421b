//! Numbers with their nouns and units, as every front end writes them.

use std::fmt::Display;

use crate::config::Size;

/// A count with its noun: `1 level`, `2 pushes`.
pub fn counted(count: impl Display, noun: &str) -> String {
    let ending = if noun.ends_with("sh") { "es" } else { "s" };
    counted_as(count, noun, &format!("{noun}{ending}"))
}

/// A count with words that agree with it: `1 level has`, `2 levels have`.
pub fn counted_as(count: impl Display, one: &str, many: &str) -> String {
    let count = count.to_string();
    format!("{count} {}", if count == "1" { one } else { many })
}

/// `1,234,567`.
pub fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// `12.3 MiB`.
pub fn bytes(count: u64) -> String {
    Size::from_bytes(count).approximate()
}
