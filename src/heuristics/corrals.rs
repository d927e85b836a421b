//! What it costs to open a corral, learned by a small search when the corral is first met.
//!
//! Take the boxes in and around a corral, and remove all others, which never makes a level harder.
//! An A* search then pushes those boxes alone. A box that no longer borders on a shut area leaves
//! the search, and pays what it would pay alone (see `bounds::DualValues`). If no way is left for all
//! to leave or to reach goals, the state is dead. Else the least estimate on the open list is a
//! lower bound on what the group pays, also when the search is cut short; what that is beyond
//! the boxes alone is a penalty, which adds up with patterns that share no box with it.
//!
//! Removes no solution. A lesson depends on its corral alone, so the cache never changes a result.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::board::{Cell, Position, Side, WALL};
use crate::heuristics::patterns::Gains;
use crate::heuristics::wide_board::CellSet;
use crate::heuristics::{Bounds, WideBoard};
use crate::level::Direction;

const MAX_BOXES: usize = 9;
/// Smaller groups are left to the patterns.
const MIN_BOXES: usize = 3;
const MAX_EXPANDED: usize = 60;
/// With the hash table's own share, at its emptiest and while it grows.
const BYTES_PER_LESSON: usize = 4 * (size_of::<Group>() + 2);

/// Some boxes, in a fixed order and then `WALL`, and a cell of the player's region.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Group {
    cells: [Cell; MAX_BOXES],
    player: Cell,
}

impl Group {
    /// `None` if there are too many.
    fn of(wide: &WideBoard, boxes: CellSet, player: Cell) -> Option<Self> {
        let mut cells = [WALL; MAX_BOXES];
        for (index, cell) in wide.cells_of(boxes).enumerate() {
            *cells.get_mut(index)? = cell;
        }
        Some(Self { cells, player })
    }

    fn boxes(&self) -> &[Cell] {
        &self.cells[..self.cells.partition_point(|&cell| cell != WALL)]
    }
}

/// One thread's cache of searched corrals, for pushes.
pub struct CorralCache {
    /// Each corral's penalty; `None` if it is dead.
    learned: FxHashMap<Group, Option<u8>>,
    max_learned: usize,
    search: Opening,
}

impl CorralCache {
    pub fn new(cache_bytes: usize) -> Self {
        Self {
            learned: FxHashMap::default(),
            max_learned: cache_bytes / BYTES_PER_LESSON,
            search: Opening::default(),
        }
    }

    /// Gives `add` the boxes and the penalty of each corral that has one; no box comes twice.
    /// `None` if a corral is dead.
    pub fn judge(
        &mut self,
        bounds: &Bounds,
        position: &Position,
        mut add: impl FnMut(&[Cell], u8),
    ) -> Option<()> {
        let wide = &bounds.geometry.wide;
        let boxes = wide.set(&position.boxes);
        let region = wide.region(wide.floor ^ boxes, position.player);
        let unreached = wide.floor ^ region;
        let (mut left, mut charged) = (unreached ^ boxes, CellSet::EMPTY);
        while !left.is_empty() {
            let area = wide.first_region(left);
            // Areas and boxes that touch are taken together, or else only what is nearest.
            let whole = wide.flood(area, unreached);
            let fence = wide.around(area) & boxes;
            let choices = [whole & boxes, fence | wide.around(fence) & boxes, fence];
            let taken = choices.iter().position(|set| set.len() <= MAX_BOXES);
            left = left & !if taken == Some(0) { whole } else { area };
            let Some(members) = taken.map(|taken| choices[taken]) else {
                continue;
            };
            let beside = wide.cells_of(wide.around(members) & region).next();
            let group = Group::of(wide, members, beside.unwrap_or(position.player));
            let Some(group) = group.filter(|_| members.len() >= MIN_BOXES) else {
                continue;
            };
            let penalty = self.lesson(bounds, group)?;
            if penalty > 0 && !members.meets(charged) {
                charged = charged | members;
                add(group.boxes(), penalty);
            }
        }
        Some(())
    }

    fn lesson(&mut self, bounds: &Bounds, group: Group) -> Option<u8> {
        if let Some(&lesson) = self.learned.get(&group) {
            return lesson;
        }
        if self.learned.len() >= self.max_learned {
            self.learned.clear();
        }
        let lesson = self.search.penalty(bounds, group);
        self.learned.insert(group, lesson);
        lesson
    }
}

/// The search that opens one corral, with its buffers.
#[derive(Default)]
struct Opening {
    /// By the estimate, and then the deepest, which has most paid.
    open: BinaryHeap<(Reverse<u32>, u32, Group)>,
    min_paid: FxHashMap<Group, u32>,
    gains: Gains,
}

impl Opening {
    /// `None` if the corral is dead.
    fn penalty(&mut self, bounds: &Bounds, group: Group) -> Option<u8> {
        let wide = &bounds.geometry.wide;
        self.open.clear();
        self.min_paid.clear();
        let alone = price_alone(bounds, wide.set(group.boxes()), group.player)?;
        self.arrive(bounds, wide.set(group.boxes()), group.player, 0);
        let (mut proved, mut expanded) = (alone, 0);
        loop {
            let (Reverse(estimate), paid, group) = self.open.pop()?;
            proved = proved.max(estimate);
            let boxes = wide.set(group.boxes());
            if expanded == MAX_EXPANDED || !boxes.meets(!wide.targets) {
                return Some((proved - alone).min(u32::from(u8::MAX) - 1) as u8);
            }
            if self.min_paid[&group] == paid {
                expanded += 1;
                self.expand(bounds, group, boxes, paid);
            }
        }
    }

    fn expand(&mut self, bounds: &Bounds, group: Group, boxes: CellSet, paid: u32) {
        let (board, wide) = (&bounds.geometry.board, &bounds.geometry.wide);
        let region = wide.region(wide.floor ^ boxes, group.player);
        for &from in group.boxes() {
            let allowed = Direction::ALL
                .into_iter()
                .filter(|&direction| wide.can_move(from, direction));
            for push in allowed.filter_map(|direction| Side::Forward.shift(board, from, direction))
            {
                if wide.has(&region, push.stands) && !wide.has(&boxes, push.to) {
                    self.arrive(bounds, boxes ^ wide.set(&[from, push.to]), from, paid + 1);
                }
            }
        }
    }

    /// Opens the state, less the boxes that leave, unless it is dead or known as cheaply.
    fn arrive(&mut self, bounds: &Bounds, boxes: CellSet, player: Cell, paid: u32) -> Option<()> {
        let wide = &bounds.geometry.wide;
        if wide.frozen(boxes).meets(!wide.targets) {
            return None;
        }
        let region = wide.region(wide.floor ^ boxes, player);
        let unreached = wide.floor ^ region;
        let staying = wide.flood(unreached ^ boxes, unreached) & boxes;
        let paid = paid + price_alone(bounds, boxes ^ staying, player)?;
        let group = Group::of(wide, staying, wide.cells_of(region).next()?)?;
        match self.min_paid.entry(group) {
            Entry::Occupied(known) if *known.get() <= paid => return None,
            entry => entry.insert_entry(paid),
        };
        let gain = bounds
            .patterns
            .gain(wide, group.boxes(), player, &mut self.gains)?;
        let estimate = paid + price_alone(bounds, staying, player)? + gain;
        self.open.push((Reverse(estimate), paid, group));
        Some(())
    }
}

fn price_alone(bounds: &Bounds, boxes: CellSet, player: Cell) -> Option<u32> {
    let geometry = &bounds.geometry;
    let price = |cell| geometry.duals.alone(geometry.places.of(cell, player));
    geometry.wide.cells_of(boxes).map(price).sum()
}
