//! The way by which the next box could be packed, with the fewest other boxes in it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use crate::board::{Cell, Side};
use crate::level::Direction;
use crate::search::Space;

/// A box in the way counts as this many pushes.
const IN_THE_WAY: u32 = 30;

pub struct Way {
    space: Arc<Space>,
    side: Side,
    /// For each cell, the cost of bringing a box from there, and the direction that it goes first.
    costs: Vec<(u32, Option<Direction>)>,
    open: BinaryHeap<Reverse<(u32, Cell)>>,
    /// The cells that the box and the player need; the box's own is not among them.
    is_needed: Vec<bool>,
}

impl Way {
    pub fn new(space: &Arc<Space>, side: Side) -> Self {
        Self {
            space: Arc::clone(space),
            side,
            costs: vec![(0, None); space.board.cell_count()],
            open: BinaryHeap::new(),
            is_needed: vec![false; space.board.cell_count()],
        }
    }

    /// Searches back from the empty cells of `wanted` to the first box that `is_loose`. The others
    /// are walls. Returns the cells that it looked at.
    pub fn find(
        &mut self,
        has_box: &[bool],
        wanted: &[Cell],
        is_loose: impl Fn(Cell) -> bool,
    ) -> u64 {
        let side = self.side;
        self.costs.fill((u32::MAX, None));
        self.is_needed.fill(false);
        self.open.clear();
        for &cell in wanted.iter().filter(|&&cell| !has_box[usize::from(cell)]) {
            self.costs[usize::from(cell)].0 = 0;
            self.open.push(Reverse((0, cell)));
        }
        let mut steps = 0;
        while let Some(Reverse((cost, cell))) = self.open.pop() {
            steps += 4;
            if has_box[usize::from(cell)] {
                self.mark(cell);
                break;
            }
            for direction in Direction::ALL {
                let from = self.space.board.next(cell, direction.opposite());
                let Some(shift) = side.shift(&self.space.board, from, direction) else {
                    continue;
                };
                let player = shift.needs(side)[1];
                let is_packed = |cell: Cell| has_box[usize::from(cell)] && !is_loose(cell);
                let cost = cost + 1 + IN_THE_WAY * u32::from(has_box[usize::from(player)]);
                if cost < self.costs[usize::from(from)].0
                    && !is_packed(from)
                    && !is_packed(player)
                    && self.space.allows(side, 0, from, direction)
                {
                    self.costs[usize::from(from)] = (cost, Some(direction));
                    self.open.push(Reverse((cost, from)));
                }
            }
        }
        steps
    }

    fn mark(&mut self, mut cell: Cell) {
        while let Some(direction) = self.costs[usize::from(cell)].1
            && let Some(shift) = self.side.shift(&self.space.board, cell, direction)
        {
            for needed in shift.needs(self.side) {
                self.is_needed[usize::from(needed)] = true;
            }
            cell = shift.to;
        }
    }

    pub fn needs(&self, cell: Cell) -> bool {
        self.is_needed[usize::from(cell)]
    }
}
