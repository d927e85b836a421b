//! Solves a stretch again, exactly, by A* in memory. Boxes that may not move are walls.
//!
//! A state is known by its name alone. A collision could only cost an improvement, since the end
//! is compared exactly.

use std::sync::Arc;

use super::Aim;
use super::stretch::Stretch;
use crate::board::{Board, Cell, Push, Side, UNREACHABLE, WALL, Walker, box_name};
use crate::finders::a_star::{AStar, Node};
use crate::heuristics::DualValues;
use crate::search::{Probe, Vicinity};
use crate::work::Limits;

/// On a board of this many cells, walks far longer than the stretch's own are not looked for.
const LARGE_BOARD: usize = 1_000;
const SPARE_STEPS: u64 = 40;
/// The plain prover expands a state in the time that a walk takes over this many cells.
const CELLS_PER_WORK: u64 = 12;

/// What a search may try.
pub struct Resolver<'a> {
    pub board: &'a Arc<Board>,
    pub aim: Aim,
    /// Whether boxes that the stretch leaves alone may move too.
    pub moves_all: bool,
    /// If not empty, the search keeps to this vicinity of the stretch and of `seeds`.
    pub radii: &'a [usize],
    pub seeds: &'a [Vec<Push>],
    pub max_bytes: usize,
    pub limits: &'a Limits<'a>,
}

#[derive(Default)]
pub struct Resolved {
    pub better: Option<Vec<Push>>,
    /// Neither a limit nor a stop cut the search short.
    pub is_whole: bool,
    pub work: u64,
}

struct Search<'a> {
    board: &'a Board,
    aim: Aim,
    classes: Vec<usize>,
    heuristics: [DualValues; 2],
    vicinity: Option<Vicinity>,
    probe: Probe,
    walker: Walker,
    longest_walk: u16,
    tree: AStar<u64>,
    /// The boxes of each node in turn.
    boxes: Vec<Cell>,
    /// In cells of a walk.
    work: u64,
}

impl Resolver<'_> {
    pub fn resolve(&self, stretch: &Stretch) -> Resolved {
        let Self { board, aim, .. } = *self;
        let (owners, ends) = stretch.played(board);
        let mut is_free = vec![self.moves_all; ends.len()];
        owners.iter().for_each(|&owner| is_free[owner] = true);
        let (free, fixed): (Vec<_>, Vec<_>) = (0..ends.len()).partition(|&index| is_free[index]);
        let cells = |boxes: &[usize], of: &[Cell]| Vec::from_iter(boxes.iter().map(|&at| of[at]));
        let walled = Arc::new(board.with_walls(&cells(&fixed, &ends)));
        let (starts, ends) = (cells(&free, &stretch.start.boxes), cells(&free, &ends));
        let solutions = with_seeds(&stretch.pushes, self.seeds);
        let vicinity = || Vicinity::new(&walled, &starts, &solutions, self.radii);
        let mut search = Search {
            board: &walled,
            aim,
            classes: free.iter().map(|&index| board.class_of(index)).collect(),
            heuristics: heuristics(&walled, &starts, &ends),
            vicinity: (!self.radii.is_empty()).then(vicinity),
            probe: Probe::default(),
            walker: Walker::new(&walled),
            longest_walk: self.longest_walk(stretch),
            tree: AStar::default(),
            boxes: starts.clone(),
            work: 4 * board.cell_count() as u64,
        };
        let player = stretch.start.player;
        let root = search.name(&starts) ^ player_name(player);
        let incumbent = stretch.cost(board, aim).unwrap_or(0);
        search.tree.start(root, player, incumbent);
        // Each list may have grown to twice its length, and the table to four times.
        let node_bytes = 2 * (size_of::<Node<u64>>() + 2 * free.len() + 16) + 4 * 17;
        let max_nodes = (self.max_bytes / node_bytes).min(u32::MAX as usize / 2);
        Resolved {
            is_whole: search.run(&ends, stretch.exit, max_nodes, self.limits),
            better: search.tree.best_pushes(),
            work: search.work / CELLS_PER_WORK,
        }
    }

    fn longest_walk(&self, stretch: &Stretch) -> u16 {
        if self.board.cell_count() < LARGE_BOARD || self.moves_all && self.radii.is_empty() {
            return u16::MAX;
        }
        let moves = stretch.moves(self.board).unwrap_or(0);
        (moves + SPARE_STEPS).try_into().unwrap_or(u16::MAX)
    }
}

/// The solutions whose vicinity is searched.
pub fn with_seeds<'a>(pushes: &'a [Push], seeds: &'a [Vec<Push>]) -> Vec<&'a [Push]> {
    let seeds = seeds.iter().map(Vec::as_slice);
    [pushes].into_iter().chain(seeds).collect()
}

/// Two sets of dual values: none, and those that make every end as dear as the others to reach
/// from where the boxes start.
fn heuristics(board: &Board, starts: &[Cell], ends: &[Cell]) -> [DualValues; 2] {
    let mut leaving = starts.to_vec();
    leaving.retain(|cell| !ends.contains(cell));
    let from_starts = Side::Backward.distances_to(board, &leaving);
    let distances = ends.iter().map(|&end| match from_starts[usize::from(end)] {
        UNREACHABLE => 0,
        distance => distance,
    });
    let farthest = distances.clone().max().unwrap_or(0);
    let even = distances.map(|distance| farthest - distance).collect();
    [vec![0; ends.len()], even].map(|values| DualValues::by_cell(board, ends, values))
}

impl Search<'_> {
    /// False if a limit or a stop cut it short.
    fn run(&mut self, ends: &[Cell], exit: Cell, max_nodes: usize, limits: &Limits) -> bool {
        let (end_name, end_pieces) = (self.name(ends), self.pieces(ends));
        let mut boxes = ends.to_vec();
        let mut turn = 0u64;
        while let Some((number, node)) = self.tree.pop() {
            turn += 1;
            let is_full = self.tree.nodes.len() + 4 * boxes.len() > max_nodes;
            if is_full || turn.is_multiple_of(64) && limits.must_stop() {
                return false;
            }
            let player = node.push.from;
            let name = node.state ^ player_name(player);
            boxes.copy_from_slice(&self.boxes[number as usize * ends.len()..][..ends.len()]);
            self.walker.set_boxes(&boxes);
            let region = self.walker.measure_within(player, self.longest_walk);
            self.work += region.len() as u64;
            // Where walks are free, one state of each region is enough.
            let of_region = || !(name ^ player_name(*region.iter().min().unwrap_or(&player)));
            if self.aim == Aim::Pushes && !self.tree.is_cheapest(of_region(), node.cost) {
                continue;
            }
            if name == end_name
                && self.pieces(&boxes) == end_pieces
                && let Some(walk) = self.walker.steps_to(exit).or((exit == WALL).then_some(0))
            {
                let cost = node.cost + self.aim.cost(0, walk.into());
                self.tree.offer_goal(number, cost);
            }
            self.expand(number, node.cost, name, &mut boxes);
        }
        true
    }

    /// `name` is that of the parent's `boxes`.
    fn expand(&mut self, parent: u32, so_far: u64, name: u64, boxes: &mut [Cell]) {
        let total = |duals: &DualValues| duals.total(boxes.iter().map(|&cell| cell.into()));
        let totals = self.heuristics.each_ref().map(total);
        for index in 0..boxes.len() {
            let (from, class) = (boxes[index], self.classes[index]);
            for (direction, shift) in Side::Forward.shifts(self.board, from) {
                let walk = self.walker.steps_to(shift.stands);
                let Some(walk) = walk.filter(|_| self.walker.is_free(shift.to)) else {
                    continue;
                };
                let Some(left) = self.pushes_left(totals, from, shift.to) else {
                    continue;
                };
                let cost = so_far + self.aim.cost(1, u64::from(walk) + 1);
                let f = cost + self.aim.cost(left, left);
                if f >= self.tree.upper_bound {
                    continue;
                }
                self.work += 8;
                boxes[index] = shift.to;
                let name = name ^ box_name(class, from) ^ box_name(class, shift.to);
                let child = Node {
                    state: name ^ player_name(from),
                    cost,
                    parent,
                    push: Push { from, direction },
                };
                let is_near = |vicinity: &Vicinity| vicinity.contains(boxes, &mut self.probe);
                if self.vicinity.as_ref().is_none_or(is_near) && self.tree.add(child, f) {
                    self.boxes.extend_from_slice(boxes);
                }
                boxes[index] = from;
            }
        }
    }

    /// The greater heuristic once a box has moved, from their `totals` before; `None` if dead.
    #[inline]
    fn pushes_left(&self, totals: [Option<i64>; 2], from: Cell, to: Cell) -> Option<u64> {
        let mut most = 0;
        for (duals, total) in self.heuristics.iter().zip(totals) {
            let alone = |cell: Cell| duals.alone(cell.into()).map(i64::from);
            most = most.max(total? + alone(to)? - alone(from)?);
        }
        Some(most as u64)
    }

    fn name(&self, boxes: &[Cell]) -> u64 {
        let pieces = self.classes.iter().zip(boxes);
        pieces.fold(0, |name, (&class, &cell)| name ^ box_name(class, cell))
    }

    fn pieces(&self, boxes: &[Cell]) -> Vec<(usize, Cell)> {
        let classes = self.classes.iter().copied();
        let mut pieces: Vec<_> = classes.zip(boxes.iter().copied()).collect();
        pieces.sort_unstable();
        pieces
    }
}

fn player_name(player: Cell) -> u64 {
    box_name(usize::from(u16::MAX), player)
}
