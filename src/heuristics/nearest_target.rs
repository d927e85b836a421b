//! The sum of each box's distance to its nearest target: the textbook heuristic, for baselines.
//!
//! Admissible: each box must get to some target, and a push moves one box by one cell. That holds
//! for numbered boxes and for moves too, which only need more. It works on a level of any size.

use std::sync::Arc;

use super::{Evaluator, Heuristic};
use crate::board::{Board, Cell, Position, Side, UNREACHABLE};

pub struct NearestTarget {
    pub board: Arc<Board>,
    /// Counts rows and columns through walls, and not the moves of a lone box.
    pub is_manhattan: bool,
}

impl Heuristic for NearestTarget {
    fn name(&self) -> &'static str {
        "nearest-target"
    }

    fn evaluator(&self, side: Side, _: usize) -> Option<Box<dyn Evaluator>> {
        let board = &self.board;
        let targets = board.target(side);
        let manhattan = |cell| {
            let (x, y) = board.place(cell);
            let to = |&target: &Cell| {
                x.abs_diff(board.place(target).0) + y.abs_diff(board.place(target).1)
            };
            targets.iter().map(to).min().unwrap_or(0) as u16
        };
        Some(Box::new(DistanceByCell(if self.is_manhattan {
            board.cells().map(manhattan).collect()
        } else {
            side.distances_to(board, targets)
        })))
    }
}

#[derive(Clone)]
struct DistanceByCell(Vec<u16>);

impl Evaluator for DistanceByCell {
    fn evaluate(&mut self, position: &Position, _: u32) -> Option<u32> {
        let distances = position.boxes.iter().map(|&cell| self.0[usize::from(cell)]);
        distances
            .map(|distance| (distance != UNREACHABLE).then_some(u32::from(distance)))
            .sum()
    }
}
