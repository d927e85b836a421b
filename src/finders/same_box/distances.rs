//! The fewest pushes that bring a lone box to a cell, computed for each cell when first asked.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::board::{Board, Cell, Side};

const MAX_ENTRIES: usize = 1 << 19;

#[derive(Default)]
pub struct Distances(FxHashMap<Cell, Rc<[u16]>>);

impl Distances {
    /// For each cell, a lower bound on the pushes from it to `target`.
    pub fn to(&mut self, board: &Board, target: Cell) -> Rc<[u16]> {
        if self.0.len() * board.cell_count() > MAX_ENTRIES {
            self.0.clear();
        }
        Rc::clone(
            self.0
                .entry(target)
                .or_insert_with(|| Side::Forward.distances_to(board, &[target]).into()),
        )
    }
}
