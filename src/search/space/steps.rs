//! Children by single steps, for the fewest moves. The key holds the player's true cell.
//!
//! Where a solved start must be left, the states before the first push are a second copy of the
//! floor, after the real one. No move leads into that copy, and no goal lies in it.

use std::sync::Arc;

use super::Space;
use crate::board::{Cell, Position, Side, Walker};
use crate::level::Direction;
use crate::pruning::CellFreeze;
use crate::search::layers::{Expander, Flow, Sink};
use crate::store::Key;

pub struct StepExpander<K> {
    space: Arc<Space>,
    side: Side,
    walker: Walker,
    freeze: Option<CellFreeze>,
    /// The boxes that the walker holds; neighbours in key order mostly share them.
    boxes: K,
    start_boxes: K,
    position: Position,
    scratch: Vec<u16>,
}

impl<K: Key> StepExpander<K> {
    pub fn new(space: &Arc<Space>, side: Side) -> Self {
        let mut expander = Self {
            space: Arc::clone(space),
            side,
            walker: Walker::new(&space.board),
            freeze: space
                .rules
                .freeze
                .then(|| CellFreeze::new(&space.board, side)),
            boxes: K::ZERO,
            start_boxes: space
                .packing
                .pack(&space.board.start.boxes, 0, &mut Vec::new()),
            position: Position::default(),
            scratch: Vec::new(),
        };
        expander.load(expander.start_boxes);
        expander
    }

    fn load(&mut self, boxes: K) {
        self.space.packing.unpack_into(&boxes, &mut self.position);
        self.walker.set_boxes(&self.position.boxes);
        self.boxes = boxes;
    }

    /// The boxes after the one on `from` moves one cell, and where the player is then.
    fn shifted(&mut self, from: Cell, direction: Direction) -> Option<(K, Cell)> {
        let space = &*self.space;
        let index = self.walker.boxes().iter().position(|&cell| cell == from)?;
        let shift = self.side.shift(&space.board, from, direction)?;
        if !space.allows(self.side, index, from, direction)
            || !shift
                .needs(self.side)
                .iter()
                .all(|&cell| self.walker.is_free(cell))
        {
            return None;
        }
        self.walker.move_box(index, shift.to);
        let is_dead = |freeze: &mut CellFreeze| {
            freeze.is_dead(&space.board, &space.moves, &self.walker, Some(shift.to))
        };
        let is_alive = !self.freeze.as_mut().is_some_and(is_dead);
        let boxes = is_alive.then(|| {
            space
                .packing
                .pack(self.walker.boxes(), 0, &mut self.scratch)
        });
        self.walker.move_box(index, from);
        Some((boxes?, shift.lands))
    }
}

impl<K: Key> Expander<K> for StepExpander<K> {
    fn expand(&mut self, parents: &[K], sink: &mut Sink<K>) -> Flow {
        let space = Arc::clone(&self.space);
        let (board, bits, cells) = (
            &*space.board,
            space.packing.player_bits,
            space.board.cell_count() as u64,
        );
        for parent in parents {
            if parent.with_low(bits, 0) != self.boxes {
                self.load(parent.with_low(bits, 0));
            }
            let copy = if parent.field(0, bits) >= cells {
                cells
            } else {
                0
            };
            let player = (parent.field(0, bits) - copy) as Cell;
            for direction in Direction::ALL {
                let ahead = board.next(player, direction);
                if self.walker.is_free(ahead) {
                    sink.push(parent.with_low(bits, copy + u64::from(ahead)));
                    continue;
                }
                let shifted = match self.side {
                    Side::Forward => self.shifted(ahead, direction),
                    Side::Backward if copy == 0 => self.shifted(ahead, direction.opposite()),
                    Side::Backward => None,
                };
                if let Some((boxes, lands)) = shifted {
                    sink.push(boxes.with_low(bits, lands.into()));
                    if space.puzzle.must_push
                        && self.side == Side::Backward
                        && boxes == self.start_boxes
                    {
                        sink.push(boxes.with_low(bits, cells + u64::from(lands)));
                    }
                }
            }
            sink.make_room()?;
        }
        Ok(())
    }

    fn nanoseconds_each(&self) -> u64 {
        60 + 5 * self.space.board.goals.len() as u64
    }
}
