//! The first layer of a side: the start, or the solved position with the player anywhere.

use std::sync::Arc;

use super::{Metric, Space};
use crate::board::{Cell, Side, WALL, Walker};
use crate::pruning::CellFreeze;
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
            puzzle,
            moves,
            rules,
            ..
        } = &*self.space;
        let boxes = board.source(self.side);
        let mut walker = Walker::new(board);
        walker.set_boxes(boxes);
        let is_frozen = || CellFreeze::new(board, self.side).is_dead(board, moves, &walker, None);
        if !boxes
            .iter()
            .enumerate()
            .all(|(index, &cell)| moves.of_box(board, index).is_live(cell))
            || (rules.freeze && is_frozen())
        {
            return Ok(());
        }
        let players: Vec<Cell> = match self.side {
            Side::Forward => vec![board.start.player],
            Side::Backward => board.cells().collect(),
        };
        let boxes_key: K = packing.pack(boxes, 0, &mut Vec::new());
        let mut covered = board.flags(boxes);
        for player in players {
            if covered[usize::from(player)] {
                continue;
            }
            let cell = match (puzzle.metric, self.side) {
                (Metric::Pushes, _) => {
                    let region = walker.measure(player, WALL);
                    region
                        .iter()
                        .for_each(|&cell| covered[usize::from(cell)] = true);
                    region.iter().copied().min().unwrap_or(player).into()
                }
                (Metric::Moves, Side::Forward) => self.space.first_step_cell(),
                (Metric::Moves, Side::Backward) => player.into(),
            };
            sink.push(boxes_key.with_low(packing.player_bits, cell));
            sink.make_room()?;
        }
        Ok(())
    }

    fn nanoseconds_each(&self) -> u64 {
        1
    }
}
