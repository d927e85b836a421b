//! Finds where boards begin and end in a stream of lines.
//!
//! A board is a run of lines that may be rows. Once its walls enclose it, doubtful lines at its
//! ends are text. Until they do, it takes in those lines and any fragment just below, so that a
//! stray line in a board gives one error and never two halves.

use std::collections::VecDeque;
use std::ops::Range;

use super::board::{self, Reading};
use super::error::{Fatal, Problem};
use super::lines::{Lines, unquoted};
use super::shape::{Line, Shape, is_plain};
use super::{MAX_ITEM_BYTES, MAX_ITEM_LINES, notes, outline, rle};

/// How far below `Comment:` its end marker may be.
const MAX_COMMENT_LINES: usize = 10_000;
/// The most stray lines between two fragments of one board.
const MAX_BREAK_LINES: usize = 3;
/// Each join reads the whole board again, so the joins are bounded.
const MAX_JOINS: usize = 256;

pub(super) struct Board {
    pub lines: Vec<Line>,
    pub reading: Reading,
}

pub(super) enum Item {
    Board(Box<Board>),
    Other(Line),
}

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    /// The file is quoted from an e-mail.
    pub is_quoted: bool,
    /// A rule of dashes between two players parts their boards.
    pub has_rules: bool,
}

pub(super) struct Scanner {
    lines: Lines,
    dialect: Dialect,
    ahead: VecDeque<Line>,
}

impl Scanner {
    pub fn new(lines: Lines, dialect: Dialect) -> Self {
        Self {
            lines,
            dialect,
            ahead: VecDeque::new(),
        }
    }

    pub fn next_item(&mut self) -> Result<Option<Item>, Fatal> {
        let Some(line) = self.peek(0)? else {
            return Ok(None);
        };
        if line.may_be_row() {
            if let Some(board) = self.take_board()? {
                self.lines.end_level();
                return Ok(Some(Item::Board(Box::new(board))));
            }
        } else if line.shape == Shape::Text && notes::opens_comment(&line.text) {
            self.fold_comment_block()?;
        }
        Ok(self.ahead.pop_front().map(Item::Other))
    }

    fn peek(&mut self, index: usize) -> Result<Option<&Line>, Fatal> {
        while self.ahead.len() <= index {
            let Some(mut text) = self.lines.next_line()? else {
                return Ok(None);
            };
            if self.dialect.is_quoted {
                text = unquoted(&text).to_owned();
            }
            let (number, shape) = (self.lines.number, Shape::of(&text));
            if self.ahead.len() > MAX_ITEM_LINES {
                let cause = format!("line {number}: a board of more than {MAX_ITEM_LINES} lines");
                return Err(Fatal::Content(cause));
            }
            let line = Line::new(number, text, shape);
            // A line over the limit is never expanded; it makes its level invalid.
            let length = expanded_length(&line);
            if (1..=MAX_ITEM_BYTES).contains(&length) {
                self.lines.charge_row(&line.text, length)?;
            }
            self.ahead.push_back(line);
        }
        Ok(self.ahead.get(index))
    }

    fn view(&mut self, range: Range<usize>) -> &[Line] {
        &self.ahead.make_contiguous()[range]
    }

    /// Makes one line of `Comment:` and all up to its end marker, if there is one.
    fn fold_comment_block(&mut self) -> Result<(), Fatal> {
        for index in 1..MAX_COMMENT_LINES {
            match self.peek(index)? {
                Some(line) if notes::closes_comment(&line.text) => {
                    let inside: Vec<_> = self.ahead.drain(1..=index).collect();
                    let block = &mut self.ahead[0];
                    block.shape = Shape::Remark;
                    for line in inside {
                        block.text.extend(["\n", &line.text]);
                    }
                    break;
                }
                Some(line) if !notes::opens_comment(&line.text) => {}
                _ => break,
            }
        }
        Ok(())
    }

    /// Takes the board that starts at the next line, or else marks that line as text.
    fn take_board(&mut self) -> Result<Option<Board>, Fatal> {
        let fragment = self.fragment_at(0)?;
        if let Some((core, reading)) = self.sealed_core(fragment.clone()) {
            if core.start > 0 {
                self.demote(0..core.start);
                return Ok(None);
            }
            if !self.ahead.range(core.end..fragment.end).any(holds_player) {
                self.demote(core.end..fragment.end);
            }
            let lines = self.ahead.drain(core).collect();
            return Ok(Some(Board { lines, reading }));
        }
        let end = self.join_fragments(fragment.end)?;
        let lines = self.view(0..end);
        let is_bomb =
            |line: &Line| line.shape == Shape::Row && expanded_length(line) > MAX_ITEM_BYTES;
        if !outline::is_meant_as_board(lines) && !lines.iter().any(is_bomb) {
            self.demote(0..end);
            return Ok(None);
        }
        let reading = read_joined(lines);
        let lines = self.ahead.drain(..end).collect();
        Ok(Some(Board { lines, reading }))
    }

    /// The unbroken run of possible rows from `start`. A rule of dashes between two players is no
    /// empty row: it ends the run, and is text from then on.
    fn fragment_at(&mut self, start: usize) -> Result<Range<usize>, Fatal> {
        let (mut end, mut player) = (start, None);
        while self.peek(end)?.is_some_and(Line::may_be_row) {
            if self.dialect.has_rules
                && holds_player(&self.ahead[end])
                && let Some(above) = player.replace(end)
            {
                let rules = (above..end).filter(|&index| is_rule(&self.ahead[index]));
                if let Some(last) = rules.max_by_key(|&index| self.ahead[index].text.len()) {
                    let stays = (above..last).rfind(|&index| !is_rule(&self.ahead[index]));
                    let first = stays.unwrap_or(above) + 1;
                    self.demote(first..last + 1);
                    return Ok(start..first);
                }
            }
            end += 1;
        }
        Ok(start..end)
    }

    /// A fragment without the doubtful lines at its ends, if it is complete without them.
    fn sealed_core(&mut self, fragment: Range<usize>) -> Option<(Range<usize>, Reading)> {
        let is_row = |&index: &usize| self.ahead[index].shape == Shape::Row;
        let first = fragment.clone().find(is_row);
        let ends = first.zip(fragment.clone().rfind(is_row));
        let core = ends.map_or(fragment, |(first, last)| first..last + 1);
        let reading = board::read(self.view(core.clone()));
        reading.sealed.then_some((core, reading))
    }

    /// Extends the unsealed lines before `end` over the fragments that may be the rest of them.
    fn join_fragments(&mut self, mut end: usize) -> Result<usize, Fatal> {
        let mut has_player = outline::has_player(self.view(0..end));
        for _ in 0..MAX_JOINS {
            let Some(next) = self.fragment_after_break(end)? else {
                break;
            };
            let adds_player = outline::has_player(self.view(next.clone()));
            if (has_player && adds_player) || self.sealed_core(next.clone()).is_some() {
                break;
            }
            has_player |= adds_player;
            end = next.end;
            if has_player && board::read(&rows_only(self.view(0..end))).sealed {
                break;
            }
        }
        Ok(end)
    }

    /// The fragment after a few blank lines, or after a few lines of text. Both make a new level.
    fn fragment_after_break(&mut self, start: usize) -> Result<Option<Range<usize>>, Fatal> {
        let Some(blank) = self.peek(start)?.map(Line::is_blank) else {
            return Ok(None);
        };
        for index in start..=start + MAX_BREAK_LINES {
            match self.peek(index)? {
                Some(line) if line.may_be_row() => return self.fragment_at(index).map(Some),
                Some(line) if line.is_blank() == blank && !notes::opens_comment(&line.text) => {}
                _ => break,
            }
        }
        Ok(None)
    }

    fn demote(&mut self, range: Range<usize>) {
        let lines = self.ahead.range_mut(range).filter(|line| line.may_be_row());
        lines.for_each(|line| line.shape = Shape::Text);
    }
}

/// A damaged board directly below a good one must not vanish into its notes.
fn holds_player(line: &Line) -> bool {
    line.text.contains('#') && outline::has_player(std::slice::from_ref(line))
}

fn is_rule(line: &Line) -> bool {
    line.shape == Shape::Doubtful && is_plain(&line.text)
}

/// The length of a row with run lengths; 0 for any other line.
fn expanded_length(line: &Line) -> u64 {
    if line.may_be_row() && !is_plain(&line.text) {
        rle::expanded_length(&line.text).unwrap_or(0)
    } else {
        0
    }
}

fn rows_only(lines: &[Line]) -> Vec<Line> {
    let rows = lines.iter().filter(|line| line.may_be_row());
    rows.cloned().collect()
}

/// Reads fragments and the breaks between them. Only double spacing has a sure meaning.
fn read_joined(lines: &[Line]) -> Reading {
    let Some(blank) = lines.iter().find(|line| line.is_blank()) else {
        return board::read(lines);
    };
    let alternates = |pair: &[Line]| pair[0].is_blank() != pair[1].is_blank();
    if lines.windows(2).all(alternates) {
        let mut reading = board::read(&rows_only(lines));
        if reading.sealed {
            let warning = "the blank line after each row is ignored";
            reading.warnings.push(warning.to_owned());
            return reading;
        }
    }
    let cause = "a blank line inside the board; remove it, or write an empty row as '-'";
    Reading::failed(Problem::new(blank.number, cause))
}
