//! The cells of a search: a queue for each combination of features, served in turn.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::board::Push;

/// What one move of a search among cells came to.
pub enum Grown {
    Further,
    Found(Vec<Push>),
    Exhausted,
}

/// In both `F` and `T`, less is better.
pub struct Cells<F, T> {
    queues: BTreeMap<F, BinaryHeap<Reverse<T>>>,
    last_served: Option<F>,
    pub len: usize,
}

impl<F, T> Default for Cells<F, T> {
    fn default() -> Self {
        Self {
            queues: BTreeMap::new(),
            last_served: None,
            len: 0,
        }
    }
}

impl<F: Ord + Copy, T: Ord> Cells<F, T> {
    pub fn add(&mut self, features: F, item: T) {
        self.len += 1;
        self.queues.entry(features).or_default().push(Reverse(item));
    }

    /// The best of the next cell. The turn goes from worse cells to better, so that progress is
    /// followed up at once.
    pub fn take(&mut self) -> Option<(F, T)> {
        let better = self
            .last_served
            .and_then(|last| self.queues.range(..last).next_back());
        let features = *better.or(self.queues.last_key_value())?.0;
        self.last_served = Some(features);
        self.take_from(features)
    }

    pub fn take_from(&mut self, features: F) -> Option<(F, T)> {
        let queue = self.queues.get_mut(&features)?;
        let Reverse(item) = queue.pop()?;
        if queue.is_empty() {
            self.queues.remove(&features);
        }
        self.len -= 1;
        Some((features, item))
    }

    /// From the best cell, or with half the chance from each next one. `luck` is random bits.
    pub fn take_near_best(&mut self, luck: u64) -> Option<(F, T)> {
        let better = luck.trailing_zeros() as usize;
        self.take_from(*self.queues.keys().take(better + 1).next_back()?)
    }
}
