//! The prover under a bound, and what the end of such a round proves.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Bidirectional, Verdict};
use crate::board::{Packing, PerSide, Push, Side};
use crate::heuristics::EvaluatorPool;
use crate::search::filter::{Filter, Tally};
use crate::search::{LowerBound, Vicinity};
use crate::store::Key;

/// The work of an expansion whose children are evaluated.
pub const FILTERED_WORK: u64 = 20;

/// The default is the plain search.
#[derive(Clone, Default)]
pub struct Round {
    pub bound: Option<u64>,
    pub restriction: Option<Restriction>,
    /// PI-corrals, on the forward side alone: the backward side then still holds
    /// whichever optimal path the forward side keeps.
    pub reorders: bool,
}

#[derive(Clone)]
pub enum Restriction {
    /// Spares every solution within the bound. Without a bound, it still drops dead states.
    Heuristic(PerSide<Arc<EvaluatorPool>>),
    /// May drop any solution, so the round proves nothing.
    Vicinity(Arc<Vicinity>),
}

impl Round {
    pub(super) fn filter<'a>(
        &'a self,
        side: Side,
        depth: usize,
        tally: &'a Tally,
        packing: &'a Packing,
    ) -> Option<Filter<'a>> {
        let left = self.bound.map(|bound| bound.saturating_sub(depth as u64));
        Some(match self.restriction.as_ref()? {
            Restriction::Vicinity(vicinity) => Filter::Vicinity(vicinity, packing),
            Restriction::Heuristic(evaluators) => Filter::Heuristic {
                evaluators: &evaluators[side],
                packing,
                threshold: left
                    .and_then(|left| left.try_into().ok())
                    .unwrap_or(u32::MAX),
                tally,
            },
        })
    }

    fn proves(&self) -> bool {
        !matches!(self.restriction, Some(Restriction::Vicinity(_)))
    }

    pub(super) fn verdict_on_meeting(&self, pushes: Vec<Push>) -> Verdict {
        if self.proves() {
            Verdict::Optimal(pushes)
        } else {
            Verdict::Found(pushes)
        }
    }

    /// No solution was found within `bound`, or at all.
    fn verdict_on_failing(&self, bound: Option<u64>) -> Verdict {
        match bound {
            _ if !self.proves() => Verdict::GaveUp,
            Some(bound) => Verdict::Exceeded(LowerBound::of_round(bound)),
            None => Verdict::Unsolvable,
        }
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
    pub(super) fn verdict_at_bound(&self) -> Option<Verdict> {
        let depth = |side: Side| self.sides[side].layers().len().checked_sub(1);
        let depths = depth(Side::Forward)? + depth(Side::Backward)?;
        let bound = self.round.bound.filter(|&bound| depths as u64 >= bound)?;
        Some(self.round.verdict_on_failing(Some(bound)))
    }

    /// The level is unsolvable only if the side has dropped nothing but dead states.
    pub(super) fn verdict_on_running_out(&self, side: Side) -> Verdict {
        let tally = &self.tallies[side];
        let may_have_dropped = tally.too_far.load(Relaxed) > 0 || tally.is_partial.load(Relaxed);
        let bound = self.round.bound.filter(|_| may_have_dropped);
        self.round.verdict_on_failing(bound)
    }

    pub(super) fn drop_layers(&mut self) {
        (self.growing, self.tallies) = (None, PerSide::default());
        self.tie.cut();
        let mut report = self.statistics.lock();
        for side in Side::BOTH {
            drop(self.sides[side].take_layers());
            report.sides[side].layers.clear();
        }
        report.growing = None;
        report.update_bound();
    }
}
