//! What a heuristic must provide.

use dyn_clone::DynClone;

use crate::board::{Position, Side};
use crate::store::{Loader, Result, Saver, Sections};
use crate::work::{Limits, ThreadPool};

/// A lower bound on the moves that each side still needs, with the tables behind it.
///
/// It must be admissible: never above the true distance, and infinite only for a dead state. It
/// need not be consistent. One that has no tables to build needs only the first two methods.
pub trait Heuristic: Send {
    /// Names it in the evidence for a bound, and names its section of a checkpoint.
    fn name(&self) -> &'static str;

    /// For one thread, over the tables as they are now. `None` if it says nothing of `side`.
    fn evaluator(&self, side: Side, cache_bytes: usize) -> Option<Box<dyn Evaluator>>;

    /// What the next, stronger tables would take.
    fn next_build(&self) -> Option<BuildCost> {
        None
    }

    /// Works on those tables until `limits` is due, and says whether they are finished.
    fn build(&mut self, _pool: &ThreadPool, _threads: usize, _limits: &Limits) -> bool {
        true
    }

    fn save(&mut self, _saver: &mut Saver, _sections: &mut Sections) -> Result<()> {
        Ok(())
    }

    /// False if the tables must be built again.
    fn load(&mut self, _loader: &Loader, _sections: &Sections) -> Result<bool> {
        Ok(true)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct BuildCost {
    /// In expansions of the plain search.
    pub work: u64,
    pub bytes: u64,
}

/// Computes a heuristic on one thread. Its caches must change no value, so that threads and
/// resumes change no result.
pub trait Evaluator: DynClone + Send + Sync {
    /// `None` if the state is dead. Once a value passes `threshold`, no higher one is needed.
    fn evaluate(&mut self, position: &Position, threshold: u32) -> Option<u32>;

    /// Raises each of `values` to that of its position, unless it is dead or past `threshold`.
    fn raise_batch(&mut self, positions: &[Position], threshold: u32, values: &mut [Option<u32>]) {
        for (position, value) in positions.iter().zip(values) {
            if let Some(known) = value.filter(|&known| known <= threshold) {
                *value = self.evaluate(position, threshold).map(|own| own.max(known));
            }
        }
    }
}

dyn_clone::clone_trait_object!(Evaluator);
