//! The prover under a bound, and what the end of such a round proves.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Bidirectional, Verdict};
use crate::board::{Packing, PerSide, Side};
use crate::search::Vicinity;
use crate::search::filter::{Filter, Judge, Tally};
use crate::store::Key;

/// The default is the plain search.
#[derive(Clone, Default)]
pub struct Round {
    pub bound: Option<u64>,
    /// Without a bound they still drop dead states.
    pub judges: Option<PerSide<Arc<Judge>>>,
    /// PI-corrals and tunnels, on the forward side alone: the backward side then still holds
    /// whichever optimal path the forward side keeps.
    pub reorders: bool,
    /// In place of the judges, for an optimizer. No verdict of such a round is a proof.
    pub vicinity: Option<Arc<Vicinity>>,
}

impl Round {
    pub(super) fn filter<'a>(
        &'a self,
        side: Side,
        depth: usize,
        tally: &'a Tally,
        packing: &'a Packing,
    ) -> Option<Filter<'a>> {
        if let Some(vicinity) = &self.vicinity {
            return Some(Filter::Near(vicinity, packing));
        }
        let room = self
            .bound
            .map_or(u64::MAX, |bound| bound.saturating_sub(depth as u64));
        Some(Filter::Bound {
            judge: &self.judges.as_ref()?[side],
            room: u32::try_from(room).unwrap_or(u32::MAX),
            tally,
        })
    }
}

pub(super) fn share_too_far(tallies: &PerSide<Tally>) -> Option<f64> {
    let PerSide { forward, backward } = tallies;
    let tested = forward.tested.load(Relaxed) + backward.tested.load(Relaxed);
    let too_far = forward.too_far.load(Relaxed) + backward.too_far.load(Relaxed);
    (tested > 0 && !forward.is_partial.load(Relaxed)).then(|| too_far as f64 / tested as f64)
}

impl<K: Key> Bidirectional<K> {
    /// A meeting deeper than the bound would prove nothing, since the filter may have dropped a
    /// shorter solution. So the round ends when the depths add up to its bound.
    pub(super) fn exceeded_bound(&self) -> Option<u64> {
        let depth = |side: Side| self.sides[side].layers().len().checked_sub(1);
        let depths = depth(Side::Forward)? + depth(Side::Backward)?;
        self.round.bound.filter(|&bound| depths as u64 >= bound)
    }

    /// The level is unsolvable only if the side has dropped nothing but dead states.
    pub(super) fn verdict_on_running_out(&self, side: Side) -> Verdict {
        let tally = &self.tallies[side];
        let may_have_dropped = tally.too_far.load(Relaxed) > 0 || tally.is_partial.load(Relaxed);
        self.round
            .bound
            .filter(|_| may_have_dropped)
            .map_or(Verdict::Unsolvable, Verdict::Exceeded)
    }

    pub(super) fn drop_layers(&mut self) {
        (self.growing, self.tallies) = (None, PerSide::default());
        let mut report = self.statistics.lock();
        for side in Side::BOTH {
            drop(self.sides[side].take_layers());
            report.sides[side].layers.clear();
        }
        report.growing = None;
        report.update_bound();
    }
}
