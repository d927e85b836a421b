//! A round's filter: drops the states that are dead, or whose depth plus bound passes the round's.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crossbeam::queue::SegQueue;

use super::{Space, Vicinity};
use crate::board::{Packing, Position};
use crate::heuristics::{Bounds, Estimator};
use crate::store::Key;
use crate::store::sorted::compact;
use crate::work::Limits;

/// A state with new corrals can take a millisecond.
const KEYS_BETWEEN_LOOKS: usize = 128;

/// One side's bounds, for any number of threads.
pub struct Judge {
    space: Arc<Space>,
    pub bounds: Bounds,
    cache_bytes: usize,
    idle: SegQueue<Estimator>,
}

impl Judge {
    /// `cache_bytes` is for each thread.
    pub fn new(space: &Arc<Space>, bounds: Bounds, cache_bytes: usize) -> Arc<Self> {
        Arc::new(Self {
            space: Arc::clone(space),
            bounds,
            cache_bytes,
            idle: SegQueue::new(),
        })
    }

    /// Gives `visit` each key's position and estimate, as [`Estimator::estimate`] has it.
    /// False if a stop came first.
    pub fn each<K: Key>(
        &self,
        keys: &[K],
        enough: u32,
        limits: &Limits,
        mut visit: impl FnMut(&Position, Option<u32>),
    ) -> bool {
        let mut position = Position::default();
        self.lend(|estimator| {
            keys.chunks(KEYS_BETWEEN_LOOKS).all(|keys| {
                for key in keys {
                    self.space.packing.unpack_into(key, &mut position);
                    visit(&position, estimator.estimate(&position, enough));
                }
                keys.len() < KEYS_BETWEEN_LOOKS || !limits.must_stop()
            })
        })
    }

    /// Gives `work` an estimator that no other thread has, with what it has learned.
    pub fn lend<T>(&self, work: impl FnOnce(&mut Estimator) -> T) -> T {
        let new = || Estimator::new(&self.bounds, self.cache_bytes);
        let mut estimator = self.idle.pop().unwrap_or_else(new);
        let outcome = work(&mut estimator);
        self.idle.push(estimator);
        outcome
    }
}

/// What a filter did to one side in one round.
#[derive(Default)]
pub struct Tally {
    pub tested: AtomicU64,
    /// States dropped for the round's bound alone. While there are none, running out proves
    /// that there is no solution at all.
    pub too_far: AtomicU64,
    /// The round began before the last checkpoint, so the counts are not whole.
    pub is_partial: AtomicBool,
}

pub enum Filter<'a> {
    Bound {
        judge: &'a Judge,
        /// The most that a state of this layer may still need.
        room: u32,
        tally: &'a Tally,
    },
    /// For an optimizer, which proves nothing.
    Near(&'a Vicinity, &'a Packing),
}

impl Filter<'_> {
    /// False, with `keys` of no use, if a stop came first.
    pub fn apply<K: Key>(&self, keys: &mut Vec<K>, limits: &Limits) -> bool {
        let (judge, room, tally) = match *self {
            Self::Bound { judge, room, tally } => (judge, room, tally),
            Self::Near(vicinity, packing) => return vicinity.retain(packing, keys, limits),
        };
        let (mut kept, mut too_far) = (Vec::with_capacity(keys.len()), 0);
        let is_whole = judge.each(keys, room, limits, |_, estimate| {
            too_far += u64::from(estimate > Some(room));
            kept.push(estimate.is_some_and(|estimate| estimate <= room));
        });
        if is_whole {
            tally.tested.fetch_add(keys.len() as u64, Relaxed);
            tally.too_far.fetch_add(too_far, Relaxed);
            compact(keys, |index, _| kept[index]);
        }
        is_whole
    }
}
