//! An attempt as a checkpoint holds it.

use super::{Attempt, Stage};
use crate::job::folder::{Checkpoint, SavedSearch};
use crate::job::record::fingerprint;
use crate::search::SavedProver;
use crate::solver::schedule::{Efforts, Schedule};
use crate::store::{self, Loader, Saver, Store, StoreError};

impl Attempt<'_> {
    pub fn signature(&self) -> u32 {
        self.space.signature()
    }

    /// Gives up tables that no checkpoint needs, and says whether there were any.
    pub fn free_disk(&mut self) -> bool {
        self.schedule.as_mut().is_some_and(Schedule::free_disk)
    }

    pub fn save(&mut self, saver: &mut Saver) -> store::Result<SavedSearch> {
        match &mut self.stage {
            Stage::Proving {
                prover,
                is_collecting: false,
            } => {
                let prover = prover.save(saver)?;
                Ok(
                    match self
                        .schedule
                        .as_mut()
                        .map(|schedule| schedule.save(saver))
                        .transpose()?
                        .flatten()
                    {
                        Some((schedule, efforts, fees)) => {
                            SavedSearch::WithFees(prover, schedule, efforts, fees)
                        }
                        None => SavedSearch::Proving(prover),
                    },
                )
            }
            Stage::Proving {
                prover,
                is_collecting: true,
            } => prover.save(saver).map(SavedSearch::Collecting),
            Stage::Choosing(chooser) => chooser.save(saver).map(SavedSearch::Choosing),
            // A baseline keeps only its record, and starts again.
            Stage::Baseline(_) => Ok(SavedSearch::Proving(SavedProver::default())),
        }
    }

    pub fn load(&mut self, checkpoint: &Checkpoint, store: &Store) -> store::Result<()> {
        if checkpoint.signature != self.signature()
            || checkpoint.record.fingerprint != fingerprint(self.level)
        {
            let name = format!("the checkpoint of level {}", checkpoint.record.level);
            return Err(StoreError::damaged(
                name.as_ref(),
                "its tables are of another level or other settings",
            ));
        }
        let loader = Loader::new(store, &checkpoint.files)?;
        match (&checkpoint.search, &mut self.stage) {
            (_, Stage::Baseline(_)) => {}
            (
                SavedSearch::Proving(saved) | SavedSearch::Collecting(saved),
                Stage::Proving {
                    prover,
                    is_collecting,
                },
            ) => {
                prover.load(saved, &loader)?;
                *is_collecting = matches!(checkpoint.search, SavedSearch::Collecting(_));
                self.schedule.iter_mut().for_each(Schedule::load_plain);
            }
            (
                SavedSearch::InRounds(saved, rounds)
                | SavedSearch::InTurns(saved, rounds, _)
                | SavedSearch::WithFees(saved, rounds, ..),
                Stage::Proving { prover, .. },
            ) => {
                // Layers under a bound are of no use without it.
                if let Some(schedule) = &mut self.schedule {
                    prover.load(saved, &loader)?;
                    let (efforts, fees) = match &checkpoint.search {
                        SavedSearch::WithFees(.., efforts, fees) => (efforts.clone(), Some(fees)),
                        SavedSearch::InTurns(.., efforts) => (efforts.clone(), None),
                        _ => (Efforts::default(), None),
                    };
                    schedule.load(rounds, efforts, fees, &loader)?;
                }
            }
            (SavedSearch::Choosing(saved), _) => {
                let mut chooser = self.chooser(saved.costs);
                chooser.load(saved, &loader)?;
                self.stage = Stage::Choosing(chooser);
            }
            _ => unreachable!("only a new attempt is loaded"),
        }
        Ok(())
    }
}
