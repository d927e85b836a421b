//! One rank's part in a step of expansion: it sends runs to their owners, and stores those it gets.
//!
//! A worker compresses and sends a run between two buffers of children, and a thread of its own
//! takes in what arrives. So the transfers overlap with the work.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crossbeam::queue::SegQueue;
use serde::{Deserialize, Serialize};

use crate::search::layers::expand::{Destination, expand};
use crate::search::layers::runs::{Run, Runs};
use crate::search::layers::{Expanders, Recipe, Workers};
use crate::store::{
    Codec, Key, KeyRange, Parcel, Result, Store, Table, TableKind, TableWriter, encoding,
};
use crate::work::Link;
use crate::work::link::{Kind, PARCEL_BYTES};

#[derive(Serialize, Deserialize)]
enum Delivery {
    /// Of the sender's run with this number.
    Blocks {
        run: u64,
        parcel: Parcel,
        is_last: bool,
    },
    /// The sender has nothing more in this step.
    End,
}

pub struct Exchange<'a, K> {
    link: &'a Link,
    /// Each rank's keys.
    owned: &'a [KeyRange<K>],
    store: &'a Store,
    /// Ends this rank's expansion, and so, soon after, the step.
    pause: &'a AtomicBool,
    /// Half of the room that this rank has for the step.
    spare_bytes: u64,
    next_run: AtomicU64,
    arrived: SegQueue<Table<K>>,
}

impl<'a, K: Key> Exchange<'a, K> {
    pub fn new(
        link: &'a Link,
        owned: &'a [KeyRange<K>],
        store: &'a Store,
        pause: &'a AtomicBool,
    ) -> Self {
        Self {
            link,
            owned,
            store,
            pause,
            spare_bytes: store.folder.disk.free() / 2,
            next_run: AtomicU64::new(0),
            arrived: SegQueue::new(),
        }
    }

    /// Does `work` while runs arrive, and then waits for the last of them. Every rank must call this
    /// in each step of expansion, whatever has gone wrong, or the others would wait for ever.
    ///
    /// It raises `is_rank_idle` once any rank has ended.
    pub fn during<T>(
        &self,
        runs: &mut Runs<K>,
        is_rank_idle: &AtomicBool,
        work: impl FnOnce(&mut Runs<K>) -> Result<T>,
    ) -> Result<T> {
        let (worked, received) = std::thread::scope(|scope| {
            let receiving = scope.spawn(|| self.receive(is_rank_idle));
            let worked = work(runs);
            is_rank_idle.store(true, Relaxed);
            (self.link).send_to_others(Kind::Parcel, encoding::to_bytes(&Delivery::End));
            (worked, receiving.join().expect("no reader panics"))
        });
        self.take_arrivals(runs);
        received.and(worked)
    }

    /// Expands `stretches` up to a pause, and returns what it has done of them.
    pub fn expand(
        &self,
        recipe: &Recipe<K>,
        stretches: &[Range<u64>],
        runs: &mut Runs<K>,
        expanders: &mut Expanders<K>,
        workers: &mut Workers<K>,
    ) -> Result<Vec<Range<u64>>> {
        let whole = KeyRange {
            from: self.owned[0].from,
            to: self.owned[self.owned.len() - 1].to,
        };
        let mut done = Vec::new();
        for stretch in stretches {
            let (mut next, mut is_due) = (stretch.start, false);
            while next < stretch.end && !is_due {
                self.take_arrivals(runs);
                if runs.needs_compaction(&self.store.plan) {
                    runs.compact(self.owned[self.link.rank], recipe.limits, workers)?;
                } else {
                    let to = Destination::Owners(self);
                    let rest = next..stretch.end;
                    next = expand(recipe, rest, whole, to, &mut runs.list, expanders, workers)?;
                }
                is_due = recipe.limits.is_due();
            }
            done.push(stretch.start..next);
            if is_due {
                break;
            }
        }
        Ok(done)
    }

    /// Sends the others their parts of a run, and returns this rank's own.
    pub fn send<'k>(&self, keys: &'k [K], codec: &mut Codec<K>) -> Result<&'k [K]> {
        self.pause.fetch_or(self.is_short_of_room(), Relaxed);
        let run = self.next_run.fetch_add(1, Relaxed);
        let block_keys = self.store.plan.run_block_keys::<K>();
        for rank in self.link.others() {
            let mut blocks = self.owned[rank].trim(keys).chunks(block_keys);
            while blocks.len() > 0 {
                let mut parcel = Parcel::default();
                while parcel.size() < PARCEL_BYTES
                    && let Some(block) = blocks.next()
                {
                    parcel.add_block(block, codec)?;
                }
                let is_last = blocks.len() == 0;
                let delivery = Delivery::Blocks {
                    run,
                    parcel,
                    is_last,
                };
                (self.link).send(rank, Kind::Parcel, encoding::to_bytes(&delivery));
            }
        }
        Ok(self.owned[self.link.rank].trim(keys))
    }

    /// Other ranks may have room to spare, and the next step divides that anew.
    fn is_short_of_room(&self) -> bool {
        self.store.folder.disk.free() < self.spare_bytes
    }

    fn take_arrivals(&self, runs: &mut Runs<K>) {
        let arrivals = std::iter::from_fn(|| self.arrived.pop());
        runs.list.extend(arrivals.map(Run::Stored));
    }

    /// After an error it reads on, and drops what comes.
    fn receive(&self, is_rank_idle: &AtomicBool) -> Result<()> {
        let mut unfinished = HashMap::new();
        let mut store = |sender_and_run, parcel: &Parcel, is_last| {
            let new = || TableWriter::new(self.store, TableKind::Run);
            let writer = unfinished.remove(&sender_and_run).unwrap_or_else(new);
            writer.add_parcel(parcel)?;
            if is_last {
                self.arrived.push(writer.finish_below(None)?);
            } else {
                unfinished.insert(sender_and_run, writer);
            }
            Ok(())
        };
        let (mut senders, mut stored) = (self.link.ranks - 1, Ok(()));
        while senders > 0 {
            let packet = self.link.parcels.recv();
            let packet = packet.expect("the carrier outlasts the link");
            match encoding::from_bytes(&packet.bytes).expect("all ranks run one build") {
                Delivery::End => {
                    senders -= 1;
                    is_rank_idle.store(true, Relaxed);
                }
                Delivery::Blocks {
                    run,
                    parcel,
                    is_last,
                } => {
                    stored = stored.and_then(|()| store((packet.rank, run), &parcel, is_last));
                    (self.pause).fetch_or(stored.is_err() || self.is_short_of_room(), Relaxed);
                }
            }
        }
        stored
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{ScratchStore, roomy_plan};

    #[test]
    fn a_rank_that_has_used_half_its_room_pauses() {
        let scratch = ScratchStore::new(roomy_plan(1), 1000);
        let (store, pause) = (&scratch.store, AtomicBool::new(false));
        let (link, ..) = Link::new(0, 1);
        let exchange = Exchange::<u64>::new(&link, &[KeyRange::ALL], store, &pause);
        for (used, pauses) in [(500, false), (501, true)] {
            let _room = store.folder.disk.charge(used);
            exchange.send(&[1, 2], &mut Codec::default()).unwrap();
            assert_eq!(pause.load(Relaxed), pauses);
        }
    }
}
