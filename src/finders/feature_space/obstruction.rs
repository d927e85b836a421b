//! How much boxes are in the way: of the player's ways round walls, and of each other's to targets.

use crate::board::{Board, Cell, UNREACHABLE};
use crate::heuristics::{Distances, Geometry};
use crate::level::Direction;

/// Cells times cells times targets. It takes about a tenth of a second, for which a stop must wait.
const MAX_HOTSPOT_WORK: usize = 2_000_000;

/// Counts the loops of the floor that boxes block, which is what the FESS paper's room
/// connectivity measures. A loop goes round an island of wall, and boxes block it by joining that
/// island, at sides or corners, to another.
pub struct Loops {
    /// For each cell, the cells around it, and from the number of cells up, the islands.
    touching: Vec<Vec<u32>>,
    leaders: Vec<u32>,
    is_wall_joined: Vec<bool>,
    is_obstacle: Vec<bool>,
    pub blocked: u16,
}

impl Loops {
    pub fn new(board: &Board) -> Self {
        let touching = board.surroundings().into_iter().map(|ring| {
            let mut nodes = ring.to_vec();
            nodes.sort_unstable();
            nodes.dedup();
            nodes
        });
        let touching: Vec<Vec<u32>> = touching.collect();
        let last = touching.iter().flatten().max();
        let count = last.map_or(0, |&last| last as usize + 1);
        Self {
            touching,
            leaders: vec![0; count],
            is_wall_joined: vec![false; count],
            is_obstacle: vec![false; count],
            blocked: 0,
        }
    }

    pub fn set(&mut self, boxes: impl Iterator<Item = Cell>) {
        let cells = self.touching.len();
        for (node, leader) in self.leaders.iter_mut().enumerate() {
            *leader = node as u32;
        }
        for flags in [&mut self.is_wall_joined, &mut self.is_obstacle] {
            flags[..cells].fill(false);
            flags[cells..].fill(true);
        }
        self.blocked = 0;
        for cell in boxes.map(usize::from) {
            self.is_obstacle[cell] = true;
            let is_obstacle = |&&node: &&u32| self.is_obstacle[node as usize];
            for &node in self.touching[cell].iter().filter(is_obstacle) {
                let other = self.leader(node);
                if other != cell {
                    self.blocked +=
                        u16::from(self.is_wall_joined[other] && self.is_wall_joined[cell]);
                    self.is_wall_joined[cell] |= self.is_wall_joined[other];
                    self.leaders[other] = cell as u32;
                }
            }
        }
    }

    /// With one more box, on `cell`.
    pub fn blocked_with(&self, cell: Cell) -> u16 {
        let (mut islands, mut count) = ([0; 8], 0);
        let is_obstacle = |&&node: &&u32| self.is_obstacle[node as usize];
        for &node in self.touching[usize::from(cell)].iter().filter(is_obstacle) {
            let leader = self.leader(node);
            if self.is_wall_joined[leader] && !islands[..count].contains(&leader) {
                islands[count] = leader;
                count += 1;
            }
        }
        self.blocked + count.saturating_sub(1) as u16
    }

    fn leader(&self, mut node: u32) -> usize {
        while self.leaders[node as usize] != node {
            node = self.leaders[node as usize];
        }
        node as usize
    }
}

/// A cell is *hot* for another if a box that stays on it leaves a box on the other fewer targets.
#[derive(Default)]
pub struct Hotspots {
    /// For each two cells, how many of them are hot for the other. Empty on a large level.
    heat: Vec<u8>,
    cells: usize,
}

impl Hotspots {
    pub fn new(geometry: &Geometry) -> Self {
        let Geometry {
            board,
            side,
            places,
            distances,
            ..
        } = geometry;
        let (cells, targets) = (board.cell_count(), board.target(*side));
        if cells * cells * targets.len() > MAX_HOTSPOT_WORK {
            return Self::default();
        }
        let reached = |distances: &Distances, cell: Cell| {
            let rows = [0, 1, 2, 3].map(|side| distances.from(usize::from(cell) * 4 + side));
            (0..targets.len())
                .filter(|&target| rows.iter().any(|row| row[target] != UNREACHABLE))
                .count()
        };
        let can_move = |cell| Direction::ALL.map(|way| geometry.wide.can_move(cell, way));
        let is_live = |cell: &Cell| can_move(*cell).contains(&true) && !targets.contains(cell);
        let live = board.cells().filter(is_live);
        let live: Vec<_> = live.map(|cell| (cell, reached(distances, cell))).collect();
        let mut heat = vec![0; cells * cells];
        for &(hot, _) in &live {
            let walled = Distances::new(board, places, *side, &[hot]);
            let suffers = |&&(other, open): &&_| other != hot && reached(&walled, other) < open;
            for &(other, _) in live.iter().filter(suffers) {
                heat[usize::from(hot) * cells + usize::from(other)] += 1;
                heat[usize::from(other) * cells + usize::from(hot)] += 1;
            }
        }
        Self { heat, cells }
    }

    pub fn between(&self, one: Cell, other: Cell) -> u16 {
        self.heat
            .get(usize::from(one) * self.cells + usize::from(other))
            .map_or(0, |&heat| heat.into())
    }

    /// For each cell, what a box on it would have with all of `boxes`.
    pub fn sum(&self, boxes: &[Cell], sums: &mut [u16]) {
        sums.fill(0);
        for &cell in boxes.iter().filter(|_| self.cells > 0) {
            let row = &self.heat[usize::from(cell) * self.cells..][..self.cells];
            sums.iter_mut()
                .zip(row)
                .for_each(|(sum, &heat)| *sum += u16::from(heat));
        }
    }
}
