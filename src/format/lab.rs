//! LAB, the format of Sokoban Puzzle Solver: one level, as a maze and a list of coordinates.
//!
//! The lines are the number of rows, the rows (`1` wall, `0` floor), the player, the number of
//! boxes, the boxes and the goals. A coordinate is column and then row, both from 0.

use super::board::{self, Reading};
use super::entry::Entry;
use super::error::{Fatal, Problem};
use super::kind::Format;
use super::lines::Lines;
use super::shape::{Line, Shape};
use super::{MAX_ITEM_BYTES, MAX_ITEM_LINES};
use crate::level::{Level, Square};

/// The most rows and columns that the format allows. More are read, but not written.
const MAX_SIDE: usize = 64;

fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';' | '(' | ')')
}

fn cells(row: &str) -> impl Iterator<Item = char> {
    row.chars().filter(|&character| !is_separator(character))
}

/// Whether a file with these first lines is LAB, and not XSB with numbers for titles.
pub(super) fn starts(lines: &[String]) -> bool {
    let [count, row, ..] = lines else {
        return false;
    };
    count.parse::<usize>().is_ok()
        && cells(row).next().is_some()
        && cells(row).all(|cell| matches!(cell, '0' | '1'))
        && !lines.iter().any(|line| line.contains(['#', '$', '*', 'W']))
}

pub(super) fn read(file: &str, mut source: Lines) -> Result<Entry, Fatal> {
    let (mut lines, mut bytes) = (Vec::new(), 0);
    while let Some(text) = source.next_line()? {
        bytes += text.len() as u64;
        if lines.len() == MAX_ITEM_LINES || bytes > MAX_ITEM_BYTES {
            return Err(Fatal::level_too_large(source.number));
        }
        if Shape::of(&text) != Shape::Blank {
            lines.push(Line::row(source.number, text));
        }
    }
    let mut parser = Parser {
        rest: &lines,
        last_line: source.number,
    };
    let (rows, reading) = match parser.maze() {
        Ok(maze) => maze.read(),
        Err(problem) => (lines.clone(), Reading::failed(problem)),
    };
    let line = rows.first().map_or(1, |row| row.number);
    Ok(Entry::of_rows(Format::Lab, file, 1, line, rows, reading))
}

struct Parser<'a> {
    rest: &'a [Line],
    last_line: usize,
}

/// Rows of XSB characters with dashes for floor, each with the number of its line.
struct Maze(Vec<(usize, Vec<u8>)>);

impl<'a> Parser<'a> {
    fn maze(&mut self) -> Result<Maze, Problem> {
        let (_, [height]) = self.numbers("the number of rows")?;
        let rows = (1..=height).map(|row| self.row(row, height));
        let mut maze = Maze(rows.collect::<Result<_, _>>()?);
        self.place(&mut maze, "the player", b'@')?;
        let (_, [boxes]) = self.numbers("the number of boxes")?;
        for (name, piece) in [("box", b'$'), ("goal", b'.')] {
            for index in 1..=boxes {
                self.place(&mut maze, &format!("{name} {index} of {boxes}"), piece)?;
            }
        }
        match self.rest.first() {
            Some(line) => Err(Problem::new(line.number, "text after the last goal")),
            None => Ok(maze),
        }
    }

    fn line(&mut self, what: &str) -> Result<&'a Line, Problem> {
        let ends = || Problem::new(self.last_line, format!("the file ends before {what}"));
        let (line, rest) = self.rest.split_first().ok_or_else(ends)?;
        self.rest = rest;
        Ok(line)
    }

    fn row(&mut self, row: usize, height: usize) -> Result<(usize, Vec<u8>), Problem> {
        let what = format!("row {row} of {height}");
        let line = self.line(&what)?;
        let tiles = cells(&line.text).map(|cell| match cell {
            '0' => Ok(b'-'),
            '1' => Ok(b'#'),
            _ => {
                let cause = format!("unknown character {cell:?} in {what}; LAB has only 0 and 1");
                Err(Problem::new(line.number, cause))
            }
        });
        Ok((line.number, tiles.collect::<Result<_, _>>()?))
    }

    /// The next line's number, and the `N` numbers on it.
    fn numbers<const N: usize>(&mut self, what: &str) -> Result<(usize, [usize; N]), Problem> {
        let line = self.line(what)?;
        let words = line
            .text
            .split(is_separator)
            .filter(|word| !word.is_empty());
        let numbers: Option<Vec<_>> = words.map(|word| word.parse().ok()).collect();
        let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
        let form = if N == 1 { "" } else { ", as column and row" };
        let wrong = || Problem::new(line.number, format!("expected {what}{form}"));
        Ok((line.number, numbers.ok_or_else(wrong)?))
    }

    fn place(&mut self, maze: &mut Maze, what: &str, piece: u8) -> Result<(), Problem> {
        let (line, [x, y]) = self.numbers(what)?;
        let hint = match (piece, x, y) {
            (b'.', 0, 0) => "; the editor leaves a goal there until it is placed",
            _ => "",
        };
        let wrong = |why| Problem::new(line, format!("{what}, at {x} {y}, is {why}{hint}"));
        let tile = maze.0.get_mut(y).and_then(|(_, row)| row.get_mut(x));
        let tile = tile.ok_or_else(|| wrong("outside the maze"))?;
        *tile = match (*tile, piece) {
            (b'-', _) => piece,
            (b'$', b'.') => b'*',
            (b'@', b'.') => b'+',
            (b'#', _) => return Err(wrong("on a wall")),
            (_, b'.') => return Err(wrong("on another goal")),
            (b'@', _) => return Err(wrong("on the player")),
            _ => return Err(wrong("on another box")),
        };
        Ok(())
    }
}

impl Maze {
    /// Floor at the end of a row counts only if no wall keeps the player from it.
    fn read(&self) -> (Vec<Line>, Reading) {
        let read_with = |floor| {
            let draw = |(number, row): &(usize, Vec<u8>)| {
                let text = String::from_utf8_lossy(row).replace('-', floor);
                Line::row(*number, text.trim_end().to_owned())
            };
            let rows: Vec<_> = self.0.iter().map(draw).collect();
            let reading = board::read_marked(&rows, 1);
            (rows, reading)
        };
        let walled = read_with(" ");
        if walled.1.sealed {
            walled
        } else {
            read_with("-")
        }
    }
}

/// The text of a level's file, or why there can be none.
pub(super) fn draw(level: &Level) -> Result<String, String> {
    let (width, height) = (level.width(), level.height());
    if width.max(height) > MAX_SIDE {
        return Err(format!(
            "LAB holds at most {MAX_SIDE} x {MAX_SIDE} squares, and it has {width} x {height}"
        ));
    }
    let place = |square: Square| format!("{} {}", square.x, square.y);
    let (mut maze, mut boxes, mut goals) = (Vec::new(), Vec::new(), Vec::new());
    for (y, row) in level.rows().iter().enumerate() {
        let mut cells = String::new();
        // LAB's rows are of one length, and the edge of an open drawing is wall.
        let padding = std::iter::repeat(if level.is_open() { '#' } else { ' ' });
        for (x, tile) in row.chars().chain(padding).take(width).enumerate() {
            cells.push(if tile == '#' { '1' } else { '0' });
            boxes.extend(matches!(tile, '$' | '*').then(|| place(Square { x, y })));
            goals.extend(matches!(tile, '.' | '*' | '+').then(|| place(Square { x, y })));
        }
        maze.push(cells);
    }
    let (player, count) = (place(level.player()), boxes.len());
    let [maze, boxes, goals] = [maze, boxes, goals].map(|lines| lines.join("\n"));
    Ok(format!(
        "{height}\n{maze}\n{player}\n{count}\n{boxes}\n{goals}\n"
    ))
}
