//! The schedule as a checkpoint holds it. Finders start again; finished patterns are a table.

use serde::{Deserialize, Serialize};

use super::{Efforts, Schedule, State, Tables};
use crate::board::{PerSide, Side};
use crate::heuristics::{Bounds, Pattern, Patterns};
use crate::store::{
    Codec, KeyRange, Loader, Result, SavedTable, Saver, StoreError, TOLERATED_OVERDRAFT, Table,
    TableKind, TableWriter,
};

/// Set in the key of a backward pattern.
const BACKWARD: u128 = 1 << 127;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedSchedule {
    state: State,
    pub patterns: SavedTable,
}

/// Each target's fee. A pattern's penalty is valid only under the fees that it was built with.
pub type Fees = PerSide<Vec<u16>>;

impl SavedSchedule {
    /// Patterns that are lost are built again.
    pub fn keep_whole(&mut self, is_whole: &mut dyn FnMut(&SavedTable) -> bool) {
        if !is_whole(&self.patterns) {
            (self.patterns, self.state.pattern_boxes) = (SavedTable::default(), 0);
        }
    }
}

impl Schedule<'_> {
    /// `None` while the plain prover is all there is.
    pub fn save(&mut self, saver: &mut Saver) -> Result<Option<(SavedSchedule, Efforts, Fees)>> {
        let mut saved = SavedSchedule {
            state: self.state.clone(),
            patterns: SavedTable::default(),
        };
        let (has_begun, efforts) = (self.has_begun(), self.efforts.clone());
        let Some(tables) = self.tables.as_mut().filter(|_| has_begun) else {
            return Ok(has_begun.then_some((saved, efforts, Fees::default())));
        };
        if tables.building.is_some() {
            // Else a job that is killed often would do nothing but start on them again.
            saved.state.build_after = 2 * self.state.work();
        }
        if tables.stored.is_none() {
            let of_side = |side: Side, tag: u128| {
                tables.judges[side]
                    .bounds
                    .patterns
                    .list
                    .iter()
                    .map(move |pattern| pattern.to_key() | tag)
            };
            let mut keys: Vec<_> = of_side(Side::Forward, 0)
                .chain(of_side(Side::Backward, BACKWARD))
                .collect();
            keys.sort_unstable();
            tables.stored = match TableWriter::write(
                &self.shared.store,
                TableKind::Run,
                &keys,
                &mut Codec::new(),
            ) {
                Err(StoreError::DiskLimit | StoreError::MemoryLimit) => None,
                table => Some(table?),
            };
        }
        saver.write_out(&mut tables.stored)?;
        match &tables.stored {
            Some(table) => saved.patterns = saver.add(table),
            None => saved.state.pattern_boxes = 0,
        }
        Ok(Some((saved, efforts, tables.fees())))
    }

    /// Takes up a search that the plain prover had alone.
    pub fn load_plain(&mut self) {
        self.state.round.expanded = self.shared.statistics.expanded();
        self.state.prover_work = self.state.round.expanded * self.expansion_work();
        let is_overdrawn = self.shared.store.folder.disk.overdraft() > TOLERATED_OVERDRAFT;
        self.resumed_at = is_overdrawn.then(|| self.shared.statistics.bound_of_layers());
    }

    /// Patterns of other fees, or of unknown ones, are built again.
    pub fn load(
        &mut self,
        saved: &SavedSchedule,
        efforts: Efforts,
        fees: Option<&Fees>,
        loader: &Loader,
    ) -> Result<()> {
        (self.state, self.efforts) = (saved.state.clone(), efforts);
        self.raise(saved.state.proved);
        self.tables = Tables::new(&self.shared);
        self.resumed_at = Some(self.shared.statistics.bound_of_layers());
        if self
            .tables
            .as_ref()
            .is_none_or(|tables| Some(&tables.fees()) != fees)
        {
            self.state.pattern_boxes = 0;
            // What the lost patterns cost must not hold the new ones back.
            self.state.table_work = 0;
            return Ok(());
        }
        let (stored, mut lists): (Table<u128>, PerSide<Vec<_>>) =
            (loader.load(&saved.patterns)?, PerSide::default());
        stored.scan(&KeyRange::ALL, &mut Codec::new(), |keys| {
            for &key in keys {
                let side = if key & BACKWARD == 0 {
                    Side::Forward
                } else {
                    Side::Backward
                };
                // With less memory than before, some are left out.
                if lists[side].len() < self.shared.max_patterns() {
                    lists[side].push(Pattern::from_key(key));
                }
            }
        })?;
        self.tables = self.tables.take().map(|bare| {
            let judges = PerSide::from_fn(|side| {
                let geometry = bare.judges[side].bounds.geometry.clone();
                let patterns = Patterns::new(
                    &geometry.wide,
                    geometry.board.cell_count(),
                    std::mem::take(&mut lists[side]),
                );
                self.shared.judge(Bounds {
                    geometry,
                    patterns: patterns.into(),
                })
            });
            Tables {
                judges,
                building: None,
                stored: Some(stored),
            }
        });
        Ok(())
    }
}
