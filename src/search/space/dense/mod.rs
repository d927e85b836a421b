//! Children on bitboards: the hot path of almost every search.
//!
//! Parents come in key order, so the same child is often made again soon. A small cache of recent
//! box sets, with the player regions already sent for each, drops such a repeat before its freeze
//! test and flood fill. The cache compares whole keys, and what it misses the merge removes.

mod batch;
mod tables;

use std::sync::Arc;

use batch::{Batch, Candidate, Recent};
use tables::BitTables;

use super::Space;
use super::cpu::{Features, HotLoop};
use crate::board::{Bits, Layout, PortableLanes, Side};
use crate::search::layers::{Expander, Flow, Sink};
use crate::store::Key;

const CACHE_BYTES: usize = 256 << 10;

/// `None` if the level does not fit bitboards.
pub fn expander<K: Key>(
    space: &Arc<Space>,
    side: Side,
    reorders: bool,
    features: Option<Features>,
) -> Option<Box<dyn Expander<K>>> {
    let layout = space.board.layout?;
    space.packing.bit_of(space.board.goals[0])?;
    if const { K::WORDS > 4 } {
        return None;
    }
    Some(match layout.words {
        1 => Dense::<K, 1>::boxed(space, layout, side, reorders, features),
        2 => Dense::<K, 2>::boxed(space, layout, side, reorders, features),
        3 => Dense::<K, 3>::boxed(space, layout, side, reorders, features),
        4 => Dense::<K, 4>::boxed(space, layout, side, reorders, features),
        6 => Dense::<K, 6>::boxed(space, layout, side, reorders, features),
        _ => Dense::<K, 8>::boxed(space, layout, side, reorders, features),
    })
}

struct Dense<K, const N: usize> {
    tables: BitTables<K, N>,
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
            tables: BitTables::new(space, layout, side, reorders),
            recent: Vec::new(),
            moves: vec![0; room],
            candidates: vec![Candidate::BLANK; room],
            features,
        })
    }
}

impl<K: Key, const N: usize> Expander<K> for Dense<K, N> {
    fn begin(&mut self, parents: u64) {
        let most = CACHE_BYTES / size_of::<Recent<K, N>>().next_power_of_two();
        let entries = (parents.min(most as u64) as usize * 4)
            .next_power_of_two()
            .clamp(2, most);
        self.recent.clear();
        // No state has an empty set of boxes, so these match nothing.
        self.recent.resize(
            entries,
            Recent {
                boxes: K::ZERO,
                covered: Bits::EMPTY,
            },
        );
    }

    fn expand(&mut self, parents: &[K], sink: &mut Sink<K>) -> Flow {
        let Self {
            tables,
            recent,
            moves,
            candidates,
            features,
        } = self;
        let batch = Batch {
            tables,
            recent,
            moves,
            candidates,
            parents,
            sink,
        };
        match features {
            Some(features) => features.run(batch),
            None => batch.run::<PortableLanes>(),
        }
    }

    fn nanoseconds_each(&self) -> u64 {
        200
    }
}
