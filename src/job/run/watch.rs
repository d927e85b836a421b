//! A thread that looks at the search a few times a second, for the observer and for `status`.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crossbeam::channel::{self, RecvTimeoutError};

use super::Observer;
use crate::board::PerSide;
use crate::job::record::Record;
use crate::job::{Job, Progress};
use crate::search::Statistics;
use crate::solver::machine;

const TICK: Duration = Duration::from_millis(200);
const TICKS_PER_PUBLISHING: u32 = 5;

#[derive(Default)]
pub struct Watch(Mutex<Option<Watched>>);

struct Watched {
    record: Record,
    started: Instant,
    statistics: Arc<Statistics>,
}

impl Watch {
    pub fn show(&self, record: &Record, started: Instant, statistics: Arc<Statistics>) {
        *self.lock() = Some(Watched {
            record: record.clone(),
            started,
            statistics,
        });
    }

    /// Once this returns, the observer hears no more of the level.
    pub fn clear(&self) {
        *self.lock() = None;
    }

    fn lock(&self) -> MutexGuard<'_, Option<Watched>> {
        self.0.lock().expect("no observer panics")
    }

    pub fn during<T>(&self, job: &Job, observer: &dyn Observer, work: impl FnOnce() -> T) -> T {
        let (working, ended) = channel::bounded::<()>(0);
        let watch = move || {
            for tick in
                (0u32..).take_while(|_| ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout))
            {
                let progress = self.lock().as_ref().map(|watched| {
                    let progress = watched.progress(job);
                    observer.progress(&progress);
                    progress
                });
                if tick % TICKS_PER_PUBLISHING == 0 {
                    job.folder.publish(progress.as_ref());
                }
            }
            job.folder.publish(None);
        };
        std::thread::scope(|scope| {
            // Without this thread the work goes on unwatched.
            drop(std::thread::Builder::new().spawn_scoped(scope, watch));
            let _working = working;
            work()
        })
    }
}

impl Watched {
    fn progress(&self, job: &Job) -> Progress {
        let search = self.statistics.read();
        Progress {
            level: self.record.level,
            title: self.record.title.clone(),
            seconds: self.record.seconds + self.started.elapsed().as_secs_f64(),
            lower_bound: self.record.lower_bound.max(self.statistics.lower_bound()),
            best: self.statistics.upper_bound(),
            round: self.statistics.open_round(),
            rates: PerSide::from_fn(|side| search.sides[side].rate()),
            search,
            memory_bytes: machine::resident_bytes(),
            memory_limit: job.resources.memory,
            disk_bytes: job.folder.disk.used(),
            disk_limit: job.resources.disk,
        }
    }
}
