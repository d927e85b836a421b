//! Cuts a merge into key ranges, from the tables' indexes alone.
//!
//! A range's keys must fit a worker's buffer. It should be small, to stay in the cache and to
//! let a pause come soon, but each range decodes a block of every table at its edge.

use super::{MergeRules, Run};
use crate::store::{Key, KeyRange, MemoryPlan, Table};

/// Work is counted in keys of runs; this many keys of other tables cost as much as one.
const COMPARED_PER_MERGED: usize = 6;
/// A filter makes each key about this much dearer.
const FILTERED_PER_MERGED: usize = 16;
const MIN_WORK: usize = 1 << 10;
const USUAL_WORK: usize = 1 << 16;
const MAX_WORK: usize = 1 << 22;

/// A place to cut, and what lies between it and the same table's next one.
struct Mark<K> {
    key: K,
    merged: usize,
    work: usize,
}

pub(super) fn cut<K: Key>(
    whole: KeyRange<K>,
    runs: &[Run<K>],
    compared: &[&Table<K>],
    rules: &MergeRules<K>,
    plan: &MemoryPlan,
) -> Vec<KeyRange<K>> {
    let mut marks = Vec::new();
    // What a range may hold of blocks that began before it, and what it costs to decode those.
    let (mut edge_keys, mut edge_work) = (0, 0);
    for run in runs {
        let before = marks.len();
        match run {
            Run::Held { keys, .. } => {
                let pieces =
                    keys.chunks((keys.len() / 64).max(256).min(plan.run_block_keys::<K>()));
                marks.extend(pieces.map(|keys| Mark {
                    key: keys[0],
                    merged: keys.len(),
                    work: keys.len(),
                }));
            }
            Run::Stored(table) => {
                marks.extend(table.blocks().map(|block| Mark {
                    key: *block.first,
                    merged: block.keys,
                    work: block.keys,
                }));
                edge_work += plan.run_block_keys::<K>() / COMPARED_PER_MERGED;
            }
        }
        edge_keys += marks[before..]
            .iter()
            .map(|mark| mark.merged)
            .max()
            .unwrap_or(0);
    }
    for table in compared {
        let mut largest = 0;
        for block in table.blocks().filter(|block| block.compressed) {
            largest = largest.max(block.keys / COMPARED_PER_MERGED);
            marks.push(Mark {
                key: *block.first,
                merged: 0,
                work: block.keys / COMPARED_PER_MERGED,
            });
        }
        edge_work += largest;
    }
    // Keys that differ only in cost must meet in one range.
    marks
        .iter_mut()
        .for_each(|mark| mark.key = mark.key.with_low(rules.cost_bits, 0));
    marks.retain(|mark| whole.contains(&mark.key));
    marks.sort_unstable_by_key(|mark| mark.key);

    let capacity = plan.buffer_keys::<K>();
    let max_merged = capacity.saturating_sub(edge_keys).max(capacity / 4);
    let dearer = if rules.filter.is_some() {
        FILTERED_PER_MERGED
    } else {
        1
    };
    let min_work = edge_work.clamp(MIN_WORK, MAX_WORK) / dearer;
    let usual_work = (16 * edge_work).clamp(USUAL_WORK, MAX_WORK) / dearer;
    let mut remaining: usize = marks.iter().map(|mark| mark.work).sum();
    let mut ranges = Vec::new();
    let (mut from, mut merged, mut work) = (whole.from, 0, 0);
    for mark in marks {
        // Ranges shrink towards the end, so that the workers finish together.
        let share = if plan.threads > 1 {
            remaining / (2 * plan.threads)
        } else {
            remaining
        };
        let is_full =
            merged + mark.merged > max_merged || work >= share.clamp(min_work, usual_work);
        if is_full && mark.key > from {
            ranges.push(KeyRange {
                from,
                to: Some(mark.key),
            });
            remaining -= work;
            (from, merged, work) = (mark.key, 0, 0);
        }
        merged += mark.merged;
        work += mark.work;
    }
    ranges.push(KeyRange { from, to: whole.to });
    ranges
}
