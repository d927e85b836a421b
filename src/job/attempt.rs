//! The search of one level, from settings to a replayed solution.

use std::sync::Arc;

use super::config::{Config, Cpu, Sides};
use super::{JobError, Limit, Outcome};
use crate::board::{Board, Push, Side};
use crate::level::{Level, Solution};
use crate::prune::Rules;
use crate::search::{self, Gauge, Kernel, Pace, Pool, Prover, ProverSetup, Space, Verdict};
use crate::store::Store;

pub struct Attempt<'a> {
    level: &'a Level,
    board: Arc<Board>,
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
        let space = Space::new(Arc::clone(&board), rules, kernel);
        let prover = search::prover(ProverSetup {
            space,
            only,
            store,
            pool,
            gauge: Arc::clone(&gauge),
        });
        Self {
            level,
            board,
            prover,
            gauge,
        }
    }

    /// Searches on; `None` if the pace asked for a pause or a stop.
    pub fn advance(&mut self, pace: &Pace) -> Result<Option<Outcome>, JobError> {
        Ok(match self.prover.advance(pace) {
            Ok(Verdict::Optimal(pushes)) => Some(Outcome::Optimal(self.replay(&pushes)?)),
            Ok(Verdict::Unsolvable) => Some(Outcome::Unsolvable),
            Ok(Verdict::OutOfWork) => Some(Outcome::Stopped(Limit::Work)),
            Ok(Verdict::Paused) => None,
            Err(error) => Some(Outcome::Stopped(Limit::behind(&error).ok_or(error)?)),
        })
    }

    fn replay(&self, pushes: &[Push]) -> Result<Solution, JobError> {
        let wrong = |why: String| JobError::Internal(format!("the solution found is wrong: {why}"));
        let steps = self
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
