//! Lower bounds on the pushes, or pulls, that a state still needs.
//!
//! Two bounds are taken, and the larger counts: the [matching](matching) of boxes to targets, with
//! frozen boxes as walls, and the sum of [priced](prices) distances and the penalties of
//! [patterns](super::patterns) and [corrals](super::corrals).
//! Each is the optimum of an easier puzzle, so neither is ever too high, and where one is infinite
//! the state is dead. They only filter states, so they need not be consistent.

mod matching;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::distances::{Distances, Places};
use super::dual_values::DualValues;
use matching::Matching;

use super::WideBoard;
use super::corrals::CorralCache;
use super::patterns::{Gains, Patterns};
use super::wide_board::CellSet;
use crate::board::{Board, Cell, Position, Side};
use crate::pruning::BoxMoves;

/// Larger levels get no bounds: the tables grow with the square of the floor.
const MAX_CELLS: usize = 512;
pub const MAX_BOXES: usize = 64;

/// Which parts of the bounds are switched on.
#[derive(Clone, Copy, Debug)]
pub struct BoundRules {
    pub matching: bool,
    pub frozen_walls: bool,
    /// Without them, patterns only tell deadlocks.
    pub penalties: bool,
    pub corral_deadlocks: bool,
    pub corral_penalties: bool,
}

/// What one side's bounds know of the level, whatever the state.
pub struct Geometry {
    pub board: Arc<Board>,
    pub side: Side,
    pub wide: WideBoard,
    pub places: Places,
    pub distances: Distances,
    pub duals: DualValues,
    pub rules: BoundRules,
}

impl Geometry {
    /// `None` if the level is too large.
    pub fn new(
        board: &Arc<Board>,
        moves: &BoxMoves,
        side: Side,
        rules: BoundRules,
    ) -> Option<Arc<Self>> {
        if board.cell_count() > MAX_CELLS || board.goals.len() > MAX_BOXES {
            return None;
        }
        let wide = WideBoard::new(board, moves, side)?;
        let places = Places::new(board);
        let distances = Distances::new(board, &places, side, &[]);
        let boxes = board.source(side).to_vec();
        let regions = wide.regions(wide.floor ^ wide.set(&boxes));
        let (_, roomiest) = regions.max_by_key(|(region, _)| region.len())?;
        let sources = Position {
            boxes,
            player: if side == Side::Forward {
                board.start.player
            } else {
                roomiest
            },
        };
        let mut matching = Matching::new(board);
        matching.cost(board, &places, &distances, &sources, true);
        let duals = DualValues::new(&distances, matching.target_values());
        Some(Arc::new(Self {
            board: Arc::clone(board),
            side,
            wide,
            places,
            distances,
            duals,
            rules,
        }))
    }

    /// The cells that a finder's next move may end on: a PI-corral, or else all the floor.
    pub fn area_to_open(&self, position: &Position) -> CellSet {
        let (wide, boxes) = (&self.wide, self.wide.set(&position.boxes));
        if self.side == Side::Backward || self.board.classes.len() > 1 {
            return wide.floor;
        }
        let region = wide.region(wide.floor ^ boxes, position.player);
        wide.corrals().area_to_open(boxes, region)
    }

    /// How many of `pushes` bring a box no nearer. Each pair is its cell and the player's.
    pub fn waste(&self, from: (Cell, Cell), to: (Cell, Cell), pushes: u32) -> u32 {
        let price = |(cell, player)| self.duals.alone(self.places.of(cell, player));
        let duals = price(from).zip(price(to));
        duals.map_or(u32::MAX, |(from, to)| (pushes + to).saturating_sub(from))
    }
}

/// One side's bounds as they are now. Better patterns make a new one.
#[derive(Clone)]
pub struct Bounds {
    pub geometry: Arc<Geometry>,
    pub patterns: Arc<Patterns>,
}

/// Computes bounds on one thread. It is fastest on states that differ little from the last.
pub struct Estimator {
    bounds: Bounds,
    matching: Matching,
    gains: Gains,
    lessons: Option<CorralCache>,
    /// Distances by the set of targets that hold a frozen box, and the set that the matching has.
    with_walls: FxHashMap<u64, Distances>,
    walls: u64,
    max_cached: usize,
}

impl Estimator {
    pub fn new(bounds: &Bounds, cache_bytes: usize) -> Self {
        let geometry = &bounds.geometry;
        // Pulls open a corral from outside at once, so there is nothing to learn of them.
        let learns = geometry.rules.corral_deadlocks && geometry.side == Side::Forward;
        Self {
            lessons: learns.then(|| CorralCache::new(cache_bytes / 2)),
            bounds: bounds.clone(),
            matching: Matching::new(&geometry.board),
            gains: Gains::default(),
            with_walls: FxHashMap::default(),
            walls: 0,
            max_cached: cache_bytes / 2 / geometry.distances.bytes(),
        }
    }

    pub fn geometry(&self) -> &Geometry {
        &self.bounds.geometry
    }

    /// `None` if the state is dead. Once a bound passes `enough`, no higher one is looked for.
    pub fn estimate(&mut self, position: &Position, enough: u32) -> Option<u32> {
        let Bounds { geometry, patterns } = &self.bounds;
        let rules = geometry.rules;
        let Position { boxes, player } = position;
        let gain = patterns.gain(&geometry.wide, boxes, *player, &mut self.gains)?;
        let mut bound = if rules.penalties {
            geometry.duals.bound(&geometry.places, position, gain)?
        } else {
            0
        };
        if bound <= enough && rules.matching {
            bound = bound.max(self.matched(position)?);
        }
        if bound <= enough {
            bound = bound.max(self.with_corrals(position)?);
        }
        Some(bound)
    }

    /// The priced bound again, if corrals have penalties to set beside those of the patterns.
    fn with_corrals(&mut self, position: &Position) -> Option<u32> {
        let Bounds { geometry, patterns } = &self.bounds;
        let Some(lessons) = &mut self.lessons else {
            return Some(0);
        };
        let mut has_more = false;
        lessons.judge(&self.bounds, position, |boxes, penalty| {
            patterns.add_group(boxes, penalty, &mut self.gains);
            has_more = true;
        })?;
        if has_more && geometry.rules.corral_penalties {
            let gain = self.gains.best();
            geometry.duals.bound(&geometry.places, position, gain)
        } else {
            Some(0)
        }
    }

    /// A frozen box never moves again, so the others must go round it and cannot have its target.
    fn matched(&mut self, position: &Position) -> Option<u32> {
        let Geometry {
            board,
            side,
            wide,
            places,
            distances,
            rules,
            ..
        } = &*self.bounds.geometry;
        let targets = board.target(*side);
        let walls = if rules.frozen_walls {
            wide.frozen_targets(&position.boxes, targets)
        } else {
            0
        };
        if self.with_walls.len() > self.max_cached {
            self.with_walls.clear();
        }
        let distances = match walls {
            0 => distances,
            _ => self.with_walls.entry(walls).or_insert_with(|| {
                let frozen = targets
                    .iter()
                    .enumerate()
                    .filter(|(index, _)| walls >> index & 1 == 1);
                Distances::new(
                    board,
                    places,
                    *side,
                    &frozen.map(|(_, &cell)| cell).collect::<Vec<Cell>>(),
                )
            }),
        };
        let is_other_table = std::mem::replace(&mut self.walls, walls) != walls;
        self.matching
            .cost(board, places, distances, position, is_other_table)
    }
}
