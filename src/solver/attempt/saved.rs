//! An attempt to and from a [`Snapshot`].

use super::{Attempt, Stage};
use crate::search::layers::SavedSearch;
use crate::search::{SavedChooser, SavedProver};
use crate::solver::schedule::Schedule;
use crate::solver::snapshot::{LAYERS, MEETING, ROUTES, SCHEDULE, SCHEDULED_LAYERS, Snapshot};
use crate::store::{Loader, Result, Saver, Sections, StoreError};

impl Attempt<'_> {
    /// Gives up tables that no checkpoint needs, and says whether there were any.
    pub fn release_disk(&mut self) -> bool {
        self.schedule.as_mut().is_some_and(Schedule::release_disk)
    }

    /// Makes the tables durable, and then has `commit` store the snapshot that names them.
    pub fn save(&mut self, commit: impl FnOnce(Snapshot) -> Result<()>) -> Result<()> {
        let mut saver = Saver::new(&self.store);
        let mut sections = Sections::default();
        match &mut self.stage {
            Stage::Proving {
                prover,
                is_collecting,
            } => {
                let layers = prover.save(&mut saver)?;
                let mut name = if *is_collecting { MEETING } else { LAYERS };
                if let Some(schedule) = self.schedule.as_mut().filter(|_| !*is_collecting)
                    && let Some(saved) = schedule.save(&mut saver, &mut sections)?
                {
                    sections.put(SCHEDULE, &saved);
                    name = SCHEDULED_LAYERS;
                }
                layers.put(&mut sections, name);
            }
            Stage::Choosing(chooser) => {
                let routes = chooser.save(&mut saver)?;
                sections.put_with_tables(ROUTES, &routes, routes.tables());
            }
            // It starts again.
            Stage::Baseline(_) => {}
        }
        self.followers.iter().try_for_each(|it| it.sync())?;
        let signature = self.space.signature();
        saver.commit(|files| {
            commit(Snapshot {
                signature,
                files,
                sections,
            })
        })
    }

    /// Puts a new attempt where the saved one was. `name` is for an error.
    pub fn load(&mut self, snapshot: &Snapshot, name: &str) -> Result<()> {
        if snapshot.signature != self.space.signature() {
            let why = "its tables are of another level or other settings";
            return Err(StoreError::damaged(name.as_ref(), why));
        }
        self.glances = false;
        let sections = &snapshot.sections;
        let loader = Loader::new(&self.store, &snapshot.files)?;
        let Stage::Proving {
            prover,
            is_collecting,
        } = &mut self.stage
        else {
            return Ok(());
        };
        let layers_in = |name| SavedProver::get(sections, name);
        if let Some(routes) = sections.get::<SavedChooser>(ROUTES)? {
            let mut chooser = self.chooser(routes.costs);
            chooser.load(&routes, &loader)?;
            self.stage = Stage::Choosing(chooser);
        } else if let Some(layers) = layers_in(MEETING)?.or(layers_in(LAYERS)?) {
            prover.load(&layers, &loader)?;
            *is_collecting = sections.has(MEETING);
            self.schedule.iter_mut().for_each(Schedule::load_plain);
        } else if let Some(schedule) = &mut self.schedule
            && let Some(saved) = sections.get(SCHEDULE)?
            && let Some(layers) = layers_in(SCHEDULED_LAYERS)?
        {
            prover.load(&layers, &loader)?;
            schedule.load(saved, &loader, sections)?;
        }
        Ok(())
    }
}
