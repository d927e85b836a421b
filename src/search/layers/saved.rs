//! A half-made layer as a checkpoint holds it.

use serde::{Deserialize, Serialize};

use super::growth::{Compaction, Partition};
use super::{Growth, Run};
use crate::store::{Key, Loader, Result, SavedTable, Saver};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedGrowth {
    layer: SavedTable,
    from: Vec<u64>,
    part: Option<SavedPartition>,
    pub expanded: u64,
    bytes_per_parent: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedPartition {
    to: Option<Vec<u64>>,
    span: u64,
    next_parent: u64,
    runs: Vec<SavedTable>,
    compaction: Option<SavedCompaction>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedCompaction {
    inputs: usize,
    output: SavedTable,
    from: Vec<u64>,
}

impl SavedGrowth {
    pub fn tables(&self) -> impl Iterator<Item = &SavedTable> {
        let runs = self.part.iter().flat_map(|part| &part.runs);
        let compaction = self.part.iter().flat_map(|part| &part.compaction);
        let output = compaction.map(|compaction| &compaction.output);
        runs.chain(output).chain([&self.layer])
    }
}

impl<K: Key> Growth<K> {
    pub fn save(&mut self, saver: &mut Saver) -> Result<SavedGrowth> {
        saver.write_out([&mut self.layer])?;
        let part = self.part.as_mut().map(|part| part.save(saver));
        Ok(SavedGrowth {
            layer: saver.add(&self.layer),
            from: self.from.to_words(),
            part: part.transpose()?.flatten(),
            expanded: self.expanded,
            bytes_per_parent: self.bytes_per_parent,
        })
    }

    pub fn load(saved: &SavedGrowth, loader: &Loader) -> Result<Self> {
        let load = |part| Partition::load(part, loader);
        Ok(Self {
            layer: loader.load(&saved.layer)?,
            from: K::from_words(&saved.from),
            part: saved.part.as_ref().map(load).transpose()?,
            expanded: saved.expanded,
            bytes_per_parent: saved.bytes_per_parent,
        })
    }
}

impl<K: Key> Partition<K> {
    /// One with held runs is left out: it was expanded without a pause, so it is quick to redo.
    fn save(&mut self, saver: &mut Saver) -> Result<Option<SavedPartition>> {
        let stored = self.runs.iter_mut().map(|run| match run {
            Run::Stored(table) => Some(table),
            Run::Held { .. } => None,
        });
        let Some(mut runs) = stored.collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let output = self.compaction.as_mut().map(|merge| &mut merge.output);
        saver.write_out(runs.iter_mut().map(|table| &mut **table).chain(output))?;
        Ok(Some(SavedPartition {
            to: self.to.map(|to| to.to_words()),
            span: self.span,
            next_parent: self.next_parent,
            runs: runs.iter().map(|table| saver.add(table)).collect(),
            compaction: self.compaction.as_ref().map(|compaction| SavedCompaction {
                inputs: compaction.inputs,
                output: saver.add(&compaction.output),
                from: compaction.from.to_words(),
            }),
        }))
    }

    fn load(saved: &SavedPartition, loader: &Loader) -> Result<Self> {
        let runs = loader.load_all(&saved.runs)?;
        let compaction = saved.compaction.as_ref().map(|saved| {
            Ok(Compaction {
                inputs: saved.inputs,
                output: loader.load(&saved.output)?,
                from: K::from_words(&saved.from),
            })
        });
        Ok(Self {
            to: saved.to.as_deref().map(K::from_words),
            span: saved.span,
            next_parent: saved.next_parent,
            runs: runs.into_iter().map(Run::Stored).collect(),
            compaction: compaction.transpose()?,
        })
    }
}
