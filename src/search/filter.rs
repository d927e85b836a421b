//! What a round drops from each new layer.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::Vicinity;
use crate::board::Packing;
use crate::heuristics::EvaluatorPool;
use crate::store::Key;
use crate::store::sorted::compact;
use crate::work::Limits;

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
    /// Drops the states that are dead, or whose heuristic value passes `threshold`.
    Heuristic {
        evaluators: &'a EvaluatorPool,
        packing: &'a Packing,
        threshold: u32,
        tally: &'a Tally,
    },
    Vicinity(&'a Vicinity, &'a Packing),
}

impl Filter<'_> {
    /// False, with `keys` of no use, if a stop came first.
    pub fn apply<K: Key>(&self, keys: &mut Vec<K>, limits: &Limits) -> bool {
        match *self {
            Self::Vicinity(vicinity, packing) => vicinity.retain(packing, keys, limits),
            Self::Heuristic {
                evaluators,
                packing,
                threshold,
                tally,
            } => {
                let (mut kept, mut too_far) = (Vec::with_capacity(keys.len()), 0);
                let note = |_: &K, _: &_, value: Option<u32>| {
                    too_far += u64::from(value > Some(threshold));
                    kept.push(value.is_some_and(|value| value <= threshold));
                };
                let is_whole = evaluators.evaluate_keys(packing, keys, threshold, limits, note);
                if is_whole {
                    tally.tested.fetch_add(keys.len() as u64, Relaxed);
                    tally.too_far.fetch_add(too_far, Relaxed);
                    compact(keys, |index, _| kept[index]);
                }
                is_whole
            }
        }
    }
}
