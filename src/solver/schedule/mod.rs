//! The scheduler: closes the gap between the lower and the upper bound by sharing out the work.
//!
//! It goes through the [`Phase`]s in order. After the first, the finders, the relaxation and the
//! prover take turns by their [clocks], and the heuristics build stronger tables as the work so far comes to justify
//! them. Shares are counted in work, never in time, so that a search repeats exactly.

mod briefing;
mod clocks;
mod opening;
mod proving;
mod relaxing;
mod rounds;
mod saved;
mod shortage;
#[cfg(test)]
pub mod tests;

use serde::{Deserialize, Serialize};

use briefing::Briefing;
pub use clocks::Clocks;
pub use rounds::{Rounds, expected_expansions};
pub use saved::SavedSchedule;
use shortage::Shortage;

use super::Limit;
use super::memory::Spare;
use crate::board::Push;
use crate::finders::{self, Context, Finder, Turn};
use crate::heuristics::{BuildCost, Portfolio, Setup};
use crate::level::Solution;
use crate::search::relaxation::Relaxation;
use crate::search::{LowerBound, Metric, Prover, Verdict};
use crate::store::{Result, StoreError, TOLERATED_OVERDRAFT};
use crate::work::Limits;

/// The names of the parts that are no finders.
pub const PROVER: &str = "prover";
const RELAXATION: &str = "relaxation";
const PATTERNS: &str = "patterns";

const MIN_SLICE: u64 = 100_000;
/// Beside a hopeful plain search, which may end after little more work.
const MIN_SHORT_SLICE: u64 = 5_000;
const MAX_SLICE: u64 = 1_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Phase {
    /// Breadth-first search with no heuristic, alone.
    Plain,
    /// The same, in turns with the finders and the relaxation.
    Scouting,
    /// [Rounds](rounds) under the heuristics, in turns with the finders.
    Rounds,
}

/// Counted in expansions of the plain search. Of what several ranks share, one rank's part counts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Work {
    pub prover: u64,
    pub finders: u64,
    pub building: u64,
    /// A checkpoint has it in the relaxation's own section.
    #[serde(skip)]
    pub relaxation: u64,
}

impl Work {
    fn total(self) -> u64 {
        self.prover + self.finders + self.building + self.relaxation
    }
}

pub struct Schedule<'a> {
    context: Context<'a>,
    memory: Spare,
    phase: Phase,
    work: Work,
    rounds: Rounds,
    shortage: Shortage,
    /// `None` until they are needed, and for a level that is too large for them.
    heuristics: Option<Portfolio>,
    /// `None` until the heuristics are needed, and if any solution will do.
    relaxation: Option<Box<dyn Relaxation>>,
    /// The work before which no build starts.
    build_after: u64,
    finders: Vec<Box<dyn Finder>>,
    has_offered_incumbent: bool,
    /// The finders' in order, the relaxation's, and the prover's.
    clocks: Clocks,
    /// What a pause has left of the prover's turn. The turn goes on, so that the order of turns
    /// never depends on when checkpoints come.
    owed: Option<u64>,
    /// The work, the lower bound and the part's share when the turn began.
    before_turn: (u64, u64, f64),
    briefing: Briefing,
}

pub enum Event {
    Search(Verdict),
    /// The finder of this name has beaten the incumbent.
    Improved(Vec<Push>, &'static str),
    /// The lower bound has reached the incumbent.
    Closed,
    /// Any solution will do, and there is one.
    Satisfied,
    /// No part can go on within this limit.
    Stopped(Limit),
}

impl<'a> Schedule<'a> {
    pub fn new(context: Context<'a>) -> Self {
        if context.config.parity && context.config.counted() == Metric::Pushes {
            context.statistics.know_parity(context.space.board.parity());
        }
        let memory = Spare::beside(&context.store.plan);
        let bytes = memory.for_finders(context.config, &context.space.board);
        let finders = finders::all(&context, bytes);
        Self {
            context,
            memory,
            phase: Phase::Plain,
            work: Work::default(),
            rounds: Rounds::default(),
            shortage: Shortage::default(),
            heuristics: None,
            relaxation: None,
            build_after: 0,
            clocks: Clocks(vec![0.0; finders.len() + 2]),
            finders,
            has_offered_incumbent: false,
            owed: None,
            before_turn: (0, 0, 0.0),
            briefing: Briefing::default(),
        }
    }

    /// Works until there is news.
    pub fn advance(
        &mut self,
        prover: &mut dyn Prover,
        incumbent: Option<&Solution>,
        limits: &Limits,
    ) -> Result<Event> {
        let upper = incumbent.map(|best| self.context.config.objective.count(best));
        let mut has_worked = false;
        loop {
            let news = self.hear_followers(incumbent);
            if let Some(event) = news.or_else(|| self.reason_to_return(upper, has_worked, limits)) {
                return Ok(event);
            }
            self.brief_followers(incumbent)?;
            has_worked = true;
            let event = if self.phase == Phase::Plain {
                self.search_plainly(prover, limits)
            } else if let Some((heuristic, cost)) = self.due_build() {
                Ok(self.build(heuristic, cost, prover, limits))
            } else {
                self.take_turn(prover, incumbent, limits)
            };
            match event {
                Ok(None) => {}
                Ok(Some(event)) => return Ok(event),
                Err(StoreError::DiskLimit) => self.meet_limit(prover, Limit::Disk),
                Err(StoreError::MemoryLimit) => self.meet_limit(prover, Limit::Memory),
                Err(error) => return Err(error),
            }
        }
    }

    /// The incumbent has changed from outside.
    pub fn offer_incumbent_again(&mut self) {
        self.has_offered_incumbent = false;
    }

    /// Gives up tables that the prover can do without, and says whether there were any. The
    /// relaxation's may be days of work, so they stay under a limit that a resume has set too low.
    pub fn release_disk(&mut self) -> bool {
        let Context {
            store, statistics, ..
        } = &self.context;
        let is_limit_too_low = store.folder.disk.overdraft() > TOLERATED_OVERDRAFT
            || self.shortage.origin.loaded == Some(statistics.bound_of_layers());
        self.finders.iter_mut().any(|finder| finder.release_disk())
            || !is_limit_too_low
                && self
                    .relaxation
                    .as_mut()
                    .is_some_and(|relaxation| relaxation.release_disk())
    }

    /// Whether a pause has come in the middle of a turn.
    fn is_in_turn(&self) -> bool {
        self.owed.is_some() || self.is_relaxation_paused()
    }

    fn reason_to_return(
        &mut self,
        upper: Option<u64>,
        has_worked: bool,
        limits: &Limits,
    ) -> Option<Event> {
        let Context {
            config,
            statistics,
            store,
            ..
        } = &self.context;
        // Choose-best needs the meeting itself, even when its depth is known.
        let can_close = config.preference().is_none() && !self.is_in_turn();
        let is_stalled = self.shortage.stalled_by.is_some();
        if can_close && upper.is_some_and(|upper| upper <= statistics.lower_bound()) {
            Some(Event::Closed)
        } else if upper.is_some() && config.takes_any_solution() {
            Some(Event::Satisfied)
        } else if has_worked && limits.is_due() || statistics.is_above_ceiling() {
            Some(Event::Search(Verdict::Paused))
        } else if std::mem::take(&mut self.shortage.has_retreated) && store.folder.stale_bytes() > 0
        {
            // A smaller round needs the room of the layers that the last checkpoint still holds.
            Some(Event::Search(Verdict::Paused))
        } else if is_stalled && statistics.expanded() >= limits.max_expanded {
            Some(Event::Search(Verdict::OutOfWork))
        } else {
            None
        }
    }

    fn prepare_heuristics(&mut self) {
        let Context { config, space, .. } = &self.context;
        if self.heuristics.is_none() {
            let setup = Setup::new(config, &space.board, &space.moves, self.memory.table_bytes);
            self.heuristics = setup.map(|setup| Portfolio::new(setup, self.memory.cache_bytes));
        }
        self.prepare_relaxation();
    }

    /// Raises the lower bound to the start's heuristic value. False if the start is dead.
    fn bound_the_start(&self) -> bool {
        let bound = self
            .heuristics
            .as_ref()
            .map_or(Some(LowerBound::default()), LowerBound::of_start);
        bound
            .map(|bound| self.context.statistics.raise(bound))
            .is_some()
    }

    fn due_build(&self) -> Option<(usize, BuildCost)> {
        let heuristics = self.heuristics.as_ref();
        let heuristics = heuristics.filter(|_| !self.is_in_turn() && !self.is_plain_hopeful())?;
        let (heuristic, cost) = heuristics.next_build(self.memory.working_bytes)?;
        let share = self.context.config.table_share;
        let is_earned =
            (self.work.building + cost.work) * 100 <= (self.work.total() + cost.work) * share;
        // A stalled prover has nothing else to wait for.
        let is_due = (is_earned || self.shortage.stalled_by.is_some())
            && self.work.total() >= self.build_after;
        (is_due || heuristics.is_building()).then_some((heuristic, cost))
    }

    fn build(
        &mut self,
        heuristic: usize,
        cost: BuildCost,
        prover: &mut dyn Prover,
        limits: &Limits,
    ) -> Option<Event> {
        // A build that is small beside the finders' memory fits in what they leave unused.
        if cost.bytes > self.memory.working_bytes / 16 {
            self.finders
                .iter_mut()
                .for_each(|finder| finder.release_memory());
        }
        let Context {
            pool,
            store,
            statistics,
            ..
        } = &self.context;
        statistics.note_working(Some(PATTERNS));
        if self
            .heuristics
            .as_mut()?
            .build(heuristic, pool, store.plan.threads, limits)
        {
            self.work.building += cost.work;
        }
        self.try_smaller_round(prover);
        (!self.bound_the_start()).then_some(Event::Search(Verdict::Unsolvable))
    }

    fn take_turn(
        &mut self,
        prover: &mut dyn Prover,
        incumbent: Option<&Solution>,
        limits: &Limits,
    ) -> Result<Option<Event>> {
        if let Some(best) = incumbent.filter(|_| !self.has_offered_incumbent) {
            self.has_offered_incumbent = true;
            self.offer(&self.context.space.board.pushes_of(best.directions()), None);
        }
        let config = self.context.config;
        let turn = Turn {
            context: &self.context,
            evaluators: self
                .heuristics
                .as_ref()
                .map(|heuristics| &heuristics.evaluators),
            lower_bound: self.context.statistics.lower_bound(),
            upper_bound: incumbent.map(|best| config.objective.count(best)),
            is_plain_hopeful: self.is_plain_hopeful(),
            work: self.slice(),
            limits,
        };
        let upper = turn.upper_bound;
        let finder_shares = self.finders.iter().map(|finder| finder.share(&turn));
        let shares: Vec<_> = finder_shares
            .chain(self.proving_shares(incumbent))
            .collect();
        let (relaxing, proving) = (self.finders.len(), self.finders.len() + 1);
        let part = if self.owed.is_some() {
            Some(proving)
        } else if self.is_relaxation_paused() {
            Some(relaxing)
        } else {
            let part = self.clocks.next(&shares);
            let share = part.map_or(0.0, |part| shares[part]);
            self.before_turn = (self.work.total(), turn.lower_bound, share);
            part
        };
        let is_hopeless = self.shortage.stalled_by.is_some()
            && self.shortage.is_fruitless(config, self.work.total());
        let Some(part) = part.filter(|_| !is_hopeless) else {
            return Ok(self.shortage.stalled_by.map(Event::Stopped));
        };
        let event = match self.finders.get_mut(part) {
            Some(finder) => {
                let name = finder.name();
                self.context.statistics.note_working(Some(name));
                let step = finder.step(&turn)?;
                self.work.finders += step.work;
                let better = self.hear(step.solutions, Some(part), incumbent);
                better.map(|pushes| Event::Improved(pushes, name))
            }
            None if part == relaxing => self.relaxations_turn(prover, limits)?,
            None => self.provers_turn(prover, upper, limits)?,
        };
        if !self.is_in_turn() {
            let (work_before, lower_before, share) = self.before_turn;
            self.clocks
                .charge(part, self.work.total() - work_before, share);
            // Without a solution there may be none, and then the bound can rise for ever.
            let has_raised =
                upper.is_some() && self.context.statistics.lower_bound() > lower_before;
            if has_raised || matches!(event, Some(Event::Improved(..))) {
                self.clocks.reward(part);
                self.shortage.last_gain = self.work.total();
            }
        }
        Ok(event)
    }

    /// Passes a finder's solutions on to the others, and picks the one that beats the incumbent.
    fn hear(
        &mut self,
        mut solutions: Vec<Vec<Push>>,
        source: Option<usize>,
        incumbent: Option<&Solution>,
    ) -> Option<Vec<Push>> {
        solutions.sort_by_key(Vec::len);
        if incumbent.is_some() {
            (solutions.iter()).for_each(|pushes| self.offer(pushes, source));
        }
        let objective = self.context.config.objective;
        let to_beat = incumbent.map(|best| (objective.count(best), best.metrics().pushes));
        let size = |pushes: &Vec<Push>| (self.context.length_of(pushes), pushes.len() as u64);
        let best = solutions.into_iter().min_by_key(size);
        best.filter(|pushes| to_beat.is_none_or(|to_beat| size(pushes) < to_beat))
    }

    fn offer(&mut self, pushes: &[Push], source: Option<usize>) {
        for (index, finder) in self.finders.iter_mut().enumerate() {
            if source != Some(index) {
                finder.offer(&self.context, pushes);
            }
        }
    }

    /// The work of one turn.
    fn slice(&self) -> u64 {
        let (parts, min_slice) = if self.is_plain_hopeful() {
            (32, MIN_SHORT_SLICE)
        } else {
            (16, MIN_SLICE)
        };
        let min_slice = min_slice.min(self.context.config.patience.saturating_add(1));
        (self.work.total() / parts).clamp(min_slice, MAX_SLICE)
    }
}
