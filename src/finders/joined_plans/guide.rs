//! What a lane knows of a level, and keeps from one search to the next.

use std::sync::Arc;

use crate::board::PerSide;
use crate::heuristics::{Geometry, MatchingEvaluator};
use crate::pruning::Rules;
use crate::search::relaxation::{Duals, Planner};

pub struct Guide {
    /// A solution has about this many pushes plus its reduced costs.
    pub matching: i64,
    pub planners: PerSide<Planner>,
    /// For the matching in which filled targets are walls.
    pub matchings: PerSide<MatchingEvaluator>,
}

impl Guide {
    /// `None` if a box can reach no target.
    pub fn new(
        geometry: &PerSide<Arc<Geometry>>,
        duals: Duals,
        rules: Rules,
        bytes: u64,
    ) -> Option<Self> {
        let reduction = duals.reduction(geometry)?;
        Some(Self {
            matching: reduction.matching,
            planners: PerSide::from_fn(|side| {
                Planner::new(&geometry[side].wide, &reduction.costs, rules, bytes / 5 * 2)
            }),
            matchings: PerSide::from_fn(|side| {
                MatchingEvaluator::new(&geometry[side], true, bytes as usize / 10)
            }),
        })
    }

    /// In expansions of the plain search.
    pub fn work(&self) -> u64 {
        let Self {
            planners,
            matchings,
            ..
        } = self;
        planners.forward.work()
            + planners.backward.work()
            + matchings.forward.work()
            + matchings.backward.work()
    }
}
