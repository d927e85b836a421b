//! Children by single steps, for the fewest moves. The key holds the player's true cell.
//!
//! Where a solved start must be left, the states before the first push are a second copy of the
//! floor, after the real one. No move leads into that copy, and no goal lies in it.

use std::sync::Arc;

use super::Space;
use super::mover::Mover;
use crate::board::{Cell, Side};
use crate::level::Direction;
use crate::search::layers::{Expander, Flow, Sink};
use crate::store::Key;

pub struct StepExpander<K> {
    mover: Mover,
    /// The boxes that the mover holds; neighbours in key order mostly share them.
    boxes: K,
    start_boxes: K,
}

impl<K: Key> StepExpander<K> {
    pub fn new(space: &Arc<Space>, side: Side) -> Self {
        let boxes = space.key_of(&space.board.start.boxes, 0);
        let mut mover = Mover::new(space, side);
        mover.load(&boxes);
        Self {
            mover,
            boxes,
            start_boxes: boxes,
        }
    }

    /// The boxes after the one on `from` moves one cell, and where the player is then.
    fn shifted(&mut self, from: Cell, direction: Direction) -> Option<(K, Cell)> {
        let mover = &mut self.mover;
        let index = mover.walker.boxes().iter().position(|&cell| cell == from)?;
        let shift = mover.shift(index, direction)?;
        Some((mover.child(index, shift.to, |_| 0)?, shift.lands))
    }
}

impl<K: Key> Expander<K> for StepExpander<K> {
    fn expand(&mut self, parents: &[K], sink: &mut Sink<K>) -> Flow {
        let (space, side) = (Arc::clone(&self.mover.space), self.mover.side);
        let bits = space.packing.player_bits;
        let cells = space.board.cell_count() as u64;
        let may_enter_copy = space.puzzle.must_push && side == Side::Backward;
        for parent in parents {
            if parent.with_low(bits, 0) != self.boxes {
                self.boxes = parent.with_low(bits, 0);
                self.mover.load(parent);
            }
            let player = parent.field(0, bits);
            let copy = if player >= cells { cells } else { 0 };
            for direction in Direction::ALL {
                let ahead = space.board.next((player - copy) as Cell, direction);
                if self.mover.walker.is_free(ahead) {
                    sink.push(parent.with_low(bits, copy + u64::from(ahead)));
                    continue;
                }
                let shifted = match side {
                    Side::Forward => self.shifted(ahead, direction),
                    Side::Backward if copy == 0 => self.shifted(ahead, direction.opposite()),
                    Side::Backward => None,
                };
                if let Some((boxes, lands)) = shifted {
                    sink.push(boxes.with_low(bits, lands.into()));
                    if may_enter_copy && boxes == self.start_boxes {
                        sink.push(boxes.with_low(bits, cells + u64::from(lands)));
                    }
                }
            }
            sink.make_room()?;
        }
        Ok(())
    }

    fn nanoseconds_each(&self) -> u64 {
        60 + 5 * self.mover.space.board.goals.len() as u64
    }
}
