//! The eight rotations and mirror images.

use crate::level::{Direction, Square};

/// Mirrors first, and then swaps the axes.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    mirrors_x: bool,
    mirrors_y: bool,
    swaps: bool,
}

impl Turn {
    pub fn all() -> [Self; 8] {
        std::array::from_fn(|bits| Self {
            mirrors_x: bits & 1 != 0,
            mirrors_y: bits & 2 != 0,
            swaps: bits & 4 != 0,
        })
    }

    /// Where a square goes, counted from the top left of the turned frame.
    pub fn square(self, square: Square, frame: Frame) -> Square {
        let along = |mirrors, at, first, last| if mirrors { last - at } else { at - first };
        let x = along(self.mirrors_x, square.x, frame.first.x, frame.last.x);
        let y = along(self.mirrors_y, square.y, frame.first.y, frame.last.y);
        let (x, y) = if self.swaps { (y, x) } else { (x, y) };
        Square { x, y }
    }

    pub fn direction(self, direction: Direction) -> Direction {
        self.swapped(self.mirrored(direction))
    }

    /// The inverse of [`direction`](Self::direction).
    pub fn direction_before(self, direction: Direction) -> Direction {
        self.mirrored(self.swapped(direction))
    }

    fn mirrored(self, direction: Direction) -> Direction {
        match direction {
            Direction::Left | Direction::Right if self.mirrors_x => direction.opposite(),
            Direction::Up | Direction::Down if self.mirrors_y => direction.opposite(),
            _ => direction,
        }
    }

    fn swapped(self, direction: Direction) -> Direction {
        match direction {
            _ if !self.swaps => direction,
            Direction::Left => Direction::Up,
            Direction::Up => Direction::Left,
            Direction::Right => Direction::Down,
            Direction::Down => Direction::Right,
        }
    }
}

/// The smallest rectangle around some squares.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    first: Square,
    last: Square,
}

impl Frame {
    pub fn around(one: Square, others: impl Iterator<Item = Square>) -> Self {
        let (mut first, mut last) = (one, one);
        for Square { x, y } in others {
            (first.x, first.y) = (first.x.min(x), first.y.min(y));
            (last.x, last.y) = (last.x.max(x), last.y.max(y));
        }
        Self { first, last }
    }
}
