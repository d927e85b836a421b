//! An entry of XSB or SOK, put together from its board and the lines around it.

use super::entry::{Entry, StoredSolution};
use super::error::Problem;
use super::kind::Format;
use super::lurd::resembles_moves;
use super::notes::{self, order_note};
use super::scan::Board;
use super::shape::{Line, Shape};
use super::title::{self, Heading, inline_solution, solution_title};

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
        let title = self.heading.title;
        let mut above = self.heading.notes;
        let is_game = |line: &Line| notes::names_game(&line.text);
        let own_game = above.iter().chain(&below).any(is_game);
        let applies = |line: &&Line| !(own_game && is_game(line));
        above.extend(inherited.iter().filter(applies).cloned());
        let around = || above.iter().chain(&below);
        let refusal =
            around().find_map(|line| Some(Problem::new(line.number, notes::refusal(&line.text)?)));
        reading.level = refusal.map_or(reading.level, Err);
        let order_line = around().find_map(|line| order_note(&line.text).and(Some(line.number)));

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
    let is_keyed = |line: &Line| notes::title_value(&line.text).is_some();
    if let Some(index) = below.iter().position(is_keyed) {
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
