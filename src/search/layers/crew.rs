//! The threads of a search, each with its own buffers.

use std::sync::{Arc, Mutex, OnceLock};

use crossbeam::utils::CachePadded;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::Expander;
use crate::store::sorted::Matcher;
use crate::store::{Codec, Key, Result, Store};

/// Room for the children that one state adds to a buffer that is almost full.
const BUFFER_SLACK_BYTES: usize = 32 << 10;

/// Helper threads, started when a layer is first large enough to share and kept between levels.
#[derive(Default)]
pub struct Pool(OnceLock<Option<ThreadPool>>);

impl Pool {
    /// `None` if the system refuses more threads: the caller then works alone.
    fn get(&self, helpers: usize) -> Option<&ThreadPool> {
        self.0
            .get_or_init(|| ThreadPoolBuilder::new().num_threads(helpers).build().ok())
            .as_ref()
    }
}

pub(super) struct Worker<K> {
    pub keys: Vec<K>,
    pub spare: Vec<K>,
    pub matcher: Matcher<K>,
    pub reader: Codec<K>,
    pub writer: Codec<K>,
}

impl<K: Key> Worker<K> {
    /// Growing a large buffer step by step would copy it, and hold both copies for a moment.
    pub fn reserve(&mut self, keys: usize) {
        for buffer in [&mut self.keys, &mut self.spare] {
            buffer.clear();
            buffer.reserve_exact(keys + BUFFER_SLACK_BYTES / size_of::<K>());
        }
    }
}

/// An expander for each thread that has needed one.
pub struct Expanders<K> {
    make: Box<dyn Fn() -> Box<dyn Expander<K>> + Send>,
    made: Vec<Box<dyn Expander<K>>>,
}

impl<K> Expanders<K> {
    pub fn new(make: impl Fn() -> Box<dyn Expander<K>> + Send + 'static) -> Self {
        Self {
            make: Box::new(make),
            made: Vec::new(),
        }
    }

    pub fn first(&mut self, count: usize) -> &mut [Box<dyn Expander<K>>] {
        while self.made.len() < count {
            self.made.push((self.make)());
        }
        &mut self.made[..count]
    }
}

pub struct Crew<K> {
    pub store: Arc<Store>,
    pool: Arc<Pool>,
    workers: Vec<CachePadded<Worker<K>>>,
}

impl<K: Key> Crew<K> {
    pub fn new(store: Arc<Store>, pool: Arc<Pool>) -> Self {
        let worker = |_| {
            CachePadded::new(Worker {
                keys: Vec::new(),
                spare: Vec::new(),
                matcher: Matcher::new(),
                reader: Codec::new(),
                writer: Codec::new(),
            })
        };
        Self {
            workers: (0..store.plan.threads).map(worker).collect(),
            store,
            pool,
        }
    }

    pub fn size(&self) -> usize {
        self.workers.len()
    }

    /// For work on the calling thread.
    pub fn codec(&mut self) -> &mut Codec<K> {
        &mut self.workers[0].reader
    }

    /// [`Self::share`], for work that needs no buffers.
    pub fn each<T: Send>(&mut self, tools: &mut [T], work: impl Fn(&mut T) + Sync) -> Result<()> {
        self.share(tools, |_, tool| {
            work(tool);
            Ok(())
        })
    }

    /// Runs `work` once for each of `tools`, at most one for each thread, and waits for all.
    pub(super) fn share<T: Send>(
        &mut self,
        tools: &mut [T],
        work: impl Fn(&mut Worker<K>, &mut T) -> Result<()> + Sync,
    ) -> Result<()> {
        let pool = if tools.len() > 1 {
            self.pool.get(self.workers.len() - 1)
        } else {
            None
        };
        let mut pairs = self.workers.iter_mut().zip(tools);
        let Some(pool) = pool else {
            return pairs.try_for_each(|(worker, tool)| work(worker, tool));
        };
        let outcome = Mutex::new(Ok(()));
        let run = |worker: &mut Worker<K>, tool: &mut T| {
            if let Err(error) = work(worker, tool) {
                let mut outcome = outcome.lock().expect("no worker panics");
                if outcome.is_ok() {
                    *outcome = Err(error);
                }
            }
        };
        pool.in_place_scope(|scope| {
            let own = pairs.next();
            for (worker, tool) in pairs {
                scope.spawn(|_| run(worker, tool));
            }
            own.into_iter().for_each(|(worker, tool)| run(worker, tool));
        });
        outcome.into_inner().expect("no worker panics")
    }
}
