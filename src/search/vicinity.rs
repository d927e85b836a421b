//! The states that differ in only a few boxes from those of some known solutions.
//!
//! A search that is held to them proves nothing. The idea is Gouezel's vicinity search, but the
//! set is never listed: a state is tested when it is reached, so only reachable ones take room.

use std::ops::Range;
use std::sync::Arc;

use crate::board::{Board, Cell, Packing, Position, Push};
use crate::store::Key;
use crate::store::sorted::compact;
use crate::work::Limits;

/// A box may be any distance from its place.
pub const ANYWHERE: usize = usize::MAX;
const MAX_DISPLACED: usize = 16;
const NO_SLOT: u32 = u32::MAX;

pub struct Vicinity {
    board: Arc<Board>,
    /// How many rows and columns each displaced box may be from a vacated cell, falling.
    radii: Vec<usize>,
    /// The cells that the known states use are numbered as slots.
    slot_of_cell: Vec<u32>,
    cell_of_slot: Vec<Cell>,
    words: usize,
    /// A set of slots for each known state, and the states of each solution.
    known: Vec<u64>,
    solutions: Vec<Range<usize>>,
}

/// One thread's buffer, and the known state that was last near.
#[derive(Default)]
pub struct Probe {
    slots: Vec<u64>,
    last_near: usize,
}

impl Vicinity {
    /// Each of `solutions` is pushes of `boxes`. A single box may always be anywhere.
    pub fn new(board: &Arc<Board>, boxes: &[Cell], solutions: &[&[Push]], radii: &[usize]) -> Self {
        let to = |push: &Push| board.next(push.from, push.direction);
        let (mut slot_of_cell, mut cell_of_slot) = (vec![NO_SLOT; board.cell_count()], Vec::new());
        for cell in boxes
            .iter()
            .copied()
            .chain(solutions.iter().copied().flatten().map(to))
        {
            if slot_of_cell[usize::from(cell)] == NO_SLOT {
                slot_of_cell[usize::from(cell)] = cell_of_slot.len() as u32;
                cell_of_slot.push(cell);
            }
        }
        let mut vicinity = Self {
            board: Arc::clone(board),
            radii: radii[..radii.len().min(MAX_DISPLACED)].to_vec(),
            words: cell_of_slot.len().div_ceil(64),
            slot_of_cell,
            cell_of_slot,
            known: Vec::new(),
            solutions: Vec::new(),
        };
        for pushes in solutions {
            let (first, mut slots) = (
                vicinity.known.len() / vicinity.words,
                vec![0; vicinity.words],
            );
            vicinity.flip(&mut slots, boxes);
            vicinity.known.extend(&slots);
            for push in *pushes {
                vicinity.flip(&mut slots, &[push.from, to(push)]);
                vicinity.known.extend(&slots);
            }
            vicinity.solutions.push(first..first + pushes.len() + 1);
        }
        vicinity
    }

    #[inline]
    fn flip(&self, slots: &mut [u64], cells: &[Cell]) {
        for &cell in cells {
            let slot = self.slot_of_cell[usize::from(cell)] as usize;
            if let Some(word) = slots.get_mut(slot / 64) {
                *word ^= 1 << (slot % 64);
            }
        }
    }

    pub fn contains(&self, boxes: &[Cell], probe: &mut Probe) -> bool {
        probe.slots.clear();
        probe.slots.resize(self.words, 0);
        self.flip(&mut probe.slots, boxes);
        if self.distance(probe.last_near, boxes, &probe.slots) == 0 {
            return true;
        }
        for states in &self.solutions {
            let mut at = states.start;
            while at < states.end {
                match self.distance(at, boxes, &probe.slots) {
                    0 => {
                        probe.last_near = at;
                        return true;
                    }
                    distance => at += distance,
                }
            }
        }
        false
    }

    /// At least how many pushes further on a known state can be near; 0 if this one is.
    #[inline]
    fn distance(&self, state: usize, boxes: &[Cell], slots: &[u64]) -> usize {
        let known = &self.known[state * self.words..][..self.words];
        let vacated = known.iter().zip(slots).map(|(known, slots)| known & !slots);
        let count = vacated.clone().map(u64::count_ones).sum::<u32>() as usize;
        if count > self.radii.len() {
            return count - self.radii.len();
        }
        if count <= 1 || self.radii[count - 1] == ANYWHERE {
            return 0;
        }
        let mut places = [(0, 0); MAX_DISPLACED];
        let mut found = 0;
        for (index, word) in vacated.enumerate() {
            word.for_each_bit(|bit| {
                places[found] = self.board.place(self.cell_of_slot[index * 64 + bit]);
                found += 1;
            });
        }
        let is_displaced = |&&cell: &&Cell| {
            let slot = self.slot_of_cell[usize::from(cell)] as usize;
            known
                .get(slot / 64)
                .is_none_or(|word| word >> (slot % 64) & 1 == 0)
        };
        let mut gaps = [0; MAX_DISPLACED];
        for (gap, &cell) in gaps.iter_mut().zip(boxes.iter().filter(is_displaced)) {
            let (x, y) = self.board.place(cell);
            let gaps = places[..count]
                .iter()
                .map(|place| x.abs_diff(place.0) + y.abs_diff(place.1));
            *gap = gaps.min().unwrap_or(0);
        }
        gaps[..count].sort_unstable();
        let excess = gaps[..count]
            .iter()
            .rev()
            .zip(&self.radii)
            .any(|(gap, radius)| gap > radius);
        usize::from(excess)
    }

    /// Keeps the keys that lie in the vicinity. False, with `keys` spoilt, if a stop came first.
    pub(super) fn retain<K: Key>(
        &self,
        packing: &Packing,
        keys: &mut Vec<K>,
        limits: &Limits,
    ) -> bool {
        let (mut position, mut probe, mut is_whole) = (Position::default(), Probe::default(), true);
        compact(keys, |index, key| {
            is_whole = is_whole && (index % 1024 != 1023 || !limits.must_stop());
            is_whole && {
                packing.unpack_into(key, &mut position);
                self.contains(&position.boxes, &mut probe)
            }
        });
        is_whole
    }
}
