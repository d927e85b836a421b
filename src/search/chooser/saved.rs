//! The chooser as a checkpoint holds it.

use serde::{Deserialize, Serialize};

use super::{Cheapest, Costs};
use crate::search::Report;
use crate::search::layers::{Growth, SavedGrowth};
use crate::store::{Key, Loader, Result, SavedTable, Saver};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedChooser {
    /// They decide what the keys of the routes mean.
    pub costs: Costs,
    corridor: Vec<SavedTable>,
    narrow_from: usize,
    routes: Vec<SavedTable>,
    growth: Option<SavedGrowth>,
    report: Report,
}

impl SavedChooser {
    pub fn tables(&self) -> impl Iterator<Item = &SavedTable> {
        let growing = self.growth.iter().flat_map(SavedGrowth::tables);
        growing.chain(&self.routes).chain(&self.corridor)
    }

    /// Goes back to the routes before the first that is not whole. False if the corridor is not
    /// whole: only the prover can make that again.
    pub fn keep_whole(&mut self, is_whole: &mut dyn FnMut(&SavedTable) -> bool) -> bool {
        let broken = self.routes.iter().position(|routes| !is_whole(routes));
        let growing = || self.growth.iter().flat_map(SavedGrowth::tables);
        if broken.is_some() || !growing().all(&mut *is_whole) {
            self.routes.truncate(broken.unwrap_or(usize::MAX));
            self.growth = None;
        }
        self.corridor.iter().all(is_whole)
    }
}

impl<K: Key> Cheapest<K> {
    pub(super) fn saved(&mut self, saver: &mut Saver) -> Result<SavedChooser> {
        saver.write_out(self.corridor.iter_mut().chain(&mut self.routes))?;
        let growth = self.growth.as_mut().map(|growth| growth.save(saver));
        Ok(SavedChooser {
            costs: self.costs,
            growth: growth.transpose()?,
            corridor: self.corridor.iter().map(|layer| saver.add(layer)).collect(),
            narrow_from: self.narrow_from,
            routes: self.routes.iter().map(|routes| saver.add(routes)).collect(),
            report: self.statistics.lock().clone(),
        })
    }

    pub(super) fn restore(&mut self, saved: &SavedChooser, loader: &Loader) -> Result<()> {
        self.corridor = loader.load_all(&saved.corridor)?;
        self.narrow_from = saved.narrow_from;
        self.routes = loader.load_all(&saved.routes)?;
        let load = |growth| Growth::load(growth, loader);
        self.growth = saved.growth.as_ref().map(load).transpose()?;
        *self.statistics.lock() = saved.report.clone();
        Ok(())
    }
}
