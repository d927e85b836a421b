//! A part of a large board that fits a bitboard.
//!
//! Around its inner cells lies a *rim* of the board's own cells, and around that a ring of floor
//! that stands for all the rest. So the player can make every walk that the whole board allows.

use super::{Board, Cell, Layout, Position, WALL};
use crate::level::Direction;

const MARGIN: isize = 2;

pub struct Window {
    /// It has the boxes on its inner cells. Its goals are theirs, and the rim.
    pub board: Board,
    /// For each cell, the whole board's if it is an inner one.
    pub inner_cells: Vec<Option<Cell>>,
    pub rim: Vec<Cell>,
}

impl Window {
    /// The inner columns and rows. With the margins, they fill eight words.
    pub const SIZE: (isize, isize) = (16, 20);
}

impl Board {
    /// The window whose first inner cell is at this column and row.
    pub fn window(&self, (left, top): (isize, isize)) -> Window {
        let (width, height) = (Window::SIZE.0 + 2 * MARGIN, Window::SIZE.1 + 2 * MARGIN);
        let layout =
            Layout::new(width as usize, height as usize).expect("a window fits a bitboard");
        // 0 on the ring, 1 on the rim, and more inside.
        let depth = |(x, y): (isize, isize)| x.min(y).min(width - 1 - x).min(height - 1 - y);
        let own = self.cells().filter_map(|cell| {
            let (x, y) = self.place(cell);
            let place = (x as isize - left + MARGIN, y as isize - top + MARGIN);
            (depth(place) > 0).then_some((place, Some(cell)))
        });
        let all = (0..width * height).map(|index| (index % width, index / width));
        let ring = all
            .filter(|&place| depth(place) == 0)
            .map(|place| (place, None));
        let mut cells: Vec<_> = ring.chain(own).collect();
        let unsigned = |(x, y): (isize, isize)| (x as usize, y as usize);
        cells.sort_unstable_by_key(|&(place, _)| layout.bit(unsigned(place)));

        let cell_at = |place| {
            let spot = (depth(place) >= 0).then(|| layout.bit(unsigned(place)));
            let index =
                cells.binary_search_by_key(&spot, |&(place, _)| Some(layout.bit(unsigned(place))));
            index.map_or(WALL, |index| index as Cell)
        };
        let around = |&((x, y), _): &((isize, isize), _)| {
            Direction::ALL.map(|direction| match direction {
                Direction::Left => cell_at((x - 1, y)),
                Direction::Up => cell_at((x, y - 1)),
                Direction::Right => cell_at((x + 1, y)),
                Direction::Down => cell_at((x, y + 1)),
            })
        };
        let inner_cells: Vec<_> = cells
            .iter()
            .map(|&(place, cell)| cell.filter(|_| depth(place) > 1))
            .collect();
        let inner = |pieces: &[Cell]| {
            let is_piece = self.flags(pieces);
            let has_piece = |&cell: &Cell| {
                inner_cells[usize::from(cell)].is_some_and(|cell| is_piece[usize::from(cell)])
            };
            Vec::from_iter((0..cells.len() as Cell).filter(has_piece))
        };
        let rim = Vec::from_iter(
            (0..cells.len() as Cell).filter(|&cell| depth(cells[usize::from(cell)].0) == 1),
        );
        let player = cells
            .iter()
            .position(|&(_, cell)| cell == Some(self.start.player));
        let goals = [inner(&self.goals), rim.clone()].concat();
        let board = Self {
            places: cells.iter().map(|&(place, _)| unsigned(place)).collect(),
            neighbours: cells.iter().map(around).collect(),
            transposed: self.transposed,
            layout: Some(layout),
            instructions: self.instructions,
            start: Position {
                boxes: inner(&self.start.boxes),
                player: player.map_or(cell_at((0, 0)), |index| index as Cell),
            },
            classes: std::iter::once(0..goals.len()).collect(),
            goals,
        };
        Window {
            board,
            inner_cells,
            rim,
        }
    }
}
