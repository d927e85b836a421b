//! From a meeting back to both ends. No parents are stored: a state's neighbours are made again
//! and looked up one layer back.

use std::path::Path;
use std::time::{Duration, Instant};

use super::Bidirectional;
use crate::board::{Push, Side};
use crate::search::layers::collect_children;
use crate::store::sorted::sort_distinct;
use crate::store::{Key, Result, StoreError};
use crate::work::Limits;

const GRACE: Duration = Duration::from_millis(400);

impl<K: Key> Bidirectional<K> {
    /// The pushes of a solution through `meeting`, a state of the layer that `grown` was making.
    /// `None` if it takes so long that a stop cannot wait for it.
    pub(super) fn path_through(
        &mut self,
        meeting: K,
        grown: Side,
        limits: &Limits,
    ) -> Result<Option<Vec<Push>>> {
        let started = Instant::now();
        let mut path = vec![meeting];
        for side in Side::BOTH {
            let depth = self.sides[side].layers().len() - usize::from(side != grown);
            for earlier in (0..depth).rev() {
                if started.elapsed() > GRACE && limits.must_stop() {
                    return Ok(None);
                }
                path.push(self.neighbour_in(side, earlier, path[path.len() - 1])?);
            }
            if side == Side::Forward {
                path.reverse();
            }
        }
        if !self.space.unfold(&mut path)? {
            return Err(broken_path());
        }
        // Walks are found again, no longer than those of a search by steps.
        Ok(Some(self.space.pushes_along(path.iter())))
    }

    /// The least state at `depth` of `side` that leads to `state`. The other side's moves undo
    /// this side's, and its pruning spares every state on a solution.
    fn neighbour_in(&mut self, side: Side, depth: usize, state: K) -> Result<K> {
        let layer = &self.sides[side].layers()[depth];
        let capacity = self.workers.store.plan.buffer_keys::<K>().min(256);
        let mut least: Option<K> = None;
        let mut look_up = |keys: &mut Vec<K>| {
            sort_distinct(keys);
            least = least
                .into_iter()
                .chain(layer.first_of(keys, self.workers.codec())?)
                .min();
            Ok(())
        };
        let limits = Limits::unlimited();
        let expander = &mut *self.expanders[side.opposite()].first(1)[0];
        let last = collect_children(expander, &[state], capacity, &mut look_up, &limits)?;
        look_up(&mut last.unwrap_or_default())?;
        least.ok_or_else(broken_path)
    }
}

pub fn broken_path() -> StoreError {
    StoreError::damaged(
        Path::new("the search's layers"),
        "a state has no parent in the layer before",
    )
}
