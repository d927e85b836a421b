//! The first layer of a side: the start, or the solved position with the player anywhere.

use std::sync::Arc;

use super::{Metric, Space};
use crate::board::{Position, Side, WALL, Walker};
use crate::pruning::CellFreeze;
use crate::search::layers::{Expander, Flow, Sink};
use crate::store::Key;

impl Space {
    /// Makes the states that `side` starts from, as the children of any one key.
    pub fn roots<K: Key>(self: &Arc<Self>, side: Side) -> Box<dyn Expander<K>> {
        Box::new(Roots(Arc::clone(self), side))
    }

    /// The positions that `side` starts from, one for each region of the player.
    pub fn root_positions(&self, side: Side) -> Vec<Position> {
        let players = match side {
            Side::Forward => vec![self.board.start.player],
            Side::Backward => self.walker_at_root(side).regions(),
        };
        let position = |player| Position {
            boxes: self.board.source(side).to_vec(),
            player,
        };
        players.into_iter().map(position).collect()
    }

    /// The player's field in the first key of a search by steps.
    pub fn first_step_cell(&self) -> u64 {
        let copy = usize::from(self.puzzle.must_push) * self.board.cell_count();
        copy as u64 + u64::from(self.board.start.player)
    }

    /// Whether the forward root has the key of a goal and must not count as one, nor as seen.
    pub fn root_is_apart(&self) -> bool {
        self.puzzle.must_push && self.puzzle.metric == Metric::Pushes
    }

    fn walker_at_root(&self, side: Side) -> Walker {
        let mut walker = Walker::new(&self.board);
        walker.set_boxes(self.board.source(side));
        walker
    }

    /// The player's field in the key of each root. There is none if the boxes are dead.
    fn root_players(&self, side: Side) -> Vec<u64> {
        let Self { board, moves, .. } = self;
        let mut walker = self.walker_at_root(side);
        let is_live = |(index, &cell)| moves.of_box(board, index).is_live(cell);
        if !board.source(side).iter().enumerate().all(is_live)
            || self.rules.freeze
                && CellFreeze::new(board, side).is_dead(board, moves, &walker, None)
        {
            return Vec::new();
        }
        let players = match (self.puzzle.metric, side) {
            (Metric::Moves, Side::Forward) => return vec![self.first_step_cell()],
            (Metric::Moves, _) => board.cells().filter(|&cell| walker.is_free(cell)).collect(),
            (Metric::Pushes, Side::Forward) => {
                let region = walker.measure(board.start.player, WALL);
                region.iter().copied().min().into_iter().collect()
            }
            (Metric::Pushes, _) => walker.regions(),
        };
        players.into_iter().map(u64::from).collect()
    }
}

struct Roots(Arc<Space>, Side);

impl<K: Key> Expander<K> for Roots {
    fn expand(&mut self, _: &[K], sink: &mut Sink<K>) -> Flow {
        let Self(space, side) = self;
        let boxes: K = space.key_of(space.board.source(*side), 0);
        for player in space.root_players(*side) {
            sink.push(boxes.with_low(space.packing.player_bits, player));
            sink.make_room()?;
        }
        Ok(())
    }

    fn nanoseconds_each(&self) -> u64 {
        1
    }
}
