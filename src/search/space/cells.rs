//! Children cell by cell: slower than bitboards, but for a level of any size.

use std::sync::Arc;

use super::Space;
use super::mover::Mover;
use crate::board::{Push, Shift, Side};
use crate::level::Direction;
use crate::search::layers::{Expander, Flow, Sink};
use crate::store::Key;

pub struct CellExpander {
    pub mover: Mover,
    /// Each move, with the index of its box.
    shifts: Vec<(usize, Direction, Shift)>,
}

impl CellExpander {
    pub fn new(space: &Arc<Space>, side: Side) -> Self {
        Self {
            mover: Mover::new(space, side),
            shifts: Vec::new(),
        }
    }

    fn find_shifts(&mut self) {
        self.shifts.clear();
        for index in 0..self.mover.walker.boxes().len() {
            for direction in Direction::ALL {
                if let Some(shift) = self.mover.shift(index, direction)
                    && self.mover.walker.reaches(shift.stands)
                {
                    self.shifts.push((index, direction, shift));
                }
            }
        }
    }

    /// Gives `visit` each child of `parent` and the box's move that makes it. Afterwards the walker
    /// holds the parent's boxes.
    pub fn each_child<K: Key>(
        &mut self,
        parent: &K,
        sink: &mut Sink<K>,
        mut visit: impl FnMut(K, Push, &mut Sink<K>) -> Flow,
    ) -> Flow {
        let player = self.mover.load(parent);
        self.mover.walker.explore(player);
        self.find_shifts();
        for (number, &(index, direction, Shift { to, lands, .. })) in self.shifts.iter().enumerate()
        {
            let from = self.mover.walker.boxes()[index];
            if let Some(child) = self.mover.child(index, to, |walker| walker.explore(lands)) {
                visit(child, Push { from, direction }, sink)?;
            }
            // With thousands of boxes, one state's children take seconds.
            if number % 64 == 63 {
                sink.check_for_stop()?;
            }
        }
        Ok(())
    }
}

impl<K: Key> Expander<K> for CellExpander {
    fn expand(&mut self, parents: &[K], sink: &mut Sink<K>) -> Flow {
        parents.iter().try_for_each(|parent| {
            self.each_child(parent, sink, |child, _, sink| {
                sink.push(child);
                sink.make_room()
            })
        })
    }

    fn nanoseconds_each(&self) -> u64 {
        let board = &self.mover.space.board;
        (board.cell_count() * (board.goals.len() + 1) * 10) as u64
    }
}
