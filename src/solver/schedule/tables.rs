//! Both sides' bounds, and when to spend work on larger patterns for them.

use std::sync::Arc;

use super::{Fees, Schedule, Shared};
use crate::board::{PerSide, Side};
use crate::finders::optimizer::Optimizer;
use crate::heuristics::{Bounds, Builder, Estimator};
use crate::search::Judge;
use crate::store::Table;
use crate::work::Limits;

/// The work of building both sides' patterns, for each group of boxes.
const WORK_PER_GROUP: u64 = 5;
const STEPS_BETWEEN_LOOKS: usize = 2_000;

pub struct Tables {
    pub judges: PerSide<Arc<Judge>>,
    pub building: Option<PerSide<Builder>>,
    /// The patterns as the last checkpoint has them.
    pub stored: Option<Table<u128>>,
}

impl Shared<'_> {
    pub(super) fn judge(&self, bounds: Bounds) -> Arc<Judge> {
        Judge::new(&self.space, bounds, self.cache_bytes())
    }
}

impl Tables {
    pub fn new(shared: &Shared) -> Option<Self> {
        let [forward, backward] = Side::BOTH.map(|side| {
            let geometry = shared.space.geometry(side, shared.config.bound_rules())?;
            Some(shared.judge(Bounds {
                geometry,
                patterns: Arc::default(),
            }))
        });
        Some(Self {
            judges: PerSide {
                forward: forward?,
                backward: backward?,
            },
            building: None,
            stored: None,
        })
    }

    pub fn fees(&self) -> Fees {
        PerSide::from_fn(|side| self.judges[side].bounds.geometry.duals.values.clone())
    }

    /// `None` if the start is dead.
    pub fn estimate_of_start(&self, shared: &Shared) -> Option<u64> {
        Estimator::new(&self.judges.forward.bounds, 0)
            .estimate(&shared.space.board.start, u32::MAX)
            .map(u64::from)
    }
}

impl Schedule<'_> {
    /// Works on the next patterns if they are due, and says whether it did.
    pub(super) fn build_patterns(&mut self, limits: &Limits) -> bool {
        let (shared, state) = (&self.shared, &mut self.state);
        let Some(tables) = &mut self.tables else {
            return false;
        };
        let size = state.pattern_boxes.max(1) + 1;
        let groups = Side::BOTH.map(|side| Builder::groups(&tables.judges[side].bounds, size));
        let ([Some(forward), Some(backward)], true) = (groups, size <= shared.config.pattern_boxes)
        else {
            return false;
        };
        let work = forward.max(backward) * WORK_PER_GROUP;
        if tables.building.is_none() {
            let fits = (forward + backward) * Builder::BYTES_PER_GROUP <= shared.building_bytes();
            let is_due = (state.table_work + work) * 100
                <= (state.work() + work) * shared.config.table_share;
            // A stalled prover has nothing else to wait for.
            if !fits || !(is_due || self.stall.is_some()) || state.work() < state.build_after {
                return false;
            }
            // A build that is small beside its room fits in what the searches leave unused.
            if (forward + backward) * Builder::BYTES_PER_GROUP > shared.building_bytes() / 16 {
                self.beams.drop_beam();
                self.lanes.drop_searches();
                self.optimizer.iter_mut().for_each(Optimizer::free_memory);
            }
        }

        let start = |side| Builder::new(&tables.judges[side].bounds, size, shared.max_patterns());
        let mut builders = tables
            .building
            .take()
            .unwrap_or_else(|| PerSide::from_fn(start));
        if !work_on(&mut builders, shared, limits) {
            tables.building = Some(builders);
            return true;
        }
        let PerSide { forward, backward } = builders;
        tables.judges = PerSide {
            forward: shared.judge(forward.finish()),
            backward: shared.judge(backward.finish()),
        };
        tables.stored = None;
        state.pattern_boxes = size;
        state.table_work += work;
        true
    }
}

/// Whether both are done.
fn work_on(builders: &mut PerSide<Builder>, shared: &Shared, limits: &Limits) -> bool {
    let mut both = [&mut builders.forward, &mut builders.backward];
    shared
        .pool
        .for_each(&mut both, shared.store.plan.threads, |builder| {
            while builder.work(STEPS_BETWEEN_LOOKS) && !limits.is_due() {}
        });
    both.into_iter().all(|builder| !builder.work(1))
}
