//! When a search must hand control back.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Pace<'a> {
    /// From then on, the search returns as soon as it can without losing work.
    pub pause_at: Option<Instant>,
    /// From then on, it also gives up the units of work in hand.
    pub stop_at: Option<Instant>,
    /// The same as `stop_at`, from another thread or a signal.
    pub stop: &'a AtomicBool,
    /// The limit on states expanded, over the whole search.
    pub most_expanded: u64,
}

impl Pace<'_> {
    pub fn unlimited() -> Pace<'static> {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Pace {
            pause_at: None,
            stop_at: None,
            stop: &NEVER,
            most_expanded: u64::MAX,
        }
    }

    pub fn must_stop(&self) -> bool {
        self.stop.load(Relaxed) || has_come(self.stop_at)
    }

    pub fn is_due(&self) -> bool {
        self.must_stop() || has_come(self.pause_at)
    }
}

fn has_come(moment: Option<Instant>) -> bool {
    moment.is_some_and(|moment| Instant::now() >= moment)
}
