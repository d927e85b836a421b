//! Closes the gap between the lower bound and the best solution, sharing work between three parts.
//!
//! The plain prover starts alone, so that easy levels pay for nothing else. Once it has used its
//! patience, or is far behind the start's estimate, the bounds are *engaged*: the prover goes
//! through [rounds](rounds), [patterns](tables) are built as the work so far comes to justify
//! them, and a [finder](finder) gets its share. Shares are counted in work, never in time.

mod finder;
mod rounds;
mod saved;
mod tables;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use finder::Finder;
pub use saved::SavedSchedule;
use tables::Tables;

use super::config::Config;
use crate::search::{Gauge, Pace, Pool, Prover, Space, Verdict};
use crate::store::{Result, Store};

/// Work is counted in expansions of the plain prover. One that passes the bounds takes this many.
const FILTERED_WORK: u64 = 8;
/// The start's estimate is first looked at after this part of the patience.
const FIRST_LOOK: u64 = 40;
/// The plain search goes on while this many times its last gain would take it to the estimate.
const HOPEFUL_STEPS: u64 = 5;
const LEAST_SLICE: u64 = 100_000;

/// What a checkpoint keeps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct State {
    is_engaged: bool,
    prover_work: u64,
    finder_work: u64,
    table_work: u64,
    /// No solution is shorter, by the estimate or by finished rounds.
    proved: u64,
    round: rounds::RoundState,
    /// The most boxes in the patterns that are built, and the work before more may be.
    pattern_boxes: usize,
    build_after: u64,
    beams: u64,
}

/// What the parts of a search share.
#[derive(Clone)]
pub struct Shared<'a> {
    pub config: &'a Config,
    pub space: Arc<Space>,
    pub store: Arc<Store>,
    pub pool: Arc<Pool>,
    pub gauge: Arc<Gauge>,
}

pub struct Schedule<'a> {
    shared: Shared<'a>,
    state: State,
    /// `None` until they are needed, and for a level that is too large for them.
    tables: Option<Tables>,
    finder: Finder,
    /// How the last two rounds' work grew with their bounds. It is only shown, and so not saved.
    growth_per_push: Option<f64>,
}

pub enum Event {
    Prover(Verdict),
    /// The lower bound has reached the best solution.
    Closed,
}

impl State {
    fn work(&self) -> u64 {
        self.prover_work + self.finder_work + self.table_work
    }
}

impl<'a> Schedule<'a> {
    pub fn new(shared: Shared<'a>) -> Self {
        if shared.config.parity {
            shared.gauge.know_parity(shared.space.board.parity());
        }
        Self {
            shared,
            state: State::default(),
            tables: None,
            finder: Finder::default(),
            growth_per_push: None,
        }
    }

    /// Works until there is news. `upper` is the pushes of the best solution; a better one comes
    /// back as `Verdict::Found`.
    pub fn advance(
        &mut self,
        prover: &mut dyn Prover,
        upper: Option<u64>,
        pace: &Pace,
    ) -> Result<Event> {
        let mut has_worked = false;
        loop {
            // Choose-best needs the meeting itself, even when its depth is known.
            if self.shared.config.preference().is_none()
                && upper.is_some_and(|upper| upper <= self.shared.gauge.bound())
            {
                return Ok(Event::Closed);
            }
            if std::mem::replace(&mut has_worked, true) && pace.is_due() {
                return Ok(Event::Prover(Verdict::Paused));
            }
            let verdict = if !self.state.is_engaged {
                self.warm_up(prover, upper, pace)?
            } else if self.build_patterns(pace) {
                self.bound_the_start()
            } else if self.is_finders_turn(pace) {
                self.find(upper, pace)?
            } else {
                self.prove(prover, upper, pace)?
            };
            if let Some(verdict) = verdict {
                return Ok(Event::Prover(verdict));
            }
        }
    }

    fn warm_up(
        &mut self,
        prover: &mut dyn Prover,
        upper: Option<u64>,
        pace: &Pace,
    ) -> Result<Option<Verdict>> {
        let (config, work) = (self.shared.config, self.state.prover_work);
        let first_look = if upper.is_some() || config.round_bound.is_some() {
            0
        } else {
            config.patience / FIRST_LOOK
        };
        if work < first_look {
            return self.run_prover(prover, first_look - work, pace);
        }
        self.tables = self.tables.take().or_else(|| Tables::new(&self.shared));
        let Some(tables) = &self.tables else {
            return self.run_prover(prover, u64::MAX, pace);
        };
        let Some(estimate) = tables.estimate_of_start(&self.shared) else {
            return Ok(Some(Verdict::Unsolvable));
        };
        let reached = self.shared.gauge.bound_of_layers();
        let within_reach = reached + HOPEFUL_STEPS * self.shared.gauge.read().recent_gain();
        if first_look > 0 && work < config.patience && estimate <= within_reach {
            let next_look = (work + 1).next_power_of_two().min(config.patience);
            return self.run_prover(prover, next_look - work, pace);
        }
        self.state.is_engaged = true;
        self.raise(estimate);
        // Where the plain search is deeper than the estimate, a bound would prune little.
        if reached < estimate {
            self.start_round(prover, Some(self.shared.gauge.bound()));
        }
        Ok(None)
    }

    fn bound_the_start(&mut self) -> Option<Verdict> {
        let Some(estimate) = self.tables.as_ref()?.estimate_of_start(&self.shared) else {
            return Some(Verdict::Unsolvable);
        };
        self.raise(estimate);
        None
    }

    fn raise(&mut self, proved: u64) {
        self.state.proved = self.state.proved.max(proved);
        self.shared.gauge.know_bound(proved);
    }

    /// Runs the prover for about `work`; `None` if it has only used that up.
    fn run_prover(
        &mut self,
        prover: &mut dyn Prover,
        work: u64,
        pace: &Pace,
    ) -> Result<Option<Verdict>> {
        let gauge = &self.shared.gauge;
        let (before, each) = (
            gauge.expanded(),
            if self.state.is_engaged {
                FILTERED_WORK
            } else {
                1
            },
        );
        let most_expanded = before
            .saturating_add(work.div_ceil(each))
            .min(pace.most_expanded);
        let verdict = prover.advance(&Pace {
            most_expanded,
            ..*pace
        });
        let expanded = gauge.expanded() - before;
        self.state.prover_work += expanded * each;
        self.state.round.expanded += expanded;
        Ok(Some(verdict?).filter(|verdict| {
            !matches!(verdict, Verdict::OutOfWork) || most_expanded == pace.most_expanded
        }))
    }

    fn slice(&self) -> u64 {
        (self.state.work() / 16).max(LEAST_SLICE.min(self.shared.config.patience.saturating_add(1)))
    }
}
