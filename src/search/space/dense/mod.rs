//! Children on bitboards: the hot path of almost every search.
//!
//! Parents come in key order, so the same child is often made again soon. A small cache of recent
//! box sets, with the player regions already sent for each, drops such a repeat before its freeze
//! test and flood fill. The cache compares whole keys, and what it misses the merge removes.

mod batch;
mod level;

use batch::{Batch, Candidate, Recent};
use level::{DenseBoard, KeyMap};

use super::cpu::{Features, HotLoop};
use super::{DENSE_KEY_BITS, Space};
use crate::board::{Layout, PortableLanes, Side};
use crate::search::layers::{Expander, Flow, Sink};
use crate::store::Key;

const CACHE_BYTES: usize = 256 << 10;

/// `None` if the level does not fit bitboards.
pub fn expander<K: Key>(
    space: &Space,
    side: Side,
    reorders: bool,
    features: Option<Features>,
) -> Option<Box<dyn Expander<K>>> {
    let layout = space.board.layout?;
    space.packing.bit_of(space.board.goals[0])?;
    if const { 64 * K::WORDS > DENSE_KEY_BITS } {
        return None;
    }
    let new = match layout.words {
        // The states of so small a board fit a narrower key.
        1 if const { K::WORDS > 2 } => return None,
        1 => Dense::<K, 1>::boxed,
        2 => Dense::<K, 2>::boxed,
        3 => Dense::<K, 3>::boxed,
        4 => Dense::<K, 4>::boxed,
        6 => Dense::<K, 6>::boxed,
        _ => Dense::<K, 8>::boxed,
    };
    Some(new(space, layout, side, reorders, features))
}

struct Dense<K, const N: usize> {
    board: DenseBoard<N>,
    keys: KeyMap<K>,
    recent: Vec<Recent<K, N>>,
    moves: Vec<u16>,
    candidates: Vec<Candidate<K>>,
    features: Option<Features>,
}

impl<K: Key, const N: usize> Dense<K, N> {
    fn boxed(
        space: &Space,
        layout: Layout,
        side: Side,
        reorders: bool,
        features: Option<Features>,
    ) -> Box<dyn Expander<K>> {
        let room = batch::max_moves(space.board.goals.len());
        Box::new(Self {
            board: DenseBoard::new(space, layout, side, reorders),
            keys: KeyMap::new(space, layout, side),
            recent: Vec::new(),
            moves: vec![0; room],
            candidates: vec![Candidate::default(); room],
            features,
        })
    }
}

impl<K: Key, const N: usize> Expander<K> for Dense<K, N> {
    fn begin(&mut self, parents: u64) {
        let most = CACHE_BYTES / size_of::<Recent<K, N>>().next_power_of_two();
        let wanted = (parents.min(most as u64) as usize * 4).next_power_of_two();
        self.recent.clear();
        // No state has an empty set of boxes, so these match nothing.
        self.recent.resize(wanted.clamp(2, most), Recent::default());
    }

    fn expand(&mut self, parents: &[K], sink: &mut Sink<K>) -> Flow {
        let batch = Batch {
            board: &self.board,
            keys: &self.keys,
            recent: &mut self.recent,
            moves: &mut self.moves,
            candidates: &mut self.candidates,
            parents,
            sink,
        };
        match self.features {
            Some(features) => features.run(batch),
            None => batch.run::<PortableLanes>(),
        }
    }

    fn nanoseconds_each(&self) -> u64 {
        200
    }
}
