//! Children cell by cell: slower than bitboards, but for a level of any size.

use std::sync::Arc;

use super::Space;
use crate::board::{Position, Push, Shift, Side, Walker};
use crate::level::Direction;
use crate::pruning::CellFreeze;
use crate::search::layers::{Expander, Flow, Sink};
use crate::store::Key;

pub struct CellExpander {
    space: Arc<Space>,
    side: Side,
    pub walker: Walker,
    freeze: Option<CellFreeze>,
    parent: Position,
    /// Each move, with the index of its box.
    shifts: Vec<(usize, Direction, Shift)>,
    scratch: Vec<u16>,
}

impl CellExpander {
    pub fn new(space: &Arc<Space>, side: Side) -> Self {
        Self {
            space: Arc::clone(space),
            side,
            walker: Walker::new(&space.board),
            freeze: space
                .rules
                .freeze
                .then(|| CellFreeze::new(&space.board, side)),
            parent: Position::default(),
            shifts: Vec::new(),
            scratch: Vec::new(),
        }
    }

    fn find_shifts(&mut self) {
        let board = &self.space.board;
        self.walker.set_boxes(&self.parent.boxes);
        self.walker.explore(self.parent.player);
        self.shifts.clear();
        for (index, &from) in self.parent.boxes.iter().enumerate() {
            for direction in Direction::ALL
                .into_iter()
                .filter(|&direction| self.space.allows(self.side, index, from, direction))
            {
                let possible = self.side.shift(board, from, direction).filter(|shift| {
                    self.walker.reaches(shift.stands)
                        && shift
                            .needs(self.side)
                            .iter()
                            .all(|&cell| self.walker.is_free(cell))
                });
                self.shifts
                    .extend(possible.map(|shift| (index, direction, shift)));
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
        self.space.packing.unpack_into(parent, &mut self.parent);
        self.find_shifts();
        let Space {
            board,
            packing,
            moves,
            ..
        } = &*self.space;
        for (number, &(index, direction, shift)) in self.shifts.iter().enumerate() {
            let from = self.parent.boxes[index];
            self.walker.move_box(index, shift.to);
            let is_dead = |freeze: &mut CellFreeze| {
                freeze.is_dead(board, moves, &self.walker, Some(shift.to))
            };
            if !self.freeze.as_mut().is_some_and(is_dead) {
                let player = self.walker.explore(shift.lands);
                visit(
                    packing.pack(self.walker.boxes(), player, &mut self.scratch),
                    Push { from, direction },
                    sink,
                )?;
            }
            self.walker.move_box(index, from);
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
        let board = &self.space.board;
        (board.cell_count() * (board.goals.len() + 1) * 10) as u64
    }
}
