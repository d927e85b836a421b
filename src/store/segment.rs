//! A segment: blocks in key order, and the index that finds them.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::block::Span;
use super::folder::{NewFile, TableFile};
use super::mapping::{Mapping, WINDOW};
use super::{Codec, Key, Reservation, Result, StoreError, encoding};

/// What a segment adds to the files of a checkpoint, with all their copies.
pub(super) const SEGMENT_OVERHEAD: u64 = 768;

pub(super) struct Block<K> {
    pub first: K,
    /// How many keys of the segment come before this block.
    pub before: u64,
    pub span: Span,
    pub decoded: Option<Box<[K]>>,
}

pub(super) enum Bytes {
    Resident {
        bytes: Vec<u8>,
        _room: [Reservation; 2],
    },
    Mapped {
        file: Arc<TableFile>,
        place: Place,
    },
}

pub(super) struct Segment<K> {
    pub blocks: Vec<Block<K>>,
    pub bytes: Bytes,
    /// The size of the blocks, without the index.
    pub block_bytes: u64,
    pub _room: Vec<Reservation>,
}

/// Where a segment lies in its file: the blocks, then the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Place {
    pub start: u64,
    pub block_bytes: u64,
    index_bytes: u64,
    index_checksum: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Index {
    pub key_words: usize,
    pub firsts: Vec<u64>,
    pub spans: Vec<Span>,
}

/// Writes the index of the segment whose blocks end the file.
pub(super) fn finish_segment<K: Key>(
    file: &mut NewFile,
    blocks: &[Block<K>],
    block_bytes: u64,
) -> Result<Place> {
    let firsts = blocks.iter().flat_map(|block| block.first.to_words());
    let index = encoding::to_bytes(&Index {
        key_words: K::WORDS,
        firsts: firsts.collect(),
        spans: blocks.iter().map(|block| block.span).collect(),
    });
    let start = file.len() - block_bytes;
    file.append(&index)?;
    Ok(Place {
        start,
        block_bytes,
        index_bytes: index.len() as u64,
        index_checksum: crc32fast::hash(&index),
    })
}

impl Index {
    pub fn read(mapping: &Mapping, place: &Place, path: &Path) -> Result<Self> {
        let damaged = |why: &str| StoreError::damaged(path, format!("its index {why}"));
        let start = place.start.saturating_add(place.block_bytes) as usize;
        let range = start..start.saturating_add(place.index_bytes as usize);
        let Some(bytes) = mapping.bytes().get(range.clone()) else {
            return Err(damaged("lies past its end"));
        };
        if crc32fast::hash(bytes) != place.index_checksum {
            return Err(damaged("does not match its checksum"));
        }
        let index: Self = encoding::from_bytes(bytes)
            .map_err(|why| damaged(&format!("cannot be read: {why}")))?;
        mapping.release(range);
        let fits = |span: &Span| {
            span.keys > 0 && span.offset.saturating_add(span.bytes.into()) <= place.block_bytes
        };
        let is_sound = !index.firsts.is_empty()
            && index.spans.len().checked_mul(index.key_words) == Some(index.firsts.len())
            && index.spans.iter().all(fits);
        if !is_sound {
            return Err(damaged("does not fit its blocks"));
        }
        Ok(index)
    }
}

/// Puts blocks in key order and numbers their keys.
pub(super) fn arrange<K: Key>(blocks: &mut [Block<K>]) {
    blocks.sort_unstable_by_key(|block| block.first);
    let mut before = 0;
    for block in blocks {
        block.before = before;
        before += u64::from(block.span.keys);
    }
}

impl<K> Block<K> {
    /// [`arrange`] then numbers its keys.
    pub fn new(first: K, span: Span, decoded: Option<Box<[K]>>) -> Self {
        Self {
            first,
            before: 0,
            span,
            decoded,
        }
    }
}

impl<K: Key> Segment<K> {
    pub fn len(&self) -> u64 {
        self.blocks
            .last()
            .map_or(0, |block| block.before + u64::from(block.span.keys))
    }

    /// The block that would hold `key`, or the first.
    pub fn block_of(&self, key: &K) -> usize {
        self.blocks
            .partition_point(|block| block.first <= *key)
            .saturating_sub(1)
    }

    pub fn reader(&self) -> Reader<'_, K> {
        Reader {
            segment: self,
            mapping: None,
            touched: None,
        }
    }
}

/// Decodes blocks, and releases their mapped pages behind itself.
pub(super) struct Reader<'a, K> {
    segment: &'a Segment<K>,
    /// From the first block that is not in memory.
    mapping: Option<Arc<Mapping>>,
    touched: Option<Range<usize>>,
}

impl<'a, K: Key> Reader<'a, K> {
    pub fn read<'b>(&mut self, index: usize, codec: &'b mut Codec<K>) -> Result<&'b [K]>
    where
        'a: 'b,
    {
        let block = &self.segment.blocks[index];
        let span = &block.span;
        if let Some(keys) = &block.decoded {
            return Ok(keys);
        }
        let (bytes, path) = match &self.segment.bytes {
            Bytes::Resident { bytes, .. } => {
                (&bytes[span.within(0)], Path::new("a table in memory"))
            }
            Bytes::Mapped { file, place } => {
                self.touch(span.within(place.start));
                let mapping = match &self.mapping {
                    Some(mapping) => mapping,
                    None => self.mapping.insert(file.mapping()?),
                };
                (&mapping.bytes()[span.within(place.start)], file.path())
            }
        };
        codec
            .decode(&block.first, span, bytes)
            .map_err(|why| StoreError::damaged(path, format!("block {index}: {why}")))
    }

    /// Keeps the bytes read since the last release within one window's length.
    fn touch(&mut self, range: Range<usize>) {
        let join = |old: &Range<usize>| old.start.min(range.start)..old.end.max(range.end);
        match self.touched.as_ref().map(join) {
            Some(joined) if joined.len() <= WINDOW => self.touched = Some(joined),
            _ => {
                self.release();
                self.touched = Some(range);
            }
        }
    }
}

impl<K> Reader<'_, K> {
    fn release(&mut self) {
        if let (Some(range), Some(mapping)) = (self.touched.take(), &self.mapping) {
            mapping.release(range);
        }
    }
}

impl<K> Drop for Reader<'_, K> {
    fn drop(&mut self) {
        self.release();
    }
}
