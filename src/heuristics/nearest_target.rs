//! Simple lower bounds on the pushes left, for the baseline searches.
//!
//! Each box must get to some target, and a push moves one box by one cell. So the sum of each
//! box's distance to its nearest target is never too high, and one edge lowers it by at most one.
//! That holds for numbered boxes and for moves too, which only need more.

use crate::board::{Board, Cell, Side, UNREACHABLE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distance {
    /// Rows and columns, through walls.
    Manhattan,
    /// The pushes, or pulls, of a lone box.
    LoneBox,
}

pub struct NearestTarget(Vec<u16>);

impl NearestTarget {
    pub fn new(board: &Board, side: Side, distance: Distance) -> Self {
        let targets = board.target(side);
        let manhattan = |cell| {
            let (x, y) = board.place(cell);
            let to = |&target: &Cell| {
                x.abs_diff(board.place(target).0) + y.abs_diff(board.place(target).1)
            };
            targets.iter().map(to).min().unwrap_or(0) as u16
        };
        Self(match distance {
            Distance::Manhattan => board.cells().map(manhattan).collect(),
            Distance::LoneBox => side.distances_to(board, targets),
        })
    }

    /// `None` if a box can reach no target.
    pub fn estimate(&self, boxes: &[Cell]) -> Option<u32> {
        let distance = |&cell: &Cell| {
            Some(self.0[usize::from(cell)]).filter(|&distance| distance != UNREACHABLE)
        };
        boxes.iter().map(|cell| distance(cell).map(u32::from)).sum()
    }
}
