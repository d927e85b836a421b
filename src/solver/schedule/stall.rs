//! What follows when the prover runs out of disk or memory. The other parts need far less.
//!
//! The prover first tries the smallest round that would still raise the bound. If that does not
//! fit either, it is *stalled*: it keeps its layers, for a resume with more room, and the others
//! go on without it. Larger patterns make rounds smaller, so each new size gives it another try.

use super::{Part, Schedule};
use crate::search::{Metric, Prover};
use crate::solver::Limit;
use crate::work::Limits;

/// With no time limit for each level, the finders give up after at least this many patiences without a gain.
const FRUITLESS_PATIENCES: u64 = 10;

#[derive(Clone, Copy)]
pub struct Stall {
    pub limit: Limit,
    /// The work when the prover stalled, or when the gap last narrowed after that.
    pub last_gain: u64,
}

impl Schedule<'_> {
    /// Takes note that the prover's tables, or a checkpoint of them, have met `limit`.
    pub fn meet_limit(&mut self, prover: &mut dyn Prover, limit: Limit) {
        (self.owed, self.is_cramped) = (None, true);
        self.prepare_tables();
        self.efforts.is_scouting = true;
        let last_gain = self.state.work();
        self.stall.get_or_insert(Stall { limit, last_gain });
        self.try_smaller_round(prover);
    }

    /// The limit that keeps the prover from going on.
    pub fn stalled_by(&self) -> Option<Limit> {
        self.stall.map(|stall| stall.limit)
    }

    pub fn has_met_limit(&self) -> bool {
        self.is_cramped
    }

    /// Ends a stall, if a round that starts now would hold fewer states than the stalled one.
    pub(super) fn try_smaller_round(&mut self, prover: &mut dyn Prover) {
        let config = self.shared.config;
        let tables = self.tables.as_ref().filter(|_| self.stall.is_some());
        let Some(tables) = tables.filter(|_| config.counted() == Metric::Pushes) else {
            return;
        };
        if let Some(estimate) = tables.estimate_of_start(&self.shared) {
            self.raise(estimate);
        }
        let lower = self.shared.statistics.bound();
        let bound = config.round_bound.map_or(lower, |bound| bound.max(lower));
        let is_smaller = |(earlier, pattern_boxes)| {
            earlier != Some(bound) || pattern_boxes < self.state.pattern_boxes
        };
        // Layers that a resume could not deepen may be weeks of work, under a limit set too low.
        let is_kept = self.resumed_at == Some(self.shared.statistics.bound_of_layers());
        if !is_kept && self.round_began.is_none_or(is_smaller) {
            (self.state.is_engaged, self.stall) = (true, None);
            self.start_round(prover, Some(bound));
            self.has_retreated = true;
        }
    }

    /// The limit that ends the search, once no part can go on beside a stalled prover. The finders
    /// never run out, so without a time limit they have a set amount of work for each gain.
    pub(super) fn final_limit(&self, upper: Option<u64>, limits: &Limits) -> Option<Limit> {
        let Stall { limit, last_gain } = self.stall?;
        let is_idle = |part| self.share(part, upper, limits) == 0.0;
        let patience = self.shared.config.patience;
        let allowance = patience.saturating_mul(FRUITLESS_PATIENCES).max(last_gain);
        let is_fruitless = self.shared.config.time_limit.passes().is_empty()
            && self.state.work() - last_gain > allowance;
        (is_fruitless || Part::ALL.into_iter().all(is_idle)).then_some(limit)
    }
}
