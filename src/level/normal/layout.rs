//! The least turn of a plan, as a key and as a level.
//!
//! Turns are compared by the size of their drawing, and then by key. Size comes first so that the
//! form of a thin, bent level is never drawn much larger than the level was.
//!
//! A key holds the following, in reading order, with numbers as LEB128:
//! - the kind, and the number of floor cells;
//! - for each run of floor in a row, twice its length, plus one if it starts a new row, and then its
//!   distance from the run before or from the row's start (the floor is connected, so no row is bare);
//! - two bits a cell, for a box and for a goal, from the low end of each byte;
//! - the first cell of the player's region;
//! - if the level is numbered, the number of each box and then of each goal.

use super::Kind;
use super::plan::{Cell, Plan};
use super::turn::{Frame, Turn};
use crate::level::numbers::{Numbers, UNNUMBERED};
use crate::level::{Level, Square};

/// One way in which the plan lies on the form.
#[derive(Clone, Copy, Debug)]
pub struct View {
    pub turn: Turn,
    /// The cell of the plan on which the form's player starts.
    pub start: usize,
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub view: View,
    /// The further views of a symmetric form.
    pub twins: Vec<View>,
    pub key: Vec<u8>,
    /// The turned square of each floor cell, in reading order.
    floor: Vec<(Square, usize)>,
}

impl Layout {
    pub fn least(plan: &Plan, kind: Kind) -> Self {
        let mut floor = Vec::with_capacity(plan.cells.len());
        floor.extend(plan.floor().map(|cell| (plan.cells[cell].square, cell)));
        let squares = || floor.iter().map(|&(square, _)| square);
        let frame = Frame::around(plan.cells[plan.player].square, squares());
        let region = plan.flood(plan.player, |cell| !cell.has_box());
        let lay_out = |turn: Turn| {
            let turned = |&(square, cell)| (turn.square(square, frame), cell);
            let mut floor: Vec<_> = floor.iter().map(turned).collect();
            floor.sort_unstable();
            let first = floor.iter().position(|&(_, cell)| region[cell].is_some());
            let first = first.expect("the player is on the floor");
            Self {
                view: View {
                    turn,
                    start: floor[first].1,
                },
                twins: Vec::new(),
                key: spell(plan, kind, &floor, first),
                floor,
            }
        };
        let size = |turn: Turn| drawn_size(squares().map(|square| turn.square(square, frame)));
        let sizes = Turn::all().map(|turn| (size(turn), turn));
        let least = sizes.iter().map(|&(size, _)| size).min();
        sizes
            .into_iter()
            .filter(|&(size, _)| Some(size) == least)
            .map(|(_, turn)| lay_out(turn))
            .reduce(Self::lesser)
            .expect("a turn has the least size")
    }

    fn lesser(mut self, other: Self) -> Self {
        if other.key == self.key {
            self.twins.push(other.view);
        }
        if other.key < self.key { other } else { self }
    }

    pub fn draw(&self, plan: &Plan) -> Level {
        let mut rows = walls_around(&self.floor);
        for &(square, index) in &self.floor {
            let cell = &plan.cells[index];
            let tiles = match (cell.has_box(), index == self.view.start) {
                (true, _) => ['$', '*'],
                (false, true) => ['@', '+'],
                (false, false) => [' ', '.'],
            };
            rows[square.y + 1][square.x + 1] = tiles[usize::from(cell.goal_number.is_some())];
        }
        let rows: Vec<_> = rows.into_iter().map(String::from_iter).collect();
        Level {
            numbers: numbers(plan, &self.floor),
            ..Level::from_rows(&rows).expect("the reductions leave a valid level")
        }
    }
}

/// The characters in the rows of floor, with a wall at each end.
fn drawn_size(floor: impl Iterator<Item = Square>) -> usize {
    let mut lengths = Vec::with_capacity(32);
    for Square { x, y } in floor {
        if lengths.len() <= y {
            lengths.resize(y + 1, 0);
        }
        lengths[y] = lengths[y].max(x + 3);
    }
    lengths.iter().sum()
}

/// Rows of solid wall that reach one square past the floor on every side.
fn walls_around(floor: &[(Square, usize)]) -> Vec<Vec<char>> {
    let height = floor.last().map_or(0, |(square, _)| square.y + 3);
    let mut spans = vec![(usize::MAX, 0); height];
    for &(Square { x, y }, _) in floor {
        for (start, end) in &mut spans[y..y + 3] {
            (*start, *end) = (x.min(*start), (x + 3).max(*end));
        }
    }
    let row = |(start, end)| (0..end).map(move |x| if x < start { ' ' } else { '#' });
    spans.into_iter().map(|span| row(span).collect()).collect()
}

fn numbers(plan: &Plan, floor: &[(Square, usize)]) -> Option<Numbers> {
    let all = |number: fn(&Cell) -> Option<u64>| {
        let cells = floor.iter().map(|&(_, cell)| &plan.cells[cell]);
        cells.filter_map(number)
    };
    let is_numbered = all(|cell| cell.box_number).any(|number| number != UNNUMBERED);
    is_numbered.then(|| Numbers {
        boxes: all(|cell| cell.box_number).collect(),
        goals: all(|cell| cell.goal_number).collect(),
    })
}

fn spell(plan: &Plan, kind: Kind, floor: &[(Square, usize)], player: usize) -> Vec<u8> {
    let mut key = Vec::with_capacity(16 + floor.len());
    key.push(kind as u8);
    append(&mut key, floor.len() as u64);
    for row in floor.chunk_by(|(one, _), (next, _)| one.y == next.y) {
        let mut end = 0;
        for run in row.chunk_by(|(one, _), (next, _)| one.x + 1 == next.x) {
            let start = run[0].0.x;
            append(&mut key, 2 * run.len() as u64 + u64::from(end == 0));
            append(&mut key, (start - end) as u64);
            end = start + run.len();
        }
    }
    key.extend(floor.chunks(4).map(|four| {
        let cells = four.iter().rev().map(|&(_, cell)| &plan.cells[cell]);
        cells.fold(0, |byte, cell| {
            byte << 2 | u8::from(cell.goal_number.is_some()) << 1 | u8::from(cell.has_box())
        })
    }));
    append(&mut key, player as u64);
    if let Some(Numbers { boxes, goals }) = numbers(plan, floor) {
        for number in boxes.into_iter().chain(goals) {
            append(&mut key, number);
        }
    }
    key
}

fn append(key: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        key.push(number as u8 | 0x80);
        number >>= 7;
    }
    key.push(number as u8);
}
