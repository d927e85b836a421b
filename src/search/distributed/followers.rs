//! The coordinator's side of one level: it gives orders, and gathers what comes back.
//!
//! The followers hear of a level only when it first needs them, so an easy one costs them nothing.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Answer, Opening, Order, Reply, Standing};
use crate::board::Push;
use crate::config::Config;
use crate::heuristics::Portfolio;
use crate::level::Level;
use crate::search::{Space, Statistics};
use crate::store::{Result, Saver, Sections, Store, StoreError, encoding};
use crate::work::Link;
use crate::work::link::{Kind, Packet};

/// How often the coordinator looks up while it waits for answers.
pub(super) const LOOK_EVERY: Duration = Duration::from_millis(2);

/// How the ranks have shared a level's large layers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RankLoad {
    /// That each rank has stored.
    pub states: Vec<u64>,
    /// By all of them.
    pub bytes_sent: u64,
}

impl RankLoad {
    /// The count starts again when the number of ranks changes.
    pub fn add(&mut self, more: &Self) {
        if self.states.len() == more.states.len() {
            let both = self.states.iter_mut().zip(&more.states);
            both.for_each(|(states, more)| *states += more);
            self.bytes_sent += more.bytes_sent;
        } else if !more.states.is_empty() {
            self.clone_from(more);
        }
    }
}

pub struct Followers {
    pub link: Arc<Link>,
    pub(super) store: Arc<Store>,
    statistics: Arc<Statistics>,
    level: Level,
    settings: BTreeMap<String, String>,
    signature: u32,
    min_work: u64,
    is_open: AtomicBool,
    next_number: AtomicU64,
    /// Solutions that wait to be taken, each with its finder's name.
    found: Mutex<Vec<(String, Vec<Push>)>>,
}

/// Lets the followers end. No level may be open.
#[cfg(any(feature = "mpi", test))]
pub fn dismiss(link: &Link) {
    link.send_to_others(Kind::Message, encoding::to_bytes(&Order::Quit));
}

impl Followers {
    pub fn new(
        link: Arc<Link>,
        level: &Level,
        config: &Config,
        space: &Space,
        store: &Arc<Store>,
        statistics: &Arc<Statistics>,
    ) -> Arc<Self> {
        Arc::new(Self {
            link,
            store: Arc::clone(store),
            statistics: Arc::clone(statistics),
            level: level.clone(),
            settings: config.to_map(),
            signature: space.signature(),
            min_work: config.min_shared_layer,
            is_open: AtomicBool::new(false),
            next_number: AtomicU64::new(0),
            found: Mutex::default(),
        })
    }

    /// Whether a layer is worth the messages and files. `work` is in expansions of the plain search.
    pub fn would_share(&self, work: u64) -> bool {
        work >= self.min_work
    }

    /// Has them use the tables that `heuristics` has now.
    pub fn send_heuristics(&self, heuristics: &mut Portfolio) -> Result<()> {
        self.open()?;
        let (mut saver, mut sections) = (Saver::new(&self.store), Sections::default());
        heuristics.save(&mut saver, &mut sections)?;
        self.ask(&Order::LoadHeuristics(saver.files.listing(), sections))
    }

    /// From the first call on, they run finders whenever they have no other work.
    pub fn send_standing(&self, standing: Standing) -> Result<()> {
        self.open()?;
        self.tell(&Order::NoteStanding(standing));
        Ok(())
    }

    /// Those that have come since the last call, each with its finder's name.
    pub fn take_solutions(&self) -> Vec<(String, Vec<Push>)> {
        self.link.flags.has_improved.store(false, Relaxed);
        for packet in self.link.messages.try_iter() {
            let answer = self.read(packet);
            assert!(answer.is_none(), "no answer is due");
        }
        std::mem::take(&mut self.found.lock().expect("no reader panics"))
    }

    /// Comes before each commit: it is the followers' consent to it.
    pub fn sync(&self) -> Result<()> {
        if self.is_open.load(Relaxed) {
            self.ask(&Order::Sync)?;
        }
        Ok(())
    }

    /// Counts the new keys that each rank has stored.
    pub fn note_states(&self, states: Vec<u64>) {
        self.statistics.note_load(&RankLoad {
            states,
            bytes_sent: 0,
        });
    }

    pub(super) fn open(&self) -> Result<()> {
        if self.is_open.load(Relaxed) {
            return Ok(());
        }
        let folder = self.store.folder.path()?;
        let folder = std::path::absolute(&folder).map_err(StoreError::io("find", &folder))?;
        for rank in self.link.others() {
            let opening = Opening {
                rows: self.level.rows(),
                numbers: self.level.numbers().cloned(),
                settings: self.settings.clone(),
                signature: self.signature,
                folder: folder.clone().into(),
                first_number: self.store.folder.lease_numbers(),
            };
            self.tell_one(rank, &Order::OpenLevel(opening));
        }
        let opened = first_fault(&mut self.gather(|| {}));
        match opened {
            Ok(()) => self.is_open.store(true, Relaxed),
            Err(_) => self.close(),
        }
        opened
    }

    fn close(&self) {
        self.tell(&Order::CloseLevel);
        self.gather(|| {});
    }

    pub(super) fn new_number(&self) -> u64 {
        self.next_number.fetch_add(1, Relaxed)
    }

    pub(super) fn tell(&self, order: &Order) {
        (self.link).send_to_others(Kind::Message, encoding::to_bytes(order));
    }

    pub(super) fn tell_one(&self, rank: usize, order: &Order) {
        (self.link).send(rank, Kind::Message, encoding::to_bytes(order));
    }

    fn ask(&self, order: &Order) -> Result<()> {
        self.tell(order);
        first_fault(&mut self.gather(|| {}))
    }

    /// Every follower's answer, with its rank. `meanwhile` is called every few milliseconds.
    pub(super) fn gather(&self, mut meanwhile: impl FnMut()) -> Vec<(usize, Answer)> {
        let mut answers = Vec::new();
        while answers.len() + 1 < self.link.ranks {
            meanwhile();
            let packet = self.link.messages.recv_timeout(LOOK_EVERY).ok();
            answers.extend(packet.and_then(|packet| self.read(packet)));
        }
        answers.sort_by_key(|&(rank, _)| rank);
        let by_followers: u64 = answers.iter().map(|(_, answer)| answer.bytes_sent).sum();
        self.statistics.note_load(&RankLoad {
            states: vec![0; self.link.ranks],
            bytes_sent: by_followers + self.link.take_bytes_sent(),
        });
        answers
    }

    /// A solution is put by.
    fn read(&self, packet: Packet) -> Option<(usize, Answer)> {
        match encoding::from_bytes(&packet.bytes).expect("all ranks run one build") {
            Reply::Answer(answer) => Some((packet.rank, *answer)),
            Reply::Found(finder, pushes) => {
                let found = &mut self.found.lock().expect("no reader panics");
                found.push((finder, pushes.to_vec()));
                None
            }
        }
    }
}

impl Drop for Followers {
    fn drop(&mut self) {
        // After a panic an answer may never come, and the run is about to end.
        if *self.is_open.get_mut() && !std::thread::panicking() {
            self.close();
        }
    }
}

pub(super) fn first_fault(answers: &mut [(usize, Answer)]) -> Result<()> {
    let mut faults = answers.iter_mut();
    let fault = faults.find_map(|(rank, answer)| Some(answer.fault.take()?.on_rank(*rank)));
    fault.map_or(Ok(()), Err)
}
