//! Both sides' bounds, and when to spend work on larger patterns for them.

use std::sync::Arc;

use super::{Schedule, Shared};
use crate::board::{PerSide, Side};
use crate::prune::{Bounds, Builder, Estimator, Patterns};
use crate::search::{Judge, Pace};
use crate::store::Table;

/// The work of building both sides' patterns, for each group of boxes.
const WORK_PER_GROUP: u64 = 5;
const MOST_PATTERNS: u64 = 400_000;
const MOST_CACHE_BYTES: u64 = 16 << 20;
const STEPS_BETWEEN_LOOKS: usize = 2_000;

pub struct Tables {
    pub judges: PerSide<Arc<Judge>>,
    pub building: Option<PerSide<Builder>>,
    /// The patterns as the last checkpoint has them.
    pub stored: Option<Table<u128>>,
}

impl Shared<'_> {
    /// What the memory plan left out. Half is for a beam or for building patterns, a quarter for
    /// the patterns, and a quarter for distances around frozen boxes.
    pub(super) fn spare_bytes(&self) -> u64 {
        self.store.plan.total_bytes / 3
    }

    /// For each side.
    pub(super) fn most_patterns(&self) -> usize {
        (self.spare_bytes() / 8 / Patterns::BYTES_EACH).min(MOST_PATTERNS) as usize
    }

    pub(super) fn judge(&self, bounds: Bounds) -> Arc<Judge> {
        let cache_bytes =
            (self.spare_bytes() / 8 / self.store.plan.threads as u64).min(MOST_CACHE_BYTES);
        Judge::new(&self.space, bounds, cache_bytes as usize)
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

    /// `None` if the start is dead.
    pub fn estimate_of_start(&self, shared: &Shared) -> Option<u64> {
        Estimator::new(&self.judges.forward.bounds, 0)
            .estimate(&shared.space.board.start, u32::MAX)
            .map(u64::from)
    }
}

impl Schedule<'_> {
    /// Works on the next patterns if they are due, and says whether it did.
    pub(super) fn build_patterns(&mut self, pace: &Pace) -> bool {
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
            let fits = (forward + backward) * Builder::BYTES_PER_GROUP <= shared.spare_bytes() / 2;
            let is_due = (state.table_work + work) * 100
                <= (state.work() + work) * shared.config.table_share;
            if !fits || !is_due || state.work() < state.build_after {
                return false;
            }
            self.finder.drop_beam();
        }

        let start = |side| Builder::new(&tables.judges[side].bounds, size, shared.most_patterns());
        let mut builders = tables
            .building
            .take()
            .unwrap_or_else(|| PerSide::from_fn(start));
        if !work_on(&mut builders, shared.store.plan.threads, pace) {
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
fn work_on(builders: &mut PerSide<Builder>, threads: usize, pace: &Pace) -> bool {
    let work = |builder: &mut Builder| {
        while builder.work(STEPS_BETWEEN_LOOKS) && !pace.is_due() {}
    };
    let PerSide { forward, backward } = builders;
    std::thread::scope(|scope| {
        if threads > 1 {
            drop(std::thread::Builder::new().spawn_scoped(scope, || work(backward)));
        }
        work(forward);
    });
    // Without a second thread, its share is done here.
    work(backward);
    !forward.work(1) && !backward.work(1)
}
