//! Finds the patterns of one size, by a search back from every group of that many targets.
//!
//! Most groups can finish by moves that cost nothing, and a first search marks those. Dijkstra's
//! algorithm then gives the few others their costs, and a group that it never reaches is dead. Only
//! what smaller patterns do not tell already is kept.

use std::sync::Arc;

use super::database::{DEAD, MAX_SLOTS, Pattern, PatternDatabase, Penalties};
use super::groups::{self, Group, Ranking};
use crate::board::{Cell, WALL};
use crate::heuristics::geometry::{BoxMove, WideBoard, WideState};
use crate::level::Direction;

pub struct Builder {
    smaller: Arc<PatternDatabase>,
    /// Without this, only dead patterns are kept.
    keeps_penalties: bool,
    size: usize,
    ranking: Ranking,
    /// For each cell, the opposite side's moves that undo one of this side's, with its cost.
    undoing: Vec<Vec<(BoxMove, u8)>>,
    /// The cells that a kept pattern may use.
    is_kept: Vec<bool>,
    /// For each group, a bit for each side of each box: reached in the low half, queued in the high.
    marks: Vec<u32>,
    stage: Stage,
    /// The groups to visit, by their cost.
    queues: Vec<Vec<(Group, Cell)>>,
    /// Those that cannot finish for nothing, and are not known to be dead.
    doubtful: Vec<(Group, Cell)>,
    found: Vec<Pattern>,
    max_patterns: usize,
    penalties: Penalties,
}

enum Stage {
    /// With the indexes of the next group of targets.
    Free(Option<Vec<usize>>),
    /// With the slots of the next group to look at.
    Listing(Vec<usize>),
    /// With the cost that has been reached.
    Costing(usize),
    Deadlocks,
}

impl Builder {
    /// The search's marks, and lists that may hold as many groups as there are.
    pub const BYTES_PER_GROUP: u64 = 16;

    /// How many groups of `size` there are; `None` if the level has too few boxes.
    pub fn groups(wide: &WideBoard, size: usize) -> Option<u64> {
        (size <= wide.targets.len()).then(|| groups::count(wide.box_cells().len(), size))
    }

    /// For patterns of one box more than `smaller` has, which [`Self::groups`] must allow.
    pub fn new(smaller: Arc<PatternDatabase>, max_patterns: usize, keeps_penalties: bool) -> Self {
        let (wide, size) = (&smaller.wide, smaller.next_size());
        let (board, side) = (&wide.board, wide.side);
        let mut undoing = vec![Vec::new(); board.cell_count()];
        for step in board.cells().flat_map(|cell| wide.moves_from(cell)) {
            let cost = smaller.costs.of(side, step) as u8;
            undoing[usize::from(step.shift.to)].push((*step, cost));
        }
        let mut cells = wide.box_cells();
        let ranking = Ranking::new(board, cells.clone());
        // A search spends its time near its source, so those cells come first.
        let from_source = side.opposite().distances_to(board, board.source(side));
        cells.sort_by_key(|&cell| from_source[usize::from(cell)]);
        Self {
            marks: vec![0; groups::count(cells.len(), size) as usize],
            is_kept: board.flags(&cells[..cells.len().min(MAX_SLOTS)]),
            size,
            ranking,
            undoing,
            stage: Stage::Free(Some(Vec::from_iter(0..size))),
            queues: vec![Vec::new(); usize::from(DEAD)],
            doubtful: Vec::new(),
            found: smaller.list.clone(),
            smaller,
            keeps_penalties,
            max_patterns,
            penalties: Penalties::default(),
        }
    }

    /// Does about `steps` of the work, and says whether any is left.
    pub fn work(&mut self, steps: usize) -> bool {
        let smaller = Arc::clone(&self.smaller);
        smaller.wide.instructions.run(
            #[inline(always)]
            || {
                for _ in 0..steps {
                    if !self.step(&smaller.wide) {
                        return false;
                    }
                }
                true
            },
        )
    }

    pub fn finish(self) -> Arc<PatternDatabase> {
        self.smaller.with_list(self.size, self.found)
    }

    #[inline(always)]
    fn step(&mut self, wide: &WideBoard) -> bool {
        let size = self.size;
        match &mut self.stage {
            Stage::Free(next) => {
                if let Some((group, player)) = self.queues[0].pop() {
                    self.visit(wide, group, player, 0);
                } else if let Some(indexes) = next {
                    let targets = wide.board.target(wide.side);
                    let group = groups::of(indexes.iter().map(|&index| targets[index]));
                    next.take_if(|indexes| !groups::advance(indexes, targets.len()));
                    let regions = wide.regions(wide.floor ^ wide.set(&group[..size]));
                    self.queues[0].extend(regions.map(|(_, player)| (group, player)));
                } else {
                    self.stage = Stage::Listing(Vec::from_iter(0..size));
                }
            }
            Stage::Listing(slots) => {
                let group = self.ranking.group(slots);
                if !groups::advance(slots, self.ranking.cells.len()) {
                    self.stage = Stage::Costing(1);
                }
                self.list_doubtful(wide, group);
            }
            Stage::Costing(cost) => match self.queues.get_mut(*cost).map(Vec::pop) {
                Some(Some((group, player))) => {
                    let cost = *cost;
                    self.visit(wide, group, player, cost);
                }
                Some(None) => *cost += 1,
                None => self.stage = Stage::Deadlocks,
            },
            Stage::Deadlocks => {
                let Some((group, player)) = self.doubtful.pop() else {
                    return false;
                };
                if !self.is_reached(wide, &group, player) && self.found.len() < self.max_patterns {
                    self.keep(group, player, DEAD);
                }
            }
        }
        true
    }

    /// A bit for each side of each box whose cell passes `test`.
    #[inline(always)]
    fn sides(&self, wide: &WideBoard, group: &Group, test: impl Fn(Cell) -> bool) -> u32 {
        let mut bits = 0;
        for (index, &cell) in group.iter().enumerate() {
            if cell != WALL {
                let [a, b, c, d] = wide.board.around(cell);
                let four = [test(a), test(b), test(c), test(d)];
                bits |= (u32::from(four[0])
                    | u32::from(four[1]) << 1
                    | u32::from(four[2]) << 2
                    | u32::from(four[3]) << 3)
                    << (4 * index);
            }
        }
        bits
    }

    /// `player` is next to a box of the group.
    #[inline(always)]
    fn is_reached(&self, wide: &WideBoard, group: &Group, player: Cell) -> bool {
        self.marks[self.ranking.rank(group)] & self.sides(wide, group, |cell| cell == player) != 0
    }

    #[inline(always)]
    fn visit(&mut self, wide: &WideBoard, group: Group, player: Cell, cost: usize) {
        if self.is_reached(wide, &group, player) {
            return;
        }
        let state = wide.state_of_group(&group[..self.size], player);
        let sides = self.sides(wide, &group, |cell| wide.has(&state.region, cell));
        self.marks[self.ranking.rank(&group)] |= sides;
        // Half the room is kept for dead patterns, which are worth more.
        if cost > 0 && self.keeps_penalties && self.found.len() < self.max_patterns / 2 {
            let known = self
                .smaller
                .penalty(&group[..self.size], player, &mut self.penalties);
            if known.is_some_and(|known| known < cost as u32) {
                self.keep(group, player, cost as u8);
            }
        }
        for index in 0..self.size {
            for at in 0..self.undoing[usize::from(group[index])].len() {
                let (step, own_cost) = self.undoing[usize::from(group[index])][at];
                // What costs something is left to the listing, which has far fewer groups to queue.
                if (cost > 0 || own_cost == 0) && can_undo(wide, &state, &step) {
                    let before = groups::with(group, index, step.from);
                    self.queue(
                        wide,
                        before,
                        step.shift.stands,
                        cost + usize::from(own_cost),
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn queue(&mut self, wide: &WideBoard, group: Group, player: Cell, cost: usize) {
        let side = self.sides(wide, &group, |cell| cell == player);
        let marks = &mut self.marks[self.ranking.rank(&group)];
        if *marks & (side | side << 16) == 0 {
            *marks |= if cost == 0 { side << 16 } else { 0 };
            self.queues[cost.min(usize::from(DEAD) - 1)].push((group, player));
        }
    }

    /// Notes each region of `group` that cannot finish for nothing, and queues it at the cost of its
    /// cheapest move to one that can.
    #[inline(always)]
    fn list_doubtful(&mut self, wide: &WideBoard, group: Group) {
        let cells = &group[..self.size];
        let free = wide.floor ^ wide.set(cells);
        let mut left = self.sides(wide, &group, |cell| wide.has(&free, cell))
            & !self.marks[self.ranking.rank(&group)];
        while left != 0 {
            let side = left.trailing_zeros() as usize;
            let player = wide.board.next(group[side / 4], Direction::ALL[side % 4]);
            left &= left - 1;
            if self
                .smaller
                .find(cells, player, &mut self.penalties)
                .is_none()
            {
                continue;
            }
            let state = wide.state_of_group(cells, player);
            left &= !self.sides(wide, &group, |cell| wide.has(&state.region, cell));
            self.doubtful.push((group, player));
            let moves = (0..self.size).flat_map(|index| {
                wide.moves_from(group[index])
                    .iter()
                    .map(move |step| (index, step))
            });
            let escapes = moves.filter(|&(index, step)| {
                wide.is_legal(&state, step)
                    && self.is_reached(
                        wide,
                        &groups::with(group, index, step.shift.to),
                        step.shift.lands,
                    )
            });
            if let Some(cost) = escapes
                .map(|(_, step)| self.smaller.costs.of(wide.side, step))
                .min()
            {
                self.queues[cost.max(1) as usize].push((group, player));
            }
        }
    }

    fn keep(&mut self, cells: Group, player: Cell, penalty: u8) {
        if cells[..self.size]
            .iter()
            .all(|&cell| self.is_kept[usize::from(cell)])
        {
            self.found.push(Pattern {
                cells,
                player,
                penalty,
            });
        }
    }
}

/// Whether `state` can have come about by `step`.
#[inline(always)]
fn can_undo(wide: &WideBoard, state: &WideState, step: &BoxMove) -> bool {
    let is_vacated = |cell| cell == step.shift.to || !wide.has(&state.boxes, cell);
    wide.has(&state.region, step.shift.lands)
        && is_vacated(step.from)
        && is_vacated(step.shift.stands)
}
