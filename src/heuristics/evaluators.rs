//! The maximum of several heuristics, for one thread or for many.

use std::sync::Arc;

use crossbeam::queue::SegQueue;

use super::{Evaluator, Geometry, Heuristic};
use crate::board::{Packing, Position, Side};
use crate::store::Key;
use crate::work::Limits;

/// A stop is looked for between batches, and a state with new corrals can take a millisecond.
const BATCH: usize = 128;

/// The maximum of admissible heuristics is admissible.
#[derive(Clone)]
pub struct Maximum(Vec<Box<dyn Evaluator>>);

impl Maximum {
    pub fn new(heuristics: &[Box<dyn Heuristic>], side: Side, cache_bytes: usize) -> Self {
        let each = cache_bytes / heuristics.len().max(1);
        let evaluators = heuristics.iter().map(|part| part.evaluator(side, each));
        Self(evaluators.flatten().collect())
    }
}

impl Evaluator for Maximum {
    fn evaluate(&mut self, position: &Position, threshold: u32) -> Option<u32> {
        let mut value = [Some(0)];
        self.raise_batch(std::slice::from_ref(position), threshold, &mut value);
        value[0]
    }

    fn raise_batch(&mut self, positions: &[Position], threshold: u32, values: &mut [Option<u32>]) {
        for part in &mut self.0 {
            part.raise_batch(positions, threshold, values);
        }
    }
}

/// One side's evaluators. Each is lent to one thread at a time, and keeps its caches in between.
pub struct EvaluatorPool {
    pub geometry: Arc<Geometry>,
    unused: Maximum,
    idle: SegQueue<Maximum>,
}

impl EvaluatorPool {
    pub fn new(geometry: &Arc<Geometry>, unused: Maximum) -> Arc<Self> {
        Arc::new(Self {
            geometry: Arc::clone(geometry),
            unused,
            idle: SegQueue::new(),
        })
    }

    pub fn lend<T>(&self, work: impl FnOnce(&mut Maximum) -> T) -> T {
        let mut evaluator = self.idle.pop().unwrap_or_else(|| self.unused.clone());
        let outcome = work(&mut evaluator);
        self.idle.push(evaluator);
        outcome
    }

    /// Gives `visit` each key with its position and its value. False if a stop came first.
    pub fn evaluate_keys<K: Key>(
        &self,
        packing: &Packing,
        keys: &[K],
        threshold: u32,
        limits: &Limits,
        mut visit: impl FnMut(&K, &Position, Option<u32>),
    ) -> bool {
        let mut positions = vec![self.geometry.board.start.clone(); keys.len().min(BATCH)];
        self.lend(|evaluator| {
            keys.chunks(BATCH).all(|keys| {
                let positions = &mut positions[..keys.len()];
                for (key, position) in keys.iter().zip(&mut *positions) {
                    packing.unpack_into(key, position);
                }
                let mut values = [Some(0); BATCH];
                evaluator.raise_batch(positions, threshold, &mut values);
                for ((key, position), value) in keys.iter().zip(&*positions).zip(values) {
                    visit(key, position, value);
                }
                keys.len() < BATCH || !limits.must_stop()
            })
        })
    }
}
