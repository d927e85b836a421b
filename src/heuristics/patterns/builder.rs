//! Finds the patterns of one size, by a search from every group of that many targets.
//!
//! The search undoes the side's moves, and each group of targets joins it at the depth of its
//! fees, so the depth at which a group is first reached is the least that it pays. A group that is
//! never reached is dead. Only what smaller patterns do not tell already is kept.

use super::{DEAD, Gains, MAX_PATTERN_BOXES, MAX_SLOTS, Pattern, Patterns};
use crate::board::{Cell, WALL};
use crate::heuristics::Bounds;
use crate::heuristics::wide_board::CellSet;
use crate::level::Direction;

type Group = [Cell; MAX_PATTERN_BOXES];

pub struct Builder {
    bounds: Bounds,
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
    gains: Gains,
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

fn box_cells(bounds: &Bounds) -> Vec<Cell> {
    let (board, wide) = (&bounds.geometry.board, &bounds.geometry.wide);
    let is_used = |&cell: &Cell| {
        board.target(bounds.geometry.side).contains(&cell)
            || Direction::ALL.iter().any(|&way| wide.can_move(cell, way))
    };
    board.cells().filter(is_used).collect()
}

impl Builder {
    /// The search's marks, and a queue that may hold as many groups as there are.
    pub const BYTES_PER_GROUP: u64 = 16;

    /// How many groups of `size` there are; `None` if the level can have no such patterns.
    pub fn groups(bounds: &Bounds, size: usize) -> Option<u64> {
        let count = box_cells(bounds).len();
        (count <= MAX_SLOTS && size <= bounds.geometry.board.goals.len())
            .then(|| groups_among(count, size))
    }

    /// `bounds` has the smaller patterns, and [`Self::groups`] must allow `size`.
    pub fn new(bounds: &Bounds, size: usize, max_patterns: usize) -> Self {
        let (geometry, cells) = (&bounds.geometry, box_cells(bounds));
        let mut slot_of_cell = vec![u8::MAX; geometry.board.cell_count()];
        cells
            .iter()
            .zip(0..)
            .for_each(|(&cell, slot)| slot_of_cell[usize::from(cell)] = slot);
        let targets = geometry.board.target(geometry.side);
        let (mut seeds, mut chosen) = (Vec::new(), Vec::from_iter(0..size));
        loop {
            let fees = chosen
                .iter()
                .map(|&index| u32::from(geometry.duals.values[index]))
                .sum();
            seeds.push((fees, group_of(chosen.iter().map(|&index| targets[index]))));
            if !advance(&mut chosen, targets.len()) {
                break;
            }
        }
        seeds.sort_unstable_by(|a, b| b.cmp(a));
        Self {
            bounds: bounds.clone(),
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
            found: bounds.patterns.list.clone(),
            max_patterns,
            gains: Gains::default(),
        }
    }

    /// Does about `steps` of the work, and says whether any is left.
    pub fn work(&mut self, steps: usize) -> bool {
        (0..steps).all(|_| self.search_step() || self.deadlock_step())
    }

    pub fn finish(self) -> Bounds {
        let geometry = self.bounds.geometry;
        Bounds {
            patterns: Patterns::new(&geometry.wide, geometry.board.cell_count(), self.found).into(),
            geometry,
        }
    }

    fn search_step(&mut self) -> bool {
        if let Some((group, player)) = self.layer.pop() {
            self.visit(group, player);
        } else if let Some((_, group)) = self.seeds.pop_if(|(fees, _)| *fees <= self.depth) {
            let wide = &self.bounds.geometry.wide;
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
        let board = &self.bounds.geometry.board;
        let beside = group[..self.size]
            .iter()
            .flat_map(|&cell| Direction::ALL.map(|side| board.next(cell, side)));
        beside
            .enumerate()
            .fold(0, |bits, (bit, cell)| bits | u32::from(test(cell)) << bit)
    }

    fn visit(&mut self, group: Group, player: Cell) {
        let (geometry, rank) = (self.bounds.geometry.clone(), self.rank(&group));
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
        if geometry.rules.penalties {
            self.note_gain(group, player);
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
        let geometry = &self.bounds.geometry;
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

    fn known_gain(&mut self, group: &Group, player: Cell) -> Option<u32> {
        self.bounds.patterns.gain(
            &self.bounds.geometry.wide,
            &group[..self.size],
            player,
            &mut self.gains,
        )
    }

    /// Half the room is kept for dead patterns, which are worth more.
    fn note_gain(&mut self, group: Group, player: Cell) {
        let geometry = &self.bounds.geometry;
        let alone: Option<u32> = group[..self.size]
            .iter()
            .map(|&cell| geometry.duals.alone(geometry.places.of(cell, player)))
            .sum();
        let gain = alone
            .map_or(0, |alone| self.depth.saturating_sub(alone))
            .min(u32::from(DEAD) - 1);
        if gain > 0
            && self.found.len() < self.max_patterns / 2
            && self
                .known_gain(&group, player)
                .is_some_and(|known| known < gain)
        {
            self.found.push(Pattern {
                cells: group,
                player,
                gain: gain as u8,
            });
        }
    }

    fn deadlock_step(&mut self) -> bool {
        let Some(mut slots) = self.unreached.take() else {
            return false;
        };
        let (geometry, group) = (
            self.bounds.geometry.clone(),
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
            if self.known_gain(&group, player).is_some() {
                self.found.push(Pattern {
                    cells: group,
                    player,
                    gain: DEAD,
                });
            }
        }
        self.unreached = advance(&mut slots, self.cells.len()).then_some(slots);
        true
    }
}
