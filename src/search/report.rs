//! What a search has done so far, for its caller and for other threads that watch it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::Pace;
use super::layers::Growth;
use crate::board::{PerSide, Side};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LayerReport {
    pub states: u64,
    pub bytes: u64,
    /// The time that it took to make.
    pub seconds: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SideReport {
    /// The finished layers, from depth 0.
    pub layers: Vec<LayerReport>,
    pub expanded: u64,
}

impl SideReport {
    pub fn depth(&self) -> u64 {
        self.layers.len().saturating_sub(1) as u64
    }

    /// States expanded in a second, over the last few layers.
    pub fn rate(&self) -> f64 {
        let recent = self.layers.windows(2).rev().take(3);
        let (states, seconds) = recent.fold((0, 0.0), |sum, pair| {
            (sum.0 + pair[0].states, sum.1 + pair[1].seconds)
        });
        if seconds > 0.0 {
            states as f64 / seconds
        } else {
            0.0
        }
    }

    pub fn states(&self) -> u64 {
        self.layers.iter().map(|layer| layer.states).sum()
    }

    pub fn bytes(&self) -> u64 {
        self.layers.iter().map(|layer| layer.bytes).sum()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub sides: PerSide<SideReport>,
    /// Proved: no solution is shorter.
    pub lower_bound: u64,
    pub growing: Option<Side>,
}

impl Report {
    /// Every finished layer was tested for a meeting with the other side's last.
    pub(super) fn update_bound(&mut self) {
        let PerSide { forward, backward } = &self.sides;
        let are_seeded = !forward.layers.is_empty() && !backward.layers.is_empty();
        self.lower_bound = if are_seeded {
            forward.depth() + backward.depth() + 1
        } else {
            0
        };
    }

    pub fn expanded(&self) -> u64 {
        self.sides.forward.expanded + self.sides.backward.expanded
    }

    pub fn states(&self) -> u64 {
        self.sides.forward.states() + self.sides.backward.states()
    }

    pub fn bytes(&self) -> u64 {
        self.sides.forward.bytes() + self.sides.backward.bytes()
    }
}

/// A [`Report`] that can be read while the search runs.
#[derive(Default)]
pub struct Gauge {
    report: Mutex<Report>,
    /// How many parents of the growing layer the workers have expanded, and how many of those
    /// the report counts already.
    reached: AtomicU64,
    counted: AtomicU64,
    /// When the lower bound rose, and to what.
    raises: Mutex<Vec<(Instant, u64)>>,
    hides_bound: bool,
}

impl Gauge {
    /// For a search whose depth is no bound on what its user counts.
    pub fn without_bound() -> Self {
        Self {
            hides_bound: true,
            ..Self::default()
        }
    }

    /// The rises of the lower bound since the last call.
    pub fn take_raises(&self) -> Vec<(Instant, u64)> {
        std::mem::take(&mut self.raises.lock().expect("no reader panics"))
    }

    pub(super) fn note_raise(&self, bound: u64) {
        if !self.hides_bound {
            self.raises
                .lock()
                .expect("no reader panics")
                .push((Instant::now(), bound));
        }
    }

    /// For a search without layers.
    pub(super) fn raise_bound(&self, bound: u64) {
        let mut report = self.lock();
        if bound > report.lower_bound {
            report.lower_bound = bound;
            self.note_raise(bound);
        }
    }

    /// For a search without layers.
    pub(super) fn note_expanded(&self, side: Side, expanded: u64) {
        self.lock().sides[side].expanded = expanded;
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Report> {
        self.report.lock().expect("no reader panics")
    }

    /// Counts for `side` what `work` expands of `growth`. `work` is given the most parents that the
    /// pace allows, and the counter for those who watch.
    pub(super) fn count<K, T>(
        &self,
        side: Side,
        growth: &mut Growth<K>,
        pace: &Pace,
        work: impl FnOnce(&mut Growth<K>, u64, &AtomicU64) -> T,
    ) -> T {
        let before = growth.expanded;
        let settle = |expanded: u64| {
            let mut report = self.lock();
            report.growing = Some(side);
            report.sides[side].expanded += expanded - before;
            self.counted.store(expanded, Relaxed);
            self.reached.store(expanded, Relaxed);
            report.expanded()
        };
        let most_parents = pace.most_expanded.saturating_sub(settle(before) - before);
        let outcome = work(growth, most_parents, &self.reached);
        settle(growth.expanded);
        outcome
    }

    /// The report, with the work in hand added.
    pub fn read(&self) -> Report {
        let guard = self.lock();
        let mut report = guard.clone();
        if self.hides_bound {
            report.lower_bound = 0;
        }
        if let Some(side) = report.growing {
            report.sides[side].expanded += self
                .reached
                .load(Relaxed)
                .saturating_sub(self.counted.load(Relaxed));
        }
        report
    }
}
