//! A large vicinity, searched by the prover's code: sorted layers, on disk and on every core.
//!
//! It has a gauge of its own, and only ever gives pushes, so nothing that it finds counts as proved.

use std::sync::Arc;

use super::{Aim, Means};
use crate::board::{Board, Push};
use crate::prune::Rules;
use crate::search::{
    self, Gauge, Kernel, Metric, Pace, Prover, ProverSetup, Puzzle, Round, Space, Verdict, Vicinity,
};
use crate::store::{MemoryPlan, Result, Store, StoreError};

/// A pause waits for a step, so that the result does not depend on when one comes.
const LEAST_PER_STEP: u64 = 50_000;
const MOST_PER_STEP: u64 = 500_000;
const WORK_PER_STATE: u64 = 4;

pub struct Layered {
    prover: Box<dyn Prover>,
    gauge: Arc<Gauge>,
    work_each: u64,
}

pub enum Layers {
    Unfinished,
    Ended(Option<Vec<Push>>),
}

impl Layered {
    /// Looks for a solution that has less than `length` of what comes first in `aim`. `None` if
    /// the memory is too small.
    pub fn new(
        board: &Arc<Board>,
        aim: Aim,
        solutions: &[&[Push]],
        radii: &[usize],
        length: u64,
        means: &Means,
    ) -> Option<Self> {
        let plan = MemoryPlan::new(means.bytes as u64, means.threads)?;
        let metric = if aim == Aim::MovesThenPushes {
            Metric::Moves
        } else {
            Metric::Pushes
        };
        let rules = Rules {
            dead_squares: true,
            freeze: true,
            ..Rules::default()
        };
        let space = Space::new(
            Arc::clone(board),
            Puzzle {
                metric,
                must_push: false,
            },
            rules,
            Kernel::Fastest,
        );
        let (gauge, work_each) = (
            Arc::new(Gauge::default()),
            WORK_PER_STATE + space.expansion_work(metric),
        );
        let mut prover = search::prover(ProverSetup {
            space,
            only: None,
            store: Arc::new(Store::new(plan, Arc::clone(&means.folder))),
            pool: Arc::clone(&means.pool),
            gauge: Arc::clone(&gauge),
        });
        prover.set_round(Round {
            bound: Some(length.checked_sub(1)?),
            vicinity: Some(Arc::new(Vicinity::new(
                board,
                &board.start.boxes,
                solutions,
                radii,
            ))),
            ..Round::default()
        });
        Some(Self {
            prover,
            gauge,
            work_each,
        })
    }

    /// Returns its work too. A search that outgrows the disk ends with nothing.
    pub fn step(&mut self, pace: &Pace) -> Result<(Layers, u64)> {
        let before = self.gauge.expanded();
        let most_expanded = before + (before / 16).clamp(LEAST_PER_STEP, MOST_PER_STEP);
        let layers = match self.prover.advance(&Pace {
            most_expanded,
            pause_at: None,
            ..*pace
        }) {
            Ok(Verdict::Optimal(pushes) | Verdict::Found(pushes)) => Layers::Ended(Some(pushes)),
            Ok(Verdict::Paused | Verdict::OutOfWork) => Layers::Unfinished,
            Ok(Verdict::Unsolvable | Verdict::Exceeded(_))
            | Err(StoreError::DiskLimit | StoreError::DiskFull { .. } | StoreError::MemoryLimit) => {
                Layers::Ended(None)
            }
            Err(error) => return Err(error),
        };
        Ok((layers, (self.gauge.expanded() - before) * self.work_each))
    }
}
