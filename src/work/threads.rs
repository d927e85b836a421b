//! The one pool of threads.

use std::sync::{Arc, Mutex};

use crossbeam::queue::SegQueue;
use rayon_core::ThreadPoolBuilder;

/// Helper threads, started when there is first work to share and kept for the next.
#[derive(Default)]
pub struct ThreadPool(Mutex<Helpers>);

#[derive(Default)]
struct Helpers {
    wanted: usize,
    /// A refusal of the system leaves the earlier threads, if any.
    started: Option<Arc<rayon_core::ThreadPool>>,
}

impl ThreadPool {
    /// Does `work` on each item, taken in order by up to `threads` threads with the caller's.
    pub fn for_each<T: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        threads: usize,
        work: impl Fn(T) + Sync,
    ) {
        if threads <= 1 {
            return items.into_iter().for_each(work);
        }
        let queue = SegQueue::new();
        items.into_iter().for_each(|item| queue.push(item));
        self.run(threads.min(queue.len()), &|| {
            while let Some(item) = queue.pop() {
                work(item);
            }
        });
    }

    fn run(&self, threads: usize, serve: &(dyn Fn() + Sync)) {
        let Some(helpers) = (threads > 1).then(|| self.helpers(threads - 1)).flatten() else {
            return serve();
        };
        helpers.in_place_scope(|scope| {
            (1..threads).for_each(|_| scope.spawn(|_| serve()));
            serve();
        });
    }

    fn helpers(&self, count: usize) -> Option<Arc<rayon_core::ThreadPool>> {
        let mut helpers = self.0.lock().expect("nothing panics under the lock");
        if helpers.wanted < count {
            helpers.wanted = count;
            if let Ok(started) = ThreadPoolBuilder::new().num_threads(count).build() {
                helpers.started = Some(Arc::new(started));
            }
        }
        helpers.started.clone()
    }
}
