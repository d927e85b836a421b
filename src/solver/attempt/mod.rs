//! The search of one level, from settings to a replayed solution: prove, choose, polish.

mod prior;
mod saved;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use prior::{Bound, Prior};

use super::memory::Spare;
use super::schedule::{Event, PROVER, Schedule};
use super::{JobError, Limit, Outcome};
use crate::board::Push;
use crate::config::{Config, Estimate};
use crate::finders::Context;
use crate::finders::same_box::{Effort, keep_pushing_same_box};
use crate::heuristics::{Heuristic, NearestTarget, Setup};
use crate::level::{Level, Solution};
use crate::search;
use crate::search::distributed::Followers;
use crate::search::{
    BestFirst, BestFirstSetup, Chooser, ChooserSetup, Collected, Costs, Metric, Prover,
    ProverSetup, Space, Statistics, Verdict,
};
use crate::store::{self, Store, StoreError};
use crate::work::{Limits, Link, ThreadPool};

/// The final pass has this long even if a limit comes while it runs.
const POLISHING_TIME: Duration = Duration::from_millis(400);

pub struct Attempt<'a> {
    level: &'a Level,
    config: &'a Config,
    space: Arc<Space>,
    pub store: Arc<Store>,
    pool: Arc<ThreadPool>,
    followers: Option<Arc<Followers>>,
    stage: Stage,
    /// Drives the prover, unless it runs plain.
    schedule: Option<Schedule<'a>>,
    /// The best solution so far.
    pub incumbent: Option<Solution>,
    /// The part that found the latest solution, or where it came from.
    pub found_by: &'static str,
    /// It has ended with the answer to `at-most`, and the search could go on.
    pub has_only_answered: bool,
    /// From outside, and so no proof of ours.
    pub is_known_unsolvable: bool,
    /// Whether [`Self::advance`] returns after each better solution, so that it can be committed.
    pub pauses_for_solutions: bool,
    /// Whether [`Self::advance`] begins with a [glance](search::glance).
    pub glances: bool,
    pub statistics: Arc<Statistics>,
}

enum Stage {
    /// Once the pushes are proved, choose-best still needs the rest of the meeting layer.
    Proving {
        prover: Box<dyn Prover>,
        is_collecting: bool,
    },
    Choosing(Box<dyn Chooser>),
    Baseline(Box<dyn BestFirst>),
}

enum Step {
    Again,
    Paused,
    Ended(Outcome),
}

impl Step {
    fn limit(&self) -> Option<Limit> {
        match self {
            Self::Ended(outcome) => outcome.limit(),
            Self::Again | Self::Paused => None,
        }
    }
}

impl<'a> Attempt<'a> {
    /// With a `link`, it is the coordinator of the ranks there.
    pub fn new(
        level: &'a Level,
        config: &'a Config,
        store: Arc<Store>,
        pool: Arc<ThreadPool>,
        link: Option<&Arc<Link>>,
    ) -> Self {
        let statistics = Arc::new(if config.bounds_objective() {
            Statistics::default()
        } else {
            Statistics::without_bound()
        });
        statistics.set_ceiling(config.at_most);
        let space = config.space(level);
        let followers = link.map(|link| {
            Followers::new(Arc::clone(link), level, config, &space, &store, &statistics)
        });
        let spare = Spare::beside(&store.plan);
        let stage = match config.ranking() {
            Some(ranking) => Stage::Baseline(search::best_first(BestFirstSetup {
                space: space.clone(),
                ranking,
                heuristics: baseline_heuristics(config, &space, spare),
                cache_bytes: spare.cache_bytes,
                counted: config.counted(),
                only: config.only_side(),
                memory_bytes: store.plan.total_bytes,
                statistics: statistics.clone(),
            })),
            None => Stage::Proving {
                prover: search::prover(ProverSetup {
                    space: space.clone(),
                    only: config.only_side(),
                    store: store.clone(),
                    pool: pool.clone(),
                    statistics: statistics.clone(),
                    followers: followers.clone(),
                }),
                is_collecting: false,
            },
        };
        let context = || Context {
            config,
            space: space.by_pushes(),
            store: store.clone(),
            pool: pool.clone(),
            statistics: statistics.clone(),
            followers: followers.clone(),
            seed: 0,
        };
        Self {
            schedule: config.has_schedule(level).then(|| Schedule::new(context())),
            level,
            config,
            space,
            store,
            pool,
            followers,
            stage,
            incumbent: None,
            found_by: PROVER,
            has_only_answered: false,
            is_known_unsolvable: false,
            pauses_for_solutions: false,
            glances: false,
            statistics,
        }
    }

    /// Searches on; `None` if the limits asked for a pause or a stop.
    pub fn advance(&mut self, limits: &Limits) -> Result<Option<Outcome>, JobError> {
        if let Some(outcome) = self.known_outcome(limits)? {
            return Ok(Some(outcome));
        }
        loop {
            if self.can_answer() {
                return Ok(Some(self.answer(limits)));
            }
            let part = match self.stage {
                Stage::Choosing(_) => "choose-best",
                _ => PROVER,
            };
            self.statistics.note_working(Some(part));
            let searched = self.search(limits);
            self.statistics.note_working(None);
            let event = match searched {
                Ok(event) => event,
                Err(error) => Event::Stopped(Limit::behind(&error).ok_or(error)?),
            };
            let mut step = self.act_on(event, limits)?;
            let limit = step.limit();
            let is_due = matches!(step, Step::Paused) && limits.is_due();
            // An end or a checkpoint should have the followers' best.
            if (is_due || limit.is_some())
                && let Some(better) = self.hear_followers()
            {
                step = self.take_late_solution(better, limit, limits)?;
            }
            match step {
                Step::Paused if !self.can_answer() => return Ok(None),
                Step::Again | Step::Paused => {}
                Step::Ended(outcome) => return Ok(Some(outcome)),
            }
        }
    }

    fn hear_followers(&mut self) -> Option<Event> {
        match self.stage {
            Stage::Proving {
                is_collecting: false,
                ..
            } => self
                .schedule
                .as_mut()?
                .hear_followers(self.incumbent.as_ref()),
            _ => None,
        }
    }

    /// It comes just as the search pauses or meets `limit`, which stands unless it ends the search.
    fn take_late_solution(
        &mut self,
        better: Event,
        limit: Option<Limit>,
        limits: &Limits,
    ) -> Result<Step, JobError> {
        self.act_on(better, limits)?;
        if self.is_incumbent_proved() {
            self.act_on(Event::Closed, limits)
        } else if self.config.takes_any_solution() {
            self.act_on(Event::Satisfied, limits)
        } else {
            Ok(limit.map_or(Step::Paused, |limit| Step::Ended(self.stopped_by(limit))))
        }
    }

    /// Whether the bounds answer `at-most`. Where they have met within it, the search ends by itself.
    fn can_answer(&self) -> bool {
        let is_short_enough = |best: &Solution| {
            let length = self.config.objective.count(best);
            self.config.is_content_with(length) && length > self.statistics.lower_bound()
        };
        self.config.at_most.is_some()
            && (self.statistics.is_above_ceiling() || self.incumbent.iter().any(is_short_enough))
    }

    /// A solution that is too long is given too, so that it is not lost.
    fn answer(&mut self, limits: &Limits) -> Outcome {
        self.has_only_answered = true;
        let solved = |best| Outcome::Solved(self.polish(best, limits), None);
        self.incumbent.clone().map_or(Outcome::Exceeded, solved)
    }

    fn glance(&mut self, limits: &Limits) -> Option<Verdict> {
        let most = self.config.max_expanded.unwrap_or(u64::MAX);
        let limits = Limits {
            max_expanded: most.min(self.config.patience),
            ..*limits
        };
        std::mem::take(&mut self.glances)
            .then(|| search::glance(&self.space, &self.statistics, &limits))?
    }

    fn search(&mut self, limits: &Limits) -> store::Result<Event> {
        if let Some(verdict) = self.glance(limits) {
            return Ok(Event::Search(verdict));
        }
        let verdict = match &mut self.stage {
            Stage::Proving {
                prover,
                is_collecting: true,
            } => match prover.collect_meeting(limits)? {
                Collected::Paused => Verdict::Paused,
                Collected::Corridor(corridor) => {
                    let mut chooser = self.chooser(self.costs().ok_or_else(no_solution)?);
                    chooser.start(corridor);
                    self.stage = Stage::Choosing(chooser);
                    return self.search(limits);
                }
            },
            Stage::Proving { prover, .. } => match &mut self.schedule {
                Some(schedule) => {
                    return schedule.advance(&mut **prover, self.incumbent.as_ref(), limits);
                }
                None => prover.advance(limits)?,
            },
            Stage::Choosing(chooser) => chooser.advance(limits)?,
            Stage::Baseline(search) => search.advance(limits)?,
        };
        Ok(Event::Search(verdict))
    }

    fn act_on(&mut self, event: Event, limits: &Limits) -> Result<Step, JobError> {
        let verdict = match event {
            // A solution that the user has brought may well have the fewer moves.
            Event::Search(Verdict::Optimal(_)) if self.is_incumbent_proved() => {
                Verdict::Optimal(self.incumbent_pushes())
            }
            Event::Search(verdict) => {
                if matches!(verdict, Verdict::Optimal(_) | Verdict::Found(_)) {
                    self.found_by = PROVER;
                }
                verdict
            }
            Event::Closed => Verdict::Optimal(self.incumbent_pushes()),
            Event::Satisfied => Verdict::Found(self.incumbent_pushes()),
            Event::Stopped(limit) => return Ok(Step::Ended(self.stopped_by(limit))),
            Event::Improved(pushes, finder) => {
                let better = self.replay(&pushes, false)?;
                self.statistics
                    .note_upper_bound(self.config.objective.count(&better));
                (self.incumbent, self.found_by) = (Some(better), finder);
                return Ok(if self.pauses_for_solutions {
                    Step::Paused
                } else {
                    Step::Again
                });
            }
        };
        Ok(match verdict {
            Verdict::Optimal(pushes) if self.config.bounds_objective() => {
                self.found(self.replay(&pushes, true)?, limits)
            }
            Verdict::Optimal(pushes) | Verdict::Found(pushes) => {
                let found = self.replay(&pushes, false)?;
                let length = |solution: &Solution| self.config.objective.count(solution);
                let as_short = self
                    .incumbent
                    .take()
                    .filter(|best| length(best) <= length(&found));
                Step::Ended(Outcome::Solved(
                    self.polish(as_short.unwrap_or(found), limits),
                    None,
                ))
            }
            Verdict::Unsolvable if self.incumbent.is_none() => Step::Ended(Outcome::Unsolvable),
            Verdict::Unsolvable | Verdict::Exceeded(_) | Verdict::GaveUp => {
                return Err(JobError::Internal("the search contradicts itself".into()));
            }
            Verdict::OutOfWork => Step::Ended(self.stopped_by(Limit::Work)),
            Verdict::Paused => Step::Paused,
        })
    }

    /// Whether nothing could be preferred to it.
    fn is_incumbent_proved(&self) -> bool {
        let meets_bound = |best| self.config.objective.count(best) == self.statistics.lower_bound();
        self.config.preference().is_none() && self.incumbent.iter().any(meets_bound)
    }

    fn incumbent_pushes(&self) -> Vec<Push> {
        let steps = self.incumbent.iter().flat_map(Solution::directions);
        self.space.board.pushes_of(steps)
    }

    fn found(&mut self, solution: Solution, limits: &Limits) -> Step {
        let is_chosen = matches!(self.stage, Stage::Choosing(_));
        // Routes of pushes have counted the box changes themselves.
        if is_chosen && self.config.counted() == Metric::Pushes {
            return Step::Ended(Outcome::Optimal(solution));
        }
        let solution = self.polish(solution, limits);
        if is_chosen || self.config.preference().is_none() || solution.metrics().pushes == 0 {
            return Step::Ended(Outcome::Optimal(solution));
        }
        // A search that lost tables finds a solution again, and maybe a worse one.
        let order = self.config.polishing_order();
        let rank = |solution: &Solution| {
            let length = self.config.objective.count(solution);
            (length, solution.metrics().pushes, order.rank_of(solution))
        };
        self.incumbent = self
            .incumbent
            .take()
            .into_iter()
            .chain([solution])
            .min_by_key(rank);
        if self.costs().is_some_and(|costs| !costs.fit(&self.space)) {
            return Step::Ended(self.stopped_by(Limit::Memory));
        }
        if let Stage::Proving {
            prover,
            is_collecting,
        } = &mut self.stage
        {
            prover.start_collecting();
            *is_collecting = true;
        }
        // A pause lets the job commit the solution, if a checkpoint is due.
        if limits.is_due() {
            Step::Paused
        } else {
            Step::Again
        }
    }

    fn polish(&self, solution: Solution, limits: &Limits) -> Solution {
        if !self.config.optimize_moves {
            return solution;
        }
        let order = self.config.polishing_order();
        let started = Instant::now();
        let must_stop = || limits.must_stop() && started.elapsed() > POLISHING_TIME;
        keep_pushing_same_box(self.level, &solution, order, Effort::Light, &must_stop)
    }

    fn costs(&self) -> Option<Costs> {
        let metrics = self.incumbent.as_ref()?.metrics();
        Some(Costs {
            preference: self.config.preference()?,
            pushes: metrics.pushes,
            moves: metrics.moves,
            box_changes: metrics.box_changes,
        })
    }

    fn chooser(&self, costs: Costs) -> Box<dyn Chooser> {
        let Self {
            space,
            store,
            pool,
            statistics,
            ..
        } = self;
        let setup = ChooserSetup {
            space: space.clone(),
            costs,
            store: store.clone(),
            pool: pool.clone(),
            statistics: statistics.clone(),
        };
        search::chooser(setup)
    }

    /// Says that a checkpoint of the tables has met `limit`. False if no other part can go on.
    pub fn goes_on_after(&mut self, limit: Limit) -> bool {
        match (&mut self.schedule, &mut self.stage) {
            (
                Some(schedule),
                Stage::Proving {
                    prover,
                    is_collecting: false,
                },
            ) => {
                schedule.meet_limit(&mut **prover, limit);
                true
            }
            _ => false,
        }
    }

    /// Whether the disk or the memory has changed the course of the search.
    pub fn has_met_limit(&self) -> bool {
        self.schedule.as_ref().is_some_and(Schedule::has_met_limit)
    }

    /// The limit to name when the time is up: more time would not help a stalled prover.
    pub fn limit_at_time_up(&self) -> Limit {
        let stalled_by = self.schedule.as_ref().and_then(Schedule::stalled_by);
        stalled_by.unwrap_or(Limit::Time)
    }

    /// The outcome if `limit` ends the search now.
    pub fn stopped_by(&self, limit: Limit) -> Outcome {
        // The final pass gets its time after the limit.
        let limits = Limits {
            stop_at: Some(Instant::now()),
            ..Limits::unlimited()
        };
        self.incumbent
            .clone()
            .map(|best| self.polish(best, &limits))
            .map_or(Outcome::Stopped(limit), |solution| {
                Outcome::Solved(solution, Some(limit))
            })
    }

    fn replay(&self, pushes: &[Push], is_proved: bool) -> Result<Solution, JobError> {
        let wrong = |why: String| JobError::Internal(format!("the solution found is wrong: {why}"));
        let steps = self
            .space
            .board
            .route(pushes)
            .ok_or_else(|| wrong("a push cannot be made".into()))?;
        let solution = self
            .level
            .replay(steps)
            .map_err(|why| wrong(why.to_string()))?;
        // A solution is a fact, and an assumed bound above it is not.
        if solution.metrics().pushes < self.statistics.assumed_bound() {
            self.statistics.assume_bound(0);
        }
        if is_proved && self.config.objective.count(&solution) != self.statistics.lower_bound() {
            return Err(wrong("its length differs from the proved bound".into()));
        }
        Ok(solution)
    }
}

fn baseline_heuristics(config: &Config, space: &Space, spare: Spare) -> Vec<Box<dyn Heuristic>> {
    let mut heuristics: Vec<Box<dyn Heuristic>> = vec![Box::new(NearestTarget {
        board: space.board.clone(),
        is_manhattan: config.estimate == Estimate::Manhattan,
    })];
    if config.estimate == Estimate::Max {
        let setup = Setup::new(config, &space.board, &space.moves, spare.table_bytes);
        heuristics.extend(setup.iter().flat_map(Setup::heuristics));
    }
    heuristics
}

fn no_solution() -> StoreError {
    StoreError::damaged(
        "the checkpoint".as_ref(),
        "it has no solution to choose from",
    )
}
