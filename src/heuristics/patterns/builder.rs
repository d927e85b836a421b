//! Finds the patterns of one size, by a search from every group of that many targets.
//!
//! The search undoes the side's moves, and each group of targets joins it at the depth of its dual
//! values, so the depth at which a group is first reached is its least cost. A group that is never
//! reached is dead. Only what smaller patterns do not tell already is kept.

use std::sync::Arc;

use super::database::{DEAD, MAX_SLOTS, Pattern, PatternDatabase, Penalties};
use crate::board::{Cell, WALL};
use crate::config::MAX_PATTERN_BOXES;
use crate::heuristics::geometry::{CellSet, Geometry};
use crate::level::Direction;

type Group = [Cell; MAX_PATTERN_BOXES];

pub struct Builder {
    geometry: Arc<Geometry>,
    smaller: Arc<PatternDatabase>,
    /// Without this, only dead patterns are kept.
    keeps_penalties: bool,
    size: usize,
    /// The cells that a box can be on, and the number of each among them.
    cells: Vec<Cell>,
    slot_of_cell: Vec<u8>,
    /// `choose[k][n]` is the number of groups of `k + 1` among `n`.
    choose: [[u32; MAX_SLOTS + 1]; MAX_PATTERN_BOXES],
    /// For each group, a bit for each side of each box: reached in the low half, queued in the high.
    marks: Vec<u32>,
    /// Groups of targets that have yet to join, the cheapest last.
    seeds: Vec<(u32, Group)>,
    depth: u32,
    layer: Vec<(Group, Cell)>,
    next_layer: Vec<(Group, Cell)>,
    /// After the search, the next group to look at for regions that it did not reach.
    unreached: Option<Vec<usize>>,
    found: Vec<Pattern>,
    max_patterns: usize,
    penalties: Penalties,
}

fn groups_among(count: usize, size: usize) -> u64 {
    (0..size as u64).fold(1, |product, index| {
        product * (count as u64).saturating_sub(index) / (index + 1)
    })
}

/// Moves to the next rising list of numbers under `count`; false after the last.
fn advance(indexes: &mut [usize], count: usize) -> bool {
    let Some(at) = (0..indexes.len())
        .find(|&at| indexes[at] + 1 < indexes.get(at + 1).copied().unwrap_or(count))
    else {
        return false;
    };
    indexes[at] += 1;
    indexes[..at]
        .iter_mut()
        .zip(0..)
        .for_each(|(index, first)| *index = first);
    true
}

fn group_of(cells: impl Iterator<Item = Cell>) -> Group {
    let mut group = [WALL; MAX_PATTERN_BOXES];
    group
        .iter_mut()
        .zip(cells)
        .for_each(|(slot, cell)| *slot = cell);
    group.sort_unstable();
    group
}

fn box_cells(geometry: &Geometry) -> Vec<Cell> {
    let (board, wide) = (&geometry.board, &geometry.wide);
    let is_used = |&cell: &Cell| {
        board.target(geometry.side).contains(&cell)
            || Direction::ALL.iter().any(|&way| wide.can_move(cell, way))
    };
    board.cells().filter(is_used).collect()
}

impl Builder {
    /// The search's marks, and a queue that may hold as many groups as there are.
    pub const BYTES_PER_GROUP: u64 = 16;

    /// How many groups of `size` there are; `None` if the level can have no such patterns.
    pub fn groups(geometry: &Geometry, size: usize) -> Option<u64> {
        let count = box_cells(geometry).len();
        (count <= MAX_SLOTS && size <= geometry.board.goals.len())
            .then(|| groups_among(count, size))
    }

    /// [`Self::groups`] must allow `size`.
    pub fn new(
        smaller: Arc<PatternDatabase>,
        size: usize,
        max_patterns: usize,
        keeps_penalties: bool,
    ) -> Self {
        let geometry = Arc::clone(&smaller.geometry);
        let cells = box_cells(&geometry);
        let mut slot_of_cell = vec![u8::MAX; geometry.board.cell_count()];
        cells
            .iter()
            .zip(0..)
            .for_each(|(&cell, slot)| slot_of_cell[usize::from(cell)] = slot);
        let targets = geometry.board.target(geometry.side);
        let (mut seeds, mut chosen) = (Vec::new(), Vec::from_iter(0..size));
        loop {
            let depth = chosen
                .iter()
                .map(|&index| u32::from(geometry.duals.values[index]))
                .sum();
            seeds.push((depth, group_of(chosen.iter().map(|&index| targets[index]))));
            if !advance(&mut chosen, targets.len()) {
                break;
            }
        }
        seeds.sort_unstable_by(|a, b| b.cmp(a));
        Self {
            size,
            choose: std::array::from_fn(|size| {
                std::array::from_fn(|count| groups_among(count, size + 1) as u32)
            }),
            marks: vec![0; groups_among(cells.len(), size) as usize],
            cells,
            slot_of_cell,
            seeds,
            depth: 0,
            layer: Vec::new(),
            next_layer: Vec::new(),
            unreached: Some(Vec::from_iter(0..size)),
            found: smaller.list.clone(),
            geometry,
            smaller,
            keeps_penalties,
            max_patterns,
            penalties: Penalties::default(),
        }
    }

    /// Does about `steps` of the work, and says whether any is left.
    pub fn work(&mut self, steps: usize) -> bool {
        (0..steps).all(|_| self.search_step() || self.deadlock_step())
    }

    pub fn finish(self) -> Arc<PatternDatabase> {
        PatternDatabase::new(&self.geometry, self.size, self.found)
    }

    fn search_step(&mut self) -> bool {
        if let Some((group, player)) = self.layer.pop() {
            self.visit(group, player);
        } else if let Some((_, group)) = self.seeds.pop_if(|(depth, _)| *depth <= self.depth) {
            let wide = &self.geometry.wide;
            self.layer.extend(
                wide.regions(wide.floor ^ wide.set(&group[..self.size]))
                    .map(|(_, player)| (group, player)),
            );
        } else if self.next_layer.is_empty() && self.seeds.is_empty() {
            return false;
        } else {
            std::mem::swap(&mut self.layer, &mut self.next_layer);
            self.depth += 1;
        }
        true
    }

    fn rank(&self, group: &Group) -> usize {
        let slots = group[..self.size]
            .iter()
            .map(|&cell| usize::from(self.slot_of_cell[usize::from(cell)]));
        slots
            .zip(&self.choose)
            .map(|(slot, choose)| choose[slot] as usize)
            .sum()
    }

    /// A bit for each side of each box whose cell passes `test`.
    fn sides(&self, group: &Group, test: impl Fn(Cell) -> bool) -> u32 {
        let board = &self.geometry.board;
        let beside = group[..self.size]
            .iter()
            .flat_map(|&cell| Direction::ALL.map(|side| board.next(cell, side)));
        beside
            .enumerate()
            .fold(0, |bits, (bit, cell)| bits | u32::from(test(cell)) << bit)
    }

    fn visit(&mut self, group: Group, player: Cell) {
        let (geometry, rank) = (self.geometry.clone(), self.rank(&group));
        let wide = &geometry.wide;
        if self.marks[rank] & self.sides(&group, |cell| cell == player) != 0 {
            return;
        }
        let free = wide.floor ^ wide.set(&group[..self.size]);
        let region = wide.region(free, player);
        let sides = self.sides(&group, |cell| wide.has(&region, cell));
        if self.marks[rank] & sides != 0 {
            return;
        }
        self.marks[rank] |= sides;
        if self.keeps_penalties {
            self.note_penalty(group, player);
        }
        for index in 0..self.size {
            Direction::ALL
                .into_iter()
                .for_each(|direction| self.undo(group, index, direction, &free, &region));
        }
    }

    /// Queues the group from which the side's move of one box, against `direction`, gives this one.
    fn undo(
        &mut self,
        mut group: Group,
        index: usize,
        direction: Direction,
        free: &CellSet,
        region: &CellSet,
    ) {
        let geometry = &self.geometry;
        let (wide, undoing) = (&geometry.wide, geometry.side.opposite());
        let Some(shift) = undoing.shift(&geometry.board, group[index], direction) else {
            return;
        };
        let has_room = shift
            .needs(undoing)
            .iter()
            .all(|&cell| wide.has(free, cell));
        if has_room
            && wide.has(region, shift.stands)
            && wide.can_move(shift.to, direction.opposite())
        {
            group[index] = shift.to;
            group.sort_unstable();
            let (rank, side) = (
                self.rank(&group),
                self.sides(&group, |cell| cell == shift.lands),
            );
            if self.marks[rank] & (side | side << 16) == 0 {
                self.marks[rank] |= side << 16;
                self.next_layer.push((group, shift.lands));
            }
        }
    }

    fn known_penalty(&mut self, group: &Group, player: Cell) -> Option<u32> {
        self.smaller
            .penalty(&group[..self.size], player, &mut self.penalties)
    }

    /// Half the room is kept for dead patterns, which are worth more.
    fn note_penalty(&mut self, group: Group, player: Cell) {
        let geometry = &self.geometry;
        let alone: Option<u32> = group[..self.size]
            .iter()
            .map(|&cell| geometry.duals.alone(geometry.places.of(cell, player)))
            .sum();
        let penalty = alone
            .map_or(0, |alone| self.depth.saturating_sub(alone))
            .min(u32::from(DEAD) - 1);
        if penalty > 0
            && self.found.len() < self.max_patterns / 2
            && self
                .known_penalty(&group, player)
                .is_some_and(|known| known < penalty)
        {
            self.found.push(Pattern {
                cells: group,
                player,
                penalty: penalty as u8,
            });
        }
    }

    fn deadlock_step(&mut self) -> bool {
        let Some(mut slots) = self.unreached.take() else {
            return false;
        };
        let (geometry, group) = (
            self.geometry.clone(),
            group_of(slots.iter().map(|&slot| self.cells[slot])),
        );
        let (wide, board) = (&geometry.wide, &geometry.board);
        let free = wide.floor ^ wide.set(&group[..self.size]);
        let mut left =
            self.sides(&group, |cell| wide.has(&free, cell)) & !self.marks[self.rank(&group)];
        while left != 0 && self.found.len() < self.max_patterns {
            let side = left.trailing_zeros() as usize;
            let player = board.next(group[side / 4], Direction::ALL[side % 4]);
            let region = wide.region(free, player);
            left &= !self.sides(&group, |cell| wide.has(&region, cell));
            if self.known_penalty(&group, player).is_some() {
                self.found.push(Pattern {
                    cells: group,
                    player,
                    penalty: DEAD,
                });
            }
        }
        self.unreached = advance(&mut slots, self.cells.len()).then_some(slots);
        true
    }
}
