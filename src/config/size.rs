//! Amounts of memory or disk. Every unit is binary, however it is spelled.

use std::fmt;

use super::quantity;
use super::value::Value;

const UNITS: [(char, u64); 5] = [
    ('P', 1 << 50),
    ('T', 1 << 40),
    ('G', 1 << 30),
    ('M', 1 << 20),
    ('K', 1 << 10),
];

/// A number of bytes. It displays exactly, in the form that settings take: `256M`, `1.5G`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Size(u64);

impl Size {
    /// The size of this many bytes.
    pub const fn from_bytes(bytes: u64) -> Self {
        Self(bytes)
    }

    /// The number of bytes.
    pub const fn bytes(self) -> u64 {
        self.0
    }

    /// The size rounded for people, such as `12.3 MiB`.
    pub fn approximate(self) -> String {
        // The larger unit takes over where the smaller one would round to 1024.0.
        let fitting = UNITS.iter().find(|(_, unit)| self.0 >= unit - unit / 20480);
        match fitting {
            Some(&(letter, unit)) => format!("{:.1} {letter}iB", self.0 as f64 / unit as f64),
            None => format!("{} B", self.0),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let exact = UNITS
            .iter()
            .find(|&&(_, unit)| self.0 >= unit && self.0.is_multiple_of(unit / 2));
        formatter.pad(&match exact {
            Some(&(letter, unit)) if self.0.is_multiple_of(unit) => {
                format!("{}{letter}", self.0 / unit)
            }
            Some(&(letter, unit)) => format!("{}.5{letter}", self.0 / unit),
            None => self.0.to_string(),
        })
    }
}

fn unit_size(name: &str) -> Option<u64> {
    if matches!(name, "" | "b") {
        return Some(1);
    }
    UNITS.iter().find_map(|&(letter, unit)| {
        let suffix = name.strip_prefix(letter.to_ascii_lowercase())?;
        matches!(suffix, "" | "b" | "i" | "ib").then_some(unit)
    })
}

impl Value for Size {
    const ABSENT: &str = "auto";

    fn placeholder() -> String {
        "SIZE".into()
    }

    fn from_text(text: &str) -> Result<Self, String> {
        quantity::parse(text, unit_size, "expected a size such as 256M or 1.5G").map(Self)
    }

    fn to_text(&self) -> String {
        self.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn every_spelling_is_binary() {
        for (text, bytes) in [
            ("256M", 256 << 20),
            ("1.5G", 3 << 29),
            ("350MB", 350 << 20),
            ("64 MiB", 64 << 20),
            ("512k", 512 << 10),
            (".5T", 1 << 39),
            ("1000", 1000),
        ] {
            assert_eq!(Size::from_text(text), Ok(Size(bytes)), "{text}");
        }
    }

    #[test]
    fn nonsense_is_refused_with_its_cause() {
        assert_eq!(Size::from_text("-1G"), Err("it cannot be negative".into()));
        assert_eq!(Size::from_text("16384P"), Err("it is too large".into()));
        for text in ["", "G", ".", "NaN", "inf", "1e9", "1.2.3", "12X", "1é"] {
            let cause = Size::from_text(text).unwrap_err();
            assert!(cause.starts_with("expected a size"), "{text}");
        }
    }

    #[test]
    fn sizes_are_shown_exactly_or_rounded() {
        for (bytes, exact, rounded) in [
            (0, "0", "0 B"),
            (1023, "1023", "1023 B"),
            ((1 << 20) - 1, "1048575", "1.0 MiB"),
            (12_595 << 10, "12595K", "12.3 MiB"),
            (3 << 29, "1.5G", "1.5 GiB"),
        ] {
            assert_eq!(Size(bytes).to_string(), exact);
            assert_eq!(Size(bytes).approximate(), rounded);
        }
    }

    proptest! {
        #[test]
        fn a_displayed_size_reads_back(bits: u64, shift in 0..64) {
            let size = Size(bits << shift);
            prop_assert_eq!(Size::from_text(&size.to_string()), Ok(size));
        }
    }
}
