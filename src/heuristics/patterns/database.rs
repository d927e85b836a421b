//! One side's patterns, and the best way to add up those that a state holds.

use std::sync::Arc;

use super::block::{BLOCK_PATTERNS, Block};
use crate::board::{Cell, WALL};
use crate::config::MAX_PATTERN_BOXES;
use crate::heuristics::geometry::{Costs, WideBoard};

/// The most cells that the patterns of a level may use.
pub(super) const MAX_SLOTS: usize = 128;
pub(super) const DEAD: u8 = u8::MAX;
/// Of the patterns that a state holds, only this many of the best are tried in every combination.
const MAX_COMBINED: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// Rising, and then `WALL`.
    pub(super) cells: [Cell; MAX_PATTERN_BOXES],
    /// A cell of the player's region.
    pub player: Cell,
    pub penalty: u8,
}

pub struct PatternDatabase {
    pub wide: Arc<WideBoard>,
    /// Those that the penalties are counted in.
    pub costs: Arc<Costs>,
    /// The most boxes in a pattern; 0 before any are built.
    pub boxes: usize,
    /// Sorted.
    pub list: Vec<Pattern>,
    /// Each cell's bit, if a pattern uses it.
    slots: Vec<u128>,
    blocks: Vec<Block>,
}

/// Some boxes with a penalty. The order puts the highest penalty first, and then the fewest boxes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Group {
    /// `| 255 less the penalty | the number of slots |`
    rank: u16,
    slots: u128,
}

impl Group {
    pub fn new(slots: u128, penalty: u8) -> Self {
        Self {
            rank: u16::from_be_bytes([!penalty, slots.count_ones() as u8]),
            slots,
        }
    }

    fn penalty(self) -> u8 {
        !self.rank.to_be_bytes()[0]
    }
}

/// A buffer for the patterns that one state holds.
#[derive(Clone, Default)]
pub struct Penalties(Vec<Group>);

impl Penalties {
    /// The most that groups with no box in common add.
    pub fn best(&mut self) -> u32 {
        self.0.sort_unstable();
        best_disjoint(&self.0, 0, 0)
    }
}

impl Pattern {
    /// `| cells (4 x 16 bits) | player (16) | penalty (8) |`
    pub fn to_key(self) -> u128 {
        let cells = self
            .cells
            .iter()
            .fold(0, |key, &cell| key << 16 | u128::from(cell));
        (cells << 16 | u128::from(self.player)) << 8 | u128::from(self.penalty)
    }

    pub fn from_key(key: u128) -> Self {
        Self {
            cells: [72, 56, 40, 24].map(|shift| (key >> shift) as Cell),
            player: (key >> 8) as Cell,
            penalty: key as u8,
        }
    }

    /// `None` if it is dead.
    pub fn cost(&self) -> Option<u32> {
        (self.penalty != DEAD).then_some(self.penalty.into())
    }

    pub fn boxes(&self) -> &[Cell] {
        &self.cells[..self.cells.partition_point(|&cell| cell != WALL)]
    }
}

impl PatternDatabase {
    /// What a pattern takes in memory, with a copy while larger ones are built.
    pub const BYTES_EACH: u64 = 2 * (size_of::<Pattern>() as u64 + Block::BYTES_PER_PATTERN);

    pub fn empty(wide: &Arc<WideBoard>, costs: &Arc<Costs>) -> Arc<Self> {
        Self::new(wide, costs, 0, Vec::new())
    }

    /// Other patterns, of up to `boxes`, for the same moves and costs.
    pub fn with_list(&self, boxes: usize, list: Vec<Pattern>) -> Arc<Self> {
        Self::new(&self.wide, &self.costs, boxes, list)
    }

    pub fn next_size(&self) -> usize {
        self.boxes.max(1) + 1
    }

    fn new(
        wide: &Arc<WideBoard>,
        costs: &Arc<Costs>,
        boxes: usize,
        mut list: Vec<Pattern>,
    ) -> Arc<Self> {
        list.sort_unstable_by(|a, b| (a.boxes(), a.player).cmp(&(b.boxes(), b.player)));
        let mut slots = vec![0; wide.board.cell_count()];
        for &cell in list.iter().flat_map(Pattern::boxes) {
            slots[usize::from(cell)] = 1;
        }
        for (slot, number) in slots.iter_mut().filter(|slot| **slot != 0).zip(0..) {
            assert!(number < MAX_SLOTS, "the builder keeps to fewer cells");
            *slot <<= number;
        }
        let block = |patterns| Block::new(wide, patterns, &slots);
        Arc::new(Self {
            wide: Arc::clone(wide),
            costs: Arc::clone(costs),
            boxes,
            blocks: list.chunks(BLOCK_PATTERNS).map(block).collect(),
            list,
            slots,
        })
    }

    /// The most that patterns with no box in common add; `None` if one is dead.
    pub fn penalty(&self, boxes: &[Cell], player: Cell, found: &mut Penalties) -> Option<u32> {
        self.find(boxes, player, found)?;
        Some(found.best())
    }

    /// Fills `found` with the patterns that a state holds; `None` if one is dead.
    pub fn find(&self, boxes: &[Cell], player: Cell, found: &mut Penalties) -> Option<()> {
        found.0.clear();
        self.wide.instructions.run(
            #[inline(always)]
            || {
                let slots = self.slots_of(boxes);
                for block in &self.blocks {
                    for index in block.held(slots, player).ones() {
                        let group = block.groups[index];
                        if group.penalty() == DEAD {
                            return None;
                        }
                        found.0.push(group);
                    }
                }
                Some(())
            },
        )
    }

    /// Adds to `found` a group that is no pattern. It must share no box with another such group,
    /// since a box that is in no pattern has no slot.
    pub fn add_group(&self, boxes: &[Cell], penalty: u8, found: &mut Penalties) {
        found.0.push(Group::new(self.slots_of(boxes), penalty));
    }

    #[inline(always)]
    fn slots_of(&self, boxes: &[Cell]) -> u128 {
        boxes
            .iter()
            .fold(0, |slots, &cell| slots | self.slots[usize::from(cell)])
    }
}

/// Past the first few patterns, each is simply taken if it fits.
fn best_disjoint(found: &[Group], at: usize, taken: u128) -> u32 {
    let Some(at) = (at..found.len()).find(|&at| found[at].slots & taken == 0) else {
        return 0;
    };
    let group = found[at];
    let with = u32::from(group.penalty()) + best_disjoint(found, at + 1, taken | group.slots);
    let is_rival = |other: &Group| other.slots & group.slots != 0 && other.slots & taken == 0;
    if at < MAX_COMBINED && found[at + 1..].iter().any(is_rival) {
        with.max(best_disjoint(found, at + 1, taken))
    } else {
        with
    }
}
