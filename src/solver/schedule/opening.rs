//! How long the plain search goes on.
//!
//! Easy levels are solved fastest with no heuristic, so the solver starts without one. It turns to
//! rounds when the plain search is unlikely to reach the start's heuristic value soon, or after
//! `patience` expansions.

use crate::config::{Config, Objective};
use crate::search::Statistics;

/// The heuristics are first consulted after this part of the patience.
const FIRST_LOOK: u64 = 40;
/// The plain search is hopeful while this many times its last gain would take it to their value.
const HOPEFUL_STEPS: u64 = 5;

pub struct Opening<'a> {
    pub config: &'a Config,
    /// That the prover has done.
    pub work: u64,
    pub has_incumbent: bool,
}

impl Opening<'_> {
    /// The work that the plain search does before anything else is looked at.
    pub fn first_look(&self) -> u64 {
        let config = self.config;
        if self.has_incumbent || config.round_bound.is_some() {
            0
        } else if config.objective == Objective::Moves {
            config.patience
        } else {
            config.patience / FIRST_LOOK
        }
    }

    /// The work until the next look, which comes each time the work doubles. `None` if it is time
    /// for rounds.
    pub fn until_next_look(&self, start_value: u64, statistics: &Statistics) -> Option<u64> {
        let within_reach =
            statistics.bound_of_layers() + HOPEFUL_STEPS * statistics.read().recent_gain();
        let is_hopeful = self.first_look() > 0 && self.is_patient() && start_value <= within_reach;
        let next_look = (self.work + 1)
            .next_power_of_two()
            .min(self.config.patience);
        is_hopeful.then(|| next_look - self.work)
    }

    /// Whether the finders should begin, on a level that will have no rounds.
    pub fn wants_finders(&self) -> bool {
        self.has_incumbent || !self.is_patient() || self.config.objective == Objective::Any
    }

    fn is_patient(&self) -> bool {
        self.work < self.config.patience
    }
}
