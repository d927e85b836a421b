//! How a search divides its memory. Nothing here changes what a search finds.

use super::mapping::WINDOW;

const MIB: u64 = 1 << 20;
/// A thread's mapped windows, zstd contexts, block buffers, cache of children and stack.
const THREAD_OVERHEAD: u64 = 2 * WINDOW as u64 + 2 * MIB;
const MIN_BUFFER: u64 = 128 << 10;
/// Larger buffers sort more slowly, and make a stop wait longer.
const MAX_BUFFER: u64 = 32 * MIB;
/// Past this, the page cache serves as well, and a checkpoint has less to write.
const MAX_RESIDENT: u64 = 32 * MIB;
const MAX_DECODED: u64 = 96 * MIB;
const LAYER_BLOCK_BYTES: usize = 128 << 10;
const MAX_BLOCK_KEYS: usize = 8192;

#[derive(Clone, Copy, Debug)]
pub struct MemoryPlan {
    pub total_bytes: u64,
    pub threads: usize,
    /// The size of each of a thread's two key buffers.
    pub buffer_bytes: usize,
    pub max_block_keys: usize,
    /// The most runs that are merged at once.
    pub fan_in: usize,
    pub resident_bytes: u64,
    pub decoded_bytes: u64,
    pub held_bytes: u64,
    pub index_bytes: u64,
}

impl MemoryPlan {
    /// Uses fewer threads than asked if they do not fit; `None` if not even one does.
    pub fn new(bytes: u64, threads: usize) -> Option<Self> {
        let threads = (threads as u64).min(bytes / (2 * THREAD_OVERHEAD)).max(1);
        let rest = bytes.checked_sub(threads * THREAD_OVERHEAD)?;
        // Two buffers, and a filter and marks that take at most as much as one more.
        let buffer = (rest * 5 / 8 / threads / 3).min(MAX_BUFFER);
        (buffer >= MIN_BUFFER).then_some(Self {
            total_bytes: bytes,
            threads: threads as usize,
            buffer_bytes: buffer as usize,
            max_block_keys: MAX_BLOCK_KEYS,
            fan_in: 128,
            resident_bytes: (rest / 16).min(MAX_RESIDENT),
            decoded_bytes: (rest / 8).min(MAX_DECODED),
            held_bytes: (rest / 16).min(threads * buffer),
            index_bytes: rest / 8,
        })
    }

    pub fn buffer_keys<K>(&self) -> usize {
        (self.buffer_bytes / size_of::<K>()).max(4)
    }

    pub fn layer_block_keys<K>(&self) -> usize {
        (LAYER_BLOCK_BYTES / size_of::<K>()).min(self.max_block_keys)
    }

    /// Small enough that one block of every run fills only half a buffer.
    pub fn run_block_keys<K>(&self) -> usize {
        let most = self.layer_block_keys::<K>();
        (self.buffer_keys::<K>() / (2 * self.fan_in)).clamp(most.min(2), most)
    }
}
