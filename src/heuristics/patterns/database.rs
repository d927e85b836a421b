//! One side's patterns, in a trie, and the best way to add up those that a state holds.

use std::sync::Arc;

use crate::board::{Cell, WALL};
use crate::config::MAX_PATTERN_BOXES;
use crate::heuristics::geometry::{CellSet, Geometry};

/// The most cells that boxes can be on, for a level to have patterns.
pub(super) const MAX_SLOTS: usize = 128;
pub(super) const DEAD: u8 = u8::MAX;
/// Of the patterns that a state holds, only this many of the best are tried in every combination.
const MAX_COMBINED: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// Rising, and then `WALL`.
    pub(super) cells: [Cell; MAX_PATTERN_BOXES],
    /// A cell of the player's region.
    pub(super) player: Cell,
    pub(super) penalty: u8,
}

/// A trie over the patterns' cells. A node's children follow one another.
#[derive(Clone, Default)]
struct Node {
    children: u128,
    first_child: u32,
    patterns: (u32, u32),
}

pub struct PatternDatabase {
    pub geometry: Arc<Geometry>,
    /// The most boxes in a pattern; 0 before any are built.
    pub boxes: usize,
    /// Sorted, and the player's region of each.
    pub list: Vec<Pattern>,
    regions: Vec<CellSet>,
    slot_of_cell: Vec<u8>,
    nodes: Vec<Node>,
}

/// A buffer for the patterns that one state holds: their boxes, and their penalties.
#[derive(Clone, Default)]
pub struct Penalties(Vec<(u128, u8)>);

impl Penalties {
    /// The most that groups with no box in common add.
    pub fn best(&mut self) -> u32 {
        if self.0.len() > 1 {
            self.0.sort_unstable_by_key(|&(boxes, penalty)| {
                (std::cmp::Reverse(penalty), boxes.count_ones(), boxes)
            });
        }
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

    fn boxes(&self) -> &[Cell] {
        &self.cells[..self.cells.partition_point(|&cell| cell != WALL)]
    }
}

impl PatternDatabase {
    /// What a pattern takes in memory, with its share of the trie and a copy while one is built.
    pub const BYTES_EACH: u64 =
        2 * (size_of::<Pattern>() + size_of::<CellSet>() + 2 * size_of::<Node>()) as u64;

    pub fn new(geometry: &Arc<Geometry>, boxes: usize, mut list: Vec<Pattern>) -> Arc<Self> {
        let wide = &geometry.wide;
        list.sort_unstable_by(|a, b| (a.boxes(), a.player).cmp(&(b.boxes(), b.player)));
        let mut slot_of_cell = vec![u8::MAX; geometry.board.cell_count()];
        list.iter()
            .flat_map(Pattern::boxes)
            .for_each(|&cell| slot_of_cell[usize::from(cell)] = 0);
        slot_of_cell
            .iter_mut()
            .filter(|slot| **slot == 0)
            .zip(0..)
            .for_each(|(slot, number)| *slot = number);
        let region =
            |pattern: &Pattern| wide.region(wide.floor ^ wide.set(pattern.boxes()), pattern.player);
        let mut patterns = Self {
            geometry: Arc::clone(geometry),
            boxes,
            regions: list.iter().map(region).collect(),
            list,
            slot_of_cell,
            nodes: vec![Node::default()],
        };
        patterns.fill(0, 0, 0..patterns.list.len());
        Arc::new(patterns)
    }

    /// Makes `node` the trie of the patterns in `range`, which share their first `depth` cells.
    fn fill(&mut self, node: usize, depth: usize, range: std::ops::Range<usize>) {
        let longer = range.start
            + self.list[range.clone()].partition_point(|pattern| pattern.boxes().len() == depth);
        let groups = self.list[longer..range.end].chunk_by(|a, b| a.cells[depth] == b.cells[depth]);
        let groups: Vec<_> = groups
            .map(|group| {
                (
                    self.slot_of_cell[usize::from(group[0].cells[depth])],
                    group.len(),
                )
            })
            .collect();
        let first_child = self.nodes.len();
        let children = groups
            .iter()
            .fold(0, |children, (slot, _)| children | 1 << slot);
        self.nodes[node] = Node {
            children,
            first_child: first_child as u32,
            patterns: (range.start as u32, longer as u32),
        };
        self.nodes
            .resize(first_child + groups.len(), Node::default());
        let mut start = longer;
        for (child, (_, length)) in (first_child..).zip(groups) {
            self.fill(child, depth + 1, start..start + length);
            start += length;
        }
    }

    /// The most that patterns with no box in common add; `None` if one is dead.
    pub fn penalty(&self, boxes: &[Cell], player: Cell, found: &mut Penalties) -> Option<u32> {
        self.find(boxes, player, found)?;
        Some(found.best())
    }

    /// Fills `found` with the patterns that a state holds; `None` if one is dead.
    pub fn find(&self, boxes: &[Cell], player: Cell, found: &mut Penalties) -> Option<()> {
        found.0.clear();
        let has_player = |region: &CellSet| self.geometry.wide.has(region, player);
        self.collect(&self.nodes[0], 0, self.slots(boxes), &has_player, found)
    }

    /// Adds to `found` a group that is no pattern. It must share no box with another such group,
    /// since a box that is in no pattern has no slot.
    pub fn add_group(&self, boxes: &[Cell], penalty: u8, found: &mut Penalties) {
        found.0.push((self.slots(boxes), penalty));
    }

    fn slots(&self, boxes: &[Cell]) -> u128 {
        let slots = boxes
            .iter()
            .filter_map(|&cell| self.slot_of_cell.get(usize::from(cell)));
        slots.fold(0, |slots, &slot| {
            slots | 1u128.checked_shl(slot.into()).unwrap_or(0)
        })
    }

    fn collect(
        &self,
        node: &Node,
        taken: u128,
        slots: u128,
        has_player: &impl Fn(&CellSet) -> bool,
        found: &mut Penalties,
    ) -> Option<()> {
        let mut next = node.children & slots;
        while next != 0 {
            let slot = next & next.wrapping_neg();
            next ^= slot;
            let child = &self.nodes
                [(node.first_child + (node.children & (slot - 1)).count_ones()) as usize];
            if let Some(index) = (child.patterns.0 as usize..child.patterns.1 as usize)
                .find(|&index| has_player(&self.regions[index]))
            {
                found.0.push((
                    taken | slot,
                    Some(self.list[index].penalty).filter(|&penalty| penalty != DEAD)?,
                ));
            }
            if child.children & slots != 0 {
                self.collect(child, taken | slot, slots, has_player, found)?;
            }
        }
        Some(())
    }
}

/// Past the first few patterns, each is simply taken if it fits.
fn best_disjoint(found: &[(u128, u8)], at: usize, taken: u128) -> u32 {
    let Some(skipped) = found[at..].iter().position(|(boxes, _)| boxes & taken == 0) else {
        return 0;
    };
    let (at, (boxes, penalty)) = (at + skipped, found[at + skipped]);
    let with = u32::from(penalty) + best_disjoint(found, at + 1, taken | boxes);
    let has_rival = || {
        found[at + 1..]
            .iter()
            .any(|(other, _)| other & boxes != 0 && other & taken == 0)
    };
    if at < MAX_COMBINED && has_rival() {
        with.max(best_disjoint(found, at + 1, taken))
    } else {
        with
    }
}
