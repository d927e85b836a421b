//! A lower bound on the pushes that bring some boxes onto given cells, as a sum over the boxes.
//!
//! Charge a fee for each of the cells. A box then pays at least its least distance plus fee, and
//! all fees are paid once. Any fees are sound. Two sets are used: none, and those that make every
//! cell as dear as the others to reach from where the boxes start.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::board::{Board, Cell, Side, UNREACHABLE};
use crate::level::Direction;

pub struct Potential {
    nearest: Vec<u16>,
    priced: Vec<i64>,
    fees: i64,
}

impl Potential {
    pub fn new(board: &Board, starts: &[Cell], ends: &[Cell]) -> Self {
        let leaving: Vec<_> = starts
            .iter()
            .copied()
            .filter(|cell| !ends.contains(cell))
            .collect();
        let from_starts = Side::Backward.distances_to(board, &leaving);
        let fee = |cell: Cell| match from_starts[usize::from(cell)] {
            UNREACHABLE => 0,
            distance => -i64::from(distance),
        };
        let mut priced = vec![i64::MAX; board.cell_count()];
        let mut open: BinaryHeap<_> = ends
            .iter()
            .map(|&cell| Reverse((fee(cell), cell)))
            .collect();
        while let Some(Reverse((price, cell))) = open.pop() {
            if price < priced[usize::from(cell)] {
                priced[usize::from(cell)] = price;
                let pulls = Direction::ALL
                    .into_iter()
                    .filter_map(|direction| Side::Backward.shift(board, cell, direction));
                let unpriced = pulls.filter(|pull| priced[usize::from(pull.to)] == i64::MAX);
                open.extend(unpriced.map(|pull| Reverse((price + 1, pull.to))));
            }
        }
        Self {
            nearest: Side::Forward.distances_to(board, ends),
            priced,
            fees: ends.iter().copied().map(fee).sum(),
        }
    }

    /// Every box must be able to reach one of the cells.
    pub fn sums(&self, boxes: &[Cell]) -> (i64, i64) {
        boxes.iter().map(|&cell| usize::from(cell)).fold(
            (0, -self.fees),
            |(nearest, priced), cell| {
                (
                    nearest + i64::from(self.nearest[cell]),
                    priced + self.priced[cell],
                )
            },
        )
    }

    /// The bound once a box has moved; `None` if it can then reach none of the cells.
    #[inline]
    pub fn after(&self, (nearest, priced): (i64, i64), from: Cell, to: Cell) -> Option<u64> {
        let (from, to) = (usize::from(from), usize::from(to));
        (self.nearest[to] != UNREACHABLE).then(|| {
            let nearest = nearest + i64::from(self.nearest[to]) - i64::from(self.nearest[from]);
            nearest.max(priced + self.priced[to] - self.priced[from]) as u64
        })
    }
}
