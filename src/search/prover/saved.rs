//! The prover as a checkpoint holds it.

use serde::{Deserialize, Serialize};

use super::{Bidirectional, Growing};
use crate::board::{PerSide, Side};
use crate::search::Report;
use crate::search::layers::{Growth, SavedGrowth, SavedSearch};
use crate::store::{Key, Loader, Result, SavedTable, Saver};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SavedProver {
    layers: PerSide<Vec<SavedTable>>,
    growing: Option<SavedGrowing>,
    report: Report,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedGrowing {
    side: Side,
    growth: SavedGrowth,
    seconds: f64,
}

impl SavedSearch for SavedProver {
    fn tables(&self) -> impl Iterator<Item = &SavedTable> {
        let growing = self
            .growing
            .iter()
            .flat_map(|growing| growing.growth.tables());
        growing
            .chain(&self.layers.forward)
            .chain(&self.layers.backward)
    }

    fn growth(&mut self) -> Option<&mut SavedGrowth> {
        Some(&mut self.growing.as_mut()?.growth)
    }
}

impl SavedProver {
    /// Goes back, on each side, to the layers before the first that is not whole. What the
    /// deeper layers proved holds for these too, so the search can go on from them.
    /// Returns whether all was whole.
    pub fn keep_whole(&mut self, is_whole: &mut dyn FnMut(&SavedTable) -> bool) -> bool {
        let mut all_whole = self
            .growing
            .iter()
            .flat_map(|growing| growing.growth.tables())
            .all(&mut *is_whole);
        for side in Side::BOTH {
            let whole = self.layers[side]
                .iter()
                .take_while(|layer| is_whole(layer))
                .count();
            all_whole &= whole == self.layers[side].len();
            self.layers[side].truncate(whole);
        }
        if all_whole {
            return true;
        }
        self.growing = None;
        self.report.growing = None;
        for side in Side::BOTH {
            let report = &mut self.report.sides[side];
            report.layers.truncate(self.layers[side].len());
            report.expanded = report
                .layers
                .iter()
                .rev()
                .skip(1)
                .map(|layer| layer.states)
                .sum();
        }
        self.report.update_bound();
        false
    }
}

impl<K: Key> Bidirectional<K> {
    pub(super) fn saved(&mut self, saver: &mut Saver) -> Result<SavedProver> {
        saver.write_out(
            self.sides
                .forward
                .tables_mut()
                .chain(self.sides.backward.tables_mut()),
        )?;
        let growing = self.growing.as_mut().map(|growing| {
            let growth = growing.growth.save(saver)?;
            Ok(SavedGrowing {
                side: growing.side,
                growth,
                seconds: growing.seconds,
            })
        });
        Ok(SavedProver {
            growing: growing.transpose()?,
            layers: PerSide::from_fn(|side| {
                self.sides[side]
                    .layers()
                    .iter()
                    .map(|layer| saver.add(layer))
                    .collect()
            }),
            report: self.statistics.lock().clone(),
        })
    }

    pub(super) fn restore(&mut self, saved: &SavedProver, loader: &Loader) -> Result<()> {
        for side in Side::BOTH {
            for layer in &saved.layers[side] {
                self.sides[side].push(loader.load(layer)?);
            }
        }
        if let Some(SavedGrowing {
            side,
            growth,
            seconds,
        }) = &saved.growing
        {
            self.growing = Some(Growing {
                side: *side,
                growth: Growth::load(growth, loader)?,
                seconds: *seconds,
            });
        }
        Side::BOTH
            .into_iter()
            .for_each(|side| *self.tallies[side].is_partial.get_mut() = true);
        *self.statistics.lock() = saved.report.clone();
        Ok(())
    }
}
