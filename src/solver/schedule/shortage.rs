//! What follows when the prover runs out of disk or memory. The other parts need far less.
//!
//! The prover first tries the smallest round that would still raise the bound. If that does not
//! fit either, it is *stalled*: it keeps its layers, for a resume with more room, and the others
//! go on without it. Stronger heuristics make rounds smaller, so each build gives it another try.

use crate::config::Config;
use crate::solver::Limit;

/// With no time limit, the finders give up after at least this many patiences without a gain.
const FRUITLESS_PATIENCES: u64 = 10;

#[derive(Default)]
pub struct Shortage {
    /// The prover has met a limit, so its rounds rise by the least step.
    pub is_cramped: bool,
    pub stalled_by: Option<Limit>,
    /// The work when the prover stalled, or when the gap last narrowed after that.
    pub last_gain: u64,
    /// It has just given up its layers for a smaller round.
    pub has_retreated: bool,
    pub origin: Origin,
}

/// Where the prover's layers come from.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    /// The round's bound, and the work that had gone into the heuristics' tables. `None` for the
    /// plain search.
    pub round: Option<(Option<u64>, u64)>,
    /// What the layers proved when a checkpoint was loaded.
    pub loaded: Option<u64>,
}

impl Shortage {
    pub fn meet(&mut self, limit: Limit, work: u64) {
        self.is_cramped = true;
        if self.stalled_by.is_none() {
            (self.stalled_by, self.last_gain) = (Some(limit), work);
        }
    }

    /// Whether a round of `bound` that starts now is worth the layers, which prove `reached`.
    pub fn is_worth_retreating(&self, bound: u64, build_work: u64, reached: u64) -> bool {
        let Origin { round, loaded } = self.origin;
        let is_smaller = round.is_none_or(|(earlier, earlier_work)| {
            earlier != Some(bound) || earlier_work < build_work
        });
        // Layers that a resume could not deepen may be weeks of work, under a limit set too low.
        is_smaller && loaded != Some(reached)
    }

    /// The finders never run out, so without a time limit they have a set amount of work for each gain.
    pub fn is_fruitless(&self, config: &Config, work: u64) -> bool {
        let allowance = config
            .patience
            .saturating_mul(FRUITLESS_PATIENCES)
            .max(self.last_gain);
        config.time_limit.passes().is_empty() && work - self.last_gain > allowance
    }
}
