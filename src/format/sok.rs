//! XSB and SOK text to entries: each board, with the lines around it that belong to it.

use super::draft::Draft;
use super::entry::Entry;
use super::error::Fatal;
use super::lines::Lines;
use super::scan::{Board, Dialect, Item, Scanner};
use super::shape::{Line, Shape};
use super::title::{self, Heading, Previous};
use super::{MAX_ITEM_LINES, notes};

/// Free text between two boards is kept up to this many lines.
const MAX_NOTE_LINES: usize = 20_000;

pub(super) struct Reader {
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

impl Reader {
    pub fn new(name: String, lines: Lines, dialect: Dialect) -> Self {
        Self {
            name,
            scanner: Scanner::new(lines, dialect),
            state: State::Start,
            inherited: Vec::new(),
        }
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

    fn first_entry(&mut self) -> Result<Entry, Fatal> {
        let mut gap = Gap::default();
        let board = self.next_board(&mut gap)?;
        let mut board = board.ok_or_else(|| Fatal::Content(why_no_level(&gap.lines).to_owned()))?;
        gap.warn_of_thinning(&mut board);
        let mut header = gap.lines;
        let mut below = Gap::default();
        let next = self.next_board(&mut below);
        let is_last = !matches!(next, Ok(Some(_)));
        let heading = if title::names_the_file(&header, &below.lines, is_last) {
            Heading::default()
        } else {
            title::take_heading(&mut header, None)
        };
        let (binding, free): (Vec<_>, Vec<_>) = header
            .into_iter()
            .partition(|line| notes::changes_puzzle(&line.text));
        self.inherited = binding.into_iter().take(2).collect();
        let draft = Draft {
            number: 1,
            heading,
            board,
        };
        let mut entry = self.finish(draft, below, next);
        let text = |line: Line| match line.shape {
            Shape::Blank => String::new(),
            _ => line.text,
        };
        entry.file_notes = notes::paragraphs(free.into_iter().map(text));
        Ok(entry)
    }

    /// Only the `next` board shows which lines of the `gap` before it belong to this one.
    fn finish(
        &mut self,
        mut draft: Draft,
        mut gap: Gap,
        next: Result<Option<Board>, Fatal>,
    ) -> Entry {
        self.state = match next {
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
        gap.warn_of_thinning(&mut draft.board);
        draft.finish(&self.name, gap.lines, &self.inherited)
    }
}

impl Iterator for Reader {
    type Item = Result<Entry, Fatal>;

    fn next(&mut self) -> Option<Self::Item> {
        match std::mem::replace(&mut self.state, State::Done) {
            State::Start => Some(self.first_entry()),
            State::After(draft) => {
                let mut gap = Gap::default();
                let next = self.next_board(&mut gap);
                Some(Ok(self.finish(*draft, gap, next)))
            }
            State::Failed(fatal) => Some(Err(fatal)),
            State::Done => None,
        }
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

    fn warn_of_thinning(&self, board: &mut Board) {
        let warning = || format!("notes after the first {MAX_NOTE_LINES} lines are not kept");
        board.reading.warnings.extend(self.thinned.then(warning));
    }
}

fn why_no_level(lines: &[Line]) -> &'static str {
    if lines.iter().any(|line| line.shape == Shape::Moves) {
        "no level found, only LURD moves; they are given with --solution, beside their level"
    } else if lines.iter().any(|line| line.text.contains("\"rows\"")) {
        "no level found; JSON must have one object on each line, with no array or comment around them"
    } else {
        "no level found; a board is rows of the characters # @ + $ * . and space"
    }
}
