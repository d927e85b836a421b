//! Independent pieces of work, shared between threads.

use crossbeam::queue::SegQueue;

/// Does `work` on each item, in no fixed order, on up to `threads` threads with the caller's.
pub fn side_by_side<T: Send>(items: &mut [T], threads: usize, work: impl Fn(&mut T) + Sync) {
    let (helpers, queue) = (threads.min(items.len()).saturating_sub(1), SegQueue::new());
    items.iter_mut().for_each(|item| queue.push(item));
    let serve = || {
        while let Some(item) = queue.pop() {
            work(item);
        }
    };
    std::thread::scope(|scope| {
        // A thread that the system refuses only leaves more to the others.
        (0..helpers).for_each(|_| drop(std::thread::Builder::new().spawn_scoped(scope, serve)));
        serve();
    });
}
