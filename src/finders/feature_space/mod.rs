//! A finder: feature-space search, after Shoham and Schaeffer's FESS.
//!
//! States are sorted into [cells](cells) by a few [features](scoring), and the cells are served in
//! turn, so that progress on any feature is followed up. A move takes [one box](macros) any
//! distance. [Advisors](advisors) each give one move that costs no weight, and a cell plays its lightest
//! move. Most strategies first find a [packing plan](plan). It proves nothing.

mod advisors;
mod cells;
mod macros;
mod obstruction;
mod plan;
mod planner;
mod scoring;
mod strategy;
#[cfg(test)]
mod tests;
mod tree;
mod way;

use std::sync::Arc;

pub use obstruction::Hotspots;
use plan::Plan;
use planner::{PlanStyle, Planner};
use scoring::Scorer;
pub use strategy::Strategy;
use tree::{Grown, Tree};

use crate::board::Push;
use crate::heuristics::Estimator;
use crate::search::{Judge, Space};
use crate::work::Limits;

/// Looking at this many cells takes as long as an expansion of the plain prover.
const STEPS_PER_WORK: u64 = 16;
/// The most cells times boxes, so that one state never keeps a stop waiting.
const MAX_SIZE: usize = 1 << 21;

pub struct FeatureSearch {
    space: Arc<Space>,
    pub strategy: Strategy,
    hotspots: Arc<Hotspots>,
    max_bytes: usize,
    planner: Option<Planner>,
    tree: Option<Tree>,
    planning_steps: u64,
}

/// What a turn of the search came to.
pub enum Ending {
    Found(Vec<Push>),
    GaveUp,
}

impl FeatureSearch {
    /// `None` if the level is too large, for any memory or for this.
    pub fn new(
        space: &Arc<Space>,
        strategy: Strategy,
        hotspots: Arc<Hotspots>,
        bytes: usize,
    ) -> Option<Self> {
        let board = &space.board;
        let (cells, boxes) = (board.cell_count(), board.goals.len());
        let max_bytes = bytes.checked_sub(
            2 * cells * macros::Macros::BYTES_PER_CELL
                + cells * boxes * size_of::<scoring::Child>(),
        )?;
        // A state of the planner keeps its boxes twice, and some moves of each.
        let style = strategy
            .plan
            .filter(|_| board.classes.len() == 1)
            .map(|style| PlanStyle {
                max_states: style.max_states.min(max_bytes / (boxes * 2500) + boxes),
                ..style
            });
        (cells * boxes <= MAX_SIZE).then(|| Self {
            space: Arc::clone(space),
            strategy,
            hotspots,
            max_bytes,
            planner: style.map(|style| Planner::new(space, strategy.side, style)),
            tree: None,
            planning_steps: 0,
        })
    }

    pub fn work(&self) -> u64 {
        (self.planning_steps + self.tree.as_ref().map_or(0, Tree::steps)) / STEPS_PER_WORK
    }

    /// Searches for about `work` more. Only solutions of up to `most_pushes` are of use now.
    pub fn advance(
        &mut self,
        work: u64,
        max_pushes: u32,
        judge: Option<&Judge>,
        limits: &Limits,
    ) -> Option<Ending> {
        let until = self.work() + work;
        self.tree
            .iter_mut()
            .for_each(|tree| tree.lower_bound_to(max_pushes));
        let mut run = |mut estimator: Option<&mut Estimator>| {
            while self.work() < until && !limits.must_stop() {
                if let Some(ending) = self.step(estimator.as_deref_mut()) {
                    return Some(ending);
                }
            }
            None
        };
        match judge {
            Some(judge) => judge.lend(|estimator| run(Some(estimator))),
            None => run(None),
        }
    }

    fn step(&mut self, estimator: Option<&mut Estimator>) -> Option<Ending> {
        if let Some(planner) = &mut self.planner
            && planner.step()
        {
            self.planning_steps = planner.macros.steps;
            return None;
        }
        let is_spent = self.work() > self.strategy.max_work + self.planning_steps / STEPS_PER_WORK;
        let tree = self.tree.get_or_insert_with(|| {
            let side = self.strategy.side;
            let plan = match self.planner.take() {
                Some(planner) => planner.finish(),
                None => Plan::none(&self.space.board, side),
            };
            self.planning_steps +=
                (self.space.board.cell_count() * self.space.board.goals.len() * 20) as u64;
            let scorer = Scorer::new(&self.space, side, plan, Arc::clone(&self.hotspots));
            Tree::new(&self.space, self.strategy, scorer, self.max_bytes)
        });
        match tree.grow(estimator) {
            Grown::Found(pushes) => Some(Ending::Found(pushes)),
            Grown::Further if !is_spent && tree.bytes() < self.max_bytes => None,
            Grown::Further | Grown::Exhausted => Some(Ending::GaveUp),
        }
    }
}
