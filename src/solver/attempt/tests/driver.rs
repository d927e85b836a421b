//! Runs an attempt as a job would: in one go, or through a checkpoint at every pause.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;

use super::cases::Case;
use crate::config::Config;
use crate::format::Collection;
use crate::job::folder::{Checkpoint, layout};
use crate::job::record::Record;
use crate::level::Level;
use crate::solver::Outcome;
use crate::solver::attempt::Attempt;
use crate::store::{MemoryPlan, Saver, encoding};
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

    /// Pauses as often as it can. `between` gets each checkpoint and the folder of its tables.
    pub fn finish_in_pieces(&mut self, mut between: impl FnMut(&mut Checkpoint, &Path)) -> Ending {
        let limits = Limits {
            pause_at: Some(Instant::now()),
            ..Limits::unlimited()
        };
        let entry = Collection::from_reader("any", &b"#####\n#@$.#\n#####"[..]).next();
        let record = Record::new(&entry.unwrap().unwrap(), self.level, self.config);
        loop {
            if let Some(ending) = self.advance(&limits) {
                assert_eq!(ending.outcome.limit(), None);
                return ending;
            }
            let mut checkpoint = self.save(record.clone());
            self.attempt = None;
            self.scratch.reopen();
            between(&mut checkpoint, self.scratch.path());
            let (store, best) = (
                self.scratch.store.clone(),
                checkpoint.record.replayed(self.level),
            );
            self.attempt().best = best.unwrap();
            self.attempt().load(&checkpoint, &store).unwrap();
        }
    }

    fn save(&mut self, mut record: Record) -> Checkpoint {
        let (store, objective) = (self.scratch.store.clone(), self.config.objective);
        let (attempt, mut saver) = (self.attempt(), Saver::new(&store));
        attempt
            .best
            .iter()
            .for_each(|best| record.note_solution(best, objective));
        let search = attempt.save(&mut saver).unwrap();
        let mut bytes = Vec::new();
        let encode = |files| {
            bytes = encoding::to_bytes(&(files, search));
            Ok(())
        };
        saver.commit(encode).unwrap();
        let (files, search) = encoding::from_bytes(&bytes).unwrap();
        Checkpoint {
            record,
            signature: attempt.signature(),
            files,
            search,
        }
    }
}

/// Removes one of the checkpoint's tables, and repairs it.
pub fn damage(checkpoint: &mut Checkpoint, folder: &Path, rng: &mut Rng) {
    let tables = checkpoint.search.tables();
    let parts: Vec<_> = tables.iter().flat_map(|table| table.parts()).collect();
    let Some((name, _)) = rng.choice(parts) else {
        return;
    };
    std::fs::remove_file(folder.join(name)).unwrap();
    let job = tempfile::tempdir().unwrap();
    let place = layout::level_folder(job.path(), checkpoint.record.level);
    std::os::unix::fs::symlink(folder, place).unwrap();
    assert!(!checkpoint.repair(job.path()).unwrap().is_empty());
}
