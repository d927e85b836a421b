//! A segment: blocks in key order, and the index that finds them.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::block::Span;
use super::file::TableFile;
use super::mapping::WINDOW;
use super::{Codec, Key, Reservation, Result, StoreError, encoding};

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
        start: usize,
    },
}

pub(super) struct Segment<K> {
    pub blocks: Vec<Block<K>>,
    pub bytes: Bytes,
    /// The size of the blocks, without the index.
    pub block_bytes: u64,
    pub _memory: Vec<Reservation>,
}

/// Follows the blocks in a file.
#[derive(Serialize, Deserialize)]
struct Index {
    key_words: usize,
    firsts: Vec<u64>,
    spans: Vec<Span>,
}

pub(super) fn index_bytes<K: Key>(blocks: &[Block<K>]) -> Vec<u8> {
    encoding::to_bytes(&Index {
        key_words: K::WORDS,
        firsts: blocks
            .iter()
            .flat_map(|block| block.first.to_words())
            .collect(),
        spans: blocks.iter().map(|block| block.span).collect(),
    })
}

/// Puts blocks in key order and numbers their keys.
pub(super) fn arrange<K: Key>(blocks: &mut [Block<K>]) {
    blocks.sort_unstable_by(|a, b| a.first.cmp(&b.first));
    let mut before = 0;
    for block in blocks {
        block.before = before;
        before += u64::from(block.span.keys);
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
            touched: None,
        }
    }
}

/// Decodes blocks, and releases their mapped pages behind itself.
pub(super) struct Reader<'a, K> {
    segment: &'a Segment<K>,
    touched: Option<Range<usize>>,
}

impl<'a, K: Key> Reader<'a, K> {
    pub fn read<'b>(&mut self, index: usize, codec: &'b mut Codec<K>) -> Result<&'b [K]>
    where
        'a: 'b,
    {
        let Block {
            first,
            span,
            decoded,
            ..
        } = &self.segment.blocks[index];
        if let Some(keys) = decoded {
            return Ok(keys);
        }
        let within = |start: usize| {
            let start = start + span.offset as usize;
            start..start + span.bytes as usize
        };
        let (bytes, path) = match &self.segment.bytes {
            Bytes::Resident { bytes, .. } => (&bytes[within(0)], Path::new("a table in memory")),
            Bytes::Mapped { file, start } => {
                self.touch(within(*start));
                (&file.mapping.bytes()[within(*start)], file.path())
            }
        };
        codec
            .decode(first, span, bytes)
            .map_err(|why| StoreError::damaged(path, format!("block {index}: {why}")))
    }

    /// Keeps the bytes read since the last release within one window's length.
    fn touch(&mut self, range: Range<usize>) {
        let joined = self
            .touched
            .as_ref()
            .map(|old| old.start.min(range.start)..old.end.max(range.end));
        match joined {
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
        if let (Some(range), Bytes::Mapped { file, .. }) =
            (self.touched.take(), &self.segment.bytes)
        {
            file.mapping.release(range);
        }
    }
}

impl<K> Drop for Reader<'_, K> {
    fn drop(&mut self) {
        self.release();
    }
}
