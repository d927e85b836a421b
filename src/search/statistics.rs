//! How other threads watch a search, and how its parts share one bound and one count of work.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use super::layers::Growth;
use super::{LowerBound, OpenRound, Report, RoundRecord};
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
    hides_bound: bool,
    notes: Mutex<Notes>,
}

/// What is known apart from the layers in hand.
#[derive(Default)]
struct Notes {
    proved: LowerBound,
    parity: Option<u64>,
    /// Taken on trust. It is in no report, so that it cannot pass for a proof of ours.
    assumed_bound: u64,
    upper_bound: Option<u64>,
    /// When the lower bound rose, and to what.
    raises: Vec<(Instant, u64)>,
    rounds: Vec<RoundRecord>,
    open_round: Option<OpenRound>,
}

impl Statistics {
    /// For a search whose depth is no bound on what its user counts.
    pub fn without_bound() -> Self {
        Self {
            hides_bound: true,
            ..Self::default()
        }
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().expect("no reader panics")
    }

    /// The rises of the lower bound since the last call.
    pub fn take_raises(&self) -> Vec<(Instant, u64)> {
        std::mem::take(&mut self.notes().raises)
    }

    pub(super) fn note_raise(&self) {
        if !self.hides_bound {
            let raise = (Instant::now(), self.proved().value());
            self.notes().raises.push(raise);
        }
    }

    pub fn raise(&self, bound: LowerBound) {
        let mut notes = self.notes();
        if bound.value() > notes.proved.value() {
            notes.proved = bound;
            drop(notes);
            self.note_raise();
        }
    }

    /// Every solution's length leaves this remainder when halved.
    pub fn know_parity(&self, parity: u64) {
        self.notes().parity = Some(parity);
    }

    pub fn proved(&self) -> LowerBound {
        self.proved_with(&self.lock())
    }

    fn proved_with(&self, report: &Report) -> LowerBound {
        let notes = self.notes();
        let bound = notes.proved.clone().max(LowerBound::of_layers(report));
        match notes.parity {
            _ if self.hides_bound => LowerBound::default(),
            Some(parity) => bound.with_parity(parity),
            None => bound,
        }
    }

    /// No solution is shorter, by this search's proof or by assumption.
    pub fn lower_bound(&self) -> u64 {
        self.proved().value().max(self.assumed_bound())
    }

    pub fn assume_bound(&self, bound: u64) {
        self.notes().assumed_bound = bound;
    }

    pub fn assumed_bound(&self) -> u64 {
        self.notes().assumed_bound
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
        self.notes().rounds.push(round);
    }

    /// The rounds that have ended since the last call.
    pub fn take_rounds(&self) -> Vec<RoundRecord> {
        std::mem::take(&mut self.notes().rounds)
    }

    pub fn note_open_round(&self, round: OpenRound) {
        self.notes().open_round = Some(round);
    }

    pub fn open_round(&self) -> Option<OpenRound> {
        self.notes().open_round
    }

    pub fn note_upper_bound(&self, length: u64) {
        self.notes().upper_bound = Some(length);
    }

    /// The length of the incumbent.
    pub fn upper_bound(&self) -> Option<u64> {
        self.notes().upper_bound
    }

    /// For a search without layers.
    pub(super) fn note_expanded(&self, side: Side, expanded: u64) {
        self.lock().sides[side].expanded = expanded;
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Report> {
        self.report.lock().expect("no reader panics")
    }

    /// Counts for `side` what `work` expands of `growth`. `work` is given the most parents that the
    /// limits allow, and the counter for those who watch.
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
        report.lower_bound = self.proved_with(&guard).value();
        if let Some(side) = report.growing {
            report.sides[side].expanded += self
                .reached
                .load(Relaxed)
                .saturating_sub(self.counted.load(Relaxed));
        }
        report
    }
}
