#[cfg(target_os = "linux")]
mod maps;
mod sets;
mod tables;

use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;
use crate::testing::{ScratchStore, cramped_plan};

/// Clusters at every magnitude, so that differences have every length, and both extremes.
fn random_keys<K: Key>(rng: &mut Rng, clusters: usize) -> Vec<K> {
    let mut keys = BTreeSet::from([K::ZERO, K::from_fn(|_| u64::MAX)]);
    for _ in 0..clusters {
        let top = rng.usize(..K::WORDS);
        let mut key = K::from_fn(|index| if index < top { rng.u64(..) } else { 0 });
        key.set_word(top, rng.u64(..) >> rng.u32(..64));
        for _ in 0..rng.usize(1..8) {
            keys.insert(key);
            key = key.plus(&K::from_words(&[rng.u64(1..1000)]));
        }
    }
    keys.into_iter().collect()
}

fn some_of<K: Key>(rng: &mut Rng, keys: &[K], one_in: usize) -> Vec<K> {
    keys.iter()
        .copied()
        .filter(|_| rng.usize(..one_in) == 0)
        .collect()
}

fn write<K: Key>(scratch: &ScratchStore, keys: &[K]) -> Result<Table<K>> {
    TableWriter::write(&scratch.store, TableKind::Layer, keys, &mut Codec::new())
}

fn write_in_segments<K: Key>(scratch: &ScratchStore, keys: &[K]) -> Table<K> {
    let mut table = Table::empty();
    for part in keys.chunks(keys.len() / 4 + 1) {
        table.extend(write(scratch, part).unwrap());
    }
    table
}

fn read<K: Key>(table: &Table<K>, range: KeyRange<K>) -> Result<Vec<K>> {
    let mut keys = Vec::new();
    table.scan(&range, &mut Codec::new(), |block| {
        keys.extend_from_slice(block)
    })?;
    Ok(keys)
}

fn on_disk(max_block_keys: usize) -> ScratchStore {
    ScratchStore::new(
        MemoryPlan {
            max_block_keys,
            ..cramped_plan(1, 1 << 20)
        },
        u64::MAX,
    )
}
