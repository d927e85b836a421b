//! Tells which of 512 patterns a state holds, all at once and without a branch.
//!
//! A *row* has a bit for each pattern. For every four slots, and each set of boxes on them, a row has
//! the patterns that need no other of the four. A state's patterns are in all of its rows.

use super::database::{Group, Pattern};
use crate::board::{Bits, Cell};
use crate::heuristics::geometry::WideBoard;

pub const BLOCK_PATTERNS: usize = 512;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Row(Bits<8>);

pub struct Block {
    pub groups: Vec<Group>,
    /// Each pattern has one of these, and the list is sorted so that they are few.
    first_slots: u128,
    /// The rows begin at this slot, since no pattern uses a lower one.
    lowest_slot: u32,
    by_four: Vec<[Row; 16]>,
    by_player: Vec<Row>,
}

impl Block {
    /// At most, on a board of 512 cells.
    pub const BYTES_PER_PATTERN: u64 = size_of::<Group>() as u64 + 2 * size_of::<Row>() as u64;

    /// `slots` has each cell's bit.
    pub fn new(wide: &WideBoard, patterns: &[Pattern], slots: &[u128]) -> Self {
        let slots_of = |cells: &[Cell]| {
            cells
                .iter()
                .fold(0, |bits, &cell| bits | slots[usize::from(cell)])
        };
        let needs: Vec<u128> = patterns
            .iter()
            .map(|pattern| slots_of(pattern.boxes()))
            .collect();
        let used = needs.iter().fold(0, |used, slots| used | slots);
        let lowest_slot = used.trailing_zeros();
        let rows = |slot: u32| {
            let fits =
                |index: usize, boxes: usize| (needs[index] >> slot) as usize & 15 & !boxes == 0;
            std::array::from_fn(|boxes| {
                Row((0..needs.len())
                    .filter(|&index| fits(index, boxes))
                    .collect())
            })
        };
        let mut by_player = vec![Row::default(); wide.board.cell_count()];
        for (index, pattern) in patterns.iter().enumerate() {
            for cell in wide.cells_of(wide.state_of_group(pattern.boxes(), pattern.player).region) {
                by_player[usize::from(cell)].0.0[index / 64] |= 1 << (index % 64);
            }
        }
        Self {
            groups: needs
                .iter()
                .zip(patterns)
                .map(|(&slots, pattern)| Group::new(slots, pattern.penalty))
                .collect(),
            first_slots: patterns
                .iter()
                .fold(0, |bits, pattern| bits | slots_of(&pattern.boxes()[..1])),
            by_four: (lowest_slot..=used.ilog2()).step_by(4).map(rows).collect(),
            lowest_slot,
            by_player,
        }
    }

    /// The indexes of the patterns that boxes on `slots` hold, with the player on `player`.
    #[inline(always)]
    pub fn held(&self, slots: u128, player: Cell) -> Bits<8> {
        if slots & self.first_slots == 0 {
            return Bits::EMPTY;
        }
        let mut held = self.by_player[usize::from(player)].0;
        let mut rest = slots >> self.lowest_slot;
        for rows in &self.by_four {
            held = held & rows[rest as usize & 15].0;
            rest >>= 4;
        }
        held
    }
}
