//! Turns parents into sorted runs of children.
//!
//! Workers take stretches of the parents in order and look nothing up. A full buffer is sorted,
//! freed of repeats and stored as a run.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::workers::Buffers;
use super::{Expander, Expanders, Halt, Run, Sink, Workers};
use crate::store::sorted::sort_distinct;
use crate::store::{Codec, Key, KeyRange, Result, Store, Table, TableKind, TableWriter};
use crate::work::Limits;

/// Less work than this is not worth waking another thread.
const MIN_UNIT_NANOSECONDS: u64 = 30_000;
/// Bounds how long a pause or a stop waits.
const MAX_UNIT_NANOSECONDS: u64 = 20_000_000;

pub(super) struct Expansion<'a, K> {
    pub parents: &'a Table<K>,
    pub positions: Range<u64>,
    pub range: KeyRange<K>,
    pub limits: &'a Limits<'a>,
    /// Follows the position reached, for those who watch.
    pub reached: &'a AtomicU64,
}

/// What the workers share.
struct Shared<'a, K> {
    task: &'a Expansion<'a, K>,
    store: &'a Store,
    threads: u64,
    unit: Range<u64>,
    next: AtomicU64,
    /// The first position whose unit was given up.
    abandoned: AtomicU64,
    ending: AtomicBool,
    runs: Mutex<&'a mut Vec<Run<K>>>,
}

impl<K: Key> Expansion<'_, K> {
    /// Adds to `runs`, and returns the position before which every parent is done. It returns
    /// early for a pause, and when there are as many runs as one merge can take.
    pub fn run(
        &self,
        runs: &mut Vec<Run<K>>,
        expanders: &mut Expanders<K>,
        workers: &mut Workers<K>,
    ) -> Result<u64> {
        let count = self.positions.end - self.positions.start;
        let cost = expanders.first(1)[0].nanoseconds_each();
        let unit = (MIN_UNIT_NANOSECONDS / cost).max(1)..(MAX_UNIT_NANOSECONDS / cost).max(1);
        let threads = (count / (2 * unit.start)).clamp(1, workers.size() as u64);
        let store = workers.store.clone();
        let shared = Shared {
            task: self,
            store: &store,
            threads,
            unit,
            next: AtomicU64::new(self.positions.start),
            abandoned: AtomicU64::new(u64::MAX),
            ending: AtomicBool::new(false),
            runs: Mutex::new(runs),
        };
        workers.share(expanders.first(threads as usize), |worker, expander| {
            expander.begin(count);
            let outcome = shared.work(worker, expander.as_mut());
            shared.ending.fetch_or(outcome.is_err(), Relaxed);
            outcome
        })?;
        Ok(shared.next.into_inner().min(shared.abandoned.into_inner()))
    }
}

impl<K: Key> Shared<'_, K> {
    fn work(&self, worker: &mut Buffers<K>, expander: &mut dyn Expander<K>) -> Result<()> {
        let Expansion {
            parents,
            range,
            limits,
            ..
        } = *self.task;
        let capacity = self.store.plan.buffer_keys::<K>();
        worker.reserve(capacity.min(parents.len().saturating_mul(64) as usize));
        let Buffers {
            keys,
            reader,
            writer,
            ..
        } = worker;
        let mut spill = |keys: &mut Vec<K>| self.store_run(keys, writer, false);
        let mut sink = Sink {
            keys,
            range,
            capacity,
            spill: &mut spill,
            limits,
        };
        while let Some(unit) = self.take_unit() {
            match parents.scan_positions(unit.clone(), reader, |batch| {
                expander.expand(batch, &mut sink)
            }) {
                Ok(()) => self.task.reached.fetch_max(unit.end, Relaxed),
                Err(Halt::Stopped) => self.abandoned.fetch_min(unit.start, Relaxed),
                Err(Halt::Failed(error)) => return Err(*error),
            };
            if limits.is_due() {
                self.ending.store(true, Relaxed);
            }
        }
        let in_one_go = self.task.positions.start == 0 && !self.ending.load(Relaxed);
        self.store_run(keys, writer, in_one_go)
    }

    /// Units shrink towards the end, so that the workers finish together.
    fn take_unit(&self) -> Option<Range<u64>> {
        let end = self.task.positions.end;
        let after = |start: u64| {
            let size = ((end - start) / (2 * self.threads)).clamp(self.unit.start, self.unit.end);
            end.min(start + size)
        };
        let advance = |start| (start < end && !self.ending.load(Relaxed)).then(|| after(start));
        self.next
            .fetch_update(Relaxed, Relaxed, advance)
            .ok()
            .map(|start| start..after(start))
    }

    fn store_run(&self, keys: &mut Vec<K>, codec: &mut Codec<K>, may_hold: bool) -> Result<()> {
        if keys.is_empty() {
            return Ok(());
        }
        sort_distinct(keys);
        let memory = may_hold.then(|| self.store.held.reserve(size_of_val(keys.as_slice()) as u64));
        let run = match memory.flatten() {
            Some(memory) => Run::Held {
                keys: keys.clone(),
                _memory: memory,
            },
            None => Run::Stored(TableWriter::write(self.store, TableKind::Run, keys, codec)?),
        };
        let mut runs = self.runs.lock().expect("no worker panics");
        runs.push(run);
        if runs.len() >= self.store.plan.fan_in {
            self.ending.store(true, Relaxed);
        }
        Ok(())
    }
}
