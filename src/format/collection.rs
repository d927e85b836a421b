//! A file of levels, read one entry at a time.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::entry::{Draft, Entry};
use super::error::{Fatal, FormatError};
use super::scan::{Board, Item, Scanner};
use super::shape::{Line, Shape};
use super::title::{self, Previous};
use super::{MAX_FILE_BYTES, MAX_ITEM_LINES, notes};

/// Free text between two boards is kept up to this many lines.
const MAX_NOTE_LINES: usize = 20_000;

/// The entries of an XSB or SOK file, in order. Only one is in memory at a time.
///
/// A bad level is an [`Entry`] like any other. A [`FormatError`] is about the file, and is the last
/// item. A file without a level gives one.
///
/// ```
/// let text = "First\n#####\n#@$.#\n#####\n";
/// for entry in sokodeep::Collection::from_reader("example", text.as_bytes()) {
///     let entry = entry?;
///     assert_eq!((entry.title.as_str(), entry.level?.width()), ("First", 5));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Collection {
    name: String,
    scanner: Scanner,
    state: State,
    /// Notes above the first board that rule out all the boards.
    inherited: Vec<Line>,
}

enum State {
    Start,
    After(Box<Draft>),
    Failed(Fatal),
    Done,
}

/// The lines between two boards.
#[derive(Default)]
struct Gap {
    lines: Vec<Line>,
    thinned: bool,
}

impl Collection {
    /// Opens a file. One of more than 256 MiB is refused.
    pub fn open(path: &Path) -> Result<Self, FormatError> {
        let name = path.display().to_string();
        let open = || {
            let file = File::open(path)?;
            if file.metadata()?.len() > MAX_FILE_BYTES {
                return Err(Fatal::too_large());
            }
            Ok(file)
        };
        let file = open().map_err(|fatal| fatal.in_file(&name))?;
        Ok(Self::from_reader(name, file))
    }

    /// Reads from anything. `name` stands for it in errors.
    pub fn from_reader(name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        Self {
            name: name.into(),
            scanner: Scanner::new(Box::new(reader)),
            state: State::Start,
            inherited: Vec::new(),
        }
    }

    /// What errors call this file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Adds lines to `gap` up to the next board.
    fn next_board(&mut self, gap: &mut Gap) -> Result<Option<Board>, Fatal> {
        loop {
            match self.scanner.next_item()? {
                None => return Ok(None),
                Some(Item::Board(board)) => return Ok(Some(*board)),
                Some(Item::Other(line)) => gap.push(line)?,
            }
        }
    }

    fn read_header(&mut self) -> Result<Draft, Fatal> {
        let mut gap = Gap::default();
        let board = self.next_board(&mut gap)?;
        let mut header = gap.lines;
        if let Some(format) = other_format(&header, board.is_some()) {
            return Err(Fatal::unsupported(format));
        }
        let cause = "no level found; a board is rows of the characters # @ + $ * . and space";
        let board = board.ok_or_else(|| Fatal::Content(cause.to_owned()))?;
        let heading = title::take_heading(&mut header, None);
        header.retain(|line| notes::changes_puzzle(&line.text));
        header.truncate(2);
        self.inherited = header;
        Ok(Draft {
            number: 1,
            heading,
            board,
        })
    }

    /// Reads on to the next board, since only that shows which lines belong to this one.
    fn finish(&mut self, mut draft: Draft) -> Entry {
        let mut gap = Gap::default();
        self.state = match self.next_board(&mut gap) {
            Ok(Some(board)) => {
                let previous = Previous {
                    heading: &draft.heading,
                    level: draft.board.reading.level.as_ref().ok(),
                };
                State::After(Box::new(Draft {
                    number: draft.number + 1,
                    heading: title::take_heading(&mut gap.lines, Some(previous)),
                    board,
                }))
            }
            Ok(None) => State::Done,
            Err(fatal) => State::Failed(fatal),
        };
        if gap.thinned {
            let warning = format!("notes after the first {MAX_NOTE_LINES} lines are not kept");
            draft.board.reading.warnings.push(warning);
        }
        draft.finish(&self.name, gap.lines, &self.inherited)
    }
}

impl Iterator for Collection {
    type Item = Result<Entry, FormatError>;

    fn next(&mut self) -> Option<Self::Item> {
        let draft = match std::mem::replace(&mut self.state, State::Done) {
            State::Start => self.read_header(),
            State::After(draft) => Ok(*draft),
            State::Failed(fatal) => Err(fatal),
            State::Done => return None,
        };
        Some(match draft {
            Ok(draft) => Ok(self.finish(draft)),
            Err(fatal) => Err(fatal.in_file(&self.name)),
        })
    }
}

impl Gap {
    fn push(&mut self, line: Line) -> Result<(), Fatal> {
        if line.is_blank() && self.lines.last().is_some_and(Line::is_blank) {
            return Ok(());
        }
        if self.lines.len() == MAX_ITEM_LINES {
            let cause = format!(
                "line {}: over {MAX_ITEM_LINES} lines without a board",
                line.number
            );
            return Err(Fatal::Content(cause));
        }
        self.lines.push(line);
        self.thin();
        Ok(())
    }

    /// Drops free text from the middle of a very long gap. The end stays, for the next title.
    fn thin(&mut self) {
        const KEPT_AT_END: usize = 16;
        if self.lines.len() > MAX_NOTE_LINES + KEPT_AT_END {
            let index = self.lines.len() - KEPT_AT_END;
            let (before, line) = (&self.lines[index - 1], &self.lines[index]);
            let matters = [before.shape, line.shape].contains(&Shape::Moves)
                || notes::changes_puzzle(&line.text);
            if !matters {
                self.lines.remove(index);
                self.thinned = true;
            }
        }
    }
}

/// Names a level format that is not XSB or SOK, from the lines before the first board.
fn other_format(header: &[Line], has_board: bool) -> Option<&'static str> {
    let mut lines = header
        .iter()
        .map(|line| line.text.trim())
        .filter(|text| !text.is_empty());
    let first = lines.next()?;
    let xml_starts = ["<?xml", "<SokobanLevels", "<!DOCTYPE SokobanLevels"];
    if xml_starts.iter().any(|start| first.starts_with(start)) {
        return Some("SLC (XML)");
    }
    let is_maze_row = |row: &str| row.bytes().all(|byte| matches!(byte, b'0' | b'1'));
    let is_lab = !has_board && first.parse::<u8>().is_ok() && lines.next().is_some_and(is_maze_row);
    is_lab.then_some("LAB")
}
