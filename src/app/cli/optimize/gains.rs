//! The best that `optimize` has made of each solution, saved while the work goes on.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use parking_lot::Mutex;

use crate::app::cli::exit::Failure;
use crate::app::cli::text;
use crate::level::Solution;

const MIN_GAP: Duration = Duration::from_millis(5);

/// By the level's position, and then the solution's.
#[derive(Clone, Default)]
pub struct Kept(BTreeMap<(usize, usize), Arc<Solution>>);

#[derive(Default)]
pub struct Gains(Mutex<State>);

#[derive(Default)]
struct State {
    kept: Kept,
    has_news: bool,
}

impl Kept {
    pub fn of(&self, level: usize) -> Vec<Solution> {
        let solutions = self.0.range((level, 0)..(level + 1, 0));
        solutions.map(|(_, it)| Solution::clone(it)).collect()
    }
}

impl Gains {
    pub fn note(&self, level: usize, index: usize, solution: Solution) {
        let (mut state, solution) = (self.0.lock(), Arc::new(solution));
        state.has_news |= state.kept.0.insert((level, index), solution.clone()) != Some(solution);
    }

    /// `None` if there is nothing.
    pub fn into_kept(self) -> Option<Kept> {
        Some(self.0.into_inner().kept).filter(|kept| !kept.0.is_empty())
    }

    /// Runs `work` while a thread saves what is new after each `gap`, however long a step takes.
    /// A save that fails is tried again, and only the first of a row is told.
    pub fn saved_during<T>(
        &self,
        gap: Duration,
        save: impl Fn(&Kept) -> Result<(), Failure> + Send,
        work: impl FnOnce() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let (working, ended) = mpsc::channel::<()>();
        let keep_saving = move || {
            let mut has_failed = false;
            while ended.recv_timeout(gap.max(MIN_GAP)) == Err(RecvTimeoutError::Timeout) {
                let has_news = std::mem::take(&mut self.0.lock().has_news);
                if has_news || has_failed {
                    let kept = self.0.lock().kept.clone();
                    let failure = save(&kept).err();
                    if let Some(failure) = failure.as_ref().filter(|_| !has_failed) {
                        text::warning(format_args!("{}; trying again later", failure.message));
                    }
                    has_failed = failure.is_some();
                }
            }
        };
        std::thread::scope(|scope| {
            std::thread::Builder::new()
                .spawn_scoped(scope, keep_saving)
                .map_err(|why| Failure::fault(format_args!("cannot start a thread: {why}")))?;
            let _working = working;
            work()
        })
    }
}
