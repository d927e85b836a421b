//! All the heuristics that are switched on, as one.

use std::sync::Arc;

use super::{BuildCost, EvaluatorPool, Geometry, HEURISTICS, Heuristic, Maximum, SharedPatterns};
use crate::board::{Board, PerSide, Side};
use crate::config::Config;
use crate::pruning::BoxMoves;
use crate::store::{Loader, Result, Saver, Sections};
use crate::work::{Limits, ThreadPool};

/// What a heuristic is made from.
pub struct Setup<'a> {
    pub config: &'a Config,
    pub geometry: PerSide<Arc<Geometry>>,
    pub patterns: SharedPatterns,
    /// For each side's finished tables.
    pub table_bytes: u64,
}

impl<'a> Setup<'a> {
    /// `None` if the level is too large.
    pub fn new(
        config: &'a Config,
        board: &Arc<Board>,
        moves: &BoxMoves,
        table_bytes: u64,
    ) -> Option<Self> {
        let geometry = PerSide {
            forward: Geometry::new(board, moves, Side::Forward)?,
            backward: Geometry::new(board, moves, Side::Backward)?,
        };
        Some(Self {
            config,
            patterns: SharedPatterns::new(&geometry),
            geometry,
            table_bytes,
        })
    }

    pub fn heuristics(&self) -> Vec<Box<dyn Heuristic>> {
        HEURISTICS.iter().filter_map(|new| new(self)).collect()
    }
}

pub struct Portfolio {
    heuristics: Vec<Box<dyn Heuristic>>,
    /// Replaced after each build. A search that holds the old ones goes on with the old tables.
    pub evaluators: PerSide<Arc<EvaluatorPool>>,
    pub patterns: SharedPatterns,
    cache_bytes: usize,
    /// The heuristic whose build is unfinished.
    building: Option<usize>,
}

impl Portfolio {
    /// `cache_bytes` is for each side and thread.
    pub fn new(setup: Setup, cache_bytes: usize) -> Self {
        let heuristics = setup.heuristics();
        Self {
            evaluators: PerSide::from_fn(|side| {
                let maximum = Maximum::new(&heuristics, side, cache_bytes);
                EvaluatorPool::new(&setup.geometry[side], maximum)
            }),
            heuristics,
            patterns: setup.patterns,
            cache_bytes,
            building: None,
        }
    }

    /// The highest value of the level's start, and whose it is. `None` if the start is dead.
    pub fn value_of_start(&self) -> Option<(u32, &'static str)> {
        let start = &self.evaluators.forward.geometry.board.start;
        let mut best = (0, "none");
        for heuristic in &self.heuristics {
            if let Some(mut evaluator) = heuristic.evaluator(Side::Forward, 0) {
                best = best.max((evaluator.evaluate(start, u32::MAX)?, heuristic.name()));
            }
        }
        Some(best)
    }

    pub fn is_building(&self) -> bool {
        self.building.is_some()
    }

    /// The build under way, or else the cheapest that fits in `max_bytes`, with its index.
    pub fn next_build(&self, max_bytes: u64) -> Option<(usize, BuildCost)> {
        let builds = self.heuristics.iter().enumerate();
        builds
            .filter(|&(index, _)| self.building.is_none_or(|building| building == index))
            .filter_map(|(index, heuristic)| Some((index, heuristic.next_build()?)))
            .filter(|(_, cost)| cost.bytes <= max_bytes)
            .min_by_key(|(_, cost)| cost.work)
    }

    /// As [`Heuristic::build`], for the one at `index`.
    pub fn build(
        &mut self,
        index: usize,
        pool: &ThreadPool,
        threads: usize,
        limits: &Limits,
    ) -> bool {
        let is_finished = self.heuristics[index].build(pool, threads, limits);
        self.building = (!is_finished).then_some(index);
        if is_finished {
            self.renew_evaluators();
        }
        is_finished
    }

    pub fn save(&mut self, saver: &mut Saver, sections: &mut Sections) -> Result<()> {
        let mut heuristics = self.heuristics.iter_mut();
        heuristics.try_for_each(|heuristic| heuristic.save(saver, sections))
    }

    /// False if some tables must be built again.
    pub fn load(&mut self, loader: &Loader, sections: &Sections) -> Result<bool> {
        let mut is_whole = true;
        for heuristic in &mut self.heuristics {
            is_whole &= heuristic.load(loader, sections)?;
        }
        self.renew_evaluators();
        Ok(is_whole)
    }

    fn renew_evaluators(&mut self) {
        self.evaluators = PerSide::from_fn(|side| {
            let maximum = Maximum::new(&self.heuristics, side, self.cache_bytes);
            EvaluatorPool::new(&self.evaluators[side].geometry, maximum)
        });
    }
}
