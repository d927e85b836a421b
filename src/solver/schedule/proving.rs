//! The prover's turns, in each phase.

use super::opening::Opening;
use super::shortage::Origin;
use super::{Event, Phase, Schedule};
use crate::config::Objective;
use crate::finders::Context;
use crate::level::Solution;
use crate::search::{LowerBound, Metric, Prover, Restriction, Round, RoundRecord, Verdict};
use crate::solver::Limit;
use crate::store::{Result, StoreError};
use crate::work::Limits;

/// The work of an expansion whose children are evaluated.
const FILTERED_WORK: u64 = 20;

impl Schedule<'_> {
    /// Takes note that the prover's tables, or a checkpoint of them, have met `limit`.
    pub fn meet_limit(&mut self, prover: &mut dyn Prover, limit: Limit) {
        self.owed = None;
        self.phase = self.phase.max(Phase::Scouting);
        self.prepare_heuristics();
        self.shortage.meet(limit, self.work.total());
        self.try_smaller_round(prover);
    }

    /// The limit that keeps the prover from going on.
    pub fn stalled_by(&self) -> Option<Limit> {
        self.shortage.stalled_by
    }

    pub fn has_met_limit(&self) -> bool {
        self.shortage.is_cramped
    }

    /// The relaxation's and the prover's.
    pub(super) fn proving_shares(&self, incumbent: Option<&Solution>) -> [f64; 2] {
        let config = self.context.config;
        let both = 100u64
            .saturating_sub(config.finder_share + config.optimizer_share)
            .max(1) as f64;
        let relaxation = both * self.relaxations_part(incumbent);
        [
            relaxation,
            self.stalled_by().map_or(both - relaxation, |_| 0.0),
        ]
    }

    pub(super) fn provers_turn(
        &mut self,
        prover: &mut dyn Prover,
        upper: Option<u64>,
        limits: &Limits,
    ) -> Result<Option<Event>> {
        let event = match self.phase {
            Phase::Plain | Phase::Scouting => self.search_plainly(prover, upper, limits),
            Phase::Rounds => self.search_in_round(prover, upper, limits),
        };
        match event {
            Err(StoreError::DiskLimit | StoreError::MemoryLimit) if self.release_disk() => Ok(None),
            event => event,
        }
    }

    /// Either runs the plain search, or moves on to a later phase.
    pub(super) fn search_plainly(
        &mut self,
        prover: &mut dyn Prover,
        upper: Option<u64>,
        limits: &Limits,
    ) -> Result<Option<Event>> {
        let config = self.context.config;
        let opening = Opening {
            config,
            work: self.work.prover,
            has_incumbent: upper.is_some(),
        };
        let until_first_look = opening.first_look().saturating_sub(opening.work);
        if until_first_look > 0 || self.owed.is_some() {
            return self.run_prover(prover, until_first_look, limits);
        }
        self.prepare_heuristics();
        let heuristics = self
            .heuristics
            .as_ref()
            .filter(|_| config.counted() == Metric::Pushes);
        let is_alone = self.phase == Phase::Plain;
        let start = match heuristics.map(LowerBound::of_start) {
            Some(Some(start)) => start,
            Some(None) => return Ok(Some(Event::Search(Verdict::Unsolvable))),
            None if is_alone && opening.wants_finders() => {
                self.phase = Phase::Scouting;
                return Ok(None);
            }
            None => return self.run_prover(prover, self.slice(), limits),
        };
        let statistics = &self.context.statistics;
        match opening.until_next_look(start.value(), statistics) {
            Some(work) if !is_alone => {
                return self.run_prover(prover, work.min(self.slice()), limits);
            }
            Some(work) if config.objective != Objective::Any => {
                return self.run_prover(prover, work, limits);
            }
            Some(_) => self.phase = Phase::Scouting,
            None => self.phase = Phase::Rounds,
        }
        // Where the plain search is deeper than the start's value, a bound would prune little.
        let restarts = self.phase == Phase::Rounds && statistics.bound_of_layers() < start.value();
        statistics.raise(start);
        if restarts {
            self.start_round(prover, Some(statistics.lower_bound()));
        }
        Ok(None)
    }

    fn search_in_round(
        &mut self,
        prover: &mut dyn Prover,
        upper: Option<u64>,
        limits: &Limits,
    ) -> Result<Option<Event>> {
        let config = self.context.config;
        let lower = self.context.statistics.lower_bound();
        let bound = self.rounds.wanted_bound(config, lower, upper);
        if self.rounds.bound.is_some() && bound > self.rounds.bound {
            self.start_round(prover, bound);
        }
        self.rounds.bound = bound;
        let evaluators = self.heuristics.as_ref().map(|all| all.evaluators.clone());
        prover.set_round(Round {
            bound,
            restriction: evaluators.map(Restriction::Heuristic),
            reorders: config.reorders(),
        });
        self.context
            .statistics
            .note_open_round(self.rounds.open_round());
        let event = self.run_prover(prover, self.slice(), limits)?;
        self.context
            .statistics
            .note_open_round(self.rounds.open_round());
        match event {
            Some(Event::Search(Verdict::Exceeded(proved))) => {
                self.record_round();
                self.start_next_round(prover, proved);
                return Ok(None);
            }
            Some(Event::Search(Verdict::Optimal(_) | Verdict::Unsolvable)) => self.record_round(),
            _ => {}
        }
        Ok(event)
    }

    fn start_next_round(&mut self, prover: &mut dyn Prover, proved: LowerBound) {
        let Context {
            config, statistics, ..
        } = &self.context;
        let margin = self.rounds.end(
            proved.value() - 1,
            config.push_step(),
            prover.share_too_far(),
            self.shortage.is_cramped,
        );
        statistics.raise(proved);
        self.start_round(
            prover,
            margin.map(|margin| statistics.lower_bound() + margin),
        );
    }

    fn start_round(&mut self, prover: &mut dyn Prover, bound: Option<u64>) {
        // What the layers proved outlasts them.
        self.context
            .statistics
            .raise(self.context.statistics.proved());
        prover.restart();
        (self.rounds.bound, self.rounds.expanded) = (bound, 0);
        self.shortage.origin = Origin {
            round: Some((bound, self.work.building)),
            loaded: None,
        };
    }

    /// Ends a stall, if a round that starts now would hold fewer states than the stalled one.
    pub(super) fn try_smaller_round(&mut self, prover: &mut dyn Prover) {
        let Context {
            config, statistics, ..
        } = &self.context;
        let has_rounds = self.heuristics.is_some() && config.counted() == Metric::Pushes;
        if self.stalled_by().is_none() || !has_rounds {
            return;
        }
        self.bound_the_start();
        let bound = statistics
            .lower_bound()
            .max(config.round_bound.unwrap_or(0));
        if self.shortage.is_worth_retreating(
            bound,
            self.work.building,
            statistics.bound_of_layers(),
        ) {
            self.phase = Phase::Rounds;
            self.shortage.stalled_by = None;
            self.shortage.has_retreated = true;
            self.start_round(prover, Some(bound));
        }
    }

    fn record_round(&self) {
        let config = self.context.config;
        self.context.statistics.note_round(RoundRecord {
            bound: self.rounds.bound,
            expanded: self.rounds.expanded,
            pattern_boxes: self
                .heuristics
                .as_ref()
                .map_or(0, |all| all.patterns.boxes()),
            pi_corrals: config.reorders() && config.pi_corrals,
            rules: config.round_rules(),
        });
    }

    /// Runs the prover for about `work`; `None` if it has only used that up.
    fn run_prover(
        &mut self,
        prover: &mut dyn Prover,
        work: u64,
        limits: &Limits,
    ) -> Result<Option<Event>> {
        let work = self.owed.take().unwrap_or(work);
        let work_each = match self.phase {
            Phase::Plain | Phase::Scouting => self.expansion_work(),
            Phase::Rounds => self.expansion_work().max(FILTERED_WORK),
        };
        let before = self.context.statistics.expanded();
        let max_expanded = before
            .saturating_add(work.div_ceil(work_each))
            .min(limits.max_expanded);
        let verdict = prover.advance(&Limits {
            max_expanded,
            ..*limits
        });
        let expanded = self.context.statistics.expanded() - before;
        self.work.prover += expanded * work_each;
        self.rounds.expanded += expanded;
        Ok(match verdict? {
            Verdict::OutOfWork if max_expanded < limits.max_expanded => None,
            Verdict::Paused => {
                self.owed = Some(work.saturating_sub(expanded * work_each));
                Some(Event::Search(Verdict::Paused))
            }
            verdict => Some(Event::Search(verdict)),
        })
    }

    /// Of one state of the plain search.
    pub(super) fn expansion_work(&self) -> u64 {
        let Context { config, space, .. } = &self.context;
        space.expansion_work(config.counted())
    }
}
