//! The fewest pushes that bring a lone box to a cell, computed for each cell when first asked.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::board::{Board, Cell, Side};
use crate::level::Direction;

const UNREACHABLE: u16 = u16::MAX;
const MOST_ENTRIES: usize = 1 << 19;

#[derive(Default)]
pub struct Distances(FxHashMap<Cell, Rc<[u16]>>);

impl Distances {
    /// For each cell, a lower bound on the pushes from it to `target`.
    pub fn to(&mut self, board: &Board, target: Cell) -> Rc<[u16]> {
        if self.0.len() * board.cell_count() > MOST_ENTRIES {
            self.0.clear();
        }
        Rc::clone(
            self.0
                .entry(target)
                .or_insert_with(|| by_pulls(board, target).into()),
        )
    }
}

fn by_pulls(board: &Board, target: Cell) -> Vec<u16> {
    let mut pushes = vec![UNREACHABLE; board.cell_count()];
    pushes[usize::from(target)] = 0;
    let (mut queue, mut done) = (vec![target], 0);
    while let Some(&cell) = queue.get(done) {
        done += 1;
        for shift in Direction::ALL
            .into_iter()
            .filter_map(|direction| Side::Backward.shift(board, cell, direction))
        {
            if pushes[usize::from(shift.to)] == UNREACHABLE {
                pushes[usize::from(shift.to)] = pushes[usize::from(cell)] + 1;
                queue.push(shift.to);
            }
        }
    }
    pushes
}
