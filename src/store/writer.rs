//! Writes one segment, in memory while that is allowed and to a file after.
//!
//! Threads may add disjoint ranges of keys in any order: the index puts them right.

use std::path::Path;
use std::sync::Mutex;

use super::block::Span;
use super::folder::{NewFile, TableKind, WRITE_SIZE};
use super::segment::{Block, Bytes, SEGMENT_OVERHEAD, Segment, arrange, finish_segment};
use super::{Codec, Key, Parcel, Reservation, Result, Store, StoreError, Table};

/// A search this small runs in memory whatever the disk limit.
const ALWAYS_ALLOWED: u64 = 64 << 10;

pub struct TableWriter<'a, K> {
    store: &'a Store,
    kind: TableKind,
    state: Mutex<State<'a, K>>,
}

struct State<'a, K> {
    blocks: Vec<Block<K>>,
    /// All the bytes while there is no file, else those not yet written.
    pending: Vec<u8>,
    length: u64,
    file: Option<NewFile<'a>>,
    resident: Reservation,
    disk: Reservation,
    decoded: Reservation,
    index: Reservation,
}

impl<'a, K: Key> TableWriter<'a, K> {
    pub fn new(store: &'a Store, kind: TableKind) -> Self {
        let state = State {
            blocks: Vec::new(),
            pending: Vec::new(),
            length: 0,
            file: None,
            resident: store.resident.empty(),
            disk: store.folder.disk.empty(),
            decoded: store.decoded.empty(),
            index: store.indexes.empty(),
        };
        Self {
            store,
            kind,
            state: Mutex::new(state),
        }
    }

    /// A table of strictly increasing `keys`.
    pub fn write(
        store: &'a Store,
        kind: TableKind,
        keys: &[K],
        codec: &mut Codec<K>,
    ) -> Result<Table<K>> {
        let writer = Self::new(store, kind);
        writer.add(keys, codec)?;
        writer.finish_below(None)
    }

    /// Adds strictly increasing keys, from a range that no other call touches.
    /// After an error the writer must be dropped.
    pub fn add(&self, keys: &[K], codec: &mut Codec<K>) -> Result<()> {
        let most = match self.kind {
            TableKind::Run => self.store.plan.run_block_keys::<K>(),
            _ => self.store.plan.layer_block_keys::<K>(),
        };
        // Equal blocks compress better than full ones and a small remainder.
        let size = keys.len().div_ceil(keys.len().div_ceil(most).max(1)).max(1);
        for keys in keys.chunks(size) {
            let (span, bytes) = codec
                .encode(keys)
                .map_err(StoreError::io("compress", Path::new("a block")))?;
            let mut state = self.state.lock().expect("no writer panics");
            let span = state.add_block(self.store, self.kind, span, bytes)?;
            let keep =
                self.kind == TableKind::Layer && state.decoded.try_grow(size_of_val(keys) as u64);
            let decoded = keep.then(|| keys.into());
            state.blocks.push(Block::new(keys[0], span, decoded));
        }
        Ok(())
    }

    /// As [`Self::add`], for keys that another process has compressed.
    pub fn add_parcel(&self, parcel: &Parcel) -> Result<()> {
        let state = &mut *self.state.lock().expect("no writer panics");
        for (first, span) in parcel.firsts.chunks(K::WORDS).zip(&parcel.spans) {
            let bytes = &parcel.bytes[span.within(0)];
            let span = state.add_block(self.store, self.kind, *span, bytes)?;
            (state.blocks).push(Block::new(K::from_words(first), span, None));
        }
        // Many runs may be arriving at once, so none keeps a buffer.
        match &mut state.file {
            Some(file) => file.append_in_pieces(&std::mem::take(&mut state.pending)),
            None => Ok(()),
        }
    }

    /// Leaves out the ranges that were added from `end` on.
    pub fn finish_below(self, end: Option<K>) -> Result<Table<K>> {
        let mut state = self.state.into_inner().expect("no writer panics");
        let is_kept = |block: &Block<K>| end.is_none_or(|end| block.first < end);
        state.blocks.retain(is_kept);
        if state.blocks.is_empty() {
            return Ok(Table::empty());
        }
        arrange(&mut state.blocks);
        state.blocks.shrink_to_fit();
        let bytes = match state.file {
            Some(mut file) => {
                file.append_in_pieces(&state.pending)?;
                let place = finish_segment(&mut file, &state.blocks, state.length)?;
                let file = file.finish()?;
                Bytes::Mapped { file, place }
            }
            None => {
                state.pending.shrink_to_fit();
                Bytes::Resident {
                    bytes: state.pending,
                    _room: [state.resident, state.disk],
                }
            }
        };
        let overhead = self.store.folder.disk.charge(SEGMENT_OVERHEAD);
        let segment = Segment {
            blocks: state.blocks,
            bytes,
            block_bytes: state.length,
            _room: vec![state.decoded, state.index, overhead],
        };
        Ok(Table {
            segments: vec![segment],
        })
    }
}

impl<'a, K> State<'a, K> {
    /// Gives `span` its place in the segment.
    fn add_block(
        &mut self,
        store: &'a Store,
        kind: TableKind,
        span: Span,
        bytes: &[u8],
    ) -> Result<Span> {
        if !self.index.try_grow(size_of::<Block<K>>() as u64) {
            return Err(StoreError::MemoryLimit);
        }
        let offset = self.length;
        self.append(store, kind, bytes)?;
        Ok(Span { offset, ..span })
    }

    fn append(&mut self, store: &'a Store, kind: TableKind, bytes: &[u8]) -> Result<()> {
        let size = bytes.len() as u64;
        if self.file.is_none() {
            let with_index = size + size_of::<Block<K>>() as u64;
            if !self.resident.try_grow(size) {
                self.disk.release();
                let file = self.file.insert(store.folder.create(kind)?);
                file.append_in_pieces(&std::mem::take(&mut self.pending))?;
                self.resident.release();
            } else if store.resident.used() <= ALWAYS_ALLOWED && !store.folder.has_files() {
                self.disk.force_grow(with_index);
            } else {
                store.folder.take_room(kind, &mut self.disk, with_index)?;
            }
        }
        self.length += size;
        self.pending.extend_from_slice(bytes);
        if let Some(file) = &mut self.file
            && self.pending.len() >= WRITE_SIZE
        {
            file.append(&self.pending)?;
            self.pending.clear();
        }
        Ok(())
    }
}
