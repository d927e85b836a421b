//! A layered search that the followers take part in, and the steps that all ranks take together.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError};

use super::followers::{LOOK_EVERY, first_fault};
use super::{Action, Answer, Followers, Order, SearchKind, Step};
use crate::store::{Files, Reservation, Result, SavedFiles};
use crate::work::Limits;
use crate::work::link::Kind;

/// When a rank has had no parents for this long, the step ends, and the rest are dealt again.
const MAX_IDLE: Duration = Duration::from_millis(50);

/// A search's tie to the followers, from the first layer that they take part in.
#[derive(Default)]
pub struct Tie(Option<Arc<SharedSearch>>);

/// The followers forget its tables when it is dropped.
pub struct SharedSearch {
    pub followers: Arc<Followers>,
    number: u64,
}

/// The runs that the followers hold for one partition of a layer. Dropping it gives them up.
pub struct RemoteRuns {
    pub search: Arc<SharedSearch>,
    partition: u64,
    /// Those of their files that the coordinator has to keep for them.
    pub files: Files,
    /// What their other files take of the disk budget.
    pub room: Reservation,
}

impl Tie {
    /// The first call has the followers start a search of that `kind`.
    pub fn search(
        &mut self,
        followers: &Arc<Followers>,
        kind: impl FnOnce() -> SearchKind,
    ) -> Result<Arc<SharedSearch>> {
        let search = match self.0.take() {
            Some(search) => search,
            None => Arc::new(SharedSearch::start(Arc::clone(followers), kind())?),
        };
        Ok(Arc::clone(self.0.insert(search)))
    }

    pub fn cut(&mut self) {
        self.0 = None;
    }

    /// How many ranks the search has.
    pub fn ranks(&self) -> u64 {
        self.0.as_ref().map_or(1, |search| search.ranks() as u64)
    }
}

impl SharedSearch {
    fn start(followers: Arc<Followers>, kind: SearchKind) -> Result<Self> {
        followers.open()?;
        let number = followers.new_number();
        followers.tell(&Order::StartSearch(number, kind));
        Ok(Self { followers, number })
    }

    pub fn ranks(&self) -> usize {
        self.followers.link.ranks
    }

    pub fn new_partition(self: &Arc<Self>, files: Files) -> RemoteRuns {
        RemoteRuns {
            search: Arc::clone(self),
            partition: self.followers.new_number(),
            files,
            room: self.followers.store.folder.disk.empty(),
        }
    }
}

impl Drop for SharedSearch {
    fn drop(&mut self) {
        self.followers.tell(&Order::EndSearch(self.number));
    }
}

impl RemoteRuns {
    /// A [step](Self::step) that has no part for the coordinator.
    pub fn ask(
        &mut self,
        action: impl Fn(usize) -> Action,
        files: &SavedFiles,
        handed_over: &mut Files,
    ) -> Result<Vec<(usize, Answer)>> {
        let limits = &Limits::unlimited();
        let stepped = self.step(action, files, handed_over, limits, |_, _| Ok(()));
        stepped.map(|((), answers)| answers)
    }

    /// Has each follower do its `action` on tables in `files`, and does `own_work` meanwhile. That
    /// gets the limits to keep, and a flag to raise when some rank has run out of parents.
    ///
    /// The files that the followers hand over are added to `handed_over`, even after an error.
    pub fn step<T>(
        &mut self,
        action: impl Fn(usize) -> Action,
        files: &SavedFiles,
        handed_over: &mut Files,
        limits: &Limits,
        own_work: impl FnOnce(&Limits, &AtomicBool) -> Result<T>,
    ) -> Result<(T, Vec<(usize, Answer)>)> {
        let followers = &*self.search.followers;
        let (link, folder) = (&followers.link, &followers.store.folder);
        let disk_bytes = folder.disk.free() / link.ranks as u64;
        let lent = folder.disk.charge(disk_bytes * (link.ranks as u64 - 1));
        for rank in link.others() {
            let step = Step {
                search: self.search.number,
                partition: self.partition,
                disk_bytes,
                files: files.clone(),
                action: action(rank),
            };
            followers.tell_one(rank, &Order::Step(step));
        }
        let (pause, is_rank_idle) = (AtomicBool::new(false), AtomicBool::new(false));
        let own_limits = Limits {
            pause: &pause,
            ..*limits
        };
        let (own, mut answers) = std::thread::scope(|scope| {
            let (working, ended) = crossbeam::channel::bounded(0);
            let flags = [&pause, &is_rank_idle];
            let gathering = scope.spawn(move || followers.supervise(limits, flags, &ended));
            let own = own_work(&own_limits, &is_rank_idle);
            drop(working);
            (own, gathering.join().expect("no reader panics"))
        });
        drop(lent);
        let sum = |part: fn(&Answer) -> u64| answers.iter().map(|(_, it)| part(it)).sum();
        self.room = folder.disk.charge(sum(|answer| answer.held_bytes));
        let mut adopted = Ok(());
        for (_, answer) in &answers {
            adopted = adopted.and(handed_over.adopt(&followers.store, &answer.files));
        }
        folder.note_others(sum(|answer| answer.bytes_written), self.room.bytes());
        let own = adopted.and(own)?;
        first_fault(&mut answers).map(|()| (own, answers))
    }
}

impl Drop for RemoteRuns {
    fn drop(&mut self) {
        self.search.followers.tell(&Order::DropRuns {
            search: self.search.number,
            partition: self.partition,
        });
    }
}

impl Followers {
    /// Gathers the answers to a step, and passes on a pause or a stop. `pause` is for the coordinator's
    /// own work, which has `ended` when that channel is closed.
    fn supervise(
        &self,
        limits: &Limits,
        [pause, is_rank_idle]: [&AtomicBool; 2],
        ended: &Receiver<()>,
    ) -> Vec<(usize, Answer)> {
        let (mut idle_since, mut has_paused, mut has_stopped) = (None, false, false);
        let answers = self.gather(|| {
            if is_rank_idle.load(Relaxed) {
                idle_since.get_or_insert_with(Instant::now);
            }
            let is_uneven = idle_since.is_some_and(|since| since.elapsed() > MAX_IDLE);
            if !has_paused && (limits.is_due() || is_uneven) {
                has_paused = true;
                pause.store(true, Relaxed);
                self.link.send_to_others(Kind::Pause, Vec::new());
            }
            if !has_stopped && limits.must_stop() {
                has_stopped = true;
                self.link.send_to_others(Kind::Stop, Vec::new());
            }
        });
        while ended.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
            pause.fetch_or(limits.is_due(), Relaxed);
        }
        answers
    }
}
