//! Tables as a checkpoint names them: saving, loading, and checking without loading.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use super::folder::{NewFile, TableKind, WRITE_SIZE, table_name};
use super::mapping::{Mapping, WINDOW};
use super::segment::{
    Block, Bytes, Index, Place, SEGMENT_OVERHEAD, Segment, arrange, finish_segment,
};
use super::{Files, Key, Result, Store, StoreError, Table};

/// Small charges are forced on the disk budget; its owner keeps this much in reserve for them.
pub const TOLERATED_OVERDRAFT: u64 = 16 << 10;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SavedTable(Vec<SavedSegment>);

impl SavedTable {
    /// Each segment as a table of its own, with the name of its file.
    pub fn parts(&self) -> impl Iterator<Item = (String, Self)> {
        self.0
            .iter()
            .map(|&segment| (table_name(segment.file), Self(vec![segment])))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct SavedSegment {
    file: u64,
    place: Place,
}

/// The files behind the tables of one checkpoint.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SavedFiles {
    /// The length of each file, by its number.
    pub lengths: BTreeMap<u64, u64>,
    next_number: u64,
}

/// Collects the tables of one checkpoint.
pub struct Saver<'a> {
    pub store: &'a Store,
    /// Those of the tables that it has named.
    pub files: Files,
}

impl<'a> Saver<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self {
            store,
            files: Files::default(),
        }
    }

    /// Moves what the tables hold in memory or in scratch to one file, so they should be equally long-lived.
    pub fn write_out<'t, K: Key>(
        &self,
        tables: impl IntoIterator<Item = &'t mut Table<K>>,
    ) -> Result<()> {
        let segments = tables.into_iter().flat_map(|table| &mut table.segments);
        let resident = segments.filter(|segment| match &segment.bytes {
            Bytes::Resident { .. } => true,
            Bytes::Mapped { file, .. } => file.is_scratch,
        });
        self.move_to_file(resident.collect())
    }

    fn move_to_file<K: Key>(&self, resident: Vec<&mut Segment<K>>) -> Result<()> {
        if resident.is_empty() {
            return Ok(());
        }
        if !self.store.folder.settle(TOLERATED_OVERDRAFT)? {
            return Err(StoreError::DiskLimit);
        }
        let mut file = self.store.folder.create(TableKind::Checkpoint)?;
        let mut places = Vec::new();
        for segment in &resident {
            copy_blocks(&segment.bytes, &mut file)?;
            places.push(finish_segment(
                &mut file,
                &segment.blocks,
                segment.block_bytes,
            )?);
        }
        let file = file.finish()?;
        for (segment, place) in resident.into_iter().zip(places) {
            let file = Arc::clone(&file);
            segment.bytes = Bytes::Mapped { file, place };
        }
        Ok(())
    }

    /// Names a table that [`Self::write_out`] has had.
    pub fn add<K>(&mut self, table: &Table<K>) -> SavedTable {
        let saved = table.segments.iter().map(|segment| {
            let Bytes::Mapped { file, place } = &segment.bytes else {
                unreachable!("a table is written out before it is named");
            };
            self.files.0.insert(file.number(), Arc::clone(file));
            SavedSegment {
                file: file.number(),
                place: *place,
            }
        });
        SavedTable(saved.collect())
    }

    /// For tables that another process has named.
    pub fn add_files(&mut self, files: &Files) {
        self.files.0.extend(files.0.clone());
    }

    /// Syncs the tables, calls `write_manifest`, and then removes the files that only the
    /// checkpoint before needed.
    pub fn commit(self, write_manifest: impl FnOnce(SavedFiles) -> Result<()>) -> Result<()> {
        let folder = &self.store.folder;
        let saved = SavedFiles {
            next_number: folder.next_number.load(Relaxed),
            ..self.files.listing()
        };
        folder.commit(self.files.0.into_values().collect(), || {
            write_manifest(saved)
        })
    }
}

fn copy_blocks(bytes: &Bytes, to: &mut NewFile) -> Result<()> {
    let (mapping, place) = match bytes {
        Bytes::Resident { bytes, .. } => return to.append_in_pieces(bytes),
        Bytes::Mapped { file, place } => (file.mapping()?, place),
    };
    let end = (place.start + place.block_bytes) as usize;
    for start in (place.start as usize..end).step_by(WRITE_SIZE) {
        let piece = start..end.min(start + WRITE_SIZE);
        to.append(&mapping.bytes()[piece.clone()])?;
        mapping.release(piece);
    }
    Ok(())
}

/// Opens the tables of one checkpoint.
pub struct Loader<'a> {
    store: &'a Store,
    pub files: Files,
}

impl<'a> Loader<'a> {
    pub fn new(store: &'a Store, saved: &SavedFiles) -> Result<Self> {
        let folder = &store.folder;
        folder.next_number.fetch_max(saved.next_number, Relaxed);
        let reopen = |(&number, &length)| Ok((number, folder.reopen(number, length)?));
        let files = saved.lengths.iter().map(reopen).collect::<Result<_>>()?;
        Ok(Self::of(store, Files(files)))
    }

    /// For files that are open already.
    pub fn of(store: &'a Store, files: Files) -> Self {
        Self { store, files }
    }

    pub fn load<K: Key>(&self, table: &SavedTable) -> Result<Table<K>> {
        let segments = table.0.iter().map(|segment| self.load_segment(segment));
        Ok(Table {
            segments: segments.collect::<Result<_>>()?,
        })
    }

    pub fn load_all<K: Key>(&self, tables: &[SavedTable]) -> Result<Vec<Table<K>>> {
        tables.iter().map(|table| self.load(table)).collect()
    }

    fn load_segment<K: Key>(&self, saved: &SavedSegment) -> Result<Segment<K>> {
        let file = listed(&self.files.0, saved.file)?;
        let index = Index::read(&*file.mapping()?, &saved.place, file.path())?;
        if index.key_words > K::WORDS {
            let why = "its keys are too wide for this search";
            return Err(StoreError::damaged(file.path(), why));
        }
        let bytes = (index.spans.len() * size_of::<Block<K>>()) as u64;
        let memory = self.store.indexes.reserve(bytes);
        let memory = memory.ok_or(StoreError::MemoryLimit)?;
        let firsts = index.firsts.chunks(index.key_words).map(K::from_words);
        let block = |(first, span)| Block::new(first, span, None);
        let mut blocks: Vec<_> = firsts.zip(index.spans).map(block).collect();
        arrange(&mut blocks);
        Ok(Segment {
            blocks,
            bytes: Bytes::Mapped {
                file: Arc::clone(file),
                place: saved.place,
            },
            block_bytes: saved.place.block_bytes,
            _room: vec![memory, self.store.folder.disk.charge(SEGMENT_OVERHEAD)],
        })
    }
}

fn listed<T>(files: &BTreeMap<u64, T>, number: u64) -> Result<&T> {
    let why = "the checkpoint does not list this file";
    let unlisted = || StoreError::damaged(Path::new(&table_name(number)), why);
    files.get(&number).ok_or_else(unlisted)
}

impl SavedFiles {
    pub(super) fn listing(lengths: impl Iterator<Item = (u64, u64)>) -> Self {
        Self {
            lengths: lengths.collect(),
            next_number: 0,
        }
    }

    /// Checks that every file is in `folder`, with its length.
    pub fn check_lengths(&self, folder: &Path) -> Result<()> {
        self.lengths.iter().try_for_each(|(&number, &length)| {
            Mapping::open(&folder.join(table_name(number)), length).map(drop)
        })
    }

    /// Reads every block of `table`, unless `is_enough` says to leave the rest.
    pub fn check_blocks(
        &self,
        table: &SavedTable,
        folder: &Path,
        is_enough: &dyn Fn() -> bool,
    ) -> Result<()> {
        for SavedSegment { file, place } in table.0.iter().take_while(|_| !is_enough()) {
            let path = folder.join(table_name(*file));
            let mapping = Mapping::open(&path, *listed(&self.lengths, *file)?)?;
            let index = Index::read(&mapping, place, &path)?;
            let mut spans: Vec<_> = index.spans.into_iter().enumerate().collect();
            spans.sort_unstable_by_key(|(_, span)| span.offset);
            let mut released = place.start as usize;
            for (number, span) in spans {
                let range = span.within(place.start);
                if crc32fast::hash(&mapping.bytes()[range.clone()]) != span.checksum {
                    let why = format!("block {number}: its checksum does not match");
                    return Err(StoreError::damaged(&path, why));
                }
                if range.end - released > WINDOW {
                    mapping.release(std::mem::replace(&mut released, range.end)..range.end);
                    if is_enough() {
                        return Ok(());
                    }
                }
            }
        }
        Ok(())
    }

    /// Forgets the files that none of `tables` uses.
    pub fn keep_only<'t>(&mut self, tables: impl IntoIterator<Item = &'t SavedTable>) {
        self.lengths = self.used_by(tables).lengths;
    }

    pub fn used_by<'t>(&self, tables: impl IntoIterator<Item = &'t SavedTable>) -> Self {
        let used = tables.into_iter().flat_map(|table| &table.0);
        Self::listing(
            used.filter_map(|segment| Some((segment.file, *self.lengths.get(&segment.file)?))),
        )
    }
}
