//! What a command reads: a file or standard input, the levels picked from it, and given moves.

use std::fs::File;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;
use std::{fmt, iter};

use super::exit::Failure;
use super::text;
use crate::format::{Collection, Entry, parse_lurd};

/// A file of moves is read whole, so its size is bounded.
const MAX_MOVES_FILE_BYTES: u64 = 32 << 20;

/// Positions in a file, from 1, as in `3,7-9`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection {
    /// Sorted, and neither overlapping nor adjacent.
    ranges: Vec<RangeInclusive<usize>>,
}

impl Selection {
    pub fn contains(&self, number: usize) -> bool {
        let index = self.ranges.partition_point(|range| *range.end() < number);
        self.ranges
            .get(index)
            .is_some_and(|range| range.contains(&number))
    }

    /// The highest position.
    pub fn last(&self) -> usize {
        self.ranges.last().map_or(0, |range| *range.end())
    }
}

impl FromStr for Selection {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut given = text
            .split(',')
            .map(parse_range)
            .collect::<Result<Vec<_>, _>>()?;
        given.sort_by_key(|range| *range.start());
        let mut ranges: Vec<RangeInclusive<usize>> = Vec::new();
        for range in given {
            match ranges.last_mut() {
                Some(last) if range.start() - 1 <= *last.end() => {
                    *last = *last.start()..=*last.end().max(range.end());
                }
                _ => ranges.push(range),
            }
        }
        Ok(Self { ranges })
    }
}

fn parse_range(text: &str) -> Result<RangeInclusive<usize>, String> {
    let position = |part: &str| match part.trim().parse() {
        Ok(0) => Err("levels count from 1, whatever their titles say".to_owned()),
        Ok(number) => Ok(number),
        Err(_) => Err(format!("expected positions such as 3,7-9, not {text:?}")),
    };
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = position(first)?..=position(last)?;
    if range.is_empty() {
        return Err(format!("the range {text:?} runs backwards"));
    }
    Ok(range)
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separators = iter::once("").chain(iter::repeat(","));
        for (separator, range) in separators.zip(&self.ranges) {
            write!(f, "{separator}{}", range.start())?;
            if range.start() != range.end() {
                write!(f, "-{}", range.end())?;
            }
        }
        Ok(())
    }
}

/// The selected entries of a file, in its order. It is read no further than the last of them.
pub struct Entries {
    collection: Collection,
    selection: Option<Selection>,
    entries_read: usize,
    done: bool,
}

impl Entries {
    /// Opens `file`, or standard input for `-`. Without a selection, every entry is selected.
    pub fn open(file: &Path, selection: Option<&Selection>) -> Result<Self, Failure> {
        let collection = if is_standard_input(file) {
            Collection::from_reader("standard input", io::stdin())
        } else {
            Collection::open(file)?
        };
        Ok(Self {
            collection,
            selection: selection.cloned(),
            entries_read: 0,
            done: false,
        })
    }

    /// What messages call the file.
    pub fn name(&self) -> &str {
        self.collection.name()
    }

    fn next_selected(&mut self) -> Result<Option<Entry>, Failure> {
        let Some(selection) = &self.selection else {
            return Ok(self.collection.next().transpose()?);
        };
        while self.entries_read < selection.last() {
            let Some(entry) = self.collection.next().transpose()? else {
                let count = text::counted(self.entries_read as u64, "level", "levels");
                let (name, last) = (self.name(), selection.last());
                return Err(Failure::usage(format!(
                    "there is no level {last}: {name} has {count}"
                )));
            };
            self.entries_read = entry.number;
            if selection.contains(entry.number) {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }
}

impl Iterator for Entries {
    type Item = Result<Entry, Failure>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.done {
            return None;
        }
        let item = self.next_selected().transpose();
        self.done = !matches!(item, Some(Ok(_)));
        item
    }
}

pub fn is_standard_input(file: &Path) -> bool {
    file.as_os_str() == "-"
}

/// Prints what the reader had to assume about an entry.
pub fn print_warnings(file_name: &str, entry: &Entry) {
    let Entry { number, line, .. } = entry;
    for warning in &entry.warnings {
        text::warning(format_args!(
            "{file_name}: level {number}, line {line}: {warning}"
        ));
    }
}

/// The bytes behind a `LURD|FILE` argument. Text that is valid as moves is never a path.
pub fn read_moves_argument(argument: &Path) -> Result<Vec<u8>, Failure> {
    let literal = argument.to_string_lossy();
    let is_path =
        parse_lurd(&literal).is_err() && (argument.exists() || literal.contains(['/', '\\', '.']));
    let read = |source: &mut dyn Read| {
        let mut bytes = Vec::new();
        source
            .take(MAX_MOVES_FILE_BYTES + 1)
            .read_to_end(&mut bytes)
            .map(|_| bytes)
    };
    let bytes = if is_standard_input(argument) {
        read(&mut io::stdin())
    } else if is_path {
        File::open(argument).and_then(|mut file| read(&mut file))
    } else {
        return Ok(literal.into_owned().into_bytes());
    };
    let bytes = bytes.map_err(|error| Failure::fault(format!("{literal}: {error}")))?;
    if bytes.len() as u64 > MAX_MOVES_FILE_BYTES {
        let limit = MAX_MOVES_FILE_BYTES >> 20;
        return Err(Failure::usage(format!(
            "{literal}: a file of moves may have {limit} MiB at most"
        )));
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::Selection;

    #[test]
    fn a_selection_is_sorted_and_merged() {
        let selection: Selection = "8-12, 3,7-9,13,3".parse().unwrap();
        assert_eq!(selection.to_string(), "3,7-13");
        let picked: Vec<_> = (0..20).filter(|&n| selection.contains(n)).collect();
        assert_eq!(picked, [3, 7, 8, 9, 10, 11, 12, 13]);
    }

    #[test]
    fn nonsense_is_refused() {
        for text in [
            "",
            "0",
            "3-1",
            "1,",
            "-2",
            "1-2-3",
            "x",
            "99999999999999999999",
        ] {
            assert!(text.parse::<Selection>().is_err(), "{text:?}");
        }
    }
}
