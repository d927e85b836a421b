//! Solves a stretch again, exactly, by A* in memory. Boxes that may not move are walls.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Aim;
use super::potential::Potential;
use super::stretch::Stretch;
use crate::board::{Board, Cell, Push, Side, WALL, Walker, box_name};
use crate::level::Direction;
use crate::search::{Probe, Vicinity};
use crate::work::Limits;

/// On a board of this many cells, walks far longer than the stretch's own are not looked for.
const LARGE_BOARD: usize = 1_000;
const SPARE_STEPS: u64 = 40;
/// The plain prover expands a state in the time that a walk takes over this many cells.
const CELLS_PER_WORK: u64 = 12;

/// What a search may try.
#[derive(Clone, Copy)]
pub struct Freedom<'a> {
    /// Whether boxes that the stretch leaves alone may move too.
    pub moves_all: bool,
    /// If not empty, the search keeps to this vicinity of the stretch and of `seeds`.
    pub radii: &'a [usize],
    pub seeds: &'a [Vec<Push>],
    pub max_bytes: usize,
}

#[derive(Default)]
pub struct Resolved {
    pub better: Option<Vec<Push>>,
    /// Neither a limit nor a stop cut the search short.
    pub is_whole: bool,
    pub work: u64,
}

struct Node {
    parent: u32,
    push: Push,
    cost: u64,
    /// Of the boxes. A collision could only cost an improvement, since the end is compared exactly.
    name: u64,
}

struct Search<'a> {
    board: Arc<Board>,
    aim: Aim,
    classes: Vec<usize>,
    potential: Potential,
    vicinity: Option<&'a Vicinity>,
    probe: Probe,
    walker: Walker,
    longest_walk: u16,
    nodes: Vec<Node>,
    /// The boxes of each node in turn.
    boxes: Vec<Cell>,
    min_cost: FxHashMap<u64, u64>,
    open: BinaryHeap<(Reverse<u64>, u32)>,
    to_beat: u64,
}

pub fn resolve(
    board: &Arc<Board>,
    aim: Aim,
    stretch: &Stretch,
    freedom: Freedom,
    limits: &Limits,
) -> Resolved {
    let (owners, ends) = stretch.played(board);
    let mut is_free = vec![freedom.moves_all; ends.len()];
    owners.iter().for_each(|&owner| is_free[owner] = true);
    let (free, fixed): (Vec<usize>, Vec<usize>) =
        (0..ends.len()).partition(|&index| is_free[index]);
    let cells =
        |indexes: &[usize], of: &[Cell]| Vec::from_iter(indexes.iter().map(|&index| of[index]));
    let (starts, free_ends) = (cells(&free, &stretch.boxes), cells(&free, &ends));
    let walled = Arc::new(board.with_walls(&cells(&fixed, &ends)));
    let solutions: Vec<&[Push]> = [&stretch.pushes]
        .into_iter()
        .chain(freedom.seeds)
        .map(Vec::as_slice)
        .collect();
    let vicinity = (!freedom.radii.is_empty())
        .then(|| Vicinity::new(&walled, &starts, &solutions, freedom.radii));
    let limits_walks =
        board.cell_count() >= LARGE_BOARD && (!freedom.moves_all || vicinity.is_some());
    let moves = || {
        stretch
            .cost(board, Aim::MovesThenPushes)
            .map_or(0, |cost| cost >> 32)
    };
    let longest_walk = if limits_walks {
        moves() + SPARE_STEPS
    } else {
        u64::MAX
    };
    let mut search = Search {
        aim,
        classes: free.iter().map(|&index| board.class_of(index)).collect(),
        potential: Potential::new(&walled, &starts, &free_ends),
        vicinity: vicinity.as_ref(),
        probe: Probe::default(),
        walker: Walker::new(&walled),
        longest_walk: longest_walk.try_into().unwrap_or(u16::MAX),
        board: walled,
        nodes: Vec::new(),
        boxes: Vec::new(),
        min_cost: FxHashMap::default(),
        open: BinaryHeap::new(),
        to_beat: stretch.cost(board, aim).unwrap_or(0),
    };
    // Each list may have grown to twice its length, and the table to four times.
    let node_bytes = 2 * (size_of::<Node>() + 2 * free.len() + 16) + 4 * 17;
    let max_nodes = (freedom.max_bytes / node_bytes).min(u32::MAX as usize / 2);
    search.run(&starts, &free_ends, stretch, max_nodes, limits)
}

impl Search<'_> {
    fn run(
        &mut self,
        starts: &[Cell],
        ends: &[Cell],
        stretch: &Stretch,
        max_nodes: usize,
        limits: &Limits,
    ) -> Resolved {
        let (end_name, end_pieces) = (self.name(ends), self.pieces(ends));
        // The root's push only says where the player is.
        let push = Push {
            from: stretch.player,
            direction: Direction::Left,
        };
        self.nodes.push(Node {
            parent: u32::MAX,
            push,
            cost: 0,
            name: self.name(starts),
        });
        self.boxes.extend(starts);
        self.open.push((Reverse(0), 0));
        let (mut best, mut boxes, mut cells) =
            (None, Vec::new(), 4 * self.board.cell_count() as u64);
        let mut is_whole = true;
        for turn in 1u64.. {
            let Some((_, number)) = self
                .open
                .pop()
                .filter(|(estimate, _)| estimate.0 < self.to_beat)
            else {
                break;
            };
            if self.nodes.len() + 4 * starts.len() > max_nodes
                || turn % 64 == 0 && limits.must_stop()
            {
                is_whole = false;
                break;
            }
            let Node {
                push, cost, name, ..
            } = self.nodes[number as usize];
            if self
                .min_cost
                .get(&state_name(name, push.from))
                .is_some_and(|&least| least < cost)
            {
                continue;
            }
            boxes.clear();
            boxes.extend_from_slice(&self.boxes[number as usize * starts.len()..][..starts.len()]);
            self.walker.set_boxes(&boxes);
            let region = self.walker.measure_within(push.from, self.longest_walk);
            cells += region.len() as u64;
            // Where walks are free, one state of each region is enough.
            let lowest = region
                .iter()
                .copied()
                .min()
                .filter(|_| self.aim == Aim::Pushes);
            if lowest.is_some_and(|lowest| !self.is_cheapest(!state_name(name, lowest), cost)) {
                continue;
            }
            if name == end_name && self.pieces(&boxes) == end_pieces {
                let walk = if stretch.exit == WALL {
                    Some(0)
                } else {
                    self.walker.steps_to(stretch.exit)
                };
                let total = walk.map_or(u64::MAX, |steps| cost + self.aim.cost(0, steps.into()));
                if total < self.to_beat {
                    (self.to_beat, best) = (total, Some(number));
                }
            }
            cells += self.expand(number, &mut boxes);
        }
        Resolved {
            better: best.map(|end| self.pushes_to(end)),
            is_whole,
            work: cells / CELLS_PER_WORK,
        }
    }

    /// Returns its work, in cells of a walk.
    fn expand(&mut self, number: u32, boxes: &mut [Cell]) -> u64 {
        let Node { cost, name, .. } = self.nodes[number as usize];
        let (sums, mut work) = (self.potential.sums(boxes), 0);
        for index in 0..boxes.len() {
            let from = boxes[index];
            for direction in Direction::ALL {
                let Some(shift) = Side::Forward.shift(&self.board, from, direction) else {
                    continue;
                };
                let walk = self
                    .walker
                    .steps_to(shift.stands)
                    .filter(|_| self.walker.is_free(shift.to));
                let Some((walk, left)) =
                    walk.and_then(|walk| Some((walk, self.potential.after(sums, from, shift.to)?)))
                else {
                    continue;
                };
                let cost = cost + self.aim.cost(1, u64::from(walk) + 1);
                let estimate = cost + self.aim.cost(left, left);
                if estimate >= self.to_beat {
                    continue;
                }
                work += 8;
                boxes[index] = shift.to;
                let name = name
                    ^ box_name(self.classes[index], from)
                    ^ box_name(self.classes[index], shift.to);
                if self
                    .vicinity
                    .is_none_or(|near| near.contains(boxes, &mut self.probe))
                    && self.is_cheapest(state_name(name, from), cost)
                {
                    self.open.push((Reverse(estimate), self.nodes.len() as u32));
                    self.nodes.push(Node {
                        parent: number,
                        push: Push { from, direction },
                        cost,
                        name,
                    });
                    self.boxes.extend_from_slice(boxes);
                }
                boxes[index] = from;
            }
        }
        work
    }

    /// Notes the cost if it is.
    fn is_cheapest(&mut self, name: u64, cost: u64) -> bool {
        match self.min_cost.entry(name) {
            Entry::Occupied(known) if *known.get() <= cost => return false,
            entry => entry.insert_entry(cost),
        };
        true
    }

    fn name(&self, boxes: &[Cell]) -> u64 {
        let names = self
            .classes
            .iter()
            .zip(boxes)
            .map(|(&class, &cell)| box_name(class, cell));
        names.fold(0, |all, name| all ^ name)
    }

    fn pieces(&self, boxes: &[Cell]) -> Vec<(usize, Cell)> {
        let mut pieces: Vec<_> = self
            .classes
            .iter()
            .copied()
            .zip(boxes.iter().copied())
            .collect();
        pieces.sort_unstable();
        pieces
    }

    fn pushes_to(&self, end: u32) -> Vec<Push> {
        let earlier = |node: &&Node| self.nodes.get(node.parent as usize);
        let path = std::iter::successors(self.nodes.get(end as usize), earlier);
        let mut pushes: Vec<_> = path.map(|node| node.push).collect();
        pushes.pop();
        pushes.reverse();
        pushes
    }
}

fn state_name(boxes: u64, player: Cell) -> u64 {
    boxes ^ box_name(usize::from(u16::MAX), player)
}
