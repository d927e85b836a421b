//! The search of one level, from settings to a replayed solution.

use std::sync::Arc;

use super::config::{Config, Cpu, Sides};
use super::folder::{Checkpoint, SavedSearch};
use super::record::fingerprint;
use super::{JobError, Limit, Outcome};
use crate::board::{Board, Push, Side};
use crate::level::{Level, Solution};
use crate::prune::Rules;
use crate::search::{self, Gauge, Kernel, Pace, Pool, Prover, ProverSetup, Space, Verdict};
use crate::store::{self, Loader, Saver, Store, StoreError};

pub struct Attempt<'a> {
    level: &'a Level,
    space: Arc<Space>,
    prover: Box<dyn Prover>,
    pub gauge: Arc<Gauge>,
}

impl<'a> Attempt<'a> {
    pub fn new(level: &'a Level, config: &Config, store: Arc<Store>, pool: Arc<Pool>) -> Self {
        let board = Arc::new(Board::new(level));
        let rules = Rules {
            dead_squares: config.dead_squares,
            freeze: config.freeze,
        };
        let kernel = match config.cpu {
            Cpu::Auto => Kernel::Fastest,
            Cpu::Portable => Kernel::Portable,
        };
        let only = match config.direction {
            Sides::Both => None,
            Sides::Forward => Some(Side::Forward),
            Sides::Backward => Some(Side::Backward),
        };
        let gauge = Arc::new(Gauge::default());
        let space = Space::new(board, rules, kernel);
        let prover = search::prover(ProverSetup {
            space: Arc::clone(&space),
            only,
            store,
            pool,
            gauge: Arc::clone(&gauge),
        });
        Self {
            level,
            space,
            prover,
            gauge,
        }
    }

    /// Searches on; `None` if the pace asked for a pause or a stop.
    pub fn advance(&mut self, pace: &Pace) -> Result<Option<Outcome>, JobError> {
        Ok(match self.prover.advance(pace) {
            Ok(Verdict::Optimal(pushes)) => Some(Outcome::Optimal(self.replay(&pushes)?)),
            Ok(Verdict::Unsolvable) => Some(Outcome::Unsolvable),
            Ok(Verdict::OutOfWork) => Some(self.stopped_by(Limit::Work)),
            Ok(Verdict::Paused) => None,
            Err(error) => Some(self.stopped_by(Limit::behind(&error).ok_or(error)?)),
        })
    }

    /// The outcome if `limit` ends the search now.
    pub fn stopped_by(&self, limit: Limit) -> Outcome {
        Outcome::Stopped(limit)
    }

    pub fn signature(&self) -> u32 {
        self.space.signature()
    }

    pub fn save(&mut self, saver: &mut Saver) -> store::Result<SavedSearch> {
        self.prover.save(saver).map(SavedSearch::Proving)
    }

    pub fn load(&mut self, checkpoint: &Checkpoint, store: &Store) -> store::Result<()> {
        if checkpoint.signature != self.signature()
            || checkpoint.record.fingerprint != fingerprint(self.level)
        {
            let name = format!("the checkpoint of level {}", checkpoint.record.level);
            return Err(StoreError::damaged(
                name.as_ref(),
                "its tables are of another level or other settings",
            ));
        }
        let loader = Loader::new(store, &checkpoint.files)?;
        match &checkpoint.search {
            SavedSearch::Proving(saved) => self.prover.load(saved, &loader),
        }
    }

    fn replay(&self, pushes: &[Push]) -> Result<Solution, JobError> {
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
        if solution.metrics().pushes != self.gauge.read().lower_bound {
            return Err(wrong("its pushes differ from the proved bound".into()));
        }
        Ok(solution)
    }
}
