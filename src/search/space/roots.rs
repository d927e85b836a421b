//! The first layer of a side: the start, or every player region of the solved position.

use std::sync::Arc;

use super::Space;
use crate::board::{Cell, Side, WALL, Walker};
use crate::prune::CellFreeze;
use crate::search::layers::{Expander, Flow, Sink};
use crate::store::Key;

pub struct Roots {
    pub space: Arc<Space>,
    pub side: Side,
}

impl<K: Key> Expander<K> for Roots {
    fn expand(&mut self, _: &[K], sink: &mut Sink<K>) -> Flow {
        let Space {
            board,
            packing,
            moves,
            rules,
            ..
        } = &*self.space;
        let boxes = board.source(self.side);
        let mut walker = Walker::new(board);
        walker.set_boxes(boxes);
        let is_frozen = || CellFreeze::new(board, self.side).is_dead(board, moves, &walker, None);
        if !boxes.iter().all(|&cell| moves.is_live(cell)) || (rules.freeze && is_frozen()) {
            return Ok(());
        }
        let players: Vec<Cell> = match self.side {
            Side::Forward => vec![board.start.player],
            Side::Backward => board.cells().collect(),
        };
        let boxes_key: K = packing.pack(boxes, 0, &mut Vec::new());
        let mut covered = board.flags(boxes);
        for player in players {
            if !covered[usize::from(player)] {
                let region = walker.measure(player, WALL);
                region
                    .iter()
                    .for_each(|&cell| covered[usize::from(cell)] = true);
                let lowest = region.iter().copied().min().unwrap_or(player);
                sink.push(boxes_key.with_low(packing.player_bits, lowest.into()));
                sink.make_room()?;
            }
        }
        Ok(())
    }

    fn nanoseconds_each(&self) -> u64 {
        1
    }
}
