//! The minimum matching of boxes to targets, with frozen boxes as walls.
//!
//! Admissible: every solution brings each box to a target of its own, in no fewer moves than a
//! lone box needs. A frozen box never moves again, so the others must go round it and cannot have
//! its target. Where no matching exists, the state is dead.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::geometry::{Assignment, Distances, Geometry};
use super::{Evaluator, Heuristic, Setup};
use crate::board::{Cell, PerSide, Position, Side};

const TABLE_BYTES_PER_WORK: u64 = 64;

struct Matching {
    geometry: PerSide<Arc<Geometry>>,
    frozen_walls: bool,
}

pub fn heuristic(setup: &Setup) -> Option<Box<dyn Heuristic>> {
    let matching = Matching {
        geometry: setup.geometry.clone(),
        frozen_walls: setup.config.frozen_walls,
    };
    setup.config.matching.then(|| Box::new(matching) as _)
}

impl Heuristic for Matching {
    fn name(&self) -> &'static str {
        "matching"
    }

    fn evaluator(&self, side: Side, cache_bytes: usize) -> Option<Box<dyn Evaluator>> {
        let geometry = &self.geometry[side];
        let evaluator = MatchingEvaluator::new(geometry, self.frozen_walls, cache_bytes);
        Some(Box::new(evaluator))
    }
}

/// Fastest on a state that differs little from the last.
#[derive(Clone)]
pub struct MatchingEvaluator {
    geometry: Arc<Geometry>,
    frozen_walls: bool,
    assignment: Assignment,
    /// Distances by the set of targets that hold a frozen box.
    with_walls: FxHashMap<u64, Distances>,
    max_cached: usize,
    tables_made: u64,
    /// The set that the assignment was last made for.
    walls: u64,
}

impl MatchingEvaluator {
    pub fn new(geometry: &Arc<Geometry>, frozen_walls: bool, cache_bytes: usize) -> Self {
        Self {
            geometry: Arc::clone(geometry),
            frozen_walls,
            assignment: Assignment::new(&geometry.board),
            with_walls: FxHashMap::default(),
            max_cached: cache_bytes / geometry.distances.bytes(),
            tables_made: 0,
            walls: 0,
        }
    }
}

impl Evaluator for MatchingEvaluator {
    fn evaluate(&mut self, position: &Position, _: u32) -> Option<u32> {
        self.evaluate_around(position, 0)
    }
}

impl MatchingEvaluator {
    /// If the boxes on some targets, with a bit for each in `staying`, never move again.
    pub fn evaluate_around(&mut self, position: &Position, staying: u64) -> Option<u32> {
        let instructions = self.geometry.wide.instructions;
        instructions.run(
            #[inline(always)]
            || self.cost(position, staying),
        )
    }

    /// In expansions of the plain search.
    pub fn work(&self) -> u64 {
        self.tables_made * self.geometry.distances.bytes() as u64 / TABLE_BYTES_PER_WORK
    }

    #[inline(always)]
    fn cost(&mut self, position: &Position, staying: u64) -> Option<u32> {
        let geometry = &*self.geometry;
        let Geometry { board, places, .. } = geometry;
        let targets = board.target(geometry.side);
        let frozen = if self.frozen_walls {
            geometry
                .wide
                .frozen_targets(geometry.wide.set(&position.boxes), targets)
        } else {
            0
        };
        let walls = frozen | staying;
        if self.with_walls.len() > self.max_cached {
            self.with_walls.clear();
        }
        let distances = match walls {
            0 => &geometry.distances,
            _ => self.with_walls.entry(walls).or_insert_with(|| {
                self.tables_made += 1;
                let frozen = (0..targets.len()).filter(|index| walls >> index & 1 == 1);
                let frozen: Vec<Cell> = frozen.map(|index| targets[index]).collect();
                Distances::new(board, places, geometry.side, &frozen)
            }),
        };
        let is_other_table = std::mem::replace(&mut self.walls, walls) != walls;
        self.assignment
            .cost(board, places, distances, position, is_other_table)
    }
}
