//! The optimizer's turns.

use std::sync::Arc;

use super::Schedule;
use crate::board::Push;
use crate::finders::optimizer::{Aim, Means, Optimizer, Reach};
use crate::level::Solution;
use crate::search::Metric;
use crate::store::Result;
use crate::work::Limits;

/// Such a search takes about half a second, for which a checkpoint may have to wait.
const MAX_SEARCH_BYTES: usize = 32 << 20;

impl Schedule<'_> {
    /// Makes the optimizer, once there is a solution; it goes on where a checkpoint left it.
    pub(super) fn take_up(&mut self, best: &Solution) {
        if self.optimizer.is_some() {
            return;
        }
        // They have had its memory too.
        self.lanes.drop_searches();
        let (shared, board) = (&self.shared, &self.shared.space.board);
        let aim = match shared.config.counted() {
            Metric::Pushes => Aim::Pushes,
            Metric::Moves => Aim::MovesThenPushes,
        };
        let means = Means {
            bytes: shared.optimizer_bytes(),
            max_search_bytes: MAX_SEARCH_BYTES,
            threads: shared.store.plan.threads,
            folder: Arc::clone(&shared.store.folder),
            pool: Arc::clone(&shared.pool),
        };
        let mut optimizer = Optimizer::new(board, aim, board.pushes_of(best.directions()), means);
        if self.efforts.optimized.0 == optimizer.best().len() {
            optimizer.rung = self.efforts.optimized.1;
        }
        self.optimizer = Some(optimizer);
    }

    /// Gives up the optimizer's tables, and says whether it had any.
    pub fn free_disk(&mut self) -> bool {
        self.optimizer.as_mut().is_some_and(Optimizer::free_disk)
    }

    pub(super) fn can_shorten(&self) -> bool {
        self.optimizer
            .as_ref()
            .is_some_and(|optimizer| !optimizer.is_done(Reach::Widest))
    }

    /// Returns the work done, and a better solution.
    pub(super) fn shorten(&mut self, limits: &Limits) -> Result<(u64, Option<Vec<Push>>)> {
        let Some(optimizer) = &mut self.optimizer else {
            return Ok((0, None));
        };
        let before = optimizer.work;
        let better = optimizer.step(limits)?.then(|| optimizer.best().to_vec());
        self.efforts.optimized = (optimizer.best().len(), optimizer.rung);
        Ok((optimizer.work - before, better))
    }

    /// Of a finder's solutions, the one that is the best so far, if any. The others are seeds.
    pub(super) fn best_of(&mut self, mut found: Vec<Vec<Push>>) -> Option<Vec<Push>> {
        found.sort_by_key(Vec::len);
        let Some(optimizer) = &mut self.optimizer else {
            return found.into_iter().next();
        };
        let better = found.into_iter().map(|pushes| optimizer.offer(pushes));
        (better.filter(|&is_better| is_better).count() > 0).then(|| optimizer.best().to_vec())
    }
}
