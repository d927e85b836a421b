//! One puzzle of a collection, put together from its board and the lines around it.

use super::board::Reading;
use super::error::{InvalidLevel, Problem};
use super::kind::Format;
use super::lurd::{looks_like_moves, resembles_moves};
use super::numbering::order_note;
use super::scan::Board;
use super::shape::{Line, Shape};
use super::title::{self, Heading};
use super::{MovesError, notes, parse_lurd};
use crate::level::{Direction, Level};

/// One position of a collection: a level, or the reason why its board is none.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The position in the file, from 1.
    pub number: usize,
    /// Empty if the file gives none.
    pub title: String,
    /// The line of the board's first row, from 1.
    pub line: usize,
    /// The level, if the board is one.
    pub level: Result<Level, InvalidLevel>,
    /// What the reader had to assume.
    pub warnings: Vec<String>,
    /// Comments and `Key: value` lines. A `Comment:` block is one note.
    pub notes: Vec<String>,
    /// The moves stored under the board. They have not been checked.
    pub solutions: Vec<StoredSolution>,
    /// The lines of an invalid board, so that it can be written again.
    pub(super) invalid_text: Vec<String>,
    /// The level without numbers, if only they are at fault.
    pub(super) misnumbered: Option<Level>,
    /// The format of its file.
    pub(super) origin: Format,
    /// The notes on the whole file, with an empty one between paragraphs. The first entry has them.
    pub(crate) file_notes: Vec<String>,
}

impl Entry {
    /// A board at `line`, with nothing around it.
    pub(super) fn of_rows(
        origin: Format,
        file: &str,
        number: usize,
        line: usize,
        rows: Vec<Line>,
        reading: Reading,
    ) -> Self {
        let (warnings, invalid_text) = match reading.level {
            Ok(_) => (reading.warnings, Vec::new()),
            Err(_) => (Vec::new(), rows.into_iter().map(|row| row.text).collect()),
        };
        Self {
            number,
            title: String::new(),
            line,
            level: reading.level.map_err(|problem| InvalidLevel {
                file: file.to_owned(),
                number,
                problem,
            }),
            warnings,
            notes: Vec::new(),
            solutions: Vec::new(),
            invalid_text,
            misnumbered: None,
            origin,
            file_notes: Vec::new(),
        }
    }

    /// A level that comes from no file.
    pub(crate) fn of_level(number: usize, title: String, level: Level) -> Self {
        let reading = Reading {
            level: Ok(level),
            warnings: Vec::new(),
            sealed: true,
        };
        Self {
            title,
            ..Self::of_rows(Format::Sok, "", number, 1, Vec::new(), reading)
        }
    }

    /// Roughly the bytes that its drawing and its notes take.
    pub(crate) fn text_bytes(&self) -> usize {
        let stored = self.solutions.iter().flat_map(|stored| &stored.notes);
        let text = self.notes.iter().chain(stored).chain(&self.invalid_text);
        let drawing = self.level.as_ref().map_or(0, Level::drawn_squares);
        self.title.len() + drawing + text.map(String::len).sum::<usize>()
    }

    /// The notes, less those that number the pieces.
    pub(super) fn remarks(&self) -> impl Iterator<Item = &str> {
        let notes = self.notes.iter().map(String::as_str);
        notes.filter(|note| order_note(note).is_none())
    }
}

/// Moves as a file holds them: a solution, a saved game or a reverse game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoredSolution {
    /// `Solution` if the file gives none.
    pub title: String,
    /// The first line of the moves, from 1.
    pub line: usize,
    /// The text of the moves, with its line breaks.
    pub moves: String,
    /// The notes below the moves.
    pub notes: Vec<String>,
}

impl StoredSolution {
    /// Reads the moves.
    pub fn directions(&self) -> Result<Vec<Direction>, MovesError> {
        parse_lurd(&self.moves)
    }

    /// Whether this is a game of pulls from the solved position, which begins with a jump.
    pub fn is_reverse(&self) -> bool {
        self.moves.starts_with('[')
    }

    /// Whether it makes no claim to be a solution, or has the mark of a current position.
    pub(crate) fn is_saved_game(&self) -> bool {
        self.moves.contains('*') || !claims_solution(&self.title)
    }
}

/// SOK reserves no title for a saved game, so any other title of moves may be that of one.
pub(super) fn claims_solution(title: &str) -> bool {
    let title = title.to_lowercase();
    let games = ["snapshot", "savegame", "save game", "saved game"];
    title.contains("solution") && !games.iter().any(|word| title.contains(word))
}

/// A board whose following lines have not been read yet.
pub(super) struct Draft {
    pub number: usize,
    pub heading: Heading,
    pub board: Board,
}

impl Draft {
    /// `inherited` are the notes of the file that say which game its boards belong to.
    pub fn finish(self, file: &str, mut below: Vec<Line>, inherited: &[Line]) -> Entry {
        let Board { lines, mut reading } = self.board;
        let Heading {
            title,
            notes: mut above,
            ..
        } = self.heading;
        let own_game = above
            .iter()
            .chain(&below)
            .any(|line| notes::names_game(&line.text));
        let applies = |line: &&Line| !(own_game && notes::names_game(&line.text));
        above.extend(inherited.iter().filter(applies).cloned());
        let refusal = above.iter().chain(&below).find_map(|line| {
            notes::refusal(&line.text).map(|cause| Problem::new(line.number, None, cause))
        });
        reading.level = refusal.map_or(reading.level, Err);
        let order = above
            .iter()
            .chain(&below)
            .find(|line| order_note(&line.text).is_some());
        let order_line = order.map(|line| line.number);

        let mut body = Body::default();
        let title = match take_title_below(&mut below, title.is_none()) {
            Some(own) => {
                let displaced = title.filter(|title| *title != own && !is_placeholder(title));
                body.notes.extend(displaced.map(inert));
                own
            }
            None => title.unwrap_or_default(),
        };
        body.notes.extend(above.into_iter().map(|line| line.text));
        body.read(below);

        let line = lines[0].number;
        let mut entry = Entry {
            title,
            notes: body.notes,
            solutions: body.solutions,
            ..Entry::of_rows(Format::Sok, file, self.number, line, lines, reading)
        };
        if let Some(line) = order_line {
            entry.apply_numbers(file, line);
        }
        entry
    }
}

/// A title such as `'boxorder: 1'` must not change the puzzle when it becomes a note.
fn inert(title: String) -> String {
    if notes::changes_puzzle(&title) {
        format!(":: {title}")
    } else {
        title
    }
}

/// Whether a title says nothing, or only counts, as `Level 7` does.
fn is_placeholder(title: &str) -> bool {
    let number = title.strip_prefix("Level ");
    title.is_empty() || number.is_some_and(|number| number.parse::<usize>().is_ok())
}

/// Removes a `Title:` line or, for a board without a title, a lone line directly below it.
fn take_title_below(below: &mut Vec<Line>, untitled: bool) -> Option<String> {
    if let Some(index) = below
        .iter()
        .position(|line| notes::title_value(&line.text).is_some())
    {
        return notes::title_value(&below.remove(index).text).map(str::to_owned);
    }
    let (first, rest) = below.split_first()?;
    let next = rest.iter().find(|line| !line.is_blank());
    let names_moves = next.is_some_and(|next| next.shape == Shape::Moves);
    (untitled && title::may_be_title(first) && !title::announces_moves(&first.text) && !names_moves)
        .then(|| title::clean(&below.remove(0).text).to_owned())
}

/// The notes and moves below a board.
#[derive(Default)]
struct Body {
    notes: Vec<String>,
    solutions: Vec<StoredSolution>,
}

impl Body {
    fn read(&mut self, lines: Vec<Line>) {
        // The last text line, held back since it may be the title of moves.
        let mut held: Option<Line> = None;
        let mut in_moves = false;
        for line in lines {
            if line.is_blank() {
                in_moves = false;
                continue;
            }
            let announced = held
                .as_ref()
                .is_some_and(|held| title::announces_moves(&held.text));
            let is_moves = line.shape == Shape::Moves
                || (line.shape == Shape::Text
                    && (in_moves || announced)
                    && resembles_moves(&line.text));
            if let Some(solution) = self.solutions.last_mut().filter(|_| is_moves && in_moves) {
                solution.moves.extend(["\n", line.text.trim()]);
            } else if is_moves {
                let title = held.take_if(|held| announced || title::may_be_title(held));
                self.add_note(held.take());
                let title = title
                    .as_ref()
                    .map_or("Solution", |title| solution_title(&title.text));
                self.add_solution(title, line.number, &line.text);
                in_moves = true;
            } else if let Some((title, moves)) = inline_solution(&line.text) {
                self.add_note(held.take());
                self.add_solution(title, line.number, moves);
                in_moves = true;
            } else {
                self.add_note(held.replace(line));
                in_moves = false;
            }
        }
        self.add_note(held);
    }

    fn add_note(&mut self, line: Option<Line>) {
        let notes = match self.solutions.last_mut() {
            Some(solution) => &mut solution.notes,
            None => &mut self.notes,
        };
        notes.extend(line.map(|line| line.text));
    }

    fn add_solution(&mut self, title: &str, line: usize, moves: &str) {
        self.solutions.push(StoredSolution {
            title: title.to_owned(),
            line,
            moves: moves.trim().to_owned(),
            notes: Vec::new(),
        });
    }
}

pub(super) fn solution_title(text: &str) -> &str {
    title::clean(text).trim_end_matches([':', ' '])
}

/// The title and moves of a line such as `Solution: rrUL`.
pub(super) fn inline_solution(text: &str) -> Option<(&str, &str)> {
    let text = notes::without_marker(text);
    let (title, moves) = text.split_once(':').or_else(|| text.split_once('='))?;
    let is_moves = looks_like_moves(moves) || resembles_moves(moves);
    (title::announces_moves(title) && is_moves).then(|| (title.trim(), moves))
}
