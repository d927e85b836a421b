//! The graph that a search walks: a state is the boxes and the lowest cell that the player
//! reaches, and an edge is one push or pull.

mod cells;
mod cpu;
mod dense;
mod roots;

use std::sync::Arc;

use super::layers::Expander;
use crate::board::{Board, Cell, Packing, Side, WALL, Walker};
use crate::prune::{BoxMoves, Rules};
use crate::store::{Key, encoding};

/// The widest key that the bitboard code is compiled for.
const DENSE_KEY_BITS: usize = 256;

/// The code that makes a state's children. All give the same keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// Bitboards where the level fits, with the instructions that this processor has.
    Fastest,
    /// Bitboards where the level fits, with no special instructions.
    Portable,
    #[cfg(test)]
    CellByCell,
}

pub struct Space {
    pub board: Arc<Board>,
    pub packing: Packing,
    moves: BoxMoves,
    rules: Rules,
    kernel: Kernel,
}

impl Space {
    pub fn new(board: Arc<Board>, rules: Rules, kernel: Kernel) -> Arc<Self> {
        let moves = BoxMoves::new(&board, rules.dead_squares);
        let ends =
            board.flags(&[board.source(Side::Forward), board.source(Side::Backward)].concat());
        let mut box_cells: Vec<_> = board
            .cells()
            .filter(|&cell| moves.is_live(cell) || ends[usize::from(cell)])
            .collect();
        sort_by_progress(&board, &mut box_cells);
        let fits_bitboards = board.layout.is_some() && box_cells.len() + 9 <= DENSE_KEY_BITS;
        let packing = Packing::new(&board, box_cells, !fits_bitboards);
        Arc::new(Self {
            board,
            packing,
            moves,
            rules,
            kernel,
        })
    }

    /// Changes with anything that changes what a key means, so that saved keys are never misread.
    pub fn signature(&self) -> u32 {
        let places: Vec<_> = self
            .board
            .cells()
            .map(|cell| self.board.place(cell))
            .collect();
        crc32fast::hash(&encoding::to_bytes(&(places, self.packing.signature())))
    }

    pub fn expander<K: Key>(self: &Arc<Self>, side: Side) -> Box<dyn Expander<K>> {
        let dense = match self.kernel {
            Kernel::Fastest => dense::expander(self, side, cpu::Features::detect()),
            Kernel::Portable => dense::expander(self, side, None),
            #[cfg(test)]
            Kernel::CellByCell => None,
        };
        dense.unwrap_or_else(|| Box::new(cells::CellExpander::new(self, side)))
    }

    /// Makes the states that `side` starts from, as the children of any one key.
    pub fn roots<K: Key>(self: &Arc<Self>, side: Side) -> Box<dyn Expander<K>> {
        Box::new(roots::Roots {
            space: Arc::clone(self),
            side,
        })
    }
}

/// Puts the cells near the start's boxes first and those near the goals last. States that are
/// about as far along then lie together in key order, which makes tables smaller and lets a merge
/// skip more of the old layers.
fn sort_by_progress(board: &Arc<Board>, cells: &mut [Cell]) {
    const MOST_SAMPLES: usize = 32;
    let mut progress = vec![0i32; board.cell_count()];
    let mut walker = Walker::new(board);
    for (side, sign) in [(Side::Forward, 1), (Side::Backward, -1)] {
        let ends = board.source(side);
        for &end in ends.iter().step_by(ends.len().div_ceil(MOST_SAMPLES)) {
            walker.measure(end, WALL);
            for &cell in &*cells {
                progress[usize::from(cell)] += sign * walker.steps_to(cell).map_or(0, i32::from);
            }
        }
    }
    cells.sort_by_key(|&cell| progress[usize::from(cell)]);
}
