//! How other threads watch a search, and how its parts share one bound and one count of work.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::Instant;

use super::layers::Growth;
use super::{OpenRound, Report, RoundRecord};
use crate::board::Side;
use crate::work::Limits;

/// A [`Report`] that can be read while the search runs.
#[derive(Default)]
pub struct Statistics {
    report: Mutex<Report>,
    /// How many parents of the growing layer the workers have expanded, and how many of those
    /// the report counts already.
    reached: AtomicU64,
    counted: AtomicU64,
    /// When the lower bound rose, and to what.
    raises: Mutex<Vec<(Instant, u64)>>,
    hides_bound: bool,
    /// What is proved apart from the layers in hand.
    known_bound: AtomicU64,
    /// What is taken on trust. It is in no report, so that it cannot pass for a proof of ours.
    assumed_bound: AtomicU64,
    parity: OnceLock<u64>,
    rounds: Mutex<Vec<RoundRecord>>,
    open_round: Mutex<Option<OpenRound>>,
    /// The length of the best solution.
    best: Mutex<Option<u64>>,
}

impl Statistics {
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
                .push((Instant::now(), self.strengthened(bound)));
        }
    }

    pub fn know_bound(&self, bound: u64) {
        if self.known_bound.fetch_max(bound, Relaxed) < bound {
            self.note_raise(bound);
        }
    }

    /// Every solution's length leaves this remainder when halved.
    pub fn know_parity(&self, parity: u64) {
        self.parity.get_or_init(|| parity);
    }

    fn strengthened(&self, bound: u64) -> u64 {
        let bound = bound.max(self.known_bound.load(Relaxed));
        if self.hides_bound {
            0
        } else {
            bound + self.parity.get().map_or(0, |parity| (bound ^ parity) & 1)
        }
    }

    /// No solution is shorter, by this search's proof or by assumption.
    pub fn bound(&self) -> u64 {
        self.proved_bound().max(self.assumed_bound())
    }

    pub fn proved_bound(&self) -> u64 {
        self.strengthened(self.lock().lower_bound)
    }

    pub fn assume_bound(&self, bound: u64) {
        self.assumed_bound.store(bound, Relaxed);
    }

    pub fn assumed_bound(&self) -> u64 {
        self.assumed_bound.load(Relaxed)
    }

    /// What the layers in hand prove by themselves.
    pub fn bound_of_layers(&self) -> u64 {
        self.lock().lower_bound
    }

    /// Without the work in hand.
    pub fn expanded(&self) -> u64 {
        self.lock().expanded()
    }

    pub fn add_expanded(&self, side: Side, count: u64) {
        self.lock().sides[side].expanded += count;
    }

    pub fn note_round(&self, round: RoundRecord) {
        self.rounds.lock().expect("no reader panics").push(round);
    }

    pub fn note_open_round(&self, round: OpenRound) {
        *self.open_round.lock().expect("no reader panics") = Some(round);
    }

    pub fn open_round(&self) -> Option<OpenRound> {
        *self.open_round.lock().expect("no reader panics")
    }

    pub fn note_best(&self, length: u64) {
        *self.best.lock().expect("no reader panics") = Some(length);
    }

    pub fn best(&self) -> Option<u64> {
        *self.best.lock().expect("no reader panics")
    }

    /// The rounds that have ended since the last call.
    pub fn take_rounds(&self) -> Vec<RoundRecord> {
        std::mem::take(&mut self.rounds.lock().expect("no reader panics"))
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
        limits: &Limits,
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
        let max_parents = limits.max_expanded.saturating_sub(settle(before) - before);
        let outcome = work(growth, max_parents, &self.reached);
        settle(growth.expanded);
        outcome
    }

    /// The report, with the work in hand added.
    pub fn read(&self) -> Report {
        let guard = self.lock();
        let mut report = guard.clone();
        report.lower_bound = self.strengthened(report.lower_bound);
        if let Some(side) = report.growing {
            report.sides[side].expanded += self
                .reached
                .load(Relaxed)
                .saturating_sub(self.counted.load(Relaxed));
        }
        report
    }
}
