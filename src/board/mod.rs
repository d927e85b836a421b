//! A level compiled for search: numbered cells, bitboards, and positions packed into keys.

mod bitboard;
mod cuts;
mod enclosure;
mod instructions;
mod lanes;
mod packing;
mod route;
mod side;
mod symmetry;
#[cfg(test)]
mod tests;
mod walker;
mod window;

pub use bitboard::{Bits, Layout};
pub use cuts::{Cuts, Parts, SidesOfBox, Weight};
pub use instructions::Instructions;
pub use lanes::{LANES, Lanes, PortableLanes, Word};
pub use packing::Packing;
pub use route::Push;
pub use side::{PerSide, Shift, Side, UNREACHABLE};
pub use walker::Walker;
pub use window::Window;

use std::ops::Range;

use crate::level::{Direction, Level, Square};
use crate::store::Key;

/// The number of a floor cell.
pub type Cell = u16;
pub const WALL: Cell = Cell::MAX;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    pub boxes: Vec<Cell>,
    pub player: Cell,
}

/// A board may be its level mirrored along the diagonal, where that makes bitboards smaller.
#[derive(Clone)]
pub struct Board {
    /// Each cell's column and row, counted from the floor's top left.
    places: Vec<(usize, usize)>,
    neighbours: Vec<[Cell; 4]>,
    transposed: bool,
    /// `None` if the level is too large for bitboards. Else cells are numbered in its bit order.
    pub layout: Option<Layout>,
    /// For its heuristics and its rules.
    pub instructions: Instructions,
    pub start: Position,
    pub goals: Vec<Cell>,
    /// The indexes of the boxes, and of the goals, that share each number. One class if there
    /// are no numbers.
    pub classes: Vec<Range<usize>>,
}

impl Board {
    pub fn new(level: &Level) -> Self {
        let floor = level.floor();
        let (left, width) = extent(floor.iter().map(|square| square.x));
        let (top, height) = extent(floor.iter().map(|square| square.y));
        let (upright, turned) = (Layout::new(width, height), Layout::new(height, width));
        let words = |layout: Option<Layout>| layout.map_or(usize::MAX, |layout| layout.words);
        let transposed = words(turned) < words(upright);
        let layout = if transposed { turned } else { upright };
        let place = |square: &Square| {
            let (x, y) = (square.x - left, square.y - top);
            if transposed { (y, x) } else { (x, y) }
        };

        let mut order: Vec<usize> = (0..floor.len()).collect();
        if let Some(layout) = layout {
            order.sort_unstable_by_key(|&index| layout.bit(place(&floor[index])));
        }
        let mut cells = vec![WALL; floor.len()];
        for (cell, &index) in order.iter().enumerate() {
            cells[index] = cell as Cell;
        }
        let cell = |square: &Square| {
            floor
                .binary_search(square)
                .map_or(WALL, |index| cells[index])
        };
        let around = |square: Square| {
            let next = |direction| level.neighbour(square, mirror(direction, transposed));
            Direction::ALL.map(|direction| next(direction).as_ref().map_or(WALL, cell))
        };
        let by_number = |squares: &[Square], number: fn(&Level, usize) -> u64| {
            let numbers = (0..squares.len()).map(|index| number(level, index));
            let mut pieces: Vec<_> = numbers.zip(squares.iter().map(cell)).collect();
            pieces.sort_by_key(|&(number, _)| number);
            pieces.into_iter().unzip::<_, _, Vec<u64>, Vec<Cell>>()
        };
        let (numbers, boxes) = by_number(level.boxes(), Level::box_number);
        let classes = numbers.chunk_by(u64::eq).scan(0, |end, class| {
            Some(std::mem::replace(end, *end + class.len())..*end)
        });
        Self {
            classes: classes.collect(),
            places: order.iter().map(|&index| place(&floor[index])).collect(),
            neighbours: order.iter().map(|&index| around(floor[index])).collect(),
            transposed,
            layout,
            instructions: Instructions::fastest(),
            start: Position {
                boxes,
                player: cell(&level.player()),
            },
            goals: by_number(level.goals(), Level::goal_number).1,
        }
    }

    /// The same cells, with `walls` cut off from all others.
    pub fn with_walls(&self, walls: &[Cell]) -> Self {
        let mut walled = self.clone();
        for &wall in walls {
            for direction in Direction::ALL {
                let next = usize::from(self.next(wall, direction));
                if let Some(around) = walled.neighbours.get_mut(next) {
                    around[direction.opposite().index()] = WALL;
                }
            }
            walled.neighbours[usize::from(wall)] = [WALL; 4];
        }
        walled
    }

    /// Whether every solution's pushes are even (0) or odd (1): each changes the colour of one
    /// box's square.
    pub fn parity(&self) -> u64 {
        let ends = self.start.boxes.iter().chain(&self.goals);
        let colours = ends.map(|&cell| self.place(cell).0 + self.place(cell).1);
        colours.sum::<usize>() as u64 % 2
    }

    pub fn cell_count(&self) -> usize {
        self.places.len()
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        0..self.cell_count() as Cell
    }

    pub fn place(&self, cell: Cell) -> (usize, usize) {
        self.places[usize::from(cell)]
    }

    /// The square of each cell in `level`, which this board was made from.
    pub fn squares(&self, level: &Level) -> Vec<Square> {
        let (left, _) = extent(level.floor().iter().map(|square| square.x));
        let (top, _) = extent(level.floor().iter().map(|square| square.y));
        let square = |&(x, y): &(usize, usize)| {
            let (x, y) = if self.transposed { (y, x) } else { (x, y) };
            Square {
                x: x + left,
                y: y + top,
            }
        };
        self.places.iter().map(square).collect()
    }

    /// The next cell that way, or `WALL`; beyond a wall is a wall.
    #[inline(always)]
    pub fn next(&self, cell: Cell, direction: Direction) -> Cell {
        self.neighbours
            .get(usize::from(cell))
            .map_or(WALL, |around| around[direction.index()])
    }

    /// The next cell in each direction.
    #[inline(always)]
    pub fn around(&self, cell: Cell) -> [Cell; 4] {
        self.neighbours[usize::from(cell)]
    }

    pub fn is_floor(&self, cell: Cell) -> bool {
        usize::from(cell) < self.cell_count()
    }

    /// The class of the box, or goal, at `index`.
    pub fn class_of(&self, index: usize) -> usize {
        self.classes.partition_point(|class| class.end <= index)
    }

    /// Where the boxes are when `side` sets out.
    pub fn source(&self, side: Side) -> &[Cell] {
        match side {
            Side::Forward => &self.start.boxes,
            Side::Backward => &self.goals,
        }
    }

    /// Where `side` wants the boxes.
    pub fn target(&self, side: Side) -> &[Cell] {
        self.source(side.opposite())
    }

    /// A flag for each cell, set for those given.
    pub fn flags(&self, cells: &[Cell]) -> Vec<bool> {
        let mut flags = vec![false; self.cell_count()];
        for &cell in cells {
            flags[usize::from(cell)] = true;
        }
        flags
    }
}

/// What a box adds to the name of a state. Names may collide, so no proof may rest on one.
#[inline(always)]
pub fn box_name(class: usize, cell: Cell) -> u64 {
    ((class as u64 + 1) << 16 | u64::from(cell)).hash().hash()
}

/// The least value, and how many lie from it to the greatest.
fn extent(values: impl Iterator<Item = usize>) -> (usize, usize) {
    let (least, most) = values.fold((usize::MAX, 0), |(least, most), value| {
        (least.min(value), most.max(value))
    });
    (least, most + 1 - least)
}

fn mirror(direction: Direction, transposed: bool) -> Direction {
    use Direction::{Down, Left, Right, Up};
    match direction {
        _ if !transposed => direction,
        Left => Up,
        Up => Left,
        Right => Down,
        Down => Right,
    }
}
