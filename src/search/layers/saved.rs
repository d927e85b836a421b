//! A half-made layer as a checkpoint holds it.

use std::collections::HashSet;
use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Growth;
use super::partition::{Partition, Piece};
use super::runs::{Compaction, Runs};
use super::shared::{Roster, SavedRank};
use super::stretches::Expanded;
use crate::store::{Key, Loader, Result, SavedRange, SavedTable, Saver, Sections};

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
    /// Those of all ranks.
    runs: SavedRuns,
    #[serde(skip)]
    ahead: Ahead,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SavedRuns {
    pub list: Vec<SavedTable>,
    compaction: Option<SavedCompaction>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedCompaction {
    inputs: usize,
    output: SavedTable,
    from: Vec<u64>,
}

/// What several ranks have done beyond the first gap. It has a section of its own, since older
/// checkpoints lack it. Without it, that work is only done again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Ahead {
    expanded: Vec<Range<u64>>,
    pieces: Vec<(SavedRange, SavedTable)>,
    ranks: Vec<SavedRank>,
}

impl SavedGrowth {
    pub fn tables(&self) -> impl Iterator<Item = &SavedTable> {
        let runs = self.part.iter().flat_map(|part| part.runs.tables());
        runs.chain([&self.layer])
    }
}

/// A layered search as a checkpoint holds it: in a section of some name, and one for what is
/// [`Ahead`].
pub trait SavedSearch: Serialize + DeserializeOwned {
    fn tables(&self) -> impl Iterator<Item = &SavedTable>;
    fn growth(&mut self) -> Option<&mut SavedGrowth>;

    fn put(mut self, sections: &mut Sections, name: &str) {
        sections.put_with_tables(name, &self, self.tables());
        if let Some(SavedPartition { ahead, .. }) = self.growth().and_then(|it| it.part.as_ref())
            && !(ahead.expanded.is_empty() && ahead.pieces.is_empty() && ahead.ranks.is_empty())
        {
            let pieces = ahead.pieces.iter().map(|(_, table)| table);
            let outputs = ahead.ranks.iter().flat_map(|rank| rank.runs.output());
            sections.put_with_tables(&ahead_of(name), ahead, pieces.chain(outputs));
        }
    }

    fn get(sections: &Sections, name: &str) -> Result<Option<Self>> {
        let mut saved = sections.get::<Self>(name)?;
        let growth = saved.as_mut().and_then(Self::growth);
        if let Some(part) = growth.and_then(|it| it.part.as_mut()) {
            part.ahead = sections.get(&ahead_of(name))?.unwrap_or_default();
        }
        Ok(saved)
    }
}

fn ahead_of(name: &str) -> String {
    format!("{name}-ahead")
}

impl SavedRuns {
    pub fn tables(&self) -> impl Iterator<Item = &SavedTable> {
        self.list.iter().chain(self.output())
    }

    fn output(&self) -> Option<&SavedTable> {
        Some(&self.compaction.as_ref()?.output)
    }

    /// Adds those that it lacks. Several ranks may have one run from an earlier checkpoint.
    pub fn add<'a>(&mut self, runs: impl IntoIterator<Item = &'a SavedTable>) {
        let mut known = HashSet::<_>::from_iter(self.list.clone());
        let new = runs.into_iter().filter(|&run| known.insert(run.clone()));
        self.list.extend(new.cloned());
    }
}

impl<K: Key> Growth<K> {
    pub fn save(&mut self, saver: &mut Saver) -> Result<SavedGrowth> {
        let pieces = self.part.iter_mut().flat_map(|part| &mut part.pieces);
        saver.write_out(
            pieces
                .map(|piece| &mut piece.table)
                .chain([&mut self.layer]),
        )?;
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
        if self.runs.has_held() {
            return Ok(None);
        }
        let mut runs = self.runs.save(saver)?;
        let roster = match &mut self.team {
            Some(team) => Some(team.save(runs.clone())?),
            None => self.undealt.clone(),
        };
        let Roster { ranks, files } = roster.unwrap_or_default();
        saver.add_files(&files);
        runs.add(ranks.iter().flat_map(|rank| &rank.runs.list));
        let pieces = self.pieces.iter();
        let pieces = pieces.map(|piece| (piece.range.into(), saver.add(&piece.table)));
        Ok(Some(SavedPartition {
            to: self.to.map(|to| to.to_words()),
            span: self.span,
            next_parent: self.expanded.next,
            runs,
            ahead: Ahead {
                expanded: self.expanded.ahead.clone(),
                pieces: pieces.collect(),
                ranks,
            },
        }))
    }

    fn load(saved: &SavedPartition, loader: &Loader) -> Result<Self> {
        let Ahead {
            expanded,
            pieces,
            ranks,
        } = saved.ahead.clone();
        let pieces = pieces.iter().map(|(range, table)| {
            Ok(Piece {
                range: range.typed(),
                table: loader.load(table)?,
            })
        });
        let files = (loader.files).used_by(ranks.iter().flat_map(|rank| rank.runs.tables()));
        // All ranks' runs together may not fit in this one's memory.
        let runs = ranks.is_empty().then(|| Runs::load(&saved.runs, loader));
        Ok(Self {
            to: saved.to.as_deref().map(K::from_words),
            span: saved.span,
            expanded: Expanded {
                next: saved.next_parent,
                ahead: expanded,
            },
            runs: runs.transpose()?.unwrap_or_default(),
            pieces: pieces.collect::<Result<_>>()?,
            team: None,
            undealt: (!ranks.is_empty()).then_some(Roster { ranks, files }),
        })
    }
}

impl<K: Key> Runs<K> {
    /// None of them may be held.
    pub fn save(&mut self, saver: &mut Saver) -> Result<SavedRuns> {
        saver.write_out(self.tables_mut())?;
        let compaction = self.compaction.as_ref();
        Ok(SavedRuns {
            list: self.tables().map(|table| saver.add(table)).collect(),
            compaction: compaction.map(|compaction| SavedCompaction {
                inputs: compaction.inputs,
                output: saver.add(&compaction.output),
                from: compaction.from.to_words(),
            }),
        })
    }

    pub fn load(saved: &SavedRuns, loader: &Loader) -> Result<Self> {
        let compaction = saved.compaction.as_ref().map(|saved| {
            Ok(Compaction {
                inputs: saved.inputs,
                output: loader.load(&saved.output)?,
                from: K::from_words(&saved.from),
            })
        });
        Ok(Self {
            compaction: compaction.transpose()?,
            ..Self::of(loader.load_all(&saved.list)?)
        })
    }
}
