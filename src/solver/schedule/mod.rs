//! Closes the gap between the lower bound and the best solution, sharing work between its parts.
//!
//! The plain prover starts alone, so that easy levels pay for nothing else. Once it has used its
//! patience, or is far behind the start's estimate, the bounds are *engaged*: the prover goes
//! through [rounds](rounds), and [patterns](tables) are built as the work so far comes to justify
//! them. It then takes [turns](turns) with the finders, [beams](beams) and [features](features),
//! and with the [optimizer](shortening). Shares are counted in work, never in time.

mod beams;
mod features;
mod memory;
mod rounds;
mod saved;
mod shortening;
mod stall;
mod tables;
#[cfg(test)]
mod tests;
mod turns;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use beams::Beams;
use features::Lanes;
pub use saved::{Fees, SavedSchedule};
use stall::Stall;
use tables::Tables;
use turns::{Clocks, Part};

use super::Limit;
use crate::config::{Config, Objective};
use crate::finders::optimizer::Optimizer;
use crate::level::Solution;
use crate::search::{Metric, Prover, Space, Statistics, Verdict};
use crate::store::{Result, Store, StoreError};
use crate::work::{Limits, ThreadPool};

/// Work is counted in expansions of the plain prover. One that passes the bounds takes this many.
const FILTERED_WORK: u64 = 20;
/// The start's estimate is first looked at after this part of the patience.
const FIRST_LOOK: u64 = 40;
/// The plain search goes on while this many times its last gain would take it to the estimate.
const HOPEFUL_STEPS: u64 = 5;
const MIN_SLICE: u64 = 100_000;
const MAX_SLICE: u64 = 1_000_000_000;
/// While there is no solution the finders have this many times their share, and where any
/// solution will do, this many.
const EMPTY_HANDED: f64 = 2.0;
const ANY_WILL_DO: f64 = 12.0;

/// What a checkpoint keeps of the rounds. It is stored by position, as is [`Efforts`].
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

/// What a checkpoint keeps of the turns.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Efforts {
    /// The finders have begun, though the bounds may not be engaged.
    is_scouting: bool,
    clocks: Clocks,
    /// How many feature-space searches were begun.
    strategies: u64,
    /// The pushes of the solution that the optimizer has, and the pass that it has come to.
    optimized: (usize, usize),
}

/// What the parts of a search share.
#[derive(Clone)]
pub struct Shared<'a> {
    pub config: &'a Config,
    /// By pushes, even if the prover goes by steps.
    pub space: Arc<Space>,
    pub store: Arc<Store>,
    pub pool: Arc<ThreadPool>,
    pub statistics: Arc<Statistics>,
}

pub struct Schedule<'a> {
    shared: Shared<'a>,
    state: State,
    /// `None` until they are needed, and for a level that is too large for them.
    tables: Option<Tables>,
    efforts: Efforts,
    beams: Beams,
    lanes: Lanes,
    optimizer: Option<Optimizer>,
    /// What a pause has left of the prover's turn. The turn goes on, so that the order of turns
    /// never depends on when checkpoints come.
    owed: Option<u64>,
    /// The work and the lower bound when the turn began.
    before_turn: (u64, u64),
    /// How the last two rounds' work grew with their bounds. It is only shown, and so not saved.
    growth_per_push: Option<f64>,
    stall: Option<Stall>,
    /// The prover has met a limit, so its rounds rise by the least step.
    is_cramped: bool,
    has_retreated: bool,
    /// What the layers that came from a checkpoint proved then.
    resumed_at: Option<u64>,
    /// The bound and the size of the patterns when the prover's layers were begun, unless that was
    /// in the plain search.
    round_began: Option<(Option<u64>, usize)>,
}

pub enum Event {
    Prover(Verdict),
    /// The lower bound has reached the best solution.
    Closed,
    /// Any solution will do, and there is one.
    Satisfied,
    /// No part can go on within this limit.
    Stopped(Limit),
}

impl State {
    fn work(&self) -> u64 {
        self.prover_work + self.finder_work + self.table_work
    }
}

impl<'a> Schedule<'a> {
    pub fn new(shared: Shared<'a>) -> Self {
        if shared.config.parity && shared.config.counted() == Metric::Pushes {
            shared.statistics.know_parity(shared.space.board.parity());
        }
        Self {
            shared,
            state: State::default(),
            tables: None,
            efforts: Efforts::default(),
            beams: Beams::default(),
            lanes: Lanes::default(),
            optimizer: None,
            owed: None,
            before_turn: (0, 0),
            growth_per_push: None,
            stall: None,
            is_cramped: false,
            has_retreated: false,
            resumed_at: None,
            round_began: None,
        }
    }

    /// Works until there is news. A solution that is better than `best` comes back as
    /// `Verdict::Found`.
    pub fn advance(
        &mut self,
        prover: &mut dyn Prover,
        best: Option<&Solution>,
        limits: &Limits,
    ) -> Result<Event> {
        let config = self.shared.config;
        let upper = best.map(|best| config.objective.count(best));
        let mut has_worked = false;
        loop {
            // Choose-best needs the meeting itself, even when its depth is known.
            if config.preference().is_none()
                && self.owed.is_none()
                && upper.is_some_and(|upper| upper <= self.shared.statistics.bound())
            {
                return Ok(Event::Closed);
            }
            if upper.is_some() && config.objective == Objective::Any {
                return Ok(Event::Satisfied);
            }
            if std::mem::replace(&mut has_worked, true) && limits.is_due() {
                return Ok(Event::Prover(Verdict::Paused));
            }
            // A smaller round needs the room of the layers that the last checkpoint still holds.
            if std::mem::take(&mut self.has_retreated) && self.shared.store.folder.stale_bytes() > 0
            {
                return Ok(Event::Prover(Verdict::Paused));
            }
            if self.stall.is_some() && self.shared.statistics.expanded() >= limits.max_expanded {
                return Ok(Event::Prover(Verdict::OutOfWork));
            }
            let verdict = if !self.has_begun() {
                self.warm_up(prover, upper, u64::MAX, limits)
            } else if self.owed.is_none() && self.build_patterns(limits) {
                self.try_smaller_round(prover);
                Ok(self.bound_the_start())
            } else {
                best.into_iter().for_each(|best| self.take_up(best));
                if let Some(limit) = self.final_limit(upper, limits) {
                    return Ok(Event::Stopped(limit));
                }
                self.take_turn(prover, upper, limits)
            };
            match verdict {
                Ok(None) => {}
                Ok(Some(verdict)) => return Ok(Event::Prover(verdict)),
                Err(StoreError::DiskLimit) => self.meet_limit(prover, Limit::Disk),
                Err(StoreError::MemoryLimit) => self.meet_limit(prover, Limit::Memory),
                Err(error) => return Err(error),
            }
        }
    }

    /// Whether the plain prover is no longer alone.
    fn has_begun(&self) -> bool {
        self.state.is_engaged || self.efforts.is_scouting
    }

    fn take_turn(
        &mut self,
        prover: &mut dyn Prover,
        upper: Option<u64>,
        limits: &Limits,
    ) -> Result<Option<Verdict>> {
        let shares = Part::ALL.map(|part| self.share(part, upper, limits));
        let part = if self.owed.is_some() {
            Part::Prover
        } else {
            self.before_turn = (self.state.work(), self.shared.statistics.bound());
            self.efforts.clocks.next(|part| shares[part as usize])
        };
        let found = |(work, pushes): (u64, Option<_>)| (work, pushes.map(Verdict::Found));
        let (work, verdict) = match part {
            Part::Features => found(self.search_features(upper, limits)),
            Part::Beam => found(self.sweep(upper, limits)?),
            Part::Optimizer => found(self.shorten(limits)?),
            Part::Prover => (0, self.provers_turn(prover, upper, limits)?),
        };
        self.state.finder_work += work;
        if self.owed.is_none() {
            let (work_before, lower_before) = self.before_turn;
            let (work, clocks) = (self.state.work() - work_before, &mut self.efforts.clocks);
            clocks.charge(part, work, shares[part as usize]);
            let has_raised = upper.is_some() && self.shared.statistics.bound() > lower_before;
            if has_raised || matches!(verdict, Some(Verdict::Found(_))) {
                clocks.reward(part);
                let work = self.state.work();
                self.stall
                    .iter_mut()
                    .for_each(|stall| stall.last_gain = work);
            }
        }
        Ok(verdict)
    }

    fn share(&self, part: Part, upper: Option<u64>, limits: &Limits) -> f64 {
        let config = self.shared.config;
        let is_open = upper.is_none_or(|upper| upper > self.shared.statistics.bound());
        let finders = config.finder_share as f64
            * match (upper, config.objective) {
                // A plain search that is still hopeful is as likely to come first.
                (None, Objective::Any) if self.state.is_engaged || self.tables.is_none() => {
                    ANY_WILL_DO
                }
                (None, _) => EMPTY_HANDED,
                // They know nothing of moves.
                (Some(_), Objective::Moves) => 0.0,
                (Some(_), _) => f64::from(is_open),
            };
        let beams = config.beam_share as f64 / 100.0;
        match part {
            Part::Features if !self.lanes.is_impossible => finders * (1.0 - beams),
            Part::Beam if self.can_sweep(limits) => finders * beams,
            Part::Optimizer if is_open && self.can_shorten() => config.optimizer_share as f64,
            Part::Prover if self.stall.is_none() => 100u64
                .saturating_sub(config.finder_share + config.optimizer_share)
                .max(1) as f64,
            _ => 0.0,
        }
    }

    fn provers_turn(
        &mut self,
        prover: &mut dyn Prover,
        upper: Option<u64>,
        limits: &Limits,
    ) -> Result<Option<Verdict>> {
        let verdict = if self.state.is_engaged {
            self.prove(prover, upper, limits)
        } else {
            self.warm_up(prover, upper, self.slice(), limits)
        };
        match verdict {
            Err(StoreError::DiskLimit) if self.free_disk() => Ok(None),
            verdict => verdict,
        }
    }

    /// Runs the plain prover, for up to `most_work`, or decides that it has been alone long enough.
    fn warm_up(
        &mut self,
        prover: &mut dyn Prover,
        upper: Option<u64>,
        max_work: u64,
        limits: &Limits,
    ) -> Result<Option<Verdict>> {
        let (config, work) = (self.shared.config, self.state.prover_work);
        let by_steps = config.counted() == Metric::Moves;
        let first_look = match upper.or(config.round_bound) {
            Some(_) => 0,
            None if by_steps => config.patience,
            None => config.patience / FIRST_LOOK,
        };
        if work < first_look || self.owed.is_some() {
            return self.run_prover(prover, first_look.saturating_sub(work), limits);
        }
        self.prepare_tables();
        let Some(tables) = self.tables.as_ref().filter(|_| !by_steps) else {
            // There will be no rounds.
            let is_due =
                upper.is_some() || work >= config.patience || config.objective == Objective::Any;
            if is_due && !std::mem::replace(&mut self.efforts.is_scouting, true) {
                return Ok(None);
            }
            return self.run_prover(prover, self.slice(), limits);
        };
        let Some(estimate) = tables.estimate_of_start(&self.shared) else {
            return Ok(Some(Verdict::Unsolvable));
        };
        let reached = self.shared.statistics.bound_of_layers();
        let within_reach = reached + HOPEFUL_STEPS * self.shared.statistics.read().recent_gain();
        if first_look > 0 && work < config.patience && estimate <= within_reach {
            if config.objective == Objective::Any && !self.efforts.is_scouting {
                self.efforts.is_scouting = true;
                self.raise(estimate);
                return Ok(None);
            }
            let next_look = (work + 1).next_power_of_two().min(config.patience);
            return self.run_prover(prover, max_work.min(next_look - work), limits);
        }
        self.state.is_engaged = true;
        self.raise(estimate);
        // Where the plain search is deeper than the estimate, a bound would prune little.
        if reached < estimate {
            self.start_round(prover, Some(self.shared.statistics.bound()));
        }
        Ok(None)
    }

    fn prepare_tables(&mut self) {
        self.tables = self.tables.take().or_else(|| Tables::new(&self.shared));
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
        self.shared.statistics.know_bound(proved);
    }

    /// Runs the prover for about `work`; `None` if it has only used that up.
    fn run_prover(
        &mut self,
        prover: &mut dyn Prover,
        work: u64,
        limits: &Limits,
    ) -> Result<Option<Verdict>> {
        let (statistics, work) = (&self.shared.statistics, self.owed.take().unwrap_or(work));
        let filtering = if self.state.is_engaged {
            FILTERED_WORK
        } else {
            0
        };
        let (before, each) = (statistics.expanded(), self.expansion_work().max(filtering));
        let max_expanded = before
            .saturating_add(work.div_ceil(each))
            .min(limits.max_expanded);
        let verdict = prover.advance(&Limits {
            max_expanded,
            ..*limits
        });
        let expanded = statistics.expanded() - before;
        self.state.prover_work += expanded * each;
        self.state.round.expanded += expanded;
        if matches!(verdict, Ok(Verdict::Paused)) {
            self.owed = Some(work.saturating_sub(expanded * each));
        }
        Ok(Some(verdict?).filter(|verdict| {
            !matches!(verdict, Verdict::OutOfWork) || max_expanded == limits.max_expanded
        }))
    }

    /// Of one state of the plain prover.
    fn expansion_work(&self) -> u64 {
        self.shared
            .space
            .expansion_work(self.shared.config.counted())
    }

    fn slice(&self) -> u64 {
        (self.state.work() / 16)
            .min(MAX_SLICE)
            .max(MIN_SLICE.min(self.shared.config.patience.saturating_add(1)))
    }
}
