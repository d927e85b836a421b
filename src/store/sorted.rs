//! The hot loops over sorted keys: union of runs, and matching against a table.
//!
//! They avoid branches on the keys, which a processor cannot predict.

use super::block::room;
use super::{Codec, Key, Result, Table};

/// Merges the strictly increasing runs that lie end to end in `keys`, into one.
/// `ends` holds where each run ends.
pub fn unite<K: Key>(keys: &mut Vec<K>, ends: &mut Vec<usize>, spare: &mut Vec<K>) {
    while ends.len() > 1 {
        spare.resize(keys.len(), K::ZERO);
        let (mut start, mut written) = (0, 0);
        for pair in 0..ends.len().div_ceil(2) {
            let middle = ends[2 * pair];
            let end = ends.get(2 * pair + 1).copied().unwrap_or(middle);
            let (left, right) = (&keys[start..middle], &keys[middle..end]);
            written += unite_two(left, right, &mut spare[written..]);
            ends[pair] = written;
            start = end;
        }
        ends.truncate(ends.len().div_ceil(2));
        spare.truncate(written);
        std::mem::swap(keys, spare);
    }
}

fn unite_two<K: Key>(left: &[K], right: &[K], out: &mut [K]) -> usize {
    let (mut l, mut r, mut written) = (0, 0, 0);
    while l < left.len() && r < right.len() {
        let (a, b) = (left[l], right[r]);
        out[written] = std::hint::select_unpredictable(a < b, a, b);
        written += 1;
        l += usize::from(a <= b);
        r += usize::from(b <= a);
    }
    let rest = if l < left.len() {
        &left[l..]
    } else {
        &right[r..]
    };
    out[written..][..rest.len()].copy_from_slice(rest);
    written + rest.len()
}

/// Keeps the keys for which `keep` holds, given each key's position.
#[inline(always)]
pub fn compact<K: Key>(keys: &mut Vec<K>, mut keep: impl FnMut(usize, &K) -> bool) {
    let mut kept = 0usize;
    for index in 0..keys.len() {
        let key = keys[index];
        let wanted = keep(index, &key);
        keys[kept] = key;
        kept += usize::from(wanted);
    }
    keys.truncate(kept);
}

pub fn sort_distinct<K: Key>(keys: &mut Vec<K>) {
    keys.sort_unstable();
    keep_least(keys, 0);
}

/// Of sorted keys that differ only in their `low_bits`, keeps the first.
#[inline(always)]
pub fn keep_least<K: Key>(keys: &mut Vec<K>, low_bits: usize) {
    let mut previous = None;
    compact(keys, |_, key| {
        previous.replace(key.with_low(low_bits, 0)) != previous
    });
}

/// Marks which of some sorted keys occur in tables.
#[derive(Default)]
pub struct Matcher<K> {
    marks: Vec<bool>,
    /// Two bits for each key's hash. It only selects what is then compared exactly.
    filter: Vec<u64>,
    suspects: Vec<K>,
}

impl<K: Key> Matcher<K> {
    /// Starts on new keys, with none marked.
    pub fn reset(&mut self, keys: &[K]) {
        self.marks.clear();
        self.marks.resize(keys.len(), false);
        self.filter.clear();
    }

    /// Marks by walking both lists: best when the table holds many of the keys.
    pub fn mark_common(
        &mut self,
        keys: &[K],
        table: &Table<K>,
        codec: &mut Codec<K>,
    ) -> Result<()> {
        table.scan_near(keys, codec, |held, near| {
            let (keys, marks) = (&keys[near.clone()], &mut self.marks[near]);
            let (mut k, mut h) = (0, 0);
            while k < keys.len() && h < held.len() {
                let (key, other) = (keys[k], held[h]);
                marks[k] |= key == other;
                k += usize::from(key <= other);
                h += usize::from(other <= key);
            }
        })
    }

    /// Marks through the filter, at a cost that does not grow with the number of `keys`:
    /// best for many tables that hold few of them.
    pub fn mark_rare(&mut self, keys: &[K], table: &Table<K>, codec: &mut Codec<K>) -> Result<()> {
        let words = (keys.len() / 4).next_power_of_two();
        let probe = |key: &K| {
            let hash = key.hash();
            let bits = 1 << (hash >> 58) | 1 << (hash >> 52 & 63);
            ((hash >> 30) as usize & (words - 1), bits)
        };
        if self.filter.is_empty() {
            self.filter.resize(words, 0);
            for (word, bits) in keys.iter().map(probe) {
                self.filter[word] |= bits;
            }
        }
        table.scan_near(keys, codec, |held, near| {
            let filter = &self.filter[..words];
            let suspects = room(&mut self.suspects, held.len());
            let mut count = 0;
            for key in held {
                let (word, bits) = probe(key);
                suspects[count] = *key;
                count += usize::from(filter[word] & bits == bits);
            }
            let mut at = near.start;
            for suspect in &suspects[..count] {
                at += gallop(&keys[at..near.end], suspect);
                if keys.get(at) == Some(suspect) {
                    self.marks[at] = true;
                }
            }
        })
    }

    pub fn first_marked(&self, keys: &[K]) -> Option<K> {
        Some(keys[self.marks.iter().position(|&marked| marked)?])
    }

    /// Keeps the keys whose mark equals `marked`, and starts again on those.
    pub fn retain(&mut self, keys: &mut Vec<K>, marked: bool) {
        compact(keys, |index, _| self.marks[index] == marked);
        self.reset(keys);
    }
}

/// The number of `keys` below `wanted`, expected to be small.
#[inline(always)]
fn gallop<K: Key>(keys: &[K], wanted: &K) -> usize {
    let (mut start, mut step) = (0, 32);
    while keys.get(start + step).is_some_and(|key| key < wanted) {
        start += step;
        step *= 4;
    }
    start + keys[start..keys.len().min(start + step)].partition_point(|key| key < wanted)
}
