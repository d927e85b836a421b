//! The chooser as a checkpoint holds it.

use serde::{Deserialize, Serialize};

use super::{Cheapest, Costs};
use crate::search::Report;
use crate::search::layers::{Growth, SavedGrowth};
use crate::store::{Key, Loader, Result, SavedTable, Saver, Table};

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
        self.growth
            .iter()
            .flat_map(SavedGrowth::tables)
            .chain(&self.routes)
            .chain(&self.corridor)
    }

    /// Goes back to the routes before the first that is not whole. False if the corridor is not
    /// whole: only the prover can make that again.
    pub fn keep_whole(&mut self, is_whole: &mut dyn FnMut(&SavedTable) -> bool) -> bool {
        let whole = self
            .routes
            .iter()
            .take_while(|routes| is_whole(routes))
            .count();
        if whole < self.routes.len()
            || !self
                .growth
                .iter()
                .flat_map(SavedGrowth::tables)
                .all(&mut *is_whole)
        {
            self.routes.truncate(whole);
            self.growth = None;
        }
        self.corridor.iter().all(is_whole)
    }
}

impl<K: Key> Cheapest<K> {
    pub(super) fn saved(&mut self, saver: &mut Saver) -> Result<SavedChooser> {
        saver.write_out(self.corridor.iter_mut().chain(&mut self.routes))?;
        Ok(SavedChooser {
            costs: self.costs,
            growth: self
                .growth
                .as_mut()
                .map(|growth| growth.save(saver))
                .transpose()?,
            corridor: self.corridor.iter().map(|layer| saver.add(layer)).collect(),
            narrow_from: self.narrow_from,
            routes: self.routes.iter().map(|routes| saver.add(routes)).collect(),
            report: self.statistics.lock().clone(),
        })
    }

    pub(super) fn restore(&mut self, saved: &SavedChooser, loader: &Loader) -> Result<()> {
        let load = |tables: &[SavedTable]| {
            tables
                .iter()
                .map(|table| loader.load(table))
                .collect::<Result<Vec<Table<K>>>>()
        };
        (self.corridor, self.routes) = (load(&saved.corridor)?, load(&saved.routes)?);
        self.narrow_from = saved.narrow_from;
        self.growth = saved
            .growth
            .as_ref()
            .map(|growth| Growth::load(growth, loader))
            .transpose()?;
        *self.statistics.lock() = saved.report.clone();
        Ok(())
    }
}
