//! Moves one box at a time on a level of any size, with dead squares and freeze deadlocks pruned.

use std::sync::Arc;

use super::Space;
use crate::board::{Cell, Position, Shift, Side, Walker};
use crate::level::Direction;
use crate::pruning::CellFreeze;
use crate::store::Key;

pub struct Mover {
    pub space: Arc<Space>,
    pub side: Side,
    /// It holds the boxes of the state in hand.
    pub walker: Walker,
    freeze: CellFreeze,
    position: Position,
    scratch: Vec<u16>,
}

impl Mover {
    pub fn new(space: &Arc<Space>, side: Side) -> Self {
        Self {
            space: Arc::clone(space),
            side,
            walker: Walker::new(&space.board),
            freeze: CellFreeze::new(&space.board, side),
            position: Position::default(),
            scratch: Vec::new(),
        }
    }

    /// Takes up a state, and returns its player's cell.
    pub fn load<K: Key>(&mut self, key: &K) -> Cell {
        self.space.packing.unpack_into(key, &mut self.position);
        self.walker.set_boxes(&self.position.boxes);
        self.position.player
    }

    /// The move of the box at `index`, unless a wall, a box or a dead square prevents it.
    #[inline]
    pub fn shift(&self, index: usize, direction: Direction) -> Option<Shift> {
        let is_free = |cell| self.walker.is_free(cell);
        let from = self.walker.boxes()[index];
        self.space.shift(self.side, index, from, direction, is_free)
    }

    /// The key with the box at `index` on `to`, and the player where `player` says once it is.
    /// `None` if that freezes a box.
    #[inline]
    pub fn child<K: Key>(
        &mut self,
        index: usize,
        to: Cell,
        player: impl FnOnce(&mut Walker) -> Cell,
    ) -> Option<K> {
        let Self { space, walker, .. } = self;
        walker.move_box(index, to);
        let child = (!space.is_frozen(&mut self.freeze, walker, to)).then(|| {
            let player = player(walker);
            space
                .packing
                .pack(walker.boxes(), player, &mut self.scratch)
        });
        walker.move_box(index, self.position.boxes[index]);
        child
    }
}
