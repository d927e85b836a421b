//! Runs an attempt as a job would: in one go, or through a checkpoint at every pause.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;

use super::cases::Case;
use crate::config::Config;
use crate::level::Level;
use crate::solver::attempt::Attempt;
use crate::solver::{Outcome, Snapshot};
use crate::store::{MemoryPlan, encoding};
use crate::testing::ScratchStore;
use crate::work::{Limits, ThreadPool};

#[derive(Debug, PartialEq)]
pub struct Ending {
    pub outcome: Outcome,
    pub lower_bound: u64,
}

pub struct Driver<'a> {
    level: &'a Level,
    config: &'a Config,
    pool: Arc<ThreadPool>,
    attempt: Option<Attempt<'a>>,
    pub scratch: ScratchStore,
}

impl<'a> Driver<'a> {
    pub fn new(case: &'a Case, config: &'a Config, plan: MemoryPlan, disk_bytes: u64) -> Self {
        Self {
            level: &case.level,
            config,
            pool: Arc::default(),
            attempt: None,
            scratch: ScratchStore::new(plan, disk_bytes),
        }
    }

    fn attempt(&mut self) -> &mut Attempt<'a> {
        self.attempt.get_or_insert_with(|| {
            Attempt::new(
                self.level,
                self.config,
                self.scratch.store.clone(),
                self.pool.clone(),
            )
        })
    }

    /// `None` after a pause.
    pub fn advance(&mut self, limits: &Limits) -> Option<Ending> {
        let attempt = self.attempt();
        let outcome = attempt.advance(limits).unwrap()?;
        Some(Ending {
            outcome,
            lower_bound: attempt.statistics.read().lower_bound,
        })
    }

    pub fn finish(&mut self) -> Ending {
        let ending = self.advance(&Limits::unlimited()).expect("nothing pauses");
        assert_eq!(ending.outcome.limit(), None);
        ending
    }

    /// Pauses as often as it can. `between` gets each snapshot and the folder of its tables.
    pub fn finish_in_pieces(&mut self, mut between: impl FnMut(&mut Snapshot, &Path)) -> Ending {
        let limits = Limits {
            pause_at: Some(Instant::now()),
            ..Limits::unlimited()
        };
        loop {
            if let Some(ending) = self.advance(&limits) {
                assert_eq!(ending.outcome.limit(), None);
                return ending;
            }
            let mut snapshot = self.save();
            let incumbent = self.attempt.take().and_then(|attempt| attempt.incumbent);
            self.scratch.reopen();
            between(&mut snapshot, self.scratch.path());
            self.attempt().incumbent = incumbent;
            self.attempt().load(&snapshot, "the snapshot").unwrap();
        }
    }

    fn save(&mut self) -> Snapshot {
        let mut bytes = Vec::new();
        let encode = |snapshot| {
            bytes = encoding::to_bytes(&snapshot);
            Ok(())
        };
        self.attempt().save(encode).unwrap();
        encoding::from_bytes(&bytes).unwrap()
    }
}

/// Removes one of the snapshot's table files, and repairs it.
pub fn damage(snapshot: &mut Snapshot, folder: &Path, rng: &mut Rng) {
    let tables = snapshot.sections.tables();
    let parts: Vec<_> = tables.flat_map(|table| table.parts()).collect();
    let Some((name, _)) = rng.choice(parts) else {
        return;
    };
    std::fs::remove_file(folder.join(name)).unwrap();
    assert!(!snapshot.repair(folder).unwrap().is_empty());
}
